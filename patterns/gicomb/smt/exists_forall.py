"""Looks for inputs at which no choice of the old code's meets a goal."""

import time
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

import z3

from gicomb.smt.slices import choices_giving
from gicomb.smt.solver import Model, satisfy, variables_in
from gicomb.smt.terms import TRUE, Bits, Bool, Term, all_of, negate, number, resize

_MOST_BITS_TO_EXPAND = 6
_MOST_ROUNDS = 24
_MOST_REMEMBERED = 512

_proved: dict[tuple[int, ...], tuple[Term, ...]] = {}
"""The latest searches that found nothing. Types that differ often give one and the same."""


def search(
    premise: Bool,
    goal: Bool,
    choices: Sequence[Bits],
    hints: Sequence[Bits],
    timeout: float,
    equal: Sequence[tuple[Bits, Bits]] = (),
) -> Model | None:
    """Finds values that meet `premise` and make `goal` false for all `choices`, or returns None.

    `hints` are terms that a good choice is likely to equal, the new code's own choices first. They
    affect only speed. Neither they nor the premise may mention `choices`. A good choice is also
    likely to make the first word of each pair in `equal` the same as the second.

    Values that defeat all choices also defeat any few of them, whatever terms stand for those. So
    if no values defeat the few that were tried, None is right. Values are returned only when all
    choices were tried, or when the solver has shown that at those values none meets the goal.
    """
    # Z3 gives equal terms one ID for as long as one of them lives, so the entry keeps them alive.
    asked = z3.simplify(premise), goal, *choices
    key = tuple(term.get_id() for term in asked)
    if key in _proved:
        return None
    if (model := _search(premise, goal, choices, hints, timeout, equal)) is None:
        if len(_proved) == _MOST_REMEMBERED:
            del _proved[next(iter(_proved))]
        _proved[key] = asked
    return model


def _search(
    premise: Bool,
    goal: Bool,
    choices: Sequence[Bits],
    hints: Sequence[Bits],
    timeout: float,
    equal: Sequence[tuple[Bits, Bits]],
) -> Model | None:
    deadline = time.process_time() + timeout

    def solve(*parts: Bool) -> Model | None:
        return satisfy(all_of(parts), deadline - time.process_time())

    def fails_with(terms: Sequence[Bits]) -> Bool:
        return negate(z3.substitute(goal, *zip(choices, terms, strict=True)))

    if not choices:
        return solve(premise, negate(goal))
    variables = variables_in(goal)
    choices = [choice for choice in choices if variables.pop(choice.get_id(), None) is not None]
    # A variable that the goal does not read is no help, and would put the others out of step.
    hints = [
        hint
        for hint in hints
        if not z3.is_app_of(hint, z3.Z3_OP_UNINTERPRETED) or hint.get_id() in variables
    ]
    tried = [fails_with(_mirrored(choices, hints))]
    # Where the old code has more choices, the extra ones are often its first.
    theirs = list(takewhile(lambda hint: z3.is_app_of(hint, z3.Z3_OP_UNINTERPRETED), hints))
    if 1 < len(theirs) < len(choices):
        tried.append(fails_with(_mirrored(choices[::-1], theirs[::-1])[::-1]))
    if sum(choice.size() for choice in choices) <= _MOST_BITS_TO_EXPAND:
        if len(choices) > 2 and solve(premise, *tried) is None:
            return None
        each = ([number(n, c.size()) for n in range(1 << c.size())] for c in choices)
        return solve(premise, *tried, *map(fails_with, product(*each)))
    # Each round rules out the inputs that one more way of choosing would answer.
    tried += [fails_with([number(n, choice.size()) for choice in choices]) for n in (0, -1)]
    if sliced := choices_giving(equal, choices):
        tried.append(fails_with(sliced))
    if spread := _spread(choices, hints):
        tried.append(fails_with(spread))
    for _ in range(_MOST_ROUNDS):
        if (model := solve(premise, *tried)) is None:
            return None
        for variable in variables.values():
            model.eval(variable, model_completion=True)
        open_goal = model.eval(goal)
        if (answer := solve(open_goal)) is None:
            return model
        terms, fixed = [], TRUE
        for choice in choices:
            best = answer.eval(choice, model_completion=True)
            for term, value in _likely(choice, hints, model):
                if (found := solve(open_goal, fixed, choice == value)) is not None:
                    best, answer = term, found
                    break
            fixed = all_of([fixed, choice == answer.eval(choice, model_completion=True)])
            terms.append(best)
        tried.append(fails_with(terms))
    return solve(premise, z3.ForAll(choices, negate(goal)))


def _mirrored(choices: Sequence[Bits], hints: Sequence[Bits]) -> list[Bits]:
    """Pairs each choice with the next unused hint of its width, or with 0."""
    left: dict[int, list[Bits]] = {}
    for hint in reversed(hints):
        left.setdefault(hint.size(), []).append(hint)
    return [(left.get(c.size()) or [number(0, c.size())]).pop() for c in choices]


def _spread(choices: Sequence[Bits], hints: Sequence[Bits]) -> list[Bits] | None:
    """Cuts the choices into equal runs, one for each variable among the hints, if they allow that.

    Each lane of a shuffle chooses all the lanes of its undefined operands, and keeps one of them.
    """
    unknowns = {h.get_id(): h for h in hints if z3.is_app_of(h, z3.Z3_OP_UNINTERPRETED)}
    if not 1 < len(unknowns) < len(choices) or len(choices) % len(unknowns):
        return None
    run = len(choices) // len(unknowns)
    terms = (hint for hint in unknowns.values() for _ in range(run))
    return [resize(term, choice.size()) for term, choice in zip(terms, choices, strict=True)]


def _likely(choice: Bits, hints: Sequence[Bits], model: Model) -> Iterator[tuple[Bits, Bits]]:
    """Yields hints for a choice, each with its value in the model. No two have the same value."""
    width, seen = choice.size(), set()
    for hint in hints if width > 1 else ():
        size = hint.size()
        top = [z3.Extract(size - 1, size - width, hint)] if size > width else []
        for term in (*top, resize(hint, width)):
            value = model.eval(term, model_completion=True)
            if value.as_long() not in seen:
                seen.add(value.as_long())
                yield term, value
