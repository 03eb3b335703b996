"""Decides claims, one assignment of types after another."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from gicomb.prove import flags
from gicomb.prove.assignments import (
    WIDTHS,
    assignments,
    misfit,
    type_classes,
    universe,
    unusual_universe,
)
from gicomb.prove.claim import Claim, Types
from gicomb.prove.counterexample import counterexample
from gicomb.prove.covers import Covers
from gicomb.prove.obligations import Failure, Obligations
from gicomb.prove.verdicts import Assignment, Decision, combine
from gicomb.smt.machine import Unsupported
from gicomb.smt.solver import Timeout
from gicomb.target.facts import MASK_FACTS
from gicomb.target.llt import LLT


class Settings(NamedTuple):
    inherit_flags: bool = False
    """Whether new instructions get all of the root's flags, as in llvm-tblgen 22."""
    timeout: float = 10
    """The seconds of processor time that each query may take."""
    widths: Sequence[int] = WIDTHS


def decide(
    claims: Sequence[Claim], settings: Settings, deadline: float | None = None
) -> Decision | None:
    """Decides the claims of one candidate. `deadline` is a time of `time.process_time`.

    Returns None if the match is valid MIR at none of the types that are tried.
    """
    try:
        for types in (universe, unusual_universe):
            decisions = []
            for claim in claims:
                if found := assignments(claim, types(claim, settings.widths)):
                    decisions.append(_Trial(claim, settings, deadline).decide(found))
                    if decisions[-1].counterexample:
                        break
            if any(decision.verdict != "vacuous" for decision in decisions):
                break
    except Unsupported as error:
        return Decision("unsupported", str(error))
    return combine(decisions) if decisions else None


class _Proof(NamedTuple):
    can_match: bool
    allows_broadcast: bool = True
    """Whether the proof also holds where a scalar condition stands beside vectors. All lanes then
    share what the old code chooses for it, and a target's `true` may differ between the two."""


class _Trial:
    def __init__(self, claim: Claim, settings: Settings, deadline: float | None) -> None:
        self.claim, self.settings, self.deadline = claim, settings, deadline
        self.flags = flags.ClaimFlags(claim, settings.inherit_flags)
        self.covers = Covers(claim)
        self.firsts = list(dict.fromkeys(type_classes(claim).values()))
        self.known: dict[tuple[LLT, ...], _Proof | None] = {}
        self.too_hard: list[Types] = []
        """The assignments at which a query timed out. None that is at least as large is tried."""
        self.has_floats = any(node.row.has_floats for node in claim.nodes)

    def decide(self, everything: list[Types]) -> Decision:
        fitting = [types for types in everything if not misfit(self.claim, types)]
        others = [types for types in everything if misfit(self.claim, types)]
        decision = self._decide(fitting)
        if decision.verdict == "vacuous":
            decision, others = self._decide(others), []
        if decision.verdict != "proved":
            return decision
        if invented := flags.invented(self.claim):
            return Decision("unsupported", f"it adds {invented[0]}, whose licence has no model")
        if (wrapped := self._decide(others)).verdict not in ("proved", "vacuous"):
            decision = decision._replace(skipped=tuple(map(self._named, others)))
        if wrapped.counterexample and wrapped.verdict == "refuted":
            found = wrapped.counterexample
            types = next(each for each in others if self._named(each) == found.types)
            warning = f"{misfit(self.claim, types)}, but there the rule fires on its low bits"
            return decision._replace(warnings=(f"{warning}, and {found.message}",))
        return decision

    def _decide(self, everything: list[Types]) -> Decision:
        proved, undecided = [], []
        for types in everything:
            try:
                found = self._at(types)
            except Timeout:
                undecided.append(self._named(types))
                continue
            if isinstance(found, Failure):
                return self._blame(found, types)
            if found.can_match:
                proved.append(self._named(types))
        if undecided:
            return Decision("timeout", None, tuple(proved), tuple(undecided))
        if not proved:
            return Decision("vacuous", "its conditions hold at none of the types that are tried")
        return Decision("proved", None, tuple(proved))

    def _named(self, types: Types) -> Assignment:
        return tuple((self.claim.names[first], types[first]) for first in self.firsts)

    def _obligations(self, types: Types, rough: bool = False) -> Obligations:
        timeout = self.settings.timeout
        if self.deadline is not None:
            timeout = min(timeout, self.deadline - time.process_time())
        if timeout <= 0:
            raise Timeout
        return Obligations(self.claim, types, self.flags, timeout, rough)

    def _at(self, types: Types) -> _Proof | Failure:
        if flaw := next(filter(None, (node.flaw(types) for node in self.claim.built)), None):
            return self._obligations(types).invalid_types(flaw) or _Proof(can_match=False)
        cover = self.covers.of(types)
        key = tuple(cover.values())
        if key not in self.known:
            found = self._attempt(cover, tidy=cover == types)
            if isinstance(found, Failure) and cover == types:
                return found
            self.known[key] = None if isinstance(found, Failure) else found
        is_mixed = self.covers.is_lanewise and len({type.lanes for type in types.values()}) > 1
        if (proof := self.known[key]) and (proof.allows_broadcast or not is_mixed):
            return proof
        return self._attempt(types, tidy=True)

    def _attempt(self, types: Types, tidy: bool) -> _Proof | Failure:
        for hard in self.too_hard:
            if all(types[variable].size >= type.size for variable, type in hard.items()):
                raise Timeout
        try:
            work = self._obligations(types, rough=self.has_floats)
            if not work.can_match():
                return _Proof(can_match=False)
            found = work.failure(tidy and not self.has_floats)
            if found and self.has_floats:
                work = self._obligations(types)
                found = work.failure(tidy)
        except Timeout:
            self.too_hard.append(types)
            raise
        code = work.encoding
        return found or _Proof(True, not code.old_choices and MASK_FACTS.isdisjoint(code.facts))

    def _blame(self, failure: Failure, types: Types) -> Decision:
        claim = self.claim
        found = counterexample(failure, self._named(types))
        if failure.doubts:
            return Decision("unsupported", failure.doubts[0])
        if found.fault in ("value", "poison") and (needed := flags.relied_on(claim)):
            return Decision("unsupported", f"it relies on {needed[0]}, whose licence has no model")
        is_for_some_targets = bool(failure.obligations.encoding.facts)
        is_guarded = claim.has_code or (claim.has_predicates and is_for_some_targets)
        return Decision("guarded" if is_guarded else "refuted", found.message, counterexample=found)
