"""Holds one pattern's operands against the signature of its instruction, PatFrag or builtin."""

from operator import countOf

from gicomb.rules.builtin_rows import BuiltinKind, Reads, Takes
from gicomb.rules.integers import fits
from gicomb.rules.opcode_sets import OpcodeSet, members_of
from gicomb.rules.operands import (
    COMPUTED,
    AnyConstant,
    AnyFloat,
    ComparePredicate,
    Conditional,
    DerivedPredicate,
    Expression,
    FloatLiteral,
    InstructionOperand,
    OneElement,
    PredicateSet,
    TypeExpression,
    ValueType,
    Variadic,
    dag_text,
    shown,
)
from gicomb.rules.patterns import (
    BuiltinPattern,
    CodeGenInstructionPattern,
    InstructionPattern,
    PatFragPattern,
)
from gicomb.rules.reporter import Reporter
from gicomb.source.files import Span
from gicomb.source.wording import counted
from gicomb.target.instructions import Instruction, Slot, SlotKind
from gicomb.target.rows import Trait

_INTEGERS = SlotKind.REGISTER, SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT
_FLOATS = SlotKind.REGISTER, SlotKind.FLOAT_CONSTANT
PREDICATE_KINDS = SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE
_HELD_BY: dict[type, tuple[SlotKind, ...]] = {
    int: (*_INTEGERS, SlotKind.FLOAT_CONSTANT),
    **dict.fromkeys((Expression, Conditional, OneElement, AnyConstant), _INTEGERS),
    FloatLiteral: _FLOATS,
    AnyFloat: _FLOATS,
    DerivedPredicate: PREDICATE_KINDS,
}
_ARGUMENTS: dict[Takes, tuple[tuple[type, ...], str]] = {
    Takes.CONSTANT: ((int, *COMPUTED), "a name, an integer or an expression"),
    Takes.TYPE: ((TypeExpression, ValueType, OneElement), "a name or a type"),
    Takes.TYPES: ((TypeExpression, ValueType, OneElement), "a name or a type"),
    Takes.OPCODE: ((Instruction, OpcodeSet), "an opcode"),
    Takes.PREDICATE: ((ComparePredicate, DerivedPredicate), "one predicate"),
}
"""The values that can be each kind of argument, and their name in a message. Others are names."""
_MAY_NEST = Takes.REGISTER, Takes.TYPE, Takes.TYPES, Takes.INSTRUCTION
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
        case CodeGenInstructionPattern():
            instruction = pattern.instruction
            if pattern.opcodes and not _members_agree(pattern, pattern.opcodes, reporter):
                return False
            arity, defs = instruction.arity, instruction.def_count(given)
            variadic = instruction.extra is not None
        case PatFragPattern(fragment=fragment):
            names = [parameter.name for parameter in fragment.parameters]
            arity, defs = len(names), sum(p.is_out for p in fragment.parameters)
        case BuiltinPattern():
            builtin = pattern.builtin
            names = [*(kinds := dict(builtin.signature))]
            arity, defs = len(builtin.signature), countOf(kinds.values(), Takes.DEF)
            if arity and builtin.signature[-1][1] is Takes.TYPES and given:
                return _check_query(pattern, reporter)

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
            is_new = builtin.kind is BuiltinKind.REPLACE_REG and not operand.is_def
            if not (is_new and isinstance(operand.value, OneElement)):
                sound &= check_builtin_argument(pattern.operator, operand, takes, reporter)
        elif operand.value is not None and isinstance(pattern, CodeGenInstructionPattern):
            for member in pattern.opcodes.members if pattern.opcodes else (instruction,):
                slot = (
                    pattern.slots[position]
                    if member is instruction
                    else member.slots(given)[position]
                )
                if not (in_apply and holds_mask(member, slot) and _is_integer(operand)):
                    user = member.name if pattern.opcodes else pattern.operator
                    if not check_value(user, operand, slot, in_apply, reporter):
                        sound = False
                        break
    return sound


def has_count(user: str, given: int, wanted: int, span: Span, reporter: Reporter) -> bool:
    if given != wanted:
        message = f"'{user}' takes {counted(wanted, 'operand')}, not {given}"
        reporter.error("operand-count", message, span)
    return given == wanted


def holds_mask(instruction: Instruction, slot: Slot) -> bool:
    """Whether a slot is the mask of a shuffle, which says where each lane is moved from."""
    return slot.kind is SlotKind.OTHER and Trait.MOVES in instruction.row.traits


def gives_type(pattern: CodeGenInstructionPattern, slot: Slot) -> bool:
    """Whether an operand of a matched instruction is sure to be a register with a type."""
    is_generic = pattern.instruction.checked and pattern.operator != "COPY"
    return is_generic and slot.kind is SlotKind.REGISTER


def _is_integer(operand: InstructionOperand) -> bool:
    return isinstance(operand.value, (int, *COMPUTED)) and not operand.type


