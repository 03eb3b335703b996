"""A matcher that also reports how far one rule got with each instruction.

That rule's candidates keep their places in the order but share no check, so each of its tests is
seen. No C++ of the user's runs more or less often than in a normal build.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple, TypeAlias

import attrs

from gicomb.codegen.generate import Generator, Matcher
from gicomb.codegen.trees import Context, TreeWriter
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import (
    CanReplace,
    Check,
    FindsOpcode,
    Folds,
    Guard,
    HoldsFloats,
    InElements,
    Legal,
    OffsetFits,
    OpcodeFollows,
    OpcodeIn,
    SuitsMemory,
    UserPredicate,
)
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.reads import path_of, reads
from gicomb.matcher.tree import Attempt, build_trees
from gicomb.matcher.values import ROOT, Code, Operand, Path, operand_leading_to
from gicomb.project.context import Order
from gicomb.rules.rule import Combiner, Rule
from gicomb.source.files import Span
from gicomb.target.target import Predicate

MARK = "gicomb-trace:"

_Tested: TypeAlias = Check | Guard | Predicate | Rewrite | None


class Step(NamedTuple):
    """One test of one of the traced rule's candidates."""

    candidate: Candidate
    depth: int
    """How many of that candidate's tests come before it."""
    test: _Tested | Code
    """`Code` is match or apply code that may return false. A `Rewrite` tests that bank selection
    has not settled the root, and None that the rule is on."""
    span: Span


class Found(NamedTuple):
    """An operand that a test looked at, as llc prints it. A field that does not apply is empty."""

    operand: str
    type: str
    value: str
    definition: str


class Failure(NamedTuple):
    step: Step
    instruction: str
    """The instruction that the test was about, if it was about one."""
    operands: tuple[Found, ...]


class Visit(NamedTuple):
    """One try of one instruction that has a root opcode of the traced rule."""

    function: str
    instruction: str
    failures: tuple[Failure, ...]
    """The failed test of each candidate that was reached and did not fire."""
    fired: int | None
    """The number of the rule that fired, which may be the traced one."""


def _looked_at(test: _Tested, matched: Container[Path]) -> list[Operand] | list[Path]:
    """Returns the operands, or else the one instruction, that show why a test failed.

    An instruction that only the test itself looks for may not be there, so it is not shown.
    """
    if isinstance(test, Legal | HoldsFloats | OffsetFits | SuitsMemory):
        return []
    if isinstance(test, UserPredicate | Predicate | Rewrite | None):
        return []
    if isinstance(test, CanReplace) and {type(test.old), type(test.new)} != {Operand}:
        return []
    if isinstance(test, InElements):
        return [test.packs[0].instruction]
    if isinstance(test, OpcodeIn | OpcodeFollows) and test.instruction != ROOT:
        return [operand_leading_to(test.instruction)]
    if isinstance(test, Folds):
        return [use for use in test.build.uses if isinstance(use, Operand)]
    found = [each for each in reads(test) if path_of(each) in matched]
    operands = [each for each in dict.fromkeys(found) if isinstance(each, Operand)]
    return operands or [path_of(first) for first in found[:1]]


