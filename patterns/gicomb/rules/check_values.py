"""Checks that each name in a condition or an expression is the kind of thing that is read."""

from gicomb.rules.builtin_rows import Asks, Reads, Takes
from gicomb.rules.operands import (
    AccessPart,
    ComparePredicate,
    Compound,
    Conditional,
    DerivedPredicate,
    Expression,
    InstructionOperand,
    Lanes,
    OneElement,
    PatternType,
    TypeExpression,
    TypeOf,
    shown,
)
from gicomb.rules.patterns import BuiltinPattern, Logic, OperandTest, patterns_within
from gicomb.rules.read_builds import is_load_or_store
from gicomb.rules.reporter import Reporter
from gicomb.rules.scope import Scope
from gicomb.rules.signatures import PREDICATE_KINDS, check_builtin_argument
from gicomb.source.files import Span
from gicomb.target.instructions import REGISTER_KINDS, SlotKind

_HAVE_LANES = (*REGISTER_KINDS, SlotKind.OTHER)
"""The kinds of operand that may be a constant vector or a mask."""


class ValueChecker:
    """Checks operands within one scope, and notes what they read lane by lane."""

    def __init__(self, scope: Scope, reporter: Reporter) -> None:
        self.scope = scope
        self.reporter = reporter
        self.lanes: list[str] = []
        """The names whose lanes may differ, and whose values have been read."""
        self.index: Span | None = None
        """A `GIIndex` that has been read."""
        self._one_value = ""
        """What is being computed, if that is one value and not one for each lane."""

    def condition(self, pattern: BuiltinPattern) -> None:
        row = pattern.builtin
        for operand, takes in pattern.arguments:
            if takes is Takes.REGISTER and row.asks is Asks.WIDTH and operand.name:
                takes = Takes.TYPE
            self.argument(operand, takes, pattern.operator, row.asks is Asks.ACCESS)

    def argument(
        self, operand: InstructionOperand, takes: Takes, user: str, of_memory: bool = False
    ) -> None:
        name, value, span = operand.name, operand.value, operand.span
        if name is None:
            # The value may have come in as a PatFrag's argument.
            if not check_builtin_argument(user, operand, takes, self.reporter):
                return
            if isinstance(value, OneElement) and takes is not Takes.CONSTANT:
                self.element(value, "a type", span)
            elif takes is Takes.PREDICATE:
                self.predicate(operand, SlotKind.INT_PREDICATE, user)
            else:
                self.value(operand)
        elif takes is Takes.INSTRUCTION:
            self.instruction(name, span, user, of_memory)
        elif not self.is_bound(name, span):
            pass
        elif takes is Takes.CONSTANT:
            self._constant(name, span)
        elif takes is Takes.PREDICATE:
            self.predicate(operand, SlotKind.INT_PREDICATE, user)
        else:
            self.register(name, span, user, only_type=takes not in (Takes.REGISTER, Takes.DEF))

    def value(self, operand: InstructionOperand, one_value: str = "") -> None:
        """Checks what an operand computes. `one_value` names its place, if that has no lanes."""
        value, outer = operand.value, self._one_value
        if not isinstance(value, Compound):
            return
        self._one_value = one_value or outer
        match value:
            case Expression():
                self._expression(value, operand.span)
            case TypeExpression(operator, args):
                self._one_value = "a type"
                for arg, takes in zip(args, value.signature, strict=True):
                    self.argument(arg, takes, operator.name)
            case OneElement():
                self.element(value, "an integer", operand.span)
            case Conditional(test, args):
                self._choice_test(test)
                for arg in args:
                    self.argument(arg, Takes.CONSTANT, "GIIf")
            case AccessPart(args):
                self._one_value = "a GIAccess"
                for arg, takes in zip(args, value.signature, strict=True):
                    self.argument(arg, takes, "GIAccess", of_memory=True)
        self._one_value = outer

    def one_constant(self, operand: InstructionOperand, place: str) -> None:
        outer, self._one_value = self._one_value, place
        self.argument(operand, Takes.CONSTANT, place)
        self._one_value = outer

    def _expression(self, value: Expression, span: Span) -> None:
        operator = value.operator
        if operator.reads is Reads.LANE and self._one_value:
            self._error(f"{self._one_value} is one value, so it has no lane to number", span)
        elif operator.reads is Reads.LANE:
            self.index = span
        for arg, takes in zip(value.args, value.signature, strict=True):
            if arg.name is None and operator.reads is Reads.NAMED_VALUE:
                self._error(f"'{operator.name}' takes a name here", arg.span)
            elif takes is Takes.REGISTER and self._one_value and arg.name in self.scope.elements:
                self._error(f"{self._one_value} cannot depend on the element of a pack", arg.span)
            elif takes is not Takes.LIST or arg.name not in self.scope.masks:
                self.argument(arg, operator.takes, operator.name, operator.reads is Reads.ACCESS)

    def _choice_test(self, test: Logic) -> None:
        for pattern in patterns_within([test]):
            if isinstance(pattern, BuiltinPattern):
                self.condition(pattern)
            elif isinstance(pattern, OperandTest):
                [operand] = pattern.operands
                self.argument(operand, Takes.TYPE, str(operand.type))
                self.type(operand.type)

    def element(self, value: OneElement, wanted: str, span: Span) -> None:
        """Checks a `GIElement` that stands where "a register", "a type" or "an integer" does."""
        source, index = value.args
        self.one_constant(index, "an index")
        if isinstance(index.value, int) and not 0 <= index.value < 1 << 32:
            self.reporter.error("literal-range", f"no element has the index {index}", index.span)
        name = source.name or ""
        if not self.is_bound(name, source.span):
            return
        if name in self.scope.packs:
            if wanted == "an integer":
                self._error(f"an element of the pack {shown(name)} is not a constant", span)
            elif wanted == "a type":
                self.register(name, source.span, "GIElement", only_type=True)
        elif name not in self.scope.constants or self.kind(name) not in _HAVE_LANES:
            message = f"{shown(name)} is not a pack, a mask or a constant vector"
            help = f"inside this loop, {shown(name)} stands for one element of the pack"
            self._error(message, source.span, help if name in self.scope.elements else None)
        elif wanted == "a type":
            self._error(f"a lane of {shown(name)} is an integer, and has no type", span)
        elif self.scope.constants[name] is Lanes.GIConstant:
            self.scope.lane_uses.as_one_value.add(name)

    def predicate(self, operand: InstructionOperand, wanted: SlotKind, user: str) -> None:
        value = operand.value
        named = value.args[0] if isinstance(value, DerivedPredicate) else operand
        if isinstance(value, ComparePredicate):
            kind = value.kind
        elif self.is_bound(named.name or "", named.span):
            kind = self.kind(named.name or "")
        else:
            return
        if kind not in PREDICATE_KINDS or wanted not in (kind, SlotKind.ANY):
            what = "a predicate" if wanted is SlotKind.ANY else wanted.value
            self._error(f"'{user}' needs {what} here, but this is {kind.value}", named.span)

    def type(self, written: PatternType | None) -> None:
        if not isinstance(written, TypeOf):
            return
        if written.computed:
            self.argument(written.computed, Takes.TYPE, "GITypeOf")
        elif self.is_bound(written.operand, written.operand_span):
            self.register(written.operand, written.operand_span, "GITypeOf", only_type=True)

    def instruction(self, name: str, span: Span, user: str, of_memory: bool = False) -> None:
        pattern = self.scope.instructions.get(name)
        if pattern is None or not pattern.operands:
            message = f"'{user}' takes the label or a result of a matched instruction"
            is_wip = pattern is None and name not in self.scope.names
            help = "write the instruction as a pattern, and not with wip_match_opcode"
            self._error(f"{message}, which {shown(name)} is not", span, help if is_wip else None)
        elif of_memory and not is_load_or_store(pattern.instruction):
            message = f"'{user}' takes a load or a store, but {shown(name)} is a"
            self._error(f"{message} '{pattern.operator}'", span)

    def register(self, name: str, span: Span, user: str, only_type: bool = False) -> None:
        """Where only a type is read, a pack will do if all its operands have one type."""
        kind, help = self.kind(name), None
        if name in self.scope.packs and not (only_type and kind is SlotKind.REGISTER):
            what, help = "a pack", "inside GIEach, its name stands for one element"
        elif kind not in REGISTER_KINDS:
            what = kind.value
        else:
            return
        self._error(f"{user} takes one register, but {shown(name)} is {what}", span, help)

    def kind(self, name: str) -> SlotKind:
        return self.scope.kinds[name][0] if name in self.scope.kinds else SlotKind.ANY

    def is_bound(self, name: str, span: Span) -> bool:
        """A name may be bound by one alternative of a PatFrag in a test, and not by another."""
        if name not in self.scope.names:
            message = f"{shown(name)} is not an operand of any matched instruction"
            self.reporter.error("unbound-argument", message, span)
        return name in self.scope.names

    def _constant(self, name: str, span: Span) -> None:
        lanes = self.scope.constants.get(name)
        if name in self.scope.packs:
            self.register(name, span, "an expression")
        elif lanes is None and name in self.scope.floats:
            message = (
                f"{shown(name)} is a floating-point constant, and an expression reads integers"
            )
            self._error(message, span, "test it with GIFloat or GINaN, or compute with GIFold")
        elif lanes is None:
            help = f"match it as GIConstant:{shown(name)}"
            self._error(f"{shown(name)} is not known to be a constant", span, help)
        elif lanes is Lanes.GIConstants and self._one_value:
            message = f"{self._one_value} is one value, but the lanes of {shown(name)} may differ"
            self._error(message, span, "match it as GISplat, or take one lane with GIElement")
        elif self._one_value:
            self.scope.lane_uses.as_one_value.add(name)
        elif lanes is not Lanes.GISplat:
            self.lanes.append(name)

    def _error(self, message: str, span: Span, help: str | None = None) -> None:
        self.reporter.error("operand-kind", message, span, help=help)
