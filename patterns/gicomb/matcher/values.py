"""How checks and actions refer to matched instructions, operands, types and constants.

These are tuples, which are equal whatever their classes if their fields are. So no two classes here
or in `actions.py` may have fields that can be equal. A class that would is written with attrs.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from gicomb.rules.builtin_rows import Operator, Reads, TypeOperator
from gicomb.rules.builtins import CONSTANT_OPERATORS, TYPE_OPERATORS
from gicomb.rules.integers import INVERSES
from gicomb.rules.operands import ComparePredicate, dag_text
from gicomb.rules.rule import Derivation
from gicomb.source.files import Span
from gicomb.tablegen.values import text_span
from gicomb.target.flags import FLOAT_PREDICATES
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT

if TYPE_CHECKING:
    from gicomb.matcher.checks import Check

Path: TypeAlias = tuple[int, ...]
"""A matched instruction: the operands whose defs lead to it from the root, ignoring copies.

It depends on no rule's names, so rules that look at the same instruction call it the same.
"""

ROOT: Path = ()


class Operand(NamedTuple):
    instruction: Path
    position: int
    """The index for `MachineInstr::getOperand`. After a pack, it counts from the end: -1."""

    @property
    def definition(self) -> Path:
        return (*self.instruction, self.position)

    def __str__(self) -> str:
        return f"{describe_path(self.instruction)}.{'last' if self.position < 0 else self.position}"


class Pack(NamedTuple):
    """The operands from `start` on: to the end, or, for a pack of results, to the last result."""

    instruction: Path
    start: int
    are_defs: bool

    @property
    def first(self) -> Operand:
        return Operand(self.instruction, self.start)

    def __str__(self) -> str:
        return f"{self.first}..."


class Element(NamedTuple):
    """One operand of a pack. A check has shown that the index is in range.

    The index is unsigned, and is computed at the width that `widths_of` gives.
    """

    pack: Pack
    at: "Constant"

    def __str__(self) -> str:
        return f"{self.pack}[{self.at}]"


class Temp(NamedTuple):
    """A register that a rewrite makes."""

    number: int

    def __str__(self) -> str:
        return f"%{self.number}"


class TempPack(NamedTuple):
    """All the registers that a `ForEach` has made as `temp`, one for each element of `pack`."""

    temp: Temp
    pack: Pack

    def __str__(self) -> str:
        return f"{self.temp}..."


class Chosen(NamedTuple):
    """An opcode that follows from that of a matched instruction."""

    source: Path
    table: tuple[tuple[Instruction, Instruction], ...]
    """Each opcode that the matched instruction may have, with the one that follows from it."""

    def __str__(self) -> str:
        if all(matched == result for matched, result in self.table):
            return f"opcode({describe_path(self.source)})"
        pairs = ", ".join(f"{matched.name}: {result.name}" for matched, result in self.table)
        return f"opcode({describe_path(self.source)}; {pairs})"


class PredicateFrom(NamedTuple):
    """The predicate of a matched comparison, perhaps inverted, swapped or both."""

    operand: Operand
    is_float: bool
    inverted: bool = False
    swapped: bool = False

    def applied_to(self, matched: ComparePredicate) -> ComparePredicate:
        """Gives the predicate that this stands for, if the operand holds `matched`."""
        name = matched.name
        if self.swapped and name[1:] in ("gt", "ge", "lt", "le"):
            name = name[0] + {"g": "l", "l": "g"}[name[1]] + name[2]
        if self.inverted and self.is_float:
            name = FLOAT_PREDICATES[~FLOAT_PREDICATES.index(name)]
        elif self.inverted:
            name = INVERSES[name]
        return ComparePredicate(self.is_float, name)

    def __str__(self) -> str:
        text = f"swapped({self.operand})" if self.swapped else str(self.operand)
        return f"inverse({text})" if self.inverted else text


class TypeFrom(NamedTuple):
    operand: Operand
    how: Derivation = "same"

    def __str__(self) -> str:
        return f"{'type' if self.how == 'same' else self.how}({self.operand})"


class ComputedType(NamedTuple):
    """A type operator applied to its operands. A `TypeExists` check has shown that it gives one."""

    operator: str
    source: "Type | None" = None
    amount: "Constant | None" = None
    """This is unsigned, and is computed at the width that `widths_of` gives."""

    @property
    def row(self) -> TypeOperator:
        return TYPE_OPERATORS[self.operator]

    def __str__(self) -> str:
        return dag_text(self.operator, (x for x in (self.source, self.amount) if x is not None))


Type: TypeAlias = LLT | TypeFrom | ComputedType


class Computed(NamedTuple):
    """An operator applied to constants, at the width of the place that the expression stands in.

    An operand's value is zero-extended or truncated to that width, and a literal is sign-extended.
    The operator's row says what it computes, and whether it reads its operand at another width.
    """

    operator: str
    args: "tuple[Constant, ...]"

    @property
    def row(self) -> Operator:
        return CONSTANT_OPERATORS[self.operator]

    def __str__(self) -> str:
        return dag_text(self.operator, self.args)


class Measure(NamedTuple):
    """An operator that reads only a type, such as `GIWidthOf`, on one that no register has."""

    operator: str
    type: Type

    @property
    def row(self) -> Operator:
        return CONSTANT_OPERATORS[self.operator]

    def __str__(self) -> str:
        return dag_text(self.operator, (self.type,))


class Length(NamedTuple):
    """The number of operands in a pack."""

    pack: Pack

    def __str__(self) -> str:
        return f"length({self.pack})"


class LaneOf(NamedTuple):
    """One lane of a constant, or one entry of a mask. The index is read as an `Element`'s is."""

    operand: Operand
    at: "Constant"

    def __str__(self) -> str:
        return f"{self.operand}[{self.at}]"


