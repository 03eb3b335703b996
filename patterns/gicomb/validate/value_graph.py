"""A function as a graph of values, and the effects that it has.

Memory, and whether control reaches a point, are values too. Equal nodes are one object, so two
functions in one `Graph` share all that they compute in the same way.
"""

from collections.abc import Callable, Container, Hashable, Iterable
from enum import Enum, auto
from typing import NamedTuple

import attrs

from gicomb.mir.operands import Operand
from gicomb.target.llt import LLT

BOOL, BYTE = LLT(1), LLT(8)


class Kind(Enum):
    """Each comment gives the arguments."""

    INPUT = auto()  # any value or poison: a live-in, or what an effect gives
    ADDRESS = auto()  # of a symbol or a stack slot
    CARRIED = auto()  # a phi in a loop's header
    COMPUTE = auto()  # the registers of an instruction that has a model; `data` is an `Operation`
    OPAQUE = auto()  # the same, for one that has none
    RESULT = auto()  # an instruction with several; `data` says which
    PHI = auto()  # an edge, its value, the next edge, ...
    MEMORY = auto()  # any contents
    LOAD = auto()  # memory, address; `data` is an `Access`
    STORE = auto()  # memory, address, value; so is this one's
    ALWAYS = auto()
    MAYBE = auto()  # true or false, never poison: whether an effect lets control go on
    DECISION = auto()  # the condition of a branch, which must not be poison
    EDGE = auto()  # whether a point is reached, and a decision, which must equal `data`
    ANY = auto()  # the edges into a block


class Operation(NamedTuple):
    opcode: str
    operands: tuple[Operand | None, ...]
    """None stands for the next argument."""
    flags: tuple[str, ...]
    types: tuple[LLT | None, ...]
    name: Hashable = None
    """Tells apart instructions that look alike but choose for themselves, as two freezes do."""


class Access(NamedTuple):
    turn: int
    alignment: int
    """In bytes. At any other address, the access has undefined behaviour."""


@attrs.define(eq=False, repr=False)
class Node:
    number: int
    """Above those of its arguments."""
    kind: Kind
    type: LLT | None
    """None for memory, for a register with only a class, and for several results."""
    args: "tuple[Node, ...]"
    data: Hashable
    is_memory: bool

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
            is_memory = kind in (Kind.MEMORY, Kind.STORE) or (
                kind is Kind.PHI and args[1].is_memory
            )
            self._nodes[key] = Node(len(self._nodes), kind, type, args, data, is_memory)
        return self._nodes[key]


def cone(roots: Iterable[Node], inputs: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The roots and all that `inputs` leads to, each after its arguments."""
    pending = list(roots)
    found = set(pending)
    while pending:
        for node in inputs(pending.pop()):
            if node not in found:
                found.add(node)
                pending.append(node)
    return sorted(found, key=lambda node: node.number)


def within(
    roots: Iterable[Node], inputs: Callable[[Node], Iterable[Node]], depth: int, most: int = 400
) -> set[Node]:
    """The nodes that fewer than `depth` steps lead to. It stops early once it has `most`."""
    found: set[Node] = set()
    level = set(roots)
    while depth and level and len(found) < most:
        found |= level
        level = {node for user in level for node in inputs(user)} - found
        depth -= 1
    return found


def executed_with(roots: Iterable[Node], among: Container[Node]) -> list[Node]:
    """Nodes that have run whenever the roots have: a phi does not say which of its values has."""

    def inputs(node: Node) -> Iterable[Node]:
        if node not in among or node.kind in (Kind.PHI, Kind.ANY, Kind.EDGE):
            return ()
        return node.args

    return cone(roots, inputs)


class Effect(NamedTuple):
    """Something that the world outside sees: a call, a return, the start of a loop's iteration."""

    shape: Hashable
    """All of it but the values."""
    turn: int | None
    """Along any path, each effect has a later turn than the one before. None for the last."""
    guard: Node
    """Whether control reaches it."""
    args: dict[str, Node]
    """By what to call each in a report."""
    block: int
    text: str
    volatile: Hashable = None
    """For a volatile access: whether it loads or stores, and how much."""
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
    """What a phi in a loop's header takes."""

    name: str
    header: int
    first: Node
    later: list[Node]
    fixed: list[Node]
    """The values from before the loop that `later` is made from. No iteration changes them."""


@attrs.define
class Behaviour:
    effects: list[Effect] = attrs.Factory(list)
    hazards: list[Hazard] = attrs.Factory(list)
    named: dict[Hashable, Node] = attrs.Factory(dict)
    """Registers, edges and the like, by names that a rewrite tends to keep."""
    blocks: dict[Node, int] = attrs.Factory(dict)
    """All its nodes, each with the first block that has it."""
    carried: dict[Node, Carried] = attrs.Factory(dict)
    turns: dict[int, int] = attrs.Factory(dict)
    """The turn at the start of each block."""
    loops: dict[int, int] = attrs.Factory(dict)
    """The header of the innermost loop around each block that is in one."""
    restricted: dict[Node, str] = attrs.Factory(dict)
    """Nodes of which LLVM may know more than the model does, each with a description."""
