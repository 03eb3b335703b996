"""Checks the operands of a match and of its tests, and works out the scope of each case."""

from collections.abc import Sequence

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.check_values import ValueChecker
from gicomb.rules.limits import MAX_NESTING
from gicomb.rules.names_read import mentions
from gicomb.rules.operands import (
    AnyConstant,
    AnyFloat,
    DerivedPredicate,
    Expression,
    FloatLiteral,
    InstructionOperand,
    Lanes,
    Variadic,
    shown,
)
from gicomb.rules.patterns import (
    BuiltinPattern,
    CodeGenInstructionPattern,
    CXXPattern,
    FlagsTest,
    Logic,
    OperandTest,
    Pattern,
    SameTest,
)
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative
from gicomb.rules.scope import Scope
from gicomb.rules.signatures import check_value, holds_mask
from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.target.instructions import Slot, SlotKind
from gicomb.target.rows import Trait

_IMMEDIATES = (SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT)


class MatchChecker:
    """Checks the match of an alternative, or one case of a test in it."""

    def __init__(self, alternative: Alternative, scope: Scope, reporter: Reporter) -> None:
        self.alternative = alternative
        self.scope = scope
        self.reporter = reporter
        self.values = ValueChecker(scope, reporter)
        self.lanes: list[str] = []
        """The names that are read lane by lane here, which an enclosing test runs over."""
        self.index: Span | None = None
        """A `GIIndex` that numbers such lanes."""

    def check(self, matched: Sequence[CodeGenInstructionPattern], tests: Sequence[Pattern]) -> None:
        for pattern in matched:
            self._bind(pattern)
        for test in tests:
            if isinstance(test, OperandTest):
                self._operand_test(test.operands[0])
        for pattern in matched:
            for operand, slot in pattern.with_slots:
                if isinstance(operand.value, DerivedPredicate):
                    self.values.predicate(operand, slot.kind, pattern.operator)
                if operand.type and (operand.name is None or self._is_case):
                    self.values.type(operand.type)
        for test in tests:
            self._test(test)

    @property
    def _is_case(self) -> bool:
        return self.scope.depth > 0

    def _bind(self, pattern: CodeGenInstructionPattern) -> None:
        scope, instruction = self.scope, pattern.instruction
        is_constant = Trait.CONSTANT in instruction.row.traits
        for operand, slot in pattern.with_slots:
            name, value = operand.name, operand.value
            if value is not None:  # The value may have come in as a PatFrag's argument.
                check_value(pattern.operator, operand, slot, False, self.reporter)
            if name is None:
                scope.lane_uses.has_vectors |= isinstance(value, AnyConstant)
                continue
            if name not in scope.names:
                scope.names.add(name)
                scope.learnt.add(name)
            if operand.is_def:
                scope.instructions.setdefault(name, pattern)
            if name in scope.packs:
                self._check_pack(pattern, operand)
            if is_constant and instruction.row.has_floats:
                scope.floats.add(name)
                scope.learnt.add(name)
            elif is_constant or slot.kind in _IMMEDIATES:
                self._is_constant(name, Lanes.GISplat)
            elif slot.kind is SlotKind.OTHER and holds_mask(instruction, slot):
                scope.masks.add(name)
                self._is_constant(name, Lanes.GIConstants)
            if value is not None:
                self._learn(name, operand, slot.kind)
            if slot.kind is not SlotKind.ANY:
                kind, first = scope.kinds.setdefault(name, (slot.kind, operand.span))
                if kind is not slot.kind:
                    self._conflict(operand, slot.kind, kind, first)

    def _conflict(
        self, at: InstructionOperand, here: SlotKind, kind: SlotKind, first: Span
    ) -> None:
        message = f"{shown(at.key)} cannot be both {kind.value} and {here.value}"
        note = Note(f"it is {kind.value} here", first)
        if self._is_case:
            self.reporter.error("operand-kind", message, at.span, note)
        elif not self.alternative.impossible:
            found = Diagnostic("never-fires", message, at.span, (note,), severity="warning")
            self.alternative.impossible = found

    def _check_pack(self, pattern: CodeGenInstructionPattern, operand: InstructionOperand) -> None:
        if self._is_case and operand.is_def and not pattern.instruction.variadic_defs:
            self.values.register(operand.name or "", operand.span, "a test of shape")
        elif takes_pack(pattern, operand, self.reporter):
            last = pattern.defs[-1] if operand.is_def else pattern.operands[-1]
            if operand is not last:
                message = f"a pack must be the last {'result' if operand.is_def else 'operand'}"
                self.reporter.error("bad-variadic", message, operand.span)

    def _learn(self, name: str, operand: InstructionOperand, kind: SlotKind) -> None:
        value = operand.value
        if name in self.scope.packs:
            self.values.register(name, operand.span, str(value))
        elif isinstance(value, AnyConstant):
            self._is_constant(
                name, value.lanes if kind is SlotKind.REGISTER else _plain(value, kind)
            )
        elif isinstance(value, int | Expression):
            if self._is_case and self.scope.constants.get(name) is Lanes.GIConstant:
                # A literal is compared with the whole, so `(not 0:$c)` would allow a lane of 0.
                self.scope.lane_uses.as_one_value.add(name)
            self._is_constant(name, Lanes.GISplat)
        elif isinstance(value, AnyFloat | FloatLiteral):
            self.scope.floats.add(name)

    def _is_constant(self, name: str, lanes: Lanes) -> None:
        if lanes < self.scope.constants.get(name, len(Lanes)):
            self.scope.constants[name] = lanes
            self.scope.learnt.add(name)
            self.scope.lane_uses.has_vectors |= lanes is not Lanes.GISplat

    def _operand_test(self, operand: InstructionOperand) -> None:
        name, span = operand.name or "", operand.name_span or operand.span
        if not self.values.is_bound(name, span):
            return
        kind = self.values.kind(name)
        if isinstance(operand.type, Variadic):
            if name not in self.scope.packs:
                self.reporter.error("bad-variadic", f"{shown(name)} is not a pack", span)
        elif operand.type and self._is_case:
            self.values.register(name, span, str(operand.type), only_type=True)
        if operand.value is not None:
            slot = Slot(name, kind)
            if check_value(None, operand, slot, False, self.reporter):
                self._learn(name, operand, kind)

    def _test(self, test: Pattern) -> None:
        values = self.values
        values.lanes, values.index = [], None
        match test:
            case BuiltinPattern():
                values.condition(test)
                for operand in test.operands if self._is_case else ():
                    values.type(operand.type)
            case OperandTest(operands=[operand]):
                values.type(operand.type)
                if isinstance(operand.value, DerivedPredicate):
                    values.predicate(operand, values.kind(operand.name or ""), "a test")
            case SameTest(operands=[one, other]):
                self._same(one, other)
            case FlagsTest(operands=[operand]):
                values.argument(operand, Takes.INSTRUCTION, "MIFlags")
            case Logic():
                self._logic(test)
            case CXXPattern():
                message = "C++ cannot stand inside a test, and this PatFrag is used in one"
                self.reporter.error("misplaced-pattern", message, test.span)
        if not values.lanes and not values.index:
            return
        # A test runs over its lanes in the scope that matched them, unless a loop comes first.
        explicit = [
            name for name in values.lanes if self.scope.constants[name] is Lanes.GIConstants
        ]
        if self._is_case and self.scope.learnt.isdisjoint(explicit):
            self.lanes += explicit
            self.index = self.index or values.index
        elif values.index and not explicit:
            message = "GIIndex numbers the lanes of a mask or of GIConstants, and none is read here"
            self.reporter.error("operand-kind", message, values.index)

    def _same(self, one: InstructionOperand, other: InstructionOperand) -> None:
        if not all(self.values.is_bound(each.name or "", each.span) for each in (one, other)):
            return
        first, second = (
            "a pack" if each.name in self.scope.packs else self.values.kind(each.name or "").value
            for each in (one, other)
        )
        if first != second and (
            "a pack" in (first, second) or SlotKind.ANY.value not in (first, second)
        ):
            message = f"{shown(one.key)} is {first}, so it is never the same as {second}"
            self.reporter.error("operand-kind", message, other.span)

    def _logic(self, test: Logic) -> None:
        if self.scope.depth == MAX_NESTING:
            message = f"with its PatFrags, this is past the limit of {MAX_NESTING} nested tests"
            raise InputError(Diagnostic("limit", message, test.span))
        elements: list[str] = []
        if test.connective.loops:
            patterns = (pattern for case in test.cases for pattern in case.patterns)
            used = (u for p in patterns for u in mentions(p, False) if u.takes is not Takes.LIST)
            elements = [*dict.fromkeys(use.name for use in used if use.name in self.scope.packs)]
        scopes = self.alternative.scopes[test] = [self.scope.inner(elements) for _ in test.cases]
        lanes, index = [], None
        for case, scope in zip(test.cases, scopes, strict=True):
            checker = MatchChecker(self.alternative, scope, self.reporter)
            checker._case(case.patterns)
            lanes += checker.lanes
            index = index or checker.index
        if elements or not test.connective.loops:
            self.values.lanes, self.values.index = lanes, index
        elif not lanes and not self.reporter.failed:
            message = f"this '{test.connective.value}' reads no pack, no mask and no GIConstants"
            help = (
                "a constant has lanes here only if it is matched as GIConstants, outside this test"
            )
            self.reporter.error("operand-kind", message, test.span, help=help)

    def _case(self, patterns: list[Pattern]) -> None:
        scope = self.scope
        waiting = [each for each in patterns if isinstance(each, CodeGenInstructionPattern)]
        tests = [each for each in patterns if each not in waiting]
        for pattern in patterns:
            for operand in getattr(pattern, "operands", ()):
                if isinstance(operand.type, Variadic) and operand.name:
                    if operand.name not in scope.names:
                        scope.packs[operand.name] = operand.type
                    elif operand.name not in scope.packs and pattern in waiting:
                        message = f"{shown(operand.name)} is not a pack"
                        self.reporter.error("bad-variadic", message, operand.span)
        matched, bound = [], {*scope.names}
        while ready := next((p for p in waiting if any(d.name in bound for d in p.defs)), None):
            waiting.remove(ready)
            matched.append(ready)
            bound.update(operand.name for operand in ready.operands if operand.name)
            if ready.label:
                scope.instructions[ready.label.name] = ready
                scope.learnt.add(ready.label.name)
            scope.learnt.update(
                d.name for d in ready.defs if d.name not in scope.instructions and d.name
            )
        if waiting:
            message = f"this '{waiting[-1].operator}' defines no name that the match has bound"
            self.reporter.error("unreachable-pattern", message, waiting[-1].operator_span)
            return
        scope.matched = matched
        self.check(matched, tests)


def _plain(value: AnyConstant, kind: SlotKind) -> Lanes:
    """An immediate has one value, as has an operand of any kind, unless it is `GIConstants`."""
    is_explicit = kind is SlotKind.ANY and value.lanes is Lanes.GIConstants
    return value.lanes if is_explicit else Lanes.GISplat


def takes_pack(
    pattern: CodeGenInstructionPattern, operand: InstructionOperand, reporter: Reporter
) -> bool:
    instruction = pattern.instruction
    if instruction.variadic_defs if operand.is_def else instruction.extra:
        return True
    what = "results" if operand.is_def else "operands"
    message = f"'{pattern.operator}' has a fixed number of {what}, so it cannot take a pack"
    reporter.error("bad-variadic", message, operand.span)
    return False
