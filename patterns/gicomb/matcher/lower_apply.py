"""Lowers the patterns of an apply to actions, and to the guards that they need."""

from itertools import starmap

from gicomb.matcher import actions
from gicomb.matcher.assumptions import has_floats
from gicomb.matcher.checks import CanReplace, Guard, Legal, ShapeIs, SuitsMemory
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.values import ROOT, Constant, Local, Operand, Pack, Path, Temp, Type, TypeFrom
from gicomb.rules.operands import ComparePredicate, FloatLiteral, InstructionOperand
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Rule
from gicomb.source.files import Span
from gicomb.target.flags import LICENCE_FLAGS, NO_CONVERGENT
from gicomb.target.instructions import CONSTANT_OPCODES, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT, SECOND_FORMATS
from gicomb.target.rows import MEMORY_TRAITS, Role, Trait


class ApplyLowering:
    def __init__(self, rule: Rule, match: MatchLowering) -> None:
        self.rule = rule
        self.match = match
        self.guards: list[tuple[Guard, Span]] = []
        self._temps: dict[str, Temp] = {}
        self._types: dict[Temp, Type] = {}
        self.actions: list[actions.Action] = []
        """New registers and constants come first, the latest first, to be numbered as in LLVM."""

        built = 0
        for pattern in rule.builds:
            if isinstance(pattern, CodeGenInstructionPattern):
                self._build(pattern)
                if pattern.label and rule.has_apply_code:
                    match.meanings[pattern.label.name] = Local("built", built)
                built += 1
            else:
                self._replace(*pattern.operands)
        match.meanings.update(self._temps)

    def _replace(self, old: InstructionOperand, new: InstructionOperand) -> None:
        replaced = self.match.operand(old.name or "")
        replacement = self._temps.get(new.name or "") or self.match.operand(new.name or "")
        if isinstance(replacement, Operand):
            self.guards.append((CanReplace(replaced, replacement), new.span))
        self.actions.append(actions.Replace(replaced, replacement))

    def _build(self, pattern: CodeGenInstructionPattern) -> None:
        instruction, flags = pattern.instruction, self._flags(pattern)
        defs = tuple(map(self._named, pattern.defs))
        self._require_types(pattern)
        if instruction.name in CONSTANT_OPCODES and pattern.operands[1].name is None:
            assert not isinstance(defs[0], Pack)
            is_float = instruction.name == "G_FCONSTANT"
            value = self._constant(pattern.operands[1])
            self.actions.append(actions.BuildConstant(defs[0], value, is_float, flags))
            self._require_legal(instruction.name, (self._type_at(defs[0]),), pattern.span)
            return

        uses = tuple(starmap(self._use, pattern.with_slots[len(defs) :]))
        memory = tuple(self.match.matched) if instruction.accesses_memory else ()
        self.actions.append(actions.Build(instruction, defs, uses, flags, memory))
        row = instruction.row
        needs_memory = not MEMORY_TRAITS.isdisjoint(row.traits)
        if (needs_memory or self.rule.only_if_legal) and instruction.has_legality:
            types: dict[int, Type] = {}
            for value_there, slot in zip((*defs, *uses), pattern.slots, strict=True):
                if slot.type_index is not None and isinstance(value_there, Operand | Pack | Temp):
                    types.setdefault(slot.type_index, self._type_at(value_there))
            ordered = tuple(types[index] for index in sorted(types))
            if needs_memory:
                is_block = Trait.BLOCK in row.traits
                pointers = tuple(types[i] for i in sorted(types) if row.roles[i] is Role.POINTER)
                suits = SuitsMemory(
                    instruction.name, pointers if is_block else ordered, memory, is_block
                )
                self.guards.append((suits, pattern.span))
            self._require_legal(instruction.name, ordered, pattern.span, memory)

    def _require_types(self, pattern: CodeGenInstructionPattern) -> None:
        """A generic opcode takes no physical or untyped register, as a matched `COPY` may have."""
        untyped, instruction = self.match.alternative.maybe_untyped, pattern.instruction
        if untyped and instruction.checked and instruction.name.startswith("G_"):
            for operand, slot in pattern.with_slots:
                if operand.name in untyped and slot.kind is SlotKind.REGISTER:
                    typed = ShapeIs(self.match.operand(operand.name), ANY_SHAPE)
                    self.match.require(typed, operand.span)

    def _require_legal(
        self, opcode: str, types: tuple[Type, ...], span: Span, memory: tuple[Path, ...] = ()
    ) -> None:
        if self.rule.only_if_legal:
            self.guards.append((Legal(opcode, types, memory), span))

    def _flags(self, pattern: CodeGenInstructionPattern) -> actions.Flags:
        """A flag with no meaning for its instruction may be false, so it is not passed on to one
        where it has a meaning. Nor is a flag copied to where it has none."""
        new, own = pattern.instruction, pattern.flags
        labels, paths = self.match.alternative.labels, self.match.paths
        sources = [paths[labels[name]] for name, _ in own.copied] if own else []
        old = {path: self.match.matched[path].pattern.instruction for path in (ROOT, *sources)}
        copied = tuple(
            actions.CopiedFlags(at, tuple(f for f in new.value_flags if f in old[at].value_flags))
            for at in sources
        )
        given, cleared = (tuple(own.set), tuple(own.cleared)) if own else ((), ())
        if not new.convergent and any(each.convergent for each in old.values()):
            cleared += (NO_CONVERGENT,)
        return actions.Flags(copied, given, cleared, self._withheld(pattern))

    def _withheld(self, pattern: CodeGenInstructionPattern) -> tuple[str, ...]:
        root, own = self.match.matched[ROOT].pattern, pattern.instruction.value_flags
        withheld = [f for f in LICENCE_FLAGS if f in own and f not in root.instruction.value_flags]
        # In a rule on integers, only the root's own result is known to be a float by its `nsz`.
        is_inner = pattern.operator == root.operator == "G_SELECT" and (
            pattern.defs[0].name != root.defs[0].name
        )
        if is_inner and not has_floats(self.rule, self.match):
            withheld.append("FmNsz")
        return tuple(withheld)

    def _named(self, operand: InstructionOperand) -> Operand | Pack | Temp:
        name = operand.name or ""
        if name in self.match.bindings:
            return self.match.bindings[name]
        if name not in self._temps:
            self._temps[name] = self._new_register(operand)
        return self._temps[name]

    def _use(
        self, operand: InstructionOperand, slot: Slot
    ) -> Operand | Pack | Temp | actions.Immediate | ComparePredicate:
        if operand.name is not None:
            return self._named(operand)
        if isinstance(operand.value, ComparePredicate):
            return operand.value
        value, typed = self._constant(operand), operand in self.match.alternative.types
        is_float = isinstance(value, FloatLiteral)
        if slot.kind is SlotKind.REGISTER or (slot.kind is SlotKind.ANY and typed):
            temp = self._new_register(operand)
            self.actions.insert(1, actions.BuildConstant(temp, value, is_float, None))
            self._require_legal(CONSTANT_OPCODES[is_float], (self._types[temp],), operand.span)
            return temp
        assert not isinstance(value, FloatLiteral)
        return actions.Immediate(
            value, self._type(operand) if slot.kind is SlotKind.INT_CONSTANT else None
        )

    def _constant(self, operand: InstructionOperand) -> Constant | FloatLiteral:
        value = operand.value
        return value if isinstance(value, FloatLiteral) else self.match.constant(operand)

    def _new_register(self, operand: InstructionOperand) -> Temp:
        temp = Temp(len(self._types))
        type = self._types[temp] = self._type(operand)
        self.actions.insert(0, actions.NewRegister(temp, type, self._peers(operand, type)))
        return temp

    def _peers(self, operand: InstructionOperand, type: Type) -> tuple[Operand, ...]:
        """The registers that may know more of a float constant's format than its type does."""
        peers = map(self.match.operand, self.match.alternative.peers.get(operand.key, ()))
        if isinstance(type, TypeFrom):
            return tuple(peer for peer in peers if peer != type.operand)
        is_open = not type.is_float and any(each.bits == type.bits for each in SECOND_FORMATS)
        return tuple(peers) if is_open else ()

    def _type(self, operand: InstructionOperand) -> Type:
        alternative = self.match.alternative
        known = alternative.types[operand.key]
        if isinstance(known, LLT):
            return known
        source = self.match.operand(known.operand)
        if known.operand in alternative.maybe_untyped:
            self.match.require(ShapeIs(source, ANY_SHAPE), operand.span)
        return TypeFrom(source, known.how)

    def _type_at(self, value: Operand | Pack | Temp) -> Type:
        if isinstance(value, Temp):
            return self._types[value]
        return TypeFrom(value.first if isinstance(value, Pack) else value)
