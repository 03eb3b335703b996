"""The member functions that hold the user's C++ and the actions. Equal ones are written once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions, Identifiers, Snippet
from gicomb.matcher.actions import Action, Replace, Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import OpcodeIs
from gicomb.matcher.reads import path_of, reads, values_read
from gicomb.matcher.values import ROOT, Code
from gicomb.rules.rule import Rule


class Function(NamedTuple):
    """The member function for a match predicate or a rewrite, with its parts already rendered."""

    name: str
    parameters: Sequence[str]
    title: str
    place: str
    state: str
    """The initializer of `State.MIs`, or nothing if the user's code does not name `State`."""
    has_out_mis: bool
    """Whether its apply code gets the list `OutMIs` of new instructions."""
    is_test: bool
    match_data: Sequence[tuple[str, Snippet]]
    match_code: Sequence[Snippet]
    actions: Sequence[str]
    apply_code: Sequence[Snippet]
    may_be_18: bool
    """Whether its code may be in the dialect of LLVM 18. The C++ preprocessor then decides."""
    erases_root: bool
    builds: bool
    needs_kinds: bool


class Functions:
    def __init__(self, expressions: Expressions) -> None:
        self.cxx = expressions
        self.rewrites: list[Function] = []
        """The functions that hold only actions, and none of the user's C++."""
        self.user_code: list[Function] = []
        self._calls: dict[object, str] = {}
        self._identifiers = Identifiers()

    def call(self, body: Code | Rewrite, candidate: Candidate) -> str:
        """Returns the call of a match predicate or a rewrite, and defines a new function."""
        if known := self._calls.get(body):
            return known
        cxx, rule = self.cxx, candidate.rule
        is_test = isinstance(body, Code)
        rewrite = Rewrite((), (body,), (), (), False) if isinstance(body, Code) else body
        codes = rewrite.match_code + rewrite.apply_code
        written = " ".join([p for code in codes for p in code.pieces if isinstance(p, str)])
        paths = [ROOT, *(k.instruction for k in candidate.checks if isinstance(k, OpcodeIs))]
        state = cxx.join(paths) if _names(written, "State") else ""
        key = (body, state) if state else body
        if key not in self._calls:
            if len(paths) > 1 and not state:
                read = {path_of(at) for step in (*codes, *rewrite.actions) for at in reads(step)}
                paths = [path for path in paths if path == ROOT or path in read]
            function = Function(
                self._identifiers.make(f"{'gicTest' if is_test else 'gicApply'}_{rule.name}"),
                [cxx.render(path) for path in paths],
                comment(rule.name),
                place_of(rule),
                state,
                rewrite.erases_root or _names(written, "OutMIs"),
                is_test,
                [(variable, cxx.snippet(type_name)) for variable, type_name in rewrite.match_data],
                [cxx.snippet(code) for code in rewrite.match_code],
                [cxx.render(action) for action in _in_running_order(rewrite.actions)],
                [cxx.snippet(code) for code in rewrite.apply_code],
                rule.is_old,
                rewrite.erases_root,
                rewrite.builds,
                rewrite.needs_kinds,
            )
            (self.user_code if codes or rewrite.match_data else self.rewrites).append(function)
            self._calls[key] = f"{function.name}({', '.join(function.parameters)})"
        return self._calls[key]


def _in_running_order(actions: Sequence[Action]) -> Sequence[Action]:
    """Until the root is erased, it is a second def of each register that has replaced one of its
    results, and hides a constant there. So replacing waits if a later action reads a constant."""
    first = next((n for n, action in enumerate(actions) if isinstance(action, Replace)), None)
    if first is None or not any(any(values_read(action)) for action in actions[first + 1 :]):
        return actions
    return sorted(actions, key=lambda action: isinstance(action, Replace))


def _names(user_code: str, variable: str) -> bool:
    """Whether the user's C++ names a variable that is set up only where it is needed."""
    return variable in user_code and re.search(rf"\b{variable}\b", user_code) is not None


def place_of(rule: Rule) -> str:
    span = rule.record.span
    return comment(f"{span.file.path}:{span.line}")
