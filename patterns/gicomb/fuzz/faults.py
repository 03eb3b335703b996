"""Sorts all that went wrong with a rule into distinct faults, each with a small input."""

from collections.abc import Hashable, Sequence
from operator import itemgetter
from typing import NamedTuple

from gicomb.fuzz.batch import Crash, Finding
from gicomb.fuzz.features import INCIDENTAL, features, oddities
from gicomb.host import Llc, RuleFailure
from gicomb.mir.builder import is_scaffolding, standalone
from gicomb.mir.function import Function, Instruction
from gicomb.mir.printer import print_module
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role
from gicomb.validate import smaller_functions as smaller
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import Miscompile, failure_on, reduce_failure, reduce_miscompile
from gicomb.validate.refute import Symptom

_MOST_REDUCTIONS = 8
"""No more than this many findings of one rule are reduced, so no more faults are reported."""


class Fault(NamedTuple):
    """One way in which a rule goes wrong."""

    shown: Miscompile | RuleFailure
    file: str
    """MIR that shows the fault."""
    option: str = ""
    """If other rules hide the fault on that input, the option of llc that turns them off."""


class _Signature(NamedTuple):
    """What goes wrong, and what the input has that may be the cause."""

    symptom: Hashable
    causes: frozenset[str]

    def explains(self, other: "_Signature") -> bool:
        """A fault that needs no vector and no flag is also seen with vectors and with flags."""
        return self.symptom == other.symptom and self.causes <= other.causes


def distinct_faults(
    llc: Llc, environment: Environment, item: tuple[str, Sequence[Finding]]
) -> list[Fault]:
    """Reduces each finding of a rule that no earlier one explains. This runs in a worker process.

    Miscompiles come first.
    """
    rule, findings = item
    faults: dict[_Signature, Fault] = {}
    reductions = 0
    for found, is_alone in _in_turns(findings):
        signature = _signature(found if isinstance(found, Miscompile) else found.failure)
        if reductions < _MOST_REDUCTIONS and not any(s.explains(signature) for s in faults):
            reductions += 1
            fault = _reduced(rule, found, is_alone, llc, environment)
            faults.setdefault(_signature(fault.shown), fault)
    kept = [f for s, f in faults.items() if not any(o != s and o.explains(s) for o in faults)]
    return sorted(kept, key=lambda fault: isinstance(fault.shown, RuleFailure))


def _in_turns(findings: Sequence[Finding]) -> list[Finding]:
    """Lists the simplest finding of each symptom, then the second simplest, and so on."""
    groups: dict[Hashable, list[tuple[object, Finding]]] = {}
    for finding in findings:
        found = finding.found
        shown, function = (
            (found, found.before) if isinstance(found, Miscompile) else (found.failure, found[0])
        )
        symptom, causes = _signature(shown)
        groups.setdefault(symptom, []).append(((len(causes), smaller.size(function)), finding))
    ranked = (
        (turn, finding)
        for group in groups.values()
        for turn, (_, finding) in enumerate(sorted(group, key=itemgetter(0)))
    )
    return [finding for _, finding in sorted(ranked, key=itemgetter(0))]


def _reduced(
    rule: str, found: Miscompile | Crash, is_alone: bool, llc: Llc, environment: Environment
) -> Fault:
    """An input that shows the fault in the whole combiner is preferred."""
    alone, option = llc.alone([rule]), llc.option_for_only(rule)
    if isinstance(found, Miscompile):
        small = reduce_miscompile(found, llc, environment)
        is_hidden = is_alone and not small.file
        small = reduce_miscompile(found, alone, environment) if is_hidden else small
        file = small.file or print_module(standalone([found.before], environment.triple))
        return Fault(small._replace(file=file), file, option * is_hidden)
    function, failure = found
    is_hidden = is_alone
    if failure.code != "llc-timeout":  # Each further run that hangs would take the whole limit.
        again = failure_on(function, llc, environment) if is_alone else failure
        is_hidden = not again or again.symptom != failure.symptom
        function, failure = reduce_failure(
            function, failure, alone if is_hidden else llc, environment
        )
    file = print_module(standalone([function], environment.triple))
    return Fault(failure, file, option * is_hidden)


def _signature(shown: Miscompile | RuleFailure) -> _Signature:
    if isinstance(shown, RuleFailure):
        return _Signature((shown.code, shown.frame, shown.complaint), frozenset(shown.rules))
    before, after = shown.before, shown.after
    kept = {each.identity for each in before.instructions}
    built = [each for each in _edited(after, before) if each.identity not in kept]
    built = [each for each in built if each.opcode not in INCIDENTAL]
    symptom = shown.counterexample.symptom
    has_zero = symptom is not Symptom.VALUE and any(_has_zero_amount(i, after) for i in built)
    causes = (cause for each in _edited(before, after) for cause in features(each, before))
    return _Signature((symptom, frozenset(i.opcode for i in built), has_zero), frozenset(causes))


def _has_zero_amount(instruction: Instruction, function: Function) -> bool:
    """An amount of 0, as in an empty field, is another cause of poison than one too large."""
    roles = (port.role for port in row_of(instruction.opcode).ports if not port.is_result)
    amounts = (r for role, r in zip(roles, instruction.read, strict=False) if role is Role.AMOUNT)
    return any("zero" in oddities(register, function) for register in amounts)


def _edited(function: Function, other: Function) -> list[Instruction]:
    return [each for each in function.instructions_not_in(other) if not is_scaffolding(each)]
