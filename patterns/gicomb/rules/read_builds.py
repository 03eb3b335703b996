"""Reads the forms of an apply: `GIFold`, `GIResize`, `GIAccess`, `GIEach` and new constants."""

from typing import TYPE_CHECKING

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.builtins import CONSTANT_BUILDERS, FOLDED_OPCODES
from gicomb.rules.opcode_sets import OpcodeSet, members_of
from gicomb.rules.operands import (
    AccessPart,
    Conditional,
    Expression,
    FloatLiteral,
    InstructionOperand,
)
from gicomb.rules.patterns import (
    BuiltinPattern,
    CodeGenInstructionPattern,
    InstructionPattern,
    Loop,
    Reference,
    Resize,
)
from gicomb.rules.read_operands import read_arguments
from gicomb.rules.read_values import form_of
from gicomb.rules.signatures import has_count
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction, SlotKind
from gicomb.target.rows import Trait

if TYPE_CHECKING:
    from gicomb.rules.read_patterns import PatternReader


def read_fold(
    reader: "PatternReader",
    dag: Dag,
    label: Reference | None,
    result: InstructionOperand | None,
    depth: int,
) -> InstructionPattern | None:
    """Reads `(GIFold instruction)` as the instruction, marked as folded."""
    reporter = reader.reporter
    if reader.place != "apply":
        reader.misplaced("GIFold", "an apply", dag)
        return None
    if not has_count("GIFold", len(dag.args), 1, dag.span, reporter):
        return None
    [arg] = dag.args
    reader.spend(arg, depth + 1)
    inner, pattern = arg.value, None
    if isinstance(inner, Dag) and not arg.name and not form_of(inner.operator):
        pattern = reader.read_call(inner, label, result, depth + 1)
        if pattern is None:
            return None
    if not isinstance(pattern, CodeGenInstructionPattern) or pattern.resize:
        reporter.error("bad-fold", "GIFold takes one instruction, with no name", arg.span)
        return None
    members = members_of(pattern.opcodes or pattern.instruction)
    registers = [o for o, slot in pattern.with_slots if slot.kind is SlotKind.REGISTER]
    if other := next((m for m in members if not m.checked or m.name not in FOLDED_OPCODES), None):
        reporter.error("bad-fold", f"'{other.name}' cannot be folded", pattern.operator_span)
    elif pattern.flags:
        reporter.error("bad-flags", "a folded instruction has no flags", pattern.flags.span)
    elif unnamed := next((o for o in registers if not o.is_def and not o.name_span), None):
        message = "an operand of a folded instruction must be the name of a matched constant"
        reporter.error("bad-fold", message, unnamed.span)
    else:
        pattern.folded = True
        return pattern
    return None


def read_resize(
    reader: "PatternReader", dag: Dag, record: Record
) -> tuple[Instruction | OpcodeSet, Resize] | None:
    """Gives the extension of a `GIResize`, and the opcodes that may take its place."""
    if reader.place != "apply":
        reader.misplaced("GIResize", "an apply", dag)
        return None
    extension = reader.sets.opcodes(field(record, "Extension", Record))
    members = members_of(extension) if extension else ()
    if not extension or not all(map(_extends, members)):
        message = "GIResize takes G_ZEXT, G_SEXT, G_ANYEXT or a set of those"
        reader.reporter.error("bad-pattern", message, dag.operator_span)
        return None
    others = (_opcode(reader, name, "GIResize", dag.operator_span) for name in ("G_TRUNC", "COPY"))
    return extension, Resize(*others)


