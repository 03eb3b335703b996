"""Runs a batch of generated inputs in one llc, and checks each firing by itself."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from gicomb.fuzz.orders import Input, Seed
from gicomb.host import Llc, Program, Rewrite, RuleFailure
from gicomb.mir.function import Function
from gicomb.mir.reader import read_body
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import Miscompile
from gicomb.validate.refinement import check_refinement

_MOST_FIRINGS = 5
"""Only this many firings on one input are checked, since each takes one more run of llc."""
_MOST_SLOW = 2
_MOST_SEEDS = 12


class Batch(NamedTuple):
    inputs: Sequence[Input]
    checks: Mapping[str, int]
    """The most firings of each rule to check."""
    hanging: frozenset[str]
    """These rules are turned off, since each input that they met would take the whole limit."""


class Crash(NamedTuple):
    """An input on which llc did not finish with valid MIR."""

    function: Function
    failure: RuleFailure


@attrs.define
class Tally:
    """The counts and findings for one rule."""

    inputs: int = 0
    """The inputs that were ordered for the rule."""
    valid: int = 0
    """The inputs that llc accepted, and those that repeated another input."""
    fired: int = 0
    own: int = 0
    """The firings on the rule's own inputs that a check was tried on."""
    slow: int = 0
    """The checks that took over half of a query's time limit."""
    verdicts: Counter[str] = attrs.Factory(Counter)
    reasons: Counter[str] = attrs.Factory(Counter)
    """Why firings were `unsupported`."""
    suspicions: list[str] = attrs.Factory(list)
    """The reasons that keep the rule from being `tested`, however many firings are proved."""
    seeds: list[Seed] = attrs.Factory(list)
    miscompiles: list[Miscompile] = attrs.Factory(list)
    crashes: list[Crash] = attrs.Factory(list)
    """The crashes on the rule's inputs. The rule at fault may be another."""

    def add(self, other: "Tally") -> None:
        for name in attrs.fields_dict(Tally):
            setattr(self, name, getattr(self, name) + getattr(other, name))


def run_batch(llc: Llc, environment: Environment, batch: Batch) -> dict[str, Tally]:
    """Gives what the batch showed of each rule. This runs in a worker process."""
    run = _Run(llc.without(batch.hanging), environment, batch)
    functions = [each.function for each in batch.inputs]
    for program, part in run.llc.read_valid(functions, environment.triple):
        run.test(program, batch.inputs[part])
    return run.tallies


class _Run:
    def __init__(self, llc: Llc, environment: Environment, batch: Batch) -> None:
        self.llc, self.environment = llc, environment
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.allowed = Counter(batch.checks)
        self.layout = environment.layout

    def test(self, program: Program, inputs: Sequence[Input]) -> None:
        for each in inputs:
            self.tallies[each.rule].valid += 1
        rewrites = self._survive(program, inputs)
        own: list[tuple[int, int]] = []
        others: list[tuple[int, int]] = []
        for index, (each, rewrite) in enumerate(zip(inputs, rewrites, strict=False)):
            for position, rule in enumerate(rewrite.firings):
                tally = self.tallies[rule]
                tally.fired += 1
                if position < _MOST_FIRINGS and rule not in rewrite.firings[:position]:
                    (own if rule == each.rule else others).append((index, position))
                    if len(tally.seeds) < (_MOST_SEEDS if rule == each.rule else 2):
                        tally.seeds.append(each.seed)
        wanted = []
        for index, position in own + others:
            rule = rewrites[index].firings[position]
            if self.allowed[rule] > 0:
                self.allowed[rule] -= 1
                wanted.append((index, position))

        for index, rule, bodies in self.llc.replay(program, rewrites, wanted):
            tally, given = self.tallies[rule], inputs[index].function
            if tally.miscompiles or tally.slow >= _MOST_SLOW:
                continue
            before, after = (read_body(body, self.layout, given.properties) for body in bodies)
            start = time.process_time()
            result = check_refinement(before, after, self.environment)
            tally.slow += time.process_time() - start > self.environment.seconds / 2
            tally.own += rule == inputs[index].rule
            tally.verdicts[result.verdict] += 1
            if result.counterexample:
                tally.miscompiles.append(Miscompile(rule, before, after, result.counterexample))
            elif result.verdict == "unsupported":
                tally.reasons[result.reason] += 1
                tally.suspicions += [result.reason] * result.is_suspect

    def _survive(self, program: Program, inputs: Sequence[Input]) -> Sequence[Rewrite]:
        """Runs the inputs again without each one that fails, and records the failures.

        Inputs for one rule tend to fail alike, so the rest are skipped after two failures.
        """
        only, hangs = set(range(len(inputs))), 0
        while isinstance(done := self.llc.run(program, only), RuleFailure):
            if done.function not in only:
                return ()
            rule, function, _ = inputs[done.function]
            only.remove(done.function)
            if done.code == "llc-timeout":  # The limit was for all the functions together.
                again = self.llc.run(program, [done.function])
                if not isinstance(again, RuleFailure):
                    continue
                done = again
            crashes = self.tallies[rule].crashes
            crashes.append(Crash(function, done))
            if len(crashes) > 1 or done.code == "llc-timeout":
                only -= {i for i in only if i > done.function and inputs[i].rule == rule}
            hangs += done.code == "llc-timeout"
            if hangs > 1:
                only = {i for i in only if i < done.function}
        return done
