"""Puts the questions about one pair of functions to the solver, within one budget."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from gicomb.smt.exists_forall import search
from gicomb.smt.machine import Value
from gicomb.smt.solver import Model, Timeout, variables_in
from gicomb.smt.terms import TRUE, Bits, Bool, both, join

_MOST_TERMS = 8


class Hints(NamedTuple):
    """Terms that the old code may have to choose in order to give the new code's results."""

    choices: Sequence[Bits]
    results: Sequence[Value]
    inputs: Sequence[Value]

    def terms(self, goal: Bool, theirs: Sequence[Bits]) -> list[Bits]:
        """Gives guesses for the old code's choices, `theirs`. No guess depends on those."""
        if not theirs:
            return []
        used = variables_in(goal)
        allowed = used.keys() - {choice.get_id() for choice in theirs}

        def usable(values: Sequence[Value]) -> list[Bits]:
            terms = (lane.bits for value in values for lane in value.lanes)
            return list(
                islice((t for t in terms if allowed >= variables_in(t).keys()), _MOST_TERMS)
            )

        results, inputs = usable(self.results), usable(self.inputs)
        inverses = [
            term
            for result, other in islice(product(results, inputs), _MOST_TERMS)
            if other.size() == result.size()
            for term in (result - other, result ^ other, other - result, result + other)
        ]
        # A wide choice may be cut up, with the result as any one of its parts, or as all of them.
        widest = max(choice.size() for choice in theirs)
        spread = [join([r] * (widest // r.size())) for r in results if 2 * r.size() <= widest]
        spread += [join(results)] if len(results) > 1 else []
        choices = [choice for choice in self.choices if choice.get_id() in used]
        return [*choices, *results, *inputs, *spread, *inverses]


def independent(parts: Sequence[Bool], choices: Sequence[Bits]) -> list[list[int]]:
    """Gives the indices of the parts, in groups that share none of the choices."""
    ids = {choice.get_id() for choice in choices}
    groups: list[tuple[set[int], list[int]]] = []
    for index, part in enumerate(parts):
        own, members = ids.intersection(variables_in(part)), [index]
        for group in [g for g in groups if g[0] & own or not (g[0] or own)]:
            groups.remove(group)
            own, members = own | group[0], group[1] + members
        groups.append((own, members))
    return [members for _, members in groups]


class Queries:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.timeouts = 0

    def holds(self, goal: Bool, choices: Sequence[Bits], hints: Hints) -> bool | None:
        """Whether, for all inputs, some `choices` make the goal true. None means a timeout."""
        # After one timeout a proof of the whole is unlikely, so its other parts get little time.
        seconds = self.seconds / (10 if self.timeouts else 1)
        try:
            return search(TRUE, goal, choices, hints.terms(goal, choices), seconds) is None
        except Timeout:
            self.timeouts += 1
            return None

    def counterexample(
        self,
        premise: Bool,
        goal: Bool,
        choices: Sequence[Bits],
        hints: Hints,
        preferences: Sequence[Bool],
    ) -> Model | None:
        """Finds a counterexample that also meets as many preferences as it can, in their order."""
        terms = hints.terms(goal, choices)
        try:
            model = search(premise, goal, choices, terms, self.seconds)
        except Timeout:
            self.timeouts += 1
            return None
        if model is None:
            return None
        with suppress(Timeout):
            for preferred in preferences:
                stricter, better = both(premise, preferred), model
                if not model.eval(preferred, model_completion=True):
                    better = search(stricter, goal, choices, terms, self.seconds / 3)
                if better is not None:
                    model, premise = better, stricter
        return model