def read_access(reader: "PatternReader", pattern: InstructionPattern, dag: Dag, depth: int) -> bool:
    """Gives a new load or store the part of a matched access that a `GIAccess` describes."""
    if reader.place != "apply":
        reader.misplaced("GIAccess", "an apply", dag)
        return False
    if (
        not isinstance(pattern, CodeGenInstructionPattern)
        or pattern.access
        or not all(map(is_load_or_store, members_of(pattern.opcodes or pattern.instruction)))
    ):
        message = "only a load or a store takes a GIAccess, and it takes one"
        reader.reporter.error("bad-operand", message, dag.span)
        return False
    signature = Takes.INSTRUCTION, Takes.CONSTANT, Takes.CONSTANT
    given = read_arguments(reader, "GIAccess", dag.args, signature, dag.span, depth)
    if not given:
        return False
    _, bits, offset = given
    if isinstance(bits.value, int) and (bits.value <= 0 or bits.value % 8):
        message = f"a part is one or more whole bytes, which {bits.value} bits are not"
        reader.reporter.error("literal-range", message, bits.span)
    elif isinstance(offset.value, int) and offset.value < 0:
        reader.reporter.error("literal-range", "a part cannot start before its access", offset.span)
    else:
        pattern.access = InstructionOperand(dag.span, value=AccessPart(given))
    return pattern.access is not None


def read_loop(reader: "PatternReader", dag: Dag) -> bool:
    """Adds the patterns of a `GIEach` to the apply, each marked with the loop that it is in."""
    if not dag.args:
        reader.reporter.error("bad-pattern", "this 'GIEach' is empty", dag.span)
    first, sound = len(reader.patterns), bool(dag.args)
    for arg in dag.args:
        reader.spend(arg, 1)
        if not isinstance(inner := arg.value, Dag) or form_of(inner.operator) == "GIEach":
            message = "a GIEach in an apply holds only instructions and GIReplaceReg"
            reader.reporter.error("misplaced-pattern", message, arg.span)
            sound = False
        elif pattern := reader.read_call(inner, None, None, 1):
            reader.patterns.append(pattern)
        else:
            sound = False
    loop = Loop(dag.operator_span)
    for each in reader.patterns[first:]:
        assert isinstance(each, InstructionPattern)
        each.loop = loop
    return sound


def with_constant_defined(reader: "PatternReader", replace: BuiltinPattern) -> InstructionPattern:
    """Reads a `GIReplaceReg` whose replacement is a constant as the instruction that builds it."""
    value = replace.operands[1].value if len(replace.operands) == 2 else None
    if not isinstance(value, int | FloatLiteral | Expression | Conditional):
        return replace
    opcode = CONSTANT_OPCODES[isinstance(value, FloatLiteral)]
    return _constant(_opcode(reader, opcode, replace.operator, replace.operator_span), replace)


def make_constant(
    reader: "PatternReader", dag: Dag, written: InstructionPattern
) -> InstructionPattern | None:
    """Reads one of `CONSTANT_BUILDERS` as its instruction."""
    name, operands, reporter = written.operator, written.operands, reader.reporter
    if reader.place != "apply":
        reader.misplaced(name, "an apply", dag)
        return None
    instruction = _opcode(reader, CONSTANT_BUILDERS[name], name, dag.operator_span)
    value = operands[1].value if len(operands) == len(dag.args) == 2 else None
    if value is None:
        reporter.error("bad-operand", f"'{name}' takes a result and a literal", dag.span)
    elif instruction.row.has_floats and isinstance(value, int) and value != 0:
        # LLVM has not settled whether the integer is the number or its bits. For 0, both agree.
        message = f"gicomb does not know what the integer {value} means to '{name}'"
        help = f"for that number, write ({instruction.name} {operands[0]}, {value})"
        reporter.error("unknown-construct", message, operands[1].span, help=help)
    else:
        return _constant(instruction, written)
    return None


def is_load_or_store(instruction: Instruction) -> bool:
    return Trait.LOAD in instruction.row.traits or Trait.STORE in instruction.row.traits


def _constant(opcode: Instruction, written: InstructionPattern) -> InstructionPattern:
    common = written.span, written.label, opcode.name, written.operator_span, written.operands
    return CodeGenInstructionPattern(*common, opcode, opcode.slots(2))


def _extends(instruction: Instruction) -> bool:
    return Trait.EXTENDS in instruction.row.traits and not is_load_or_store(instruction)


def _opcode(reader: "PatternReader", name: str, user: str, span: Span) -> Instruction:
    record = reader.target.records.lookup(name)
    if instruction := reader.target.instruction(record) if record else None:
        return instruction
    raise InputError(Diagnostic("bad-pattern", f"'{user}' needs the instruction '{name}'", span))
