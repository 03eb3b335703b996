"""Generates the inputs that a campaign orders for a rule.

This runs in the campaign's own process: a candidate refers to TableGen records, so it cannot be
sent to a worker.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from gicomb.fuzz.back_end import find_makers, names_in
from gicomb.fuzz.draws import forget_some
from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints, code_of, read_hints, with_callees
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import Style
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Condition, OpcodeIn, OpcodeIs
from gicomb.matcher.lower import lower
from gicomb.matcher.reads import parts_of
from gicomb.mir.function import Function
from gicomb.rules.builtin_rows import Asks, Builtin, RegisterFacts
from gicomb.rules.rule import Rule

_LEGAL_STYLES: tuple[Style, ...] = ("native", "native", "vector", "legalized")
"""A target's hooks seldom hold for any types but those of its registers."""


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
    feeders: tuple[str, ...] = ()
    """The rules that must run first, to build the target's opcodes that the rule looks for."""


class Generator:
    """Makes inputs for some rules. `helpers` is the C++ that those rules call.

    An opcode of the target is left for one of the `feeders` to build, if one seems to.
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        helpers: str,
        vocabulary: Vocabulary,
        feeders: Sequence[Rule] = (),
    ) -> None:
        self._vocabulary = vocabulary
        self._makers = find_makers(feeders, helpers, vocabulary.instructions)
        self._splatters = {
            rule.name
            for rule in feeders
            if self._makers and read_hints(rule.name, code_of(rule.match), helpers, ()).splats
        }
        self._feeders: dict[str, tuple[str, ...]] = {}
        self.shapes: dict[str, tuple[Sequence[Candidate], Hints]] = {}
        """The candidates and hints of each rule that can match at all."""
        self._asking: set[str] = set()
        """The rules with a condition that the target decides."""
        for rule in rules:
            code = [*rule.match, *(p for each in rule.alternatives for p in each.predicates)]
            # The C++ of a `combine` both matches and applies.
            texts = code_of(code) or code_of(rule.apply)
            if candidates := lower(rule):
                hints = read_hints(rule.name, texts, helpers, vocabulary.instructions)
                parts = parts_of(tuple({check: 0 for each in candidates for check in each.checks}))
                rows = [part.row for part in parts if isinstance(part, Condition)]
                if any(row.asks is Asks.TARGET for row in rows):
                    self._asking.add(rule.name)
                if any(map(_asks_about_stores, rows)):
                    hints = hints._replace(opcodes=(*hints.opcodes, "G_STORE"))
                tested = names_in(with_callees(texts, helpers), in_tests=True)
                self.shapes[rule.name] = candidates, self._fed(rule.name, candidates, hints, tested)

    def _fed(
        self, rule: str, candidates: Sequence[Candidate], hints: Hints, tested: set[str]
    ) -> Hints:
        """Finds a rule's feeders. One with the rule's own root would only take its inputs."""
        roots = {candidate.root.opcode for candidate in candidates}
        checks = [check for each in candidates for check in each.checks]
        nested = {check.opcode for check in checks if isinstance(check, OpcodeIs)}
        nested |= {op.opcode for k in checks if isinstance(k, OpcodeIn) for op in k.opcodes}
        feeders, makers = set[str](), dict[str, tuple[str, ...]]()
        for opcode in sorted({*roots, *nested, *tested} & self._makers.keys()):
            for name, sources in self._makers[opcode].items():
                if name != rule and roots.isdisjoint(sources):
                    feeders.add(name)
                    makers[opcode] = (*makers.get(opcode, ()), *sources)
        self._feeders[rule] = tuple(sorted(feeders))
        opcodes = (each for name in hints.opcodes for each in makers.get(name, (name,)))
        splats = hints.splats or not feeders.isdisjoint(self._splatters)
        return hints._replace(opcodes=tuple(dict.fromkeys(opcodes)), splats=splats, makers=makers)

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
            style = random.choice(order.styles)
            if style == "any" and order.rule in self._asking and random.random() < 0.6:
                style = random.choice(_LEGAL_STYLES)
            seed = Seed(order.rule, which, {}, style)
        candidates, hints = self.shapes[seed.rule]
        candidate = candidates[seed.candidate]
        made = generate(name, candidate, self._vocabulary, hints, random, seed.choices, seed.style)
        if not made:
            return None
        seed = seed._replace(choices=made.choices)
        return Input(order.rule, made.function, seed, self._feeders[order.rule])


def _asks_about_stores(row: Builtin) -> bool:
    if row.asks is not Asks.USES or len(row.signature) != 1:
        return False
    return len({row.holds(1, RegisterFacts(1, 1, is_stored=each)) for each in (True, False)}) > 1
