"""The prover of `try --verify`, as a judge. It is the slowest, so each rule has an allowance."""

import time
from collections import Counter

from gicomb.mir.reader import read_body, read_module
from gicomb.rules.load import open_rules
from gicomb.source.files import SourceFile
from gicomb.validate.environment import Environment
from gicomb.validate.refinement import check_refinement
from tests.soundness.running import FLAGS

_INPUTS, _SECONDS = 4, 0.25
"""Checks of a rule or a pair end after this many inputs, or once they have taken this long."""
_QUERY_SECONDS = 0.2


class Validator:
    def __init__(self, runner, llvm, query_seconds=_QUERY_SECONDS):
        _, program = runner.llc.with_target()
        module = read_module(SourceFile("empty.mir", program.text))
        target = open_rules(runner.source, llvm=llvm.prefix).target
        self.environment = Environment.of(module, FLAGS, target, query_seconds)
        self.seen, self.spent = Counter(), Counter()

    def check(self, trial, rewrite):
        """Gives the result, or None if the trial's rules have used up their allowance."""
        if self.seen[trial.rules] >= _INPUTS or self.spent[trial.rules] >= _SECONDS:
            return None
        start = time.process_time()
        result = self.prove(trial.input, rewrite)
        self.seen[trial.rules] += 1
        self.spent[trial.rules] += time.process_time() - start
        return result

    def prove(self, given, rewrite):
        layout, properties = self.environment.layout, dict.fromkeys(given.properties, "true")
        before, after = (read_body(t, layout, properties) for t in (rewrite.before, rewrite.after))
        return check_refinement(before, after, self.environment)
