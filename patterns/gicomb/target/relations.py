"""The relations between types that the opcode table is written in."""

from gicomb.target import llt
from gicomb.target.llt import LLT
from gicomb.target.requirements import Relation


def has_shape(shapes: int) -> Relation:
    wording = f"be {llt.describe_shapes(shapes)}"
    return Relation(wording, lambda a, *_: a.shape & shapes != 0, shapes=shapes)


def has_type(type: LLT) -> Relation:
    return Relation(f"be {type}", lambda a, *_: a.agrees_with(type))


def _same_lanes(a: LLT, b: LLT, _: object = None) -> bool:
    return a.lanes == b.lanes and a.scalable == b.scalable


def _same_element(a: LLT, b: LLT, _: object = None) -> bool:
    return a.element.agrees_with(b.element)


def _is_multiple(whole: int, part: int, repeats: int | None) -> bool:
    return whole % part == 0 if repeats is None else whole == part * repeats


SCALAR, POINTER, VECTOR = map(has_shape, (llt.SCALAR, llt.POINTER, llt.VECTORS))
NUMBERS, POINTERS, SINGLE = map(has_shape, (llt.NUMBERS, llt.POINTERS, llt.SINGLES))
NO_POINTER = has_shape(llt.ANY_SHAPE & ~llt.POINTER)
FLOAT_WIDTH = Relation("have the width of a float", lambda a, *_: a.float_format is not None)
INDEX_WIDTH = Relation("have 32 or 64 bits", lambda a, *_: a.bits in (32, 64))
TWO_BITS = Relation("have at least 2 bits", lambda a, *_: a.bits >= 2)
EXTENSIBLE = Relation("be larger than 1 bit", lambda a, *_: a.size >= 2 or a.scalable)
EVEN_BYTES = Relation("have an even number of bytes", lambda a, *_: a.bits % 16 == 0)
SCALABLE = Relation("be a scalable vector", lambda a, *_: a.scalable)
FIXED = Relation("have a fixed size", lambda a, *_: not a.scalable)
LANE_EACH = Relation("have one lane for each operand", lambda a, _, n: n in (None, a.lanes))
TWO_PARTS = Relation("have at least 2 parts", lambda _, __, n: n != 1)

WIDER = Relation("be wider than {}", lambda a, b, _: a.bits > b.bits, strict=True)
NOT_NARROWER = Relation("be at least as wide as {}", lambda a, b, _: a.bits >= b.bits)
AS_WIDE = Relation("be as wide as {}", lambda a, b, _: a.bits == b.bits)
LARGER = Relation("be larger than {}", lambda a, b, _: a.size > b.size)
COUNTS_BITS = Relation("hold the width of {}", lambda a, b, _: a.bits >= b.bits.bit_length())
LANES = Relation("have as many lanes as {}", _same_lanes)
LANES_OR_SCALAR = Relation(
    "be a scalar, or have as many lanes as {}", lambda a, b, _: not a.lanes or _same_lanes(a, b)
)
NO_MORE_LANES = Relation(
    "have no more lanes than {}", lambda a, b, _: a.lanes <= b.lanes or a.scalable != b.scalable
)
VECTOR_ALIKE = Relation(
    "be a vector if and only if {} is one", lambda a, b, _: (not a.lanes) == (not b.lanes)
)
SCALABLE_ALIKE = Relation(
    "be scalable if and only if {} is", lambda a, b, _: a.scalable == b.scalable
)
SCALABLE_ONLY_IF = Relation(
    "have a fixed size, unless {} is scalable", lambda a, b, _: b.scalable or not a.scalable
)
ELEMENT = Relation(
    "be a vector whose lanes have the type of {}",
    lambda a, b, _: a.lanes > 0 and a.element.agrees_with(b),
)
ELEMENT_OR_NARROWER = Relation(
    "be a vector whose lanes have the type of {}, or are narrower scalars",
    lambda a, b, n: (
        ELEMENT.holds(a, b, n)
        or ((a.shape, b.shape) == (llt.SCALAR_VECTOR, llt.SCALAR) and a.bits < b.bits)
    ),
)
SAME_ELEMENT = Relation("have the element type of {}", _same_element)
OTHER_SPACE = Relation(
    "be in another address space than {}", lambda a, b, _: a.address_space != b.address_space
)
# A change of kind alone is enough for a bitcast, even that from `s32` to `f32`.
SAME_SIZE = Relation(
    "be another type of the same size as {}",
    lambda a, b, _: (
        a != b
        and (a.size, a.scalable) == (b.size, b.scalable)
        and (a.shape == llt.POINTER) == (b.shape == llt.POINTER)
    ),
)
PARTS = Relation(
    "be as large as all its parts together, such as {}",
    lambda a, b, n: a.scalable == b.scalable and _is_multiple(a.size, b.size, n),
)
PARTS_LANES = Relation(
    "have the lanes of all its parts together, such as {}",
    lambda a, b, n: a.scalable == b.scalable and _is_multiple(a.lanes, b.lanes or 1, n),
)
SUBVECTORS = Relation(
    "be a vector with the element type of {}",
    lambda a, b, _: not b.lanes or (a.lanes > 0 and _same_element(a, b)),
)
SUBVECTORS_OR_POINTERS = SUBVECTORS._replace(
    holds=lambda a, b, n: a.shape == llt.POINTER_VECTOR or SUBVECTORS.holds(a, b, n)
)

SHARE_LANES = (ELEMENT, ELEMENT_OR_NARROWER, SAME_ELEMENT, SUBVECTORS, SUBVECTORS_OR_POINTERS)
"""The relations between two operands that hold the same scalars or lanes."""
