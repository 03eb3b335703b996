"""Lowers the patterns of an apply to actions, and to the guards that they need."""

from collections.abc import Iterator
from itertools import groupby

from gicomb.matcher import actions
from gicomb.matcher import checks as c
from gicomb.matcher.assumptions import sees_addresses, takes_offset
from gicomb.matcher.lower_flags import lower_flags
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.lower_new_values import by_lane, lower_access, new_type, peers_of
from gicomb.matcher.lower_tests import packs_of_one_length
from gicomb.matcher.lower_values import ValueLowering
from gicomb.matcher.values import (
    Chosen,
    Element,
    Local,
    Operand,
    Pack,
    Temp,
    TempPack,
    Type,
    TypeFrom,
)
from gicomb.rules.operands import (
    ComparePredicate,
    DerivedPredicate,
    FloatLiteral,
    InstructionOperand,
    OneElement,
    OperandKey,
)
from gicomb.rules.patterns import CodeGenInstructionPattern, InstructionPattern
from gicomb.rules.rule import Rule
from gicomb.rules.signatures import holds_mask
from gicomb.source.files import Span
from gicomb.target.instructions import CONSTANT_OPCODES, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT
from gicomb.target.rows import MEMORY_TRAITS, Role, Trait

_Register = Operand | Pack | Element | Temp | TempPack
_Step = tuple[InstructionPattern, int | None]
"""A pattern to build, or the position of one of its operands whose constant is to be built."""


