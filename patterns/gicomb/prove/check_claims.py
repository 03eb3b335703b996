"""Decides claims, one assignment of types after another."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from gicomb.prove import flags
from gicomb.prove.assignments import all_assignments, assumed_of_target, flaw, misfit, type_classes
from gicomb.prove.claim import Claim, Types
from gicomb.prove.counterexample import counterexample
from gicomb.prove.covers import Covers
from gicomb.prove.encoding import Encoding
from gicomb.prove.obligations import Failure, Obligations
from gicomb.prove.palettes import Palette, is_large, last_resort, palettes
from gicomb.prove.undefined import rereads
from gicomb.prove.verdicts import Assignment, Decision, combine
from gicomb.smt.machine import Unsupported
from gicomb.smt.solver import Timeout
from gicomb.target.facts import MASK_FACTS
from gicomb.target.llt import LLT

_SHARE_OF_LARGE_TYPES = 0.1


class Settings(NamedTuple):
    inherit_flags: bool = False
    """Whether new instructions get all of the root's flags, as in llvm-tblgen 22."""
    timeout: float = 10
    """The seconds of processor time that each query may take."""
    widths: Sequence[int] | None = None
    """The only widths of scalars to try, beside a rule's own."""


def decide(
    claims: Sequence[Claim], settings: Settings, deadline: float | None = None
) -> Decision | None:
    """Decides the claims of one candidate. `deadline` is a time of `time.process_time`.

    Returns None if the match is valid MIR at none of the types that are tried.
    """
    try:
        for is_last_resort in (False, True):
            decisions = []
            for claim in claims:
                widths = settings.widths
                tried = [last_resort(claim, widths)] if is_last_resort else palettes(claim, widths)
                if decision := _Trial(claim, settings, deadline).decide(tried):
                    decisions.append(decision)
                    if decisions[-1].counterexample:
                        break
            if any(decision.verdict != "vacuous" for decision in decisions):
                break
    except Unsupported as error:
        return Decision("unsupported", str(error))
    return combine(decisions) if decisions else None


class _Proof(NamedTuple):
    can_match: bool
    chooses: bool = False
    """Whether the old code has choices, of which the proof may pick any."""
    compares: bool = False
    """Whether some comparison has a result of more than one bit."""

    @property
    def allows_broadcast(self) -> bool:
        """Whether the proof also holds where a scalar condition stands beside vectors. All lanes
        then share what the old code chooses for it, and `true` may differ between the two."""
        return not self.chooses and not self.compares


