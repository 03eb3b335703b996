"""Translates a function's blocks, phis and branches into nodes and effects.

Each loop is cut at its header. There the phis and memory are unknown, and each edge into the header
is an effect that observes their next values. So one pass over the blocks stands for any
iteration.
"""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Block
from gicomb.smt.machine import Unsupported
from gicomb.target.llt import LLT
from gicomb.validate import value_graph
from gicomb.validate.environment import Environment
from gicomb.validate.loop_phis import DEPTH
from gicomb.validate.translate_instructions import InstructionTranslator
from gicomb.validate.value_graph import BOOL, MEMORY_LABEL, Carried, Effect, Graph, Kind, Node

_CONTROL = (Kind.ALWAYS, Kind.MAYBE, Kind.DECISION, Kind.EDGE, Kind.ANY)


class Widening(NamedTuple):
    """A guess that a new phi always holds an extension of an old one. The loop's edges check it."""

    opcode: str
    phi: str
    narrow: LLT
    wide: LLT


Phis = dict[str, Widening | None]


class _State(NamedTuple):
    guard: Node
    memory: Node
    turn: int


class FunctionTranslator(InstructionTranslator):
    """Each edge into a loop observes those of the loop's phis that are in `phis`."""

    def __init__(
        self, graph: Graph, flow: ControlFlow, environment: Environment, phis: Phis
    ) -> None:
        if any(len(loop.entries) > 1 and loop.header in flow.order for loop in flow.loops):
            raise Unsupported("a loop has several entries")
        super().__init__(graph, flow, environment)
        self.flow, self.phis = flow, phis
        self.edges: dict[int, dict[int, _State]] = {block: {} for block in flow.blocks}
        """For each block, the state on the edge from each predecessor that has been translated."""

    def run(self, turns: Mapping[int, int]) -> value_graph.Behaviour:
        """No block starts before its turn in `turns`, which keeps two functions in step."""
        for block in map(self.flow.blocks.__getitem__, self.flow.order):
            self._enter(block, turns.get(block.number, 0))
            self._leave(block, self._instructions(block))
        for node, carried in self.made.carried.items():
            carried.fixed.extend(() if node.is_memory else self._fixed(carried))
        return self.made

    def _fixed(self, carried: Carried) -> list[Node]:
        def is_fixed(node: Node) -> bool:
            home = self.made.blocks[node]
            return home != carried.header and self.flow.dominators.dominates(home, carried.header)

        near = value_graph.within(carried.later, lambda n: () if is_fixed(n) else n.args, DEPTH + 1)
        values = (n for n in near if n.type and n.kind not in _CONTROL and is_fixed(n))
        return sorted(values, key=lambda node: node.number)

    def _enter(self, block: Block, least_turn: int) -> None:
        self.block, self.copied = block.number, None
        edges = dict(sorted(self.edges[block.number].items()))
        if edges:
            self.guard = self.name("reached", self._any([state.guard for state in edges.values()]))
            memory = self._phi((state.guard, state.memory) for state in edges.values())
            self.memory = self.name("memory", memory)
            self.turn = max(state.turn for state in edges.values())
        self.turn = self.made.turns[block.number] = max(self.turn, least_turn)
        merged = {
            phi.defs[0].name: self._phi(
                (edges[source].guard, self.read(register, (phi.defs[0].name, source)))
                for register, source in sorted(phi.incoming, key=lambda pair: pair[1])
                if source in edges
            )
            for phi in block.instructions
            if phi.is_phi
        }
        if self.made.loops.get(block.number) == block.number:  # The block heads a loop.
            self._iterate(block.number, merged, self.guard, self.turn)
            entered = Carried(block.number, self.memory, [], [])
            self.memory = self.node(Kind.MEMORY, None, data=("loop", block.number))
            self.made.carried[self.memory] = entered
            self.turn += 1
            for name, first in merged.items():
                if wider := self.phis.get(name):
                    old = self.node(Kind.CARRIED, wider.narrow, data=(wider.phi, block.number))
                    merged[name] = self.compute(wider.opcode, wider.wide, old, name=name)
                else:
                    merged[name] = self.node(Kind.CARRIED, first.type, data=(name, block.number))
                    self.made.carried[merged[name]] = Carried(block.number, first, [], [])
        self.made.named.update(merged.items())

    def _any(self, guards: list[Node]) -> Node:
        return guards[0] if len(guards) == 1 else self.node(Kind.ANY, BOOL, *guards)

    def _phi(self, choices: Iterable[tuple[Node, Node]]) -> Node:
        pairs = list(choices)
        if not pairs:
            raise Unsupported("a phi has no value for the way into its block")
        if len({value for _, value in pairs}) == 1:
            return pairs[0][1]
        return self.node(Kind.PHI, pairs[0][1].type, *chain.from_iterable(pairs))

    def _iterate(self, header: int, values: dict[str, Node], guard: Node, turn: int | None) -> None:
        args = {name: value for name, value in values.items() if name in self.phis}
        for name, widening in self.phis.items():
            if widening and name not in values and widening.phi in values:
                args[name] = self.compute(widening.opcode, widening.wide, values[widening.phi])
        text = f"the jump to the loop at bb.{header}"
        args[MEMORY_LABEL] = self.memory
        effect = Effect(("loop", header), turn, guard, args, self.block, text, is_loop_edge=True)
        self.made.effects.append(effect)

    def _instructions(self, block: Block) -> list[tuple[int, Node]]:
        """Translates a block's code. Gives each successor with the condition of going there."""
        code = [i for i in block.instructions if not i.is_phi and not i.is_debug]
        branches = [i for i in code if i.opcode in ("G_BR", "G_BRCOND")]
        successors = self.flow.successors[block.number]
        if any(a is not b for a, b in zip(branches[::-1], code[::-1], strict=False)):
            raise Unsupported(f"in bb.{block.number}, another instruction follows a generic branch")
        others = code[: len(code) - len(branches)]
        for instruction in others:
            self.translate(instruction, instruction is code[-1] and not successors)
        if not successors:
            self.effect("exit", {MEMORY_LABEL: self.memory}, f"the end of bb.{block.number}", True)

        # An opaque instruction may jump to a block that it names, or unwind to a landing pad.
        named = {number for instruction in others for number in instruction.targets}
        is_indirect = bool(others) and not branches and len(successors) > 1
        jumps = [
            (number, self.fork_unknown(("goes to", number)))
            for number in sorted(successors)
            if (number in named or is_indirect or self.flow.blocks[number].is_landing_pad)
            and (branches or number != max(successors))
        ]
        for branch in branches:
            if branch.opcode == "G_BR":
                return [*jumps, (branch.targets[0], self.guard)]
            condition = self.read(branch.read[0], ("branch", self.block, len(jumps)))
            decision = self.name("decision", self.node(Kind.DECISION, BOOL, condition))
            self.hazard(decision, branch)
            jumps.append((branch.targets[0], self.fork(decision)))
        rest = self.flow.following.get(block.number) if branches else max(successors, default=None)
        if rest is None or rest not in successors:
            if branches:
                raise Unsupported(f"control may fall off the end of bb.{block.number}")
            return jumps
        return [*jumps, (rest, self.guard)]

    def _leave(self, block: Block, jumps: list[tuple[int, Node]]) -> None:
        successors = self.flow.successors[block.number]
        if any(target not in successors for target, _ in jumps):
            raise Unsupported(f"bb.{block.number} branches to a block that it does not list")
        for target in successors:
            never = self.node(Kind.EDGE, BOOL, self.always, self.always, data=False)
            guard = self._any([guard for number, guard in jumps if number == target] or [never])
            self.made.named["edge", block.number, target] = guard
            if target not in self.made.turns:
                self.edges[target][block.number] = _State(guard, self.memory, self.turn)
                continue
            values = {}
            for phi in (i for i in self.flow.blocks[target].instructions if i.is_phi):
                name = phi.defs[0].name
                for register, source in phi.incoming:
                    if source == block.number:
                        values[name] = self.read(register, (name, source))
                        if carried := self.made.carried.get(self.made.named[name]):
                            carried.later.append(values[name])
            memory = self.node(Kind.MEMORY, None, data=("loop", target))
            self.made.carried[memory].later.append(self.memory)
            self._iterate(target, values, guard, None)
