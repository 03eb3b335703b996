"""Sorts all that went wrong with a rule into distinct faults, each with a small input."""

from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from gicomb.fuzz.batch import Crash, Finding
from gicomb.fuzz.features import INCIDENTAL, features
from gicomb.host import Llc, RuleFailure
from gicomb.mir.builder import is_scaffolding, standalone
from gicomb.mir.function import Function, Instruction
from gicomb.mir.printer import print_module
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait
from gicomb.validate import smaller_functions as smaller
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import (
    Miscompile,
    failure_on,
    is_miscompiled,
    reduce_failure,
    reduce_miscompile,
)
from gicomb.validate.refute import Symptom

_MOST_REDUCTIONS = 8
"""No more than this many findings of one rule are reduced, so no more faults are reported."""
_CASTS = {"G_TRUNC", *opcodes_with(Trait.EXTENDS)} - {*opcodes_with(Trait.LOAD)}
"""One line of C++ often builds a cast or a copy as the types require. So a fault that is seen with
no new cast also explains those that are seen with one."""


class Fault(NamedTuple):
    """One way in which a rule goes wrong."""

    shown: Miscompile | RuleFailure
    file: str
    """MIR that shows the fault."""
    option: str = ""
    """If other rules hide the fault on that input, the option of llc that turns them off."""


class _Signature(NamedTuple):
    """What goes wrong, and what the input has that may be the cause."""

    symptoms: frozenset[Hashable]
    """The rule's own mistake has one of these."""
    causes: frozenset[str]

    def explains(self, other: "_Signature") -> bool:
        """A fault that needs no vector and no flag is also seen with vectors and with flags."""
        return self.symptoms <= other.symptoms and self.causes <= other.causes


def distinct_faults(
    llc: Llc, environment: Environment, item: tuple[str, Sequence[Finding]]
) -> list[Fault]:
    """Reduces each finding of a rule that no earlier one explains. This runs in a worker process.

    Miscompiles come first.
    """
    rule, findings = item
    faults: dict[_Signature, Fault] = {}
    tried: list[_Signature] = []  # A finding like one of these would reduce to the same fault.
    for signature, (found, is_alone) in _in_turns(findings):
        is_known = any(each.explains(signature) for each in (*faults, *tried))
        if len(tried) < _MOST_REDUCTIONS and not is_known:
            tried.append(signature)
            reduce = _reduced if llc.sees_firings else _reduced_in_own_pass
            fault = reduce(rule, found, is_alone, llc, environment)
            faults.setdefault(_signature(fault.shown), fault)
    kept = [f for s, f in faults.items() if not any(o != s and o.explains(s) for o in faults)]
    return sorted(kept, key=lambda fault: isinstance(fault.shown, RuleFailure))


def _in_turns(findings: Sequence[Finding]) -> list[tuple[_Signature, Finding]]:
    """Lists the simplest finding of each symptom, then the second simplest, and so on."""

    def complexity(item: tuple[_Signature, Finding]) -> tuple[int, tuple[int, int]]:
        signature, (found, _) = item
        function = found.before if isinstance(found, Miscompile) else found.function
        return len(signature.causes), smaller.size(function)

    groups: dict[Hashable, list[tuple[_Signature, Finding]]] = {}
    for finding in findings:
        found = finding.found
        signature = _signature(found if isinstance(found, Miscompile) else found.failure)
        groups.setdefault(signature.symptoms, []).append((signature, finding))
    turns = zip_longest(*(sorted(group, key=complexity) for group in groups.values()))
    return [item for turn in turns for item in turn if item]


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


def _reduced_in_own_pass(
    rule: str, found: Miscompile | Crash, is_alone: bool, llc: Llc, environment: Environment
) -> Fault:
    """Only a run of the rule alone shows that it is at fault, so an input is reduced in those.

    The whole pass is then run on the result, to see whether other rules hide the fault.
    """
    alone, option = llc.alone([rule]), llc.option_for_only(rule)
    if isinstance(found, Miscompile):
        small = reduce_miscompile(found, alone, environment)
        file = small.file or print_module(standalone([small.before], environment.triple))
        is_hidden = not is_miscompiled(small.before, llc, environment)
        return Fault(small._replace(file=file), file, option * is_hidden)
    function, failure = found
    if not is_alone and failure.code != "llc-timeout":
        again = failure_on(function, alone, environment)
        is_alone, failure = bool(again), again or failure
    if failure.code != "llc-timeout":
        runner = alone if is_alone else llc
        function, failure = reduce_failure(function, failure, runner, environment)
    whole = failure_on(function, llc, environment) if is_alone else failure
    is_hidden = not whole or (whole.code, whole.complaint) != (failure.code, failure.complaint)
    file = print_module(standalone([function], environment.triple))
    return Fault(failure, file, option * is_hidden)


def _signature(shown: Miscompile | RuleFailure) -> _Signature:
    if isinstance(shown, RuleFailure):
        failure = shown.code, shown.frame, shown.complaint
        return _Signature(frozenset([failure]), frozenset(shown.rules))
    before, after = shown.before, shown.after
    kept = {each.identity for each in before.instructions}
    built = [each for each in _edited(after, before) if each.identity not in kept]
    built = [each for each in built if each.opcode not in INCIDENTAL]
    opcodes, rewritten = frozenset(each.opcode for each in built), _edited(before, after)
    symptoms = {shown.counterexample.symptom}
    if symptoms <= {Symptom.POISON, Symptom.UNDEFINED_BEHAVIOUR} and _have_users(rewritten, before):
        symptoms.add(Symptom.VALUE)  # A wrong value can make its user go wrong in these ways.
    # An operand of 0, such as a divisor or a width, is another cause than one that is too large.
    has_zero = any("zero" in features(i, after) for i in built)
    causes = {cause for each in rewritten for cause in features(each, before)}
    causes |= {f"new {opcode}" for opcode in opcodes & _CASTS}
    kinds = ((s, opcodes - _CASTS, has_zero and s is not Symptom.VALUE) for s in symptoms)
    return _Signature(frozenset(kinds), frozenset(causes))


def _have_users(instructions: Sequence[Instruction], function: Function) -> bool:
    """Whether any other instruction computes a value from the results of these."""
    results = {register.name for each in instructions for register in each.defs}
    others = (i for i in function.instructions if i.defs and i.defs[0].name not in results)
    return any(register.name in results for each in others for register in each.read)


def _edited(function: Function, other: Function) -> list[Instruction]:
    return [each for each in function.instructions_not_in(other) if not is_scaffolding(each)]
