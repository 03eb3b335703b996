"""A combiner that is built into llc. It runs the rules of a file with no C++ being compiled."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from gicomb.codegen.generate import option_prefix
from gicomb.host.errors import SetupError
from gicomb.host.process import execute
from gicomb.host.toolchain import Llvm
from gicomb.matcher.checks import OpcodeIs
from gicomb.matcher.lower import lower
from gicomb.rules.rule import Combiner, Rule
from gicomb.target.releases import name_in

_INTRINSIC = "G_INTRINSIC"
"""llvm-tblgen and gicomb may choose different ones of the opcodes that start so."""


class StockPass(NamedTuple):
    llvm: Llvm
    pass_name: str
    option_prefix: str
    rule_names: Sequence[str]
    needs: Sequence[Collection[frozenset[str]]]
    """For each rule, sets of opcodes. It can match only in a function that has all of one set."""
    folder: Path
    """A folder for scratch files."""

    @classmethod
    def of(cls, combiner: Combiner, llvm: Llvm, name: str, folder: Path) -> Self:
        """Finds the pass that was built from a combiner. Raises `SetupError` if llc has none."""
        prefix = option_prefix(combiner.name)
        if not has_combiner(llvm, prefix):
            note = "a combiner that is not built into llc runs without --pass"
            raise SetupError(f"'{llvm.llc}' has no combiner '{combiner.name}'", notes=(note,))
        names = tuple(rule.name for rule in combiner.rules)
        needs = tuple(needed_opcodes(rule, llvm.major) for rule in combiner.rules)
        return cls(llvm, name, prefix, names, needs, folder)

    @property
    def llc(self) -> list[str]:
        return [str(self.llvm.llc)]

    def can_match(self, number: int, words: frozenset[str]) -> bool:
        """Whether a rule may match in a function whose text has these words."""
        return any(map(words.issuperset, self.needs[number]))

    def other_rules(self, evidence: str) -> SetupError:
        """Gives the error for an llc whose pass does not have the file's rules."""
        note = "rules are told apart by their numbers, so build llc from this very rule file"
        message = f"the pass '{self.pass_name}' of '{self.llvm.llc}' was built from other rules"
        return SetupError(message, notes=(evidence, note))


def has_combiner(llvm: Llvm, prefix: str) -> bool:
    """Whether llc has a combiner whose options start so."""
    return not execute([llvm.llc, f"-{prefix}-disable-rule=*", "--version"]).stderr


def needed_opcodes(rule: Rule, release: int) -> frozenset[frozenset[str]]:
    found = set()
    for candidate in lower(rule):
        nested = (check.opcode for check in candidate.checks if isinstance(check, OpcodeIs))
        names = (name_in(release, each) or each for each in (candidate.root.opcode, *nested))
        found.add(frozenset(name for name in names if not name.startswith(_INTRINSIC)))
    return frozenset(found)
