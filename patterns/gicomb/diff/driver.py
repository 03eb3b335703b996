"""`gicomb diff` as a function: reads two sets of rules, compares them, and may run them."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from gicomb.compare.rule_changes import RuleChange, rule_changes
from gicomb.diff.options import RunOptions
from gicomb.diff.results import Chosen, Runs
from gicomb.diff.rule_sets import RuleSet, rule_set
from gicomb.host import Llvm, SetupError
from gicomb.project.config import llvm_for
from gicomb.project.context import Order, StrPath
from gicomb.rules.load import open_in_project
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, read_text
from gicomb.source.spelling import closest
from gicomb.tablegen.records import deep_stack


class Diff(NamedTuple):
    changes: Sequence[RuleChange]
    runs: Runs | None
    """What the runs in llc showed, if there were any."""
    inputs: Sequence[str]
    """Every rule file that was read."""

    @property
    def differs(self) -> bool:
        """Whether a function came out differently, or a rule differs that no run has compared."""
        changes = [change for change in self.changes if change.how != "renamed"]
        if not self.runs or not (self.runs.given or self.runs.generated):
            return bool(changes)
        unfired = set(self.runs.unfired)
        return bool(self.runs.kinds) or any({each.old, each.new} & unfired for each in changes)


@deep_stack
def diff_rules(
    old: StrPath,
    new: StrPath,
    *,
    old_name: str | None = None,
    new_name: str | None = None,
    rules: Sequence[str] = (),
    run: RunOptions | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order | None = None,
    extended_llt: bool | None = None,
    reader: Reader = read_text,
) -> Diff:
    """Compares the combiner, group or rule that is named on each side, or else the only one.

    With `rules`, only the changes and differences of those rules or groups are given. With `run`,
    both sides are built and run in llc, which may raise `host.HostError`.
    """
    settings = include_dirs, defines, llvm, cache(reader), order
    opened = cache(lambda path: open_in_project(path, *settings, extended_llt=extended_llt))
    before, after = opened(os.fspath(old)), opened(os.fspath(new))
    sets = rule_set(before, old_name), rule_set(after, new_name)
    orders = before.context.order, after.context.order
    found = rule_changes(sets[0].combiner.rules, sets[1].combiner.rules, *orders)
    chosen = chosen_in(sets, rules)
    changes = [change for change in found.changes if not chosen or _is_about(change, chosen)]
    runs = None
    if run:
        from gicomb.diff.runs import run_both  # This needs the `verify` extra.

        if not (llvm := llvm_for(new, llvm)):
            raise SetupError("no LLVM is named, so there is no llc to run the rules")
        runs = run_both(sets, found, chosen, Llvm.at(os.fspath(llvm)), run)
    files = (file.path for each in (before, after) for file in each.book.records.files)
    return Diff(changes, runs, [*dict.fromkeys(files)])


def chosen_in(sets: tuple[RuleSet, RuleSet], names: Iterable[str]) -> Chosen | None:
    """Finds the rules of each side that some names stand for. Raises `InputError`."""
    old, new = dict[str, None](), dict[str, None]()
    for name in [names] if isinstance(names, str) else names:
        before, after = (each.rules_in(name) for each in sets)
        if not before and not after:
            guess = closest(name, [rule.name for each in sets for rule in each.combiner.rules])
            message = f"neither side has a rule named '{name}', or one in a group of that name"
            help = f"did you mean '{guess}'?" if guess else None
            raise InputError(Diagnostic("unknown-name", message, None, help=help))
        old |= dict.fromkeys(before)
        new |= dict.fromkeys(after)
    return Chosen(old, new) if old or new else None


def _is_about(change: RuleChange, chosen: Chosen) -> bool:
    return chosen.has([change.old or ""], [change.new or "", *change.before, *change.after])
