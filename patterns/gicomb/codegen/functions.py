"""The member functions that the trees call. Equal ones are written once."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions, Lookup, Needs, Snippet, lookups, path_to
from gicomb.codegen.forms import part_for
from gicomb.codegen.identifiers import Identifiers
from gicomb.matcher.actions import Action, ForEach, NewRegister, Replace, Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import FindsOpcode
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import ROOT, Code, Computed, Operand, operands_in
from gicomb.rules.rule import Rule


class Function(NamedTuple):
    """The member function for a match predicate or a rewrite, with its parts already rendered."""

    name: str
    title: str
    place: str
    parameters: Sequence[str]
    state: str
    """The initializer of `State.MIs`, or nothing if the user's code does not name `State`."""
    has_out_mis: bool
    """Whether its apply code gets the list `OutMIs` of new instructions."""
    is_test: bool
    match_data: Sequence[tuple[str, Snippet]]
    match_code: Sequence[Snippet]
    statements: Sequence[str]
    apply_code: Sequence[Snippet]
    may_be_18: bool
    """Whether its code may be in the dialect of LLVM 18. The C++ preprocessor then decides."""
    erases_root: bool
    builds: bool
    needs_kinds: bool
    reuses: bool


class TestsFunction(NamedTuple):
    """The member function that makes the last tests of a candidate, and calls its rewrite."""

    name: str
    title: str
    place: str
    parameters: str
    locals: Sequence[str]
    tests: Sequence[str]
    is_rare: bool


class Call(NamedTuple):
    name: str
    arguments: tuple[Lookup, ...]


