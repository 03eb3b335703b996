"""Lowers the patterns of a match to checks."""

from collections.abc import Collection
from functools import reduce

from gicomb.matcher import checks as c
from gicomb.matcher import values
from gicomb.matcher.candidate import Matched, Placed
from gicomb.matcher.values import ROOT, Code, Computed, Constant, Local, Operand, Pack, Path, Temp
from gicomb.rules.builtins import AT_LEAST, MAXIMUM, SIGN_EXTEND, WIDTH_OF, Reads, Takes
from gicomb.rules.integers import fits, truncated
from gicomb.rules.operands import (
    AnyConstant,
    ComparePredicate,
    Expression,
    FloatLiteral,
    InstructionOperand,
    PatternType,
    TypeClass,
    TypeOf,
    ValueType,
)
from gicomb.rules.patterns import BuiltinPattern, CodeGenInstructionPattern, CXXPattern, Pattern
from gicomb.rules.rule import Alternative
from gicomb.source.files import Span
from gicomb.target.instructions import REGISTER_KINDS, SlotKind
from gicomb.target.llt import LLT

_CONSTANTS = (SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)

_STAGES: dict[type, int] = {
    **dict.fromkeys((c.OpcodeIs, c.OperandCount, c.IntrinsicIs, c.IsConstant), 0),
    **dict.fromkeys((c.TypeIs, c.ShapeIs), 1),
    **dict.fromkeys((c.PredicateIs, c.ImmediateIs, c.ConstantIs, c.FlagsAre), 2),
    **dict.fromkeys((c.SameType, c.FloatIs, c.SameOperand), 3),
    c.Condition: 4,
}
"""Checks are sorted by these stages. Those on the shape of the match come first, as they make every
other read valid and most rules share them. The rest follow, the cheapest first."""