class Choice(NamedTuple):
    """`then` if all the checks hold, and `otherwise` if not. They test only constants and types."""

    checks: "tuple[Check, ...]"
    then: "Constant"
    otherwise: "Constant"

    def __str__(self) -> str:
        from gicomb.matcher.describe import describe_checks

        return f"({self.then} if {describe_checks(self.checks)} else {self.otherwise})"


Constant: TypeAlias = int | Operand | Computed | Measure | Length | LaneOf | Choice
"""An integer: a literal, the value of a matched constant or immediate, or one computed.

An entry of a shuffle's mask is an immediate of 64 bits. A mask, or a constant whose lanes may
differ, is read only by a `LaneOf` or where something that lists it gives the lane.
"""


class Local(NamedTuple):
    """An instruction or match data that a `${name}` stands for."""

    kind: Literal["instruction", "data", "built"]
    key: Path | str | int
    """The instruction, the name of the match data, or the position among the built instructions."""


class Code(NamedTuple):
    """The user's C++, with each `${name}` resolved for one candidate."""

    pieces: tuple[str | Operand | Pack | Temp | Local, ...]
    span: Span


def verbatim(text: str, otherwise: Span) -> Code:
    """Makes code of a record's string, which has no `${name}`. Its span is where it is written."""
    return Code((str(text),), text_span(text, 0, len(text)) or otherwise)


def operand_leading_to(path: Path) -> Operand:
    return Operand(path[:-1], path[-1])


def describe_path(path: Path) -> str:
    """Returns `root`, or for example `def(root.2)` for the def of the root's operand 2."""
    return f"def({operand_leading_to(path)})" if path else "root"


OF_TYPES = (Reads.NAMED_WIDTH, Reads.NAMED_TYPE, Reads.ACCESS)
"""The ways to read a name that give a number which has nothing to do with its value."""


def operands_in(constant: Constant) -> Iterator[Operand]:
    """Yields the names of a constant: the operands whose widths bear on its own."""
    return (leaf for leaf in leaves_of(constant) if isinstance(leaf, Operand))


def leaves_of(constant: Constant, *apart_from: Reads) -> Iterator[int | Operand]:
    """Yields the literals and operands of a constant, except those that are read in some ways.

    An index, a type and the checks of a `Choice` have widths of their own, and are left out.
    """
    match constant:
        case int() | Operand():
            yield constant
        case Computed(_, args) if constant.row.reads not in apart_from:
            for arg in args:
                yield from leaves_of(arg, *apart_from)
        case LaneOf(operand):
            yield operand
        case Choice(_, then, otherwise):
            yield from leaves_of(then, *apart_from)
            yield from leaves_of(otherwise, *apart_from)


def widths_of(*constants: Constant) -> tuple[Operand, ...]:
    """Gives the operands at the widest of which an index, an amount or a comparison is computed.

    There are none if only literals and types are read. The width is then 64 bits.
    """
    values = (leaf for each in constants for leaf in leaves_of(each, *OF_TYPES))
    if not any(isinstance(leaf, Operand) for leaf in values):
        return ()
    return tuple(dict.fromkeys(name for each in constants for name in operands_in(each)))
