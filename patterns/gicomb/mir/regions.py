"""The nesting of a function's loops and conditionals, recovered from its graph."""

from typing import Literal, NamedTuple

from gicomb.mir.flow import ENTRY, EXIT, ControlFlow


class Region(NamedTuple):
    kind: Literal["loop", "then", "else", "case", "unreachable"]
    block: int
    """A loop's header, or the block whose branch chooses the arm."""
    arm: int | None = None
    """The first block of an arm."""

    def __str__(self) -> str:
        match self.kind:
            case "loop":
                return f"loop at bb.{self.block}"
            case "unreachable":
                return "unreachable code"
            case "case":
                return f"case bb.{self.arm} of bb.{self.block}"
        return f"{self.kind} of bb.{self.block}"


def nesting(flow: ControlFlow) -> dict[int, tuple[Region, ...]]:
    """The regions around each block, the outermost first.

    An arm of a conditional is the code that only one edge of its branch leads to, up to the block
    at which all the edges meet again. A branch that leaves a loop has no arms: what follows it is
    the rest of the loop, or the code after the loop.
    """
    loops = {loop.header: loop for loop in flow.loops}
    innermost = {block: loop for loop in flow.loops for block in loop.blocks}
    reachable = set(flow.order)
    regions: dict[int, tuple[Region, ...]] = {ENTRY: ()}
    pending = [ENTRY]
    while pending:
        parent = pending.pop()
        for block in (each for each in flow.dominators.children[parent] if each != EXIT):
            around = list(regions[parent])
            for depth, region in enumerate(around):
                if region.kind == "loop" and block not in loops[region.block].blocks:
                    del around[depth:]
                    break
            if parent == ENTRY and block not in reachable:
                around.append(Region("unreachable", block))
            targets = flow.successors.get(parent, ())
            stays = parent not in innermost or innermost[parent].blocks.issuperset(targets)
            if len(targets) > 1 and stays and _starts_arm(flow, parent, block):
                around.append(_arm(flow, parent, block))
            # A block of an irreducible loop need not be dominated by its header.
            entered = {region.block for region in around if region.kind == "loop"}
            if block in innermost and innermost[block].header not in entered:
                inside = (h for h, loop in loops.items() if block in loop.blocks)
                around += [Region("loop", header) for header in inside if header not in entered]
            regions[block] = tuple(around)
            pending.append(block)
    del regions[ENTRY]
    return regions


def _starts_arm(flow: ControlFlow, branch: int, block: int) -> bool:
    others = (p for p in flow.graph.pred[block] if p != branch)
    return (
        block in flow.successors[branch]
        and not flow.post_dominators.dominates(block, branch)
        and all(flow.dominators.dominates(block, other) for other in others)
    )


def _arm(flow: ControlFlow, branch: int, block: int) -> Region:
    tests = [i for i in flow.blocks[branch].instructions if i.opcode == "G_BRCOND"]
    if len(tests) != 1 or len(flow.successors[branch]) != 2:
        return Region("case", branch, block)
    return Region("then" if block in tests[0].targets else "else", branch, block)
