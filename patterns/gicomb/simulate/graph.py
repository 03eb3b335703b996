"""Instructions as a graph that may leave things open, and so stands for a set of inputs."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from gicomb.matcher.checks import Check, Folds
from gicomb.matcher.values import Operand, Path
from gicomb.rules.operands import AnyConstant, ComparePredicate, FloatLiteral
from gicomb.target.instructions import Instruction, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT
from gicomb.target.opcodes import opcodes_with
from gicomb.target.requirements import NEWEST
from gicomb.target.rows import Trait

if TYPE_CHECKING:
    from gicomb.simulate.facts import Fact


class Lanes(NamedTuple):
    """A shuffle's mask, or a vector of constants that are not all the same."""

    numbers: tuple[int, ...]


Literal: TypeAlias = int | AnyConstant | FloatLiteral | Lanes | ComparePredicate | str
"""The value of a constant operand. A string is an intrinsic's ID."""

SOME_CONSTANT = AnyConstant()
SOME_FLOAT = FloatLiteral("any")
NAN = FloatLiteral("nan")
_INTRINSIC_ID = Slot("id", SlotKind.OTHER)
_PLAIN_IMMEDIATE = LLT(64)
_LOOKED_THROUGH = ("COPY", *opcodes_with(Trait.HINT))


class Conflict(Exception):
    """No input was found that has all that is asked of it. That does not prove that none has."""


def _allows(wide: Literal | None, narrow: Literal | None) -> bool:
    if wide is SOME_CONSTANT and isinstance(narrow, int | Lanes):
        return True
    return wide in (None, narrow) or (wide is SOME_FLOAT and isinstance(narrow, FloatLiteral))


class _Part:
    """A member of a union-find set: after two parts are merged, one stands for both."""

    __slots__ = ("_merged",)
    _merged: Self | None

    def find(self) -> Self:
        while self._merged:
            self = self._merged
        return self


class Type(_Part):
    __slots__ = ("llt", "shapes")

    def __init__(self, llt: LLT | None = None) -> None:
        self._merged, self.llt, self.shapes = None, llt, llt.shape if llt else ANY_SHAPE

    def narrow(self, llt: LLT | None, shapes: int = ANY_SHAPE) -> None:
        self.shapes &= shapes & (llt.shape if llt else ANY_SHAPE)
        if not self.shapes or (llt and self.llt and llt != self.llt):
            raise Conflict
        self.llt = self.llt or llt

    def merge(self, other: "Type") -> None:
        if other is not self:
            other._merged = self
            self.narrow(other.llt, other.shapes)


class Value(_Part):
    """A register, or what any other operand holds."""

    __slots__ = ("_source", "_type", "is_register", "literal")

    def __init__(self, llt: LLT | None = None, literal: Literal | None = None) -> None:
        self._merged, self._type, self.literal = None, Type(llt), literal
        self._source: Node | None = None
        self.is_register = False
        """Whether the value is known to be a register with a type."""

    @property
    def type(self) -> Type:
        return self._type.find()

    @property
    def source(self) -> "Node | None":
        """The instruction that defines the value."""
        return None if self._source is None else self._source.find()

    def fix(self, literal: Literal | None) -> None:
        if _allows(self.literal, literal):
            self.literal = literal
        elif not _allows(literal, self.literal):
            raise Conflict

    def merge(self, other: "Value") -> None:
        if other is self:
            return
        other._merged = self
        self.type.merge(other.type)
        self.fix(other.literal)
        self.is_register |= other.is_register
        if self.source and other.source:
            unify(self.source, other.source)
        self._source = self.source or other.source


