"""The types at which a claim is tried: those that targets have, and those that it calls for."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.values import leaves_of
from gicomb.prove.claim import Claim, Variable
from gicomb.prove.forms import all_in
from gicomb.prove.kinds import read_as_floats, with_each_kind
from gicomb.rules.integers import SIGNED_ABOVE, UNSIGNED_ABOVE
from gicomb.smt.machine import Unsupported
from gicomb.target.llt import LLT, Kind
from gicomb.target.rows import Role

WIDEST, LONG_VECTOR = 1024, 8
USUAL_POINTER = LLT(64, address_space=0)

_KINDS = tuple(Kind)
_LANES, _MOST_LANES = 4, 256
_USUAL_SIZE, _VERY_WIDE = 128, 256
_USUAL_WIDTHS = (1, 8, 16, 32, 64, 128)
# AArch64 and x86-64 have all of these pointers, so one file can hold every counterexample.
_POINTERS = (USUAL_POINTER, *(LLT(n, address_space=s) for s, n in ((1, 64), (270, 32), (271, 32))))


class Palette(NamedTuple):
    """Types that are tried in every combination with each other, and with the claim's own."""

    widths: Sequence[int] = _USUAL_WIDTHS
    lanes: Sequence[int] = (_LANES,)
    """The lengths of vectors, beside 2."""
    pointers: Sequence[LLT] = (USUAL_POINTER,)
    wide_lanes: bool = False
    """Whether any lane may have 64 bits or a type of the claim's own. If not, lanes have up to 32
    bits, or 64 in a pair."""
    any_kind: bool = False
    """Whether an operand may have a kind that is unusual for it, as a float has in a `G_XOR`."""

    def types(self, claim: Claim) -> list[LLT]:
        """Lists the types from the smallest. Raises `Unsupported` for one that has no model."""
        named = named_types(claim)
        for type in named:
            if type.scalable or type.size > WIDEST:
                raise Unsupported(f"the type {type} has no model")
        # A pointer's offsets are as wide as it is.
        singles = [each for type in named for each in (type.element.plain, LLT(type.bits))]
        singles += map(LLT, [*self.widths, *_holding(claim, Role.AMOUNT, _USUAL_SIZE, WIDEST)])
        # An address space has one width on a target.
        spaces = {type.address_space for type in named}
        singles += [pointer for pointer in self.pointers if pointer.address_space not in spaces]
        counts = {*self.lanes, *(type.lanes for type in named)}
        counts |= _holding(claim, Role.LANE, _LANES, _MOST_LANES)
        counts.update(node.repeats for node in claim.nodes if node.repeats)
        widest = max([64, *(type.bits for type in named)])
        vectors = [
            single._replace(lanes=count)
            for single in singles
            for count in {2, *counts} - {0, 1}
            if single.bits <= (widest if self.wide_lanes else 64 if count == 2 else 32)
        ]
        found = {*singles, *vectors}
        if claim.extended_llt:
            found = {each for type in found for each in with_each_kind(type)}
        return sorted({*found, *named}, key=rank)


_PALETTES = (
    Palette(),
    Palette(widths=(1, 3, 8, 24, 64, _VERY_WIDE), lanes=()),
    Palette(widths=(1, 8, 16, 24, 32, 64), lanes=(3, _LANES, LONG_VECTOR), wide_lanes=True),
    Palette(widths=(1, 8, 64), lanes=(16,)),
    Palette(widths=(1, 8, 32, 64, 128), lanes=(), pointers=_POINTERS),
)
"""The usual types come first. Each other palette adds one kind of type to some of them, since all
the combinations of all the types would be too many."""
_X87 = Palette(widths=(1, 16, 32, 64, 80, 128), lanes=())
_ANY_KIND = tuple(
    Palette(widths, lanes=(), wide_lanes=True, any_kind=True)
    for widths in ((1, 16, 32), (1, 32, 64), (1, 64, 80, 128))
)
"""These palettes are for extended types. Each width that a float can have is in one of them."""


def palettes(claim: Claim, widths: Sequence[int] | None) -> list[Palette]:
    """Returns the palettes to try, with `widths` in place of their own if given."""
    wider = _beyond(claim, Role.AMOUNT, _VERY_WIDE, WIDEST)
    longer = _beyond(claim, Role.LANE, LONG_VECTOR, _MOST_LANES)
    own = [Palette([8, 64, *wider], ())] if wider else []
    own += [Palette([8, 64], [*longer], wide_lanes=True)] if longer else []
    if claim.extended_llt:
        own += [_X87, *_ANY_KIND] if read_as_floats(claim) else _ANY_KIND
    return [palette._replace(widths=widths or palette.widths) for palette in (*_PALETTES, *own)]


