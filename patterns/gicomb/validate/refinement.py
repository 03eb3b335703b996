"""Decides whether one function refines another: first by proof, and then by refutation."""

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function
from gicomb.smt.opcodes import Unsupported
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.local_proofs import Prover
from gicomb.validate.queries import Queries
from gicomb.validate.refute import Iteration, Refuter
from gicomb.validate.unmodelled_flags import invented_promise
from gicomb.validate.verdicts import Counterexample, Result

_UNDECIDED = (
    "it is right only if undefined values, memory or objects behave better than the model assumes"
)


def check_refinement(before: Function, after: Function, environment: Environment) -> Result:
    """Decides whether `after` has no behaviour that `before` lacks."""
    try:
        old = ControlFlow(before)
    except InputError as error:
        return Result("unsupported", f"in the input, {error.diagnostics[0].message}")
    try:
        new = ControlFlow(after)
    except InputError as error:
        return _broken_ssa(error)
    queries = Queries(environment.seconds)
    try:
        result = _decide(Pair(old, new, environment), queries)
    except Unsupported as error:
        return Result("unsupported", str(error))
    if result.verdict == "proved" and (reason := invented_promise(before, after)):
        return Result("unsupported", reason, is_suspect=True)
    return result


def _broken_ssa(error: InputError) -> Result:
    """llc's verifier checks dominance only in functions that track liveness."""
    found = error.diagnostics[0]
    complaint = found.message + (f": {found.span.text}" if found.span else "")
    return Result("refuted", counterexample=Counterexample(complaint, (), None, (), False))


def _decide(pair: Pair, queries: Queries) -> Result:
    left = Unproved([], [], []) if pair.volatile_change else Prover(pair, queries).run()
    if not any(left) and not pair.volatile_change:
        return Result("proved")
    iterations: list[Iteration] = ["first", "any"]
    for iteration in iterations:
        refuter = Refuter(pair, left, iteration)
        if counterexample := refuter.find(queries):
            return Result("refuted", counterexample=counterexample)
        if not any(node in pair.old.carried for node in refuter.relevant):
            break
    # A node that the rewrite touched is a likelier reason for the doubt than a shared one.
    doubts = [node for node in refuter.relevant if node in refuter.doubts]
    doubts.sort(key=pair.is_shared)
    if doubts and not (queries.timeouts and pair.is_shared(doubts[0])):
        return Result("unsupported", refuter.doubts[doubts[0]])
    return queries.timeout if queries.timeouts else Result("unsupported", _UNDECIDED)