class Node(_Part):
    """An instruction. Where its operand count is open, it has the fewest that it may."""

    __slots__ = ("_operands", "cleared", "defs", "flags", "instruction", "most", "opcode", "slots")

    def __init__(
        self, opcode: str, instruction: Instruction | None, operands: list[Value], defs: int
    ) -> None:
        self._merged, self.opcode, self._operands, self.defs = None, opcode, operands, defs
        self.instruction = instruction
        """The signature, which is None for an instruction that only stands for a literal."""
        self.slots = instruction.slots(len(operands)) if instruction else ()
        if instruction and instruction.intrinsic:
            self.slots = (*instruction.defs, _INTRINSIC_ID, *instruction.uses)
        self.most: int | None = len(operands)
        self.flags: frozenset[str] = frozenset()
        self.cleared: frozenset[str] = frozenset()
        if instruction and instruction.checked:
            self._tie_types(instruction)

    def defining(self) -> Self:
        """Makes this instruction the source of its results."""
        for value in self.results:
            value._source = self
        return self

    def __len__(self) -> int:
        return len(self._operands)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, position: int) -> Value:
        return self._operands[position].find()

    def __iter__(self) -> Iterator[Value]:
        return (value.find() for value in self._operands)

    @property
    def results(self) -> list[Value]:
        return [value.find() for value in self._operands[: self.defs]]

    @property
    def uses(self) -> list[Value]:
        return [value.find() for value in self._operands[self.defs :]]

    def replace(self, position: int, value: Value) -> None:
        self._operands[position] = value

    def _tie_types(self, instruction: Instruction) -> None:
        """Gives the operands the types that the opcode requires."""
        by_index: dict[int, Value] = {}
        for value, slot in zip(self, self.slots, strict=True):
            if slot.kind is SlotKind.IMMEDIATE:
                value.type.narrow(_PLAIN_IMMEDIATE)
            # A copy may be of a physical register, and so of no type.
            elif self.opcode != "COPY":
                value.is_register |= slot.kind is SlotKind.REGISTER
                if slot.type or slot.shapes != ANY_SHAPE:
                    value.type.narrow(slot.type, slot.shapes)
                if slot.type_index is not None:
                    by_index.setdefault(slot.type_index, value).type.merge(value.type)
        for relation, index, _, _, releases in instruction.row.verifier:
            if relation.shapes and index in by_index and NEWEST in releases:
                by_index[index].type.narrow(None, relation.shapes)


class Test(NamedTuple):
    """A check or guard that a graph's shape does not show, and the root that it is about."""

    check: Check | Folds
    root: Node


class Question(NamedTuple):
    """Something that only the target, an analysis or the rest of the function can tell."""

    name: str
    """The name of the row that asks it, or else what it is about."""
    args: tuple[object, ...] = ()


class Graph:
    def __init__(self, root: Node, extended_llt: bool = False) -> None:
        self._root = root
        self.extended_llt = extended_llt
        """Whether types have kinds. The graph then stands for inputs in which each number has one,
        so that `i32` and `f32` exclude each other."""
        self.tests: list[Test] = []
        self.facts: list[Fact] = []
        """The conditions that hold of the values of a sketch, in every lane."""
        self.given: Collection[Check] = ()
        """The checks that hold at the root of every input of an open graph."""
        self.program: list[Node] | None = None
        """All the instructions in order, or None while anything is left open."""
        self.outputs: list[Value] = []
        """The values that the rest of the function uses, each as often as it does."""
        self.is_choosing = False
        """Whether the graph has its program, and its constants and answers are being chosen."""
        self.assumed: dict[Question, Any] = {}
        """The answers that a closed graph is taken to get."""
        self.asked: set[object] = set()
        """The conditions for which known bits were assumed. Those decide no other condition."""

    @property
    def root(self) -> Node:
        return self._root.find()


def add_flags(node: Node, wanted: frozenset[str], cleared: frozenset[str]) -> None:
    node.flags |= wanted
    node.cleared |= cleared
    if node.flags & node.cleared:
        raise Conflict


def unify(a: Node, b: Node) -> None:
    """Narrows both graphs to the inputs in which these two are one instruction."""
    if a is b:
        return
    if len(a) < len(b):
        a, b = b, a
    if a.opcode != b.opcode or (b.most is not None and b.most < len(a)):
        raise Conflict
    if a.defs != b.defs and not a.opcode.startswith("G_INTRINSIC"):
        raise Conflict
    b._merged = a
    a.most = min((most for most in (a.most, b.most) if most is not None), default=None)
    add_flags(a, b.flags, b.cleared)
    for position in range(len(b)):
        a[position].merge(b[position])


def past_copies(value: Value, graph: Graph | None = None) -> Value:
    """Looks through copies and hints, as a matcher does. An open graph is taken as it stands."""
    while graph and graph.program is not None and (source := value.source):
        if source.opcode not in _LOOKED_THROUGH:
            break
        value = source[1]
    return value


def node_at(root: Node, path: Path, graph: Graph | None = None) -> Node | None:
    """Finds an instruction that the graph may lack."""
    node: Node | None = root
    for position in path:
        if node is None or position >= len(node):
            return None
        node = past_copies(node[position], graph).source
    return node


def matched_at(root: Node, path: Path, graph: Graph | None = None) -> Node:
    """Finds an instruction that a candidate's earlier checks have shown to exist."""
    node = node_at(root, path, graph) if path else root
    assert node is not None
    return node


def value_at(root: Node, operand: Operand, graph: Graph | None = None) -> Value | None:
    """Finds an operand that the graph may lack."""
    node = node_at(root, operand.instruction, graph)
    return node[operand.position] if node and operand.position < len(node) else None