class Functions:
    def __init__(self, expressions: Expressions) -> None:
        self.cxx = expressions
        self.attempts: list[TestsFunction] = []
        self.rewrites: list[Function] = []
        """The functions that hold only actions, and none of the user's C++."""
        self.user_code: list[Function] = []
        self.place_of = cache(_place_of)
        self._calls: dict[object, Call] = {}
        self._bodies: dict[int, tuple[Code | Rewrite, Call]] = {}
        """The call for each body, by its `id`. Holding the body keeps that from being reused."""
        self._attempts: dict[object, Call] = {}
        self._identifiers = Identifiers()

    def attempt(
        self,
        candidate: Candidate,
        tests: Sequence[str],
        needs: Needs,
        starts_afresh: bool,
        is_rare: bool,
    ) -> Call:
        """Defines the function that makes some of a candidate's tests, unless there is one.

        Its caller lends it its lookups. One that starts afresh takes only those of the root's own
        operands, which most rules make.
        """
        cxx, rule, key = self.cxx, candidate.rule, (*tests, starts_afresh)
        if key not in self._attempts:
            lent = tuple(x for x in lookups(needs) if not starts_afresh or len(path_to(x)) == 1)
            function = TestsFunction(
                self._identifiers.make(f"gicTry_{rule.name}"),
                comment(rule.name),
                self.place_of(rule),
                cxx.render(ROOT, lent, part="_parameters"),
                cxx.declarations(each for each in needs if each not in lent),
                tests,
                is_rare,
            )
            self.attempts.append(function)
            self._attempts[key] = Call(function.name, (ROOT, *lent))
        return self._attempts[key]

    def call(self, body: Code | Rewrite, candidate: Candidate) -> str:
        """Returns the call of a match predicate or a rewrite, and defines a new function."""
        if known := self._bodies.get(id(body)):
            return self.cxx.render(known[1])
        cxx, rule = self.cxx, candidate.rule
        is_test = isinstance(body, Code)
        rewrite = Rewrite((), (body,), (), (), False) if isinstance(body, Code) else body
        codes = rewrite.match_code + rewrite.apply_code
        written = " ".join([p for code in codes for p in code.pieces if isinstance(p, str)])
        # Apply code may name each new instruction, so none may be folded away.
        builds = rewrite.builds
        reuses = rewrite.reuses and not rewrite.apply_code and builds
        with cxx.function() as needs:
            state = ""
            if _names(written, "State"):
                found = (k.instruction for k in candidate.checks if isinstance(k, FindsOpcode))
                state = cxx.join(dict.fromkeys((ROOT, *found)))
            match_code = [cxx.snippet(code) for code in rewrite.match_code]
            actions = self._statements(rewrite.actions, reuses, waits=reuses)
            if "analysis" in needs:
                asked = dict.fromkeys(self._analyses(rewrite.actions))
                actions = [*asked, *self._statements(rewrite.actions, reuses, waits=True)]
            apply_code = [cxx.snippet(code) for code in rewrite.apply_code]
        constants = [need for need in needs if isinstance(need, Operand)]
        paths = [ROOT, *sorted(path_to(each) for each in lookups(needs) if each not in constants)]
        has_code = bool(codes or rewrite.match_data)
        key = (body, state) if has_code else (*actions, reuses, rewrite.erases_root)
        if not (call := self._calls.get(key)):
            function = Function(
                self._identifiers.make(f"{'gicTest' if is_test else 'gicApply'}_{rule.name}"),
                comment(rule.name),
                self.place_of(rule),
                [cxx.render(path) for path in paths],
                state,
                rewrite.erases_root or _names(written, "OutMIs"),
                is_test,
                [(variable, cxx.snippet(type_name)) for variable, type_name in rewrite.match_data],
                match_code,
                [*cxx.declarations(constants), *actions] if constants else actions,
                apply_code,
                rule.is_old,
                rewrite.erases_root,
                builds,
                builds and rewrite.needs_kinds,
                reuses,
            )
            (self.user_code if has_code else self.rewrites).append(function)
            call = self._calls[key] = Call(function.name, tuple(paths))
        if not state:
            self._bodies[id(body)] = body, call
        return cxx.render(call)

    def _statements(self, actions: Sequence[Action], reuses: bool, waits: bool) -> list[str]:
        """If it `waits`, registers are replaced only once all is built.

        Until the root is erased, it is a second def of each register that has replaced one of its
        results. A builder that folds refuses such a register, and `gicFacts` takes it for another.
        """
        if not actions:
            return []
        cxx = self.cxx
        loops = [action for action in actions if isinstance(action, ForEach)]
        temps = frozenset(a.temp for f in loops for a in f.actions if isinstance(a, NewRegister))
        if waits and (loops or (len(actions) > 1 and Replace in map(type, actions))):
            actions = (*_only(actions, replacing=False), *_only(actions, replacing=True))
        return [
            cxx.render(each, reuses, temps) if type(each) is ForEach else cxx.render(each, reuses)
            for each in actions
        ]

    def _analyses(self, actions: Sequence[Action]) -> Iterator[str]:
        """Asks all that the actions will, before a result of the root has a half-built def."""
        for action in actions:
            packs = {each.first: each for each in action.packs} if type(action) is ForEach else {}
            for part in parts_of(action):
                if isinstance(part, Computed) and part_for(part.row) == "analysis":
                    [operand] = operands_in(part)
                    yield self.cxx.render(part, packs.get(operand), part="_ahead")


def _only(actions: Sequence[Action], replacing: bool) -> list[Action]:
    """Keeps the actions that replace a register, or else all the others."""
    kept: list[Action] = []
    for action in actions:
        if not isinstance(action, ForEach):
            kept += [action] * (isinstance(action, Replace) == replacing)
        elif inside := _only(action.actions, replacing):
            kept.append(attrs.evolve(action, actions=tuple(inside)))
    return kept


def _names(user_code: str, variable: str) -> bool:
    """Whether the user's C++ names a variable that is set up only where it is needed."""
    return variable in user_code and re.search(rf"\b{variable}\b", user_code) is not None


def _place_of(rule: Rule) -> str:
    span = rule.record.span
    return comment(f"{span.file.path}:{span.line}")
