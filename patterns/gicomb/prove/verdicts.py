"""What the prover finds, as plain data."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from gicomb.mir.function import Function, Instruction
from gicomb.target.llt import LLT

if TYPE_CHECKING:
    from gicomb.prove.claim import Types

Verdict = Literal["proved", "refuted", "guarded", "vacuous", "unsupported", "timeout"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Fault = Literal["invalid-mir", "undefined-behaviour", "memory", "poison", "value"]

Assignment = tuple[tuple[str, LLT], ...]
"""A type for each set of operands that must have one type, under the name of the first."""


class Shown(NamedTuple):
    """What a register holds in a counterexample."""

    name: str
    type: LLT
    lanes: tuple[int | None, ...]
    """Each lane as an unsigned number, or None where it is poison."""
    is_float: bool = False


class Counterexample(NamedTuple):
    fault: Fault
    message: str
    variant: tuple[str, ...]
    """The alternatives, operand orders and lengths of packs at which the fault was found."""
    types: Assignment
    matched: tuple[Instruction, ...]
    built: tuple[Instruction, ...]
    operands: tuple[Shown, ...]
    """The inputs, then the results of the matched instructions other than the root."""
    before: tuple[Shown, ...]
    after: tuple[Shown, ...]
    """The root's results. There are none after invalid MIR or undefined behaviour."""
    target: tuple[str, ...]
    """What the counterexample assumes of the target, beyond what is usual."""
    notes: tuple[str, ...]
    function: Function
    """A function on which the rule fires in this way."""


class Widths(NamedTuple):
    """The widths of integers for which a proof holds, in all their combinations.

    It holds of scalars, and of the lanes of vectors as long as the listed ones.
    """

    ranges: dict[str, range]
    """The widths of each set of operands that may have several, under the name of the first."""
    most_lanes: int | None = None
    """If the proof does not reach the longest vectors, these are the most lanes that it does."""

    def __str__(self) -> str:
        names: dict[range, list[str]] = {}
        for name, widths in self.ranges.items():
            names.setdefault(widths, []).append(f"${name}")
        spans = {f"from {each[0]} to {each[-1]}": ", ".join(n) for each, n in names.items()}
        each = " and ".join(f"of {operands} {span}" for span, operands in spans.items())
        words = f"every width {each if len(spans) > 1 else next(iter(spans), '')}"
        if self.most_lanes is None:
            return words
        shapes = f"up to {self.most_lanes} lanes" if self.most_lanes else "scalars"
        return f"{words}, in {shapes}"


ANY_WIDTHS = Widths({})
"""What is covered of a claim that never matches, or that has no free width."""


class WrongAt(NamedTuple):
    """Where the solver found a failure, whether or not it is certain to be real."""

    types: "Types"
    claim: int = 0
    """The position of the claim among those that were decided together."""


class Decision(NamedTuple):
    """The verdict on a rule, or on one of the ways in which it matches."""

    verdict: Verdict
    reason: str | None = None
    proved: tuple[Assignment, ...] = ()
    undecided: tuple[Assignment, ...] = ()
    counterexample: Counterexample | None = None
    seconds: float = 0
    widths: Widths | None = ANY_WIDTHS
    """This is None if only the listed types are covered."""
    wrong_at: WrongAt | None = None


class Result(NamedTuple):
    """The verdict on a rule."""

    rule: str
    verdict: Verdict
    place: str
    """Where the rule is defined, as `file:line:column`."""
    reason: str | None
    proved: tuple[Assignment, ...]
    undecided: tuple[Assignment, ...]
    counterexample: Counterexample | None
    warnings: tuple[str, ...]
    """What a verdict of `proved` leaves open: the large types at which the solver gave up."""
    seconds: float
    """The processor time that the rule took."""
    widths: Widths | None = None
    """What is proved beyond the listed types, wherever the rule matches."""
    notes: tuple[str, ...] = ()
    """What else its author should know: that llvm-tblgen's matcher would make the rule wrong."""


_WORST_FIRST = ("refuted", "guarded", "unsupported", "timeout", "proved", "vacuous")


def combine(decisions: list[Decision]) -> Decision:
    """Merges the decisions on a rule's candidates. The worst verdict is that of the rule."""
    worst = min(decisions, key=lambda decision: _WORST_FIRST.index(decision.verdict))
    undecided = dict.fromkeys(each for decision in decisions for each in decision.undecided)
    proved = dict.fromkeys(each for decision in decisions for each in decision.proved)
    is_partly_proved = worst.verdict in ("proved", "timeout")
    return worst._replace(
        proved=_apart_from(proved, [*undecided]) if is_partly_proved else (),
        undecided=tuple(undecided),
        widths=reduce(_in_both, (each.widths for each in decisions)) if is_partly_proved else None,
    )


def _in_both(one: Widths | None, other: Widths | None) -> Widths | None:
    if one is None or other is None:
        return None
    ranges = one.ranges | other.ranges
    for name in one.ranges.keys() & other.ranges.keys():
        a, b = one.ranges[name], other.ranges[name]
        ranges[name] = range(max(a.start, b.start), min(a.stop, b.stop))
    lanes = (each.most_lanes for each in (one, other) if each.most_lanes is not None)
    return Widths(ranges, min(lanes, default=None)) if all(ranges.values()) else None


def _apart_from(proved: Iterable[Assignment], others: list[Assignment]) -> tuple[Assignment, ...]:
    """Drops each assignment that agrees with one of `others` on the operands that both name."""

    @cache
    def seen_by(names: frozenset[str]) -> dict[frozenset[str], set[frozenset[tuple[str, LLT]]]]:
        parts = defaultdict(set)
        for other in others:
            part = frozenset(pair for pair in other if pair[0] in names)
            parts[frozenset(dict(part))].add(part)
        return parts

    def meets_one(each: Assignment) -> bool:
        return any(
            frozenset(pair for pair in each if pair[0] in shared) in parts
            for shared, parts in seen_by(frozenset(dict(each))).items()
        )

    return tuple(each for each in proved if not meets_one(each))
