"""Runs a batch of generated inputs in llc, and checks each firing by itself.

Each input is run twice. Its own rule runs alone, since an earlier rule may take the very inputs
that show a fault. Then the whole combiner runs, where rules feed and undo each other.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

import attrs

from gicomb.fuzz.features import rewritten_features
from gicomb.fuzz.orders import Input, Seed
from gicomb.host import Llc, Program, Rewrite, RuleFailure
from gicomb.mir.function import Function
from gicomb.mir.reader import read_body
from gicomb.validate.environment import Environment
from gicomb.validate.evidence import is_evidence
from gicomb.validate.reachable import reachable
from gicomb.validate.reduce_input import Miscompile, is_wrong_anyway
from gicomb.validate.refinement import check_refinement

_MOST_FIRINGS = 5
"""Only this many firings on one input are checked, since each takes one more run of llc."""
_MOST_SLOW = 2
"""A batch checks no more of a rule's firings after this many slow checks."""
_MOST_FAILURES = 2
"""A run skips the rest of a rule's inputs after llc has failed on this many."""
_MOST_SEEDS = 12
"""A batch keeps this many of the inputs on which a rule fired, for later rounds to vary."""


class Batch(NamedTuple):
    inputs: Sequence[Input]
    checks: Mapping[str, int]
    """The most firings of each rule to check."""
    hanging: frozenset[str]
    """These rules are turned off, since each input that they met would take the whole limit."""
    isolated: frozenset[str] = frozenset()
    """These rules are only run alone, since the combiner has run enough of their inputs."""
    seen: Mapping[str, Counter[str]] = {}
    """The `Tally.features` of each rule so far."""


class Crash(NamedTuple):
    """An input on which llc did not finish with valid MIR."""

    function: Function
    failure: RuleFailure


class Finding(NamedTuple):
    found: Miscompile | Crash
    is_alone: bool
    """Whether all other rules were turned off."""


@attrs.define
class Tally:
    """The counts and findings for one rule."""

    inputs: int = 0
    """The inputs that were ordered for the rule."""
    valid: int = 0
    """The inputs that llc accepted, and those that repeated another input."""
    fired: int = 0
    """The number of firings. One that happened both alone and in the combiner counts once."""
    hits: int = 0
    """The rule's own inputs on which it fired."""
    own: float = 0
    """The checks on the rule's own inputs. One that proves only a trivial firing counts as half."""
    trivial: int = 0
    """The firings that were right whatever the rule built. They are not among the `verdicts`."""
    slow: int = 0
    """The checks that took over half of a query's time limit."""
    verdicts: Counter[str] = attrs.Factory(Counter)
    reasons: Counter[str] = attrs.Factory(Counter)
    """Why firings were `unsupported`."""
    suspicions: list[str] = attrs.Factory(list)
    """The reasons that keep the rule from being `tested`, however many firings are proved."""
    features: Counter[str] = attrs.Factory(Counter)
    """How many of the firings that were chosen for a check had each feature."""
    seeds: list[Seed] = attrs.Factory(list)
    findings: list[Finding] = attrs.Factory(list)
    crashes: list[Crash] = attrs.Factory(list)
    """The combiner's crashes on the rule's inputs. The rule at fault may be another."""

    @property
    def undecided(self) -> int:
        return self.verdicts["timeout"] + self.verdicts["unsupported"]

    def add(self, other: "Tally") -> None:
        for name in attrs.fields_dict(Tally):
            setattr(self, name, getattr(self, name) + getattr(other, name))


def run_batch(llc: Llc, environment: Environment, batch: Batch) -> dict[str, Tally]:
    """Gives what the batch showed of each rule. This runs in a worker process."""
    run = _Run(llc.without(batch.hanging), environment, batch)
    inputs = _reachable(batch.inputs, run.llc, environment)
    functions = [each.function for each in inputs]
    for program, part in run.llc.read_valid(functions, environment.triple):
        run.test(program, inputs[part])
    return run.tallies


def _reachable(inputs: Sequence[Input], llc: Llc, environment: Environment) -> list[Input]:
    found: dict[str, Function] = {}
    for feeders in dict.fromkeys(each.feeders for each in inputs):
        functions = [each.function for each in inputs if each.feeders == feeders]
        found |= {each.name: each for each in reachable(functions, llc, environment, feeders)}
    kept = (each for each in inputs if each.function.name in found)
    return [each._replace(function=found[each.function.name]) for each in kept]


class _Firing(NamedTuple):
    input: int
    """The index of the input in its program."""
    position: int
    """The number of firings on that input before this one."""
    rule: str
    is_alone: bool


def _rarest(features: Mapping[_Firing, set[str]], seen: Counter[str]) -> _Firing:
    return min(features, key=lambda each: min((seen[f] for f in features[each]), default=inf))


