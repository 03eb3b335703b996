"""The member functions that hold the user's C++ and the actions. Equal ones are written once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions, Identifiers, Snippet
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Code
from gicomb.rules.rule import Rule

_DEFS = re.compile(r"gicDef[\d_Last]+")


class Function(NamedTuple):
    """A match predicate, or else a rewrite. Its code and actions are rendered."""

    name: str
    parameters: Sequence[str]
    title: str
    place: str
    state: str
    """What `State.MIs` must hold, if the code may read it."""
    mentions: set[str]
    is_test: bool
    match_data: Sequence[tuple[str, Snippet]]
    match_code: Sequence[Snippet]
    actions: Sequence[str]
    apply_code: Sequence[Snippet]
    may_be_18: bool
    """Whether its code may be in the dialect of LLVM 18. The headers will tell."""
    erases_root: bool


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
        cxx, rule = self.cxx, candidate.rule
        is_test = isinstance(body, Code)
        rewrite = Rewrite((), (body,), (), (), False) if isinstance(body, Code) else body
        match_code = [cxx.snippet(code) for code in rewrite.match_code]
        apply_code = [cxx.snippet(code) for code in rewrite.apply_code]
        actions = [cxx.render(action) for action in rewrite.actions]
        texts = actions + [snippet.text for snippet in match_code + apply_code]
        mentions = _mentions("\n".join(texts))
        matched = [cxx.render(path) for path in candidate.matched or [ROOT]]
        state = ", ".join(matched) if "State" in mentions else ""
        key = (body, state) if state else body
        if key not in self._calls:
            name = self._identifiers.make(f"{'gicTest' if is_test else 'gicApply'}_{rule.name}")
            parameters = matched[:1] + [each for each in matched[1:] if state or each in mentions]
            data = [
                (variable, cxx.snippet(type_name)) for variable, type_name in rewrite.match_data
            ]
            function = Function(
                *(name, parameters, comment(rule.name), place_of(rule), state, mentions, is_test),
                *(data, match_code, actions, apply_code, rule.is_old, rewrite.erases_root),
            )
            (self.user_code if data or match_code or apply_code else self.rewrites).append(function)
            self._calls[key] = f"{name}({', '.join(parameters)})"
        return self._calls[key]


def _mentions(text: str) -> set[str]:
    """The names that a function must give its body. Each costs only where it is used."""
    names = {
        name for name in ("State", "OutMIs") if name in text and re.search(rf"\b{name}\b", text)
    }
    return names.union(_DEFS.findall(text))


def place_of(rule: Rule) -> str:
    span = rule.record.span
    return comment(f"{span.file.path}:{span.line}")
