"""Low-level types: all that GlobalISel knows of a register's type."""

from typing import NamedTuple

from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set

# A set of shapes is a bit mask.
SCALAR, POINTER, SCALAR_VECTOR, POINTER_VECTOR = 1, 2, 4, 8
VECTORS = SCALAR_VECTOR | POINTER_VECTOR
POINTERS = POINTER | POINTER_VECTOR
NUMBERS = SCALAR | SCALAR_VECTOR
SINGLES = SCALAR | POINTER
ANY_SHAPE = VECTORS | SINGLES

_SHAPE_NAMES = {
    SCALAR: "a scalar",
    POINTER: "a pointer",
    SCALAR_VECTOR: "a vector of scalars",
    POINTER_VECTOR: "a vector of pointers",
    VECTORS: "a vector",
    POINTERS: "a pointer or a vector of pointers",
    NUMBERS: "a scalar or a vector of scalars",
    SINGLES: "a scalar or a pointer",
    SCALAR | VECTORS: "a scalar or a vector",
}

FLOAT_FORMATS = {16: (5, 11), 32: (8, 24), 64: (11, 53), 128: (15, 113)}
"""The bits of the exponent and of the significand, for the IEEE float of each width."""


def describe_shapes(shapes: int) -> str:
    return _SHAPE_NAMES.get(shapes, "of any type")


class LLT(NamedTuple):
    """A scalar, a pointer, or a vector of either. Integers and floats are both scalars."""

    bits: int
    """The width of a scalar, a pointer or one lane."""
    lanes: int = 0
    """The number of lanes, which is 0 unless the type is a vector."""
    scalable: bool = False
    address_space: int | None = None
    """The address space is None unless the type is a pointer or a vector of pointers."""

    @property
    def element(self) -> "LLT":
        return LLT(self.bits, address_space=self.address_space)

    @property
    def size(self) -> int:
        """The width of all lanes; for a scalable vector, the least."""
        return self.bits * (self.lanes or 1)

    @property
    def shape(self) -> int:
        single = SCALAR if self.address_space is None else POINTER
        return single << 2 if self.lanes else single

    def derive(self, how: str) -> "LLT":
        """Gives the `same` type, its `element`, or the `mask` that has one bit for each lane."""
        mask = LLT(1, self.lanes, self.scalable)
        return {"same": self, "element": self.element, "mask": mask}[how]

    def __str__(self) -> str:
        """Spells the type as MIR does."""
        element = f"s{self.bits}" if self.address_space is None else f"p{self.address_space}"
        if not self.lanes:
            return element
        return f"<{'vscale x ' if self.scalable else ''}{self.lanes} x {element}>"


def read_llt(value_type: Record) -> LLT | None:
    """The type of a `ValueType` record, or None for one with no size, such as `untyped`."""
    size = field(value_type, "Size", int)
    if size <= 0:
        return None
    if value_type.is_a("PtrValueType"):
        return LLT(size, address_space=field(value_type, "AddrSpace", int))
    if is_set(value_type, "isVector"):
        lanes, scalable = max(1, field(value_type, "nElem", int)), is_set(value_type, "isScalable")
        # A fixed vector of one lane is a scalar in MIR.
        return LLT(size // lanes, lanes, scalable) if lanes > 1 or scalable else LLT(size)
    return LLT(size) if is_set(value_type, "isInteger") or is_set(value_type, "isFP") else None
