"""Reads dags into patterns, and checks each pattern by itself."""

from collections.abc import Callable
from typing import Literal

from gicomb.rules import read_builds
from gicomb.rules.builtin_rows import Builtin, BuiltinKind
from gicomb.rules.builtins import BUILTINS, CONSTANT_BUILDERS
from gicomb.rules.language import require_known_fields, unknown_record
from gicomb.rules.limits import MAX_NESTING, MAX_OPERANDS, MAX_PATTERNS
from gicomb.rules.opcode_sets import OpcodeSet, SetReader, members_of
from gicomb.rules.operands import InstructionOperand
from gicomb.rules.patterns import (
    AnyOpcodePattern,
    BuiltinPattern,
    CodeGenInstructionPattern,
    InstructionPattern,
    Logic,
    PatFrag,
    PatFragPattern,
    Pattern,
    Reference,
)
from gicomb.rules.read_code import read_code
from gicomb.rules.read_lets import Let, declare_lets
from gicomb.rules.read_operands import read_argument, read_operand
from gicomb.rules.read_tests import TEST_FORMS, read_choice_test, read_test_form
from gicomb.rules.read_values import form_of, read_flags
from gicomb.rules.reporter import Reporter
from gicomb.rules.signatures import check_arguments, check_fragment_arguments
from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Dag, DagArg, Record
from gicomb.target.fields import field, is_def
from gicomb.target.target import Target

Place = Literal["match", "apply", "combine", "pattern", "test"]
"""The operator of the list that a pattern stands in. `pattern` is an alternative of a PatFrag."""

FindFragment = Callable[[Record, Reference], PatFrag | None]
"""Takes a PatFrag's record and where it is used. Returns the PatFrag, or None if it has errors."""

_PLACES = {
    "GIShared": "an MIFlags",
    "MIFlags": "an instruction or a test",
    "GIAccess": "a new load or store",
    "GIEach": "a match or an apply, as a whole pattern",
    **dict.fromkeys(("GIIf", "GIElement", "GIInverse", "GISwapped"), "an operand's place"),
}
"""Where each form can stand, for the message if it stands where an instruction should."""


