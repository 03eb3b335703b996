"""Holds one pattern's operands against the signature of its instruction, PatFrag or builtin."""

from gicomb.rules.builtins import Takes
from gicomb.rules.integers import fits
from gicomb.rules.operands import (
    AnyConstant,
    ComparePredicate,
    Expression,
    FloatLiteral,
    InstructionOperand,
    ValueType,
    Variadic,
    dag_text,
)
from gicomb.rules.patterns import (
    BuiltinPattern,
    CodeGenInstructionPattern,
    InstructionPattern,
    PatFragPattern,
)
from gicomb.rules.reporter import Reporter
from gicomb.source.wording import counted
from gicomb.target.instructions import Slot, SlotKind

_HELD_BY = {
    int: (SlotKind.REGISTER, SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT),
    Expression: (SlotKind.REGISTER, SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT),
    AnyConstant: (SlotKind.REGISTER, SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT),
    FloatLiteral: (SlotKind.REGISTER, SlotKind.FLOAT_CONSTANT),
}
_PREDICATE_HELP = {
    SlotKind.INT_PREDICATE: 'name it, or write GIIntPred<"eq"> from gicomb/Extensions.td',
    SlotKind.FLOAT_PREDICATE: 'name it, or write GIFloatPred<"oeq"> from gicomb/Extensions.td',
}


def check_arguments(
    pattern: InstructionPattern, nested: bool, in_apply: bool, reporter: Reporter
) -> bool:
    """Marks the defs of a pattern, and says whether its operands suit it."""
    given, variadic = len(pattern.operands), False
    match pattern:
        case CodeGenInstructionPattern(instruction=instruction):
            arity, defs = instruction.arity, instruction.def_count(given)
            variadic = instruction.extra is not None
        case PatFragPattern(fragment=fragment):
            names = [parameter.name for parameter in fragment.parameters]
            arity, defs = len(names), sum(p.is_out for p in fragment.parameters)
        case BuiltinPattern(builtin=builtin):
            names = [name for name, _ in builtin.signature]
            arity, defs = len(names), sum(takes is Takes.DEF for _, takes in builtin.signature)

    if nested and given >= arity - defs and (defs != 1 or isinstance(pattern, BuiltinPattern)):
        message = f"'{pattern.operator}' cannot be nested: only a pattern with one result can"
        reporter.error("bad-operand", message, pattern.operator_span)
        return False
    if given < arity or (given > arity and not variadic):
        wanted = ("at least " if variadic else "") + counted(arity - nested, "operand")
        message = f"'{pattern.operator}' takes {wanted}{' when nested' * nested}"
        span = pattern.operands[arity].span if given > arity else pattern.span
        if isinstance(pattern, CodeGenInstructionPattern):
            form = instruction.signature()
        else:
            form = dag_text(pattern.operator, (f"${name}" for name in names))
        help = f"its form is {form}{', and nesting leaves out the result' * nested}"
        reporter.error("operand-count", f"{message}, not {given - nested}", span, help=help)
        return False

    sound = True
    for position, operand in enumerate(pattern.operands):
        operand.is_def = position < defs
        if operand.is_def and operand.value is not None:
            message = f"a result of '{pattern.operator}' must be a name"
            reporter.error("operand-kind", message, operand.span)
            sound = False
        elif in_apply and operand.value is not None and operand.name_span:
            message = "only a literal in a match can have a name"
            reporter.error("bad-operand", message, operand.name_span)
            sound = False
        elif isinstance(pattern, BuiltinPattern):
            _, takes = builtin.signature[position]
            sound &= check_builtin_argument(pattern.operator, operand, takes, reporter)
        elif operand.value is not None and isinstance(pattern, CodeGenInstructionPattern):
            slot = pattern.slots[position]
            sound &= check_value(pattern.operator, operand, slot, in_apply, reporter)
    return sound


def check_fragment_arguments(
    use: PatFragPattern, literal_names: set[str], reporter: Reporter
) -> bool:
    """`literal_names` are the `gi_imm` parameters of the PatFrag that this use is in."""
    sound = True
    for parameter, operand in zip(use.fragment.parameters, use.operands, strict=True):
        passed_on = operand.name in literal_names
        if parameter.kind == "gi_imm":
            wanted = "an integer with no name"
            suits = passed_on or (operand.name is None and isinstance(operand.value, int))
        else:
            wanted, suits = "the name of an operand", operand.value is None and not passed_on
        if not suits:
            message = f"${parameter.name} of '{use.operator}' is {parameter.kind}"
            reporter.error("operand-kind", f"{message}, so it takes {wanted}", operand.span)
            sound = False
    return sound


def check_builtin_argument(
    operator: str, operand: InstructionOperand, takes: Takes, reporter: Reporter
) -> bool:
    if operand.value is None and (operand.name_span or takes is Takes.REGISTER):
        return True
    if takes is not Takes.CONSTANT:
        wanted = "a name"
    elif isinstance(operand.value, int | Expression) and not (operand.name or operand.type):
        return True
    else:
        wanted = "a name, an integer or an expression"
    reporter.error("operand-kind", f"'{operator}' takes {wanted} here", operand.span)
    return False


def check_value(
    operator: str, operand: InstructionOperand, slot: Slot, in_apply: bool, reporter: Reporter
) -> bool:
    """Whether a literal, or another written value, can stand in a slot."""
    value, span = operand.value, operand.span
    assert value is not None
    held_by = (value.kind,) if isinstance(value, ComparePredicate) else _HELD_BY[type(value)]
    if slot.kind not in held_by and slot.kind is not SlotKind.ANY:
        message = f"this operand of '{operator}' holds {slot.kind.value}, which '{value}' is not"
        reporter.error("operand-kind", message, span, help=_PREDICATE_HELP.get(slot.kind))
    elif isinstance(value, AnyConstant) and in_apply:
        help = "use the name that the match gave it"
        reporter.error("bad-operand", "GIConstant can stand only in a match", span, help=help)
    elif isinstance(value, Expression) and not in_apply:
        help = f"bind the operand with GIConstant:$c, and add (GIEq $c, {value})"
        reporter.error("bad-operand", "an instruction cannot match an expression", span, help=help)
    elif isinstance(operand.type, Variadic):
        reporter.error("bad-variadic", "a literal cannot be a pack", operand.type.span)
    elif (
        isinstance(value, int)
        and isinstance(operand.type, ValueType)
        and not fits(value, operand.type.llt.bits)
    ):
        reporter.error("literal-range", misfit(value, operand.type.llt.bits), span)
    else:
        return True
    return False


def misfit(value: int, bits: int) -> str:
    return f"{value} does not fit in {counted(bits, 'bit')}"
