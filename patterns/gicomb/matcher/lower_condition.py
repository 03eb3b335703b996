"""Chooses the width at which a condition is computed, so that it means what it seems to."""

from collections.abc import Iterator
from functools import reduce

from gicomb.matcher.checks import Condition
from gicomb.matcher.values import Computed, Constant, Operand, leaves_of, operands_in

_SIGNED = ("GISlt", "GISle", "GISgt", "GISge")


def lower_condition(
    name: str, registers: list[Operand], constants: list[Constant]
) -> Iterator[Condition]:
    leaves = [leaf for constant in constants for leaf in leaves_of(constant, "GIWidthOf")]
    if registers:
        width = tuple(registers) if constants else ()
    elif any(isinstance(leaf, Operand) for leaf in leaves):
        width = tuple(dict.fromkeys(o for constant in constants for o in operands_in(constant)))
    else:
        width = ()  # It is about widths and literals alone, and 64 bits hold those.

    # A literal must keep its value: `$c >= 256` is not `$c >= 0` for a byte.
    signed = name in _SIGNED
    needed = max((_bits(leaf, signed) for leaf in leaves if isinstance(leaf, int)), default=1)
    if width and needed > 1:
        widths = (Computed("GIWidthOf", (operand,)) for operand in width)
        widest = reduce(lambda a, b: Computed("GIUMax", (a, b)), widths)
        yield Condition("GIUge", (), (widest, needed), ())

    if signed and len(width) > 1:
        constants = [Computed("GISExt", (c,)) if isinstance(c, Operand) else c for c in constants]
    yield Condition(name, tuple(registers), tuple(constants), width)


def _bits(literal: int, signed: bool) -> int:
    return (~literal).bit_length() + 1 if literal < 0 else literal.bit_length() + signed
