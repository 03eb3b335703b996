"""Faults that the campaign must find. Each is planted in a temporary copy of gicomb."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import gicomb.templates

import gicomb
from tests.soundness.shard import DRAWS, JUDGES, run_apart

_SOURCES = {
    "gicomb": Path(gicomb.__path__[0]),
    "gicomb/templates": Path(gicomb.templates.__path__[0]),
}


class StaleFault(Exception):
    """The text that a fault replaces is no longer in the source, or is there more than once."""


class Fault(NamedTuple):
    file: str
    """A path within the installed package."""
    old: str
    new: str
    only: str
    """A regular expression that the text of a rule has if the fault can bear on it. To save time,
    the campaign's other rules are skipped."""

    def planted_text(self):
        name = self.file.removeprefix("templates/")
        text = (_SOURCES["gicomb" if name == self.file else "gicomb/templates"] / name).read_text()
        if (count := text.count(self.old)) != 1:
            raise StaleFault(f"{self.file} has `{self.old}` {count} times: update the fault")
        return text.replace(self.old, self.new)

    def plant(self, folder):
        for place, source in _SOURCES.items():
            shutil.copytree(source, folder / place, ignore=shutil.ignore_patterns("compiled"))
        (folder / "gicomb" / self.file).write_text(self.planted_text())


FAULTS = {
    # In the matcher.
    "inherited-poison-flags": Fault(
        "templates/runtime_rewrite.cpp.j2",
        "Root.getFlags() & ~PoisonFlags",
        "Root.getFlags()",
        r"\(match .*\(G_(ADD|SUB) \S*\$o,.*\(apply .*\(G_(ADD|SUB)",
    ),
    "poison-constants": Fault(
        "templates/runtime_constants.cpp.j2",
        "!flagsHold(*Cast, Value, To)",
        "false",
        r"G_FREEZE.*GIConstant",
    ),
    "freeze-into-loop": Fault(
        "templates/expressions.cpp.j2",
        "->getParent() == gicRoot->getParent()",
        "->getParent()",
        r"G_FREEZE.*GIHasOneUse",
    ),
    "unsigned-operator": Fault(
        "templates/extensions.cpp.j2",
        "return A.sgt(B) ? A : B;",
        "return A.ugt(B) ? A : B;",
        "GISMax",
    ),
    "no-banks": Fault(
        "templates/runtime_rewrite.cpp.j2",
        "hasProperty(Property::RegBankSelected)",
        "hasProperty(Property::Selected)",
        r"\(apply .*\(G_XOR.*\(G_XOR",
    ),
    "unswapped-predicate": Fault(
        "templates/expressions.cpp.j2",
        '"CmpInst::getSwappedPredicate(" if',
        '"(" if',
        "GISwapped",
    ),
    "ones-may-be-unknown": Fault(
        "templates/extensions_analysis.cpp.j2",
        "return *known(F, MO).Ones;",
        "return F.keep(~*known(F, MO).Zeros);",
        "GIKnownOnes",
    ),
    # In the model, which `try --verify` shares.
    "nsw-never-poison": Fault(
        "smt/opcodes/integers.py",
        'step.promises("NoSWrap", lambda: overflows(op, True, a, b))',
        "pass",
        r"\(apply .*(NoSWrap|\$at_)",
    ),
    "division-never-traps": Fault(
        "smt/opcodes/integers.py",
        "step.undefined_behaviour += [b_poison, b == 0]",
        "pass",
        r"\(apply .*G_[SU](DIV|REM)",
    ),
    "anyext-is-zext": Fault(
        "smt/opcodes/casts.py",
        '"G_ANYEXT": any_extend,',
        '"G_ANYEXT": _zero_extend,',
        r"\(apply .*G_ANYEXT",
    ),
}


def hunt(fault, seeds, draws=DRAWS, ignored=()):
    """Gives the first seed that finds the fault, and the judges that object there; or None.

    Disagreements on the `ignored` rules do not count.
    """
    with TemporaryDirectory(prefix="gicomb-planted-") as folder:
        fault.plant(Path(folder))
        for seed in seeds:
            found = run_apart(seed, draws, fault.only, folder)["disagreements"]
            judges = {
                j for each in found if {*each["rules"]}.isdisjoint(ignored) for j in each["judges"]
            }
            if judges:
                return seed, [judge for judge in JUDGES if judge in judges]
    return None
