"""Reads dags into patterns, and checks each pattern by itself."""

from collections.abc import Callable
from typing import Literal

from gicomb.rules.builtins import (
    BUILTINS,
    CONSTANT_BUILDERS,
    CONSTANT_OPERATORS,
    Builtin,
    BuiltinKind,
    Operator,
    Takes,
)
from gicomb.rules.language import require_known_fields, unknown_record
from gicomb.rules.limits import MAX_NESTING, MAX_OPERANDS, MAX_PATTERNS
from gicomb.rules.operands import Expression, InstructionOperand, PatternType
from gicomb.rules.patterns import (
    AnyOpcodePattern,
    BuiltinPattern,
    CodeGenInstructionPattern,
    InstructionPattern,
    PatFrag,
    PatFragPattern,
    Pattern,
    Reference,
)
from gicomb.rules.read_code import read_code
from gicomb.rules.read_values import is_type, read_flags, read_type, read_value
from gicomb.rules.reporter import Reporter
from gicomb.rules.signatures import (
    check_arguments,
    check_builtin_argument,
    check_fragment_arguments,
)
from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.source.wording import counted
from gicomb.tablegen.values import INVALID, UNSET, Bits, Dag, DagArg, Record
from gicomb.target.fields import field, is_def
from gicomb.target.target import Target

Place = Literal["match", "apply", "combine", "pattern"]
"""The operator of the list that a pattern stands in. `pattern` is an alternative of a PatFrag."""

FindFragment = Callable[[Record, Reference], PatFrag | None]
"""Takes a PatFrag's record and where it is used. Returns the PatFrag, or None if it has errors."""


