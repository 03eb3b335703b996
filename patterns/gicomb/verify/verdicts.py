"""What the prover finds, as plain data."""

from typing import Literal, NamedTuple, get_args

from gicomb.target.llt import LLT

Verdict = Literal["proved", "refuted", "guarded", "vacuous", "unsupported", "timeout"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Fault = Literal["invalid-mir", "undefined-behaviour", "poison", "value"]

Assignment = tuple[tuple[str, LLT], ...]
"""A type for each set of operands that must have one type, under the name of the first."""


class Shown(NamedTuple):
    """What a register holds in a counterexample."""

    name: str
    type: LLT
    lanes: tuple[int | None, ...]
    """Unsigned, or None for poison."""
    is_float: bool = False


class Counterexample(NamedTuple):
    fault: Fault
    message: str
    variant: tuple[str, ...]
    """The alternatives, operand orders and lengths of packs at which it was found."""
    types: Assignment
    matched: tuple[str, ...]
    built: tuple[str, ...]
    """The instructions, as MIR."""
    operands: tuple[Shown, ...]
    """The inputs, then the results of the matched instructions other than the root."""
    before: tuple[Shown, ...]
    after: tuple[Shown, ...]
    """The root's results. There are none after invalid MIR or undefined behaviour."""
    target: tuple[str, ...]
    """What it assumes of the target, beyond what is usual."""
    notes: tuple[str, ...]
    function: tuple[str, ...]
    """The body of a MIR function in which the rule fires so."""


class Decision(NamedTuple):
    """The verdict on a rule, or on one of the ways in which it matches."""

    verdict: Verdict
    reason: str | None = None
    proved: tuple[Assignment, ...] = ()
    undecided: tuple[Assignment, ...] = ()
    counterexample: Counterexample | None = None
    warnings: tuple[str, ...] = ()


class Result(NamedTuple):
    """The verdict on a rule."""

    rule: str
    verdict: Verdict
    place: str
    """`file:line:column`."""
    reason: str | None
    proved: tuple[Assignment, ...]
    undecided: tuple[Assignment, ...]
    counterexample: Counterexample | None
    warnings: tuple[str, ...]
    seconds: float
    """Of processor time."""


_WORST_FIRST = ("refuted", "guarded", "unsupported", "timeout", "proved", "vacuous")


def combine(decisions: list[Decision]) -> Decision:
    """A rule is as good as the worst way in which it matches."""
    worst = min(decisions, key=lambda decision: _WORST_FIRST.index(decision.verdict))
    undecided = dict.fromkeys(each for decision in decisions for each in decision.undecided)
    proved = dict.fromkeys(each for decision in decisions for each in decision.proved)
    is_partly_proved = worst.verdict in ("proved", "timeout")
    return worst._replace(
        proved=tuple(each for each in proved if is_partly_proved and each not in undecided),
        undecided=tuple(undecided),
        warnings=next((decision.warnings for decision in decisions if decision.warnings), ()),
    )
