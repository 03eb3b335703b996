"""Tests rules in rounds. Each round asks most of the rules that have fired least."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from gicomb.fuzz.batch import Batch, Bench, Crash, Order, Shape, Tally, run_batch
from gicomb.fuzz.blame import Blame
from gicomb.fuzz.hints import read_hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import Style
from gicomb.matcher.lower import lower
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.rule import Rule
from gicomb.validate.environment import Setting
from gicomb.validate.firings import Combiner, Failure, standalone
from gicomb.validate.reduce_input import Miscompile, reduce_failure, reduce_miscompile
from gicomb.validate.workers import in_parallel, workers
from gicomb.workers import cores

Verdict = Literal["tested", "refuted", "failed", "unsupported", "timeout", "unfired"]

_ROUNDS = 12
_BATCH = 250
_INPUTS_PER_FIRING = 20
"""A rule is given up on after this many inputs for each firing that was asked for."""
_LEAST_PATIENCE = 2500


class Tested(NamedTuple):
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
    failure: Failure | None = None
    file: str | None = None
    """MIR that shows the miscompile or the failure."""


def default_firings(rules: int) -> int:
    """A few rules can be tested in depth in the time that many take to be tested at all."""
    return max(30, min(400, 8000 // max(rules, 1)))


def run_campaign(
    rules: Sequence[Rule],
    chosen: Sequence[Rule],
    vocabulary: Vocabulary,
    combiner: Combiner,
    setting: Setting,
    *,
    helpers: str = "",
    firings: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Tested]:
    """`rules` are all of the combiner's, and inputs are made for those `chosen`.

    `helpers` is C++ that the rules call. Any other rule that goes wrong is reported too.
    """
    shapes = {rule.name: _shape(rule, helpers, vocabulary) for rule in chosen}
    bench = Bench({n: s for n, s in shapes.items() if s.candidates}, vocabulary, combiner, setting)
    campaign = _Campaign(rules, bench, firings or default_firings(len(chosen)))
    with workers(partial(run_batch, bench), min(jobs or cores(), len(shapes) or 1)) as run:
        for number in range(_ROUNDS):
            for tallies in run(list(campaign.batches(number, Random(f"{seed}/{number}")))):
                campaign.add(tallies)
                if progress:
                    progress(sum(not campaign.needs_more(n) for n in bench.shapes), len(shapes))
    listed = [r.name for r in rules if r.name in shapes or campaign.has_finding(r.name)]
    found = [name for name in listed if campaign.has_finding(name)]
    findings = dict(zip(found, in_parallel(campaign.result, found, jobs), strict=True))
    return [findings.get(name) or campaign.result(name) for name in listed]


def _shape(rule: Rule, helpers: str, vocabulary: Vocabulary) -> Shape:
    code = [*rule.match, *(p for each in rule.alternatives for p in each.predicates)]
    texts = [pattern.span.text for pattern in code if isinstance(pattern, CXXPattern)]
    return Shape(lower(rule), read_hints(rule.name, texts, helpers, vocabulary.instructions))


class _Campaign:
    def __init__(self, rules: Sequence[Rule], bench: Bench, firings: int) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self.bench, self.firings = bench, firings
        self.patience = max(firings * _INPUTS_PER_FIRING, min(_LEAST_PATIENCE, firings * 50))
        self.most_slow = 4 + firings // 40
        self.blame = Blame(rules, bench.combiner, bench.setting)
        self.tallies = {name: Tally() for name in self.rules}
        self.crashes: dict[str, Crash] = {}
        """The first that each rule is blamed for."""

    def add(self, tallies: Mapping[str, Tally]) -> None:
        for name, tally in tallies.items():
            self.tallies[name].add(tally)
            for crash in tally.crashes:
                self.crashes.setdefault(self.blame.rule(crash, name), crash)

    def has_finding(self, name: str) -> bool:
        return name in self.crashes or bool(self.tallies[name].miscompiles)

    def needs_more(self, name: str) -> bool:
        tally = self.tallies[name]
        is_hopeless = tally.invalid == tally.inputs > 0 or tally.slow >= self.most_slow
        is_done = tally.own >= self.firings or tally.inputs >= self.patience
        return not (is_done or is_hopeless or self.has_finding(name))

    def batches(self, number: int, random: Random) -> Iterator[Batch]:
        wanted = frozenset(
            name
            for name, tally in self.tallies.items()
            if name in self.bench.shapes and not self.has_finding(name)
            if tally.verdicts.total() < self.firings and not tally.slow
        )
        hanging = frozenset(n for n, c in self.crashes.items() if c.failure.code == "llc-timeout")
        orders: list[Order] = []
        for name in filter(self.needs_more, self.bench.shapes):
            orders.append(self._order(name, number, random))
            if sum(order.inputs for order in orders) >= _BATCH:
                yield Batch(str(random.random()), orders, wanted, hanging)
                orders = []
        if orders:
            yield Batch(str(random.random()), orders, wanted, hanging)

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
        tally, (_, _, combiner, setting) = self.tallies[name], self.bench
        proved = tally.verdicts["proved"]
        undecided = tally.verdicts["timeout"] + tally.verdicts["unsupported"]
        place = str(self.rules[name].record.span)
        result = Tested(name, place, "tested", tally.inputs, tally.fired, proved, undecided)
        if tally.miscompiles:
            found = reduce_miscompile(tally.miscompiles[0], combiner, setting)
            file = found.file or standalone([found.before], setting)
            return result._replace(
                verdict="refuted", miscompile=found._replace(file=file), file=file
            )
        if name in self.crashes:
            function, failure = self.crashes[name]
            if failure.code != "llc-timeout":
                function, failure = reduce_failure(function, failure, combiner, setting)
            return result._replace(
                verdict="failed", failure=failure, file=standalone([function], setting)
            )
        if tally.suspicions:
            return result._replace(verdict="unsupported", reason=tally.suspicions[0])
        # A few firings can be right by luck, as where the old result is poison.
        if proved > tally.verdicts["unsupported"]:
            return result
        if not tally.fired:
            reason = "no valid input has its pattern" if tally.invalid == tally.inputs else ""
            return result._replace(verdict="unfired", reason=reason)
        if tally.verdicts["timeout"] > tally.verdicts["unsupported"]:
            return result._replace(verdict="timeout", reason="no firing was decided in time")
        [(reason, _)] = tally.reasons.most_common(1) or [
            ("it fired only after many other rules", 0)
        ]
        return result._replace(verdict="unsupported", reason=reason)
