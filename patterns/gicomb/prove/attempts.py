"""Puts the queries for a claim at one assignment of types, and remembers what they proved."""

import time
from collections.abc import Hashable
from typing import NamedTuple

from gicomb.matcher.checks import Either
from gicomb.matcher.values import Operand
from gicomb.prove.assignments import flaw
from gicomb.prove.claim import TYPED_KINDS, Claim, Types, Variable
from gicomb.prove.covers import Covers
from gicomb.prove.encoding import Encoding
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.obligations import Failure, Obligations
from gicomb.prove.undefined import rereads
from gicomb.smt.solver import Timeout
from gicomb.smt.widths import identity
from gicomb.target.facts import MASK_FACTS


class Proof(NamedTuple):
    can_match: bool
    chooses: bool = False
    """Whether the old code has choices, of which the proof may pick any."""
    compares: bool = False
    """Whether some comparison has a result of more than one bit."""


class Attempts:
    """Each method raises `Timeout` if a query takes too long, or if the deadline has passed."""

    def __init__(self, claim: Claim, inherit_flags: bool, deadline: float | None) -> None:
        self.claim, self.deadline = claim, deadline
        self.flags = ClaimFlags(claim, inherit_flags)
        self.covers = Covers(claim)
        self.known: dict[Hashable, Proof | None] = {}
        self.checked = _checked(claim)
        self.matching: dict[Hashable, bool] = {}
        self.too_hard: list[tuple[Types, float]] = []
        """The assignments at which a query timed out, each with the seconds that it had. None that
        is at least as large is tried, unless it gets more time."""
        self.has_floats = any(node.row.has_floats for node in claim.nodes)
        self.has_logic = any(isinstance(form, Either) for form in claim.forms)
        self.rereads = rereads(claim)

    def at(self, types: Types, timeout: float) -> Proof | Failure:
        """Decides the claim at known widths. A failure is as plain as it can be made."""
        if why := flaw(self.claim, types):
            return self._obligations(types, timeout).firing(why, tidy=True) or Proof(False)
        return self._covered(types, timeout, is_listed=True)

    def can_match(self, types: Types, timeout: float) -> bool:
        """Only the types that the checks and the immediates depend on are told apart."""
        cover = self.covers.of(types)
        if (key := _key({each: cover[each] for each in self.checked})) not in self.matching:
            self.matching[key] = self._obligations(cover, timeout).can_match()
        return self.matching[key]

    def firing(self, types: Types, timeout: float) -> Failure | None:
        """Finds inputs on which the rule fires. Widths may be unknown."""
        return self._obligations(types, timeout).firing(None, tidy=False)

    def failure(self, types: Types, timeout: float) -> Failure | None:
        """Finds inputs on which valid new code is wrong. Widths may be unknown."""
        found = self._covered(types, timeout, is_listed=False)
        return found if isinstance(found, Failure) else None

    def _covered(self, types: Types, timeout: float, is_listed: bool) -> Proof | Failure:
        attempt = self._unless_too_hard if is_listed else self._attempt
        cover = self.covers.of(types)
        if (key := _key(cover)) not in self.known:
            is_own = key == _key(types)
            found = attempt(cover, timeout, is_listed and is_own)
            if isinstance(found, Failure) and is_own:
                return found
            self.known[key] = None if isinstance(found, Failure) else found
        if (proof := self.known[key]) and self._carries_over(proof, types):
            return proof
        return attempt(types, timeout, is_listed)

    def _carries_over(self, proof: Proof, types: Types) -> bool:
        """A proof for one lane may not hold where a scalar operand stands beside vectors.

        All lanes then share what the old code chooses for that scalar, unless it is an input with
        one value. And `true` may differ between a scalar and a vector.
        """
        if not self.covers.is_lanewise or len({type.lanes for type in types.values()}) == 1:
            return True
        chosen = (*self.rereads, *(each for node in self.claim.matched for each in node.defs))
        is_shared = proof.chooses and not all(types[each].lanes for each in chosen)
        is_by_lane = any(node.lanes for node in self.claim.built)
        return not (is_shared or proof.compares or is_by_lane)

    def _unless_too_hard(self, types: Types, timeout: float, tidy: bool) -> Proof | Failure:
        for hard, had in self.too_hard:
            if had >= timeout and all(types[v].size >= type.size for v, type in hard.items()):
                raise Timeout
        try:
            return self._attempt(types, timeout, tidy)
        except Timeout:
            self.too_hard.append((types, timeout))
            raise

    def _attempt(self, types: Types, timeout: float, tidy: bool) -> Proof | Failure:
        found = self._search(types, timeout, tidy, undefined=False)
        # Undefined values make a harder query, so it is put only where they can matter.
        if isinstance(found, Proof) and found.can_match and (self.rereads or found.compares):
            return self._search(types, timeout, tidy, undefined=True)
        return found

    def _search(self, types: Types, timeout: float, tidy: bool, undefined: bool) -> Proof | Failure:
        work = self._obligations(types, timeout, self.has_floats, undefined)
        if not undefined and not work.can_match():
            return Proof(can_match=False)
        found = work.failure(tidy and not self.has_floats)
        if found and self.has_floats:
            work = self._obligations(types, timeout, False, undefined)
            found = work.failure(tidy)
        code = work.encoding
        return found or Proof(True, bool(code.old_choices), not MASK_FACTS.isdisjoint(code.facts))

    def _obligations(
        self, types: Types, timeout: float, rough: bool = False, undefined: bool = False
    ) -> Obligations:
        if self.deadline is not None:
            timeout = min(timeout, self.deadline - time.process_time())
        if timeout <= 0:
            raise Timeout
        code = Encoding(self.claim, types, self.flags, rough, self.rereads if undefined else None)
        return Obligations(code, timeout)


def _checked(claim: Claim) -> list[Variable]:
    """Lists the variables whose types may decide whether a valid match fires."""
    typed = [each for each, kind in claim.kinds.items() if kind in TYPED_KINDS]
    if claim.analysed or any(node.memory for node in claim.nodes):
        return [*typed, *claim.computed]
    read = claim.inspected(lambda _: False)
    for node in claim.matched:
        if not {*typed}.issuperset(node.inputs):
            read.update(at for at in (*node.defs, *node.inputs) if isinstance(at, Operand))
    return [*(each for each in typed if each in read), *claim.computed]


def _key(types: Types) -> Hashable:
    return tuple((identity(type.bits), *type[1:]) for type in types.values())
