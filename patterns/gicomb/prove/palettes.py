"""The types at which a claim is tried: those that targets have, and those that it calls for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gicomb.matcher import checks as c
from gicomb.matcher.values import leaves_of
from gicomb.prove.claim import Claim
from gicomb.rules.integers import SIGNED_ABOVE, UNSIGNED_ABOVE
from gicomb.smt.machine import Unsupported
from gicomb.target.llt import LLT
from gicomb.target.rows import Role

WIDEST = 1024
USUAL_SIZE = 128
"""No usual type has more bits than this in all its lanes."""
LONG_VECTOR = 8
USUAL_POINTER = LLT(64, address_space=0)

_LANES, _MOST_LANES = 4, 64
_USUAL_WIDTHS = (1, 8, 16, 32, 64, 128)
# AArch64 and x86-64 have all of these pointers, so one file can hold every counterexample.
_POINTERS = (USUAL_POINTER, *(LLT(n, address_space=s) for s, n in ((1, 64), (270, 32), (271, 32))))


class Palette(NamedTuple):
    """Types that are tried in every combination with each other, and with the claim's own."""

    widths: Sequence[int] = _USUAL_WIDTHS
    lanes: Sequence[int] = (_LANES,)
    """The lengths of vectors, beside 2."""
    pointers: Sequence[LLT] = (USUAL_POINTER,)

    def types(self, claim: Claim) -> list[LLT]:
        """Lists the types from the smallest. Raises `Unsupported` for one that has no model."""
        named = _named(claim)
        for type in named:
            if type.scalable or type.bits == 80 or type.size > WIDEST:
                raise Unsupported(f"the type {type} has no model")
        # A pointer's offsets are as wide as it is.
        singles = [each for type in named for each in (type.element, LLT(type.bits))]
        singles += map(LLT, [*self.widths, *_holding(claim, Role.AMOUNT, USUAL_SIZE, WIDEST)])
        # An address space has one width on a target.
        spaces = {type.address_space for type in named}
        singles += [pointer for pointer in self.pointers if pointer.address_space not in spaces]
        counts = {*self.lanes, *lanes_reached(claim), *(type.lanes for type in named)}
        counts.update(node.repeats for node in claim.nodes if node.repeats)
        pairs = [single._replace(lanes=2) for single in singles if single.bits <= 64]
        longer = [s._replace(lanes=n) for s in singles if s.bits <= 32 for n in counts if n > 2]
        return sorted({*singles, *pairs, *longer, *named}, key=rank)


_PALETTES = (
    Palette(),
    Palette(widths=(1, 3, 8, 24, 64, 256), lanes=()),
    Palette(widths=(1, 8, 16, 24, 32, 64), lanes=(3, _LANES, LONG_VECTOR)),
    Palette(widths=(1, 8, 32, 64, 128), lanes=(), pointers=_POINTERS),
)
"""The usual types come first. Each other palette adds one kind of type to some of them, since all
the combinations of all the types would be too many."""


def palettes(widths: Sequence[int] | None) -> list[Palette]:
    """Returns the palettes to try, with `widths` in place of their own if given."""
    return [palette._replace(widths=widths or palette.widths) for palette in _PALETTES]


def last_resort(claim: Claim, widths: Sequence[int] | None) -> Palette:
    """Returns more types, for a claim that matches at none of those in `palettes`."""
    conditions = (check for check in claim.checks if isinstance(check, c.Condition))
    written = [n for check in conditions for n in _literals_of(check)]
    near = (n + step for n in written for step in (0, 1) if 0 < n + step <= WIDEST)
    parts = (8 * node.repeats for node in claim.matched if node.repeats)
    each = {2, *(type.lanes for type in _named(claim))}
    lanes = (n * node.repeats for node in claim.matched if node.repeats for n in each)
    return Palette(
        [*(widths or ()), *_USUAL_WIDTHS, 2, 3, 24, 256, *near, *parts], [_LANES, *lanes]
    )


def rank(type: LLT) -> tuple[int, ...]:
    """Orders scalars before vectors, and then from the narrowest."""
    return type.lanes, type.bits, -1 if type.address_space is None else type.address_space


def unusual_pointers(types: Iterable[LLT]) -> list[LLT]:
    """Picks out the pointers that are not as wide as most targets' are."""
    pointers = {type.element for type in types if type.address_space is not None}
    return sorted((each for each in pointers if each.bits != USUAL_POINTER.bits), key=rank)


def lanes_reached(claim: Claim) -> set[int]:
    return _holding(claim, Role.LANE, _LANES, _MOST_LANES)


def _named(claim: Claim) -> list[LLT]:
    tested = [check.type for check in claim.checks if isinstance(check, c.TypeIs)]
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
    literals = []
    for check in claim.checks:
        match check:
            case c.ConstantIs(at, value) | c.ImmediateIs(at, value):
                literals += [value] if claim.variables[at] in indices else []
            case c.Condition(width=named) if any(claim.variables[at] in indices for at in named):
                step = check.row.outcomes in (UNSIGNED_ABOVE, SIGNED_ABOVE)
                literals += [n + step for n in _literals_of(check)]
    return {1 << n.bit_length() for n in literals if usual <= n < most}
