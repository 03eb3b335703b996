"""Renders values, checks and actions with the macros that are named after their classes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

from jinja2 import Environment

from gicomb.codegen.environment import string_literal
from gicomb.codegen.forms import (
    Scope,
    form_of,
    has_plain_operands,
    opcodes_of,
    part_for,
    split_flags,
)
from gicomb.matcher.actions import ForEach, NewRegister
from gicomb.matcher.checks import Check, InElements
from gicomb.matcher.values import (
    ROOT,
    Code,
    Operand,
    Path,
    Temp,
    operand_leading_to,
    operands_in,
    widths_of,
)
from gicomb.source.files import SourceFile

_MAX_MARGIN = 120
_LOADING = Lock()
"""Two threads that load a compiled template at once would share it, and so their filters too."""

Lookup: TypeAlias = Path | Operand
"""A variable of the generated code: an instruction, or the constant that an operand holds."""
Needs: TypeAlias = dict[Lookup | str, None]
"""The variables that some C++ names, and the parts of the runtime that it calls, in order."""


class Snippet(NamedTuple):
    """The user's C++, with what `#line` needs."""

    line: int
    file: str
    text: str
    """The code, indented so that it keeps its source columns up to its first `${name}`."""


class Expressions:
    """Rules repeat each other, so each distinct piece of C++ is rendered once."""

    def __init__(self, environment: Environment, extended_llt: bool) -> None:
        self._scope = Scope()
        self._texts: dict[tuple[object, ...], tuple[str, Needs]] = {}
        self._texts_by_scope = {self._scope: self._texts}
        self._needs: Needs = {}
        self._file_name: Callable[[SourceFile], str] = cache(lambda file: string_literal(file.path))
        # These are filters, as Jinja calls a filter in less time than a function.
        environment.filters.update(cxx=self.render, number=partial(self.render, part="_number"))
        helpers = {
            "extended_llt": extended_llt,
            "join": self.join,
            "need": self._need,
            "all_of": self._all_of,
            "in_lane": self._in_lane,
            "in_elements": self._in_elements,
            "for_each": self._for_each,
            "index_for": lambda first: dict(self._scope.elements)[first],
            "name": lambda path: "_".join(str(step) if step >= 0 else "Last" for step in path),
            "operand_leading_to": operand_leading_to,
            "operands_in": lambda constant: tuple(dict.fromkeys(operands_in(constant))),
            "widths_of": widths_of,
            "part_for": part_for,
            "opcodes_of": opcodes_of,
            "has_plain_operands": has_plain_operands,
            "split_flags": split_flags,
        }
        with _LOADING:
            module = environment.get_template("expressions.cpp.j2").make_module(helpers)
        self._macros: dict[str, Any] = vars(module)
        self._macros["tuple"] = self._macros["instruction"]

    def render(self, value: object, *options: object, part: str = "") -> str:
        """Returns a value's C++. `part` selects one of its class's macros, such as `_label`.

        A form that has no macro of its own for a part takes that of its class.
        """
        key = (type(value), value, part, *options)
        known = self._texts.get(key)
        if known is None:
            name, macros = type(value).__name__, self._macros
            macro = macros.get(f"{name}{form_of(value, self._scope)}{part}") or macros[name + part]
            outer, self._needs = self._needs, {}
            known = self._texts[key] = macro(value, *options), self._needs
            self._needs = outer
        text, needs = known
        if needs:
            self._needs |= needs
        return text

    @contextmanager
    def function(self) -> Iterator[Needs]:
        """Gathers the needs of the C++ of one function. Its variables are its own."""
        outer, self._needs = self._needs, {}
        needs = self._needs
        yield needs
        self._needs = outer
        for need in needs:
            if isinstance(need, str):
                outer[need] = None

    def declarations(self, needs: Iterable[Lookup | str]) -> list[str]:
        outer, self._needs = self._needs, {}  # What a declaration names, it does not need.
        lines = [self.render(each, part="_declaration") for each in lookups(needs)]
        self._needs = outer
        return lines

    def snippet(self, code: Code) -> Snippet:
        file, start, _ = code.span
        line, column = file.position(start)
        text = "".join([p if isinstance(p, str) else self.render(p) for p in code.pieces])
        return Snippet(
            line, self._file_name(file), " " * (column - 1) * (column <= _MAX_MARGIN) + text
        )

    def join(self, values: Iterable[object]) -> str:
        return ", ".join(map(self.render, values))

    def _need(self, need: Lookup | str) -> str:
        self._needs[need] = None
        return ""

    @contextmanager
    def _within(self, scope: Scope) -> Iterator[None]:
        outer = self._scope, self._texts
        self._scope, self._texts = scope, self._texts_by_scope.setdefault(scope, {})
        yield
        self._scope, self._texts = outer

    def _all_of(self, checks: Iterable[Check]) -> str:
        return " && ".join(map(self.render, checks)) or "true"

    def _in_lane(self, checks: Iterable[Check]) -> str:
        with self._within(self._scope._replace(in_lane=True)):
            return self._all_of(checks)

    def _in_elements(self, check: InElements) -> tuple[str, list[str], str]:
        """Gives the variable of a loop, the lookups that each round makes afresh, and its test."""
        scope = self._scope
        index = f"gicIndex{len(scope.elements) or ''}"
        elements = (*scope.elements, *((pack.first, index) for pack in check.packs))
        with self._within(scope._replace(elements=elements)), self.function() as needs:
            test = self._all_of(check.checks)
        own = [
            lookup
            for lookup in lookups(needs)
            if any(_is_behind(lookup, pack.first) for pack in check.packs)
        ]
        self._needs.update((need, None) for need in needs if need not in own)
        return index, self.declarations(own), test

    def _for_each(
        self, loop: ForEach, reuses: bool, temps: frozenset[Temp]
    ) -> tuple[list[str], list[str]]:
        """Gives the lists of registers that a loop fills, and its statements."""
        lists = [self.render(a.temp) for a in loop.actions if isinstance(a, NewRegister)]
        with self._within(Scope(tuple((pack.first, "gicIndex") for pack in loop.packs), temps)):
            return lists, [self.render(action, reuses) for action in loop.actions]


def lookups(needs: Iterable[Lookup | str]) -> list[Lookup]:
    """Lists the variables among some needs, but for the root, which every function is given."""
    return [need for need in needs if not isinstance(need, str) and need != ROOT]


def path_to(lookup: Lookup) -> Path:
    return lookup.definition if isinstance(lookup, Operand) else lookup


def _is_behind(lookup: Lookup, operand: Operand) -> bool:
    return path_to(lookup)[: len(operand.definition)] == operand.definition
