"""Exports rules, builds them with llvm-tblgen, and runs that matcher beside gicomb's."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import gicomb
from gicomb import host
from gicomb.diff.likeness import first_difference
from gicomb.diff.runs import pair_of
from gicomb.diff.side import Side
from gicomb.export.tablegen.writer import exported_names, write_tablegen
from gicomb.mir.layout import DataLayout
from gicomb.mir.reader import read_body
from gicomb.rules.language import is_in_llvms_file
from tests.support.matchers import PREAMBLE
from tests.support.table import table_matcher


class Exported(NamedTuple):
    rules: list
    """The rules of the set that are not LLVM's."""
    written: object
    path: Path
    """A file that llvm-tblgen takes, whose combiner `C` lists the rules as the original did."""
    names: dict
    """The defs that each rule became."""


def export_set(rule_set, release, path, prologue=""):
    """`prologue` has what the target would declare, such as its opcodes."""
    book, order, listed = rule_set.file.book, rule_set.file.context.order, rule_set.combiner.rules
    own = [rule for rule in listed if not is_in_llvms_file(rule.record.span)]
    written = write_tablegen(own, book, release, order)
    names = exported_names(own, book, release, order)
    kept = ", ".join(rule.name for rule in listed if rule.name in names or rule not in own)
    combiner = f'def C : GICombiner<"CImpl", [{kept}]>;\n'
    path.write_text(f"{PREAMBLE}{prologue}\n{written.text}\n{combiner}", "utf-8")
    return Exported(own, written, path, names)


def stock_matcher(llvm, exported):
    """llvm-tblgen's matcher, which reports each def under the name of its original rule.

    Where the install has no llvm-tblgen, gicomb builds the export, which still tests its C++.
    """
    if llvm.tblgen.exists():
        matcher = table_matcher(llvm, exported.path)
    else:
        [matcher] = gicomb.compile(exported.path, llvm=llvm.prefix).matchers
    origins = {name: rule for rule, names in exported.names.items() for name in names}
    return matcher, origins


def build_pair(rule_set, exported, llvm, folder, build=host.build_plugin):
    """Gives a `diff` pair, with gicomb's matcher as the old side, and the rule of each def."""
    matcher, origins = stock_matcher(llvm, exported)
    settings = host.Settings().as_in_real_passes(llvm)
    sides = (
        Side(build(each, llvm, folder / name, traced=True), settings)
        for each, name in ((rule_set.matcher(), "gicomb"), (matcher, "stock"))
    )
    return pair_of(*sides, rule_set, origins and {r: d for d, r in origins.items()}), origins


def is_same(ours, theirs):
    """Whether two results of llc are the same function, but for register numbers."""
    if not isinstance(theirs, host.Rewrite):
        return False
    bodies = (read_body(each.after, DataLayout(), {}) for each in (ours, theirs))
    return first_difference(*bodies, pure=()) is None


class Tally:
    """For each rule, the functions in which it fired, and those in which the two sides differ."""

    def __init__(self, origins):
        self.origins = origins
        self.functions = 0
        self.fired, self.different = Counter(), Counter()
        self.differences = []

    def add(self, compared):
        self.functions += compared.verdicts.total() - compared.verdicts["both-fail"]
        parted = {each.function: each for each in compared.differences}
        for index, (old, new) in enumerate(zip(compared.old, compared.new, strict=True)):
            if difference := parted.get(index):
                cause = difference.cause
                blamed = {*cause.old_rules, *self.rules_of(cause.new_rules)}
                # With no rule to blame, every rule that fired shares it.
                self.different.update(blamed or self.firings(old) | self.firings(new))
                self.differences.append((cause, old, new))
            elif isinstance(old, host.Rewrite) and isinstance(new, host.Rewrite):
                self.fired.update(self.firings(old) & self.firings(new))

    def rules_of(self, defs):
        return {self.origins.get(name, name) for name in defs}

    def firings(self, result):
        return self.rules_of(result.firings) if isinstance(result, host.Rewrite) else set()

    def has_seen(self, name):
        return bool(self.fired[name] or self.different[name])

    def describe(self, most=3):
        texts = []
        by_rules = {(*each[0].old_rules, *each[0].new_rules): each for each in self.differences}
        for cause, old, new in [*by_rules.values()][:most]:
            done = [each for each in (old, new) if isinstance(each, host.Rewrite)]
            before = done[0].before if done else ""
            sides = (f"{r.firings}\n{r.after}" if r in done else r for r in (old, new))
            texts.append(
                "{}\ninput:\n{}\ngicomb: {}\nllvm-tblgen: {}".format(cause, before, *sides)
            )
        return "\n".join(texts)
