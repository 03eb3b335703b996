"""Lowers expressions, computed types and predicates, and adds the checks that make them valid."""

from functools import reduce
from typing import TYPE_CHECKING

from gicomb.matcher import checks as c
from gicomb.matcher.lower_level import Stage
from gicomb.matcher.values import (
    ROOT,
    Choice,
    Computed,
    ComputedType,
    Constant,
    Element,
    LaneOf,
    Length,
    Measure,
    Operand,
    Pack,
    PredicateFrom,
    Type,
    TypeFrom,
    widths_of,
)
from gicomb.rules import builtins as rows
from gicomb.rules.builtin_rows import Builtin, Operator, Reads, Takes, TypeOperator
from gicomb.rules.names_read import names_in
from gicomb.rules.operands import (
    ComparePredicate,
    Conditional,
    DerivedPredicate,
    Expression,
    InstructionOperand,
    OneElement,
    TypeExpression,
    ValueType,
)
from gicomb.rules.patterns import CodeGenInstructionPattern, Pattern
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT

if TYPE_CHECKING:
    from gicomb.matcher.lower_match import MatchLowering

_RESULT = Operand(ROOT, 0)


class ValueLowering:
    """Lowers the operands of one condition or one new constant, and notes what they read."""

    def __init__(self, level: "MatchLowering") -> None:
        self.level = level
        self.stage = Stage.CONDITION
        """The stage of a check that computes all that has been lowered."""
        self.lanes: dict[Operand, str] = {}
        """The constants and masks that are read lane by lane, with their names."""
        self.reads_index = False
        self.counts: list[Constant] = []
        """The numbers that have been read of types, packs and accesses, and have no width."""

    def constant(self, operand: InstructionOperand) -> Constant:
        """Lowers a literal, a name or an expression. Each register in it must be a constant."""
        match operand.value:
            case None:
                pass
            case int(literal):
                return literal
            case Expression(operator, args):
                return self._expression(operator, args)
            case OneElement((source, index)):
                count = self.lanes_of(source)
                return LaneOf(self.named_constant(source), self._index(index, count, operand))
            case Conditional(test, (then, otherwise)):
                inner = self.level.choice(test)
                self.stage = max(self.stage, inner.stage)
                self.lanes.update(inner.lanes)
                self.reads_index |= inner.reads_index
                return Choice(tuple(inner.checks()), self.constant(then), self.constant(otherwise))
        name, place = operand.name or "", self.named_constant(operand)
        if self.level.may_differ(name, self.level.scope.constants[name]):
            self.lanes[place] = name
        return place

    def named_constant(self, operand: InstructionOperand) -> Operand:
        level, name = self.level, operand.name or ""
        place, lanes = level.operand(name), level.scope.constants[name]
        if place == _RESULT and _is_constant(level.alternative.root):
            return Operand(ROOT, 1)  # An apply gives the result a new def, and may then read it.
        if place in level.registers:
            # The level that knows the name to be a constant is the one that shows it.
            while level.parent and name not in level.learnt:
                level = level.parent
            level.require_constant(name, place, operand.span, lanes)
        return place

    def _expression(self, operator: Operator, args: tuple[InstructionOperand, ...]) -> Constant:
        match operator.takes:
            case Takes.TYPE if operator.reads is Reads.NAMED_WIDTH and args[0].name:
                return Computed(operator.name, (self.level.operand(args[0].name),))
            case Takes.TYPE if operator is rows.LANES_OF:
                self.counts.append(self.lanes_of(args[0]))
            case Takes.TYPE:
                self.counts.append(self.measure(operator, self.type(args[0]), args[0]))
            case Takes.INSTRUCTION:
                self.counts.append(Computed(operator.name, (self.instruction(args[0]),)))
            case Takes.REGISTER:
                self.stage = Stage.ANALYSIS
                self.level.analysed.append(args[0].name or "")
                return Computed(operator.name, (self._typed(args[0]),))
            case _:
                self.reads_index |= operator.reads is Reads.LANE
                return Computed(operator.name, tuple(map(self.constant, args)))
        return self.counts[-1]

    def lanes_of(self, operand: InstructionOperand) -> Constant:
        """Gives the length of a pack or a mask, or else the lanes of a type."""
        place = self.level.bindings.get(operand.name or "")
        if isinstance(place, Pack):
            return Length(place)
        if place and operand.name in self.level.scope.masks:
            return Measure(rows.LANES_OF.name, TypeFrom(Operand(place.instruction, 0)))
        return self.measure(rows.LANES_OF, self.type(operand), operand)

    def measure(self, operator: Operator, type: Type, written: InstructionOperand) -> Measure:
        if operator.reads is Reads.NAMED_TYPE:
            self.require_fixed(type, written)
        return Measure(operator.name, type)

    def require_fixed(self, type: Type, written: InstructionOperand) -> None:
        if not isinstance(type, LLT) or type.scalable:
            self.require_valid(c.Either(((is_scalable(type),),), negated=True), written)

    def element(self, operand: InstructionOperand) -> Element | None:
        """Lowers an operand if it is a `GIElement` of a pack."""
        if not isinstance(operand.value, OneElement):
            return None
        source, index = operand.value.args
        pack = self.level.bindings[source.name or ""]
        return (
            Element(pack, self._index(index, Length(pack), operand))
            if isinstance(pack, Pack)
            else None
        )

    def _index(
        self, index: InstructionOperand, count: Constant, whole: InstructionOperand
    ) -> Constant:
        at = self._apart(index)
        width = widths_of(at)
        if width and not self.has_mask(width):
            self.require_valid(fits(count, widest(width)), whole)
        self.require_valid(c.Condition(rows.BELOW.name, (), (at, count), width), whole)
        return at

    def _apart(self, operand: InstructionOperand) -> Constant:
        """Lowers an index or an amount, which has a width of its own."""
        counts, self.counts = self.counts, []
        constant = self.constant(operand)
        width = widths_of(constant)
        for count in self.counts if width and not self.has_mask(width) else ():
            self.require_valid(fits(count, widest(width)), operand)
        self.counts = counts
        return constant

    def has_mask(self, width: tuple[Operand, ...]) -> bool:
        """Whether a width is that of a mask or more, and so holds any literal or count."""
        return any(self.level.bindings[name] in width for name in self.level.scope.masks)

    def type(self, operand: InstructionOperand) -> Type:
        match operand.value:
            case ValueType(llt=llt):
                return llt
            case OneElement((source, _)):
                return self.type(source)
            case TypeExpression(operator, args):
                of = self.type(args[0]) if args else None
                amount = self._apart(args[1]) if args[1:] else None
                return self.computed_type(operator, of, amount, operand)
        return TypeFrom(self._typed(operand))

    def computed_type(
        self,
        operator: TypeOperator,
        source: Type | None,
        amount: Constant | None,
        written: InstructionOperand,
    ) -> ComputedType:
        if operator.compute is None:
            self.stage = max(self.stage, Stage.TARGET)
        computed = ComputedType(operator.name, source, amount)
        self.require_valid(c.TypeExists(computed), written)
        return computed

    def _typed(self, operand: InstructionOperand) -> Operand:
        place = self.level.operand(operand.name)
        if operand.name in self.level.untyped:
            typed = c.ShapeIs(place, ANY_SHAPE)
            self.level.require_valid(typed, operand.span, None, names_in(operand))
        return place

    def instruction(self, operand: InstructionOperand) -> Operand:
        return Operand(self.level.path_of(operand.name), 0)

    def predicate(self, operand: InstructionOperand) -> ComparePredicate | PredicateFrom:
        if isinstance(value := operand.value, ComparePredicate):
            return value
        derived = value if isinstance(value, DerivedPredicate) else DerivedPredicate((operand,))
        name = derived.args[0].name or ""
        is_float = self.level.scope.kinds[name][0] is SlotKind.FLOAT_PREDICATE
        return PredicateFrom(self.level.operand(name), is_float, derived.inverted, derived.swapped)

    def require_valid(self, check: c.Check, written: InstructionOperand) -> None:
        self.level.require_valid(check, written.span, self.stage, names_in(written))


def _is_constant(root: Pattern) -> bool:
    return isinstance(root, CodeGenInstructionPattern) and root.instruction.name == "G_CONSTANT"


def compared(row: Builtin, a: Constant, b: Constant) -> c.Condition:
    """Makes a comparison that is computed at 64 bits."""
    return c.Condition(row.name, (), (a, b), ())


def is_scalable(type: Type) -> c.Condition:
    return c.Condition(rows.IS_SCALABLE.name, (), (), (), (type,))


def widest(operands: tuple[Operand, ...]) -> Constant:
    widths = (Computed(rows.WIDTH_OF.name, (operand,)) for operand in operands)
    return reduce(lambda a, b: Computed(rows.MAXIMUM.name, (a, b)), widths)


def fits(count: Constant, bits: Constant) -> c.Condition:
    """Makes the check that an unsigned number needs no more than so many bits."""
    return compared(rows.EQUALS, Computed(rows.SHIFT_DOWN.name, (count, bits)), 0)
