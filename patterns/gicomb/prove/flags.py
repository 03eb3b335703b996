"""The flags that the instructions of a claim may carry."""

import z3

from gicomb.matcher.values import ROOT, Path
from gicomb.prove.claim import Claim, Node
from gicomb.smt.terms import FALSE, TRUE, Bool, either
from gicomb.target.flags import FAST_MATH_FLAGS, POISON_FLAGS, REWRITE_FLAGS
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_STOP_POISON = ("G_FREEZE", *opcodes_with(Trait.HINT))


class ClaimFlags:
    """A matched instruction may have any flag that has a meaning for it, unless the match says."""

    def __init__(self, claim: Claim, inherit: bool) -> None:
        self.inherit = inherit
        """Whether, as in llvm-tblgen 22, a new instruction gets all of the root's flags."""
        self.free: list[Bool] = []
        self.matched: dict[Path | None, dict[str, Bool]] = {}
        has_floats = any(_is_float(node) for node in claim.nodes)
        exposed = _exposed(claim, inherit)
        for node in claim.matched:
            flags = self.matched[node.path] = dict.fromkeys(node.flags.set, TRUE)
            for name in _modelled(node):
                is_moot = name in POISON_FLAGS and node.path not in exposed
                is_moot |= name in FAST_MATH_FLAGS and not has_floats
                if not is_moot and name not in (*node.flags.set, *node.flags.cleared):
                    flags[name] = z3.Bool(f"{name} on {node.path}")
                    self.free.append(flags[name])

    def of(self, node: Node) -> dict[str, Bool]:
        if node.path is not None:
            return self.matched[node.path]
        root, own = self.matched[ROOT], node.flags
        found = {}
        for name in _modelled(node):
            inherited = root.get(name, FALSE) if self.inherit or name not in POISON_FLAGS else FALSE
            copied = (self._copied(path, name) for path in own.copied)
            if name in own.cleared:
                found[name] = inherited if self.inherit else FALSE
            else:
                found[name] = TRUE if name in own.set else either(inherited, *copied)
        return found

    def _copied(self, path: Path, name: str) -> Bool:
        if path not in self.matched:  # An instruction with no model may have any flag.
            return z3.Bool(f"{name} on {path}")
        return self.matched[path].get(name, FALSE)


def _modelled(node: Node) -> list[str]:
    return [name for name in node.row.flags if name not in REWRITE_FLAGS]


def _is_float(node: Node) -> bool:
    """Whether an instruction has floats, or the rule treats its flags as fast-math flags."""
    if node.row.has_floats or (node.flags.copied and _takes_fast_math(node)):
        return True
    named = {*node.flags.set, *node.flags.cleared} - {*REWRITE_FLAGS}
    return not named.isdisjoint(FAST_MATH_FLAGS)


def _exposed(claim: Claim, inherit: bool) -> set[Path | None]:
    """Returns the instructions whose poison flags can harm the new code.

    On the rest a flag only makes the old code more often poison, so the case without it is the
    hardest. That fails where something turns poison into a value, or exempts it from a check.
    """
    if claim.analysed or any(node.opcode in _STOP_POISON for node in claim.matched):
        return {node.path for node in claim.matched}
    copied = {path for node in claim.built for path in node.flags.copied}
    return {*(node.path for node in claim.kept), *copied, *([ROOT] if inherit else [])}


def relied_on(claim: Claim) -> list[str]:
    """Returns the rewrite flags that the match requires."""
    return [name for name in REWRITE_FLAGS if any(name in n.flags.set for n in claim.matched)]


def invented(claim: Claim) -> list[str]:
    """Returns the rewrite flags that the apply may give to an instruction with no right to them.

    A new instruction stands for the root, and for a matched one of its own opcode.
    """
    found = []
    for node in filter(_takes_fast_math, claim.built):
        kin = [old for old in claim.matched if old is claim.root or old.opcode == node.opcode]
        strangers = [
            old
            for old in filter(_takes_fast_math, claim.matched)
            if old.path in node.flags.copied and old not in kin
        ]
        for name in REWRITE_FLAGS:
            is_added = name in node.flags.set or any(name not in s.flags.cleared for s in strangers)
            is_owned = any(name in old.flags.set for old in kin)
            if is_added and not is_owned and name not in node.flags.cleared:
                found.append(name)
    return found


def _takes_fast_math(node: Node) -> bool:
    return node.row.flags == FAST_MATH_FLAGS
