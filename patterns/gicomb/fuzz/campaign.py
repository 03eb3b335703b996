"""Tests rules in rounds. Each round orders the most inputs for the rules that have fired least."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from random import Random
from typing import Literal, NamedTuple

from gicomb.fuzz.batch import Batch, Crash, Finding, Tally, run_batch
from gicomb.fuzz.blame import Blame
from gicomb.fuzz.faults import Fault, distinct_faults
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.orders import Generator, Input, Order
from gicomb.fuzz.palette import Style
from gicomb.host import Llc, RuleFailure, StockPass
from gicomb.mir.printer import print_body
from gicomb.rules.rule import Rule
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import Miscompile
from gicomb.workers import parallel_map

Verdict = Literal["tested", "refuted", "failed", "unsupported", "timeout", "unfired"]

_ROUNDS = 12
_BATCH = 250
_INPUTS_PER_FIRING = 20
"""A rule is given up on after this many inputs for each firing that was asked for."""
_LEAST_PATIENCE = 3000
"""A rule gets at least this many inputs before that, or 100 for each firing if that is fewer."""
_SPARE = 2
"""A round aims at this many firings for each check, so that it can check the least usual."""
_STRAY_CHECKS = 4
"""If a rule seldom fires on its own inputs, each batch checks this many of its firings on the
inputs of other rules."""
_MOST_CRASHES = 3
"""A rule is only run alone once the combiner has failed on this many of its inputs, or has run a
quarter of those that the rule may get."""
_ANY_STYLES: list[Style] = ["any", "any", "any", "any", "narrow", "wide", "native", "legalized"]
_TARGET_STYLES: list[Style] = [
    "any",
    "any",
    "wide",
    "native",
    "native",
    "vector",
    "vector",
    "vector",
]
"""The rules of a target's own pass are mostly about the types of its registers."""
_TRIVIAL = "what it rewrote was always undefined, poison or unused, so any new code would pass"


class Tested(NamedTuple):
    """The verdict on one rule."""

    rule: str
    place: str
    verdict: Verdict
    inputs: int
    fired: int
    checked: int
    """The firings that were proved right, and could have been wrong."""
    trivial: int
    """The firings that were right whatever the rule built."""
    undecided: int
    reason: str = ""
    faults: Sequence[Fault] = ()