def _members_agree(pattern: InstructionPattern, opcodes: OpcodeSet, reporter: Reporter) -> bool:
    """Whether each member of a set takes as many results and sources as the first one does."""
    given, first = len(pattern.operands), opcodes.members[0]

    def takes(member: Instruction) -> bool:
        return given == member.arity or (given > member.arity and member.extra is not None)

    if not any(map(takes, opcodes.members)):
        return True  # The count is wrong for the whole set, which the caller reports.
    for member in opcodes.members:
        if not takes(member):
            message = f"'{member.name}' does not take these operands, and it is in '{opcodes}'"
        elif member.def_count(given) != first.def_count(given) and takes(first):
            message = f"'{member.name}' and '{first.name}' differ in their number of results"
        else:
            continue
        help = f"its form is {member.signature()}"
        reporter.error("bad-set", message, pattern.operator_span, help=help)
        return False
    return True


def _check_query(pattern: BuiltinPattern, reporter: Reporter) -> bool:
    """Checks a question to the legalizer: an opcode, and a type for each of its type indices."""
    user, (subject, *types) = pattern.operator, pattern.operands
    faults = sum(not check_builtin_argument(user, *each, reporter) for each in pattern.arguments)
    if faults:
        return False
    assert isinstance(subject.value, Instruction | OpcodeSet)
    for member in members_of(subject.value):
        slots = member.defs + member.uses
        wanted = len({slot.type_index for slot in slots if slot.type_index is not None})
        if not member.has_legality or member.accesses_memory:
            why = "needs a memory operand for" if member.has_legality else "has no rules for"
            help = "GIOnlyIfLegal asks about a new access" if member.has_legality else None
            message = f"the legalizer {why} '{member.name}'"
            reporter.error("operand-kind", message, subject.span, help=help)
            return False
        if len(types) != wanted:
            message = f"'{user}' takes {counted(wanted, 'type')} for '{member.name}'"
            help = "give one for each type index of the opcode"
            reporter.error("operand-count", f"{message}, not {len(types)}", pattern.span, help=help)
            return False
    return True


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
            wanted = "the name of an operand"
            suits = not isinstance(operand.value, int) and not passed_on
            sound &= not suits or check_tested_value(operand, reporter)
        if not suits:
            message = f"${parameter.name} of '{use.operator}' is {parameter.kind}"
            reporter.error("operand-kind", f"{message}, so it takes {wanted}", operand.span)
            sound = False
    return sound


def check_builtin_argument(
    operator: str, operand: InstructionOperand, takes: Takes, reporter: Reporter
) -> bool:
    is_name = operand.value is None
    if is_name and (takes in _MAY_NEST or (operand.name_span and takes is not Takes.OPCODE)):
        return True
    values, wanted = _ARGUMENTS.get(takes, ((), "a name"))
    if isinstance(operand.value, values) and not (operand.name or operand.type):
        return True
    reporter.error("operand-kind", f"'{operator}' takes {wanted} here", operand.span)
    return False


def check_value(
    operator: str | None,
    operand: InstructionOperand,
    slot: Slot,
    in_apply: bool,
    reporter: Reporter,
) -> bool:
    """Whether a literal, or another written value, can stand in a slot. A test has no operator."""
    value, span = operand.value, operand.span
    assert value is not None
    held_by = _HELD_BY.get(type(value), ())
    if isinstance(value, ComparePredicate | PredicateSet):
        held_by = (value.kind,)
    if slot.kind not in held_by and (slot.kind is not SlotKind.ANY or not held_by):
        holder = f"this operand of '{operator}'" if operator else shown(operand.key)
        message = f"{holder} holds {slot.kind.value}, which '{value}' is not"
        reporter.error("operand-kind", message, span, help=_PREDICATE_HELP.get(slot.kind))
    elif in_apply and isinstance(value, AnyConstant | AnyFloat | PredicateSet):
        help = "use the name that the match gave it"
        reporter.error("bad-operand", f"{value} can stand only in a match", span, help=help)
    elif not in_apply and not check_tested_value(operand, reporter):
        return False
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


def check_tested_value(operand: InstructionOperand, reporter: Reporter) -> bool:
    """Whether a match can ask for the value that is written on an operand."""
    value = operand.value
    is_truth = isinstance(value, Expression) and value.operator.reads is Reads.TARGET
    if isinstance(value, COMPUTED) and not is_truth:
        message = "an instruction cannot match an expression"
        help = f"bind the operand with GIConstant:$c, and add (GIEq $c, {value})"
        reporter.error("bad-operand", message, operand.span, help=help)
    elif isinstance(value, TypeExpression | ValueType):
        help = 'name it with GILet, and write GITypeOf<"$name">'
        reporter.error("bad-operand", "this is a type, not an operand", operand.span, help=help)
    else:
        return True
    return False


def misfit(value: int, bits: int) -> str:
    return f"{value} does not fit in {counted(bits, 'bit')}"