class _Run:
    def __init__(self, llc: Llc, environment: Environment, batch: Batch) -> None:
        self.llc, self.environment, self.batch = llc, environment, batch
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.allowed = Counter(batch.checks)
        self.hung: set[str] = set()

    def test(self, program: Program, inputs: Sequence[Input]) -> None:
        for each in inputs:
            self.tallies[each.rule].valid += 1
        alone = self.llc.alone([each.rule for each in inputs])
        left = set(range(len(inputs)))
        by_itself = self._survive(alone, program, inputs, left)
        left -= {index for index in left if inputs[index].rule in self.batch.isolated}
        rest = program._replace(flags=(*program.flags, *self.llc.options_without(self.hung)))
        # A combiner of one rule has nothing more to show.
        is_combined = left and len(self.llc.plugin.rule_names) > 1
        together = self._survive(self.llc, rest, inputs, left) if is_combined else ()
        firings = self._count(inputs, by_itself, together)
        wanted = list(self._chosen(self._rarest_first(firings, inputs, by_itself), inputs))
        for llc, read, rewrites in (alone, program, by_itself), (self.llc, rest, together):
            places = [firing[:2] for firing in wanted if firing.is_alone == (llc is alone)]
            for index, rule, bodies in llc.replay(read, rewrites, places):
                self._check(inputs[index], rule, bodies, llc is alone)

    def _count(
        self, inputs: Sequence[Input], by_itself: Sequence[Rewrite], together: Sequence[Rewrite]
    ) -> list[_Firing]:
        """Tallies the firings and their seeds. Gives each rule's first firing on each input."""
        firings = []
        for index, each in enumerate(inputs):
            first, second = (run[index].firings if run else () for run in (by_itself, together))
            for rule, count in (Counter(first) | Counter(second)).items():
                tally = self.tallies[rule]
                tally.fired += count
                tally.hits += rule == each.rule
                is_early = rule in (*first, *second[:_MOST_FIRINGS])
                if is_early and len(tally.seeds) < (_MOST_SEEDS if rule == each.rule else 2):
                    tally.seeds.append(each.seed)
            firings += [_Firing(index, 0, rule, True) for rule in first[:1]]
            firings += [
                _Firing(index, position, rule, False)
                for position, rule in enumerate(second[:_MOST_FIRINGS])
                if rule not in second[:position] and (position or rule not in first)
            ]
        return firings

    def _rarest_first(
        self, firings: Sequence[_Firing], inputs: Sequence[Input], by_itself: Sequence[Rewrite]
    ) -> Iterator[_Firing]:
        """Orders the firings that a rule made alone, and then gives those of the combiner.

        Checking a firing costs far more than finding one, so only some are checked. Every second
        place goes to the firing with the feature that the rule's checks have seen least.
        """
        by_rule: dict[str, dict[_Firing, set[str]]] = defaultdict(dict)
        for each in (each for each in firings if each.is_alone):
            given = inputs[each.input].function
            by_rule[each.rule][each] = rewritten_features(given, by_itself[each.input])
        for rule, left in by_rule.items():
            seen = Counter(self.batch.seen.get(rule, ()))
            for turn in range(min(len(left), self.allowed[rule])):
                chosen = next(iter(left)) if turn % 2 else _rarest(left, seen)
                seen.update(left[chosen])
                self.tallies[rule].features.update(left.pop(chosen))
                yield chosen
        yield from (each for each in firings if not each.is_alone)

    def _chosen(self, firings: Iterable[_Firing], inputs: Sequence[Input]) -> Iterator[_Firing]:
        """Gives the firings to check: for each rule, three made alone to one in the combiner."""
        turns, ranked = Counter[tuple[str, bool]](), []
        for firing in sorted(firings, key=lambda each: each.rule != inputs[each.input].rule):
            turns[firing.rule, firing.is_alone] += 1 if firing.is_alone else 3
            ranked.append((turns[firing.rule, firing.is_alone], firing))
        for _, firing in sorted(ranked):
            if self.allowed[firing.rule] > 0:
                self.allowed[firing.rule] -= 1
                yield firing

    def _check(self, given: Input, rule: str, bodies: tuple[str, str], is_alone: bool) -> None:
        tally, environment = self.tallies[rule], self.environment
        if tally.slow >= _MOST_SLOW:
            return
        properties = given.function.properties
        before, after = (read_body(body, environment.layout, properties) for body in bodies)
        start = time.process_time()
        result = check_refinement(before, after, environment)
        if result.counterexample and is_wrong_anyway(given.function, self.llc, environment):
            return
        is_trivial = result.verdict == "proved" and not is_evidence(before, after, environment)
        tally.slow += time.process_time() - start > environment.seconds / 2
        tally.own += (rule == given.rule) * (0.5 if is_trivial else 1)
        if is_trivial:
            tally.trivial += 1
            if given.seed in tally.seeds[1:]:  # Its variations are likely to be trivial too.
                tally.seeds.remove(given.seed)
            return
        tally.verdicts[result.verdict] += 1
        if result.counterexample:
            miscompile = Miscompile(rule, before, after, result.counterexample)
            tally.findings.append(Finding(miscompile, is_alone))
            tally.seeds.append(given.seed)  # Its variations show what the fault depends on.
        elif result.verdict == "unsupported":
            tally.reasons[result.reason] += 1
            tally.suspicions += [result.reason] * result.is_suspect

    def _survive(
        self, llc: Llc, program: Program, inputs: Sequence[Input], only: set[int]
    ) -> Sequence[Rewrite]:
        """Runs some inputs. Records each that fails, takes it out of `only`, and runs them again.

        Inputs for one rule tend to fail alike, so the rest are skipped after a few failures.
        """
        failures, hangs = Counter[str](), 0
        while isinstance(done := llc.run(program, only), RuleFailure):
            if done.function not in only:
                return ()
            rule, function = inputs[done.function][:2]
            only.remove(done.function)
            if done.code == "llc-timeout":  # The limit was for all the functions together.
                again = llc.run(program, [done.function])
                if not isinstance(again, RuleFailure):
                    continue
                done = again
            is_hang = done.code == "llc-timeout"
            if llc.settings.alone:
                self.tallies[rule].findings.append(Finding(Crash(function, done), True))
                self.hung.update([rule] * is_hang)
            else:
                self.tallies[rule].crashes.append(Crash(function, done))
            failures[rule] += 1
            if failures[rule] >= _MOST_FAILURES or is_hang:
                only -= {i for i in only if i > done.function and inputs[i].rule == rule}
            hangs += is_hang
            if hangs > 1:
                only -= {i for i in only if i > done.function}
        return done
