"""Finds a small input on which a rule still goes wrong."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple, TypeVar

from attrs import evolve

from gicomb.host import Llc, Program, RuleFailure
from gicomb.mir.builder import standalone
from gicomb.mir.function import Function
from gicomb.mir.printer import print_body, print_module
from gicomb.mir.reader import read_body
from gicomb.validate import smaller_functions as smaller
from gicomb.validate.environment import Environment
from gicomb.validate.reachable import reachable
from gicomb.validate.refinement import check_refinement
from gicomb.validate.refute import Counterexample, Symptom

T = TypeVar("T")
_Faults = Iterator[tuple[int, T]]
"""The index of each function of a program that shows a fault, with what it shows."""

_MOST_ROUNDS = 16
_MOST_FIRINGS = 6
_MOST_FAILURES = 3


class Miscompile(NamedTuple):
    """One firing that is wrong."""

    rule: str
    before: Function
    after: Function
    counterexample: Counterexample
    file: str | None = None
    """A MIR file on which the rule goes wrong. It is None until the input has been reduced."""


def reduce_miscompile(found: Miscompile, llc: Llc, environment: Environment) -> Miscompile:
    layout, quick = environment.layout, environment._replace(seconds=environment.seconds / 3)
    llc = llc if llc.sees_firings else llc.alone([found.rule])
    # An input may show poison and a wrong value at once, and the solver then reports either.
    symptoms = found.counterexample.symptom, Symptom.VALUE

    def miscompiles(program: Program, functions: Sequence[Function]) -> _Faults[Miscompile]:
        runs = islice(llc.attempts(program, range(len(functions)), _MOST_FIRINGS), _MOST_FAILURES)
        rewrites = next((done for done in runs if not isinstance(done, RuleFailure)), ())
        wanted = [
            (index, position)
            for index, rewrite in enumerate(rewrites)
            for position, rule in enumerate(rewrite.firings)
            if rule == found.rule
        ]
        for index, rule, bodies in llc.replay(program, rewrites, wanted):
            given = evolve(functions[index], name="reduced")
            before, after = (read_body(body, layout, given.properties) for body in bodies)
            counterexample = check_refinement(before, after, quick).counterexample
            if not counterexample or counterexample.symptom not in symptoms:
                continue
            if not is_wrong_anyway(given, llc, quick):
                file = print_module(standalone([given], environment.triple))
                yield index, Miscompile(rule, before, after, counterexample, file)

    changed, pointer = {*found.before.lines_not_in(found.after)}, layout.pointer()
    starts = [
        *smaller.slices(found.before, changed, pointer),
        smaller.detached(found.before, pointer),
    ]
    smallest = smallest_input(starts, miscompiles, llc, environment)
    return smallest[1] if smallest else found


def is_miscompiled(function: Function, llc: Llc, environment: Environment) -> bool:
    """Whether all that a run does to a function is wrong, taken together."""
    for program, _ in llc.read_valid([function], environment.triple):
        if not isinstance(done := llc.run(program, [0]), RuleFailure):
            bodies = done[0].before, done[0].after
            before, after = (read_body(b, environment.layout, function.properties) for b in bodies)
            return bool(check_refinement(before, after, environment).counterexample)
    return False


def is_wrong_anyway(function: Function, llc: Llc, environment: Environment) -> bool:
    """Whether the C++ that llc's own pass has beside its rules miscompiles a function."""
    if llc.sees_firings:
        return False
    return is_miscompiled(function, llc.alone(()).without(llc.plugin.rule_names), environment)


def failure_on(function: Function, llc: Llc, environment: Environment) -> RuleFailure | None:
    """Runs the rules on one function, and tells how they fail if they do."""
    runs = (llc.run(program, [0]) for program, _ in llc.read_valid([function], environment.triple))
    return next((done for done in runs if isinstance(done, RuleFailure)), None)


def reduce_failure(
    function: Function, failure: RuleFailure, llc: Llc, environment: Environment
) -> tuple[Function, RuleFailure]:
    def failures(program: Program, functions: Sequence[Function]) -> _Faults[RuleFailure]:
        for again in islice(llc.attempts(program, range(len(functions))), _MOST_FAILURES):
            if isinstance(again, RuleFailure) and again.symptom == failure.symptom:
                yield again.function, again

    starts = smaller.edits(function, environment.layout.pointer())
    return smallest_input(starts, failures, llc, environment, smaller.size(function)) or (
        function,
        failure,
    )


def smallest_input(
    candidates: Iterable[Function],
    faults: Callable[[Program, Sequence[Function]], _Faults[T]],
    llc: Llc,
    environment: Environment,
    limit: tuple[float, float] = (inf, inf),
) -> tuple[Function, T] | None:
    """Each round runs its candidates in one llc, and the next reduces the smallest faulty one.

    A candidate must be smaller than `limit` after any earlier passes, which may add to it.
    """
    best = None
    for _ in range(_MOST_ROUNDS):
        distinct = {print_body(f): f for f in candidates}.values()
        named = [evolve(function, name=f"f{number}") for number, function in enumerate(distinct)]
        named = [f for f in reachable(named, llc, environment) if smaller.size(f) < limit]
        named.sort(key=smaller.size)
        faulty = (
            (named[part][index], fault)
            for program, part in llc.read_valid(named, environment.triple)
            for index, fault in faults(program, named[part])
        )
        if (first := next(faulty, None)) is None:
            break
        best, limit = first, smaller.size(first[0])
        edits = smaller.edits(first[0], environment.layout.pointer())
        candidates = [edit for edit in edits if smaller.size(edit) < limit]
    return best
