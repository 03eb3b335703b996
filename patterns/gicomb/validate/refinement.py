"""Decides whether one function refines another: first by proof, and then by refutation."""

from typing import Literal, NamedTuple

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function
from gicomb.mir.peel import peeled
from gicomb.smt.machine import Unsupported
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.local_proofs import Prover
from gicomb.validate.meanings import with_meanings
from gicomb.validate.queries import Queries
from gicomb.validate.refute import Counterexample, Refuter, Scope, Symptom
from gicomb.validate.translate_instructions import has_model
from gicomb.validate.unmodelled_flags import invented_promise
from gicomb.validate.value_graph import Kind

Verdict = Literal["proved", "refuted", "unsupported", "timeout"]

_UNDECIDED = (
    "it is right only if undefined values, memory or objects behave better than the model assumes"
)


class Result(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """Why the verdict is `unsupported` or `timeout`."""
    counterexample: Counterexample | None = None
    is_suspect: bool = False
    """Whether the verdict is `unsupported` for an opcode or a flag that the rewrite added."""


def check_refinement(before: Function, after: Function, environment: Environment) -> Result:
    """Decides whether `after` has no behaviour that `before` lacks."""
    before, after = (with_meanings(each, environment) for each in (before, after))
    try:
        old = ControlFlow(before)
    except InputError as error:
        return Result("unsupported", f"in the input, {error.diagnostics[0].message}")
    try:
        new = ControlFlow(after)
    except InputError as error:
        # llc's verifier checks dominance only in functions that track liveness.
        found = error.diagnostics[0]
        complaint = found.message + (f": {found.span.text}" if found.span else "")
        return Result("refuted", counterexample=Counterexample(Symptom.MALFORMED, complaint))
    try:
        result = _decide(old, new, environment)
    except Unsupported as error:
        result = Result("unsupported", str(error))
    if result.verdict == "unsupported" and (opcode := _unmodelled_addition(before, after)):
        return Result("unsupported", f"{opcode} has no model", is_suspect=True)
    if result.verdict == "proved" and (reason := invented_promise(before, after)):
        return Result("unsupported", reason, is_suspect=True)
    return result


def _unmodelled_addition(before: Function, after: Function) -> str | None:
    """Gives the opcode of the first instruction with no model that the rewrite built."""
    kept = {each.identity for each in before.instructions}
    built = (each for each in after.instructions if each.identity not in kept)
    return next((each.opcode for each in built if not has_model(each)), None)


def _decide(old: ControlFlow, new: ControlFlow, environment: Environment) -> Result:
    pair, queries = Pair(old, new, environment), Queries(environment.seconds)
    left = Unproved([], [], []) if pair.volatile_change else Prover(pair, queries).run()
    if not any(left) and not pair.volatile_change:
        return Result("proved")
    refuter = Refuter(pair, left, Scope.FIRST_ITERATION)
    found = refuter.find(queries)
    if not found and any(node in pair.old.carried for node in refuter.relevant):
        refuter = Refuter(pair, left, Scope.ANY_ITERATION)
        found = refuter.find(queries)
    if not found and not queries.timeouts and _may_reread(refuter):
        found = Refuter(pair, left, Scope.UNDEFINED_READS).find(queries)
    if found := found or _in_two_iterations(old, new, pair, queries):
        return Result("refuted", counterexample=found)
    # A node that the rewrite touched is a likelier reason for the doubt than a shared one.
    doubts = [node for node in refuter.relevant if node in refuter.doubts]
    doubts.sort(key=pair.is_shared)
    if doubts and not (queries.timeouts and pair.is_shared(doubts[0])):
        return Result("unsupported", refuter.doubts[doubts[0]])
    if queries.timeouts:
        return Result("timeout", f"a query took longer than {queries.seconds:g} s")
    return Result("unsupported", _UNDECIDED)


def _may_reread(refuter: Refuter) -> bool:
    """Whether to search again, with each of the new code's reads of undefined bits on its own.

    In the model, no bits stay undefined through memory or through an instruction that is in doubt.
    Where the old code passes them that way, the search could refute a right rewrite.
    """
    varying = [node for node in refuter.relevant if node.may_vary]
    reloads = any(node.kind is Kind.LOAD and node.args[0].may_vary for node in varying)
    return bool(varying) and not reloads and refuter.doubts.keys().isdisjoint(varying)


def _in_two_iterations(
    old: ControlFlow, new: ControlFlow, pair: Pair, queries: Queries
) -> Counterexample | None:
    """Searches two iterations of each loop that has a new freeze.

    A freeze that moved into a loop is right in any one iteration, but may choose anew in the next.
    """
    added = (
        b for node, b in pair.new.blocks.items() if node.is_freeze and not pair.is_shared(node)
    )
    for header in sorted({pair.new.loops[block] for block in added if block in pair.new.loops}):
        if header not in pair.old.loops or old.blocks.keys() != new.blocks.keys():
            continue
        before, after = (ControlFlow(peeled(flow, header)) for flow in (old, new))
        longer = Pair(before, after, pair.environment)
        # One choice of the old code must suit all effects, so none can be set aside as proved.
        left = Unproved(longer.old.effects, longer.new.effects, longer.new.hazards)
        if found := Refuter(longer, left, Scope.FIRST_ITERATION).find(queries):
            note = f"this takes two iterations of the loop at bb.{header}; ' marks the second"
            return found._replace(notes=(note, *found.notes))
    return None
