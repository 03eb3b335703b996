"""The assignments of types at which a claim is tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.layout import first_of_class
from gicomb.matcher.values import Operand, Type
from gicomb.prove.claim import TYPED_KINDS, Claim, Node, Types
from gicomb.prove.sizes import LANES, WIDEST, WIDTHS, lanes_reached, literals_of, widths_reached
from gicomb.prove.validity import INDEX_TYPES, flaw
from gicomb.smt.opcodes import Unsupported
from gicomb.smt.opcodes.step import fits
from gicomb.target.llt import LLT

MOST_ASSIGNMENTS = 20_000
_MOST_STEPS = 40 * MOST_ASSIGNMENTS
_POINTER = LLT(64, address_space=0)

_Test = tuple[Sequence[Operand], Callable[[Types], object]]
"""Some variables, and what must be true of their types."""


def universe(claim: Claim, widths: Sequence[int], more_lanes: Iterable[int] = ()) -> list[LLT]:
    """Scalars of these widths, a pointer, short vectors, and what the claim itself calls for."""
    named = [check.type for check in claim.checks if isinstance(check, c.TypeIs)]
    named += [type for type in claim.temps.values() if isinstance(type, LLT)]
    for type in named:
        if type.scalable or type.bits == 80 or type.size > WIDEST:
            raise Unsupported(f"the type {type} has no model")
    # A pointer's offsets are as wide as it is.
    singles = [each for type in named for each in (type.element, LLT(type.bits))]
    singles += map(LLT, [*widths, *widths_reached(claim)])
    if not any(type.address_space == 0 for type in named):
        singles.append(_POINTER)
    counts = {
        LANES,
        *more_lanes,
        *lanes_reached(claim),
        *(node.repeats or 0 for node in claim.nodes),
        *(t.lanes for t in named),
    }
    pairs = [single._replace(lanes=2) for single in singles if single.bits <= 64]
    longer = [s._replace(lanes=n) for s in singles if s.bits <= 32 for n in counts if n > 2]
    return sorted({*singles, *pairs, *longer, *named}, key=_rank)


def unusual_universe(claim: Claim, widths: Sequence[int]) -> list[LLT]:
    """For a claim that matches at none of the usual types."""
    conditions = (check for check in claim.checks if isinstance(check, c.Condition))
    written = [n for check in conditions for n in literals_of(check)]
    near = (n + step for n in written for step in (0, 1) if 0 < n + step <= WIDEST)
    parts = (8 * node.repeats for node in claim.matched if node.repeats)
    lanes = (2 * node.repeats for node in claim.matched if node.repeats)
    return universe(claim, [*widths, *WIDTHS, 2, 3, 24, 256, *near, *parts], lanes)


def _rank(type: LLT) -> tuple[int, ...]:
    return type.lanes, type.bits, -1 if type.address_space is None else type.address_space


def type_classes(claim: Claim) -> dict[Operand, Operand]:
    """For each matched variable with a type, the first of those that must have the same."""
    pairs = [(k.operand, k.other) for k in claim.checks if isinstance(k, c.SameType)]
    for node in claim.matched:
        first: dict[int, Operand] = {}
        for at, index in zip(node.defs + node.uses, node.indices, strict=True):
            if index is not None and isinstance(at, Operand):
                pairs.append((first.setdefault(index, at), at))
    typed = [variable for variable, kind in claim.kinds.items() if kind in TYPED_KINDS]
    pairs += claim.replaced
    return first_of_class(typed, ((claim.variables[a], claim.variables[b]) for a, b in pairs))


def assignments(claim: Claim, types: Sequence[LLT]) -> list[Types]:
    """All at which the match is valid MIR and passes its checks on types, the smallest first."""
    classes = type_classes(claim)
    members: dict[Operand, list[Operand]] = {}
    for variable, first in classes.items():
        members.setdefault(first, []).append(variable)
    order = list(members)
    due: list[list[Callable[[Types], object]]] = [[] for _ in order]
    for variables, test in _tests(claim):
        due[max(order.index(classes[each]) for each in variables if each in classes)].append(test)

    found: list[Types] = []
    chosen: Types = {}
    steps = iter(range(_MOST_STEPS))

    def extend(depth: int) -> None:
        if len(found) > MOST_ASSIGNMENTS or next(steps, None) is None:
            raise Unsupported(f"it has more than {MOST_ASSIGNMENTS:,} assignments of types")
        if depth == len(order):
            temps: Types = {temp: _derive(claim, of, chosen) for temp, of in claim.temps.items()}
            found.append({**chosen, **temps})
            return
        for type in types:
            chosen.update(dict.fromkeys(members[order[depth]], type))
            if all(test(chosen) for test in due[depth]):
                extend(depth + 1)

    extend(0)
    indices = [node.inputs[-1] for node in claim.matched if node.opcode in INDEX_TYPES]

    def size(each: Types) -> tuple[object, ...]:
        # Most targets index with 64 bits, so a counterexample that does can be run as it is.
        ranks = sorted((_rank(each[first]) for first in order), reverse=True)
        return any(each[index].bits != 64 for index in indices), ranks

    return sorted(found, key=size)


def _derive(claim: Claim, type: Type, types: Types) -> LLT:
    if isinstance(type, LLT):
        return type
    source = types[claim.variables[type.operand]]
    return {"same": source, "element": source.element, "mask": LLT(1, source.lanes)}[type.how]


def _tests(claim: Claim) -> Iterator[_Test]:
    def is_valid(node: Node, types: Types) -> bool:
        return flaw(node, types) is None

    def on(test: Callable[..., object], *places: Operand) -> _Test:
        variables = [claim.variables[place] for place in places]
        return variables, lambda types: test(*(types[variable] for variable in variables))

    for node in claim.matched:
        yield (
            [v for v in (*node.defs, *node.inputs) if isinstance(v, Operand)],
            partial(is_valid, node),
        )
    for check in claim.checks:
        match check:
            case c.TypeIs(at, wanted):
                yield on(wanted.__eq__, at)
            case c.ShapeIs(at, shapes):
                yield on(partial(lambda shapes, type: type.shape & shapes, shapes), at)
            case c.ConstantIs(at):
                yield on(lambda type: type.bits <= 64, at)
            case c.FloatIs(at):
                yield on(partial(fits, "f"), at)
            case c.Condition("GIWiderThan", registers):
                yield on(lambda a, b: a.bits > b.bits, *registers)


def misfit(claim: Claim, types: Types) -> str | None:
    """Says which literal is too large for its type, both signed and unsigned, if one is."""
    literals = [
        (check.value, types[claim.variables[check.operand]])
        for check in claim.checks
        if isinstance(check, c.ConstantIs)
    ]
    for node in claim.built:
        if node.is_splat and isinstance(use := node.uses[0], Immediate):
            literals += [(use.value, types[node.defs[0]])] if isinstance(use.value, int) else []
    for value, type in literals:
        if not -(1 << type.bits - 1) <= value < 1 << type.bits:
            return f"{value} does not fit {type}"
    return None
