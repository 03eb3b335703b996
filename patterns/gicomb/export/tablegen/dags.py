"""Stock patterns as text, laid out in 80 columns."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

WIDTH = 80


class Arg(NamedTuple):
    """An operand of a stock pattern."""

    name: str | None = None
    value: int | None = None
    type: str | None = None
    is_def: bool = False

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.type}:${self.name}" if self.type else f"${self.name}"
        literal = f"({self.type} {self.value})" if self.type else str(self.value)
        return f"{literal}:${self.name}" if self.name else literal


class Line(NamedTuple):
    """A stock pattern."""

    operator: str
    args: tuple[Arg | str, ...] = ()
    label: str | None = None

    @property
    def operands(self) -> list[Arg]:
        return [arg for arg in self.args if isinstance(arg, Arg)]

    def __str__(self) -> str:
        text = f"({self.operator} {', '.join(map(str, self.args))}".rstrip() + ")"
        return f"{text}:${self.label}" if self.label else text


class Block(NamedTuple):
    """C++ in TableGen's spelling. `prefix` is an expression that is pasted before it."""

    code: str
    prefix: str = ""

    @property
    def escaped(self) -> str:
        """C++ that was written as a string may have a `}]`, which would end the block."""
        return re.sub(r"(\}+)\]", r'}] # "\1" # [{]', self.code)

    def __str__(self) -> str:
        return f"{self.prefix}[{{ {self.escaped} }}]"


Item = Line | Block | str


def flags_text(names: Sequence[str], cleared: Sequence[str] = ()) -> list[str]:
    """Gives the `MIFlags` operand of a pattern, or nothing if there are no flags."""
    parts = (*names, *([str(Line("not", tuple(cleared)))] if cleared else []))
    return [str(Line("MIFlags", parts))] if parts else []


def filled(head: str, words: Iterable[str], tail: str, indent: int | None = None) -> list[str]:
    """Writes words between commas, and breaks the lines under the first word or at `indent`."""
    *others, last = [*words] or [""]
    lines, is_first = [head], True
    margin = " " * (len(head) if indent is None else indent)
    for word in [*(f"{each}," for each in others), last + tail]:
        joined = lines[-1] + " " * (not is_first) + word
        if len(joined) <= WIDTH or (is_first and len(head) <= len(margin)):
            lines[-1] = joined
        else:
            lines[-1:] = lines[-1].rstrip(), margin + word
        is_first = False
    return lines


def item_lines(head: str, item: Item, tail: str) -> list[str]:
    """Writes one pattern on a line, or on several if it is too long."""
    text = f"{head}{item}{tail}"
    if len(text) <= WIDTH or not isinstance(item, Line) or not item.args:
        return [text]
    label = f":${item.label}" if item.label else ""
    return filled(f"{head}({item.operator} ", map(str, item.args), f"){label}{tail}")


def list_lines(indent: int, operator: str, items: Sequence[Item], tail: str) -> list[str]:
    """Writes a `match`, an `apply` or a `pattern`, with each item on a line of its own."""
    margin, lines = " " * indent, list[str]()
    head = f"{margin}({operator} "
    for position, item in enumerate(items):
        end = "," if position + 1 < len(items) else f"){tail}"
        if isinstance(item, Block) and not _fits(head, item, end):
            body = [f"{margin}  {line}".rstrip() for line in item.escaped.split("\n")]
            opening = f"{item.prefix}[{{"
            is_beside = lines and len(lines[-1]) + len(opening) < WIDTH
            opening = f"{lines.pop()} {opening}" if is_beside else head + opening
            lines += [opening, *body, f"{margin}}}]{end}"]
        else:
            lines += item_lines(head, item, end)
        head = " " * len(head)
    return lines


def _fits(head: str, block: Block, tail: str) -> bool:
    is_plain = not block.prefix and "\n" not in block.code and "//" not in block.code
    return is_plain and len(f"{head}{block}{tail}") <= WIDTH
