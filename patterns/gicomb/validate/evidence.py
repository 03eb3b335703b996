"""Decides whether a rewrite that was proved right could have been wrong.

Any new code is right where the old code has undefined behaviour, and where its result is poison,
undefined or unused. So the old code is run twice, the second time with arbitrary values in place of
those that were rewritten. The proof is evidence if the two runs can be told apart.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from random import Random

import z3

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function
from gicomb.smt.machine import Lane, Machine, Unsupported, Value
from gicomb.smt.solver import Timeout, satisfy, variables_in
from gicomb.smt.terms import FALSE, Bits, Bool, all_of, any_of, either, negate, number, pick, resize
from gicomb.validate import goals
from gicomb.validate.encoding import Encoding, Memory
from gicomb.validate.environment import Environment
from gicomb.validate.goals import Side
from gicomb.validate.translate_blocks import FunctionTranslator
from gicomb.validate.value_graph import BYTE, Behaviour, Graph, Kind, Node, cone

_SAMPLE_BITS = ~0x1F, 7
"""The bits that each sample may set: the first suits aligned addresses, and the next shifts."""


def is_evidence(before: Function, after: Function, environment: Environment) -> bool:
    """Whether, at some input, other values than those that were rewritten would be noticed."""
    try:
        return _is_noticed(before, after, environment)
    except (Timeout, Unsupported):
        return False


def _is_noticed(before: Function, after: Function, environment: Environment) -> bool:
    old = FunctionTranslator(Graph(), ControlFlow(before), environment, {}).run({})
    rewritten = {old.named[name] for name in _rewritten(before, after) if name in old.named}
    nodes, affected = cone(old.blocks, lambda node: node.args), set(rewritten)
    for node in nodes:
        affected.update([node] * (not affected.isdisjoint(node.args)))
    first = _run(nodes, Encoding(environment, permissive=True), ())
    shared = Encoding(environment, permissive=True)
    shared.values, shared.memories = {**first.encoding.values}, {**first.encoding.memories}
    second = _run([node for node in nodes if node in affected], shared, rewritten)
    is_jump = not rewritten and any(each.targets for each in before.instructions_not_in(after))
    unnoticed = FALSE if is_jump else all_of(_agreements(old, affected, first, second))
    is_hidden = any_of([unnoticed, *map(first.fails, old.hazards)])
    seconds = environment.seconds / 4
    trials = _trials(is_hidden, first.machine.choices, second.machine.choices, seconds)
    closed = (z3.simplify(trial) for trial in trials)
    return any(not z3.is_true(each) and satisfy(each, seconds) is None for each in closed)


def _rewritten(before: Function, after: Function) -> set[str]:
    """Gives the registers whose values the new code makes in another way.

    Where an instruction with no result was rewritten, such as a store, this is the value it takes.
    """
    kept = {each.identity for each in after.instructions}
    gone = [each for each in before.instructions if each.identity not in kept]
    edited = before.instructions_not_in(after)
    used = {r.name for each in before.instructions if each.identity in kept for r in each.read}
    return (
        {r.name for i in gone for r in i.defs} & used
        or {r.name for i in edited for r in i.defs} & used
        or {r.name for i in edited if not i.defs for r in i.read[:1]}
    )


def _run(nodes: Sequence[Node], encoding: Encoding, replaced: Collection[Node]) -> Side:
    """Encodes old code. Each node in `replaced` holds any value that is not poison.

    One input that shows a difference is enough, so no input and no byte of memory is poison.
    """
    machine = Machine("replaced" if replaced else "original", encoding.environment.facts)
    for node in nodes:
        try:
            encoding.define(node, machine)
        except Unsupported:
            encoding.leave_unknown(node)
        goals.limit_choices(machine)
        if node.kind is Kind.MEMORY:
            encoding.memories[node] = partial(_byte, encoding.memories[node])
        elif node in replaced or node.kind is Kind.INPUT:
            [value] = encoding.values[node]
            bits = (
                machine.choose(value.type.bits) if node in replaced else lane.bits
                for lane in value.lanes
            )
            encoding.values[node] = [Value(value.type, tuple(map(Lane, bits)))]
    return Side(encoding, machine)


def _byte(memory: Memory, address: Bits) -> Lane:
    """Reads a byte of unknown memory, or with a switch turned off, the low byte of its address.

    Each sample turns that switch off, which leaves it no unknown memory to solve for.
    """
    return Lane(
        pick(z3.Bool("memory is unknown"), memory(address).bits, resize(address, BYTE.bits))
    )


def _agreements(old: Behaviour, affected: set[Node], first: Side, second: Side) -> Iterator[Bool]:
    """States, for all that depends on the rewritten values, that both runs show the same."""
    addresses = [goals.any_address(first.encoding)]
    for effect in old.effects:
        if effect.guard in affected:
            yield first.reaches(effect) == second.reaches(effect)
        for node in (node for node in effect.args.values() if node in affected):
            seen = (side.observe(node, addresses)[0].lanes for side in (first, second))
            for was, now in zip(*seen, strict=True):
                is_unseen = either(negate(first.reaches(effect)), was.poison, now.poison)
                yield either(is_unseen, was.bits == now.bits)


def _trials(
    is_hidden: Bool, choices: Sequence[Bits], substitutes: Sequence[Bits], seconds: float
) -> Iterator[Bool]:
    """Yields the formula at a few inputs, with only the old code's choices left open.

    Random inputs need almost no solving. The solver suggests the last, for results that are rare.
    """
    random, chosen = Random(0), {choice.get_id() for choice in choices}
    inputs = [each for key, each in variables_in(is_hidden).items() if key not in chosen]
    for mask in _SAMPLE_BITS:
        values = (
            number(random.getrandbits(each.size()) & mask, each.size()) if z3.is_bv(each) else FALSE
            for each in inputs
        )
        yield z3.substitute(is_hidden, *zip(inputs, values, strict=True))
    # A result that is partly undefined is often 0 when all inputs are, so 1 is put in its place.
    ones = z3.substitute(is_hidden, *((each, number(1, each.size())) for each in substitutes))
    yield z3.substitute(ones, *((e, number(0, e.size()) if z3.is_bv(e) else FALSE) for e in inputs))
    if (model := satisfy(negate(is_hidden), seconds)) is not None:
        # The choices get names that the model does not know, so that it leaves them open.
        is_open = z3.substitute(is_hidden, *((c, z3.FreshConst(c.sort())) for c in choices))
        model.eval(is_hidden, model_completion=True)
        yield model.eval(is_open)
