"""Chooses the width at which a condition is computed, so that it means what it seems to."""

from collections.abc import Iterator
from functools import reduce

from gicomb.matcher.checks import Condition
from gicomb.matcher.values import Computed, Constant, Operand, leaves_of, operands_in
from gicomb.rules.builtins import AT_LEAST, MAXIMUM, SIGN_EXTEND, WIDTH_OF, Builtin, Reads


def lower_condition(
    row: Builtin, registers: list[Operand], constants: list[Constant]
) -> Iterator[Condition]:
    leaves = [leaf for constant in constants for leaf in leaves_of(constant, Reads.NAMED_WIDTH)]
    if registers:
        width = tuple(registers) if constants else ()
    elif any(isinstance(leaf, Operand) for leaf in leaves):
        width = tuple(dict.fromkeys(o for constant in constants for o in operands_in(constant)))
    else:
        width = ()  # The condition is on widths and literals alone, which 64 bits hold.

    # A literal must keep its value: `$c >= 256` is not `$c >= 0` for a byte.
    needed = max(
        (_bits(leaf, row.is_signed) for leaf in leaves if isinstance(leaf, int)), default=1
    )
    if width and needed > 1:
        widths = (Computed(WIDTH_OF.name, (operand,)) for operand in width)
        widest = reduce(lambda a, b: Computed(MAXIMUM.name, (a, b)), widths)
        yield Condition(AT_LEAST.name, (), (widest, needed), ())

    if row.is_signed and len(width) > 1:
        constants = [
            Computed(SIGN_EXTEND.name, (c,)) if isinstance(c, Operand) else c for c in constants
        ]
    yield Condition(row.name, tuple(registers), tuple(constants), width)


def _bits(literal: int, signed: bool) -> int:
    return (~literal).bit_length() + 1 if literal < 0 else literal.bit_length() + signed
