"""Runs the real matchers of many rules in llc, with the machine verifier on."""

from pathlib import Path
from typing import NamedTuple

import gicomb
from gicomb import host
from tests.soundness.inputs import Input
from tests.soundness.tablegen import rule_file

FLAGS = ("-mtriple=aarch64",)
MOST_FIRINGS = 8
"""Rules that fire this often in one function are taken to loop, and are stopped."""
_AT_A_TIME = 200
_MOST_FAILURES = 4
"""Each failure costs several runs of llc, so the rest of a batch is dropped after this many."""


class Trial(NamedTuple):
    rules: tuple
    """The names of the rules that are on. After `all`, they are those that are off."""
    input: Input


class Runner:
    def __init__(self, subjects, llvm, folder, counts):
        self.path, self.counts = folder / "inputs.mir", counts
        self.source = folder / "proved.td"
        self.source.write_text(rule_file(each.text for each in subjects))
        [matcher] = gicomb.compile(self.source, llvm=llvm.prefix).matchers
        helpers = [Path(__file__).with_name("rules_by_function.h")]
        self.plugin = host.build_plugin(matcher, llvm, folder, helpers=helpers)
        self.llc = host.Llc(self.plugin, FLAGS, host.Settings())

    def run(self, trials, most_firings=MOST_FIRINGS):
        """Gives each trial in which a rule fired, with its `Rewrite` or its `RuleFailure`."""
        # Each stage of the pipeline has its own batches, so a fault in one drops no other's inputs.
        for properties in sorted({trial.input.properties for trial in trials}):
            alike = [trial for trial in trials if trial.input.properties == properties]
            for start in range(0, len(alike), _AT_A_TIME):
                yield from self._run(alike[start : start + _AT_A_TIME], most_firings)

    def _run(self, trials, most_firings):
        names = [".".join([f"f{n}", *trial.rules]) for n, trial in enumerate(trials)]
        self.path.write_text("".join(map(Input.document, (each.input for each in trials), names)))
        try:
            program = host.read_program(self.plugin, self.path, FLAGS)
        except host.ProgramError:
            if half := len(trials) // 2:
                yield from self._run(trials[:half], most_firings)
                yield from self._run(trials[half:], most_firings)
            else:
                self.counts["invalid inputs"] += 1
            return
        left = set(range(len(trials)))
        while isinstance(done := self.llc.run(program, left, most_firings), host.RuleFailure):
            left.remove(done.function)
            yield trials[done.function], done
            if len(trials) - len(left) >= _MOST_FAILURES:
                self.counts["dropped inputs"] += sum(index > done.function for index in left)
                left = {index for index in left if index < done.function}
        yield from ((trial, each) for trial, each in zip(trials, done, strict=True) if each.firings)
