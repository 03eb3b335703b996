"""Tests rules in rounds. Each round orders the most inputs for the rules that have fired least."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from gicomb.fuzz.batch import Batch, Crash, Tally, run_batch
from gicomb.fuzz.blame import Blame
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.orders import Generator, Input, Order
from gicomb.fuzz.palette import Style
from gicomb.host import Llc, RuleFailure
from gicomb.mir.builder import standalone
from gicomb.mir.printer import print_body, print_module
from gicomb.rules.rule import Rule
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import Miscompile, reduce_failure, reduce_miscompile
from gicomb.workers import parallel_map

Verdict = Literal["tested", "refuted", "failed", "unsupported", "timeout", "unfired"]

_ROUNDS = 12
_BATCH = 250
_INPUTS_PER_FIRING = 20
"""A rule is given up on after this many inputs for each firing that was asked for."""
_LEAST_PATIENCE = 2500
_STRAY_CHECKS = 4
"""A batch checks this many firings of a rule even if no input was ordered for that rule."""


class Tested(NamedTuple):
    """The verdict on one rule."""

    rule: str
    place: str
    verdict: Verdict
    inputs: int
    fired: int
    checked: int
    """The firings that were proved right."""
    undecided: int
    reason: str = ""
    miscompile: Miscompile | None = None
    failure: RuleFailure | None = None
    file: str | None = None
    """MIR that shows the miscompile or the failure."""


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
    """Generates inputs for the `chosen` rules, and runs all the combiner's `rules` on them.

    `helpers` is C++ that the rules call. Any other rule that goes wrong is reported too.
    """
    generator = Generator(chosen, helpers, vocabulary)
    firings = firings or default_firings(len(chosen))
    campaign = _Campaign(rules, generator, Blame(rules, llc, environment), firings)
    with parallel_map(jobs, len(chosen)) as run:
        for number in range(_ROUNDS):
            batches = campaign.batches(number, Random(f"{seed}/{number}"))
            for tallies in run(partial(run_batch, llc, environment), batches):
                campaign.add(tallies)
                if progress:
                    progress(sum(not campaign.needs_more(n) for n in generator.shapes), len(chosen))
    asked = {rule.name for rule in chosen}
    names = [rule.name for rule in rules if rule.name in asked or campaign.finding(rule.name)]
    results = {name: campaign.result(name) for name in names}
    findings = [(results[name], found) for name in results if (found := campaign.finding(name))]
    with parallel_map(jobs, len(findings)) as run:
        reduced = run(partial(_reduced, llc, environment), findings)
        results |= {result.rule: result for result in reduced}
    return list(results.values())


def _reduced(llc: Llc, environment: Environment, item: tuple[Tested, Miscompile | Crash]) -> Tested:
    """Adds a finding, with its input reduced, to a result. This runs in a worker process."""
    result, found = item
    if isinstance(found, Miscompile):
        found = reduce_miscompile(found, llc, environment)
        file = found.file or print_module(standalone([found.before], environment.triple))
        return result._replace(miscompile=found._replace(file=file), file=file)
    function, failure = found
    if failure.code != "llc-timeout":
        function, failure = reduce_failure(function, failure, llc, environment)
    file = print_module(standalone([function], environment.triple))
    return result._replace(failure=failure, file=file)


class _Campaign:
    def __init__(
        self, rules: Sequence[Rule], generator: Generator, blame: Blame, firings: int
    ) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self.generator, self.blame, self.firings = generator, blame, firings
        self.patience = max(firings * _INPUTS_PER_FIRING, min(_LEAST_PATIENCE, firings * 50))
        self.most_slow = 4 + firings // 40
        self.tallies = {name: Tally() for name in self.rules}
        self.crashes: dict[str, Crash] = {}
        """The first crash that each rule is blamed for."""

    def add(self, tallies: Mapping[str, Tally]) -> None:
        for name, tally in tallies.items():
            self.tallies[name].add(tally)
            for crash in tally.crashes:
                self.crashes.setdefault(self.blame.rule(crash, name), crash)

    def finding(self, name: str) -> Miscompile | Crash | None:
        return next(iter(self.tallies[name].miscompiles), None) or self.crashes.get(name)

    def needs_more(self, name: str) -> bool:
        tally = self.tallies[name]
        is_hopeless = (tally.inputs and not tally.valid) or tally.slow >= self.most_slow
        is_done = tally.own >= self.firings or tally.inputs >= self.patience
        return not (is_done or is_hopeless or self.finding(name))

    def batches(self, number: int, random: Random) -> Iterator[Batch]:
        """Plans a whole round at once, and then generates its batches as they are asked for."""
        strays = {
            name: _STRAY_CHECKS
            for name, tally in self.tallies.items()
            if name in self.generator.shapes and not self.finding(name)
            if tally.verdicts.total() < self.firings and not tally.slow
        }
        hanging = frozenset(n for n, c in self.crashes.items() if c.failure.code == "llc-timeout")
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
            yield Batch(self._inputs(orders, own), checks, hanging)

    def _inputs(self, orders: Sequence[Order], random: Random) -> list[Input]:
        inputs: dict[object, Input] = {}
        for order in orders:
            tally = self.tallies[order.rule]
            tally.inputs += order.inputs
            for _ in range(order.inputs):
                if new := self.generator.make(order, f"f{len(inputs)}", random):
                    key = print_body(new.function), new.seed.style == "legalized"
                    tally.valid += inputs.setdefault(key, new) is not new
        return list(inputs.values())

    def _order(self, name: str, number: int, random: Random) -> Order:
        """The checks are spread over rounds, so that later inputs can vary earlier ones."""
        tally = self.tallies[name]
        checks = min(self.firings - tally.own, max(8, self.firings // 4))
        rate = (tally.own + 1) / (tally.inputs + 2)
        if tally.seeds:
            rate = max(rate, 0.15)
        count = min(round(checks / rate) + 4, 2 * _BATCH, self.patience - tally.inputs)
        seeds = random.sample(tally.seeds, min(len(tally.seeds), 30))
        styles: list[Style] = ["any", "any", "any", "any", "narrow", "wide"]
        if tally.slow:
            styles = ["narrow" if n else "any" for n in range(8)]
            seeds = [seed._replace(style="narrow") for seed in seeds]
        elif number > 1 and not tally.fired:
            styles += ["legalized", "legalized"]
        return Order(name, count, checks, seeds, 0.6 if rate > 0.2 else 0.25, styles)

    def result(self, name: str) -> Tested:
        """Gives the verdict on a rule. `_reduced` adds its finding, if it has one."""
        tally = self.tallies[name]
        proved = tally.verdicts["proved"]
        undecided = tally.verdicts["timeout"] + tally.verdicts["unsupported"]
        place = str(self.rules[name].record.span)
        result = Tested(name, place, "tested", tally.inputs, tally.fired, proved, undecided)
        if found := self.finding(name):
            return result._replace(verdict="failed" if isinstance(found, Crash) else "refuted")
        if tally.suspicions:
            return result._replace(verdict="unsupported", reason=tally.suspicions[0])
        # A few firings can be right by luck, as where the old result is poison.
        if proved > tally.verdicts["unsupported"]:
            return result
        if not tally.fired:
            reason = "" if tally.valid else "no valid input has its pattern"
            return result._replace(verdict="unfired", reason=reason)
        if tally.verdicts["timeout"] > tally.verdicts["unsupported"]:
            return result._replace(verdict="timeout", reason="no firing was decided in time")
        reasons = tally.reasons
        reason = max(
            reasons, key=reasons.__getitem__, default="it fired only after many other rules"
        )
        return result._replace(verdict="unsupported", reason=reason)
