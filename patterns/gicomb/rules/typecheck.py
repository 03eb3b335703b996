"""Propagates types through a rule, and infers those of the registers that its apply makes.

A conflict within the match means that the rule never fires, which is a warning. One that the apply
brings means that whatever it matched, it would build invalid MIR, which is an error.
"""

from functools import cached_property

from gicomb.rules.integers import fits
from gicomb.rules.lanes import LaneClasses
from gicomb.rules.operands import (
    FloatLiteral,
    InstructionOperand,
    OneElement,
    OperandKey,
    PatternType,
    TypeClass,
    TypeOf,
    ValueType,
    shown,
)
from gicomb.rules.patterns import BuiltinPattern, CodeGenInstructionPattern
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, Derivation, DerivedType, Rule
from gicomb.rules.signatures import gives_type, misfit
from gicomb.rules.unify import Demand, TypeSet, Unifier
from gicomb.source.files import Span
from gicomb.source.wording import counted
from gicomb.target.instructions import REGISTER_KINDS, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT
from gicomb.target.relations import ELEMENT, ELEMENT_OR_NARROWER, LANES, SHARE_LANES, WIDER
from gicomb.target.requirements import Requirement, bind
from gicomb.target.rows import Role, Trait

_TYPED = (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT, SlotKind.ANY)
_CANNOT_REPLACE = "{a} is {a_type}, so it cannot be replaced by {b}, which is {b_type}"


