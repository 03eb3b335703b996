"""Lowers what an apply computes: the types of its registers, its constants, masks and accesses."""

from gicomb.matcher.actions import Access
from gicomb.matcher.checks import ShapeIs
from gicomb.matcher.lower_level import Stage
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.lower_values import ValueLowering, compared
from gicomb.matcher.values import Computed, ComputedType, Constant, Operand, Type, TypeFrom
from gicomb.rules import builtins as rows
from gicomb.rules.operands import AccessPart, InstructionOperand, OperandKey
from gicomb.target.llt import ANY_SHAPE, LLT, SECOND_FORMATS


def new_type(level: MatchLowering, operand: InstructionOperand) -> Type:
    """Gives the type of a register or an immediate that the apply makes."""
    known = level.alternative.types[operand.key]
    if isinstance(known, LLT):
        return known
    if known.computed is None:
        source = level.operand(known.operand)
        if known.operand in level.untyped:
            level.require_valid(ShapeIs(source, ANY_SHAPE), operand.span, None, ())
        return TypeFrom(source, known.how)
    values = ValueLowering(level)
    computed = values.type(known.computed)
    if known.how == "element":
        return values.computed_type(rows.ELEMENT_OF, computed, None, operand)
    if known.how == "mask":
        return values.computed_type(rows.WITH_WIDTH, computed, 1, operand)
    return computed


def peers_of(level: MatchLowering, operand: InstructionOperand, type: Type) -> tuple[Operand, ...]:
    """The registers that may know more of a float constant's format than its type does."""
    peers = map(level.operand, level.alternative.peers.get(operand.key, ()))
    if isinstance(type, TypeFrom):
        return tuple(peer for peer in peers if peer != type.operand)
    if not isinstance(type, LLT):
        return tuple(peers)
    is_open = not type.is_float and any(each.bits == type.bits for each in SECOND_FORMATS)
    return tuple(peers) if is_open else ()


def by_lane(
    level: MatchLowering, operand: InstructionOperand, result: OperandKey, type: Type
) -> tuple[Constant, tuple[Operand, ...], bool]:
    """Lowers a constant that is computed for each lane of a result, which has this type.

    Gives the constant, what it reads lane by lane, and whether its lanes may differ.
    """
    values, classes = ValueLowering(level), level.alternative.lanes
    constant = values.constant(operand)
    if isinstance(type, ComputedType):
        values.stage = Stage.ANALYSIS  # This is after the check that the type exists.
    if values.reads_index:
        values.require_fixed(type, operand)
    for name in values.lanes.values():
        if not classes or classes.of(name) != classes.of(result):
            own = values.lanes_of(InstructionOperand(operand.span, name))
            wanted = values.measure(rows.LANES_OF, type, operand)
            values.require_valid(compared(rows.EQUALS, own, wanted), operand)
    return constant, tuple(values.lanes), values.reads_index or bool(values.lanes)


def lower_access(level: MatchLowering, written: InstructionOperand) -> Access:
    """Lowers a `GIAccess`, and requires that it is whole bytes within the matched access."""
    assert isinstance(written.value, AccessPart)
    values, (source, *numbers) = ValueLowering(level), written.value.args
    bits, offset = map(values.constant, numbers)
    size = Computed(rows.ACCESS_BITS.name, (values.instruction(source),))
    room = Computed(rows.SHIFT_DOWN.name, (Computed(rows.SUBTRACT.name, (size, bits)), 3))
    checks = [compared(rows.AT_LEAST, size, bits)]
    if not isinstance(bits, int):
        odd_bits = Computed(rows.AND.name, (bits, 7))
        checks += compared(rows.AT_LEAST, bits, 8), compared(rows.EQUALS, odd_bits, 0)
    if offset != 0:
        checks.append(compared(rows.AT_LEAST, room, offset))
    for check in checks:
        values.require_valid(check, written)
    return Access(level.path_of(source.name), bits, offset)
