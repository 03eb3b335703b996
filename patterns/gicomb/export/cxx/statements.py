"""The statements of exported C++, and their layout as lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gicomb.export.cxx import text
from gicomb.export.cxx.layout import COLUMNS, wrapped

_VARIABLE = re.compile(r"(?<![\w.:])(?<!->)(?<!\$\{)[A-Z]\w*")
_LONGEST_INLINED = 32


class Require(NamedTuple):
    """Makes the match fail unless a test holds."""

    test: str


class Variable(NamedTuple):
    """A variable whose value has no effects, so that it is left out if nothing reads it."""

    type: str
    name: str
    value: str
    may_move: bool
    """Whether the value may be computed later, in the one place that reads it."""


class Verbatim(NamedTuple):
    code: str


class Block(NamedTuple):
    head: str
    body: "Sequence[Statement]"
    tail: str | None = None
    """What follows the closing brace. With None, a single statement needs no braces."""


class Branches(NamedTuple):
    """A chain of `if` and `else`. The last arm has no test."""

    arms: "Sequence[tuple[str, Sequence[Statement]]]"


class Case(NamedTuple):
    label: str
    body: "Sequence[Statement]"


Statement: TypeAlias = str | Require | Variable | Verbatim | Block | Branches | Case


def declaration(type: str, name: str, value: str = "") -> str:
    return f"{type}{' ' * (type[-1] not in '*&')}{name}{' = ' * bool(value)}{value};"


def variables_in(code: str) -> list[str]:
    return _VARIABLE.findall(code)


def _flattened(statements: Sequence[Statement]) -> Iterator[str | Variable | Verbatim]:
    for each in statements:
        match each:
            case Require(test):
                yield test
            case Block(head, body) | Case(head, body):
                yield from (head, *_flattened(body))
            case Branches(arms):
                for test, body in arms:
                    yield from (test, *_flattened(body))
            case _:
                yield each


class Printer:
    """Lays out statements. It drops unread variables, and inlines short ones that are read once."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.reads = Counter[str]()
        self._inlined: dict[str, str] = {}
        variables: list[Variable] = []
        for each in reversed([*_flattened(statements)]):
            if isinstance(each, Verbatim):
                self.reads.update(2 * variables_in(each.code))  # Nothing is inlined there.
            elif isinstance(each, str):
                self.reads.update(variables_in(each))
            elif self.reads[each.name]:
                self.reads.update(variables_in(each.value))
                variables.insert(0, each)
        for _, name, value, may_move in variables:
            value = self._expanded(value)
            is_short = len(value) <= _LONGEST_INLINED and text.receiver(value) == value
            if may_move and is_short and self.reads[name] == 1:
                self._inlined[name] = value
        self.lines = self._lines(statements, 0)

    def _expanded(self, code: str) -> str:
        return _VARIABLE.sub(lambda found: self._inlined.get(found[0], found[0]), code)

    def _wrapped(self, code: str, indent: int) -> list[str]:
        return wrapped(text.with_arrows(self._expanded(code)), indent)

    def _kept(self, statements: Sequence[Statement]) -> list[Statement]:
        """Joins neighbouring tests into one, as it does loops that only test."""
        kept: list[Statement] = []
        for each in statements:
            last = kept[-1] if kept else None
            if isinstance(each, Variable):
                if self.reads[each.name] and each.name not in self._inlined:
                    kept.append(declaration(*each[:3]))
            elif isinstance(each, Require) and isinstance(last, Require):
                if "false" in (last.test, each.test):
                    kept.append(each)  # Joined, they would lose a read of some variable.
                    continue
                kept[-1] = Require(text.all_of((last.test, each.test)))
            elif (
                isinstance(each, Block)
                and isinstance(last, Block)
                and each.head == last.head
                and all(isinstance(part, Require) for part in (*last.body, *each.body))
            ):
                kept[-1] = last._replace(body=[*last.body, *each.body])
            else:
                kept.append(each)
        return kept

    def _lines(self, statements: Sequence[Statement], indent: int) -> list[str]:
        lines: list[str] = []
        pad = " " * indent
        for each in self._kept(statements):
            match each:
                case Require(test):
                    lines += self._wrapped(f"if ({text.negated(test)})", indent)
                    lines.append(f"{pad}  return false;")
                case Verbatim(code):
                    lines += [pad * bool(line) + line for line in code.split("\n")]
                case Block():
                    lines += self._block(each, indent)
                case Branches(arms):
                    lines += self._branches(arms, indent)
                case Case(label, body):
                    lines += [f"{pad[2:]}case {label}:", *self._lines(body, indent)]
                case str():
                    lines += self._wrapped(each, indent)
        return lines

    def _is_single(self, body: Sequence[Statement]) -> bool:
        return [type(each) for each in self._kept(body)] == [str]

    def _block(self, block: Block, indent: int) -> list[str]:
        head, body, tail = block
        inner, pad = self._lines(body, indent + 2), " " * indent
        if tail == ";" and len(inner) == 1 and self._is_single(body):
            line = f"{pad}{self._expanded(head)} {{ {inner[0].strip()} }};"
            if len(line) <= COLUMNS:
                return [line]
        is_one_test = len(inner) == 2 and all(isinstance(each, Require) for each in body)
        if tail is None and (self._is_single(body) or is_one_test):
            return [*self._wrapped(head, indent), *inner]
        return [*self._wrapped(f"{head} {{".lstrip(), indent), *inner, f"{pad}}}{tail or ''}"]

    def _branches(self, arms: Sequence[tuple[str, Sequence[Statement]]], indent: int) -> list[str]:
        has_braces = not all(self._is_single(body) for _, body in arms)
        lines: list[str] = []
        for test, body in arms:
            words = ["}" * (has_braces and bool(lines)), "else" * bool(lines)]
            words += [f"if ({test})" * bool(test), "{" * has_braces]
            lines += self._wrapped(" ".join(filter(None, words)), indent)
            lines += self._lines(body, indent + 2)
        return lines + [" " * indent + "}"] * has_braces
