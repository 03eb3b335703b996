"""The operations that move bits and lanes about."""

from collections.abc import Sequence
from math import gcd

from gicomb.export.alive2.body import Body
from gicomb.export.alive2.ir import Value, integers
from gicomb.export.alive2.step import Step
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT


def _cut(body: Body, a: Value, lane: LLT) -> Value:
    """Gives the same bits in lanes of this type."""
    count = a.type.size // lane.bits
    return body.convert(a, lane._replace(lanes=count if count > 1 else 0))


def _reversed(body: Body, a: Value) -> Value:
    return body.shuffle([a], range(a.type.lanes)[::-1]) if a.type.lanes else a


def bitcast(step: Step, a: Value) -> Value:
    """A file has one byte order for all its pairs, so a big-endian cast is spelt out."""
    body = step.body
    if a.type.bits == step.type.bits or not step.holds(Fact.BIG_ENDIAN):
        return body.convert(a, step.type)
    return _reversed(body, body.convert(_reversed(body, a), step.type))


def _field(body: Body, a: Value, start: int, type: LLT) -> Value:
    """Gives the bits from `start` on. A lane of them is poison only if some lane that it has is."""
    if not a.type.lanes:
        low = body.binary("lshr", body.bits(a), start) if start else body.bits(a)
        return body.convert(body.resize(low, type.size), type)
    unit = gcd(a.type.bits, type.bits, start)
    lanes = a if unit == a.type.bits else _cut(body, a, LLT(unit))
    taken = range(start // unit, (start + type.size) // unit)
    return body.convert(body.shuffle([lanes], taken), type)


def unmerge(step: Step, a: Value) -> list[Value]:
    return [_field(step.body, a, n * type.size, type) for n, type in enumerate(step.types)]


def extract_bits(step: Step, a: Value, offset: Value) -> Value:
    assert offset.number is not None
    return _field(step.body, a, offset.number, step.type)


def insert_bits(step: Step, a: Value, part: Value, offset: Value) -> Value:
    body, start = step.body, offset.number
    assert start is not None
    unit = gcd(a.type.bits, part.type.bits, start)
    lane = a.type.element if unit == a.type.bits else LLT(unit)
    lanes, new = (body.lanes(_cut(body, each, lane)) for each in (a, part))
    lanes[start // unit : start // unit + len(new)] = new
    return body.convert(body.vector(lanes), step.type)


def merge(step: Step, *parts: Value) -> Value:
    body = step.body
    whole, *rest = (body.resize(body.bits(part), step.type.bits) for part in parts)
    for index, part in enumerate(rest, 1):
        whole = body.binary("or", whole, body.binary("shl", part, index * parts[0].type.bits))
    return whole


def build_vector(step: Step, *lanes: Value) -> Value:
    return step.body.vector([_as_lane(step, each) for each in lanes])


def concatenate(step: Step, *parts: Value) -> Value:
    sources = [step.body.convert(each, parts[0].type) for each in parts]
    return step.body.shuffle(sources, range(step.type.lanes))


def insert_lane(step: Step, vector: Value, lane: Value, index: Value) -> Value:
    return step.body.insert(vector, _as_lane(step, lane), index)


def _as_lane(step: Step, a: Value) -> Value:
    body, lane = step.body, step.type.element
    return body.convert(
        a if a.type.bits == lane.bits else body.resize(body.bits(a), lane.bits), lane
    )


def shuffle(step: Step, a: Value, b: Value, mask: Sequence[int | None]) -> Value:
    return step.body.shuffle([a, b], mask)


def compress(step: Step, vector: Value, mask: Value, rest: Value) -> Value:
    operands = vector, step.is_true(mask), step.body.convert(rest, vector.type)
    return step.body.call("experimental.vector.compress", *operands)


def reduce_lanes(name: str, step: Step, vector: Value) -> Value:
    result = step.body.call(f"vector.reduce.{name}", vector, type=integers(vector.type.element))
    return step.any_extend(result, step.type.bits)
