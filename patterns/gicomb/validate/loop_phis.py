"""Encodes a phi in a loop's header as its first value, or as one that the body can make.

LLVM's own analyses look a few instructions back around a loop. Looking as far keeps a rule that
relies on them from being refuted with a value that the loop never has.
"""

from collections.abc import Mapping
from contextlib import suppress

import z3

from gicomb.smt.machine import Machine, Unsupported
from gicomb.smt.terms import Bool, all_of, any_of, both, negate
from gicomb.validate.encoding import Encoding, one_of
from gicomb.validate.value_graph import Carried, Kind, Node, cone, executed_with, within

DEPTH, _ITERATIONS = 8, 2
_FOLLOWED = (Kind.COMPUTE, Kind.RESULT, Kind.PHI, Kind.CARRIED)


def carry(
    encoding: Encoding, phi: Node, carried: Mapping[Node, Carried], iterations: int = _ITERATIONS
) -> Bool:
    """Defines `phi`, whose first value must already be encoded.

    Gives the condition that an earlier iteration had undefined behaviour, and so never led here.
    """
    # A back edge that passes the phi itself gives it no new value.
    first, later = carried[phi].first, [node for node in carried[phi].later if node is not phi]
    fixed = {node for node in carried[phi].fixed if node in encoding.values}
    earlier = Encoding(encoding.environment, f"{encoding.prefix}before {phi!r}: ")
    machine = Machine(earlier.prefix, encoding.environment.facts)

    def inputs(node: Node) -> list[Node]:
        if node.kind is Kind.CARRIED:
            return [carried[node].first] if iterations > 1 else []
        return [] if node in fixed else list(node.args)

    def values(node: Node) -> list[Node]:
        return [arg for arg in inputs(node) if arg.kind not in (Kind.EDGE, Kind.ANY)]

    defined = {n for n in within(later, values, DEPTH) if n.kind in _FOLLOWED} - fixed
    impossible = []
    for node in cone(later, lambda node: inputs(node) if node in defined else ()):
        earlier.leave_unknown(node)
        if node in fixed:
            earlier.values[node] = encoding.values[node]
        elif node in defined and node.kind is Kind.CARRIED and iterations > 1:
            impossible.append(carry(earlier, node, carried, iterations - 1))
        elif node in defined and not node.is_memory:
            with suppress(Unsupported):
                earlier.define(node, machine)

    ways = [z3.Bool(f"{earlier.prefix}way {n}") for n in range(len(later))]
    options = [*(earlier.values[node][0] for node in later), encoding.values[first][0]]
    encoding.values[phi] = [one_of(ways, options)._replace(undefs=())]
    excuses = []
    for index, node in enumerate(later):
        ran = (earlier.undefined_behaviour.get(n) for n in executed_with([node], defined))
        is_taken = both(ways[index], all_of(map(negate, ways[:index])))
        excuses.append(both(is_taken, any_of([*impossible, *(u for u in ran if u is not None)])))
    return any_of(excuses)
