"""The `combines` measure of miscompiles.py: whether the rules of `gicomb_combines` can be trusted.

proofs   the verdicts of `gicomb verify` on the group's own rules
runs     those of `verify --run`, on AArch64 and, for rules that ask the target, on others
faults   what the group does on the inputs that show faults in the rules of LLVM's that it replaces
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import attrs

import gicomb
from gicomb import host
from gicomb.matcher.checks import Condition
from gicomb.matcher.lower import lower
from gicomb.matcher.reads import parts_of
from gicomb.mir.builder import standalone
from gicomb.mir.reader import read_module
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.load import open_rules, read_combiners
from gicomb.source.files import SourceFile
from tests.support.matchers import ALL_COMBINES, GICOMB_COMBINES, rule_file
from tests.support.mir import AARCH64
from tests.support.verdicts import verdicts_on

PARTS = ("proofs", "runs", "faults")
OTHER_TARGETS = {"amdgcn": ["--llc-flag=-mcpu=gfx1030"], "riscv64": ["--llc-flag=-mattr=+m,+zbb"]}


class Group:
    def __init__(self, lab, args):
        self.lab, self.args = lab, args
        self.path = lab.file("new.td", GICOMB_COMBINES)
        self.old_path = lab.file("old.td", rule_file(ALL_COMBINES))
        self.book = open_rules(self.path, llvm=lab.llvm.prefix)
        [new] = read_combiners(self.book, ["C"])
        [old] = read_combiners(open_rules(self.old_path, llvm=lab.llvm.prefix), ["C"])
        package, listed = Path(gicomb.__file__).parent, {rule.name for rule in new.rules}
        self.own = [r for r in new.rules if Path(r.record.span.file.path).is_relative_to(package)]
        self.replaced = [rule.name for rule in old.rules if rule.name not in listed]

    def verify(self, path, names, *options):
        """Gives the results of `gicomb verify` on those of `names` that were asked for."""
        args = self.args
        if not (names := [name for name in names if not args.rules or name in args.rules]):
            return []
        command = [sys.executable, "-m", "gicomb", "verify", path, "--llvm", self.lab.llvm.prefix]
        command += ["--format=json", *options, *(f"--rule={name}" for name in names)]
        command += [f"-j{args.jobs}"] * bool(args.jobs)
        command += [f"--firings={args.firings}"] * bool(args.firings and "--run" in options)
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout)

    def proofs(self):
        results = self.verify(self.path, [rule.name for rule in self.own])
        for result in results:
            if result["verdict"] != "proved":
                print(result["verdict"], result["rule"], result["reason"] or "")
        print(f"verify, on {len(results)} new rules: {tally(results)}", flush=True)

    def runs(self):
        own, asking = ([r.name for r in each] for each in (self.own, filter(asks_target, self.own)))
        fired = self.run_on("aarch64", own)
        for triple, options in OTHER_TARGETS.items():
            fired |= self.run_on(triple, asking, *options, "--firings=12")
        unfired = [n for n in own if n not in fired and n in (self.args.rules or own)]
        print(f"{len(unfired)} new rules fired on no target: {' '.join(unfired)}", flush=True)

    def run_on(self, triple, names, *options):
        """Prints the findings, in the group's own rules and in LLVM's. Gives those that fired."""
        results = self.verify(self.path, names, "--run", f"--triple={triple}", *options)
        own_names = {rule.name for rule in self.own}
        own = [result for result in results if result["rule"] in own_names]
        for result in own:
            if result["verdict"] != "tested":
                print(result["verdict"], result["rule"], result["reason"] or "")
            print("".join(fault["input"] for fault in result["faults"]), end="")
        fired, checked = (sum(result[key] for result in own) for key in ("fired", "checked"))
        faults = sum(len(result["faults"]) for result in own)
        kept = [result["rule"] for result in results if result["rule"] not in own_names]
        print(f"{triple}, {len(own)} new rules: {tally(own)}")
        print(f"  {fired:,} firings, {checked:,} of them proved, {faults} faults")
        print(f"  LLVM's rules that went wrong beside them: {' '.join(kept) or 'none'}", flush=True)
        return {result["rule"] for result in own if result["fired"]}

    def faults(self):
        results = self.verify(self.old_path, self.replaced, "--run")
        faulty = [each for each in results if each["faults"] and each["rule"] in self.replaced]
        print(f"{len(faulty)} of the replaced rules have faults: {tally(faulty)}")
        print(" ", *(result["rule"] for result in faulty))
        functions = [
            attrs.evolve(function, name=f"{result['rule']}_{number}")
            for result in faulty
            for number, fault in enumerate(result["faults"], 1)
            for function in read_module(SourceFile("fault.mir", fault["input"])).functions
        ]
        if functions:
            self.replay(functions)

    def replay(self, functions):
        """Runs the whole group, and then each new rule alone, since another may hide its fault."""
        llc = host.Llc(self.lab.gicomb(self.path).plugin, AARCH64, host.Settings(timeout=10))
        llc = llc._replace(settings=llc.settings.as_in_real_passes(self.lab.llvm))
        program, counts = llc.read(standalone(functions, "aarch64")), Counter()
        for rule in None, *(rule.name for rule in self.own):
            runner = llc.alone([rule]) if rule else llc
            for name, verdict in verdicts_on(runner, program, self.book.target).items():
                counts[bool(rule), verdict] += 1
                if verdict != "proved":
                    print(verdict, name, f"with {rule} alone" if rule else "in the group")
        for is_alone, title in enumerate(("the whole group", "single new rules")):
            found = {verdict: n for (alone, verdict), n in counts.items() if alone == is_alone}
            print(f"on their {len(functions)} inputs, where {title} fired: {found}", flush=True)


def asks_target(rule):
    parts = parts_of(tuple(check for each in lower(rule) for check in each.checks))
    return any(isinstance(part, Condition) and part.row.asks is Asks.TARGET for part in parts)


def tally(results):
    return dict(Counter(result["verdict"] for result in results))
