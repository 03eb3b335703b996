"""Translates a function before and after its rewrite into one graph, and pairs their effects."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from gicomb.mir.flow import ControlFlow
from gicomb.smt.machine import Unsupported
from gicomb.target.llt import LLT
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait
from gicomb.validate.environment import Environment
from gicomb.validate.translate_blocks import FunctionTranslator, Widening
from gicomb.validate.value_graph import Effect, Graph, Hazard, Node

_EXTENSIONS = {*opcodes_with(Trait.EXTENDS)} - {*opcodes_with(Trait.LOAD)}


class Unproved(NamedTuple):
    """The effects and hazards that have not been proved right."""

    old: list[Effect]
    new: list[Effect]
    hazards: list[Hazard]
    """Only the new code's hazards need a proof."""


class Pair:
    """Raises `Unsupported` unless the two functions can be compared effect by effect."""

    def __init__(self, before: ControlFlow, after: ControlFlow, environment: Environment) -> None:
        self.environment = environment
        graph, phis = Graph(), _phis(before, after)
        self.old = FunctionTranslator(graph, before, environment, phis).run({})
        self.new = FunctionTranslator(graph, after, environment, phis).run(self.old.turns)
        self.registers = {
            node: name for name, node in reversed(self.old.named.items()) if isinstance(name, str)
        }
        self.matched: list[tuple[Effect, Effect]] = []
        self.unmatched = Unproved([], [], [])
        """The effects of blocks that only one side can reach."""
        self.volatile_change: tuple[Effect | None, Effect | None] | None = None
        """The first place at which the volatile accesses differ, if nothing else does."""
        self._match_effects()

    def is_shared(self, node: Node) -> bool:
        return node in self.old.blocks and node in self.new.blocks

    def _match_effects(self) -> None:
        olds, news = (
            {block: list(run) for block, run in groupby(side.effects, lambda effect: effect.block)}
            for side in (self.old, self.new)
        )
        for block in olds | news:
            old, new = olds.get(block, []), news.get(block, [])
            if block not in self.old.turns or block not in self.new.turns:
                self.unmatched.old.extend(old)
                self.unmatched.new.extend(new)
                continue
            for a, b in zip_longest(old, new):
                if a and b and a.key == b.key:
                    self.matched.append((a, b))
                    continue
                others = [[e.shape for e in side if not e.volatile] for side in (old, new)]
                if others[0] == others[1] and (a and a.volatile) != (b and b.volatile):
                    self.volatile_change = a, b
                    return
                changed = a if a and all(a.shape != e.shape for e in new) else b or a
                raise Unsupported(f"the rewrite changes an opaque effect: {changed.text}")


def _phis(before: ControlFlow, after: ControlFlow) -> dict[str, Widening | None]:
    """Gives the new code's loop phis. Each must be an old phi, or replace an extension of one."""
    old, phis = dict(_loop_phis(before)), dict[str, Widening | None]()
    for name, (header, type) in _loop_phis(after):
        phis[name] = None
        if old.get(name) == (header, type):
            continue
        found = before.function.definitions.get(name)
        made = found.instruction if found and _plain_type(before, name) == type else None
        if not (made and type and made.opcode in _EXTENSIONS and made.read[0].name in old):
            raise Unsupported(f"the rewrite changes what a loop carries: {name} is new")
        source, (its_header, narrow) = made.read[0].name, old[made.read[0].name]
        if its_header != header or not narrow:
            raise Unsupported(f"the rewrite moves {name} to another loop")
        phis[name] = Widening(made.opcode, source, narrow, type)
    return phis


def _loop_phis(flow: ControlFlow) -> Iterator[tuple[str, tuple[int, LLT | None]]]:
    for loop in flow.loops:
        for phi in flow.blocks[loop.header].instructions:
            if phi.is_phi:
                yield phi.defs[0].name, (loop.header, _plain_type(flow, phi.defs[0].name))


def _plain_type(flow: ControlFlow, register: str) -> LLT | None:
    type = flow.function.types.get(register)
    return type and type.plain
