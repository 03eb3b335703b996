"""Decides whether one function refines another: first by proof, and then by refutation."""

from typing import Literal, NamedTuple

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function
from gicomb.smt.machine import Unsupported
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.local_proofs import Prover
from gicomb.validate.queries import Queries
from gicomb.validate.refute import Counterexample, Refuter
from gicomb.validate.unmodelled_flags import invented_promise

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
    """Whether the verdict is `unsupported` because the rewrite invented an unmodelled flag."""


def check_refinement(before: Function, after: Function, environment: Environment) -> Result:
    """Decides whether `after` has no behaviour that `before` lacks."""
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
        return Result("refuted", counterexample=Counterexample(complaint))
    try:
        result = _decide(Pair(old, new, environment), Queries(environment.seconds))
    except Unsupported as error:
        return Result("unsupported", str(error))
    if result.verdict == "proved" and (reason := invented_promise(before, after)):
        return Result("unsupported", reason, is_suspect=True)
    return result


def _decide(pair: Pair, queries: Queries) -> Result:
    left = Unproved([], [], []) if pair.volatile_change else Prover(pair, queries).run()
    if not any(left) and not pair.volatile_change:
        return Result("proved")
    for any_iteration in False, True:
        refuter = Refuter(pair, left, any_iteration)
        if counterexample := refuter.find(queries):
            return Result("refuted", counterexample=counterexample)
        if not any(node in pair.old.carried for node in refuter.relevant):
            break
    # A node that the rewrite touched is a likelier reason for the doubt than a shared one.
    doubts = [node for node in refuter.relevant if node in refuter.doubts]
    doubts.sort(key=pair.is_shared)
    if doubts and not (queries.timeouts and pair.is_shared(doubts[0])):
        return Result("unsupported", refuter.doubts[doubts[0]])
    if queries.timeouts:
        return Result("timeout", f"a query took longer than {queries.seconds:g} s")
    return Result("unsupported", _UNDECIDED)
