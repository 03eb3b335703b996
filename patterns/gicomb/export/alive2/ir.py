"""Values of LLVM IR, and the text of a function that is made of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import attrs

from gicomb.mir.float_text import write_float
from gicomb.prove.palettes import USUAL_POINTER
from gicomb.rules.integers import signed, truncated
from gicomb.target.llt import FORMATS, LLT

_PLAIN_NAME = re.compile(r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")


def integers(type: LLT, bits: int | None = None) -> LLT:
    """Gives the type with as many lanes of integers, which by default are as wide."""
    return LLT(bits or type.bits, type.lanes)


def floats(type: LLT) -> LLT:
    assert type.float_format
    return LLT(type.bits, type.lanes, kind=type.float_format.kind)


def is_pointer(type: LLT) -> bool:
    """Alive2 has one address space, so any other pointer is written as its address."""
    return type.element == USUAL_POINTER


def spelled(type: LLT) -> str:
    number = FORMATS[type.kind].ir_name if type.is_float else f"i{type.bits}"
    lane = "ptr" if is_pointer(type) else number
    return f"<{type.lanes} x {lane}>" if type.lanes else lane


def mangled(type: LLT) -> str:
    """Spells a type as the name of an intrinsic does."""
    lane = "p0" if is_pointer(type) else str(type.kind) if type.is_float else f"i{type.bits}"
    return f"v{type.lanes}{lane}" if type.lanes else lane


def identifier(sigil: str, name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return sigil + name
    data = name.encode(errors="surrogateescape")
    text = "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\' else f"\\{b:02X}" for b in data)
    return f'{sigil}"{text}"'


def unused_name(name: str, taken: set[str], separator: str = "") -> str:
    """Gives the name, with a number after it if it is taken, and adds that to `taken`."""
    options = (f"{name}{separator}{n}" if n > 1 else name for n in count(1))
    taken.add(found := next(option for option in options if option not in taken))
    return found


@attrs.define(eq=False)
class Value:
    """A constant, a parameter or an instruction."""

    type: LLT
    name: str = ""
    """The name that the value would like. A constant has none."""
    pieces: "tuple[str | Value, ...]" = ()
    """The text of an instruction, with a value for each of its operands."""
    lanes: tuple[int | None, ...] | None = None
    """The bits of each lane of a constant, or None for one that is poison. `undef` has no lanes."""
    other_type: str = ""
    """If this is given, it is the value's type: `void`, or a structure."""
    is_named: bool = False
    """Whether the name is one of the rule's, which other values must leave to this one."""
    is_noundef: bool = False
    declaration: str = ""
    """The line that declares the function which an instruction calls."""

    @property
    def type_text(self) -> str:
        return self.other_type or spelled(self.type)

    @property
    def typed(self) -> "tuple[str, Value]":
        return f"{self.type_text} ", self

    @property
    def number(self) -> int | None:
        """The bits of a constant whose lanes are all the same."""
        return self.lanes[0] if self.lanes and len(set(self.lanes)) == 1 else None


def literal(type: LLT, bits: int) -> Value:
    return Value(type, lanes=(truncated(bits, type.bits),) * (type.lanes or 1))


def poison(type: LLT) -> Value:
    return Value(type, lanes=(None,) * (type.lanes or 1))


def undef(type: LLT) -> Value:
    return Value(type)


def truth(holds: bool) -> Value:
    return literal(LLT(1), int(holds))


def _lane_text(type: LLT, bits: int | None) -> str:
    if bits is None:
        return "poison"
    if type.is_float:
        return write_float(bits, FORMATS[type.kind])
    if is_pointer(type):
        return f"inttoptr (i{type.bits} {bits} to ptr)" if bits else "null"
    return ("false", "true")[bits] if type.bits == 1 else str(signed(bits, type.bits))


def _constant_text(value: Value) -> str:
    if value.lanes is None:
        return "undef"
    lane = value.type.element
    texts = [_lane_text(lane, bits) for bits in value.lanes]
    if not value.type.lanes or set(value.lanes) == {None}:
        return texts[0]
    if value.number is not None:
        return f"splat ({spelled(lane)} {texts[0]})" if value.number else "zeroinitializer"
    return f"<{', '.join(f'{spelled(lane)} {text}' for text in texts)}>"


def needed(instructions: Sequence[Value], effects: Iterable[Value]) -> list[Value]:
    """Keeps the effects and the instructions that they depend on."""
    live = set(effects)
    for instruction in reversed(instructions):
        if instruction in live:
            live.update(operands_of(instruction))
    return [each for each in instructions if each in live]


def operands_of(instruction: Value) -> Iterator[Value]:
    return (piece for piece in instruction.pieces if isinstance(piece, Value))


def definition(parameters: Sequence[Value], code: Sequence[Value], attributes: str = "") -> str:
    """Gives the text of a function from its parameters on. Its last instruction is `ret`."""
    results = (each for each in code if each.type_text != "void")
    ordered = sorted((*parameters, *results), key=lambda each: not each.is_named)
    taken: set[str] = set()
    names = {each: identifier("%", unused_name(each.name, taken)) for each in ordered}

    def text(piece: str | Value) -> str:
        return piece if isinstance(piece, str) else names.get(piece) or _constant_text(piece)

    listed = (f"{p.type_text}{' noundef' * p.is_noundef} {names[p]}" for p in parameters)
    lines = (
        f"  {f'{names[each]} = ' if each in names else ''}{''.join(map(text, each.pieces))}\n"
        for each in code
    )
    return f"({', '.join(listed)}){attributes} {{\n{''.join(lines)}}}\n"
