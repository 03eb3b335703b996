"""Lowers the patterns of a match to checks."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Matched, Placed
from gicomb.matcher.lower_level import Level, Stage
from gicomb.matcher.lower_operands import lower_operands, lower_value
from gicomb.matcher.lower_tests import lower_test
from gicomb.matcher.values import (
    ROOT,
    Chosen,
    Code,
    Local,
    Operand,
    Pack,
    Path,
    Temp,
)
from gicomb.rules.patterns import (
    Case,
    CodeGenInstructionPattern,
    CXXPattern,
    Logic,
    MIFlagsInfo,
    Pattern,
)
from gicomb.rules.rule import Alternative
from gicomb.rules.scope import Scope
from gicomb.rules.signatures import gives_type
from gicomb.target.instructions import REGISTER_KINDS, Instruction

_operand = lru_cache(1024)(Operand)
"""Most rules look at the same few operands, and to find one costs less than to make it."""


class MatchLowering(Level):
    """Finds where each operand of one alternative is, and what must hold of it.

    With a `parent`, it starts as an empty level within that one.
    """

    def __init__(
        self,
        alternative: Alternative,
        commuted: Collection[Pattern] = (),
        parent: "MatchLowering | None" = None,
    ) -> None:
        super().__init__(alternative, parent.scope if parent else alternative.scope, parent)
        self.commuted = commuted
        self.matched: dict[Path, Matched] = {}
        self.meanings: dict[str, Operand | Pack | Temp | Local] = {}
        """What each `${name}` stands for. Of two things with one name, the first has it."""
        self.reads_index = False
        self.finds_instructions = False
        if parent is None:
            self._instruction(alternative.root, ROOT)
            self._finish(self.matched.values(), alternative.tests)

    def case(self, case: Case, scope: Scope | None, passes_up: bool) -> "MatchLowering":
        """Lowers one case of a test. That of a `GIIf` binds nothing, and so has no scope."""
        inner = self.over(scope.elements if scope else (), passes_up)
        inner.members = {**self.members, **case.members}
        found = []
        if scope:
            inner.scope, inner.learnt = scope, scope.learnt
            for pattern in scope.matched:
                path = inner._definer(pattern)
                known = inner._opcodes_at(path)
                if known and known.isdisjoint(inner._opcodes_of(pattern)):
                    # The case never holds, and the operands that it would read may not exist.
                    inner._opcode(pattern, path, is_found=True)
                    inner.finds_instructions = True
                    return inner
                if classes := self.alternative.lanes:
                    inner.widened += (*classes.widened_by(pattern, inner.widened),)
                inner._instruction(pattern, path)
                found.append(inner.matched[path])
        inner.finds_instructions = bool(found)
        inner._finish(found, case.patterns)
        return inner

    def choice(self, test: Logic) -> "MatchLowering":
        return self.case(test.cases[0], None, passes_up=True)

    def over(self, packs: Iterable[str], passes_up: bool) -> "MatchLowering":
        """Makes a level within this one, in which the name of each pack stands for its element."""
        inner = MatchLowering(self.alternative, parent=self)
        inner.passes_up = passes_up
        for name in packs:
            pack = self.pack(name)
            inner.bindings[name] = pack.first
            for known in (inner.registers, inner.results):
                known.update([pack.first] if pack in known else ())
        return inner

    def require_flags(self, path: Path, flags: MIFlagsInfo) -> None:
        if flags.set or flags.cleared:
            wanted = c.FlagsAre(path, tuple(sorted(flags.set)), tuple(sorted(flags.cleared)))
            self.require(wanted, flags.span)

    def forbid_flags(self, path: Path, names: Collection[str]) -> None:
        """Requires that an instruction has none of these flags, apart from those it must have."""
        old = [k for k in self.staged if isinstance(k, c.FlagsAre) and k.instruction == path]
        spans = [*(self.staged.pop(k)[1] for k in old), self.matched[path].pattern.operator_span]
        wanted = {flag for each in old for flag in each.set}
        cleared = {*names}.difference(wanted).union(*(each.cleared for each in old))
        self.require(c.FlagsAre(path, tuple(sorted(wanted)), tuple(sorted(cleared))), spans[0])

    def have_one_type(self, one: Operand, other: Operand) -> bool:
        """Whether two operands are one, or share a type index of a matched instruction."""
        if one == other:
            return True
        if not (matched := self.matched.get(one.instruction)):
            return self.parent is not None and self.parent.have_one_type(one, other)
        indices = {place: slot.type_index for _, slot, place in matched.operands}
        is_sure = matched.pattern.instruction.checked and indices.get(one) is not None
        return is_sure and indices[one] == indices.get(other)

    def code(self, pattern: CXXPattern) -> Code:
        pieces = (p if isinstance(p, str) else self.meanings[p.name] for p in pattern.pieces)
        return Code(tuple(pieces), pattern.span)

    def _definer(self, pattern: CodeGenInstructionPattern) -> Path:
        """Gives the instruction that a test of shape is about."""
        name = next(each.name for each in pattern.defs if each.name in self.bindings)
        place = self.operand(name)
        return place.instruction if self.bindings[name or ""] in self.results else place.definition

    def _opcodes_at(self, path: Path) -> set[Instruction]:
        """Gives the opcodes that an instruction may have, or none if it has not been matched."""
        if matched := self.matched.get(path):
            return self._opcodes_of(matched.pattern)
        return self.parent._opcodes_at(path) if self.parent else set()

    def _opcodes_of(self, pattern: CodeGenInstructionPattern) -> set[Instruction]:
        if opcodes := pattern.opcodes:
            return {opcodes.members[position] for position in self.members[opcodes.leader]}
        return {pattern.instruction}

    def _instruction(self, pattern: Pattern, path: Path) -> None:
        self.paths[pattern] = path
        for label, labelled in self.alternative.labels.items():
            if labelled is pattern:
                self.meanings.setdefault(label, Local("instruction", path))
        if not isinstance(pattern, CodeGenInstructionPattern):
            return
        instruction, operands = pattern.instruction, self._place(pattern, path)
        self.matched[path] = Matched(pattern, operands)
        is_found = path != ROOT or self.parent is not None
        if pattern.opcodes or self.parent:
            self._opcode(pattern, path, is_found)
        elif is_found:
            opcode = c.OpcodeIs(path, instruction.opcode, instruction.namespace)
            self.require(opcode, pattern.operator_span)
        if instruction.extra or instruction.intrinsic:
            self.require(self._count(pattern, path, operands), pattern.span)
        if instruction.intrinsic:
            id_operand = Operand(path, len(instruction.defs))
            self.require(c.IntrinsicIs(id_operand, instruction.intrinsic), pattern.operator_span)
        if pattern.flags:
            self.require_flags(path, pattern.flags)

        # The only result of a nested instruction is the operand that led to it.
        implied = is_found and len(instruction.defs) == 1 and not instruction.variadic_defs
        for written, slot, place in operands:
            if slot.kind in REGISTER_KINDS:
                self.registers.add(place)
            if written.value is not None and isinstance(place, Operand):
                lower_value(self, written, slot.kind, place)
            if written.name is None or (written.is_def and implied):
                continue
            if written.is_def:
                self.results.add(place)
            first = self.bindings.setdefault(written.name, place)
            if first != place:
                self.require(c.SameOperand(place, first), written.span)
            if self.parent is None:
                self.meanings.setdefault(written.name, place)
                source = self.alternative.table.defs.get(written.name)
                if source and source.pattern not in self.paths:
                    self._instruction(source.pattern, self.operand(written.name).definition)
            elif first == place and not gives_type(pattern, slot):
                self.untyped.add(written.name)

    def _opcode(self, pattern: CodeGenInstructionPattern, path: Path, is_found: bool) -> None:
        """Tests an opcode that is one of a set, or that of an instruction in a test."""
        opcodes, span = pattern.opcodes, pattern.operator_span
        if opcodes and opcodes.leader not in self.binders and len(self.members[opcodes.leader]) > 1:
            self.binders[opcodes.leader] = path, opcodes
            group = tuple(opcodes.members[position] for position in self.members[opcodes.leader])
            if is_found:
                self.require(c.OpcodeIn(path, group), span)
        elif not is_found:
            pass
        elif not isinstance(opcode := self.opcode(opcodes or pattern.instruction), Chosen):
            if self.parent:
                self.tested[opcode] = None
            named = c.OpcodeIs(path, opcode.opcode, opcode.namespace)
            self.require(named if path else c.OpcodeIn(ROOT, (opcode,)), span)
        elif path:
            self.require(c.OpcodeFollows(path, opcode), span)
        else:
            pairs = (
                (c.OpcodeIn(opcode.source, (a,)), c.OpcodeIn(ROOT, (b,))) for a, b in opcode.table
            )
            self.require(c.Either(tuple(pairs)), span, Stage.SHAPE)

    def _place(self, pattern: CodeGenInstructionPattern, path: Path) -> list[Placed]:
        operands, instruction = list(pattern.operands), pattern.instruction
        if not (instruction.extra or instruction.intrinsic or pattern in self.commuted):
            return [
                Placed(written, slot, _operand(path, position))
                for position, (written, slot) in enumerate(pattern.with_slots)
            ]
        first_use = instruction.def_count(len(operands))
        if pattern in self.commuted:
            operands[first_use : first_use + 2] = operands[first_use + 1], operands[first_use]
        placed, after_pack = [], False
        for index, written in enumerate(operands):
            position = index + (instruction.intrinsic is not None and index >= first_use)
            place: Operand | Pack = Operand(path, index - len(operands) if after_pack else position)
            if instruction.extra and written.name in self.scope.packs:
                place, after_pack = Pack(path, position, written.is_def), True
            placed.append(Placed(written, pattern.slots[index], place))
        return placed

    def _count(
        self, pattern: CodeGenInstructionPattern, path: Path, operands: list[Placed]
    ) -> c.OperandCount:
        count = len(operands) + (pattern.instruction.intrinsic is not None)
        for written, _, _ in operands:
            if pack := self.scope.packs.get(written.name or ""):
                others = count - 1
                return c.OperandCount(path, others + pack.fewest, pack.most and others + pack.most)
        return c.OperandCount(path, count, count)

    def _finish(self, matched: Iterable[Matched], tests: Sequence[Pattern]) -> None:
        lower_operands(self, matched, tests)
        for test in tests:
            lower_test(self, test)
