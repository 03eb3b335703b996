"""Runs LLVM's own MIR tests on mutants of its rules, in a plugin that has all of `all_combines`.

The plugin lacks each target's own rules, and the tests may be of another release, so their `CHECK`
lines cannot be used. A mutant counts as killed if any function comes out otherwise than with the
real rule. No `CHECK` lines could kill more.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gicomb import host
from gicomb.export.mir_test.runs import are_alike
from gicomb.host.process import QUICK_CRASHES, execute
from gicomb.host.program import read_mir
from gicomb.host.runner import disabling
from gicomb.host.stock_pass import needed_opcodes
from gicomb.mir.split import MirText, split_functions, triple_of
from tests.support.mir_tests import settings_of

_STEPS = 6
"""The opcodes of a function are also collected after each of this many firings."""
_NEEDS_IR = re.compile(r"@|%ir|!\d|bb\.\d+\.|name: +\w.*\n.*\btype:|\{ id: \d+, name: [^']")


class Pool(NamedTuple):
    """Functions that run with the same flags, and what the real rules do to them."""

    text_with: Callable[[list[str]], str]
    """This gives a file that has at least the named functions."""
    flags: tuple[str, ...]
    settings: host.Settings
    results: dict[str, host.Rewrite]
    words: dict[str, frozenset[str]]


def combiner_tests(folders):
    """Each test that runs a combiner, once, with the pass and the flags of its first such line."""
    seen = set()
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.mir")):
        text = path.read_text("utf-8", "replace")
        run = re.search(r"(?m)^# *RUN:.*-run-pass[= ]([\w-]+-combiner)\b.*", text)
        if run and text not in seen:
            seen.add(text)
            flags = re.findall(r"-(mtriple|march|mcpu|mattr)[= ](\S+)", run[0])
            yield path, run[1], tuple(f"-{option}={value}" for option, value in flags)


class LlvmTests:
    def __init__(self, plugin, rules, mutants, folders):
        """`plugin` has the `rules`. `mutants` are the names of some of them."""
        self._plugin = plugin
        self._numbers = {name: number for number, name in enumerate(plugin.rule_names)}
        self._mutants = {self._numbers[name] for name in mutants}
        self._needs = [needed_opcodes(rule, plugin.llvm.major) for rule in rules]
        self.pools, self.files, self.unread = [], 0, 0
        shared = defaultdict(list)
        for path, name, flags in combiner_tests(folders):
            try:
                program = host.read_program(plugin, path, flags)
            except host.HostError:
                self.unread += 1
                continue
            self.files += 1
            if "<0x" in program.text:  # llc cannot read the debug information that it printed.
                self._add(path.read_text("utf-8"), name, flags, can_be_cut=False)
                continue
            # Functions that refer to no IR share a file, so that a mutant needs few runs of llc.
            target = re.sub(r"-.*", "", triple_of(program.text)).replace("arm64", "aarch64")
            key = name, (f"-mtriple={target}", *(f for f in flags if f[:4] in ("-mcp", "-mat")))
            tied = [f.name for f in program.functions if _NEEDS_IR.search(f.document)]
            for function in (f for f in program.functions if f.name not in tied):
                renamed = f"name: f{len(shared[key])}"
                shared[key].append(re.sub(r"(?m)^name:.*", renamed, function.document, count=1))
            if tied:
                self._add(MirText(program.text).only(tied), name, flags)
        for (name, flags), documents in shared.items():
            self._add("".join(documents), name, flags)

    @property
    def functions(self):
        return sum(len(pool.results) for pool in self.pools)

    def fires(self, rule):
        return any(rule in each.firings for pool in self.pools for each in pool.results.values())

    def _add(self, text, name, flags, can_be_cut=True):
        plugin = self._plugin
        settings = settings_of(name, plugin.llvm, 600)
        real = [*flags, "-x=mir", *disabling(plugin, self._mutants)]
        program = read_mir(plugin, Path("-"), name, real, text)
        outcome = host.survey(plugin, program, settings)
        failed = {failure.function for failure in outcome.failures}
        results = {f.name: f for index, f in enumerate(outcome.functions) if index not in failed}
        bodies = {name: f.before + f.after for name, f in results.items()}
        for step in range(1, _STEPS + 1):
            done = {n for n, f in enumerate(outcome.functions) if len(f.firings) <= step}
            if len(done) < len(outcome.functions):
                with suppress(host.RuleFailure):
                    partly = settings._replace(stop_after=step, skip=done)
                    for function in host.survey(plugin, program, partly).functions:
                        bodies[function.name] = bodies.get(function.name, "") + function.after
        words = {name: frozenset(re.findall(r"\b[A-Z]\w+", bodies[name])) for name in results}
        source = MirText(program.text).only if can_be_cut else lambda _: text
        self.pools.append(Pool(source, flags, settings, results, words))

    def kill(self, mutant):
        """Tries the functions in which the real rule fires, then those that suit the mutant."""
        number = self._numbers[mutant.name]
        off = self._mutants - {number} | {self._numbers[mutant.rule]}
        for has_fired in True, False:
            for pool in self.pools:
                names = [
                    name
                    for name, result in pool.results.items()
                    if (mutant.rule in result.firings) == has_fired
                    and (has_fired or any(map(pool.words[name].issuperset, self._needs[number])))
                ]
                if names and self._differs(pool, names, off):
                    return True
        return False

    def _differs(self, pool, names, off):
        plugin = self._plugin
        command = [*plugin.llc, *pool.flags, *disabling(plugin, off), "-x=mir", "-o", "-"]
        command += [f"-run-pass={plugin.pass_name}", "-verify-machineinstrs"]
        environment = pool.settings.environment | QUICK_CRASHES
        done = execute(command, stdin=pool.text_with(names), environment=environment, timeout=60)
        after = {function.name: function.body for function in split_functions(done.stdout)}
        return bool(done.status) or not all(
            are_alike(pool.results[name].after, after[name]) for name in names
        )

    def passes_unchanged(self):
        """Whether the real rules pass when they are run as a mutant is."""
        pools = (pool for pool in self.pools if pool.results)
        return not any(self._differs(pool, [*pool.results], self._mutants) for pool in pools)
