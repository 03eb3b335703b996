"""The licence to contract: who has it, and what it lets the matched code give.

Only the root uses its licence. Any other sum stays in the function, where other code sees it.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gicomb.matcher import checks as c
from gicomb.matcher.values import Path
from gicomb.prove.claim import Claim, Node, Variable
from gicomb.smt.opcodes.contraction import Fusion, Shape, contracted, shapes
from gicomb.smt.terms import FALSE, TRUE, Bool, both, either
from gicomb.target.facts import Fact
from gicomb.target.flags import CONTRACT

if TYPE_CHECKING:
    from gicomb.prove.encoding import Encoding

CONDITIONS: dict[str, Callable[[Bool, str | None], Bool]] = {
    "GIMayContract": lambda licence, _: licence,
    "GIMayFuse": lambda licence, opcode: TRUE if opcode == "G_FMAD" else licence,
}
"""What each condition means, given the licence of its instruction and the opcode that it names."""


def is_asked_for(claim: Claim) -> bool:
    """Whether the match asks for the licence. If not, the hardest case is that none has it.

    A new `G_FMAD` needs no licence, but is proved far sooner as a fusion.
    """
    if any(node.opcode == "G_FMAD" for node in claim.built):
        return True
    is_named = (form.name in CONDITIONS for form in claim.forms if isinstance(form, c.Condition))
    is_required = (CONTRACT in node.flags.set for node in claim.matched)
    return any(is_named) or any(is_required) or _is_tested(claim)


def _is_tested(claim: Claim) -> bool:
    """Whether a test inside logic reads the flag."""
    tests = (form for form in claim.forms if isinstance(form, c.FlagsAre))
    return any(CONTRACT in (*test.set, *test.cleared) for test in tests)


def holds(code: "Encoding", condition: c.Condition) -> Bool:
    opcode = str(condition.subject) if condition.subject else None
    return CONDITIONS[condition.name](_licence(code, condition.registers[0].instruction), opcode)


def _licence(code: "Encoding", path: Path | None) -> Bool:
    """The option is like the flag on every instruction, unless the rule can tell them apart."""
    claim, flag = code.claim, code.flags.matched[path].get(CONTRACT, FALSE)
    if _is_tested(claim) or any(CONTRACT in node.flags.cleared for node in claim.matched):
        return either(flag, code.shared.fact(Fact.CONTRACTS))
    return flag


def contract_root(code: "Encoding") -> None:
    """Lets the root's result be a fused one, once the matched code has run."""
    claim, root = code.claim, code.claim.root
    if not is_asked_for(claim):
        return
    defs = {node.defs[0]: node for node in claim.matched if len(node.defs) == 1}
    found = _shapes(root, defs)
    fusions = [
        Fusion(
            [code.before[each] for each in shape.operands],
            shape,
            both(_licence(code, root.path), _licence(code, defs[shape.way[-1]].path)),
            code.flags.of(defs[shape.way[-1]]),
        )
        for shape in found
    ]
    if fusions:
        [result] = root.defs
        code.before[result] = contracted(
            code.old, code.before[result], code.flags.of(root), fusions
        )
    # LLVM does not say what else a contraction may be, so no other licence gives a counterexample.
    understood = [defs[each] for shape in found for each in shape.way] + [root] * bool(found)
    for node in claim.matched:
        if CONTRACT in node.row.flags and node not in understood:
            why = f"it relies on {CONTRACT} on {node.opcode}, where that licence has no model"
            code.doubt(_licence(code, node.path), why)


def _shapes(root: Node, defs: dict[Variable, Node]) -> list[Shape[Variable]]:
    def source(variable: Variable) -> tuple[str, Sequence[Variable]]:
        return (node.opcode, node.inputs) if (node := defs.get(variable)) else ("", ())

    return list(shapes(root.opcode, root.inputs, source))