def default_firings(rules: int) -> int:
    """A few rules can be tested in depth in the time that many take to be tested at all."""
    return max(30, min(400, 8000 // max(rules, 1)))


def run_campaign(
    rules: Sequence[Rule],
    chosen: Sequence[Rule],
    vocabulary: Vocabulary,
    llc: Llc,
    environment: Environment,
    *,
    helpers: str = "",
    firings: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Tested]:
    """Generates inputs for the `chosen` rules, and runs each alone and with all the `rules`.

    `helpers` is C++ that the rules call. Any other rule that goes wrong is reported too.
    """
    is_own_pass = isinstance(llc.plugin, StockPass)
    generator = Generator(chosen, helpers, vocabulary, rules if is_own_pass else ())
    firings = firings or default_firings(len(chosen))
    campaign = _Campaign(rules, generator, Blame(rules, llc, environment), firings, is_own_pass)
    with parallel_map(jobs, len(chosen)) as run:
        for number in range(_ROUNDS):
            batches = campaign.batches(number, Random(f"{seed}/{number}"))
            for tallies in run(partial(run_batch, llc, environment), batches):
                campaign.add(tallies)
                if progress:
                    progress(sum(not campaign.needs_more(n) for n in generator.shapes), len(chosen))
    asked = {rule.name for rule in chosen}
    findings = {name: t.findings for name, t in campaign.tallies.items() if t.findings}
    with parallel_map(jobs, len(findings)) as run:
        reduced = run(partial(distinct_faults, llc, environment), findings.items())
        faults = dict(zip(findings, reduced, strict=True))
    names = (rule.name for rule in rules if rule.name in asked or rule.name in faults)
    return [campaign.result(name, faults.get(name, ())) for name in names]


class _Campaign:
    def __init__(
        self,
        rules: Sequence[Rule],
        generator: Generator,
        blame: Blame,
        firings: int,
        is_own_pass: bool,
    ) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self.generator, self.blame, self.firings = generator, blame, firings
        self.is_own_pass = is_own_pass
        """Whether llc's earlier passes, and not the styles, make inputs legal and give banks."""
        self.patience = max(firings * _INPUTS_PER_FIRING, min(_LEAST_PATIENCE, firings * 100))
        self.most_slow = 4 + firings // 40
        self.most_crashes = 6 + firings // 20
        self.tallies = {name: Tally() for name in self.rules}

    def add(self, tallies: Mapping[str, Tally]) -> None:
        for name, tally in tallies.items():
            self.tallies[name].add(tally)
            for crash in tally.crashes:
                self.tallies[self.blame.rule(crash, name)].findings.append(Finding(crash, False))

    def _failures(self, name: str) -> list[RuleFailure]:
        found = (finding.found for finding in self.tallies[name].findings)
        return [each.failure for each in found if isinstance(each, Crash)]

    def _hangs(self, name: str) -> bool:
        return any(failure.code == "llc-timeout" for failure in self._failures(name))

    def needs_more(self, name: str) -> bool:
        """A rule that has gone wrong is tested further, since it may have other faults."""
        tally = self.tallies[name]
        is_hopeless = (tally.inputs and not tally.valid) or tally.slow >= self.most_slow
        is_done = tally.own >= self.firings or tally.inputs >= self.patience
        is_done |= tally.trivial >= self.firings and not tally.verdicts
        crashes = sum(is_alone and isinstance(found, Crash) for found, is_alone in tally.findings)
        return not (is_done or is_hopeless or crashes >= self.most_crashes or self._hangs(name))

    def batches(self, number: int, random: Random) -> Iterator[Batch]:
        """Plans a whole round at once, and then generates its batches as they are asked for."""
        strays = {
            name: _STRAY_CHECKS
            for name, tally in self.tallies.items()
            if name in self.generator.shapes
            if number and tally.hits < self.firings / 4
            if tally.verdicts.total() + tally.trivial < self.firings and not tally.slow
        }
        hanging = frozenset(filter(self._hangs, self.rules))
        isolated = frozenset(
            name
            for name, tally in self.tallies.items()
            if len(tally.crashes) >= _MOST_CRASHES or tally.inputs >= self.patience / 4
        )
        plans: list[tuple[list[Order], Random]] = []
        orders: list[Order] = []
        names = [name for name in self.generator.shapes if self.needs_more(name)]
        for name in names:
            orders.append(self._order(name, number, random))
            if sum(order.inputs for order in orders) >= _BATCH or name == names[-1]:
                plans.append((orders, Random(str(random.random()))))
                orders = []
        for orders, own in plans:
            checks = Counter(strays) + Counter({order.rule: order.checks for order in orders})
            seen = {order.rule: self.tallies[order.rule].features for order in orders}
            yield Batch(self._inputs(orders, own), checks, hanging, isolated, seen)

    def _inputs(self, orders: Sequence[Order], random: Random) -> list[Input]:
        inputs: dict[object, Input] = {}
        for order in orders:
            tally = self.tallies[order.rule]
            tally.inputs += order.inputs
            for _ in range(order.inputs):
                if new := self.generator.make(order, f"f{len(inputs)}", random):
                    key = order.rule, print_body(new.function), *new.function.properties
                    tally.valid += inputs.setdefault(key, new) is not new
        return list(inputs.values())

    def _order(self, name: str, number: int, random: Random) -> Order:
        """The checks are spread over rounds, so that later inputs can vary earlier ones."""
        tally = self.tallies[name]
        checks = min(ceil(self.firings - tally.own), max(8, self.firings // 4))
        rate = (tally.hits + 1) / (tally.inputs + 2)
        if tally.seeds:  # Variations of an input that fired are likelier to fire than the average.
            rate = max(rate, min(0.15, 3 * rate))
        count = min(round(_SPARE * checks / rate), 2 * _BATCH, self.patience - tally.inputs)
        seeds = random.sample(tally.seeds, min(len(tally.seeds), 30))
        styles = [*(_TARGET_STYLES if self.is_own_pass else _ANY_STYLES)]
        if tally.slow:
            styles = ["narrow" if n else "any" for n in range(8)]
            seeds = [seed._replace(style="narrow") for seed in seeds]
        elif number and not tally.fired and not self.is_own_pass:
            styles += ["native", "native", "legalized", "legalized"]
        if self.generator.wants_banks(name) and not self.is_own_pass:
            styles += ["selected"] * (len(styles) // 2)
        return Order(name, count, checks, seeds, 0.6 if rate > 0.2 else 0.25, styles)

    def result(self, name: str, faults: Sequence[Fault]) -> Tested:
        tally, place = self.tallies[name], str(self.rules[name].record.span)
        counts = tally.inputs, tally.fired, tally.verdicts["proved"], tally.trivial, tally.undecided
        if not faults:
            verdict, reason = verdict_without_faults(tally)
            return Tested(name, place, verdict, *counts, reason)
        verdict = "refuted" if isinstance(faults[0].shown, Miscompile) else "failed"
        return Tested(name, place, verdict, *counts, faults=faults)


def verdict_without_faults(tally: Tally) -> tuple[Verdict, str]:
    """Gives the verdict on a rule that never went wrong, and the reason if it is not `tested`."""
    if tally.suspicions:
        return "unsupported", tally.suspicions[0]
    if tally.verdicts["proved"] > tally.undecided:
        return "tested", ""
    if not tally.fired:
        return "unfired", "" if tally.valid else "no valid input has its pattern"
    if tally.verdicts["timeout"] > tally.verdicts["unsupported"]:
        return "timeout", "too few were decided in time"
    reason = _TRIVIAL if tally.trivial else "it fired only after many other rules"
    return "unsupported", max(tally.reasons, key=tally.reasons.__getitem__, default=reason)