class PatternReader:
    """Reads the patterns of one rule or PatFrag.

    A pattern with an error is left out, so later checks see only sound ones.
    """

    def __init__(
        self,
        target: Target,
        reporter: Reporter,
        find_fragment: FindFragment,
        sets: SetReader | None = None,
    ) -> None:
        self.target = target
        self.sets = sets or SetReader(target)
        self.reporter = reporter
        self.find_fragment = find_fragment
        self.lost_names: set[str] = set()
        """The names in patterns that were dropped for errors. Their uses are not reported."""
        self.literal_names: set[str] = set()
        """The `gi_imm` parameters of the PatFrag that is being read."""
        self.lets: dict[str, Let] = {}
        """The names that `GILet` gives, as far as they are visible here."""
        self.patterns: list[Pattern] = []
        """The list that is being read. A nested pattern is added before the one that holds it."""
        self.place: Place = "match"
        self.spent = 0
        """The operands that have been read."""
        self.deepest = 0

    def read_list(self, dag: Dag, place: Place) -> list[Pattern]:
        """Reads the patterns of a list. An apply sees the lets of the match before it."""
        self.patterns, self.place = [], place
        if not dag.args:
            self.reporter.error("bad-pattern", f"this '{dag.operator!r}' is empty", dag.span)
        if place != "apply":
            self.lets = {}
            declare_lets(self, dag.args)
        for arg in dag.args:
            value = arg.value
            if place == "apply" and isinstance(value, Dag) and form_of(value.operator) == "GIEach":
                sound = read_builds.read_loop(self, value)
            else:
                pattern = self._read_pattern(arg, _label(arg))
                sound = pattern is not None
                self.patterns += [pattern] if pattern else []
            if not sound:
                self.reporter.failed = True
                self._lose(arg, 0)
        if len(self.patterns) > MAX_PATTERNS:
            raise _too_large(f"{MAX_PATTERNS} patterns in a list", dag.operator_span)
        return self.patterns

    def _lose(self, arg: DagArg, depth: int) -> None:
        self.spend(arg, depth)
        if arg.name:
            self.lost_names.add(arg.name)
        for inner in arg.value.args if isinstance(arg.value, Dag) else ():
            self._lose(inner, depth + 1)

    def spend(self, arg: DagArg, depth: int, operands: int = 1) -> None:
        """Counts operands towards the limits."""
        self.spent += operands
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_NESTING:
                raise _too_large(f"{MAX_NESTING} levels of nesting", arg.span)
        if self.spent > MAX_OPERANDS:
            raise _too_large(f"{MAX_OPERANDS} operands", self.reporter.record.span)

    def _read_pattern(self, arg: DagArg, label: Reference | None) -> Pattern | None:
        if isinstance(arg.value, str):
            return read_code(arg.value, arg.span, label, self.reporter)
        if not isinstance(arg.value, Dag):
            if arg.value is not INVALID:
                help = "a pattern is '(instruction operands...)' or C++ in '[{ }]'"
                if arg.name and arg.value is not UNSET and self.place != "apply":
                    help = f"write it on the operand, or as (GIAllOf {arg.span.text}:${arg.name})"
                self.reporter.error("bad-pattern", "this is not a pattern", arg.span, help=help)
            return None
        operator = arg.value.operator
        if is_def(operator, "wip_match_opcode"):
            return self._read_any_opcode(arg.value, label)
        if self.place != "apply" and form_of(operator) in TEST_FORMS:
            return read_test_form(self, arg.value, label, 0)
        builtin = BUILTINS.get(operator.name) if isinstance(operator, Record) else None
        if builtin and builtin.sole_use and self.place != "apply" and self._wraps(arg.value):
            return self._read_wrapped(builtin, arg.value, label)
        return self.read_call(arg.value, label, None, 0)

    def read_choice_test(self, arg: DagArg, depth: int) -> Logic | None:
        return read_choice_test(self, arg, depth)

    def _wraps(self, dag: Dag) -> bool:
        """Whether the one argument of a condition is a whole pattern, with its results.

        A nested pattern leaves its result out. It must then have a name, or nothing could use it.
        """
        if len(dag.args) != 1 or not isinstance(inner := dag.args[0].value, Dag):
            return False
        if not isinstance(operator := inner.operator, Record):
            return False
        if opcodes := self.sets.opcodes(operator):
            instruction = members_of(opcodes)[0]
            arity, is_open = instruction.arity, instruction.extra and not instruction.variadic_defs
        elif operator.is_a("GICombinePatFrag"):
            sides = (field(operator, side, Dag) for side in ("OutOperands", "InOperands"))
            arity, is_open = sum(len(side.args) for side in sides), False
        else:
            return False
        given = sum(_trailing_form(arg) is None for arg in inner.args)
        return not dag.args[0].name or (given >= arity and not is_open)

    def _read_wrapped(self, builtin: Builtin, dag: Dag, label: Reference | None) -> Pattern | None:
        """Adds the inner pattern to the list, and gives the condition on its first result.

        A label on either of them names the inner pattern.
        """
        [arg] = dag.args
        assert isinstance(arg.value, Dag)
        inner_label, label = (_label(arg), label) if arg.name else (label, None)
        inner = self.read_call(arg.value, inner_label, None, 1)
        if inner is None:
            return None
        if not inner.defs:
            message = f"'{inner.operator}' has no result for '{builtin.name}' to ask about"
            self.reporter.error("bad-operand", message, inner.operator_span)
            return None
        self.patterns.append(inner)
        result = inner.defs[0]
        use = InstructionOperand(result.span, result.name, result.name_span, None, None)
        return BuiltinPattern(dag.span, label, builtin.name, dag.operator_span, [use], builtin)

    def _read_any_opcode(self, dag: Dag, label: Reference | None) -> Pattern | None:
        if self.place not in ("match", "combine"):
            self.misplaced("wip_match_opcode", "the match of a rule", dag)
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

    def read_call(
        self, dag: Dag, label: Reference | None, result: InstructionOperand | None, depth: int
    ) -> InstructionPattern | None:
        """Reads an instruction, PatFrag or builtin. `result` is the def of a nested one."""
        if form := form_of(dag.operator):
            if form == "GIFold":
                return read_builds.read_fold(self, dag, label, result, depth)
            self.misplaced(f"'{form}'", _PLACES.get(form, "a match, as a whole pattern"), dag)
            return None
        builtin = BUILTINS.get(dag.operator.name) if isinstance(dag.operator, Record) else None
        kinds = builtin.argument_kinds() if builtin and builtin.signature else None
        trailing: list[Dag] = []
        read: list[InstructionOperand | None] = []
        for arg in dag.args:
            if isinstance(arg.value, Dag) and _trailing_form(arg):
                trailing.append(arg.value)
            elif kinds:
                read.append(read_argument(self, arg, next(kinds), depth))
            else:
                read.append(read_operand(self, arg, depth))
        pattern = self._make_call(dag, label, [*filter(None, (result, *read))])
        if pattern is None:
            return None
        sound = None not in read
        for each in trailing:
            sound &= self._read_trailing(pattern, each, depth)
        if not sound:
            return None
        if builtin and builtin.kind is BuiltinKind.REPLACE_REG and not result:
            assert isinstance(pattern, BuiltinPattern)
            pattern = read_builds.with_constant_defined(self, pattern)
        sound = check_arguments(pattern, bool(result), self.place == "apply", self.reporter)
        if sound and isinstance(pattern, PatFragPattern):
            sound = check_fragment_arguments(pattern, self.literal_names, self.reporter)
            self._name_arguments(pattern)
        return pattern if sound else None

    def _name_arguments(self, use: PatFragPattern) -> None:
        """Makes up a name for an argument such as a bare `GISplat`, which stands for an operand."""
        for parameter, operand in zip(use.fragment.parameters, use.operands, strict=False):
            if operand.name is None and parameter.kind != "gi_imm":
                self.spent += 1
                operand.name = f"{self.spent}.{parameter.name}"

    def _read_trailing(self, pattern: InstructionPattern, dag: Dag, depth: int) -> bool:
        """Reads an `MIFlags` or a `GIAccess`, which stand among the operands and are none."""
        if form_of(dag.operator) == "GIAccess":
            return read_builds.read_access(self, pattern, dag, depth)
        if not isinstance(pattern, CodeGenInstructionPattern):
            message = f"'{pattern.operator}' is not an instruction, so it has no flags"
            self.reporter.error("bad-flags", message, dag.span)
        elif pattern.flags:
            first = Note("the first is here", pattern.flags.span)
            self.reporter.error("bad-flags", "a pattern takes one MIFlags", dag.span, first)
        else:
            pattern.flags = read_flags(dag, self.place == "apply", self.reporter)
        return True

    def _make_call(
        self, dag: Dag, label: Reference | None, operands: list[InstructionOperand]
    ) -> InstructionPattern | None:
        if not isinstance(operator := dag.operator, Record):
            self._not_an_instruction(operator, dag.operator_span)
            return None
        name, opcodes, resize = operator.name, self.sets.opcodes(operator), None
        if not opcodes and name not in BUILTINS and operator.is_a("GIResize"):
            if not (found := read_builds.read_resize(self, dag, operator)):
                return None
            opcodes, resize = found
            name = f"GIResize<{opcodes.name}>"
        elif isinstance(opcodes, OpcodeSet):
            name = opcodes.name
        common = dag.span, label, name, dag.operator_span, operands
        if opcodes:
            several = opcodes if isinstance(opcodes, OpcodeSet) else None
            first = members_of(opcodes)[0]
            slots = first.slots(len(operands))
            return CodeGenInstructionPattern(*common, first, slots, None, several, resize)
        if operator.is_a("GICombinePatFrag"):
            user = Reference(self.reporter.record.name, dag.operator_span)
            if self.place == "apply":
                self.misplaced(f"the PatFrag '{name}'", "a match", dag)
            elif fragment := self.find_fragment(operator, user):
                return PatFragPattern(*common, fragment)
        elif builtin := BUILTINS.get(name):
            require_known_fields(operator)
            is_condition = builtin.kind is BuiltinKind.CONDITION
            if is_condition != (self.place == "apply"):
                return BuiltinPattern(*common, builtin)
            self.misplaced(builtin.name, "a match" if is_condition else "an apply", dag)
        elif name in CONSTANT_BUILDERS and operator.is_a("GIBuiltinInst"):
            require_known_fields(operator)
            return read_builds.make_constant(self, dag, InstructionPattern(*common))
        elif operator.is_a("GIBuiltinInst"):
            self.reporter.add(unknown_record("builtin", operator, dag.operator_span))
        else:
            self._not_an_instruction(operator, dag.operator_span)
        return None

    def read_nested(
        self, dag: Dag, use: InstructionOperand, depth: int
    ) -> InstructionOperand | None:
        """Adds the inner pattern to the list, and gives the use of its result."""
        operator = repr(dag.operator)
        if isinstance(dag.operator, Record) and dag.operator.anonymous:
            operator = [operator, *dag.operator.classes][-1]
        use.name = use.name or f"{self.spent}.({operator}"
        use.span = use.name_span or dag.operator_span
        result = InstructionOperand(use.span, use.name, use.name_span, None, use.type)
        pattern = self.read_call(dag, None, result, depth + 1)
        if pattern is None:
            return None
        pattern.is_nested = True
        self.patterns.append(pattern)
        return use

    def misplaced(self, what: str, place: str, dag: Dag) -> None:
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


def _trailing_form(arg: DagArg) -> str | None:
    form = form_of(arg.value.operator) if isinstance(arg.value, Dag) else None
    return form if form in ("MIFlags", "GIAccess") else None


def _too_large(limit: str, span: Span) -> InputError:
    return InputError(Diagnostic("limit", f"this is past the limit of {limit}", span))
