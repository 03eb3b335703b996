"""Integers of a fixed width, held as unsigned Python integers, and the ways that two compare."""

EQUAL = 1
UNSIGNED_BELOW, UNSIGNED_ABOVE = 2 | 4, 8 | 16
SIGNED_BELOW, SIGNED_ABOVE = 2 | 8, 4 | 16
"""Comparing two integers has five outcomes: they are equal, or they are in either order as unsigned
numbers and in either order as signed ones. A set of outcomes is a mask with a bit for each."""

PREDICATES = {
    "eq": EQUAL,
    "ne": UNSIGNED_BELOW | UNSIGNED_ABOVE,
    "ult": UNSIGNED_BELOW,
    "ule": UNSIGNED_BELOW | EQUAL,
    "ugt": UNSIGNED_ABOVE,
    "uge": UNSIGNED_ABOVE | EQUAL,
    "slt": SIGNED_BELOW,
    "sle": SIGNED_BELOW | EQUAL,
    "sgt": SIGNED_ABOVE,
    "sge": SIGNED_ABOVE | EQUAL,
}
"""The outcomes for which each predicate of a `G_ICMP` holds."""
INVERSES = {
    name: other
    for name, own in PREDICATES.items()
    for other, rest in PREDICATES.items()
    if own ^ rest == PREDICATES["eq"] | PREDICATES["ne"]
}
"""For each predicate of a `G_ICMP`, the one that holds just where it does not."""


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def truncated(value: int, bits: int) -> int:
    return value & ((1 << bits) - 1)


def fits(value: int, bits: int) -> bool:
    """Whether a literal keeps its value in that many bits, read as signed or as unsigned."""
    return -(1 << bits - 1) <= value < 1 << bits


def limits(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest integer of a width."""
    return (-(1 << width - 1), (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def outcome(a: int, b: int, bits: int) -> int:
    """Returns the bit of the one outcome that comparing `a` with `b` has."""
    if a == b:
        return EQUAL
    as_signed = SIGNED_BELOW if signed(a, bits) < signed(b, bits) else SIGNED_ABOVE
    return as_signed & (UNSIGNED_BELOW if a < b else UNSIGNED_ABOVE)


def mirrored(outcomes: int) -> int:
    """Returns the outcomes of the same comparison with its operands exchanged."""
    return sum(new for old, new in ((1, 1), (2, 16), (4, 8), (8, 4), (16, 2)) if outcomes & old)
