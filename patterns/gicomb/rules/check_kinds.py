"""Checks that each operand is the kind of thing that its place needs: a register, a pack, ..."""

from collections.abc import Iterator

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.check_tests import MatchChecker, takes_pack
from gicomb.rules.check_values import ValueChecker
from gicomb.rules.names_read import mentions
from gicomb.rules.operands import (
    DerivedPredicate,
    InstructionOperand,
    OneElement,
    OperandKey,
    Variadic,
    shown,
)
from gicomb.rules.patterns import CodeGenInstructionPattern, InstructionPattern, Loop
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, Rule
from gicomb.rules.scope import Scope
from gicomb.rules.signatures import holds_mask
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.target.flags import NO_CONVERGENT
from gicomb.target.instructions import REGISTER_KINDS, Slot, SlotKind
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Role, Trait

_NEED_MEMORY_OPERAND = opcodes_with(Trait.LOAD, Trait.STORE)


class KindChecker:
    """Checks one alternative, and fills in its `scope`, `scopes`, `loops` and `new_packs`."""

    def __init__(self, rule: Rule, alternative: Alternative, reporter: Reporter) -> None:
        self.rule = rule
        self.alternative = alternative
        self.reporter = reporter
        self.scope = alternative.scope = Scope()
        self.kinds: dict[str, tuple[SlotKind, Span]] = {}
        """What each name holds that the match does not say it of."""

    def check(self) -> None:
        alternative, scope = self.alternative, self.scope
        for name, written in alternative.annotations.items():
            for each in written:
                if isinstance(each, Variadic):
                    scope.packs.setdefault(name, each)
        for name, labelled in alternative.labels.items():
            if isinstance(labelled, CodeGenInstructionPattern):
                scope.instructions[name] = labelled
        match = MatchChecker(alternative, scope, self.reporter)
        match.check(alternative.instructions, alternative.tests)
        for name, pack in scope.packs.items():
            self._check_pack_is_matched_once(name, pack.span)
        for written in alternative.annotations.values():
            for each in written:
                match.values.type(each)

        loops = self._find_loops() if any(each.loop for each in alternative.builds) else {}
        for built in alternative.builds:
            values = loops[built.loop] if built.loop else match.values
            if built.loop:
                self._check_in_loop(built)
            if isinstance(built, CodeGenInstructionPattern):
                self._check_built(built, values)
            else:
                self._check_replacement(built, values)

    def _check_pack_is_matched_once(self, name: str, span: Span) -> None:
        """A pack of results may also be the sources of an instruction that it leads to."""
        table = self.alternative.table
        uses = [operand for _, operand in table.occurrences.get(name, ()) if not operand.is_def]
        if name not in table:
            self.reporter.error("bad-variadic", f"the pack {shown(name)} is not matched", span)
        elif len(uses) > 1:
            note = Note("it is also matched here", uses[0].span)
            message = f"the pack {shown(name)} can be matched only once"
            self.reporter.error("bad-variadic", message, uses[1].span, note)

    def _find_loops(self) -> dict[Loop, ValueChecker]:
        """A loop runs over the packs that it names, and over those behind its new packs."""
        alternative = self.alternative
        named: dict[Loop, list[str]] = {}
        for pattern in alternative.builds:
            if loop := pattern.loop:
                used = (use.name for use in mentions(pattern) if use.takes is not Takes.LIST)
                named.setdefault(loop, []).extend(used)
                made = (d.name for d in pattern.defs if d.name and d.name not in alternative.table)
                alternative.new_packs.update(dict.fromkeys(made, loop))

        def packs_of(loop: Loop, seen: set[Loop]) -> Iterator[str]:
            seen.add(loop)
            for name in named[loop]:
                if name in self.scope.packs:
                    yield name
                elif (maker := alternative.new_packs.get(name, loop)) not in seen:
                    yield from packs_of(maker, seen)

        for loop in named:
            alternative.loops[loop] = [*dict.fromkeys(packs_of(loop, set()))]
            if not alternative.loops[loop]:
                self.reporter.error("bad-variadic", "this 'GIEach' names no pack", loop.span)
        scopes = {loop: self.scope.inner(packs) for loop, packs in alternative.loops.items()}
        return {loop: ValueChecker(scope, self.reporter) for loop, scope in scopes.items()}

    def _check_in_loop(self, pattern: InstructionPattern) -> None:
        for result in pattern.defs:
            if result.name in self.alternative.table and result.name not in self.scope.packs:
                message = f"{shown(result.key)} is no pack, so GIEach would define it many times"
                self.reporter.error("redefinition", message, result.span)

    def _is_pack(self, name: str, pattern: InstructionPattern) -> bool:
        return not pattern.loop and (name in self.scope.packs or name in self.alternative.new_packs)

    def _check_built(self, pattern: CodeGenInstructionPattern, values: ValueChecker) -> None:
        packed = False
        for operand, slot in pattern.with_slots:
            if operand.value is not None:
                self._check_value(pattern, operand, slot, values)
            if operand.type:
                values.type(operand.type)
            if (name := operand.name) is None:
                continue
            if self._is_pack(name, pattern):
                packed = takes_pack(pattern, operand, self.reporter)
            matched = self.scope.kinds.get(name)
            kind, first = matched or self.kinds.setdefault(name, (slot.kind, operand.span))
            if kind is not slot.kind and SlotKind.ANY not in (kind, slot.kind):
                message = f"this operand of '{pattern.operator}' holds {slot.kind.value}"
                message += f", but {shown(name)} is {kind.value}"
                note = Note("it is bound here", first)
                self.reporter.error("operand-kind", message, operand.span, note)
            elif pattern.folded and not operand.is_def and slot.kind is SlotKind.REGISTER:
                self._check_folded(pattern, operand, slot)

        fewest = pattern.instruction.fewest
        if len(pattern.operands) < fewest and not packed:
            message = f"no valid '{pattern.operator}' has fewer than {fewest} operands"
            self.reporter.error("operand-count", message, pattern.span)
        flags = pattern.flags
        if flags and NO_CONVERGENT in flags.set and not pattern.instruction.convergent:
            message = f"'{pattern.operator}' is not convergent, so it cannot have {NO_CONVERGENT}"
            self.reporter.error("bad-flags", message, flags.span)
        for source in (*flags.copied, *(e for g in flags.shared for e in g)) if flags else ():
            if source.name not in self.scope.instructions:
                values.instruction(*source, "MIFlags")
        if pattern.access:
            values.value(pattern.access)
        elif pattern.operator in _NEED_MEMORY_OPERAND:
            self._check_memory_operands(pattern)

    def _check_value(
        self,
        pattern: CodeGenInstructionPattern,
        operand: InstructionOperand,
        slot: Slot,
        values: ValueChecker,
    ) -> None:
        value = operand.value
        if isinstance(value, DerivedPredicate):
            values.predicate(operand, slot.kind, pattern.operator)
        elif isinstance(value, OneElement) and slot.kind in REGISTER_KINDS:
            self._check_element(value, operand.span, values)
        elif Trait.CONSTANT in pattern.instruction.row.traits or holds_mask(
            pattern.instruction, slot
        ):
            self._check_lanes(operand, pattern.operands[0].key, values)
        elif slot.kind is SlotKind.REGISTER or (slot.kind is SlotKind.ANY and operand.type):
            self._check_lanes(operand, operand, values)
        else:
            values.value(operand, "an immediate")

    def _check_element(self, element: OneElement, span: Span, values: ValueChecker) -> None:
        values.element(element, "a register", span)
        source, root = element.args[0], self.alternative.instructions[0]
        if source.name in self.scope.packs and any(d.name == source.name for d in root.defs):
            message = f"{shown(source.key)} are results of the root, which is erased"
            self.reporter.error("operand-kind", message, source.span)

    def _check_lanes(
        self, operand: InstructionOperand, result: OperandKey, values: ValueChecker
    ) -> None:
        """Checks a value that is computed for each lane of `result`."""
        values.lanes, values.index, uses = [], None, self.scope.lane_uses
        values.value(operand)
        uses.into += [(name, result) for name in values.lanes]
        if values.index and values.scope.elements:
            uses.has_vectors = True
            uses.numbered.append((values.index, result))

    def _check_folded(
        self, pattern: CodeGenInstructionPattern, operand: InstructionOperand, slot: Slot
    ) -> None:
        role = pattern.instruction.row.roles.get(slot.type_index)
        scope, name = self.scope, shown(operand.key)
        if role is Role.FLOAT:
            kind, form, suits = "a floating-point", "GIFloatConstant", operand.name in scope.floats
        else:
            is_split = pattern.instruction.variadic_defs and operand.name in scope.floats
            kind, form = "an integer", "GIConstant"
            suits = is_split or operand.name in scope.constants
        if operand.name in scope.packs:
            message = f"{name} is a pack, whose elements cannot be folded"
            self.reporter.error("bad-fold", message, operand.span)
        elif not suits:
            message = f"{name} is not known to be {kind} constant, so it cannot be folded"
            help = f"match it as {form}:{name}" if operand.name in scope.names else None
            self.reporter.error("bad-fold", message, operand.span, help=help)

    def _check_memory_operands(self, pattern: CodeGenInstructionPattern) -> None:
        """A new load or store gets those of all matched instructions, and must have just one."""
        matched = self.alternative.instructions
        accesses = [p for p in matched if p.operator in _NEED_MEMORY_OPERAND]
        if len(accesses) > 1:
            found = f"it would get {len(accesses)}"
        elif not any(p.instruction.accesses_memory or p.instruction.intrinsic for p in matched):
            found = "no matched instruction has one"
        else:
            return
        notes = (Note("it gets that of this instruction", p.operator_span) for p in accesses)
        message = f"'{pattern.operator}' needs one memory operand, but {found}"
        self.reporter.error("missing-memory-operand", message, pattern.operator_span, *notes)

    def _check_replacement(self, pattern: InstructionPattern, values: ValueChecker) -> None:
        for operand in pattern.operands:
            if isinstance(operand.value, OneElement):
                self._check_element(operand.value, operand.span, values)
            elif operand.name in self.alternative.new_packs and not pattern.loop:
                message = (
                    f"{pattern.operator} takes one register, but {shown(operand.key)} is a pack"
                )
                self.reporter.error("operand-kind", message, operand.span)
            elif operand.name:
                values.register(operand.name, operand.span, pattern.operator)
