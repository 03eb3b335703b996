"""Requirements on types: how to state one, say which is broken, and list types that meet them.

The opcode table states requirements on type indices. `bind` restates them on the caller's own
variables, so that one search can cover all the instructions of a rule.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from gicomb.target.llt import LLT

V = TypeVar("V", bound=Hashable)

NEWEST = 99
"""A release number that stands for the newest LLVM."""
EVERY_RELEASE = range(NEWEST + 1)


class Relation(NamedTuple):
    """A test of two types, `a` and `b`. A test of one type takes that type as both."""

    wording: str
    """The wording completes "a must ...", with `{}` for b."""
    holds: Callable[[LLT, LLT, int | None], bool]
    """The third argument says how often the opcode's repeating operand occurs, if that is known."""
    strict: bool = False
    """Whether the relation orders types by size, so that no chain of them can be a circle."""
    shapes: int = 0
    """The shapes that `a` may have, if the relation asks nothing else."""

    def __call__(self, a: Hashable, b: Hashable = None) -> "Requirement":
        return Requirement(self, a, a if b is None else b)


class Requirement(NamedTuple):
    """A relation that must hold between the types of two variables."""

    relation: Relation
    a: Any
    b: Any
    repeats: int | None = None
    releases: range = EVERY_RELEASE
    """The releases of LLVM whose machine verifier enforces the requirement."""


class SearchTooLong(Exception):
    """`valid_types` has used up its steps."""


def bind(
    requirements: Iterable[Requirement], variables: Mapping[Any, Any], repeats: int | None = None
) -> list[Requirement]:
    """Puts a variable in place of each type index. Drops what concerns an index that has none."""
    return [
        Requirement(relation, variables[a], variables[b], repeats)
        for relation, a, b, _, _ in requirements
        if a in variables and b in variables
    ]


def why_invalid(
    requirements: Iterable[Requirement], types: Mapping[Any, LLT], repeats: int | None = None
) -> str | None:
    """Words the first requirement that `types` breaks, as in "s8 to be wider than s16".

    A requirement on a variable that has no type yet is passed over.
    """
    for relation, a, b, own, _ in requirements:
        if a in types and b in types and not relation.holds(types[a], types[b], own or repeats):
            return f"{types[a]} to {relation.wording.format(types[b])}"
    return None


def valid_types(
    requirements: Iterable[Requirement],
    options: Mapping[V, Sequence[LLT]],
    most_steps: float = float("inf"),
) -> Iterator[dict[V, LLT]]:
    """Lists each choice of one option for every variable that meets all the requirements.

    The choices come in the order of `itertools.product`. Giving a variable a type is one step.
    """
    variables = list(options)
    depth_of = {variable: depth for depth, variable in enumerate(variables)}
    domains = list(options.values())
    # A requirement is tested as soon as both of its variables have types.
    due: list[list[Requirement]] = [[] for _ in variables]
    for relation, a, b, repeats, _ in requirements:
        first, second = depth_of[a], depth_of[b]
        if first == second:
            domains[first] = [
                type for type in domains[first] if relation.holds(type, type, repeats)
            ]
        else:
            due[max(first, second)].append(Requirement(relation, first, second, repeats))

    chosen: list[LLT] = []
    untried: list[Iterator[LLT]] = []
    while all(domains):
        if len(chosen) == len(variables):
            yield dict(zip(variables, chosen, strict=True))
        else:
            untried.append(iter(domains[len(chosen)]))
        while untried and not _advance(chosen, untried, due[len(untried) - 1]):
            untried.pop()
        if not untried:
            return
        if (most_steps := most_steps - 1) < 0:
            raise SearchTooLong


def _advance(chosen: list[LLT], untried: list[Iterator[LLT]], due: list[Requirement]) -> bool:
    """Gives the innermost variable of the search its next valid type, if it has one."""
    for type in untried[-1]:
        chosen[len(untried) - 1 :] = [type]
        if all(relation.holds(chosen[a], chosen[b], n) for relation, a, b, n, _ in due):
            return True
    return False
