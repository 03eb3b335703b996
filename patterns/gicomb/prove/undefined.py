"""Inputs that are undefined, so that each read of them may see another value.

Such an input stands for a set of values: all of them for a `G_IMPLICIT_DEF`, or fewer once some
bits are masked or selected. Whatever the new code reads from the set, the old code has the least
freedom if the set holds nothing else. So a set with one value for each read is the hardest case,
and an input that is read once is no harder than a defined one. Each lane of a vector varies on its
own, as LLVM assumes when it splits a vector instruction.
"""

from collections import Counter
from collections.abc import Container, Sequence

import z3

from gicomb.prove.claim import Claim, Variable
from gicomb.smt.machine import Machine, Value
from gicomb.smt.opcodes.layout import pick_lane
from gicomb.smt.terms import Bool, all_of, join, number


def rereads(claim: Claim) -> dict[Variable, int]:
    """Maps each input that is read more than once after the rewrite to its number of reads.

    An instruction with an undefined operand is as if it ran again for each use of its result. A
    freeze runs once, and so does one that the rest of the function can see.
    """
    reads: dict[Variable, Counter[Variable]] = {v: Counter([v]) for v in claim.free_inputs}
    frozen_before, frozen_after, by_one_use = (Counter[Variable]() for _ in range(3))
    staying = [*claim.kept, *claim.shared]
    for node in claim.nodes:
        total = sum((reads[v] for v in node.inputs if v in reads), Counter[Variable]())
        if node.opcode == "G_FREEZE":
            (frozen_after if node.path is None or node in staying else frozen_before).update(total)
            total = Counter()
        elif node.path is None:
            by_one_use |= total
        reads.update(dict.fromkeys(node.defs, total))
    # Where the old code froze an input and the new code does not, two uses can tell them apart.
    thawed = Counter({v: count for v, count in by_one_use.items() if v in frozen_before})
    return {v: count for v, count in (frozen_after + by_one_use + thawed).items() if count > 1}


def any_one_of(values: Sequence[Value], name: str) -> Value:
    """Gives a register of which each read of a lane sees one of these values."""
    if len(values) == 1:
        return values[0]
    size, lanes = (len(values) - 1).bit_length(), list(values[0].lanes)
    choice = z3.BitVec(name, size * len(lanes))
    for position in range(len(lanes)):
        which = z3.Extract(size * (position + 1) - 1, size * position, choice)
        for index, value in enumerate(values[1:], 1):
            lanes[position] = pick_lane(which == index, value.lanes[position], lanes[position])
    return Value(values[0].type, tuple(lanes), (choice,))


def each_read_its_own(
    value: Value, count: int, machines: Sequence[Machine], among: Container[int]
) -> Bool:
    """Says that the reads of `any_one_of` see its first value, its second and so on.

    Only the reads whose choices have their Z3 IDs `among` the given ones are counted.

    This loses no failure, since the values are unknowns and can be given in any order. But it lets
    a solver see that the old code can compute the very terms that the new code does.
    """
    stands_for, reads = {choice.get_id() for choice in value.undefs}, []
    for earlier, choice in (pair for machine in machines for pair in machine.remade):
        if earlier.get_id() in stands_for:
            stands_for.add(choice.get_id())
            reads += [choice] if choice.get_id() in among else []
    size = (count - 1).bit_length()
    numbered = zip(reads, range(count), strict=False)
    return all_of(read == join([number(n, size)] * len(value.lanes)) for read, n in numbered)
