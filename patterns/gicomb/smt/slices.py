"""Guesses the choices that make words equal, where one word is made of slices of those choices."""

from collections.abc import Iterable, Sequence

import z3

from gicomb.smt import terms
from gicomb.smt.terms import Bits, number, resize


def choices_giving(
    pairs: Iterable[tuple[Bits, Bits]], choices: Sequence[Bits]
) -> list[Bits] | None:
    """Gives a term for each choice, so that the first word of each pair may equal the second.

    Returns None if no word has such a slice. A wrong guess costs only time.
    """
    found: dict[int, Bits] = {}
    open_ids = {choice.get_id() for choice in choices}
    for word, wanted in pairs:
        _add(found, _solved(word, wanted, open_ids))
    return [found.get(c.get_id(), number(0, c.size())) for c in choices] if found else None


def _add(found: dict[int, Bits], more: dict[int, Bits]) -> None:
    found.update({key: found[key] | term if key in found else term for key, term in more.items()})


def _solved(word: Bits, wanted: Bits, open_ids: set[int], depth: int = 40) -> dict[int, Bits]:
    """Maps the ID of each choice in a word to a term that is 0 outside the word's slices."""
    found: dict[int, Bits] = {}
    if word.get_id() in open_ids:
        return {word.get_id(): wanted}
    match word.decl().kind() if depth else None:
        case z3.Z3_OP_EXTRACT:
            whole = word.arg(0)
            placed = resize(wanted, whole.size()) << word.params()[1]
            return _solved(whole, placed, open_ids, depth - 1)
        case z3.Z3_OP_CONCAT:
            low = 0
            for part in reversed(word.children()):
                piece = terms.extract(wanted, low, part.size())
                _add(found, _solved(part, piece, open_ids, depth - 1))
                low += part.size()
        case z3.Z3_OP_ITE:
            condition, then, otherwise = word.children()
            zero = number(0, wanted.size())
            # Only one side may go on choosing, which keeps the walk as short as a chain of picks.
            _add(found, _solved(then, terms.pick(condition, wanted, zero), open_ids, depth // 4))
            rest = terms.pick(condition, zero, wanted)
            _add(found, _solved(otherwise, rest, open_ids, depth - 1))
    return found
