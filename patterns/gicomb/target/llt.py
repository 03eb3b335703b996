"""Low-level types: all that GlobalISel knows of a register's type."""

from enum import StrEnum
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


def describe_shapes(shapes: int) -> str:
    return _SHAPE_NAMES.get(shapes, "of any type")


class Kind(StrEnum):
    """What a scalar or a lane holds. Before LLVM 23, and without extended types, it is `ANY`.

    A float's value is its name in both MIR and TableGen. The others are followed by a width.
    """

    ANY = "s"
    INTEGER = "i"
    F16 = "f16"
    BF16 = "bf16"
    F32 = "f32"
    F64 = "f64"
    F80 = "f80"
    F128 = "f128"
    PPCF128 = "ppcf128"


class FloatFormat(NamedTuple):
    kind: Kind
    bits: int
    exponent_bits: int
    precision: int
    """The bits of the significand, with its leading one."""
    ir_name: str
    """The type in LLVM IR, which is also how MIR starts a constant."""
    hex_prefix: str
    """The letter after `0x` in a constant. With none, the digits are those of a double."""
    semantics: str
    """The name of the format in `APFloat`."""
    factory: str
    """The static method of LLVM's `LLT` that gives the type."""

    @property
    def regular(self) -> bool:
        """Whether the bits are just a sign, an exponent and a fraction, as in IEEE's formats."""
        return self.exponent_bits + self.precision == self.bits


FORMATS = {
    format.kind: format
    for format in (
        FloatFormat(Kind.F16, 16, 5, 11, "half", "H", "IEEEhalf", "float16"),
        FloatFormat(Kind.BF16, 16, 8, 8, "bfloat", "R", "BFloat", "bfloat16"),
        FloatFormat(Kind.F32, 32, 8, 24, "float", "", "IEEEsingle", "float32"),
        FloatFormat(Kind.F64, 64, 11, 53, "double", "", "IEEEdouble", "float64"),
        FloatFormat(Kind.F80, 80, 15, 64, "x86_fp80", "K", "x87DoubleExtended", "x86fp80"),
        FloatFormat(Kind.F128, 128, 15, 113, "fp128", "L", "IEEEquad", "float128"),
        FloatFormat(Kind.PPCF128, 128, 11, 106, "ppc_fp128", "M", "PPCDoubleDouble", "ppcf128"),
    )
}

USUAL_FORMATS = {
    FORMATS[kind].bits: FORMATS[kind]
    for kind in (Kind.F16, Kind.F32, Kind.F64, Kind.F80, Kind.F128)
}
"""The format that a float is taken to have when only its width is known."""

SECOND_FORMATS = tuple(each for each in FORMATS.values() if each not in USUAL_FORMATS.values())
"""The formats that share their width with a usual one, and so are known only by their kind."""


class LLT(NamedTuple):
    """A scalar, a pointer, or a vector of either. Integers and floats are both scalars.

    `==` tells `s32` from `i32`. LLVM's own `==` does not, and is `agrees_with` here.
    """

    bits: int
    """The width of a scalar, a pointer or one lane."""
    lanes: int = 0
    """The number of lanes, which is 0 unless the type is a vector."""
    scalable: bool = False
    address_space: int | None = None
    """The address space is None unless the type is a pointer or a vector of pointers."""
    kind: Kind = Kind.ANY
    """What the scalar or each lane holds. A pointer has the kind `ANY`."""

    @property
    def element(self) -> "LLT":
        return LLT(self.bits, 0, False, self.address_space, self.kind)

    @property
    def size(self) -> int:
        """The width of all lanes; for a scalable vector, the least."""
        return self.bits * (self.lanes or 1)

    @property
    def shape(self) -> int:
        single = SCALAR if self.address_space is None else POINTER
        return single << 2 if self.lanes else single

    @property
    def is_float(self) -> bool:
        """Whether the type itself says that it holds floats."""
        return self.kind in FORMATS

    @property
    def float_format(self) -> FloatFormat | None:
        """The format of a float in this type: its own, or else the usual one of its width."""
        return FORMATS.get(self.kind) or USUAL_FORMATS.get(self.bits)

    @property
    def needs_kind(self) -> bool:
        """Whether the type holds floats of another format than its `plain` form would."""
        return FORMATS.get(self.kind) in SECOND_FORMATS

    @property
    def plain(self) -> "LLT":
        """The type with no kind, which is all that LLVM knows without extended types."""
        return self if self.kind is Kind.ANY else LLT(*self[:4])

    def agrees_with(self, other: "LLT") -> bool:
        """Whether LLVM takes two types to be equal.

        This is not transitive: `s16` agrees with `i16`, `f16` and `bf16`, and no two of those do.
        """
        return self == other or (Kind.ANY in (self.kind, other.kind) and self[:4] == other[:4])

    def accepts(self, found: "LLT") -> bool:
        """Whether a register of the type `found` matches where a rule has this type.

        An `s16` agrees with a `bf16`, but LLVM computes on it as a half, so it is not accepted.
        """
        return self == found if self.needs_kind else self.agrees_with(found)

    def derive(self, how: str, extended_llt: bool = False) -> "LLT":
        """Gives the `same` type, its `element`, or the `mask` that has one bit for each lane."""
        kind = Kind.INTEGER if extended_llt or self.kind is not Kind.ANY else Kind.ANY
        mask = LLT(1, self.lanes, self.scalable, kind=kind)
        return {"same": self, "element": self.element, "mask": mask}[how]

    def __str__(self) -> str:
        """Spells the type as MIR does."""
        if self.address_space is not None:
            element = f"p{self.address_space}"
        else:
            element = f"{self.kind}" if self.is_float else f"{self.kind}{self.bits}"
        if not self.lanes:
            return element
        return f"<{'vscale x ' if self.scalable else ''}{self.lanes} x {element}>"


def float_type(kind: Kind, lanes: int = 0, scalable: bool = False) -> LLT:
    return LLT(FORMATS[kind].bits, lanes, scalable, kind=kind)


def read_llt(value_type: Record) -> LLT | None:
    """The extended type of a `ValueType` record, or None for one with no size, such as `untyped`.

    `Target.type` gives the type that a rule gets, which has a kind only with extended types.
    """
    size = field(value_type, "Size", int)
    if size <= 0:
        return None
    if value_type.is_a("PtrValueType"):
        return LLT(size, address_space=field(value_type, "AddrSpace", int))
    if is_set(value_type, "isVector"):
        lanes, scalable = max(1, field(value_type, "nElem", int)), is_set(value_type, "isScalable")
        kind = _read_kind(value_type, size // lanes)
        # A fixed vector of one lane is a scalar in MIR.
        return LLT(size // lanes, lanes if lanes > 1 or scalable else 0, scalable, kind=kind)
    if is_set(value_type, "isInteger") or is_set(value_type, "isFP"):
        return LLT(size, kind=_read_kind(value_type, size))
    return None


def _read_kind(value_type: Record, bits: int) -> Kind:
    """No field holds a float's format, so it is known by the name of the scalar's record."""
    if not is_set(value_type, "isFP"):
        return Kind.INTEGER if is_set(value_type, "isInteger") else Kind.ANY
    element = value_type.get("ElementType") if value_type.has("ElementType") else None
    scalar = element if isinstance(element, Record) else value_type
    names = scalar.name, scalar.get("LLVMName") if scalar.has("LLVMName") else None
    # A format that the name does not give is the usual one of its width, which is listed first.
    fitting = [kind for kind, format in FORMATS.items() if format.bits == bits]
    return next((kind for kind in fitting if kind in names), fitting[0] if fitting else Kind.ANY)
