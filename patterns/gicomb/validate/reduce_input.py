"""Finds a small input on which a rule still goes wrong."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from gicomb.mir.function import Function
from gicomb.mir.printer import print_body
from gicomb.validate import smaller_functions
from gicomb.validate.environment import Setting
from gicomb.validate.firings import (
    Bodies,
    Combiner,
    Failure,
    Loaded,
    load_valid,
    standalone,
    steps,
)
from gicomb.validate.refinement import check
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
    """A MIR file that holds `before`, once that needs no module."""


def reduce_miscompile(found: Miscompile, combiner: Combiner, setting: Setting) -> Miscompile:
    bodies, pointer = Bodies(setting), setting.layout.pointer()
    quick = setting._replace(seconds=setting.seconds / 3)

    def first_wrong(
        loaded: Loaded, functions: Sequence[Function]
    ) -> tuple[Function, Miscompile] | None:
        only = set(range(len(functions)))
        for _ in range(_MOST_FAILURES):
            rewrites = loaded.run(only, _MOST_FIRINGS)
            if not isinstance(rewrites, Failure):
                break
            only.discard(rewrites.function)
        else:
            return None
        wanted = [
            (index, position)
            for index in only
            for position, rule in enumerate(rewrites[index].firings)
            if rule == found.rule
        ]
        for step in steps(loaded, rewrites, wanted):
            given = functions[step.function]
            before, after = (bodies.read("reduced", body, given.properties) for body in step[2:])
            if counterexample := check(before, after, quick).counterexample:
                file = standalone([Function("reduced", given.blocks, given.properties)], setting)
                return given, Miscompile(found.rule, before, after, counterexample, file)
        return None

    changed = {*map(str, found.before.instructions)} - {*map(str, found.after.instructions)}
    starts = [
        *smaller_functions.slices(found.before, changed, pointer),
        smaller_functions.detached(found.before, pointer),
    ]
    return _smallest(starts, first_wrong, combiner, setting) or found


def reduce_failure(
    function: Function, failure: Failure, combiner: Combiner, setting: Setting
) -> tuple[Function, Failure]:
    def first_alike(
        loaded: Loaded, functions: Sequence[Function]
    ) -> tuple[Function, tuple[Function, Failure]] | None:
        only = set(range(len(functions)))
        for _ in range(_MOST_FAILURES):
            again = loaded.run(only)
            if not isinstance(again, Failure):
                return None
            if (again.code, again.rules, again.frame) == (
                failure.code,
                failure.rules,
                failure.frame,
            ):
                return functions[again.function], (functions[again.function], again)
            only.discard(again.function)
        return None

    starts = smaller_functions.edits(function, setting.layout.pointer())
    return _smallest(starts, first_alike, combiner, setting) or (function, failure)


def _smallest(
    candidates: Iterable[Function],
    first_faulty: Callable[[Loaded, Sequence[Function]], tuple[Function, T] | None],
    combiner: Combiner,
    setting: Setting,
) -> T | None:
    """Each round runs its candidates in one llc, and goes on from the smallest faulty one."""
    best = None
    for _ in range(_MOST_ROUNDS):
        distinct = {print_body(function): function for function in candidates}.values()
        named = [
            Function(f"f{number}", function.blocks, function.properties)
            for number, function in enumerate(sorted(distinct, key=smaller_functions.size))
        ]
        files = load_valid(combiner, named, setting) if named else ()
        tried = (first_faulty(loaded, named[part.start : part.stop]) for loaded, part in files)
        if (faulty := next(filter(None, tried), None)) is None:
            break
        function, best = faulty
        edits = smaller_functions.edits(function, setting.layout.pointer())
        candidates = [
            edit
            for edit in edits
            if smaller_functions.size(edit) < smaller_functions.size(function)
        ]
    return best
