"""Writes a claim in one scene as two functions: the matched code, and what replaces it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gicomb.export.alive2.builtins import is_one_value
from gicomb.export.alive2.inputs import Inputs
from gicomb.export.alive2.ir import Value, definition, operands_of
from gicomb.export.alive2.scene import Scene
from gicomb.export.alive2.side import Side
from gicomb.prove.circumstances import Circumstances
from gicomb.prove.claim import Claim, Node, Variable
from gicomb.target.facts import Fact

_OTHER_CODE = "void @other_code()"


class Pair(NamedTuple):
    result: str
    """The type that both functions return."""
    source: str
    target: str
    """Each function from its parameters on."""
    declarations: frozenset[str]
    notes: tuple[str, ...]
    """What the pair takes for granted, or adds to the rule."""


def write_pair(scene: Scene) -> Pair:
    claim, inputs = scene.claim, Inputs(scene)
    old, new = Side(inputs), Side(inputs)
    inner = _inner_nodes(claim)
    for node in inner:
        _write_inner(new, node)
        _write_inner(old, node)
    for node in claim.built:  # This comes first, since it may ask for more parameters.
        new.write(node)
    # The assumptions stand before the root, unless they are about its results.
    is_root_read = not claim.analysed.isdisjoint(claim.root.defs)
    if is_root_read:
        old.write(claim.root)
    if not scene.is_one_input:
        with old.body.reusing():
            for condition in _assumptions(old, (*inner, claim.root)):
                old.body.assume(condition)
    if not is_root_read:
        old.write(claim.root)

    results = _results(scene)
    seen = [] if scene.is_one_input else [node.defs[0] for node in scene.seen_freezes]
    (result, source), (_, target) = (
        side.body.finish(
            [side.body.convert(side.register(v), inputs.type_of(v)) for v in (*results, *seen)]
        )
        for side in (old, new)
    )
    read = {operand for each in (*source, *target) for operand in operands_of(each)}
    parameters = [each for each in inputs.in_order((*inner, claim.root)) if each in read]
    return Pair(
        result,
        definition(parameters, source, _attributes(scene)),
        definition(parameters, target, _attributes(scene)),
        frozenset(each.declaration for each in (*source, *target) if each.declaration),
        tuple(_notes(inputs, bool(seen))),
    )


def _inner_nodes(claim: Claim) -> list[Node]:
    """Puts the defs of an instruction's operands from left to right, unless memory is accessed."""
    inner = claim.matched[:-1]
    if any(node.memory for node in inner):
        return [*inner]
    positions = {variable: index for index, node in enumerate(inner) for variable in node.defs}
    placed: dict[int, Node] = {}

    def place_defs(variables: Iterable[Variable]) -> None:
        for index in (positions[each] for each in variables if each in positions):
            if index not in placed:
                place_defs(inner[index].inputs)
                placed[index] = inner[index]

    place_defs((*claim.root.inputs, *positions))
    return [*placed.values()]


def _write_inner(side: Side, node: Node) -> None:
    """Unless a guard rules it out, other code may write to memory after an inner load."""
    side.write(node)
    if side.scene.is_one_input and node in side.scene.seen_freezes:
        side.settle(node.defs[0])
    accesses = sum(bool(each.memory) for each in side.claim.matched)
    if node.memory and not node.memory.source.is_current and accesses > 1:
        side.body.effect(f"call {_OTHER_CODE}").declaration = f"declare {_OTHER_CODE}"


def _assumptions(side: Side, matched: Iterable[Node]) -> Iterator[Value]:
    body, code = side.body, side.code
    for node in matched:
        if node.row.most and not side.inputs.is_literal(immediate := node.inputs[-1]):
            types = {index: side.scene.types[at] for index, at in node.indexed()}
            yield body.compare("uge", side.constant(immediate)[0], node.row.least)
            yield body.compare("ule", side.constant(immediate)[0], node.row.most(types))
        if node.opcode == "G_VSCALE":
            yield body.compare("ne", side.constant(node.inputs[0])[0], 0)
        for variable in (each for each in node.defs if each in code.constants):
            if side.inputs.is_literal(variable):
                values = map(side.expressions.settled, code.constants.lanes(variable))
                pairs = zip(side.constant(variable), values, strict=True)
                yield from (body.compare("eq", *pair) for pair in pairs)
    yield from side.conditions.required()
    yield from _folds_give_values(side)


def _folds_give_values(side: Side) -> Iterator[Value]:
    """The matcher folds nothing that gives poison or has undefined behaviour."""
    if not any(node.is_folded and node.row.is_partial for node in side.claim.built):
        return
    matched = dict(side.registers)
    for node in side.claim.built:
        if node.is_folded or node.is_splat:
            side.write(node)
        if node.is_folded and node.row.is_partial:
            yield from (is_one_value(side.body, each) for each in side.constant(node.defs[0]))
    side.registers = matched


def _results(scene: Scene) -> list[Variable]:
    claim, is_unused = scene.claim, scene.code.conditions.is_unused
    if claim.root.memory and claim.root.memory.is_store:
        return []
    return [each for each in claim.results if not scene.solution.holds(is_unused(each))]


def _attributes(scene: Scene) -> str:
    if not scene.holds(Fact.FLUSHES_DENORMALS):
        return ""
    mode = "positive-zero" if scene.holds(Fact.FLUSHES_TO_PLUS_ZERO) else "preserve-sign"
    return f' "denormal-fp-math"="{mode},{mode}"'


def _notes(inputs: Inputs, returns_freezes: bool) -> Iterator[str]:
    scene = inputs.scene
    facts = [fact.value for fact in Fact if scene.holds(fact)]
    yield from (f"Here {each}." for each in facts)
    yield from (f"Here {each}." for each in Circumstances(scene.solution, scene.code).answers())
    if returns_freezes:
        yield "Other code may see what a matched freeze chose, so both functions return that too."
    if scene.is_one_input:
        yield "This is one input, since undefined behaviour in @src could hide the fault otherwise."
    if scene.is_one_input and scene.seen_freezes:
        yield "A matched freeze is written as the value that it chose."
    if inputs.has_addresses:
        yield "Pointers are written as their addresses, so their provenance is not checked."
    if scene.claim.has_code:
        yield "The rule's C++ is left out. It can only narrow the rule."
