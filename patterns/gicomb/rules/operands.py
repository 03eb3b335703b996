"""The operands of a pattern, with the types and the values that may be written on them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import attrs

from gicomb.rules.builtins import Operator
from gicomb.source.files import Span
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT


@attrs.define(repr=False, slots=False)
class PatternType:
    """A type as it is written. Two are equal if they say the same, wherever they stand."""

    span: Span = attrs.field(eq=False)


@attrs.define(repr=False, slots=False)
class ValueType(PatternType):
    """`i32`, `v4f32`, or a pointer type."""

    llt: LLT
    name: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.name


@attrs.define(repr=False, slots=False)
class TypeOf(PatternType):
    """`GITypeOf<"$operand">`."""

    operand: str
    operand_span: Span = attrs.field(eq=False)

    def __str__(self) -> str:
        return f'GITypeOf<"{shown(self.operand)}">'


@attrs.define(repr=False, slots=False)
class Variadic(PatternType):
    """`GIVariadic<fewest, most>`: the operand stands for a pack of operands."""

    fewest: int
    most: int | None

    def __str__(self) -> str:
        return f"GIVariadic<{self.fewest}, {self.most or 0}>"


@attrs.define(repr=False, slots=False)
class TypeClass(PatternType):
    """`GIScalar`, `GIVector` or `GIPointer`: any type of some shapes."""

    shapes: int
    name: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.name


class ComparePredicate(NamedTuple):
    """`GIIntPred<"ult">` or `GIFloatPred<"oeq">`."""

    is_float: bool
    name: str

    @property
    def kind(self) -> SlotKind:
        return SlotKind.FLOAT_PREDICATE if self.is_float else SlotKind.INT_PREDICATE

    def __str__(self) -> str:
        return f'GI{"Float" if self.is_float else "Int"}Pred<"{self.name}">'


class FloatLiteral(NamedTuple):
    """`GIFloat<"1.5">`: that number, rounded to the nearest of its operand's type."""

    text: str

    def __str__(self) -> str:
        return f'GIFloat<"{self.text}">'


class AnyConstant:
    """`GIConstant`: any integer constant, or splat of one."""

    def __str__(self) -> str:
        return "GIConstant"


class Expression(NamedTuple):
    """A constant that is computed from matched ones: `(GIAdd $a, 1)`."""

    operator: Operator
    args: "tuple[InstructionOperand, ...]"

    def __str__(self) -> str:
        return dag_text(self.operator.name, self.args)


OperandValue: TypeAlias = int | ComparePredicate | FloatLiteral | AnyConstant | Expression


@attrs.define(eq=False, repr=False, slots=False)
class InstructionOperand:
    """One operand of one pattern. It has a name, a value or both."""

    span: Span
    """The text of the value if the operand has one, and otherwise of its name."""
    name: str | None = None
    name_span: Span | None = None
    value: OperandValue | None = None
    type: PatternType | None = None
    is_def: bool = False

    @property
    def key(self) -> "OperandKey":
        """The key of this operand's register. Operands that have the same name share a key."""
        return self if self.name is None else self.name

    def named_arguments(self) -> "Iterator[tuple[InstructionOperand, Operator]]":
        """Yields each name in this operand's expression, with the operator that reads it."""
        if isinstance(self.value, Expression):
            for arg in self.value.args:
                if arg.name is not None:
                    yield arg, self.value.operator
                yield from arg.named_arguments()

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.type}:${self.name}" if self.type else f"${self.name}"
        value = f"({self.type} {self.value})" if self.type else str(self.value)
        return value if self.name is None else f"{value}:${self.name}"


OperandKey: TypeAlias = str | InstructionOperand


def shown(key: OperandKey) -> str:
    """Returns the words for an operand in a message.

    Names that gicomb makes up, for a PatFrag's own operands and for the results of nested patterns,
    start with a scope and a dot, so no name of the user's is the same.
    """
    if isinstance(key, InstructionOperand):
        return str(key.value)
    operator = nested_operator(key)
    return f"the result of {operator}" if operator else f"${key.rpartition('.')[2]}"


def nested_operator(key: OperandKey) -> str | None:
    """Returns the operator of the nested pattern whose unnamed result an operand is."""
    name = key.rpartition(".")[2] if isinstance(key, str) else ""
    return name[1:] if name.startswith("(") else None


def dag_text(operator: str, args: Iterable[object]) -> str:
    """Writes a dag as TableGen does, such as `(G_ADD $d, $x, 1)`."""
    return f"({operator} {', '.join(map(str, args))}".rstrip() + ")"
