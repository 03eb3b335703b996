"""The member functions that hold the user's C++ and the actions. Equal ones are written once."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions, Identifiers
from gicomb.matcher.actions import Build, BuildConstant, Flags, NewRegister, Replace, Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Code, Local, Operand, Pack, Path
from gicomb.rules.rule import Rule

_PROVIDED = re.compile(r"(?<![\w.>:])(?:MI|State|OutMIs)\b")
"""The names that llvm-tblgen's matcher gives to user code. Each costs only where it is used."""


class _Function(NamedTuple):
    name: str
    title: str
    place: str
    parameters: str
    mentions: set[str]
    state: str
    """What `State.MIs` must hold, if the code may read it."""


class Functions:
    def __init__(self, expressions: Expressions, statements: Any) -> None:
        self.cxx = expressions
        self.statements = statements
        self.declarations: list[str] = []
        self.rewrites: list[str] = []
        """The definitions that have none of the user's C++."""
        self.user_code: list[str] = []
        self._calls: dict[object, str] = {}
        self._identifiers = Identifiers()

    def call(self, body: Code | Rewrite, candidate: Candidate) -> str:
        """The call of a match predicate, or of a rewrite."""
        if body in self._calls:
            return self._calls[body]
        codes = (body,) if isinstance(body, Code) else body.match_code + body.apply_code
        text = _text_of(codes)
        mentions = set(_PROVIDED.findall(text))
        state = tuple(candidate.matched or [ROOT]) if "State" in mentions else ()
        key = (body, state) if state else body
        if key not in self._calls:
            paths = sorted(_instructions_in(body, {ROOT, *state}))
            kind = "gicTest" if isinstance(body, Code) else "gicApply"
            function = _Function(
                self._identifiers.make(f"{kind}_{candidate.rule.name}"),
                comment(candidate.rule.name),
                place_of(candidate.rule),
                self.statements.parameters([self.cxx.render(path) for path in paths]),
                mentions,
                self.cxx.join(state),
            )
            self.declarations.append(self.statements.declaration(function.name, len(paths)))
            (self.user_code if codes else self.rewrites).append(self._define(function, body))
            self._calls[key] = self.statements.call(function.name, self.cxx.join(paths))
        return self._calls[key]

    def _define(self, function: _Function, body: Code | Rewrite) -> str:
        render = self.cxx.render
        if isinstance(body, Code):
            return str(self.statements.predicate(function, render(body)))
        return str(
            self.statements.rewrite(
                function,
                body.match_data,
                [render(code) for code in body.match_code],
                [render(action) for action in body.actions],
                [render(code) for code in body.apply_code],
                body.erases_root or _returns_nothing(_text_of(body.apply_code)),
                body.erases_root,
            )
        )


def place_of(rule: Rule) -> str:
    span = rule.record.span
    return comment(f"{span.file.path}:{span.line}")


def _text_of(codes: Iterable[Code]) -> str:
    return "\n".join(
        "".join(piece if isinstance(piece, str) else "_" for piece in code.pieces) for code in codes
    )


def _returns_nothing(apply_code: str) -> bool:
    """Whether it leaves with a bare `return`, as in LLVM 18, where an apply cannot give up."""
    returned = re.findall(r"\breturn\b\s*(.)", apply_code)
    return bool(returned) and set(returned) == {";"}


def _instructions_in(value: object, found: set[Path]) -> set[Path]:
    """Adds the matched instructions that an action or a piece of code refers to."""
    match value:
        case Operand(path) | Pack(path) | Local("instruction", tuple(path)):
            found.add(path)
        case NewRegister(_, llt):
            _instructions_in(llt, found)
        case BuildConstant(result, constant, _, flags):
            _instructions_in((result, constant, flags), found)
        case Build(_, defs, uses, flags, memory):
            found.update(memory)
            _instructions_in((defs, uses, flags), found)
        case Replace(old, new):
            _instructions_in((old, new), found)
        case Flags(copied):
            found.update(copied)
        case Code(pieces):
            _instructions_in(pieces, found)
        case tuple():
            for part in value:
                _instructions_in(part, found)
    return found
