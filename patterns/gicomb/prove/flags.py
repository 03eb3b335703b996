"""The flags that the instructions of a claim may carry."""

from collections.abc import Sequence

import z3

from gicomb.matcher.actions import CopiedFlags
from gicomb.matcher.checks import FlagsAre
from gicomb.matcher.values import ROOT, Path
from gicomb.prove import licences
from gicomb.prove.claim import Claim, Node
from gicomb.smt.terms import FALSE, TRUE, Bool, all_of, either
from gicomb.target.flags import (
    CONTRACT,
    FAST_MATH_FLAGS,
    MODELLED_FLAGS,
    POISON_FLAGS,
    READ_ON_ANY_OPCODE,
    REWRITE_FLAGS,
)
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_STOP_POISON = ("G_FREEZE", *opcodes_with(Trait.HINT))


class ClaimFlags:
    """A matched instruction may have any flag that has a meaning for it, unless the match says.

    It may have the others too, but the matcher passes none of those on to where it has a meaning.
    """

    def __init__(self, claim: Claim, inherit: bool) -> None:
        self.inherit = inherit
        """Whether, as in llvm-tblgen 22, a new instruction gets all of the root's flags."""
        self.free: list[Bool] = []
        self.matched: dict[Path | None, dict[str, Bool]] = {}
        exposed, as_floats = _exposed(claim, inherit), _taken_as_floats(claim)
        may_contract = licences.is_asked_for(claim)
        for node in claim.matched:
            flags = self.matched[node.path] = dict.fromkeys(node.flags.set, TRUE)
            tests = (k for k in tested(claim) if k.instruction == node.path)
            asked = [name for test in tests for name in (*test.set, *test.cleared)]
            asked += [CONTRACT] * may_contract
            for name in dict.fromkeys((*_modelled(node), *asked)):
                is_moot = name in POISON_FLAGS and node.path not in exposed
                is_moot |= name in FAST_MATH_FLAGS and node.path not in as_floats
                is_moot &= name not in asked
                if not is_moot and name not in (*node.flags.set, *node.flags.cleared):
                    flags[name] = z3.Bool(f"{name} on {node.path}")
                    self.free.append(flags[name])

    def of(self, node: Node, names: Sequence[str] | None = None) -> dict[str, Bool]:
        """For a new instruction, this gives the flags with these names, or those with a model."""
        if node.within:
            return _of_part(node, self.of(node.within))
        if node.path is not None:
            return self.matched[node.path]
        root, own = self.matched[ROOT], node.flags
        found = {}
        for name in _modelled(node) if names is None else names:
            is_withheld = name in POISON_FLAGS or name in own.withheld or not own.inherits
            is_passed = self.inherit or not is_withheld
            inherited = root.get(name, FALSE) if is_passed else FALSE
            copied = (
                all_of(self._copied(path, name) if name in kept else FALSE for path, kept in group)
                for group in _groups(node)
            )
            if name in own.cleared:
                found[name] = inherited if self.inherit else FALSE
            else:
                found[name] = TRUE if name in own.set else either(inherited, *copied)
        return found

    def _copied(self, path: Path, name: str) -> Bool:
        if path not in self.matched:  # An instruction with no model may have any flag.
            return z3.Bool(f"{name} on {path}")
        return self.matched[path].get(name, FALSE)


def _of_part(node: Node, given: dict[str, Bool]) -> dict[str, Bool]:
    """Gives the flags of an instruction of a meaning, from those of the instance that it is for.

    LLVM believes some flags of any opcode, so a new instance must keep what those promise.
    """
    passed = {name for group in _groups(node) for each in group for name in each.kept}
    if node.row.has_floats or node.instance:
        passed.update(("FmNsz", *(READ_ON_ANY_OPCODE if node.path is None else ())))
    names = (name for name in _modelled(node) if name not in node.flags.cleared)
    return {
        name: TRUE if name in node.flags.set else given.get(name, FALSE)
        for name in names
        if name in passed or name in node.flags.set
    }


def tested(claim: Claim) -> list[FlagsAre]:
    """Lists the tests of flags inside logic."""
    return [form for form in claim.forms if isinstance(form, FlagsAre)]


def _groups(node: Node) -> list[tuple[CopiedFlags, ...]]:
    """A new instruction gets each flag that all the instructions of some group have."""
    return [*((each,) for each in node.flags.copied), *filter(None, node.flags.shared)]


def _modelled(node: Node) -> list[str]:
    return [name for name in node.row.flags if name in MODELLED_FLAGS]


def _taken_as_floats(claim: Claim) -> set[Path | None]:
    """Returns the instructions whose fast-math flags must be tried. Without floats, only a
    `G_SELECT` has any, and most are left out to keep the query one on integers.

    Such flags only give the old code more freedom, unless the result outlasts the rewrite or the
    flags are passed on. The root's `nsz` may pass to the new def of its result: that can only
    change the sign of a zero result, as the root could.
    """
    if any(node.row.has_floats for node in claim.nodes):
        return {node.path for node in claim.matched}
    frozen = (v for node in claim.matched[:-1] if node.opcode == "G_FREEZE" for v in node.inputs)
    found = {node.path for node in (*claim.kept, *claim.feeding({*frozen, *claim.analysed}))}
    for node in filter(_takes_fast_math, claim.built):
        found.update(node.flags.sources)
        is_stopped = "FmNsz" in (*node.flags.withheld, *node.flags.cleared)
        if node.flags.inherits and not is_stopped and node.defs != claim.root.defs:
            found.add(ROOT)
    return found


def _exposed(claim: Claim, inherit: bool) -> set[Path | None]:
    """Returns the instructions whose poison flags can harm the new code.

    On the rest a flag only makes the old code more often poison, so the case without it is the
    hardest. That fails where something turns poison into a value, or exempts it from a check.
    """
    if claim.analysed or any(node.opcode in _STOP_POISON for node in claim.matched):
        return {node.path for node in claim.matched}
    copied = {path for node in claim.built for path in node.flags.sources}
    return {*(node.path for node in claim.kept), *copied, *([ROOT] if inherit else [])}


def relied_on(claim: Claim) -> list[str]:
    """Returns the rewrite flags with no model that the match requires or asks about."""
    asked = {name for node in claim.matched for name in node.flags.set}
    asked.update(name for test in tested(claim) for name in (*test.set, *test.cleared))
    return [name for name in REWRITE_FLAGS if name in asked and name != CONTRACT]


def invented(claim: Claim) -> list[str]:
    """Returns the rewrite flags that the apply may give to an instruction with no right to them,
    and the flags that LLVM would believe of an opcode on which they have no model.

    A new instruction stands for the root, and for a matched one of its own opcode.
    """
    found = [
        name
        for node in claim.built
        for name in READ_ON_ANY_OPCODE
        if name in node.flags.set and name not in node.row.flags
    ]
    for node in filter(_takes_fast_math, claim.built):
        kin = [old for old in claim.matched if old is claim.root or old.opcode == node.opcode]
        groups = ({each.source for each in group} for group in _groups(node))
        foreign = {at for group in groups if all(k.path not in group for k in kin) for at in group}
        strangers = [old for old in filter(_takes_fast_math, claim.matched) if old.path in foreign]
        for name in REWRITE_FLAGS:
            is_added = name in node.flags.set or any(name not in s.flags.cleared for s in strangers)
            is_owned = any(name in old.flags.set for old in filter(_takes_fast_math, kin))
            if is_added and not is_owned and name not in node.flags.cleared:
                found.append(name)
    return found


def _takes_fast_math(node: Node) -> bool:
    return node.row.flags == FAST_MATH_FLAGS
