"""Propagates types through a rule, and infers those of the registers that its apply makes.

A conflict within the match means that the rule never fires, which is a warning. One that the apply
brings means that whatever it matched, it would build invalid MIR, which is an error.
"""

from gicomb.rules.builtins import BuiltinKind
from gicomb.rules.operands import (
    FloatLiteral,
    InstructionOperand,
    OperandKey,
    PatternType,
    TypeClass,
    TypeOf,
    ValueType,
    shown,
)
from gicomb.rules.patterns import BuiltinPattern, CodeGenInstructionPattern
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, DerivedType, Rule
from gicomb.rules.signatures import fits, misfit
from gicomb.rules.unify import Conflict, Requirement, TypeSet, Unifier
from gicomb.source.diagnostics import Diagnostic, Severity
from gicomb.source.wording import counted
from gicomb.target.constraints import ELEMENT, WIDER
from gicomb.target.instructions import CONSTANT_OPCODES, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT, SINGLES, describe_shapes

_TYPED = (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT, SlotKind.ANY)
_FLOAT_WIDTHS = (16, 32, 64, 80, 128)
_BIT_COUNTS = ("G_SEXT_INREG", "G_ASSERT_SEXT", "G_ASSERT_ZEXT")


class OperandTypeChecker:
    """Checks one alternative, and fills in its `types`, `maybe_untyped` and `impossible`."""

    def __init__(self, rule: Rule, alternative: Alternative, reporter: Reporter) -> None:
        self.rule = rule
        self.alternative = alternative
        self.reporter = reporter
        self.unifier = Unifier()
        self.built = [p for p in rule.builds if isinstance(p, CodeGenInstructionPattern)]
        self.replacements = [
            p.operands
            for p in rule.builds
            if isinstance(p, BuiltinPattern) and p.builtin.kind is BuiltinKind.REPLACE_REG
        ]
        self._conflicts: list[Conflict] = []
        self._compares_types = False
        self._registers: dict[OperandKey, bool] = {}
        """The matched names that may be registers, and whether each is sure to have a type."""

    def check(self) -> None:
        self._check_match()
        if self.rule.builds:
            self._check_apply()
        alternative = self.alternative
        alternative.maybe_untyped = {
            str(name) for name, sure in self._registers.items() if not sure
        }
        for key, known in self.unifier.sets.items():
            if known.llt:
                alternative.types.setdefault(key, known.llt)
        self._check_literals()

    def _check_match(self) -> None:
        alternative = self.alternative
        for name, written in alternative.annotations.items():
            for each in written if name in alternative.table else ():
                self._annotate(name, each)
        for pattern in alternative.instructions:
            self._annotate_literals(pattern)
            self._constrain(pattern, matched=True)
            sure = pattern.instruction.checked and pattern.operator != "COPY"
            for operand, slot in zip(pattern.operands, pattern.slots, strict=True):
                if operand.name and slot.kind in (SlotKind.REGISTER, SlotKind.ANY):
                    typed = sure and slot.kind is SlotKind.REGISTER
                    self._registers[operand.name] = typed or self._registers.get(
                        operand.name, False
                    )
        for condition in alternative.conditions:
            if condition.operator == "GIWiderThan":
                a, b = (operand.key for operand in condition.operands)
                required = Requirement(condition.operator, a, WIDER, b, None, condition.span)
                self.unifier.requirements.append(required)
        # What llvm-tblgen accepts must still build. It accepts no GITypeOf in a match.
        self._rule_out("error" if self._compares_types else "warning", self._take_conflicts())

        # The matcher tests the type of a matched replacement, so that is part of the match.
        for old, new in self.replacements:
            if new.name in alternative.table:
                self._replace(old, new)
                self._rule_out("error", self._conflicts)
                self._conflicts = []
                self._rule_out("warning", self._take_conflicts())

    def _rule_out(self, severity: Severity, conflicts: list[Conflict]) -> None:
        if conflicts and not self.alternative.impossible:
            code = "type-conflict" if severity == "error" else "never-fires"
            self.alternative.impossible = Diagnostic(code, *conflicts[0], severity=severity)

    def _check_apply(self) -> None:
        # Written types come after those that opcodes imply, so that a conflict points at one.
        for pattern in self.built:
            self._constrain(pattern, matched=False)
        for name, written in self.alternative.annotations.items():
            for each in written if name not in self.alternative.table else ():
                self._annotate(name, each)
        for pattern in self.built:
            self._annotate_literals(pattern)
        for old, new in self.replacements:
            if new.name not in self.alternative.table:
                self._replace(old, new)

        conflicts = self._take_conflicts()
        if conflicts and not self.alternative.impossible:
            for message, span, notes in conflicts:
                self.reporter.error("type-conflict", message, span, *notes)
            return
        self._follow_hints()
        self._infer()

    def _take_conflicts(self) -> list[Conflict]:
        """Relations are looked at only if all else agrees: they would repeat its conflicts."""
        conflicts, self._conflicts = self._conflicts, []
        return conflicts or [conflict for _, conflict in self.unifier.unmet()][:1]

    def _note(self, conflict: Conflict | None) -> None:
        if conflict and all(set(conflict.notes).isdisjoint(c.notes) for c in self._conflicts):
            self._conflicts.append(conflict)

    def _annotate(self, key: OperandKey, written: PatternType) -> None:
        match written:
            case ValueType(span, llt, name):
                self._note(self.unifier.narrow(key, llt, llt.shape, name, span))
            case TypeClass(span, shapes):
                self._note(self.unifier.narrow(key, None, shapes, describe_shapes(shapes), span))
            case TypeOf(span, operand):
                self._compares_types = True
                self._note(self.unifier.join(operand, key, span, "GITypeOf"))

    def _annotate_literals(self, pattern: CodeGenInstructionPattern) -> None:
        for operand, slot in zip(pattern.operands, pattern.slots, strict=True):
            if operand.name is None and operand.type and slot.kind in _TYPED:
                self._annotate(operand, operand.type)

    def _replace(self, old: InstructionOperand, new: InstructionOperand) -> None:
        if conflict := self.unifier.join(old.key, new.key, new.span, "GIReplaceReg"):
            was, becomes = self.unifier[old.key].name, self.unifier[new.key].name
            message = f"{shown(old.key)} is {was}, so it cannot be replaced"
            message += f" by {shown(new.key)}, which is {becomes}"
            self._note(conflict._replace(message=message))

    def _constrain(self, pattern: CodeGenInstructionPattern, matched: bool) -> None:
        instruction, unifier, user = pattern.instruction, self.unifier, pattern.operator
        if not instruction.checked:
            return
        first: dict[int, InstructionOperand] = {}
        repeats: int | None = len(pattern.operands) - instruction.arity + 1
        for operand, slot in zip(pattern.operands, pattern.slots, strict=True):
            if instruction.extra and self.alternative.pack(operand.name):
                repeats = None
                if instruction.variadic_defs and not operand.is_def:
                    return  # This pack runs from the results into the sources.
            key, span = operand.key, operand.span
            if slot.type_index is not None:
                leader = first.setdefault(slot.type_index, operand)
                if leader is not operand:
                    self._note(unifier.join(leader.key, key, span, user))
            if slot.type or slot.shapes != ANY_SHAPE:
                shapes = slot.type.shape if slot.type else slot.shapes
                name = str(slot.type or describe_shapes(shapes))
                self._note(unifier.narrow(key, slot.type, shapes, name, span, user))

        required = instruction.constraints.shapes
        if user in CONSTANT_OPCODES and (matched or pattern.operands[1].name):
            required = ((0, SINGLES),)  # Only a literal can become a splat.
        for index, shapes in required:
            key, span = first[index].key, first[index].span
            self._note(unifier.narrow(key, None, shapes, describe_shapes(shapes), span, user))
        for a, relation, b in instruction.constraints.relations:
            if b in first:  # Older releases give some opcodes fewer type indices.
                unifier.requirements.append(
                    Requirement(user, first[a].key, relation, first[b].key, repeats, first[a].span)
                )

    def _follow_hints(self) -> None:
        """What a target's opcodes say of types is used where it agrees with the rest."""
        for pattern in self.alternative.instructions + self.built:
            first: dict[int | None, OperandKey] = {}
            for operand, slot in zip(pattern.operands, pattern.slots, strict=True):
                if not pattern.instruction.checked and slot.type_index is not None:
                    leader = first.setdefault(slot.type_index, operand.key)
                    self.unifier.join(leader, operand.key, operand.span, pattern.operator)

    def _infer(self) -> None:
        made = [
            (operand, slot)
            for pattern in self.built
            for operand, slot in zip(pattern.operands, pattern.slots, strict=True)
            if operand.name not in self.alternative.table
            and (operand.is_def or operand.name is None)
            and slot.kind in _TYPED
        ]
        # A computed constant whose place leaves its type open has that of the first that it reads.
        for operand, slot in made:
            inputs = [arg.key for arg, _ in operand.inputs() if arg.key in self._registers]
            if inputs and slot.kind is SlotKind.REGISTER and not self._type_of(operand.key):
                self.unifier.join(inputs[0], operand, operand.span, "")
        reported: set[TypeSet] = set()
        for operand, slot in made:
            if found := self._written_type(operand) or self._type_of(operand.key):
                self.alternative.types[operand.key] = found
            elif slot.kind is SlotKind.ANY and not isinstance(operand.value, FloatLiteral):
                pass  # It is an immediate.
            elif self.unifier[operand.key] not in reported:
                reported.add(self.unifier[operand.key])
                self._cannot_infer(operand)

    def _written_type(self, operand: InstructionOperand) -> LLT | DerivedType | None:
        written = self.alternative.annotations.get(operand.name or "", [operand.type])
        for each in written:
            if isinstance(each, ValueType | TypeOf):
                return each.llt if isinstance(each, ValueType) else DerivedType(each.operand)
        return None

    def _direct_type(self, known: TypeSet) -> LLT | DerivedType | None:
        if known.llt:
            return known.llt
        matched = [name for name in self._registers if self.unifier[name] is known]
        return DerivedType(str(max(matched, key=self._registers.__getitem__))) if matched else None

    def _type_of(self, key: OperandKey) -> LLT | DerivedType | None:
        known = self.unifier[key]
        if found := self._direct_type(known):
            return found
        for required in self.unifier.requirements:
            if required.relation is ELEMENT and self.unifier[required.b] is known:
                match self._direct_type(self.unifier[required.a]):
                    case LLT() as vector:
                        return vector.element
                    case DerivedType(operand):
                        return DerivedType(operand, "element")
            elif required.operator in ("G_ICMP", "G_FCMP") and self.unifier[required.a] is known:
                match self._direct_type(self.unifier[required.b]):
                    case LLT() as compared:
                        return LLT(1, compared.lanes, compared.scalable)
                    case DerivedType(operand):
                        return DerivedType(operand, "mask")
        return None

    def _cannot_infer(self, operand: InstructionOperand) -> None:
        written = [name for name in self._registers if "." not in str(name)]
        type_of = f'GITypeOf<"{shown(written[-1]) if written else "$x"}">'
        if operand.name_span:
            forms = f"{type_of}:{shown(operand.key)} or i32:{shown(operand.key)}"
        else:
            value = "(...)" if operand.name else operand.value
            forms = f"({type_of} {value}) or (i32 {value})"
        message = f"nothing gives {shown(operand.key)} a type"
        self.reporter.error(
            "cannot-infer-type", message, operand.span, help=f"write it like {forms}"
        )

    def _check_literals(self) -> None:
        """Looks at the literals whose widths were found by propagation."""
        for pattern in self.alternative.instructions + self.built:
            for operand, slot in zip(pattern.operands, pattern.slots, strict=True):
                if isinstance(operand.value, int):
                    self._check_literal(pattern, operand, operand.value, slot)
                is_float = (
                    isinstance(operand.value, FloatLiteral) or slot.kind is SlotKind.FLOAT_CONSTANT
                )
                llt = self.unifier[operand.key].llt if is_float and pattern in self.built else None
                if llt and llt.bits not in _FLOAT_WIDTHS:
                    message = f"no floating-point type has {counted(llt.bits, 'bit')}"
                    self.reporter.error("type-conflict", message, operand.span)

    def _check_literal(
        self,
        pattern: CodeGenInstructionPattern,
        operand: InstructionOperand,
        value: int,
        slot: Slot,
    ) -> None:
        if slot.kind in _TYPED:
            llt = self.unifier[operand.key].llt
            if llt and not fits(value, llt.bits):
                message = f"{misfit(value, llt.bits)}, so only its low bits count"
                self.reporter.warning("literal-truncated", message, operand.span)
        elif pattern.operator in _BIT_COUNTS and pattern in self.built:
            llt = self.unifier[pattern.operands[0].key].llt
            if value < 1 or (llt and value >= llt.bits):
                message = f"'{pattern.operator}' needs at least 1 bit, and fewer than its type has"
                self.reporter.error("literal-range", message, operand.span)
