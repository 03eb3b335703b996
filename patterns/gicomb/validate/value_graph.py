"""A function as a graph of values, and the effects that it has.

Memory, and whether control reaches a point, are values too. Equal nodes are one object, so two
functions in one `Graph` share all that they compute in the same way.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from enum import Enum, auto
from math import inf
from typing import NamedTuple, TypeVar

import attrs

from gicomb.mir.operands import Operand
from gicomb.target.llt import LLT
from gicomb.target.llt import Kind as TypeKind
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

T = TypeVar("T")

_UNDEFINED = opcodes_with(Trait.UNDEFINED)
BOOL, BYTE = LLT(1), LLT(8)
MEMORY_LABEL = "memory"
"""Memory has this key among the arguments of an effect."""


class Kind(Enum):
    """What a node stands for. The comment on each kind lists its arguments, if it has any."""

    INPUT = auto()  # Any value or poison: a live-in, or the result of an effect.
    ADDRESS = auto()  # The address of a symbol or a stack slot.
    CARRIED = auto()  # A phi in a loop's header.
    COMPUTE = auto()  # An `Operation` that has a model, on the registers that it reads.
    OPAQUE = auto()  # An `Operation` that has no model, on the registers that it reads.
    RESULT = auto()  # Result number `data` of an instruction that has several.
    PHI = auto()  # A choice by control flow: an edge, its value, the next edge, and so on.
    MEMORY = auto()  # Memory with unknown contents.
    LOAD = auto()  # An `Access` that reads: memory, address.
    STORE = auto()  # The memory after an `Access` that writes: memory, address, value.
    ALWAYS = auto()  # True: the function's entry is reached.
    MAYBE = auto()  # Whether control goes on after an effect. It is unknown, but never poison.
    DECISION = auto()  # A branch's condition as true or false. Poison is undefined behaviour.
    EDGE = auto()  # Whether a point is reached and its decision equals `data`: point, decision.
    ANY = auto()  # Whether any of the edges into a block is taken.


class Operation(NamedTuple):
    opcode: str
    operands: tuple[Operand | None, ...]
    """Each register is None here, and is the next of the node's arguments."""
    flags: tuple[str, ...]
    types: tuple[LLT | None, ...]
    name: Hashable = None
    """This separates equal instructions that may give different values, such as two freezes."""
    kinds: tuple[TypeKind, ...] = ()
    """The kinds of the results and then of the arguments, if they affect what is computed."""


class Access(NamedTuple):
    turn: int
    alignment: int
    """The alignment in bytes. A misaligned access has undefined behaviour."""


@attrs.define(eq=False, repr=False)
class Node:
    number: int
    """A node's number is higher than those of its arguments."""
    kind: Kind
    type: LLT | None
    """This is None for memory, for a register with only a class, and for several results.

    A value is just its bits, so its type has no kind. An `Operation` says how it reads them.
    """
    args: "tuple[Node, ...]"
    data: Hashable
    is_memory: bool
    is_constant: bool
    may_vary: bool = False
    """Whether the node is made from undefined bits with no freeze, so that its uses may differ."""

    @property
    def is_freeze(self) -> bool:
        return self.kind is Kind.COMPUTE and self.operation.opcode == "G_FREEZE"

    @property
    def operation(self) -> Operation:
        assert isinstance(self.data, Operation)
        return self.data

    def __repr__(self) -> str:
        return f"{self.kind.name.lower()}{self.number}"


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}

    def node(self, kind: Kind, type: LLT | None, *args: Node, data: Hashable = None) -> Node:
        key = kind, type, args, data
        if key not in self._nodes:
            is_memory = args[1].is_memory if kind is Kind.PHI else kind in (Kind.MEMORY, Kind.STORE)
            is_constant = kind in (Kind.COMPUTE, Kind.ALWAYS) and all(a.is_constant for a in args)
            node = self._nodes[key] = Node(len(self._nodes), *key, is_memory, is_constant)
            is_undefined = kind is Kind.COMPUTE and node.operation.opcode in _UNDEFINED
            node.may_vary = is_undefined or (not node.is_freeze and any(a.may_vary for a in args))
        return self._nodes[key]


def cone(roots: Iterable[Node], inputs: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Gives the roots and all that `inputs` leads to from them, in topological order."""
    return sorted(within(roots, inputs, inf, inf), key=lambda node: node.number)


def within(
    roots: Iterable[T], inputs: Callable[[T], Iterable[T]], depth: float, most: float = 400
) -> set[T]:
    """Gives the nodes fewer than `depth` steps from the roots, or stops once it has `most`."""
    found, level = set[T](), set(roots)
    while depth and level and len(found) < most:
        found |= level
        level = {node for user in level for node in inputs(user)} - found
        depth -= 1
    return found


def executed_with(roots: Iterable[Node], among: Container[Node]) -> list[Node]:
    """Gives nodes that have run whenever the roots have. The search stops at phis and edges."""
    stops = Kind.PHI, Kind.ANY, Kind.EDGE
    return cone(roots, lambda node: node.args if node in among and node.kind not in stops else ())


class Effect(NamedTuple):
    """An observable event, such as a call, a return or the start of a loop's iteration."""

    shape: Hashable
    """All that identifies the effect, apart from the values of its arguments."""
    turn: int | None
    """Turns order the effects along every path. An effect that ends a path has None."""
    guard: Node
    """The node that says whether control reaches the effect."""
    args: dict[str, Node]
    """The values that the effect observes, by their labels in a report."""
    block: int
    text: str
    volatile: Hashable = None
    """A volatile access has its direction and its size here."""
    is_loop_edge: bool = False

    @property
    def key(self) -> Hashable:
        return self.shape, self.turn


class Hazard(NamedTuple):
    """A node that may have undefined behaviour."""

    node: Node
    guard: Node
    text: str


class Carried(NamedTuple):
    """The values of a phi in a loop's header: the one on entry, and those of its back edges."""

    header: int
    first: Node
    later: list[Node]
    fixed: list[Node]
    """The values from before the loop that `later` is made from. No iteration changes them."""


@attrs.define
class Behaviour:
    """The translation of one function."""

    types: Mapping[str, LLT]
    """The types of the registers, as the function has them."""
    effects: list[Effect] = attrs.Factory(list)
    hazards: list[Hazard] = attrs.Factory(list)
    named: dict[Hashable, Node] = attrs.Factory(dict)
    """The nodes of registers, edges and the like, under names that a rewrite tends to keep."""
    loaded: dict[Node, str] = attrs.Factory(dict)
    """The value in memory of each extending load, with the register that it is loaded into."""
    blocks: dict[Node, int] = attrs.Factory(dict)
    """All the function's nodes, each with the first block that has it."""
    carried: dict[Node, Carried] = attrs.Factory(dict)
    turns: dict[int, int] = attrs.Factory(dict)
    """The turn at the start of each block."""
    loops: dict[int, int] = attrs.Factory(dict)
    """The header of the innermost loop around each block that is in one."""
    restricted: dict[Node, str] = attrs.Factory(dict)
    """The nodes about which LLVM may know more than the model does, each with a description."""
