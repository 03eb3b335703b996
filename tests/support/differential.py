"""Runs gicomb's matcher beside llvm-tblgen's, and accounts for every difference."""

from collections import Counter
from difflib import unified_diff

from tests.support.mir import POISON_FLAGS, without_poison_flags

MAX_FIRINGS = 3000
"""Ends both matchers at the same point in a function where the rules undo each other."""


class Comparison:
    """The two matchers of one rule file, and a tally of what they have been compared on."""

    def __init__(self, ours, table):
        self.ours = ours
        self.table = table
        self.functions = 0
        self.fired = Counter()
        self.traced = []
        """Functions that differ only because llvm-tblgen's matcher hands on poison flags."""
        self.failed = []
        """Functions on which both fail in the same way, through a fault of LLVM's own C++."""
        self.faults = []

    def without_poison(self, mir, flags, label):
        """With no poison flags in the input, the same rules fire and the rest is the same."""
        program = self.table.read(without_poison_flags(mir), flags)
        for _, name, ours, table in self._pairs(program, label):
            self.functions += 1
            self.fired.update(ours.firings)
            if ours.firings != table.firings or not _alike(ours, table):
                self.faults.append(describe(name, ours, table))

    def with_poison(self, mir, flags, label):
        """A difference must start as a poison flag that only llvm-tblgen's matcher hands on."""
        program = self.table.read(mir, flags)
        for index, name, ours, table in self._pairs(program, label):
            if ours == table:
                continue
            steps = ours, table
            if ours.firings != table.firings:
                # The flag may have let another rule fire, so look just before the ways part.
                pairs = enumerate(zip([*ours.firings, 0], [*table.firings, 1], strict=False))
                shared = next(count for count, (a, b) in pairs if a != b)
                others = set(range(len(program.functions))) - {index}
                steps = [
                    side.run(program, stop_after=shared, skip=others).functions[index]
                    for side in (self.ours, self.table)
                ]
            if by_poison_alone(*steps, self.table.lab.llvm.major):
                self.traced.append(name)
            else:
                self.faults.append(describe(name, ours, table))

    def _pairs(self, program, label):
        ours, our_failures = self.ours.survey(program, stop_after=MAX_FIRINGS)
        table, table_failures = self.table.survey(program, stop_after=MAX_FIRINGS)
        for index, pair in enumerate(zip(ours.functions, table.functions, strict=True)):
            name = f"{label}: {pair[0].name}"
            failures = our_failures.get(index), table_failures.get(index)
            if not any(failures):
                yield index, name, *pair
            elif all(failures) and len({(f.code, f.rules) for f in failures}) == 1:
                self.failed.append(f"{label}: {failures[0].message}")
            else:
                self.faults.append(f"{name}\ngicomb: {failures[0]}\nllvm-tblgen: {failures[1]}")

    def check(self):
        assert not self.faults, f"{len(self.faults)} differ\n" + "\n\n".join(self.faults[:5])


def by_poison_alone(ours, table, release):
    """Whether two rewrites differ, and only in poison flags that gicomb does not hand on."""
    if ours.after == table.after or not _alike(ours, table):
        return False
    # Before LLVM 21 the root's flags replace the rule's own, so either side may have more.
    return release < 21 or all(
        set(a.split()).intersection(POISON_FLAGS) <= set(b.split())
        for a, b in zip(ours.after.split("\n"), table.after.split("\n"), strict=True)
    )


def _alike(ours, table):
    return without_poison_flags(ours.after) == without_poison_flags(table.after)


def describe(name, ours, table):
    """How two rewrites of one function differ."""
    lines = [name]
    for a, b in (table.firings, ours.firings), (table.after.split("\n"), ours.after.split("\n")):
        lines += list(unified_diff(a, b, "llvm-tblgen", "gicomb", lineterm=""))[:40]
    return "\n".join([*lines, "from:", *ours.before.split("\n")[:60]])
