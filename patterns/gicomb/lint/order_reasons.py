"""Says in words why LLVM's order tries one candidate before another."""

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.priority import (
    OnInstruction,
    OnOperand,
    Priority,
    is_listed,
    priority,
    types_read_by,
)

_ON_OPERAND = {
    OnOperand.REPEATED_NAME: "a repeated name",
    OnOperand.INTRINSIC_OR_PREDICATE: "an intrinsic or predicate",
    OnOperand.INSTRUCTION: "a nested instruction",
    OnOperand.LITERAL: "a literal",
    OnOperand.IMMEDIATE: "an immediate",
    OnOperand.ANY_CONSTANT: "a constant",
    OnOperand.TYPE: "a type",
    OnOperand.TYPE_IS_READ: "a type that the apply reads",
}
_ON_INSTRUCTION = {
    OnInstruction.PACK_BOUND: "a GIVariadic",
    OnInstruction.CODE: "C++",
    OnInstruction.FLAGS: "flags",
}


def why_first(first: Candidate, second: Candidate) -> str:
    if is_listed(first) and not is_listed(second):
        if first.matched:
            return "a GIListed rule goes before every other pattern"
        return "wip_match_opcode goes before every pattern"
    a, b = (priority(c, types_read_by(c.rule)) for c in (first, second))
    return _why(a, b, "the root") or "the rules between them sort it there"


def _why(a: Priority, b: Priority, place: str) -> str | None:
    """Names the first difference that ranks `a` above `b`."""
    if a[0] != b[0]:
        fewer = a[0] > b[0]
        return f"it names {'fewer' if fewer else 'more'} operands of {place}"
    if a[1] != b[1]:
        return f"{a[1]} sorts before {b[1]}"
    for ours, theirs in zip(a[2], b[2], strict=False):
        if ours != theirs:
            text = f"on {place}, {_ON_INSTRUCTION[ours]} ranks above {_ON_INSTRUCTION[theirs]}"
            return text if ours < theirs else None
    for number, ((_, *mine), (_, *others)) in enumerate(zip(a[3], b[3], strict=True)):
        operand = f"operand {number} of {place}"
        if len(mine) != len(others):
            tests = " and ".join(_ON_OPERAND[test[0]] for test in mine)
            return (
                f"it is more specific at {operand}, where it has {tests}"
                if len(mine) > len(others)
                else None
            )
        for one, two in zip(mine, others, strict=True):
            if one == two:
                continue
            if one > two:
                return None
            if one[0] != two[0]:
                return f"at {operand}, {_ON_OPERAND[one[0]]} ranks above {_ON_OPERAND[two[0]]}"
            if not one[1]:
                return f"at {operand}, GIConstant ranks above a nested G_CONSTANT"
            return _why(one[1], two[1], f"the nested {one[1][1]}")
    return None
