"""Whether an instruction is valid with given types.

Besides what the machine verifier checks, an instruction must have a meaning: no target can select
an addition of pointers, or a floating-point operation on eight bits.
"""

from collections.abc import Callable

from gicomb.matcher.values import Operand, Temp
from gicomb.prove.claim import Node, Types
from gicomb.smt.opcodes import SEMANTICS
from gicomb.smt.opcodes.step import fits
from gicomb.target.constraints import CONSTRAINTS
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.llt import LLT

Test = Callable[[dict[int, LLT], int | None], bool]

INDEX_TYPES = {"G_EXTRACT_VECTOR_ELT": 2, "G_INSERT_VECTOR_ELT": 2}
"""The type index that each target fixes, at 32 or 64 bits."""

_NEEDS: dict[str, tuple[str, Test]] = {
    opcode: (wording, test)
    for opcodes, wording, test in (
        (
            "G_PTR_ADD G_PTRMASK",
            "an index as wide as its pointer",
            lambda t, _: t[0].bits == t[1].bits,
        ),
        (
            "G_CTLZ G_CTTZ G_CTPOP G_CTLZ_ZERO_UNDEF G_CTTZ_ZERO_UNDEF",
            "a result that can hold the count",
            lambda t, _: t[0].bits >= t[1].bits.bit_length(),
        ),
        (" ".join(INDEX_TYPES), "an index of 32 or 64 bits", lambda t, _: t[2].bits in (32, 64)),
        ("G_BUILD_VECTOR_TRUNC", "an operand for each lane", lambda t, n: t[0].lanes == n),
        ("G_CONCAT_VECTORS", "one type of lane", lambda t, _: t[0].element == t[1].element),
        ("G_MERGE_VALUES G_UNMERGE_VALUES", "two parts or more", lambda _, n: n != 1),
        ("G_SHUFFLE_VECTOR", "vectors", lambda t, _: bool(t[0].lanes and t[1].lanes)),
        (
            " ".join(opcode for opcode in SEMANTICS if opcode.startswith("G_VECREDUCE")),
            "a vector, and a result as wide as its lanes",
            lambda t, _: t[1].lanes > 0 and t[0].bits >= t[1].bits,
        ),
    )
    for opcode in opcodes.split()
}


def flaw(node: Node, types: Types) -> str | None:
    """Why the instruction is not valid, if it is not."""
    opcode, entry = node.opcode, SEMANTICS[node.opcode]
    by_index: dict[int, LLT] = {}
    for position, (at, index) in enumerate(zip(node.defs + node.uses, node.indices, strict=True)):
        if index is None or not isinstance(at, Operand | Temp):
            continue
        type, is_result = types[at], position < len(node.defs)
        if by_index.setdefault(index, type) != type:
            return f"{opcode} needs one type where it has {by_index[index]} and {type}"
        kind = entry.kind(is_result, position if is_result else position - len(node.defs))
        if kind != "#" and not fits(kind, type):
            return f"{opcode} needs {'a float' if kind == 'f' else 'an integer'}, not {type}"
        broadcasts = opcode == "G_SELECT" and not type.lanes
        if entry.lanewise and type.lanes != by_index[0].lanes and not broadcasts:
            return f"{opcode} needs as many lanes in {type} as in {by_index[0]}"
    if opcode in CONSTANT_OPCODES and by_index[0].lanes and not node.is_splat:
        return f"{opcode} needs a scalar, not {by_index[0]}"
    if opcode in CONSTRAINTS and not CONSTRAINTS[opcode].allow(by_index, node.repeats):
        return f"{opcode} does not take {' with '.join(map(str, by_index.values()))}"
    if opcode in _NEEDS and not _NEEDS[opcode][1](by_index, node.repeats):
        return f"{opcode} needs {_NEEDS[opcode][0]}"
    return None