class OperandTypeChecker:
    """Checks one alternative, and fills in its `types`, `maybe_untyped` and `impossible`."""

    def __init__(self, rule: Rule, alternative: Alternative, reporter: Reporter) -> None:
        self.rule = rule
        self.alternative = alternative
        self.reporter = reporter
        self.unifier = Unifier()
        self.built = alternative.built
        self.replacements = [
            p.operands for p in alternative.builds if isinstance(p, BuiltinPattern)
        ]
        self._indexed: dict[CodeGenInstructionPattern, dict[int, InstructionOperand]] = {}
        """The first operand of each type index, for each pattern."""
        self._compares_types = False
        self._registers: dict[str, bool] = {}
        """The matched names that may be registers, and whether each is sure to have a type."""
        self._computed: dict[str, InstructionOperand] = {}
        """The type expressions that `GITypeOf` names."""

    def check(self) -> None:
        self._check_match()
        if self.rule.builds:
            self._check_apply()
        alternative = self.alternative
        alternative.maybe_untyped = {name for name, sure in self._registers.items() if not sure}
        for key, known in self.unifier.sets.items():
            if known.llt:
                alternative.types.setdefault(key, known.llt)
        self._check_literals()
        if alternative.scope.lane_uses.has_vectors:
            alternative.lanes = LaneClasses(self.rule, alternative, self.unifier)
            for span, result in alternative.scope.lane_uses.numbered:
                if alternative.lanes.is_scalar(result):
                    message = (
                        "GIIndex numbers lanes and not a pack's elements, so here it is always 0"
                    )
                    self.reporter.error("operand-kind", message, span)

    def _check_match(self) -> None:
        alternative = self.alternative
        for name, written in alternative.annotations.items():
            for each in written if name in alternative.table else ():
                self._annotate(name, each)
        for pattern in alternative.instructions:
            self._annotate_literals(pattern)
            self._constrain(pattern, matched=True)
            for operand, slot in pattern.with_slots:
                if operand.name and slot.kind in REGISTER_KINDS:
                    typed = gives_type(pattern, slot)
                    self._registers[operand.name] = self._registers.get(operand.name) or typed
        for condition in alternative.conditions:
            if condition.builtin.wider:
                wider = WIDER(*condition.operands[:2])
                self.unifier.demands.append(Demand(condition.operator, wider, condition.span))
        # A rule that llvm-tblgen accepts must compile, and it accepts no GITypeOf in a match.
        self._rule_out(is_error=self._compares_types)

        # The matcher tests the type of a matched replacement, so that is part of the match.
        for old, new in self.replacements:
            if new.name in alternative.table:
                self.unifier.join(old.key, new.key, new.span, "", _CANNOT_REPLACE)
                self._rule_out(is_error=bool(self.unifier.conflicts))

    def _rule_out(self, is_error: bool) -> None:
        """Makes the first conflict, if there is one, the reason why the match is impossible."""
        if (conflicts := self.unifier.take_conflicts()) and not self.alternative.impossible:
            as_warning = conflicts[0]._replace(code="never-fires", severity="warning")
            self.alternative.impossible = conflicts[0] if is_error else as_warning

    def _check_apply(self) -> None:
        # Written types come after those that opcodes imply, so that a conflict points at one.
        for pattern in self.alternative.builds:
            for operand in pattern.operands:
                if operand.value is not None and (pack := self._pack_read_by(operand)):
                    self.unifier.join(pack, operand, operand.span, "GIElement")
        for pattern in self.built:
            self._constrain(pattern, matched=False)
        for name, written in self.alternative.annotations.items():
            for each in written if name not in self.alternative.table else ():
                self._annotate(name, each)
        for pattern in self.built:
            self._annotate_literals(pattern)
        for old, new in self.replacements:
            if new.name not in self.alternative.table:
                self.unifier.join(old.key, new.key, new.span, "", _CANNOT_REPLACE)

        if not self.alternative.impossible:
            if conflicts := self.unifier.take_conflicts():
                for conflict in conflicts:
                    self.reporter.add(conflict)
                return
            self._warn_of_newer_verifiers()
        # What a target's opcodes say of types is only a hint, used where it agrees with the rest.
        for pattern in self.alternative.instructions + self.built:
            if not pattern.instruction.checked:
                self._join_indices(pattern)
        self._infer()

    def _pack_read_by(self, operand: InstructionOperand) -> str | None:
        """Gives the pack that an operand is one register of, if it is such a `GIElement`."""
        name = operand.value.args[0].name if isinstance(operand.value, OneElement) else None
        return name if name in self.alternative.scope.packs else None

    def _warn_of_newer_verifiers(self) -> None:
        """A rule that some supported release accepts must compile, so these are no errors."""
        self.unifier.demands.clear()
        for pattern in self.built:
            self._require(pattern, pattern.instruction.row.newly_required)
        for conflict in self.unifier.take_conflicts():
            help = "only older releases of LLVM accept this"
            self.reporter.add(conflict._replace(severity="warning", help=help))

    def _annotate(self, key: OperandKey, written: PatternType) -> None:
        match written:
            case ValueType(span, llt, name):
                self.unifier.narrow(key, llt, span, name=name)
            case TypeClass(span, shapes):
                self.unifier.narrow(key, shapes, span)
            case TypeOf(span, operand, _, computed):
                if computed:
                    self._computed[operand] = computed
                self._compares_types = True
                self.unifier.join(operand, key, span, "GITypeOf")

    def _annotate_literals(self, pattern: CodeGenInstructionPattern) -> None:
        for operand, slot in pattern.with_slots:
            if operand.name is None and operand.type and slot.kind in _TYPED:
                self._annotate(operand, operand.type)

    def _constrain(self, pattern: CodeGenInstructionPattern, matched: bool) -> None:
        instruction, user = pattern.instruction, pattern.operator
        if not instruction.checked:
            return
        self._join_indices(pattern)
        for operand, slot in pattern.with_slots:
            if slot.type or slot.shapes != ANY_SHAPE:
                self.unifier.narrow(operand.key, slot.type or slot.shapes, operand.span, user)
        # A new constant with a literal value may have a vector type, and is then built as a splat.
        if pattern.resize:
            self._require(pattern, [r for r in instruction.row.required if r.relation is LANES])
        elif matched or Trait.CONSTANT not in instruction.row.traits or pattern.operands[1].name:
            self._require(pattern, instruction.row.required)

    def _join_indices(self, pattern: CodeGenInstructionPattern) -> None:
        """Gives one type to the operands that share a type index."""
        first = self._indexed.setdefault(pattern, {})
        splits = pattern.instruction.variadic_defs and not pattern.loop
        for operand, slot in pattern.with_slots:
            if splits and not operand.is_def and self.alternative.pack(operand.name):
                break  # This pack runs from the results into the sources.
            if slot.type_index is not None:
                leader = first.setdefault(slot.type_index, operand)
                if leader is not operand:
                    self.unifier.join(leader.key, operand.key, operand.span, pattern.operator)

    def _require(self, pattern: CodeGenInstructionPattern, requirements: list[Requirement]) -> None:
        if not requirements:
            return
        user, repeats = pattern.operator, pattern.instruction.repeats(len(pattern.operands))
        packs = self.alternative.scope.packs, self.alternative.new_packs
        if (
            repeats
            and not pattern.loop
            and any(o.name in each for o in pattern.operands for each in packs)
        ):
            repeats = None
        for each in bind(requirements, self._indexed.get(pattern, {}), repeats):
            if shapes := each.relation.shapes:
                self.unifier.narrow(each.a.key, shapes, each.a.span, user)
            else:
                self.unifier.demands.append(Demand(user, each, each.a.span))

    def _infer(self) -> None:
        made = [
            (operand, slot)
            for pattern in self.built
            for operand, slot in pattern.with_slots
            if (operand.is_def or operand.name is None)
            and operand.name not in self.alternative.table
            and slot.kind in _TYPED
            and not self._pack_read_by(operand)
        ]
        # A computed constant whose place leaves its type open has that of the first that it reads.
        for operand, slot in made:
            if operand.value is None:
                continue
            inputs = [arg.key for arg, _ in operand.named_arguments() if arg.key in self._registers]
            if inputs and slot.kind is SlotKind.REGISTER and not self._type_of(operand.key):
                self.unifier.join(inputs[0], operand, operand.span, "")
        reported: set[TypeSet] = set()
        for operand, slot in made:
            if found := self._written_type(operand) or self._type_of(operand.key):
                self.alternative.types[operand.key] = found
            elif slot.kind is SlotKind.ANY and not isinstance(operand.value, FloatLiteral):
                pass  # The operand is an immediate, which needs no type.
            elif self.unifier[operand.key] not in reported:
                reported.add(self.unifier[operand.key])
                self._cannot_infer(operand)
        self._find_peers()

    def _find_peers(self) -> None:
        """A constant has the format of the registers that share its type, or have it as a lane."""
        for pattern in self.built:
            for operand in pattern.operands:
                is_result = operand.is_def and pattern.operator == "G_FCONSTANT"
                if is_result or isinstance(operand.value, FloatLiteral):
                    alike = self._same_format(self.unifier[operand.key])
                    peers = [name for name in self._registers if self.unifier[name] in alike]
                    self.alternative.peers[operand.key] = peers

    def _same_format(self, start: TypeSet) -> list[TypeSet]:
        """Follows the links between vectors, their lanes and other vectors of those lanes."""
        links = [
            (self.unifier[a.key], self.unifier[b.key])
            for pattern, first in self._indexed.items()
            for relation, a, b, _, _ in bind(pattern.instruction.row.meaningful, first)
            if relation in SHARE_LANES
        ]
        found = [start]
        for known in found:
            found += {each for link in links if known in link for each in link}.difference(found)
        return found

    def _written_type(self, operand: InstructionOperand) -> LLT | DerivedType | None:
        written = self.alternative.annotations.get(operand.name or "", [operand.type])
        for each in written:
            if isinstance(each, ValueType):
                return each.llt
            if isinstance(each, TypeOf):
                return DerivedType(each.operand, "same", each.computed)
        return None

    def _direct_type(self, known: TypeSet) -> LLT | DerivedType | None:
        if known.llt:
            return known.llt
        matched = [name for name in self._registers if self.unifier[name] is known]
        if matched:
            return DerivedType(max(matched, key=self._registers.__getitem__))
        computed = (each for each in self._computed.items() if self.unifier[each[0]] is known)
        return next((DerivedType(name, "same", expression) for name, expression in computed), None)

    def _type_of(self, key: OperandKey) -> LLT | DerivedType | None:
        known = self.unifier[key]
        if found := self._direct_type(known):
            return found
        for derived, how, source in self._derivations:
            if self.unifier[derived.key] is known:
                match self._direct_type(self.unifier[source.key]):
                    case LLT() as llt:
                        return llt.derive(how, self.rule.extended_llt)
                    case DerivedType(operand, _, computed):
                        return DerivedType(operand, how, computed)
        return None

    @cached_property
    def _derivations(self) -> list[tuple[InstructionOperand, Derivation, InstructionOperand]]:
        """A lane usually has its vector's element type, and a comparison one bit for each lane."""
        found: list[tuple[InstructionOperand, Derivation, InstructionOperand]] = []
        for pattern, first in self._indexed.items():
            row = pattern.instruction.row
            for relation, a, b, _, _ in bind(row.meaningful, first):
                if relation in (ELEMENT, ELEMENT_OR_NARROWER):
                    found.append((b, "element", a))
                elif relation is LANES and row.roles[0] is Role.BOOL:
                    found.append((a, "mask", b))
        return found

    def _cannot_infer(self, operand: InstructionOperand) -> None:
        written = [name for name in self._registers if "." not in name]
        type_of = f'GITypeOf<"{shown(written[-1]) if written else "$x"}">'
        if operand.name_span:
            forms = f"{type_of}:{shown(operand.key)} or i32:{shown(operand.key)}"
        else:
            value = "(...)" if operand.name else operand.value
            forms = f"({type_of} {value}) or (i32 {value})"
        message = f"nothing gives {shown(operand.key)} a type"
        help = f"write it like {forms}"
        self.reporter.error("cannot-infer-type", message, operand.span, help=help)

    def _check_literals(self) -> None:
        """Looks at the literals whose widths were found by propagation."""
        for pattern in self.alternative.instructions + self.built:
            for operand, slot in pattern.with_slots:
                value, span = operand.value, operand.span
                if value is None and slot.kind in REGISTER_KINDS:
                    continue
                is_float = isinstance(value, FloatLiteral) or slot.kind is SlotKind.FLOAT_CONSTANT
                llt = self.unifier[operand.key].llt if is_float or value is not None else None
                if isinstance(value, int) and slot.kind not in _TYPED:
                    self._check_immediate(pattern, value, span)
                elif isinstance(value, int) and llt and not fits(value, llt.bits):
                    message = f"{misfit(value, llt.bits)}, so only its low bits count"
                    self.reporter.warning("literal-truncated", message, span)
                if is_float and llt and not llt.float_format and pattern in self.built:
                    message = f"no floating-point type has {counted(llt.bits, 'bit')}"
                    self.reporter.error("type-conflict", message, span)

    def _check_immediate(self, pattern: CodeGenInstructionPattern, value: int, span: Span) -> None:
        if (row := pattern.instruction.row).most and pattern in self.built:
            types = {i: self.unifier[first.key].llt for i, first in self._indexed[pattern].items()}
            known = {index: llt for index, llt in types.items() if llt}
            most = row.most(known) if known.keys() >= row.roles.keys() else value
            # The verifier checks no lower bound of 0, and a negative bound follows a type conflict.
            if 0 <= most < value or (row.least and value < row.least):
                side, bound = ("most", most) if value > most else ("least", row.least)
                amount = counted(bound, "bit") if row.ports[-1].role is Role.BITS else bound
                message = f"this operand of '{pattern.operator}' must be at {side} {amount}"
                self.reporter.error("literal-range", message, span)