class PatternReader:
    """Reads the patterns of one rule or PatFrag.

    A pattern with an error is left out, so later checks see only sound ones.
    """

    def __init__(self, target: Target, reporter: Reporter, find_fragment: FindFragment) -> None:
        self.target = target
        self.reporter = reporter
        self.find_fragment = find_fragment
        self.lost_names: set[str] = set()
        """The names in patterns that were dropped for errors. Their uses are not reported."""
        self.literal_names: set[str] = set()
        """The `gi_imm` parameters of the PatFrag that is being read."""
        self._patterns: list[Pattern] = []
        self._place: Place = "match"
        self._operands = 0

    def read_list(self, dag: Dag, place: Place) -> list[Pattern]:
        """Reads the patterns of a list. A nested pattern comes before the one that holds it."""
        self._patterns, self._place = [], place
        if not dag.args:
            self.reporter.error("bad-pattern", f"this '{dag.operator!r}' is empty", dag.span)
        for arg in dag.args:
            pattern = self._read_pattern(arg, _label(arg))
            if pattern is None:
                self.reporter.failed = True
                self._lose(arg, 0)
            else:
                self._patterns.append(pattern)
        if len(self._patterns) > MAX_PATTERNS:
            raise _too_large(f"{MAX_PATTERNS} patterns in a list", dag.operator_span)
        return self._patterns

    def _lose(self, arg: DagArg, depth: int) -> None:
        self._spend(arg, depth)
        if arg.name:
            self.lost_names.add(arg.name)
        for inner in arg.value.args if isinstance(arg.value, Dag) else ():
            self._lose(inner, depth + 1)

    def _spend(self, arg: DagArg, depth: int) -> None:
        self._operands += 1
        if depth > MAX_NESTING:
            raise _too_large(f"{MAX_NESTING} levels of nesting", arg.span)
        if self._operands > MAX_OPERANDS:
            raise _too_large(f"{MAX_OPERANDS} operands", self.reporter.record.span)

    def _read_pattern(self, arg: DagArg, label: Reference | None) -> Pattern | None:
        if isinstance(arg.value, str):
            return read_code(arg.value, arg.span, label, self.reporter)
        if not isinstance(arg.value, Dag):
            if arg.value is not INVALID:
                help = "a pattern is '(instruction operands...)' or C++ in '[{ }]'"
                self.reporter.error("bad-pattern", "this is not a pattern", arg.span, help=help)
            return None
        if is_def(arg.value.operator, "wip_match_opcode"):
            return self._read_any_opcode(arg.value, label)
        operator = arg.value.operator
        builtin = BUILTINS.get(operator.name) if isinstance(operator, Record) else None
        if builtin and builtin.sole_use and self._place != "apply" and self._wraps(arg.value):
            return self._read_wrapped(builtin, arg.value, label)
        return self._read_call(arg.value, label, None, 0)

    def _wraps(self, dag: Dag) -> bool:
        """Whether the one argument of a condition is a whole pattern, with its results.

        A nested pattern leaves its result out. It must then have a name, or nothing could use it.
        """
        if len(dag.args) != 1 or not isinstance(inner := dag.args[0].value, Dag):
            return False
        if not isinstance(operator := inner.operator, Record):
            return False
        if instruction := self.target.instruction(operator):
            arity, is_open = instruction.arity, instruction.extra and not instruction.variadic_defs
        elif operator.is_a("GICombinePatFrag"):
            sides = (field(operator, side, Dag) for side in ("OutOperands", "InOperands"))
            arity, is_open = sum(len(side.args) for side in sides), False
        else:
            return False
        given = sum(not _is_flags(arg) for arg in inner.args)
        return not dag.args[0].name or (given >= arity and not is_open)

    def _read_wrapped(self, builtin: Builtin, dag: Dag, label: Reference | None) -> Pattern | None:
        """Adds the inner pattern to the list, and gives the condition on its first result.

        A label on either of them names the inner pattern.
        """
        [arg] = dag.args
        assert isinstance(arg.value, Dag)
        inner_label, label = (_label(arg), label) if arg.name else (label, None)
        inner = self._read_call(arg.value, inner_label, None, 1)
        if inner is None:
            return None
        if not inner.defs:
            message = f"'{inner.operator}' has no result for '{builtin.name}' to ask about"
            self.reporter.error("bad-operand", message, inner.operator_span)
            return None
        self._patterns.append(inner)
        result = inner.defs[0]
        use = InstructionOperand(result.span, result.name, result.name_span, None, None)
        return BuiltinPattern(dag.span, label, builtin.name, dag.operator_span, [use], builtin)

    def _read_any_opcode(self, dag: Dag, label: Reference | None) -> Pattern | None:
        if self._place not in ("match", "combine"):
            self._misplaced("wip_match_opcode", "the match of a rule", dag)
            return None
        if not dag.args:
            self.reporter.error("bad-pattern", "wip_match_opcode lists no opcode", dag.span)
            return None
        pattern = AnyOpcodePattern(dag.span, label, {})
        for arg in dag.args:
            found = self.target.instruction(arg.value) if isinstance(arg.value, Record) else None
            if found and not found.intrinsic:
                pattern.instructions.setdefault(found, arg.span)
            else:
                self._not_an_instruction(arg.value, arg.span)
        return pattern

    def _read_call(
        self, dag: Dag, label: Reference | None, result: InstructionOperand | None, depth: int
    ) -> InstructionPattern | None:
        """Reads an instruction, PatFrag or builtin. `result` is the def of a nested one."""
        flags, read = [], []
        for arg in dag.args:
            if isinstance(arg.value, Dag) and _is_flags(arg):
                flags.append(arg.value)
            else:
                read.append(self._read_operand(arg, depth))
        operands = [operand for operand in (result, *read) if operand]
        pattern = self._make_call(dag, label, operands)
        if pattern is None:
            return None
        for position, written in enumerate(flags):
            if not isinstance(pattern, CodeGenInstructionPattern):
                message = f"'{pattern.operator}' is not an instruction, so it has no flags"
                self.reporter.error("bad-flags", message, written.span)
            elif position:
                first = Note("the first is here", flags[0].span)
                self.reporter.error("bad-flags", "a pattern takes one MIFlags", written.span, first)
            else:
                _require_known_flags(written)
                pattern.flags = read_flags(written, self.reporter)
                for name, span in pattern.flags.copied if self._place != "apply" else ():
                    message = f"only an apply can copy the flags of '${name}'"
                    self.reporter.error("bad-flags", message, span)
        if None in read:
            return None
        in_apply = self._place == "apply"
        sound = check_arguments(pattern, bool(result), in_apply, self.reporter)
        if sound and isinstance(pattern, PatFragPattern):
            sound = check_fragment_arguments(pattern, self.literal_names, self.reporter)
        return pattern if sound else None

    def _make_call(
        self, dag: Dag, label: Reference | None, operands: list[InstructionOperand]
    ) -> InstructionPattern | None:
        if not isinstance(operator := dag.operator, Record):
            self._not_an_instruction(operator, dag.operator_span)
            return None
        common = dag.span, label, operator.name, dag.operator_span, operands
        if instruction := self.target.instruction(operator):
            return CodeGenInstructionPattern(*common, instruction, instruction.slots(len(operands)))
        if operator.is_a("GICombinePatFrag"):
            user = Reference(self.reporter.record.name, dag.operator_span)
            if self._place == "apply":
                self._misplaced(f"the PatFrag '{operator.name}'", "a match", dag)
            elif fragment := self.find_fragment(operator, user):
                return PatFragPattern(*common, fragment)
        elif builtin := BUILTINS.get(operator.name):
            require_known_fields(operator)
            is_condition = builtin.kind is BuiltinKind.CONDITION
            if is_condition != (self._place == "apply"):
                return BuiltinPattern(*common, builtin)
            self._misplaced(builtin.name, "a match" if is_condition else "an apply", dag)
        elif operator.name in CONSTANT_BUILDERS and operator.is_a("GIBuiltinInst"):
            require_known_fields(operator)
            return self._make_constant(operator.name, dag, label, operands)
        elif operator.is_a("GIBuiltinInst"):
            self.reporter.add(unknown_record("builtin", operator, dag.operator_span))
        else:
            self._not_an_instruction(operator, dag.operator_span)
        return None

    def _make_constant(
        self, name: str, dag: Dag, label: Reference | None, operands: list[InstructionOperand]
    ) -> InstructionPattern | None:
        """Reads one of `CONSTANT_BUILDERS` as its instruction."""
        opcode, span = CONSTANT_BUILDERS[name], dag.operator_span
        record = self.target.records.lookup(opcode)
        instruction = self.target.instruction(record) if record else None
        value = operands[1].value if len(operands) == len(dag.args) == 2 else None
        if self._place != "apply":
            self._misplaced(name, "an apply", dag)
        elif instruction is None:
            self.reporter.error("bad-pattern", f"'{name}' needs the instruction '{opcode}'", span)
        elif value is None:
            self.reporter.error("bad-operand", f"'{name}' takes a result and a literal", dag.span)
        elif instruction.row.has_floats and isinstance(value, int) and value != 0:
            # LLVM has not settled whether the integer is the number or its bits. For 0, both agree.
            message = f"gicomb does not know what the integer {value} means to '{name}'"
            help = f"for that number, write ({opcode} {operands[0]}, {value})"
            self.reporter.error("unknown-construct", message, operands[1].span, help=help)
        else:
            slots = instruction.slots(2)
            return CodeGenInstructionPattern(
                dag.span, label, opcode, span, operands, instruction, slots
            )
        return None

    def _read_operand(self, arg: DagArg, depth: int) -> InstructionOperand | None:
        self._spend(arg, depth)
        value, span, written_type = arg.value, arg.span, None
        if value is UNSET and arg.name:
            return InstructionOperand(arg.name_span or span, arg.name, arg.name_span)
        if isinstance(value, Dag) and is_type(value.operator):
            require_known_fields(value.operator)
            written_type = read_type(
                value.operator, value.operator_span, self.target, self.reporter
            )
            if len(value.args) != 1 or value.args[0].value is UNSET:
                help = f"write ({value.operator_span.text} 0) or {value.operator_span.text}:$name"
                self.reporter.error("bad-operand", "a type takes one value", span, help=help)
                return None
            if written_type is None:
                return None
            span = value.args[0].span
            value = value.args[0].value
        operand = InstructionOperand(span, arg.name, arg.name_span, None, written_type)

        match value:
            case int():
                operand.value = value
            case Bits() if value.known:
                operand.value = int(value)
            case Dag(operator=Record(name=name)) if name in CONSTANT_OPERATORS:
                operand.value = self._read_expression(CONSTANT_OPERATORS[name], value, depth)
                return operand if operand.value else None
            case Dag():
                return self._read_nested(value, operand, depth)
            case Record() if value.is_a("GIOperandValue"):
                operand.value = read_value(value, span, self.reporter)
                return operand if operand.value else None
            case Record() if not written_type:
                operand.type = self._read_named_type(value, arg)
                operand.span = arg.name_span or span
                return operand if operand.type else None
            case _:
                if value is not INVALID:
                    help = "an operand is '$name', 'type:$name', a literal or '(type literal)'"
                    self.reporter.error("bad-operand", "this is not an operand", span, help=help)
                return None
        return operand

    def _read_named_type(self, record: Record, arg: DagArg) -> PatternType | None:
        if record.is_a("Intrinsic"):
            called = self.target.instruction(record)
            help = f"write {called.signature()}" if called else None
            message = "an intrinsic is the operator of its pattern, not an operand"
            self.reporter.error("bad-operand", message, arg.span, help=help)
            return None
        require_known_fields(record)
        written = read_type(record, arg.span, self.target, self.reporter)
        if written and not arg.name:
            help = f"write {arg.span.text}:$name"
            self.reporter.error("bad-operand", "this operand has no name", arg.span, help=help)
            return None
        return written

    def _read_nested(
        self, dag: Dag, use: InstructionOperand, depth: int
    ) -> InstructionOperand | None:
        """Adds the inner pattern to the list, and gives the use of its result."""
        use.name = use.name or f"{self._operands}.({dag.operator!r}"
        use.span = use.name_span or dag.operator_span
        result = InstructionOperand(use.span, use.name, use.name_span, None, use.type)
        pattern = self._read_call(dag, None, result, depth + 1)
        if pattern is None:
            return None
        self._patterns.append(pattern)
        return use

    def _read_expression(self, operator: Operator, dag: Dag, depth: int) -> Expression | None:
        if len(dag.args) != operator.arity:
            message = f"'{operator.name}' takes {counted(operator.arity, 'operand')}"
            self.reporter.error("operand-count", f"{message}, not {len(dag.args)}", dag.span)
            return None
        args, takes = [], Takes.REGISTER if operator.takes_name else Takes.CONSTANT
        for arg in dag.args:
            operand = self._read_operand(arg, depth + 1)
            if operand and check_builtin_argument(operator.name, operand, takes, self.reporter):
                args.append(operand)
        return Expression(operator, tuple(args)) if len(args) == len(dag.args) else None

    def _misplaced(self, what: str, place: str, dag: Dag) -> None:
        message = f"{what} can stand only in {place}"
        self.reporter.error("misplaced-pattern", message, dag.operator_span)

    def _not_an_instruction(self, value: object, span: Span) -> None:
        if value is INVALID:
            self.reporter.failed = True
        elif not isinstance(value, Record):
            self.reporter.error("bad-pattern", "this is not an instruction", span)
        else:
            kind = "a SelectionDAG node, " if value.is_a("SDNode") else ""
            message = f"'{value.name}' is {kind}not an instruction"
            known = self.target.records.names("G_")
            self.reporter.misspelt("bad-pattern", message, span, f"g_{value.name}", known)


def _label(arg: DagArg) -> Reference | None:
    return Reference(arg.name, arg.name_span or arg.span) if arg.name else None


def _is_flags(arg: DagArg) -> bool:
    return isinstance(arg.value, Dag) and is_def(arg.value.operator, "MIFlags")


def _require_known_flags(flags: Dag) -> None:
    for arg in flags.args:
        for each in arg.value.args if isinstance(arg.value, Dag) else [arg]:
            if isinstance(each.value, Record):
                require_known_fields(each.value)


def _too_large(limit: str, span: Span) -> InputError:
    return InputError(Diagnostic("limit", f"this is past the limit of {limit}", span))
