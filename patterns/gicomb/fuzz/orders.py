"""Generates the inputs that a campaign orders for a rule.

This runs in the campaign's own process: a candidate refers to TableGen records, so it cannot be
sent to a worker.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from gicomb.fuzz.draws import forget_some
from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints, read_hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import Style
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower
from gicomb.mir.function import Function
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.rule import Rule


class Seed(NamedTuple):
    """The choices from which one input can be generated again."""

    rule: str
    candidate: int
    choices: Mapping[str, float]
    style: Style


class Order(NamedTuple):
    """A request for inputs on which a rule may fire."""

    rule: str
    inputs: int
    checks: int
    """The most firings of the rule to check."""
    seeds: Sequence[Seed]
    """The inputs on which the rule has fired. Most new inputs are variations of these."""
    fresh: float
    """The share of the new inputs that are generated from scratch."""
    styles: Sequence[Style]
    """Each input that is generated from scratch draws its style from these."""


class Input(NamedTuple):
    rule: str
    """The rule that the input was ordered for. Other rules may fire on it too."""
    function: Function
    seed: Seed


class Generator:
    """Makes inputs for some rules. `helpers` is the C++ that those rules call."""

    def __init__(self, rules: Sequence[Rule], helpers: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.shapes: dict[str, tuple[Sequence[Candidate], Hints]] = {}
        """The candidates and hints of each rule that can match at all."""
        for rule in rules:
            code = [*rule.match, *(p for each in rule.alternatives for p in each.predicates)]
            texts = [pattern.span.text for pattern in code if isinstance(pattern, CXXPattern)]
            # The C++ of a `combine` both matches and applies.
            texts = texts or [each.span.text for each in rule.apply if isinstance(each, CXXPattern)]
            if candidates := lower(rule):
                hints = read_hints(rule.name, texts, helpers, vocabulary.instructions)
                self.shapes[rule.name] = candidates, hints

    def wants_banks(self, rule: str) -> bool:
        """A rule that never looks at banks is not meant to keep them, so it gets none."""
        return bool(self._vocabulary.banks) and self.shapes[rule][1].banks

    def make(self, order: Order, name: str, random: Random) -> Input | None:
        """Gives one input, or None if no types were found that fit the pattern."""
        if order.seeds and random.random() > order.fresh:
            seed = random.choice(order.seeds)
            seed = seed._replace(choices=forget_some(seed.choices, random))
        else:
            which = random.randrange(len(self.shapes[order.rule][0]))
            seed = Seed(order.rule, which, {}, random.choice(order.styles))
        candidates, hints = self.shapes[seed.rule]
        candidate = candidates[seed.candidate]
        made = generate(name, candidate, self._vocabulary, hints, random, seed.choices, seed.style)
        return made and Input(order.rule, made.function, seed._replace(choices=made.choices))
