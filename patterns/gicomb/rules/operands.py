"""The operands of a pattern, with the types and the values that may be written on them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import attrs

from gicomb.rules.builtin_rows import Operator, Takes, TypeOperator
from gicomb.rules.builtins import LANES_OF
from gicomb.rules.opcode_sets import OpcodeSet
from gicomb.source.files import Span
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.llt import LLT

if TYPE_CHECKING:
    from gicomb.rules.patterns import Logic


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
    computed: "InstructionOperand | None" = attrs.field(default=None, eq=False)
    """The type expression, if `operand` is the name that a `GILet` gives one."""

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
    """`GIScalar`, `GIVector` and the like: any type of some shapes."""

    shapes: int
    name: str = attrs.field(eq=False)
    only_scalable: bool = False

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


class PredicateSet(NamedTuple):
    """`GIIntPred<"ult|ule">`: any of several predicates."""

    members: tuple[ComparePredicate, ...]

    @property
    def kind(self) -> SlotKind:
        return self.members[0].kind

    def __str__(self) -> str:
        return str(self.members[0]._replace(name="|".join(each.name for each in self.members)))


class Lanes(IntEnum):
    """Whether the lanes of a matched constant may differ. Of two demands, the lesser holds."""

    GISplat = 0
    GIConstant = 1
    """They may differ if the rule works lane by lane."""
    GIConstants = 2


class AnyConstant:
    """`GIConstant`, `GISplat` or `GIConstants`: any integer constant, or vector of them."""

    def __init__(self, lanes: Lanes = Lanes.GIConstant) -> None:
        self.lanes = lanes

    def __str__(self) -> str:
        return self.lanes.name


class AnyFloat:
    """`GIFloatConstant` or `GINaN`: any such floating-point constant, or splat of one."""

    def __init__(self, is_nan: bool) -> None:
        self.is_nan = is_nan

    def __str__(self) -> str:
        return "GINaN" if self.is_nan else "GIFloatConstant"


class Expression(NamedTuple):
    """A constant that is computed from matched ones: `(GIAdd $a, 1)`."""

    operator: Operator
    args: "tuple[InstructionOperand, ...]"

    @property
    def signature(self) -> Iterable[Takes]:
        return [Takes.LIST if self.operator is LANES_OF else self.operator.takes] * len(self.args)

    def __str__(self) -> str:
        return dag_text(self.operator.name, self.args)


class TypeExpression(NamedTuple):
    """A type that is computed from matched ones: `(GIWithWidth $x, 32)`."""

    operator: TypeOperator
    args: "tuple[InstructionOperand, ...]"

    @property
    def signature(self) -> Iterable[Takes]:
        return (takes for _, takes in self.operator.signature)

    def __str__(self) -> str:
        return dag_text(self.operator.name, self.args)


class OneElement(NamedTuple):
    """`(GIElement $list, index)`: a register of a pack, or a lane of a constant or a mask."""

    args: "tuple[InstructionOperand, ...]"

    @property
    def signature(self) -> Iterable[Takes]:
        return (Takes.LIST, Takes.CONSTANT)

    def __str__(self) -> str:
        return dag_text("GIElement", self.args)


class Conditional(NamedTuple):
    """`(GIIf test, a, b)`."""

    test: "Logic"
    args: "tuple[InstructionOperand, ...]"

    @property
    def signature(self) -> Iterable[Takes]:
        return (Takes.CONSTANT, Takes.CONSTANT)

    def __str__(self) -> str:
        return dag_text("GIIf", (*self.test.cases, *self.args))


class DerivedPredicate(NamedTuple):
    """A named predicate inside any number of `GIInverse` and `GISwapped`."""

    args: "tuple[InstructionOperand, ...]"
    inverted: bool = False
    swapped: bool = False

    @property
    def signature(self) -> Iterable[Takes]:
        return (Takes.PREDICATE,)

    def __str__(self) -> str:
        text = dag_text("GISwapped", self.args) if self.swapped else str(self.args[0])
        return dag_text("GIInverse", [text]) if self.inverted else text


class AccessPart(NamedTuple):
    """`(GIAccess $instruction, bits, offset)`."""

    args: "tuple[InstructionOperand, ...]"

    @property
    def signature(self) -> Iterable[Takes]:
        return (Takes.INSTRUCTION, Takes.CONSTANT, Takes.CONSTANT)

    def __str__(self) -> str:
        return dag_text("GIAccess", self.args)


COMPUTED = (Expression, Conditional, OneElement)
"""The values that compute an integer. A `OneElement` of a pack is the exception."""

Compound: TypeAlias = (
    Expression | TypeExpression | OneElement | Conditional | DerivedPredicate | AccessPart
)
"""The values that have operands of their own, in `args`. `signature` says what each is."""

OperandValue: TypeAlias = (
    int
    | ComparePredicate
    | PredicateSet
    | FloatLiteral
    | AnyConstant
    | AnyFloat
    | Compound
    | ValueType
    | Instruction
    | OpcodeSet
)
"""A type or an opcode is a value only as the argument of a condition or an operator."""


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

    def named_arguments(self) -> "Iterator[tuple[InstructionOperand, Takes]]":
        """Yields each name in this operand's value, with what it is taken for there.

        The test of a `GIIf` is left out.
        """
        if isinstance(self.value, Compound):
            for arg, takes in zip(self.value.args, self.value.signature, strict=True):
                if arg.name is not None:
                    yield arg, takes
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
