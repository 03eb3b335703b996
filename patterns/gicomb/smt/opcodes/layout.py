"""The opcodes that move bits and lanes about, and those that make or remove undefined values."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Lane, Meaning, Step, Value
from gicomb.smt.opcodes.casts import any_extend
from gicomb.smt.opcodes.double_double import under_flags
from gicomb.smt.opcodes.ieee import Float, loosened, promise_finite
from gicomb.smt.opcodes.integers import greatest, least
from gicomb.smt.solver import variables_in
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool
from gicomb.smt.widths import most
from gicomb.target.facts import Fact
from gicomb.target.flags import FAST_MATH_FLAGS
from gicomb.target.llt import Kind


def _freeze(step: Step, a: Bits) -> Bits:
    return terms.pick(step.poison.pop(), step.machine.choose(step.width), a)


def _select(step: Step, condition: Bits, a: Bits, b: Bits) -> Bits:
    takes_a = step.machine.is_true(condition)
    takes_b, result = terms.negate(takes_a), terms.pick(takes_a, a, b)
    if (by_mask := _selects_by_mask(step)) is not FALSE:
        mask = terms.resize(condition, step.width, signed=True)
        takes_a = terms.pick(by_mask, mask != 0, takes_a)
        takes_b = terms.pick(by_mask, mask != -1, takes_b)
        result = terms.pick(by_mask, a & mask | b & ~mask, result)
    step.poison[1:] = map(terms.both, (takes_a, takes_b), step.poison[1:])
    is_plain = all(step.flag(name) is FALSE for name in FAST_MATH_FLAGS)
    if is_plain or step.types[0].address_space is not None or not step.types[0].float_format:
        return result
    if step.format.kind is Kind.PPCF128:
        return under_flags(step, result)
    number = Float(step.format, result)
    promise_finite(step, [number])
    return loosened(step, number).bits


def _selects_by_mask(step: Step) -> Bool:
    """Only a target whose vector comparisons give all ones can use their lanes as bit masks."""
    condition, machine = step.operand_types[0], step.machine
    if not condition.lanes or most(condition.bits) == 1:
        return FALSE
    are_defined = terms.negate(machine.defines_only(Fact.VECTOR_BIT_0))
    return terms.both(*map(machine.fact, (Fact.SELECTS_BY_MASK, Fact.VECTOR_MASKS)), are_defined)


def pick_lane(condition: Bool, a: Lane, b: Lane) -> Lane:
    return Lane(terms.pick(condition, a.bits, b.bits), terms.pick(condition, a.poison, b.poison))


def _recut(lanes: Sequence[Lane], width: int) -> list[Lane]:
    """Cuts the same bits into lanes of another width. A lane is poison if any of its bits was."""
    old = lanes[0].bits.size()
    if old == width:
        return list(lanes)
    whole = terms.join([lane.bits for lane in lanes])
    return [
        Lane(
            terms.extract(whole, low, width),
            terms.any_of(lane.poison for lane in lanes[low // old : (low + width - 1) // old + 1]),
        )
        for low in range(0, whole.size(), width)
    ]


def _regroup(step: Step, *parts: Value) -> list[Lane]:
    return _recut([lane for part in parts for lane in part.lanes], step.width)


def _bitcast(step: Step, a: Value) -> list[Lane]:
    if a.type.bits == step.width:
        return list(a.lanes)
    is_big = step.machine.fact(Fact.BIG_ENDIAN)
    big, little = _recut(a.lanes[::-1], step.width)[::-1], _recut(a.lanes, step.width)
    return [pick_lane(is_big, *lanes) for lanes in zip(big, little, strict=True)]


def _truncated(step: Step, *parts: Value) -> list[Lane]:
    return [
        Lane(terms.resize(part.lanes[0].bits, step.width), part.lanes[0].poison) for part in parts
    ]


def _planes(value: Value) -> tuple[Bits, Bits]:
    """Gives all the bits of a value, and a mask of the bits that are poison."""
    ones, zeros = terms.number(-1, value.type.bits), terms.number(0, value.type.bits)
    masks = [terms.pick(lane.poison, ones, zeros) for lane in value.lanes]
    return terms.join([lane.bits for lane in value.lanes]), terms.join(masks)


def _from_planes(step: Step, *planes: Bits) -> list[Lane]:
    bits, poison = (_recut([Lane(terms.resize(p, step.types[0].size))], step.width) for p in planes)
    return [Lane(lane.bits, mask.bits != 0) for lane, mask in zip(bits, poison, strict=True)]


def _extract_bits(step: Step, a: Value, offset: Bits) -> list[Lane]:
    return _from_planes(
        step, *(terms.logical_shift(p, terms.resize(offset, a.type.size)) for p in _planes(a))
    )


def _insert_bits(step: Step, a: Value, part: Value, offset: Bits) -> list[Lane]:
    size = a.type.size
    by = terms.resize(offset, size)
    kept = ~(terms.number((1 << part.type.size) - 1, size) << by)
    pairs = zip(_planes(a), _planes(part), strict=True)
    return _from_planes(step, *(old & kept | terms.resize(new, size) << by for old, new in pairs))


def _equals(index: Bits, position: int) -> Bool:
    return terms.resize(index, max(most(index.size()), position.bit_length())) == position


def _lane_at(lanes: Sequence[Lane], index: Bits) -> Lane:
    found = Lane(lanes[0].bits, TRUE)
    for position, lane in enumerate(lanes):
        found = pick_lane(_equals(index, position), lane, found)
    return found


def _extract_lane(_: Step, vector: Value, index: Value) -> list[Lane]:
    found = _lane_at(vector.lanes, index.lanes[0].bits)
    return [Lane(found.bits, terms.either(found.poison, index.lanes[0].poison))]


def _insert_lane(step: Step, vector: Value, element: Value, index: Value) -> list[Lane]:
    [new] = _truncated(step, element)
    at, poison = index.lanes[0]
    poison = terms.either(poison, terms.at_least(at, len(vector.lanes)))
    lanes = (pick_lane(_equals(at, n), new, lane) for n, lane in enumerate(vector.lanes))
    return [Lane(lane.bits, terms.either(lane.poison, poison)) for lane in lanes]


def _shuffle(step: Step, a: Value, b: Value, mask: tuple[Bits, ...]) -> list[Lane]:
    """Each lane of the result is a use of its own, so copies of an undefined lane may differ."""
    sources, undefs = a.lanes + b.lanes, a.undefs + b.undefs
    step.required += [terms.both(index >= -1, index < len(sources)) for index in mask]

    def taken(index: Bits) -> Lane:
        is_known = z3.is_bv_value(index) and index.as_long() < len(sources)
        lane = sources[index.as_long()] if is_known else _lane_at(sources, index)
        # Choosing again for lanes that are not taken would multiply the choices at each shuffle.
        used = variables_in(terms.held(lane.bits)) | variables_in(lane.poison) if undefs else {}
        own = tuple(choice for choice in undefs if choice.get_id() in used)
        return step.machine.read(Value(a.type.element, (lane,), own)).lanes[0]

    return [taken(index) for index in mask]


def _compress(step: Step, vector: Value, mask: Value, rest: Value) -> list[Lane]:
    """The selected lanes come first, in order.

    Any poison in the mask makes every lane poison, and any undefined lane makes them all undefined.
    """
    lanes, taken = list(rest.lanes), terms.number(0, len(rest.lanes).bit_length())
    for lane, wanted in zip(vector.lanes, mask.lanes, strict=True):
        is_taken = step.machine.is_true(wanted.bits)
        lanes = [
            pick_lane(terms.both(is_taken, taken == n), lane, old) for n, old in enumerate(lanes)
        ]
        taken = terms.pick(is_taken, taken + 1, taken)
    if mask.undefs:
        again = zip(mask.lanes, step.machine.read(mask).lanes, strict=True)
        varies = terms.any_of(one.bits != other.bits for one, other in again)
        lanes = [pick_lane(varies, Lane(step.undefined(step.width)), lane) for lane in lanes]
    poison = terms.any_of(each.poison for each in mask.lanes)
    return [Lane(lane.bits, terms.either(lane.poison, poison)) for lane in lanes]


def _reduce(op: Callable[[Bits, Bits], Bits], step: Step, vector: Value) -> list[Lane]:
    bits = reduce(op, (lane.bits for lane in vector.lanes))
    return [Lane(any_extend(step, bits), terms.any_of(lane.poison for lane in vector.lanes))]


_REDUCTIONS: dict[str, Callable[[Bits, Bits], Bits]] = {
    "ADD": operator.add,
    "MUL": operator.mul,
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "SMIN": partial(least, True),
    "SMAX": partial(greatest, True),
    "UMIN": partial(least, False),
    "UMAX": partial(greatest, False),
}

SELECTIONS: dict[str, Meaning] = {
    "COPY": lambda _, a: a,
    "G_CONSTANT_FOLD_BARRIER": lambda _, a: a,
    "G_IMPLICIT_DEF": lambda step: step.undefined(step.width),
    "G_FREEZE": _freeze,
    "G_SELECT": _select,
}
REARRANGEMENTS: dict[str, Meaning] = {
    "G_BITCAST": _bitcast,
    "G_MERGE_VALUES": _regroup,
    "G_UNMERGE_VALUES": _regroup,
    "G_BUILD_VECTOR": _regroup,
    "G_CONCAT_VECTORS": _regroup,
    "G_BUILD_VECTOR_TRUNC": _truncated,
    "G_EXTRACT": _extract_bits,
    "G_INSERT": _insert_bits,
    "G_EXTRACT_VECTOR_ELT": _extract_lane,
    "G_INSERT_VECTOR_ELT": _insert_lane,
    "G_SHUFFLE_VECTOR": _shuffle,
    "G_VECTOR_COMPRESS": _compress,
    **{f"G_VECREDUCE_{n}": partial(_reduce, op) for n, op in _REDUCTIONS.items()},
}
"""These meanings are not lanewise."""
