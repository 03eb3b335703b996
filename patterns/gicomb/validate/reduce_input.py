"""Finds a small input on which a rule still goes wrong."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from gicomb.host import Llc, Program, RuleFailure
from gicomb.mir.builder import standalone
from gicomb.mir.function import Function
from gicomb.mir.printer import print_body, print_module
from gicomb.mir.reader import BodyReader
from gicomb.validate import smaller_functions as smaller
from gicomb.validate.environment import Environment
from gicomb.validate.firings import attempts, load_valid, read_body, replay
from gicomb.validate.refinement import check_refinement
from gicomb.validate.verdicts import Counterexample

T = TypeVar("T")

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
    reader, pointer = BodyReader(environment.layout), environment.layout.pointer()
    quick = environment._replace(seconds=environment.seconds / 3)

    def first_wrong(
        program: Program, functions: Sequence[Function]
    ) -> tuple[Function, Miscompile] | None:
        runs = islice(attempts(llc, program, range(len(functions)), _MOST_FIRINGS), _MOST_FAILURES)
        rewrites = next((done for done in runs if not isinstance(done, RuleFailure)), ())
        wanted = [
            (index, position)
            for index, rewrite in enumerate(rewrites)
            for position, rule in enumerate(rewrite.firings)
            if rule == found.rule
        ]
        for index, _, bodies in replay(llc, program, rewrites, wanted):
            given = functions[index]
            before, after = (read_body(reader, body, given.properties) for body in bodies)
            if counterexample := check_refinement(before, after, quick).counterexample:
                named = Function("reduced", given.blocks, given.properties)
                file = print_module(standalone([named], environment.triple))
                return given, Miscompile(found.rule, before, after, counterexample, file)
        return None

    changed = {*map(str, found.before.instructions)} - {*map(str, found.after.instructions)}
    starts = [
        *smaller.slices(found.before, changed, pointer),
        smaller.detached(found.before, pointer),
    ]
    return _smallest(starts, first_wrong, llc, environment) or found


def reduce_failure(
    function: Function, failure: RuleFailure, llc: Llc, environment: Environment
) -> tuple[Function, RuleFailure]:
    def first_alike(
        program: Program, functions: Sequence[Function]
    ) -> tuple[Function, tuple[Function, RuleFailure]] | None:
        for again in islice(attempts(llc, program, range(len(functions))), _MOST_FAILURES):
            if isinstance(again, RuleFailure) and _symptom(again) == _symptom(failure):
                return functions[again.function], (functions[again.function], again)
        return None

    starts = smaller.edits(function, environment.layout.pointer())
    return _smallest(starts, first_alike, llc, environment) or (function, failure)


def _symptom(failure: RuleFailure) -> object:
    return failure.code, failure.rules, failure.frame


def _smallest(
    candidates: Iterable[Function],
    first_faulty: Callable[[Program, Sequence[Function]], tuple[Function, T] | None],
    llc: Llc,
    environment: Environment,
) -> T | None:
    """Each round runs its candidates in one llc, and the next reduces the smallest faulty one."""
    best = None
    for _ in range(_MOST_ROUNDS):
        distinct = {print_body(function): function for function in candidates}.values()
        named = [
            Function(f"f{number}", function.blocks, function.properties)
            for number, function in enumerate(sorted(distinct, key=smaller.size))
        ]
        files = load_valid(llc, named, environment.triple)
        tried = (first_faulty(program, named[part]) for program, part in files)
        if (faulty := next(filter(None, tried), None)) is None:
            break
        function, best = faulty
        edits = smaller.edits(function, environment.layout.pointer())
        candidates = [edit for edit in edits if smaller.size(edit) < smaller.size(function)]
    return best