class Tracer(Generator):
    def __init__(self, combiner: Combiner, rule: Rule) -> None:
        super().__init__(rule.extended_llt)
        self.combiner = combiner
        self.rule = rule
        self.steps: list[Step] = []
        self.originals: dict[Candidate, Candidate] = {}
        """The traced rule's candidates, keyed by the checkless copies that are in the tree."""
        self.macros = vars(self.templates.get_template("trace.cpp.j2").module)
        self.more_runtime = self.macros["runtime"](MARK)

    def matcher(self, order: Order, subtarget_class: str | None) -> Matcher:
        ordered = order_candidates(map(lower, self.combiner.rules), order).values()
        trees = build_trees([*map(self._stand_in, candidates)] for candidates in ordered)
        return self.generate(self.combiner, trees, subtarget_class)

    def writer(self, context: Context, opcode: str) -> TreeWriter:
        is_traced = any(traced.root.opcode == opcode for traced in self.originals)
        return _TracingWriter(context, self) if is_traced else TreeWriter(context)

    def _stand_in(self, candidate: Candidate) -> Candidate:
        if candidate.rule is not self.rule:
            return candidate
        stand_in = attrs.evolve(candidate, checks={})
        self.originals[stand_in] = candidate
        return stand_in

    def read(self, messages: str) -> tuple[list[Visit], str]:
        """Splits llc's standard error into the traced visits and the rest of its text."""
        visits: list[Visit] = []
        rest = []
        for line in messages.split("\n"):
            match re.sub(r":_(?!\()", "", line).split("\t") if line.startswith(MARK) else None:
                case [event, function, instruction] if event == MARK + "try":
                    visits.append(Visit(function, instruction, (), None))
                case [event, number] if event == MARK + "fired":
                    visits[-1] = visits[-1]._replace(fired=int(number))
                case [event, number, *fields] if event == MARK + "failed":
                    found = tuple(Found(*fields[i : i + 4]) for i in range(0, len(fields) - 3, 4))
                    instruction = "" if found else "".join(fields)
                    failure = Failure(self.steps[int(number)], instruction, found)
                    visits[-1] = visits[-1]._replace(failures=(*visits[-1].failures, failure))
                case _ if line:
                    rest.append(line)
        return visits, "\n".join(rest)


class _TracingWriter(TreeWriter):
    def __init__(self, context: Context, tracer: Tracer) -> None:
        super().__init__(context)
        self.tracer = tracer
        self.locals.append(tracer.macros["begin"]())

    def tail(self, candidate: Candidate, found: set[object]) -> list[str]:
        macros, original = self.tracer.macros, self.tracer.originals.get(candidate)
        tests = self._traced(original, found) if original else super().tail(candidate, found)
        return [*tests, macros["fired"](self.context.gates[candidate.rule].number)]

    def tests(self, node: Attempt, found: set[object]) -> tuple[list[str], list[str]]:
        return self.inline_tests(node, found)

    def is_gated(self, candidate: Candidate) -> bool:
        return candidate not in self.tracer.originals

    def _traced(self, candidate: Candidate, found: set[object]) -> Iterator[str]:
        macros, steps, rule = self.tracer.macros, self.tracer.steps, candidate.rule
        number, _, features = self.context.gates[rule]
        rewrite, first = candidate.rewrite, len(steps)
        matched = {ROOT, *(k.instruction for k in candidate.checks if isinstance(k, FindsOpcode))}

        def step(condition: str, test: _Tested, span: Span) -> str:
            steps.append(Step(candidate, len(steps) - first, test, span))
            shown = self.context.cxx.join(_looked_at(test, matched))
            return str(macros["step"](condition, len(steps) - 1, shown))

        for predicate, name in zip(rule.predicates, features, strict=True):
            yield step(macros["feature"](name), predicate, rule.record.field_span("Predicates"))
        yield step(macros["enabled"](number), None, rule.record.span)
        for check, span in candidate.checks.items():
            yield step(self.conditions([check], found)[0], check, span)
        for guard, span in candidate.guards:
            yield step(self.guard(guard, candidate), guard, span)
        if rewrite.builds:
            yield step(macros["unsettled"](), rewrite, rule.builds[0].span)

        codes = rewrite.match_code + rewrite.apply_code
        marked = [
            code._replace(pieces=(macros["entering"](index), *code.pieces))
            for index, code in enumerate(codes)
        ]
        split = len(rewrite.match_code)
        rewrite = rewrite._replace(match_code=(*marked[:split],), apply_code=(*marked[split:],))
        call, entered = self.rewrite(rewrite, candidate), macros["last_entered"](len(steps))
        for code in codes:
            steps.append(Step(candidate, len(steps) - first, code, code.span))
        yield macros["step"](call, entered, "") if codes else call