class MatchLowering:
    """Finds where each operand of one alternative is, and what must hold of it."""

    def __init__(self, alternative: Alternative, commuted: Collection[Pattern] = ()) -> None:
        self.alternative = alternative
        self.commuted = commuted
        self.matched: dict[Path, Matched] = {}
        self.paths: dict[Pattern, Path] = {}
        self.bindings: dict[str, Operand | Pack] = {}
        self.meanings: dict[str, Operand | Pack | Temp | Local] = {}
        """What each `${name}` stands for. Of two things with one name, the first has it."""
        self._checks: dict[c.Check, Span] = {}
        self._registers: set[Operand | Pack] = set()

        self._instruction(alternative.root, ROOT)
        for matched in self.matched.values():
            for placed in matched.operands:
                if placed.written.type or placed.written.name in alternative.annotations:
                    self._types(placed)
        for condition in alternative.conditions:
            self._condition(condition)

    def require(self, check: c.Check, span: Span) -> None:
        self._checks.setdefault(check, span)

    def forbid_flags(self, path: Path, names: Collection[str]) -> None:
        """Requires that an instruction has none of these flags, apart from those it must have."""
        old = next(
            (k for k in self._checks if isinstance(k, c.FlagsAre) and k.instruction == path),
            c.FlagsAre(path, (), ()),
        )
        span = self._checks.pop(old, self.matched[path].pattern.operator_span)
        cleared = {*names}.difference(old.set).union(old.cleared)
        self.require(c.FlagsAre(path, old.set, tuple(sorted(cleared))), span)

    def checks(self) -> dict[c.Check, Span]:
        return dict(sorted(self._checks.items(), key=lambda item: _STAGES[type(item[0])]))

    def operand(self, name: str) -> Operand:
        place = self.bindings[name]
        return place.first if isinstance(place, Pack) else place

    def constant(self, operand: InstructionOperand) -> Constant:
        """Lowers a literal, a name or an expression. Each register in it must be a constant."""
        match operand.value:
            case int(literal):
                return literal
            case Expression(operator, (arg,)) if operator.reads is Reads.NAMED_WIDTH:
                return Computed(operator.name, (self.operand(arg.name or ""),))
            case Expression(operator, args):
                return Computed(operator.name, tuple(map(self.constant, args)))
        place = self.operand(operand.name or "")
        if place in self._registers:
            self.require(c.IsConstant(place), operand.span)
        return place

    def code(self, pattern: CXXPattern) -> Code:
        pieces = (p if isinstance(p, str) else self.meanings[p.name] for p in pattern.pieces)
        return Code(tuple(pieces), pattern.span)

    def _instruction(self, pattern: Pattern, path: Path) -> None:
        self.paths[pattern] = path
        for label, labelled in self.alternative.labels.items():
            if labelled is pattern:
                self.meanings.setdefault(label, Local("instruction", path))
        if not isinstance(pattern, CodeGenInstructionPattern):
            return
        instruction, operands = pattern.instruction, self._place(pattern, path)
        self.matched[path] = Matched(pattern, operands)
        if path != ROOT:
            opcode = c.OpcodeIs(path, instruction.opcode, instruction.namespace)
            self.require(opcode, pattern.operator_span)
        if instruction.extra or instruction.intrinsic:
            self.require(self._count(pattern, path), pattern.span)
        if instruction.intrinsic:
            id_operand = Operand(path, len(instruction.defs))
            self.require(c.IntrinsicIs(id_operand, instruction.intrinsic), pattern.operator_span)
        if (flags := pattern.flags) and (flags.set or flags.cleared):
            wanted = c.FlagsAre(path, tuple(sorted(flags.set)), tuple(sorted(flags.cleared)))
            self.require(wanted, flags.span)

        # The only result of a nested instruction is the operand that led to it.
        implied = path != ROOT and len(instruction.defs) == 1 and not instruction.variadic_defs
        for written, slot, place in operands:
            if slot.kind in REGISTER_KINDS:
                self._registers.add(place)
            if written.value is not None and isinstance(place, Operand):
                self._value(written, slot.kind, place)
            if written.name is None or (written.is_def and implied):
                continue
            first = self.bindings.setdefault(written.name, place)
            self.meanings.setdefault(written.name, place)
            if first != place:
                self.require(c.SameOperand(place, first), written.span)
            source = self.alternative.table.defs.get(written.name)
            if source and source.pattern not in self.paths:
                self._instruction(source.pattern, self.operand(written.name).definition)

    def _place(self, pattern: CodeGenInstructionPattern, path: Path) -> list[Placed]:
        operands, instruction = list(pattern.operands), pattern.instruction
        first_use = instruction.def_count(len(operands))
        if pattern in self.commuted:
            operands[first_use : first_use + 2] = operands[first_use + 1], operands[first_use]
        placed, after_pack = [], False
        for index, written in enumerate(operands):
            position = index + (instruction.intrinsic is not None and index >= first_use)
            place: Operand | Pack = Operand(path, index - len(operands) if after_pack else position)
            if instruction.extra and self.alternative.pack(written.name):
                place, after_pack = Pack(path, position, written.is_def), True
            placed.append(Placed(written, pattern.slots[index], place))
        return placed

    def _count(self, pattern: CodeGenInstructionPattern, path: Path) -> c.OperandCount:
        count = len(pattern.operands) + (pattern.instruction.intrinsic is not None)
        for operand in pattern.operands:
            if pack := self.alternative.pack(operand.name):
                others = count - 1
                return c.OperandCount(path, others + pack.fewest, pack.most and others + pack.most)
        return c.OperandCount(path, count, count)

    def _value(self, written: InstructionOperand, kind: SlotKind, place: Operand) -> None:
        value, span = written.value, written.span
        if kind in REGISTER_KINDS and isinstance(value, int | AnyConstant):
            self.require(c.IsConstant(place), span)
        match value:
            case int() if kind in REGISTER_KINDS:
                # Where the rule fixes a type that its literal does not fit, the low bits count.
                known = self.alternative.types.get(written.key)
                if isinstance(known, LLT) and not fits(value, known.bits):
                    value = truncated(value, known.bits)
                self.require(c.ConstantIs(place, value), span)
            case int():
                self.require(c.ImmediateIs(place, value), span)
            case FloatLiteral():
                self.require(c.FloatIs(place, value), span)
            case ComparePredicate():
                self.require(c.PredicateIs(place, value), span)

    def _types(self, placed: Placed) -> None:
        written, slot, place = placed
        if written.name is None:
            types = [written.type] if written.type else []
        else:
            first = self.bindings[written.name] == place
            types = self.alternative.annotations.get(written.name, []) if first else []
        for each in types:
            if slot.kind in _CONSTANTS:  # Such an immediate has the type of the result.
                self._type(Operand(place.instruction, 0), each)
            elif slot.kind in REGISTER_KINDS:
                self._type(place.first if isinstance(place, Pack) else place, each)

    def _type(self, operand: Operand, written: PatternType) -> None:
        match written:
            case ValueType(span, llt):
                self.require(c.TypeIs(operand, llt), span)
            case TypeClass(span, shapes):
                self.require(c.ShapeIs(operand, shapes), span)
            case TypeOf(span, name) if self.operand(name) != operand:
                self.require(c.SameType(operand, self.operand(name)), span)

    def _condition(self, pattern: BuiltinPattern) -> None:
        """Chooses the width at which a condition is computed, so that it means what it seems to."""
        row = pattern.builtin
        given = list(zip(pattern.operands, row.signature, strict=True))
        registers = tuple(self.operand(o.name or "") for o, (_, t) in given if t is Takes.REGISTER)
        constants = [self.constant(o) for o, (_, t) in given if t is Takes.CONSTANT]
        leaves = [leaf for each in constants for leaf in values.leaves_of(each, Reads.NAMED_WIDTH)]
        if registers:
            width = registers if constants else ()
        elif any(isinstance(leaf, Operand) for leaf in leaves):
            width = tuple(dict.fromkeys(o for each in constants for o in values.operands_in(each)))
        else:
            width = ()  # The condition is on widths and literals alone, which 64 bits hold.

        # A literal must keep its value: `$c >= 256` is not `$c >= 0` for a byte.
        needed = max((_bits(n, row.is_signed) for n in leaves if isinstance(n, int)), default=1)
        if width and needed > 1:
            widths = (Computed(WIDTH_OF.name, (operand,)) for operand in width)
            widest = reduce(lambda a, b: Computed(MAXIMUM.name, (a, b)), widths)
            self.require(c.Condition(AT_LEAST.name, (), (widest, needed), ()), pattern.span)

        if row.is_signed and len(width) > 1:
            constants = [
                Computed(SIGN_EXTEND.name, (k,)) if isinstance(k, Operand) else k for k in constants
            ]
        self.require(c.Condition(row.name, registers, tuple(constants), width), pattern.span)


def _bits(literal: int, signed: bool) -> int:
    return (~literal).bit_length() + 1 if literal < 0 else literal.bit_length() + signed
