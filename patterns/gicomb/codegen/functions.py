"""The member functions that hold the user's C++ and the actions. Equal ones are written once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions, Identifiers
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Code
from gicomb.rules.rule import Rule

_PROVIDED = re.compile(r"gicDef[\d_Last]+|\bState\b|\bOutMIs\b")
"""The names that a function gives its body. Each costs only where it is used."""


class Call(NamedTuple):
    function: str
    arguments: Sequence[str]


class Function(NamedTuple):
    """A match predicate, or else a rewrite. Its code and actions are rendered."""

    name: str
    parameters: Sequence[str]
    title: str
    place: str
    state: str
    """What `State.MIs` must hold, if the code may read it."""
    mentions: set[str]
    predicate: str = ""
    match_data: Sequence[tuple[str, str]] = ()
    match_code: Sequence[str] = ()
    actions: Sequence[str] = ()
    apply_code: Sequence[str] = ()
    may_be_18: bool = False
    """Whether its code may be in the dialect of LLVM 18. The headers will tell."""
    erases_root: bool = False


class Functions:
    def __init__(self, expressions: Expressions) -> None:
        self.cxx = expressions
        self.rewrites: list[Function] = []
        """Those that have none of the user's C++."""
        self.user_code: list[Function] = []
        self._calls: dict[object, str] = {}
        self._identifiers = Identifiers()

    def call(self, body: Code | Rewrite, candidate: Candidate) -> str:
        """The call of a match predicate, or of a rewrite."""
        if known := self._calls.get(body):
            return known
        render, rule = self.cxx.render, candidate.rule
        if isinstance(body, Code):
            texts, kind = [render(body)], "gicTest"
        else:
            parts = [[*map(render, p)] for p in (body.match_code, body.actions, body.apply_code)]
            texts, kind = [text for part in parts for text in part], "gicApply"
        mentions = set(_PROVIDED.findall("\n".join(texts)))
        matched = [render(path) for path in candidate.matched or [ROOT]]
        state = ", ".join(matched) if "State" in mentions else ""
        key = (body, state) if state else body
        if key not in self._calls:
            name = self._identifiers.make(f"{kind}_{rule.name}")
            parameters = matched[:1] + [each for each in matched[1:] if state or each in mentions]
            head = (name, parameters, comment(rule.name), place_of(rule), state, mentions)
            if isinstance(body, Code):
                self.user_code.append(Function(*head, texts[0]))
            else:
                match_code, actions, apply_code = parts
                data = [(variable, render(type_name)) for variable, type_name in body.match_data]
                tail = (data, match_code, actions, apply_code, rule.is_old, body.erases_root)
                has_code = data or match_code or apply_code
                (self.user_code if has_code else self.rewrites).append(Function(*head, "", *tail))
            self._calls[key] = render(Call(name, tuple(parameters)))
        return self._calls[key]


def place_of(rule: Rule) -> str:
    span = rule.record.span
    return comment(f"{span.file.path}:{span.line}")
