"""Reads `(GILet $name, expression)`. Each use of the name is read as the expression itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.operands import (
    COMPUTED,
    ComparePredicate,
    DerivedPredicate,
    FloatLiteral,
    InstructionOperand,
    TypeExpression,
    ValueType,
)
from gicomb.rules.patterns import LetPattern, Reference
from gicomb.rules.read_operands import read_argument
from gicomb.rules.read_values import form_of
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.tablegen.values import UNSET, Dag, DagArg

if TYPE_CHECKING:
    from gicomb.rules.read_patterns import PatternReader

_NAMEABLE = (
    *COMPUTED,
    int,
    FloatLiteral,
    TypeExpression,
    ValueType,
    ComparePredicate,
    DerivedPredicate,
)


class Let:
    """A `GILet`. It is read when it is first needed, so it may stand after its uses."""

    def __init__(self, reader: "PatternReader", name: Reference, written: DagArg) -> None:
        self.reader = reader
        self.name = name
        self.written = written
        self.visible = reader.lets
        self._operand: InstructionOperand | None = None
        self._cost: tuple[int, int] | None = None
        """The operands in the expression and its depth, once it has been read."""
        self._is_being_read = False

    def use(self, span: Span, depth: int) -> InstructionOperand | None:
        """Gives an operand for a use of the name. Each use counts towards the rule's limits."""
        if self._is_being_read:
            message = f"${self.name.name} is defined in terms of itself"
            note = Note("it is defined here", self.name.span)
            self.reader.reporter.error("pattern-cycle", message, span, note)
            return None
        if self._cost is None:
            self._read(depth)
        else:
            size, height = self._cost
            self.reader.spend(DagArg(UNSET, None, span), depth + height, size)
        if (operand := self._operand) is None:
            return None
        return InstructionOperand(span, operand.name, span if operand.name else None, operand.value)

    def _read(self, depth: int) -> None:
        reader, self._is_being_read = self.reader, True
        lets, spent, deepest, patterns = reader.lets, reader.spent, reader.deepest, reader.patterns
        reader.lets, reader.deepest, reader.patterns = self.visible, depth, []
        operand = read_argument(reader, self.written, Takes.TYPE, depth + 1)
        if operand and (reader.patterns or not _is_nameable(operand)):
            message = "GILet names an expression, a type, a predicate or another name"
            reader.reporter.error("bad-operand", message, self.written.span)
            operand = None
        self._cost = reader.spent - spent, reader.deepest - depth
        reader.lets, reader.deepest, reader.patterns = lets, max(deepest, reader.deepest), patterns
        self._operand, self._is_being_read = operand, False


def declare_lets(reader: "PatternReader", args: Sequence[DagArg]) -> None:
    """Makes the names of the lets in a list visible, beside those that are visible already."""
    outside = reader.lets
    for arg in args:
        if not (isinstance(dag := arg.value, Dag) and (name := _name_of(dag))):
            continue
        if reader.lets is outside:
            reader.lets = dict(outside)
        if earlier := reader.lets.get(name.name):
            note = Note("the other is here", earlier.name.span)
            reader.reporter.error("redefinition", f"two lets name ${name.name}", name.span, note)
        else:
            reader.lets[name.name] = Let(reader, name, dag.args[1])


def read_let(
    reader: "PatternReader", dag: Dag, label: Reference | None, depth: int
) -> LetPattern | None:
    name = _name_of(dag)
    if name is None:
        message, help = "GILet takes a name and what it stands for", "write (GILet $n, expression)"
        reader.reporter.error("bad-operand", message, dag.span, help=help)
        return None
    operand = reader.lets[name.name].use(dag.args[1].span, depth)
    return LetPattern(dag.span, label, [operand], name) if operand else None


def _name_of(dag: Dag) -> Reference | None:
    """Gives the name that a dag defines, if it is a sound `GILet`."""
    if len(dag.args) != 2 or (first := dag.args[0]).value is not UNSET or not first.name:
        return None
    is_let = form_of(dag.operator) == "GILet"
    return Reference(first.name, first.name_span or first.span) if is_let else None


def _is_nameable(operand: InstructionOperand) -> bool:
    if operand.type or operand.value is None:
        return not operand.type
    return operand.name is None and isinstance(operand.value, _NAMEABLE)