def is_large(type: LLT) -> bool:
    """Whether a type is past what a solver can be counted on to decide."""
    return type.size > _USUAL_SIZE or type.lanes > LONG_VECTOR


def last_resort(claim: Claim, widths: Sequence[int] | None) -> Palette:
    """Returns more types, for a claim that matches at none of those in `palettes`."""
    written = [n for check in all_in(claim.checks, c.Condition) for n in _literals_of(check)]
    near = (n + step for n in written for step in (0, 1) if 0 < n + step <= WIDEST)
    parts = (8 * node.repeats for node in claim.matched if node.repeats)
    each = {2, *(type.lanes for type in named_types(claim))}
    lanes = (n * node.repeats for node in claim.matched if node.repeats for n in each)
    return Palette(
        [*(widths or ()), *_USUAL_WIDTHS, 2, 3, 24, 256, *near, *parts], [_LANES, *lanes]
    )


def rank(type: LLT) -> tuple[int, ...]:
    """Orders scalars before vectors, and then from the narrowest."""
    space = -1 if type.address_space is None else type.address_space
    return type.lanes, type.bits, space, _KINDS.index(type.kind)


def unusual_pointers(types: Iterable[LLT]) -> list[LLT]:
    """Picks out the pointers that are not as wide as most targets' are."""
    pointers = {type.element for type in types if type.address_space is not None}
    return sorted((each for each in pointers if each.bits != USUAL_POINTER.bits), key=rank)


def pack_lengths(claim: Claim) -> set[int]:
    """Returns the lengths of the long vectors that a pack of the claim should be able to fill."""
    reached = _holding(claim, Role.LANE, _LANES, _MOST_LANES)
    return {LONG_VECTOR, *reached, *_beyond(claim, Role.LANE, LONG_VECTOR, _MOST_LANES)}


def named_types(claim: Claim) -> list[LLT]:
    tested = [check.type for check in all_in(claim.checks, c.TypeIs)]
    return tested + [type for type in claim.temps.values() if isinstance(type, LLT)]


def _literals_of(condition: c.Condition) -> list[int]:
    return [n for each in condition.constants for n in leaves_of(each) if isinstance(n, int)]


def _holding(claim: Claim, role: Role, usual: int, most: int) -> set[int]:
    """Finds powers of two above the literals that have this role, where `usual` is too small.

    An index that is out of range gives poison, which anything may replace. So a proof says
    something of a rule with a large literal index only at a size that holds it.
    """
    indices = {use for node in claim.matched for use in node.with_role(role)}
    for node in reversed(claim.matched):
        if node.opcode == "G_CONSTANT" and node.defs[0] in indices:
            indices.update(node.inputs)
    return {1 << n.bit_length() for n in _tested(claim, indices) if usual <= n < most}


def _beyond(claim: Claim, role: Role, usual: int, most: int) -> set[int]:
    """Finds sizes that are too large for the literals from which an index is computed.

    A rule that masks an index with 7, on either side, may be right for eight lanes and no more.
    """
    sources = {use for node in claim.nodes for use in node.with_role(role)}
    literals = []
    for node in reversed(claim.nodes):
        if sources.intersection(node.defs):
            sources.update(node.inputs)
            immediates = (use.value for use in node.uses if isinstance(use, Immediate))
            literals += [n for each in immediates for n in leaves_of(each) if isinstance(n, int)]
    sizes = (1 << (n + 1).bit_length() for n in (*literals, *_tested(claim, sources)) if n > 0)
    return {size for size in sizes if usual < size <= most}


def _tested(claim: Claim, variables: Container[Variable]) -> Iterator[int]:
    """Yields the literals that the checks compare these variables with."""
    for check in claim.forms:
        match check:
            case c.ConstantIs(at, value) | c.ImmediateIs(at, value):
                yield from [value] if claim.variables.get(at) in variables else []
            case c.Condition(width=named) if any(
                claim.variables.get(at) in variables for at in named
            ):
                step = check.row.outcomes in (UNSIGNED_ABOVE, SIGNED_ABOVE)
                yield from (n + step for n in _literals_of(check))