class _Trial:
    def __init__(self, claim: Claim, settings: Settings, deadline: float | None) -> None:
        self.claim, self.settings, self.deadline = claim, settings, deadline
        self.flags = flags.ClaimFlags(claim, settings.inherit_flags)
        self.covers = Covers(claim)
        self.firsts = list(dict.fromkeys(type_classes(claim).values()))
        self.known: dict[tuple[LLT, ...], _Proof | None] = {}
        self.too_hard: list[Types] = []
        """The assignments at which a query timed out. None that is at least as large is tried."""
        self.optional: set[tuple[LLT, ...]] = set()
        """The assignments with very large types that the rule does not call for. They get less
        time, and the rule is still proved at the others if one of them stays undecided."""
        self.has_floats = any(node.row.has_floats for node in claim.nodes)
        self.rereads = rereads(claim)

    def decide(self, tried: Sequence[Palette]) -> Decision | None:
        everything, further = all_assignments(self.claim, tried)
        if not (everything := everything + further):
            return None
        keys = (tuple(types.values()) for types in further)
        self.optional = {key for key in keys if any(map(is_large, key))}
        fitting = [types for types in everything if not misfit(self.claim, types)]
        others = [types for types in everything if misfit(self.claim, types)]
        decision = self._decide(fitting)
        if decision.verdict == "vacuous":
            decision, others = self._decide(others), []
        if decision.verdict != "proved":
            return decision
        if any(node.load for node in self.claim.built):
            return Decision("unsupported", "the order of accesses to memory has no model")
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
        proved, undecided, is_incomplete = [], [], False
        for types in everything:
            try:
                found = self._at(types)
            except Timeout:
                undecided.append(self._named(types))
                is_incomplete |= not self._is_optional(types)
                continue
            if isinstance(found, Failure):
                return self._blame(found, types)
            if found.can_match:
                proved.append(self._named(types))
        if is_incomplete or (undecided and not proved):
            return Decision("timeout", None, tuple(proved), tuple(undecided))
        if not proved:
            return Decision("vacuous", "its conditions hold at none of the types that are tried")
        return Decision("proved", None, tuple(proved), tuple(undecided))

    def _is_optional(self, types: Types) -> bool:
        return tuple(types.values()) in self.optional

    def _named(self, types: Types) -> Assignment:
        return tuple((self.claim.names[first], types[first]) for first in self.firsts)

    def _obligations(
        self, types: Types, timeout: float, rough: bool = False, undefined: bool = False
    ) -> Obligations:
        if self.deadline is not None:
            timeout = min(timeout, self.deadline - time.process_time())
        if timeout <= 0:
            raise Timeout
        code = Encoding(self.claim, types, self.flags, rough, self.rereads if undefined else None)
        return Obligations(code, timeout)

    def _at(self, types: Types) -> _Proof | Failure:
        timeout = self.settings.timeout * (_SHARE_OF_LARGE_TYPES if self._is_optional(types) else 1)
        if why := flaw(self.claim, types):
            return self._obligations(types, timeout).invalid_types(why) or _Proof(can_match=False)
        cover = self.covers.of(types)
        key = tuple(cover.values())
        if key not in self.known:
            found = self._attempt(cover, timeout, tidy=cover == types)
            if isinstance(found, Failure) and cover == types:
                return found
            self.known[key] = None if isinstance(found, Failure) else found
        is_mixed = self.covers.is_lanewise and len({type.lanes for type in types.values()}) > 1
        if (proof := self.known[key]) and (proof.allows_broadcast or not is_mixed):
            return proof
        return self._attempt(types, timeout, tidy=True)

    def _attempt(self, types: Types, timeout: float, tidy: bool) -> _Proof | Failure:
        for hard in self.too_hard:
            if all(types[variable].size >= type.size for variable, type in hard.items()):
                raise Timeout
        try:
            found = self._search(types, timeout, tidy, undefined=False)
            # Undefined values make a harder query, so it is put only where they can matter.
            if isinstance(found, _Proof) and found.can_match and (self.rereads or found.compares):
                found = self._search(types, timeout, tidy, undefined=True)
        except Timeout:
            self.too_hard.append(types)
            raise
        return found

    def _search(
        self, types: Types, timeout: float, tidy: bool, undefined: bool
    ) -> _Proof | Failure:
        work = self._obligations(types, timeout, self.has_floats, undefined)
        if not undefined and not work.can_match():
            return _Proof(can_match=False)
        found = work.failure(tidy and not self.has_floats)
        if found and self.has_floats:
            work = self._obligations(types, timeout, False, undefined)
            found = work.failure(tidy)
        code = work.encoding
        return found or _Proof(True, bool(code.old_choices), not MASK_FACTS.isdisjoint(code.facts))

    def _blame(self, failure: Failure, types: Types) -> Decision:
        claim = self.claim
        found = counterexample(failure, self._named(types))
        if failure.doubts:
            return Decision("unsupported", failure.doubts[0])
        if found.fault in ("value", "poison") and (needed := flags.relied_on(claim)):
            return Decision("unsupported", f"it relies on {needed[0]}, whose licence has no model")
        is_for_some_targets = bool(
            failure.obligations.encoding.facts or assumed_of_target(claim, types)
        )
        is_guarded = claim.has_code or (claim.has_predicates and is_for_some_targets)
        return Decision("guarded" if is_guarded else "refuted", found.message, counterexample=found)
