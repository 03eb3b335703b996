"""Renders values, checks and actions with the macros that are named after their classes."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment

from gicomb.codegen.environment import string_literal
from gicomb.matcher.actions import BuildConstant, Immediate, Replace
from gicomb.matcher.checks import SuitsMemory, TypeIs
from gicomb.matcher.values import Code, Computed, Local, Temp, operand_leading_to, operands_in
from gicomb.rules.builtins import Reads
from gicomb.source.files import SourceFile
from gicomb.target.llt import LLT, Kind

_MAX_MARGIN = 120


class Snippet(NamedTuple):
    """The user's C++, with what `#line` needs."""

    line: int
    file: str
    text: str
    """The code, indented so that it keeps its source columns up to its first `${name}`."""


class Expressions:
    """Rules repeat each other, so each distinct piece of C++ is rendered once."""

    def __init__(self, environment: Environment, extended_llt: bool) -> None:
        self._texts: dict[tuple[object, ...], str] = {}
        self._file_name: Callable[[SourceFile], str] = cache(lambda file: string_literal(file.path))
        helpers = {
            "extended_llt": extended_llt,
            "cxx": self.render,
            "join": self.join,
            "number": lambda value, width: self.render(value, width, part="_number"),
            "name": lambda path: "_".join(str(step) if step >= 0 else "Last" for step in path),
            "operand_leading_to": operand_leading_to,
            "operands_in": lambda constant: list(dict.fromkeys(operands_in(constant))),
        }
        module = environment.get_template("expressions.cpp.j2").make_module(helpers)
        self._macros: dict[str, Any] = vars(module)
        self._macros["tuple"] = self._macros["instruction"]

    def render(self, value: object, *options: object, part: str = "") -> str:
        """Returns a value's C++. `part` selects one of its class's macros, such as `_label`."""
        key = (type(value), value, part, *options)
        text = self._texts.get(key)
        if text is None:
            macro = self._macros[f"{type(value).__name__}{_form(value)}{part}"]
            text = self._texts[key] = macro(value, *options)
        return text

    def snippet(self, code: Code) -> Snippet:
        file, start, _ = code.span
        line, column = file.position(start)
        text = "".join([p if isinstance(p, str) else self.render(p) for p in code.pieces])
        return Snippet(
            line, self._file_name(file), " " * (column - 1) * (column <= _MAX_MARGIN) + text
        )

    def join(self, values: Iterable[object]) -> str:
        return ", ".join(map(self.render, values))

    def opcode(self, instruction: object) -> str:
        return str(self._macros["OpcodeIs_label"](instruction))


def _form(value: object) -> str:
    """Chooses among the macros of a class that has several."""
    match value:
        case Local(kind):
            return f"_{kind}"
        case Computed() if value.row.takes_name:
            return "_named"
        case Computed() if value.row.reads is Reads.OWN_WIDTH:
            return "_own_width"
        case LLT(lanes=0) if value.kind is not Kind.ANY:
            return "_float" if value.is_float else "_integer"
        case TypeIs(_, llt) if llt.needs_kind:
            return "_exactly"
        case BuildConstant(_, literal, _, None):
            return "_shared_literal" if isinstance(literal, int) else "_shared"
        case Immediate(literal, None):
            return "_literal" if isinstance(literal, int) else ""
        case Immediate():
            return "_typed"
        case Replace(_, Temp()):
            return "_by_new"
        case SuitsMemory() if value.is_block:
            return "_block"
    return ""


class Identifiers:
    """Makes distinct C++ identifiers from records' names, which can be any text."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def make(self, text: str) -> str:
        if not (text.isascii() and text.isidentifier()) or "__" in text:
            text = re.sub(r"[^A-Za-z0-9]+", "_", text)
        name = stem = text.strip("_")[:200]
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name
