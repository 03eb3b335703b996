"""Generates some inputs, runs them in one llc, and checks each firing by itself."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import attrs

from gicomb.fuzz.draws import forget_some
from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import Style
from gicomb.matcher.candidate import Candidate
from gicomb.mir.function import Function
from gicomb.mir.printer import print_body
from gicomb.validate.environment import Setting
from gicomb.validate.firings import Bodies, Combiner, Failure, Loaded, Rewrite, load_valid, steps
from gicomb.validate.reduce_input import Miscompile
from gicomb.validate.refinement import check

_MOST_FIRINGS = 5
"""Of each input that are checked. Each takes one more run of llc."""
_MOST_SLOW = 2
_MOST_SEEDS = 12


class Shape(NamedTuple):
    """What inputs for one rule are made from."""

    candidates: Sequence[Candidate]
    hints: Hints


class Seed(NamedTuple):
    """How to make an input again."""

    rule: str
    candidate: int
    choices: Mapping[str, float]
    style: Style


class Order(NamedTuple):
    """Asks for inputs on which a rule may fire."""

    rule: str
    inputs: int
    checks: int
    """The most of its firings to check."""
    seeds: Sequence[Seed]
    """Inputs on which it has."""
    fresh: float
    """The share that owe nothing to a seed."""
    styles: Sequence[Style]
    """To pick from, for each of those."""


class Batch(NamedTuple):
    seed: str
    orders: Sequence[Order]
    wanted: frozenset[str]
    """Rules to check even where the input was made for another."""
    hanging: frozenset[str]
    """Rules to turn off, since each input that they met would take the whole time limit."""


class Crash(NamedTuple):
    """Any way for llc not to finish with valid MIR."""

    function: Function
    failure: Failure


@attrs.define
class Tally:
    """What was seen of one rule."""

    inputs: int = 0
    """Made for it."""
    invalid: int = 0
    """Of those, how many could not be made, or were refused by llc."""
    fired: int = 0
    own: int = 0
    """Firings on its own inputs that a check was tried on."""
    slow: int = 0
    """Checks that took much of a query's time, or more."""
    verdicts: Counter[str] = attrs.Factory(Counter)
    reasons: Counter[str] = attrs.Factory(Counter)
    suspicions: list[str] = attrs.Factory(list)
    """The reasons that no number of right firings makes up for."""
    seeds: list[Seed] = attrs.Factory(list)
    miscompiles: list[Miscompile] = attrs.Factory(list)
    crashes: list[Crash] = attrs.Factory(list)
    """On its inputs. The rule at fault may be another."""

    def add(self, other: "Tally") -> None:
        for name in attrs.fields_dict(Tally):
            setattr(self, name, getattr(self, name) + getattr(other, name))


class Bench(NamedTuple):
    shapes: Mapping[str, Shape]
    vocabulary: Vocabulary
    combiner: Combiner
    setting: Setting


class _Input(NamedTuple):
    rule: str
    function: Function
    seed: Seed


def run_batch(bench: Bench, batch: Batch) -> dict[str, Tally]:
    run = _Run(bench, batch)
    inputs = run.generate()
    if inputs:
        functions = [each.function for each in inputs]
        for loaded, part in load_valid(
            bench.combiner.without(batch.hanging), functions, bench.setting
        ):
            run.test(loaded, inputs[part.start : part.stop])
    return run.tallies


class _Run:
    def __init__(self, bench: Bench, batch: Batch) -> None:
        self.bench, self.batch = bench, batch
        self.tallies: dict[str, Tally] = {}
        self.allowed = Counter(dict.fromkeys(batch.wanted, 4))
        self.allowed.update({order.rule: order.checks for order in batch.orders})
        self.bodies = Bodies(bench.setting)

    def tally(self, rule: str) -> Tally:
        return self.tallies.setdefault(rule, Tally())

    def generate(self) -> list[_Input]:
        random, bench = Random(self.batch.seed), self.bench
        inputs: dict[object, _Input] = {}
        for order in self.batch.orders:
            tally = self.tally(order.rule)
            tally.inputs += order.inputs
            tally.invalid += order.inputs  # Until llc has taken them.
            for _ in range(order.inputs):
                if order.seeds and random.random() > order.fresh:
                    seed = random.choice(order.seeds)
                    seed = seed._replace(choices=forget_some(seed.choices, random))
                else:
                    which = random.randrange(len(bench.shapes[order.rule].candidates))
                    seed = Seed(order.rule, which, {}, random.choice(order.styles))
                candidates, hints = bench.shapes[seed.rule]
                name, candidate = f"f{len(inputs)}", candidates[seed.candidate]
                made = generate(
                    name, candidate, bench.vocabulary, hints, random, seed.choices, seed.style
                )
                if made:
                    new = _Input(order.rule, made.function, seed._replace(choices=made.choices))
                    key = print_body(made.function), seed.style == "legalized"
                    tally.invalid -= inputs.setdefault(key, new) is not new
        return list(inputs.values())

    def test(self, loaded: Loaded, inputs: Sequence[_Input]) -> None:
        for each in inputs:
            self.tally(each.rule).invalid -= 1
        rewrites = self._survive(loaded, inputs)
        own: list[tuple[int, int]] = []
        others: list[tuple[int, int]] = []
        for index, (each, rewrite) in enumerate(zip(inputs, rewrites, strict=False)):
            for position, rule in enumerate(rewrite.firings):
                tally = self.tally(rule)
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

        for index, rule, *states in steps(loaded, rewrites, wanted):
            tally, given = self.tally(rule), inputs[index].function
            if tally.miscompiles or tally.slow >= _MOST_SLOW:
                continue
            before, after = (self.bodies.read("f", str(body), given.properties) for body in states)
            start = time.process_time()
            result = check(before, after, self.bench.setting)
            tally.slow += time.process_time() - start > self.bench.setting.seconds / 2
            tally.own += rule == inputs[index].rule
            tally.verdicts[result.verdict] += 1
            if result.counterexample:
                tally.miscompiles.append(Miscompile(rule, before, after, result.counterexample))
            elif result.verdict == "unsupported":
                tally.reasons[result.reason] += 1
                tally.suspicions += [result.reason] * result.is_suspect

    def _survive(self, loaded: Loaded, inputs: Sequence[_Input]) -> Sequence[Rewrite]:
        """Goes on past each failure. Inputs for one rule tend to fail alike, so few are let to."""
        only, hangs = set(range(len(inputs))), 0
        while isinstance(done := loaded.run(only), Failure):
            if done.function not in only:
                return ()
            rule, function, _ = inputs[done.function]
            only.remove(done.function)
            if done.code == "llc-timeout":  # The limit was for all the functions together.
                again = loaded.run([done.function])
                if not isinstance(again, Failure):
                    continue
                done = again
            crashes = self.tally(rule).crashes
            crashes.append(Crash(function, done))
            if len(crashes) > 1 or done.code == "llc-timeout":
                only -= {i for i in only if i > done.function and inputs[i].rule == rule}
            hangs += done.code == "llc-timeout"
            if hangs > 1:
                only = {i for i in only if i < done.function}
        return done
