"""The ways in which a new load or store may be wrong, whatever bits it moves."""

from collections.abc import Iterator
from typing import NamedTuple

from gicomb.matcher.values import ROOT
from gicomb.prove.memory_reach import Reach
from gicomb.smt import terms
from gicomb.smt.machine import Lane
from gicomb.smt.terms import TRUE, Bits, Bool, both, negate, truth

_PARTIAL = "a vector access that is narrower than its register"


class Misuse(NamedTuple):
    when: Bool
    message: str
    is_certain: bool = True
    """If this is false, the access has no model, and so might be as bad as any."""


def misuses(
    new: Reach, address: Lane, source: Reach, start: Bits, is_simple: Bool
) -> Iterator[Misuse]:
    """`source` is the matched access whose memory operand `new` has, and `start` its address."""
    it, matched = f"its {new.use.opcode}", source.use.source
    yield Misuse(negate(new.is_valid), f"{it} has a size in memory that is invalid")
    is_whole = TRUE
    if new.use.part:
        is_whole = both(new.size == source.size, new.offset == 0)
        room = terms.logical_shift(source.size - new.size, 3)
        is_inside = both(terms.at_most(new.size, source.size), terms.at_most(new.offset, room))
        yield Misuse(negate(is_inside), f"{it} reaches outside the matched access")
        yield Misuse(both(negate(is_whole), new.size & 7 != 0), f"{it} reaches a part of a byte")
    yield Misuse(address.poison, f"{it} has an address that is poison")
    is_elsewhere = address.bits != start + terms.resize(new.offset, start.size())
    yield Misuse(is_elsewhere, f"{it} has another address than its memory operand says")
    yield Misuse(truth(not matched.is_current), f"{it} reads memory that may have changed")
    if matched.path == ROOT:
        yield Misuse(both(negate(is_simple), negate(is_whole)), f"{it} narrows a volatile access")
    else:
        yield Misuse(negate(is_simple), f"{it} repeats a volatile access")
    if new.is_by_lane(source) and new.is_like(source):
        return
    help = "compare GIAccessBits with GISizeOf, or match only scalars"
    yield Misuse(source.is_partial_vector, f"{_PARTIAL} has no model; {help}", is_certain=False)
    if (new.extends_lanes or source.extends_lanes) and not new.is_by_lane(source):
        why = "a vector that is extended as it is loaded has no model in other lanes"
        yield Misuse(TRUE, why, is_certain=False)
    yield Misuse(new.is_partial_vector, f"{it} is {_PARTIAL}, which has no agreed meaning")
