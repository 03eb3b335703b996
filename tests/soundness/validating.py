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
    def __init__(self, runner, llvm):
        _, program = runner.llc.with_target()
        module = read_module(SourceFile("empty.mir", program.text))
        target = open_rules(runner.source, llvm=llvm.prefix).target
        self.environment = Environment.of(module, FLAGS, target, _QUERY_SECONDS)
        self.seen, self.spent = Counter(), Counter()

    def check(self, trial, rewrite):
        """Gives the result, or None if the trial's rules have used up their allowance."""
        if self.seen[trial.rules] >= _INPUTS or self.spent[trial.rules] >= _SECONDS:
            return None
        start, properties = time.process_time(), dict.fromkeys(trial.input.properties, "true")
        before = read_body(rewrite.before, self.environment.layout, properties)
        after = read_body(rewrite.after, self.environment.layout, properties)
        result = check_refinement(before, after, self.environment)
        self.seen[trial.rules] += 1
        self.spent[trial.rules] += time.process_time() - start
        return result
