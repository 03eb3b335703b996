"""Decides comparisons of one constant, or of its width, with literals.

Such a comparison changes its answer only beside its literal, or where numbers wrap or change sign.
Trying those points, at each width up to one past which their order stays the same, is a proof.
"""

from collections.abc import Iterator, Sequence

from gicomb.rules.builtins import BUILTINS, WIDTH_OF
from gicomb.rules.integers import truncated
from gicomb.simulate.facts import Fact
from gicomb.simulate.graph import Value

_WIDEST = 128
"""The widest width that is tried. Literals have 64 bits, so they compare alike at any wider one."""


def bounded(fact: Fact) -> Value | None:
    """Returns the constant whose value or width a fact compares with a literal, if any."""
    if BUILTINS[fact.name].outcomes:
        match [term for term in fact.constants if not isinstance(term, int)]:
            case [Value() as value] if fact.width == (value,):
                return value
            case [(WIDTH_OF.name, (Value() as value,))] if not fact.width:
                return value
    return None


def can_hold(value: Value, facts: Sequence[Fact]) -> bool:
    """Returns False only if no value of this constant satisfies all the facts."""
    own = [fact for fact in facts if bounded(fact) is value]
    return any(all(_is_true(f, *point) for f in own) for point in _points(value, own))


def follows(fact: Fact, facts: Sequence[Fact]) -> bool:
    """Returns True only if `fact` holds wherever all of `facts` do."""
    value = bounded(fact)
    if value is None:
        return False
    own = [other for other in facts if bounded(other) is value]
    return all(
        _is_true(fact, *point) or not all(_is_true(other, *point) for other in own)
        # The numbers beside the last of the others' literals are the likeliest to refute it.
        for point in _points(value, [*reversed(own), fact])
    )


def _points(value: Value, facts: list[Fact]) -> Iterator[tuple[int, int]]:
    """Yields the pairs of a width and a number at which the facts can change their answers."""
    literals = [n for f in facts if f.width for n in f.constants if isinstance(n, int)]
    sizes = [n for f in facts if not f.width for n in f.constants if isinstance(n, int)]
    known = [value.literal] if isinstance(value.literal, int) else []
    stable = max((n.bit_length() for n in literals + known), default=0) + 3
    widths = {*range(1, stable + 1), *(n + step for n in sizes for step in (-1, 0, 1))}
    llt = value.type.llt
    for bits in [llt.bits] if llt else sorted(widths, reverse=True):
        if bits > 0:
            edges = (*literals, 0, 1 << (min(bits, _WIDEST) - 1))
            for number in known or (n + step for n in edges for step in (-1, 0, 1)):
                yield bits, number


def _is_true(fact: Fact, bits: int, number: int) -> bool:
    width, subject = (min(bits, _WIDEST), number) if fact.width else (64, bits)
    sides = [truncated(t if isinstance(t, int) else subject, width) for t in fact.constants]
    return BUILTINS[fact.name].holds(width, *sides)
