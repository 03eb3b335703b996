"""The control flow of a function: its graph, dominance and loops."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import networkx as nx

from gicomb.mir.function import Block, Function, Instruction
from gicomb.mir.operands import BlockRef, Register
from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

Graph: TypeAlias = "nx.DiGraph[int]"

ENTRY, EXIT = -1, -2
"""Every block lies between these two pseudo blocks, even one in an unreachable or endless cycle."""

_JUMPS = opcodes_with(Trait.JUMP)


class Loop(NamedTuple):
    header: int
    blocks: frozenset[int]
    entries: frozenset[int]
    """The blocks at which control enters the loop. A loop with several is irreducible."""


class Tree:
    """A dominator tree, numbered so that ancestry takes constant time."""

    def __init__(self, graph: Graph, root: int) -> None:
        found = nx.immediate_dominators(graph, root)
        tree: Graph = nx.DiGraph((up, node) for node, up in found.items() if node != root)
        self.children = tree.succ
        self._before = {node: n for n, node in enumerate(nx.dfs_preorder_nodes(tree, root))}
        self._after = {node: n for n, node in enumerate(nx.dfs_postorder_nodes(tree, root))}

    def dominates(self, a: int, b: int) -> bool:
        return self._before[a] <= self._before[b] and self._after[a] >= self._after[b]


class ControlFlow:
    """Raises `InputError` for an undefined block, and for a use that its def does not dominate."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.blocks: dict[int, Block] = {}
        for block in function.blocks:
            if self.blocks.setdefault(block.number, block) is not block:
                raise _error("mir-block", f"bb.{block.number} is defined twice", block.span)
        self.following = dict(pairwise(self.blocks))
        """The block after each in the text, which it may fall through to."""
        self.successors = {block.number: self._successors(block) for block in function.blocks}
        """The distinct successors of each real block, in the listed order."""
        self.order = self._reverse_postorder()
        """The blocks that control can reach, each before those that it dominates."""
        self._check_uses()

    def _successors(self, block: Block) -> list[int]:
        branches = []
        for instruction in block.instructions:
            targets = [self._need(number, instruction.span) for number in instruction.targets]
            branches += [] if instruction.is_phi else targets
        if block.successors is not None:
            branches = [self._need(number, block.span) for number, _ in block.successors]
        elif block.number in self.following and _falls_through(block):
            branches.append(self.following[block.number])
        return list(dict.fromkeys(branches))

    def _need(self, number: int, span: Span | None) -> int:
        if number not in self.blocks:
            raise _error("mir-block", f"there is no block bb.{number}", span)
        return number

    def _reverse_postorder(self) -> list[int]:
        if len(self.blocks) <= 1:
            return list(self.blocks)
        real: Graph = nx.DiGraph(
            {block: targets[::-1] for block, targets in self.successors.items()}
        )
        return list(nx.dfs_postorder_nodes(real, self.function.blocks[0].number))[::-1]

    @cached_property
    def graph(self) -> Graph:
        """The real blocks and edges, with `ENTRY` and `EXIT`."""
        graph: Graph = nx.DiGraph(self.successors)
        parts = nx.condensation(graph)
        graph.add_edge(ENTRY, self.order[0] if self.order else EXIT)
        reachable = set(self.order)
        for part in parts:
            members: set[int] = parts.nodes[part]["members"]
            if not parts.in_degree(part) and not members & reachable:
                graph.add_edge(ENTRY, min(members))
            if not parts.out_degree(part):
                graph.add_edge(max(members), EXIT)
        return graph

    @cached_property
    def dominators(self) -> Tree:
        """Edges from unreachable blocks to reachable ones are never taken, so they don't count."""
        reachable = {ENTRY, *self.order}
        live = nx.subgraph_view(
            self.graph, filter_edge=lambda a, b: a in reachable or b not in reachable
        )
        return Tree(nx.DiGraph(live), ENTRY)

    @cached_property
    def post_dominators(self) -> Tree:
        return Tree(self.graph.reverse(), EXIT)

    @cached_property
    def loops(self) -> list[Loop]:
        """The loops, outer ones first. Inner loops are the cycles that remain without a header."""
        if len(self.blocks) == 1 and not any(self.successors.values()):
            return []
        rank = {block: n for n, block in enumerate(dict.fromkeys([*self.order, *self.blocks]))}
        reachable = {ENTRY, *self.order}
        graph, loops, pending = self.graph, [], [set(self.blocks)]
        while pending:
            for cycle in nx.strongly_connected_components(graph.subgraph(pending.pop())):
                header = min(cycle, key=rank.__getitem__)
                if len(cycle) > 1 or graph.has_edge(header, header):
                    entries = {b for b in cycle if (graph.pred[b].keys() & reachable) - cycle}
                    loops.append(Loop(header, frozenset(cycle), frozenset({header, *entries})))
                    pending.append(cycle - {header})
        return loops

    def _check_uses(self) -> None:
        """As in LLVM, anything dominates a use that control cannot reach."""
        definitions, reachable = self.function.definitions, set(self.order)
        for block in self.function.blocks:
            for position, instruction in enumerate(block.instructions):
                self._check_defined_once(instruction)
                for name, at, before in _uses(instruction, block.number, position):
                    if name not in definitions:
                        message = f"nothing defines {name}"
                        raise _error("mir-dominance", message, instruction.span)
                    home, place = definitions[name]
                    if home.number == at:
                        holds = place < before
                    else:
                        holds = self.dominators.dominates(home.number, at)
                    if at in reachable and not holds:
                        message = f"the definition of {name} does not dominate this use"
                        note = Note("it is defined here", definitions[name].instruction.span)
                        raise _error("mir-dominance", message, instruction.span, note)

    def _check_defined_once(self, instruction: Instruction) -> None:
        names = [register.name for register in instruction.defs]
        for register in instruction.written:
            last = self.function.definitions.get(register.name)
            if last and (last.instruction is not instruction or names.count(register.name) > 1):
                note = Note("it is also defined here", instruction.span)
                message = f"{register.name} is defined twice"
                raise _error("mir-dominance", message, last.instruction.span, note)


def _uses(instruction: Instruction, block: int, position: int) -> Iterator[tuple[str, int, float]]:
    """Gives each register that is read, and where. A phi reads at the ends of its predecessors."""
    if instruction.is_phi:
        kinds = [type(operand) for operand in instruction.operands]
        if kinds != [Register, BlockRef] * (len(kinds) // 2):
            message = "each value of a phi needs a block after it"
            raise _error("mir-block", message, instruction.span)
        reads = [(register, source, float("inf")) for register, source in instruction.incoming]
    else:
        reads = [] if instruction.is_debug else [(r, block, position) for r in instruction.read]
    for register, at, before in reads:
        if register.is_virtual and "undef" not in register.flags:
            yield register.name, at, before


def _falls_through(block: Block) -> bool:
    """Whether control leaves a block that lists no successors for the next block.

    Only the target knows whether one of its own instructions ends a path. Such an instruction is
    taken to be a return, unless it names a block or has a result.
    """
    last = next((i for i in reversed(block.instructions) if not i.is_debug), None)
    if last is None or last.defs or last.opcode.startswith("G_"):
        return last is None or last.opcode not in _JUMPS
    return bool(last.targets)


def _error(code: str, message: str, span: Span | None, *notes: Note) -> InputError:
    return InputError(Diagnostic(code, message, span, notes))