class ApplyLowering:
    def __init__(self, rule: Rule, match: MatchLowering) -> None:
        self.rule = rule
        self.match = match
        self.guards: list[tuple[c.Guard, Span]] = []
        self.actions: list[actions.Action] = []
        """Unless the rule reuses, new registers and constants come first, the latest first, to be
        numbered as in LLVM."""
        self._level = match
        """Inside a `GIEach`, this is a level in which each pack's name stands for its element."""
        self._temps: dict[OperandKey, Temp] = {}
        self._types: dict[Temp, Type] = {}
        self._built = 0

        builds = match.alternative.builds
        steps = _in_written_order(builds) if rule.reuses else ((each, None) for each in builds)
        for loop, group in groupby(steps, lambda step: step[0].loop):
            outside, names = self.actions, match.alternative.loops[loop] if loop else []
            if loop:
                self.actions, self._level = [], match.over(names, passes_up=True)
            for step in group:
                self._step(*step)
            if loop:
                packs = packs_of_one_length(match, names, loop.span)
                outside += [actions.ForEach(packs, tuple(self.actions))] if self.actions else []
                self.actions, self._level = outside, match
        match.meanings.update((k, temp) for k, temp in self._temps.items() if isinstance(k, str))

    def _step(self, pattern: InstructionPattern, position: int | None) -> None:
        if not isinstance(pattern, CodeGenInstructionPattern):
            self._replace(*pattern.operands)
        elif position is not None:
            self._use(pattern, *pattern.with_slots[position])
        else:
            self._build(pattern)
            if pattern.label and self.rule.has_apply_code:
                self.match.meanings[pattern.label.name] = Local("built", self._built)
            self._built += 1

    def _replace(self, old: InstructionOperand, new: InstructionOperand) -> None:
        replaced, whole = self._level.operand(old.name), self.match.bindings
        replacement = self._named(new) if new.name else ValueLowering(self._level).element(new)
        if replacement is None:  # The operand is one lane of a constant or a mask.
            self._require_type(old)
            self._build_constant(replaced, old.key, new, False, None, new.span)
            return
        assert isinstance(replacement, Operand | Element | Temp)
        if not isinstance(replacement, Temp):
            source = whole.get(new.name or "", replacement)
            self.guards.append((c.CanReplace(whole[old.name or ""], source), new.span))
        self.actions.append(actions.Replace(replaced, replacement))

    def _build(self, pattern: CodeGenInstructionPattern) -> None:
        instruction = pattern.instruction
        flags = lower_flags(self.match, pattern, self.rule.inherits_flags and not pattern.folded)
        defs = tuple(map(self._named, pattern.defs))
        self._require_types(pattern)
        if instruction.name in CONSTANT_OPCODES and pattern.operands[1].name is None:
            assert isinstance(defs[0], Operand | Temp)
            result, value = pattern.operands
            is_float = instruction.name == "G_FCONSTANT"
            self._build_constant(defs[0], result.key, value, is_float, flags, pattern.span)
            return

        uses = tuple(self._use(pattern, *each) for each in pattern.with_slots[len(defs) :])
        access = lower_access(self._level, pattern.access) if pattern.access else None
        memory = tuple(self.match.matched) if instruction.accesses_memory and not access else ()
        choice = self._choice(pattern, (*defs, *uses))
        build = actions.Build(
            instruction, defs, uses, flags, memory, choice, access, pattern.folded
        )
        self.actions.append(build)
        if takes_offset(instruction):
            self._require_offset(pattern, build)
        if pattern.folded:
            self._require_folds(pattern, build)
        elif instruction.has_legality:
            self._require_valid(pattern, build)

    def _choice(
        self, pattern: CodeGenInstructionPattern, operands: tuple[actions.Use, ...]
    ) -> Chosen | actions.Resized | None:
        opcode = self.match.opcode(pattern.opcodes or pattern.instruction)
        if pattern.resize:
            result, source = (
                self._type_at(each) for each in operands if isinstance(each, _Register)
            )
            return actions.Resized(opcode, *pattern.resize, result, source)
        return opcode if isinstance(opcode, Chosen) else None

    def _require_valid(self, pattern: CodeGenInstructionPattern, build: actions.Build) -> None:
        """Requires that a new instruction suits its memory operands, and is legal if it must be."""
        name, row = build.instruction.name, build.instruction.row
        needs_memory = not MEMORY_TRAITS.isdisjoint(row.traits)
        if not needs_memory and not self.rule.only_if_legal:
            return
        types: dict[int, Type] = {}
        for value_there, slot in zip((*build.defs, *build.uses), pattern.slots, strict=True):
            if slot.type_index is not None and isinstance(value_there, _Register):
                types.setdefault(slot.type_index, self._type_at(value_there))
        ordered = tuple(types[index] for index in sorted(types))
        if needs_memory:
            is_block = Trait.BLOCK in row.traits
            pointers = tuple(types[i] for i in sorted(types) if row.roles[i] is Role.POINTER)
            given = pointers if is_block else ordered
            suits = c.SuitsMemory(name, given, build.memory, is_block, build.access)
            self.guards.append((suits, pattern.span))
        legal = c.Legal(name, ordered, build.memory, build.choice, build.access)
        self._require_legal(legal, pattern.span)

    def _require_offset(self, pattern: CodeGenInstructionPattern, build: actions.Build) -> None:
        values = (*build.defs, *build.uses)
        pointer, *_, offset = (self._type_at(v) for v in values if isinstance(v, _Register))
        fits = c.OffsetFits(pointer, pointer if sees_addresses(self.match) else offset)
        self.guards.append((fits, pattern.span))

    def _require_folds(self, pattern: CodeGenInstructionPattern, build: actions.Build) -> None:
        match, roles = self.match, build.instruction.row.roles
        for operand, slot in pattern.with_slots[len(build.defs) :]:
            if slot.kind is not SlotKind.REGISTER:
                continue
            if operand.name in match.scope.constants and roles[slot.type_index] is not Role.FLOAT:
                ValueLowering(match).named_constant(operand)
            else:
                match.require(c.IsFloatConstant(match.operand(operand.name)), operand.span)
        results = tuple(map(self._type_at, build.defs))
        self.guards.append((c.Folds(build, results), pattern.span))
        for type, slot in zip(results, pattern.slots, strict=False):
            opcode = CONSTANT_OPCODES[roles[slot.type_index] is Role.FLOAT]
            self._require_legal(c.Legal(opcode, (type,), ()), pattern.span)

    def _require_types(self, pattern: CodeGenInstructionPattern) -> None:
        """A generic opcode takes no physical or untyped register, as a matched `COPY` may have."""
        instruction = pattern.instruction
        if self.match.untyped and instruction.checked and instruction.name.startswith("G_"):
            for operand, slot in pattern.with_slots:
                if slot.kind is SlotKind.REGISTER:
                    self._require_type(operand)

    def _require_type(self, operand: InstructionOperand) -> None:
        if operand.name in self.match.untyped:
            self.match.require(c.ShapeIs(self.match.operand(operand.name), ANY_SHAPE), operand.span)

    def _require_legal(self, legal: c.Legal, span: Span) -> None:
        if self.rule.only_if_legal:
            self.guards.append((legal, span))

    def _named(self, operand: InstructionOperand) -> Operand | Pack | Temp | TempPack:
        name, alternative = operand.name or "", self.match.alternative
        if name in self.match.bindings:
            return self._level.bindings[name]
        temp = self._temps.get(name) or self._new_register(operand)
        if self._level is self.match and (loop := alternative.new_packs.get(name)):
            return TempPack(temp, self.match.pack(alternative.loops[loop][0]))
        return temp

    def _use(
        self, pattern: CodeGenInstructionPattern, operand: InstructionOperand, slot: Slot
    ) -> actions.Use:
        if operand.name is not None:
            return self._named(operand)
        if operand in self._temps:
            return self._temps[operand]
        value, values = operand.value, ValueLowering(self._level)
        if isinstance(value, ComparePredicate | DerivedPredicate):
            return values.predicate(operand)
        if isinstance(value, OneElement) and (element := values.element(operand)):
            return element
        if holds_mask(pattern.instruction, slot):
            result = pattern.operands[0]
            type = self._type_at(self._named(result))
            return actions.Mask(*by_lane(self._level, operand, result.key, type)[:2])
        typed = operand in self.match.alternative.types
        if slot.kind is SlotKind.REGISTER or (slot.kind is SlotKind.ANY and typed):
            temp, is_float = self._new_register(operand), isinstance(value, FloatLiteral)
            self._build_constant(temp, operand, operand, is_float, None, operand.span)
            if not self.rule.reuses:
                self.actions.insert(1, self.actions.pop())
            return temp
        own_type = new_type(self._level, operand) if slot.kind is SlotKind.INT_CONSTANT else None
        return actions.Immediate(values.constant(operand), own_type)

    def _build_constant(
        self,
        result: Operand | Temp,
        key: OperandKey,
        operand: InstructionOperand,
        is_float: bool,
        flags: actions.Flags | None,
        span: Span,
    ) -> None:
        type = self._type_at(result)
        if isinstance(operand.value, int | FloatLiteral):
            built = actions.BuildConstant(result, operand.value, is_float, flags)
        else:
            value, lanes, differs = by_lane(self._level, operand, key, type)
            built = actions.BuildConstant(result, value, is_float, flags, lanes, differs)
        self.actions.append(built)
        if is_float and not isinstance(type, LLT):
            self.guards.append((c.HoldsFloats(type), span))
        self._require_legal(c.Legal(built.opcode, (type,), ()), span)

    def _new_register(self, operand: InstructionOperand) -> Temp:
        temp = self._temps[operand.key] = Temp(len(self._types))
        type = self._types[temp] = new_type(self._level, operand)
        made = actions.NewRegister(temp, type, peers_of(self._level, operand, type), operand.name)
        self.actions.insert(len(self.actions) if self.rule.reuses else 0, made)
        return temp

    def _type_at(self, value: _Register) -> Type:
        if isinstance(value, Temp | TempPack):
            return self._types[value.temp if isinstance(value, TempPack) else value]
        place = value.pack if isinstance(value, Element) else value
        return TypeFrom(place.first if isinstance(place, Pack) else place)


def _in_written_order(builds: list[InstructionPattern]) -> Iterator[_Step]:
    """Puts the constants and nested instructions of each pattern before it, from left to right."""
    waiting = {result.name: pattern for pattern in builds for result in pattern.defs}
    done: set[InstructionPattern] = set()

    def steps(pattern: InstructionPattern) -> Iterator[_Step]:
        done.add(pattern)
        slots = pattern.slots if isinstance(pattern, CodeGenInstructionPattern) else ()
        for position, operand in enumerate(pattern.operands):
            if (source := waiting.get(operand.name)) and source not in done:
                yield from steps(source)
            elif operand.name is None and slots and slots[position].kind is SlotKind.REGISTER:
                yield pattern, position
        yield pattern, None

    for pattern in builds:
        if not pattern.is_nested and pattern not in done:
            yield from steps(pattern)
