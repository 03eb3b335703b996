"""Chooses the one best solution of a draft's formula, and writes it into the draft.

Each unknown in turn takes the first value, in an order of its own, that leaves the formula
satisfiable. So the result depends on the formula alone, and not on the models that Z3 finds.
"""

from collections.abc import Iterator

import z3

from gicomb.export.cases.draft import About, Draft, Taste, Word
from gicomb.export.cases.formulas import Formulas
from gicomb.export.cases.solutions import Solutions, Workspace
from gicomb.fuzz.trial import Known
from gicomb.rules.integers import fits, signed
from gicomb.simulate.folding import joined
from gicomb.simulate.graph import Lanes, Question, Value
from gicomb.smt import terms
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of

_USUAL = (5, 3, 12, 7, 10, 6, 9, 11, 13, 14)
"""No two of the first few have one sum, difference, product and bitwise result as two others."""
_DEGENERATE = (0, 1, -1)
_SMALL = 128


def choose(workspace: Workspace, formulas: Formulas, required: Bool, wishes: list[Bool]) -> bool:
    """Fills in all that the draft leaves open. Returns False if `required` cannot hold."""
    draft, numbers = formulas.draft, dict[Value, list[int]]()
    if required is FALSE:
        return False
    used = [v.literal for node in draft.nodes for v in node if isinstance(v.literal, int)]
    if required is not TRUE or any(wish is not TRUE for wish in wishes):
        if not (solutions := workspace.solutions(all_of([required, *formulas.valid]))):
            return False
        for wish in wishes:
            solutions.prefer(wish)
        _solve(formulas, solutions, numbers, used)
    for value, word in draft.words.items():
        lanes = numbers.get(value) or [
            _usual(draft, word, lane, used) for lane in range(word.lanes)
        ]
        value.literal = Lanes(tuple(lanes)) if word.is_mask else joined(lanes)
    for value, options in draft.literals.items():
        value.literal = draft.assumed.get(Question(About.LITERAL, (value,)), options[0])
    draft.is_choosing = False
    return True


def _solve(
    formulas: Formulas, solutions: Solutions, numbers: dict[Value, list[int]], used: list[int]
) -> None:
    draft = formulas.draft
    for question, (index, options) in formulas.questions.items():
        draft.assumed[question] = options[solutions.least(index)]
    words = [(v, draft.words[v], formulas.words[v]) for v in draft.words if v in formulas.words]
    for zeros, ones in formulas.known.values():
        solutions.prefer(zeros | ones != -1)
    for wish in _wishes(draft, [(word, lanes) for _, word, lanes in words]):
        solutions.prefer(wish)
    for value, word, lanes in words:
        numbers[value] = []
        for lane, term in enumerate(lanes):
            liked = next(_liked(draft, word, lane, used), None)
            if lane and draft.taste is not Taste.UNEVEN and not word.usual:
                liked = numbers[value][0]
            if liked is None or not solutions.prefer(term == liked):
                # In this order, the numbers are 0, -1, 1, -2, 2 and so on.
                solutions.least(term << 1 ^ term >> word.bits - 1)
            numbers[value].append(signed(solutions.value(term), word.bits))
            used.append(numbers[value][-1])
    for value, (zeros, ones) in formulas.known.items():
        solutions.least(zeros | ones)
        draft.known[value] = Known(*[solutions.least(mask) for mask in (ones, zeros)][::-1])


def _wishes(draft: Draft, words: list[tuple[Word, list[Bits]]]) -> Iterator[Bool]:
    """Yields what makes numbers tell more in a test, the most important first."""
    for word, lanes in words:
        if word.limit:
            yield all_of(terms.negate(terms.at_least(lane, word.limit)) for lane in lanes)
    plain = [(word, lanes) for word, lanes in words if not word.usual and word.bits > 1]
    for _, lanes in plain:
        if len(lanes) > 1:
            is_splat = all_of(lane == lanes[0] for lane in lanes[1:])
            yield terms.negate(is_splat) if draft.taste is Taste.UNEVEN else is_splat
        if draft.taste is Taste.NEGATIVE:
            yield lanes[0] < -1
    # Where small numbers will do, this spares Z3 the wide products and quotients from here on.
    wide = [lane for word, lanes in plain for lane in lanes if word.bits > _SMALL.bit_length()]
    yield all_of(z3.And(n > -_SMALL, n < _SMALL, *(n != k for k in _DEGENERATE)) for n in wide)
    for number in _DEGENERATE:
        yield from (all_of(lane != number for lane in lanes) for _, lanes in plain)
    for at, (word, lanes) in enumerate(plain):
        yield from (lanes[0] != terms.resize(other[0], word.bits) for _, other in plain[:at])
        yield z3.ULT(lanes[0], 1 << min(16, word.bits - 1))


def _liked(draft: Draft, word: Word, lane: int, used: list[int]) -> Iterator[int]:
    """Yields the usual numbers that are valid for a word, and that the draft does not have yet."""
    sign = -1 if draft.taste is Taste.NEGATIVE and not word.limit and not word.allowed else 1
    fresh = [sign * n for n in _USUAL if sign * n not in used]
    for number in word.usual[lane : lane + 1] or (*fresh, *(n for n in (2, 1) if n not in used)):
        is_inside = word.limit is None or 0 <= number < word.limit
        if is_inside and fits(2 * number, word.bits) and number in (word.allowed or [number]):
            yield number


def _usual(draft: Draft, word: Word, lane: int, used: list[int]) -> int:
    if lane and draft.taste is not Taste.UNEVEN and not word.usual:
        return used[-1]
    least = (
        word.allowed.start
        if word.allowed
        else int(word.limit != 1 and (word.bits == 1 or word.is_nonzero or 1 not in used))
    )
    used.append(next(_liked(draft, word, lane, used), least))
    return used[-1]
