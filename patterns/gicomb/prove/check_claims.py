"""Decides claims, one assignment of types after another."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gicomb.prove import flags
from gicomb.prove.assignments import all_assignments, assumed_of_target, flaw, type_classes
from gicomb.prove.attempts import Attempts, Proof
from gicomb.prove.claim import Claim, Types, Variable
from gicomb.prove.computed_types import is_chosen
from gicomb.prove.counterexample import counterexample
from gicomb.prove.every_width import EveryWidth
from gicomb.prove.obligations import Failure
from gicomb.prove.palettes import is_large, last_resort, named_types, palettes
from gicomb.prove.verdicts import Assignment, Decision, WrongAt, combine
from gicomb.smt.machine import Unsupported
from gicomb.smt.solver import Timeout
from gicomb.target.llt import LLT, Kind

_NO_LICENCE = "it relies on {}, whose licence has no model"
_SHARE_OF_LARGE_TYPES = 0.1
_BEFORE_EVERY_WIDTH = 3
"""Once so many assignments are proved, all widths are tried. That spares most others a query."""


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
            decisions, has_types = [], False
            for index, claim in enumerate(claims):
                widths = settings.widths
                tried = [last_resort(claim, widths)] if is_last_resort else palettes(claim, widths)
                usual, further = all_assignments(claim, tried)
                has_types |= bool(usual or further)
                trial = _Trial(claim, index, settings, deadline)
                decisions.append(trial.decide(usual, further, is_last_resort))
                if decisions[-1].counterexample:
                    break
            if any(decision.verdict != "vacuous" for decision in decisions):
                return combine(decisions)
    except Unsupported as error:
        return Decision("unsupported", str(error))
    return combine(decisions) if has_types else None


class _NoModel(Exception):
    """A rule is undecided at `ppcf128`, which it does not call for. Its other types still count."""


def _has_double_double(types: Iterable[LLT]) -> bool:
    return any(type.kind is Kind.PPCF128 for type in types)


class _Trial:
    def __init__(
        self, claim: Claim, index: int, settings: Settings, deadline: float | None
    ) -> None:
        self.claim, self.index, self.settings = claim, index, settings
        self.attempts = Attempts(claim, settings.inherit_flags, deadline)
        chosen = filter(is_chosen, claim.computed)
        self.firsts: list[Variable] = [*dict.fromkeys(type_classes(claim).values()), *chosen]
        self.optional: set[tuple[LLT, ...]] = set()
        """The assignments with very large types that the rule does not call for. They get less
        time, and the rule is still proved at the others if one of them stays undecided."""
        self.names_double_double = _has_double_double(named_types(claim))
        self.tries_every_width = not (settings.widths or self.attempts.has_floats)
        self.listed: list[Types] = []

    def decide(self, usual: list[Types], further: list[Types], is_last_resort: bool) -> Decision:
        everything = usual + further
        keys = (tuple(types.values()) for types in further)
        self.optional = {key for key in keys if any(map(is_large, key))}
        self.listed = everything
        decision = self._at_listed(everything)
        if not self.tries_every_width:
            return decision._replace(widths=None)
        if decision.verdict in ("proved", "timeout", "vacuous"):
            return self._at_every_width(decision, is_last_resort)
        return decision

    @cached_property
    def search(self) -> EveryWidth:
        return EveryWidth(self.claim, self.listed, self.attempts, self.settings.timeout)

    def _at_every_width(self, decision: Decision, is_last: bool) -> Decision:
        """Adds what holds at other widths. A failure there is shown as at a listed type."""
        search = self.search
        if is_last and decision.verdict == "vacuous" and (types := search.some_match()):
            decision = self._at_listed([types])
            if decision.verdict not in ("proved", "timeout"):
                return decision
        covered, wrong = search.findings
        self.attempts.too_hard.clear()  # A fault can be easy to find where a proof is hard.
        if wrong and (found := self._decide([wrong])).verdict not in ("proved", "vacuous"):
            decision = combine([found, decision])
        return decision._replace(widths=covered)

    def _at_listed(self, everything: list[Types]) -> Decision:
        decision = self._decide(everything)
        if decision.verdict != "proved":
            return decision
        if invented := flags.invented(self.claim):
            return Decision("unsupported", f"it adds {invented[0]}, whose licence has no model")
        return decision

    def _decide(self, everything: list[Types]) -> Decision:
        proved: list[Assignment] = []
        undecided, is_incomplete, doubted = [], False, None
        needed = flags.relied_on(self.claim)  # Such a rule is seldom right without its licence.
        for types in everything:
            share = _SHARE_OF_LARGE_TYPES if needed or self._is_optional(types) else 1
            at = self._at_by_every_width if len(proved) >= _BEFORE_EVERY_WIDTH else self._at
            try:
                found = at(types, self.settings.timeout * share)
            except (Timeout, _NoModel):
                if needed and not self._is_optional(types):
                    return Decision("unsupported", _NO_LICENCE.format(needed[0]))
                undecided.append(self._named(types))
                is_incomplete |= not self._is_optional(types)
                continue
            if isinstance(found, Failure):
                # A test of shape may be in doubt at these types, and certain at later ones.
                if not (found.doubts and self.attempts.has_logic):
                    return self._blame(found, types)
                doubted = doubted or self._blame(found, types)
            elif found.can_match:
                proved.append(self._named(types))
        if doubted:
            return doubted
        if is_incomplete or (undecided and not proved):
            return Decision("timeout", None, tuple(proved), tuple(undecided))
        if not proved:
            return Decision("vacuous", "its conditions hold at none of the types that are tried")
        return Decision("proved", None, tuple(proved), tuple(undecided))

    def _at_by_every_width(self, types: Types, timeout: float) -> Proof | Failure:
        if (
            self.tries_every_width
            and self.search.findings.covered
            and self.search.has_proved(types)
        ):
            return Proof(not flaw(self.claim, types) and self.attempts.can_match(types, timeout))
        return self._at(types, timeout)

    def _at(self, types: Types, timeout: float) -> Proof | Failure:
        if not self._adds_double_double(types):
            return self.attempts.at(types, timeout)
        try:
            found = self.attempts.at(types, timeout)
        except Unsupported:
            raise _NoModel from None
        if isinstance(found, Failure) and found.doubts:
            raise _NoModel
        return found

    def _adds_double_double(self, types: Types) -> bool:
        return _has_double_double(types.values()) and not self.names_double_double

    def _is_optional(self, types: Types) -> bool:
        return tuple(types.values()) in self.optional or self._adds_double_double(types)

    def _named(self, types: Types) -> Assignment:
        return tuple((self.claim.names[first], types[first]) for first in self.firsts)

    def _blame(self, failure: Failure, types: Types) -> Decision:
        return self._judge(failure, types)._replace(wrong_at=WrongAt(types, self.index))

    def _judge(self, failure: Failure, types: Types) -> Decision:
        claim = self.claim
        found = counterexample(failure, self._named(types))
        if found.fault in ("value", "poison") and (needed := flags.relied_on(claim)):
            return Decision("unsupported", _NO_LICENCE.format(needed[0]))
        if failure.doubts:
            return Decision("unsupported", failure.doubts[0])
        is_for_some_targets = bool(
            failure.obligations.encoding.facts or assumed_of_target(claim, types)
        )
        is_guarded = claim.has_code or (claim.has_predicates and is_for_some_targets)
        return Decision("guarded" if is_guarded else "refuted", found.message, counterexample=found)
