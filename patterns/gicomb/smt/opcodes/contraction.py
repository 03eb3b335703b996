"""What a sum or a difference may give where it can be fused with a product that it reads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from gicomb.smt.machine import Flags, Lane, Machine, Step, Value
from gicomb.smt.opcodes.arithmetic import converted, result_of
from gicomb.smt.opcodes.ieee import Float, is_some_encoding, is_some_nan
from gicomb.smt.terms import TRUE, Bool, any_of, both, either, negate, pick, truth
from gicomb.target.llt import Kind

R = TypeVar("R")
"""However the caller names a register."""

FUSED = ("G_FMA", "G_FMAD")
_SUMS = {"G_FADD": False, "G_FSUB": True}
"""Each kind of sum, with whether it negates its second operand."""
_ON_THE_WAY = {"G_FNEG": True, "G_FPEXT": False}
"""The exact steps that may stand between a product and its sum, with whether each negates."""


class Shape(NamedTuple, Generic[R]):
    """A sum that is ±(x * y) ± addend."""

    way: tuple[R, ...]
    """The registers from the sum's operand back to the result of the `G_FMUL`."""
    operands: tuple[R, R, R]
    """The two factors and the addend."""
    negates_product: bool
    negates_addend: bool


def shapes(
    opcode: str, operands: Sequence[R], source: Callable[[R], tuple[str, Sequence[R]]]
) -> Iterator[Shape[R]]:
    """Finds the products of a sum. `source` gives the opcode and operands of a register's def."""
    if opcode not in _SUMS:
        return
    signs = False, _SUMS[opcode]
    for side, start in enumerate(operands):
        way, is_negated = [start], signs[side]
        while (found := source(way[-1]))[0] in _ON_THE_WAY:
            way += found[1]
            is_negated ^= _ON_THE_WAY[found[0]]
        if found[0] == "G_FMUL":
            x, y = found[1]
            yield Shape(tuple(way), (x, y, operands[1 - side]), is_negated, signs[1 - side])


class Fusion(NamedTuple):
    operands: Sequence[Value]
    """The values of the shape's operands."""
    shape: Shape[Any]
    is_licensed: Bool
    """Whether both the sum and the product may be contracted."""
    product_flags: Flags


def contracted(machine: Machine, usual: Value, flags: Flags, fusions: Sequence[Fusion]) -> Value:
    """Gives the result of a sum with these flags, which in each lane is the usual one or is fused.

    The machine proposes each lane whole, and the lane stands if a fusion could give it. A search
    for the old code's choices then needs one guess, the new code's result, and not one for each
    way to make a NaN.
    """
    types = [each.type for fusion in fusions for each in fusion.operands]
    if not fusions or any(type.kind is Kind.PPCF128 for type in types):
        return usual
    first_choice, step = len(machine.choices), Step(machine, "G_FMA", [usual.type], flags)
    step.by_index = {0: usual.type}
    reads = [[machine.read(each) for each in fusion.operands] for fusion in fusions]
    lanes = []
    for index, (bits, poison) in enumerate(usual.lanes):
        proposed, stands = Float(step.format, machine.choose(step.width)), []
        for fusion, values in zip(fusions, reads, strict=True):
            operands = [_lane(value, index) for value in values]
            for is_allowed, gives, breaks_flag in _results(step, fusion, operands, proposed):
                stands.append(both(is_allowed, gives))
                poison = either(poison, both(is_allowed, breaks_flag))
        lanes.append(Lane(pick(any_of(stands), proposed.bits, bits), poison))
    undefs = usual.undefs and (*usual.undefs, *machine.choices[first_choice:])
    return Value(usual.type, tuple(lanes), undefs)


def _lane(value: Value, index: int) -> Float:
    assert value.type.float_format
    return Float(value.type.float_format, value.lanes[index].bits)


def _results(
    step: Step, fusion: Fusion, operands: Sequence[Float], proposed: Float
) -> Iterator[tuple[Bool, Bool, Bool]]:
    """For each fused opcode, yields whether it is allowed, whether it can give the proposed lane,
    and whether it breaks `nnan` or `ninf`."""
    x, y, addend = widened = [converted(each, step.format) for each in operands]
    x = x.negated() if fusion.shape.negates_product else x
    addend = addend.negated() if fusion.shape.negates_addend else addend
    # A G_FMAD in the product's own format is the usual result.
    rounds_alike = TRUE if operands[0].format == step.format else fusion.is_licensed
    has_finite_factors = truth(fusion.product_flags.get("FmNoInfs", False))
    for opcode, is_allowed in zip(FUSED, (fusion.is_licensed, rounds_alike), strict=True):
        result, is_nan = result_of(step, opcode, [x, y, addend])
        is_nan = either(is_nan, *(each.is_nan for each in operands))
        is_zero = both(step.flag("FmNsz"), result.is_zero, proposed.is_zero)
        is_number = either(proposed.packed == result.packed, is_zero)
        gives = pick(is_nan, is_some_nan(proposed, operands), is_number)
        is_infinite = either(
            both(negate(is_nan), result.is_infinite),
            both(has_finite_factors, either(*(each.is_infinite for each in operands))),
        )
        breaks_flag = either(
            both(step.flag("FmNoNans"), is_nan), both(step.flag("FmNoInfs"), is_infinite)
        )
        yield is_allowed, both(gives, is_some_encoding(proposed, widened)), breaks_flag
