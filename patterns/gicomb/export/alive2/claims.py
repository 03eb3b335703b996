"""Turns the claims of one instance of a rule into pairs. This runs in a worker process."""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.export.alive2.choose import right_scenes, wrong_scene
from gicomb.export.alive2.pair import Pair, write_pair
from gicomb.export.results import Unsayable
from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.claim import Claim
from gicomb.prove.verdicts import Decision, Verdict
from gicomb.smt.machine import Unsupported
from gicomb.smt.solver import Timeout

_SETTINGS = Settings()
_CANNOT_SHOW = "it is wrong in a way that IR cannot show: {}"
_NOT_IN_IR = ("invalid-mir", "memory")
"""These faults are in what MIR says of types and of memory operands, and not in any value."""


class Outcome(NamedTuple):
    verdict: Verdict
    pairs: Sequence[tuple[tuple[str, ...], Pair]] = ()
    """Each pair, with the words that tell its claim from the rule's others."""
    refusal: str | None = None
    """Why no pair can stand for the instance."""


def pairs_for(claims: Sequence[Claim]) -> Outcome:
    try:
        decision = decide(claims, _SETTINGS) or Decision("vacuous")
        if decision.wrong_at:
            return _wrong(claims[decision.wrong_at.claim], decision)
        if decision.verdict == "vacuous":
            return Outcome(decision.verdict)
        return Outcome(decision.verdict, _right(claims, decision))
    except (Unsupported, Unsayable) as error:
        return Outcome("unsupported", refusal=error.args[0])
    except Timeout:
        return Outcome("timeout", refusal="the solver found no input for it in time")


def _wrong(claim: Claim, decision: Decision) -> Outcome:
    found, verdict = decision.counterexample, decision.verdict
    if verdict == "guarded" and claim.has_code:
        return Outcome(verdict, refusal="the proof depends on C++, which has no counterpart in IR")
    if found and found.fault in _NOT_IN_IR:
        return Outcome(verdict, refusal=_CANNOT_SHOW.format(found.message))
    assert decision.wrong_at
    scene = wrong_scene(claim, decision.wrong_at.types, _SETTINGS.timeout)
    if any(n.memory and n.memory.source.contents in scene.undefined for n in claim.matched):
        return Outcome(verdict, refusal=_CANNOT_SHOW.format("it reads undefined memory twice"))
    pair = write_pair(scene)
    note = f"gicomb refutes this: {decision.reason}." if found else _undecided(decision)
    return Outcome(verdict, [(claim.variant, pair._replace(notes=(note, *pair.notes)))])


def _right(claims: Sequence[Claim], decision: Decision) -> list[tuple[tuple[str, ...], Pair]]:
    """A pack has a claim for each length and index. Only the first that fires gets pairs."""
    notes = (_undecided(decision),) if decision.verdict == "unsupported" else ()
    pairs: list[tuple[tuple[str, ...], Pair]] = []
    for claim in claims:
        if not pairs or pairs[0][0] == claim.variant:
            made = map(write_pair, right_scenes(claim, _SETTINGS.timeout))
            pairs += [(claim.variant, each._replace(notes=notes + each.notes)) for each in made]
    if not pairs:
        raise Unsayable(decision.reason or "it fires at none of the types that are tried")
    return pairs


def _undecided(decision: Decision) -> str:
    return f"gicomb does not decide this: {decision.reason}."
