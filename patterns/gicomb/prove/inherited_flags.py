"""Finds out whether a proved rule is wrong in llvm-tblgen's matcher, where flags are inherited."""

from collections.abc import Sequence

import z3

from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.claim import Claim
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.verdicts import Counterexample


def may_gain_flags(claim: Claim) -> bool:
    """Whether llvm-tblgen may give a new instruction a flag with a meaning that gicomb does not."""
    ours, theirs = ClaimFlags(claim, inherit=False), ClaimFlags(claim, inherit=True)
    return any(
        not z3.simplify(given).eq(z3.simplify(inherited))
        for node in claim.built
        for given, inherited in zip(ours.of(node).values(), theirs.of(node).values(), strict=True)
    )


def note_on(
    instances: Sequence[Sequence[Claim]], settings: Settings, deadline: float | None
) -> str | None:
    """Words the first fault that inherited flags cause in a rule, given its instances' claims."""
    for claims in instances:
        decision = decide(claims, settings._replace(inherit_flags=True), deadline)
        if decision and decision.counterexample:
            unless = ", unless its C++ excludes that" if decision.verdict == "guarded" else ""
            return (
                f"it is wrong under llvm-tblgen 22, where {_inheritance(decision.counterexample)}"
                f"{unless}; 'gicomb export --to tablegen' writes a form that is right there"
            )
    return None


def _inheritance(found: Counterexample) -> str:
    """A counterexample has no flag that it can do without, so those of its root are to blame."""
    flags = found.matched[-1].flags
    heirs = [each for each in found.built if set(flags).intersection(each.flags)]
    opcodes = " or ".join(dict.fromkeys(each.opcode for each in heirs))
    words = " and ".join(flag for flag in flags if any(flag in each.flags for each in heirs))
    return f"a new {opcodes or 'instruction'} inherits {words or 'the flags of the root'}"
