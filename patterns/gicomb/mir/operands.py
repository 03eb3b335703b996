"""The operands of a machine instruction. `str` gives each as MIR writes it."""

from typing import Literal, TypeAlias

import attrs

from gicomb.mir.float_text import read_float, write_float
from gicomb.rules.integers import signed
from gicomb.target.llt import LLT, FloatFormat


@attrs.frozen
class Register:
    """One mention of a register. `Function.types` has the type that most mentions leave out."""

    name: str
    """The name with its sigil: `%7` and `%sum` are virtual, and `$x0` is physical."""
    type: LLT | None = None
    bank: str | None = None
    """A register bank or class, or `_` for neither."""
    flags: tuple[str, ...] = ()
    """Words such as `implicit-def`, `killed` and `undef`."""
    subregister: str | None = None
    tied_to: int | None = None

    @property
    def is_virtual(self) -> bool:
        return self.name[0] == "%"

    @property
    def is_written(self) -> bool:
        """Whether this operand is a def, although it stands after the opcode."""
        return "implicit-def" in self.flags or "def" in self.flags

    def __str__(self) -> str:
        text = self.name + (f".{self.subregister}" if self.subregister else "")
        text += f":{self.bank}" if self.bank else ""
        text += f"(tied-def {self.tied_to})" if self.tied_to is not None else ""
        return " ".join([*self.flags, text + (f"({self.type})" if self.type else "")])


@attrs.frozen
class Immediate:
    value: int

    def __str__(self) -> str:
        return str(self.value)


@attrs.frozen
class IntConstant:
    """An integer with its width, such as `i32 -1`."""

    width: int
    bits: int
    """The value as an unsigned number."""

    @classmethod
    def of(cls, width: int, value: int) -> "IntConstant":
        """Truncates any integer to `width` bits."""
        return cls(width, value % (1 << width))

    @property
    def signed(self) -> int:
        return signed(self.bits, self.width)

    def __str__(self) -> str:
        return f"i{self.width} {('false', 'true')[self.bits] if self.width == 1 else self.signed}"


@attrs.frozen
class FloatConstant:
    """A floating-point number with its format, such as `double 1.5e+00`."""

    format: FloatFormat
    bits: int

    @classmethod
    def of(cls, format: FloatFormat, bits: int) -> "FloatConstant":
        """Takes the low bits as a number in that format."""
        return cls(format, bits % (1 << format.bits))

    @classmethod
    def read(cls, format: FloatFormat, text: str) -> "FloatConstant":
        """Raises `ValueError` for a number that the format cannot hold, as LLVM refuses it."""
        return cls(format, read_float(text, format))

    def __str__(self) -> str:
        return f"{self.format.ir_name} {write_float(self.bits, self.format)}"


@attrs.frozen
class Predicate:
    """A comparison's predicate, such as `intpred(ult)` or `floatpred(oeq)`."""

    is_float: bool
    name: str

    def __str__(self) -> str:
        return f"{'float' if self.is_float else 'int'}pred({self.name})"


@attrs.frozen
class ShuffleMask:
    lanes: tuple[int | None, ...]
    """None stands for `undef`."""

    def __str__(self) -> str:
        return f"shufflemask({', '.join('undef' if n is None else str(n) for n in self.lanes)})"


@attrs.frozen
class Intrinsic:
    name: str
    """The name in LLVM IR, such as `llvm.ctpop.v4i32`."""

    def __str__(self) -> str:
        return f"intrinsic(@{self.name})"


@attrs.frozen
class BlockRef:
    number: int

    def __str__(self) -> str:
        return f"%bb.{self.number}"


@attrs.frozen
class StackSlot:
    """A frame index, such as `%stack.0.name` or `%fixed-stack.0`."""

    is_fixed: bool
    number: int
    name: str = attrs.field(default="", eq=False)

    def __str__(self) -> str:
        name = f".{self.name}" if self.name else ""
        return f"%{'fixed-' * self.is_fixed}stack.{self.number}{name}"


@attrs.frozen
class Symbol:
    """The address of `@global`, `&external`, `%const.0` or `%jump-table.0`, with an offset."""

    name: str
    """The name with its sigil and any quotes."""
    offset: int = 0
    target_flags: str | None = None

    def __str__(self) -> str:
        flags = f"target-flags({self.target_flags}) " if self.target_flags else ""
        offset = f" {'-' if self.offset < 0 else '+'} {abs(self.offset)}" if self.offset else ""
        return flags + self.name + offset


@attrs.frozen
class Verbatim:
    """An operand that is kept as text, such as metadata, a register mask or a CFI directive."""

    text: str

    def __str__(self) -> str:
        return self.text


Operand: TypeAlias = (
    Register
    | Immediate
    | IntConstant
    | FloatConstant
    | Predicate
    | ShuffleMask
    | Intrinsic
    | BlockRef
    | StackSlot
    | Symbol
    | Verbatim
)


@attrs.frozen
class MemoryOperand:
    """An access to memory, such as `(volatile load acquire (s32) from %ir.p + 4, align 8)`."""

    access: Literal["load", "store", "load store"]
    type: LLT | None
    """The type in memory, or None if its size is unknown."""
    flags: tuple[str, ...] = ()
    """Words such as `volatile` and `invariant`."""
    ordering: tuple[str, ...] = ()
    """An atomic access has its scope here, if any, and then one or two orderings."""
    location: str | None = None
    attributes: tuple[str, ...] = ()
    """The items after the first comma, such as `align 8` and `!range !3`."""

    @property
    def is_volatile(self) -> bool:
        return "volatile" in self.flags

    @property
    def has_range(self) -> bool:
        return any(attribute.startswith("!range") for attribute in self.attributes)

    def without_ir(self) -> "MemoryOperand":
        """Gives the same access with no reference to an IR value or to metadata."""
        kept = tuple(each for each in self.attributes if each.startswith(("align", "addrspace")))
        return attrs.evolve(self, location=None, attributes=kept)

    @property
    def alignment(self) -> int:
        """The alignment in bytes. llc leaves it out where it equals the size."""
        for attribute in self.attributes:
            if attribute.startswith("align "):
                return int(attribute.split()[1])
        size = -(-self.type.size // 8) if self.type else 1
        return size & -size

    def __str__(self) -> str:
        words = [*self.flags, self.access, *self.ordering]
        words.append(f"({self.type})" if self.type else "unknown-size")
        if self.location:
            words += [{"load": "from", "store": "into"}.get(self.access, "on"), self.location]
        return f"({', '.join([' '.join(words), *self.attributes])})"
