"""Decides one pair of functions."""

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function
from gicomb.smt.opcodes import Unsupported
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Setting
from gicomb.validate.function_pair import Open, Pair
from gicomb.validate.local_proofs import Prover
from gicomb.validate.queries import Queries
from gicomb.validate.refute import Iteration, Refuter
from gicomb.validate.unmodelled_flags import invented
from gicomb.validate.verdicts import Counterexample, Result

_UNDECIDED = (
    "it is right only if undefined values, memory or objects behave better than the model assumes"
)


def check(before: Function, after: Function, setting: Setting) -> Result:
    """Whether `after` has no behaviour that `before` lacks."""
    try:
        old = ControlFlow(before)
    except InputError as error:
        return Result("unsupported", f"in the input, {error.diagnostics[0].message}")
    try:
        new = ControlFlow(after)
    except InputError as error:
        return _broken_ssa(error)
    queries = Queries(setting.seconds)
    try:
        result = _decide(Pair(old, new, setting), queries)
    except Unsupported as error:
        return Result("unsupported", str(error))
    if result.verdict == "proved" and (reason := invented(before, after)):
        return Result("unsupported", reason, is_suspect=True)
    return result


def _broken_ssa(error: InputError) -> Result:
    """llc's verifier checks dominance only in functions that track liveness."""
    found = error.diagnostics[0]
    complaint = found.message + (f": {found.span.text}" if found.span else "")
    return Result("refuted", counterexample=Counterexample(complaint, (), None, (), False))


def _decide(pair: Pair, queries: Queries) -> Result:
    left = Open([], [], []) if pair.volatile_change else Prover(pair, queries).run()
    if not any(left) and not pair.volatile_change:
        return Result("proved")
    iterations: list[Iteration] = ["first", "any"]
    for iteration in iterations:
        refuter = Refuter(pair, left, iteration)
        if counterexample := refuter.find(queries):
            return Result("refuted", counterexample=counterexample)
        if not any(node in pair.old.carried for node in refuter.relevant):
            break
    # What the rewrite touched is the likeliest reason.
    doubts = [node for node in refuter.relevant if node in refuter.doubts]
    doubts.sort(key=pair.is_shared)
    if doubts and not (queries.timeouts and pair.is_shared(doubts[0])):
        return Result("unsupported", refuter.doubts[doubts[0]])
    return queries.timeout if queries.timeouts else Result("unsupported", _UNDECIDED)
