"""Compares two sets of rules on inputs that are made for some rules of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from gicomb.diff.comparison import Compared, Pair
from gicomb.diff.results import Chosen
from gicomb.diff.rule_sets import RuleSet
from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.orders import Generator, Input, Order, Seed
from gicomb.fuzz.palette import Style
from gicomb.host import Llc, Rewrite
from gicomb.mir.printer import print_body
from gicomb.mir.split import triple_of

_ROUNDS = 3
"""Later rounds mostly vary the inputs on which a rule has fired, which probes its conditions."""
_FRESH = 0.4
_BATCH = 250
_STYLES: tuple[Style, ...] = ("any", "any", "any", "narrow", "wide", "native", "legalized")
_WITH_BANKS: tuple[Style, ...] = ("selected",) * 3


class _Target(NamedTuple):
    """A rule that inputs are made for."""

    is_new: bool
    rule: str


def default_count(rules: int) -> int:
    """A few rules get many inputs each, and many rules share a total."""
    return max(60, min(600, 12_000 // max(rules, 1)))


def compare_generated(
    pair: Pair,
    sets: tuple[RuleSet, RuleSet],
    chosen: Chosen,
    count: int,
    flags: Sequence[str] = (),
    helpers: str = "",
    seed: int = 0,
) -> Iterator[Compared]:
    """Makes about `count` inputs for each chosen rule. `helpers` is the C++ that the rules call."""
    if not count or not any(chosen):
        return
    llc, empty = pair.old.llc(flags).with_target()
    generators = [
        Generator(
            [rule for rule in each.combiner.rules if rule.name in names],
            helpers,
            find_vocabulary(llc, empty, each.file.book.target),
        )
        for each, names in zip(sets, chosen, strict=True)
    ]
    targets = [_Target(bool(n), rule) for n, each in enumerate(generators) for rule in each.shapes]
    seeds, seen = defaultdict[_Target, list[Seed]](list), set[object]()
    for number in range(_ROUNDS):
        batch: list[tuple[_Target, Input]] = []
        for target in targets:
            generator, random = generators[target.is_new], Random(f"{seed}/{number}/{target}")
            styles = _STYLES + _WITH_BANKS * generator.wants_banks(target.rule)
            order = Order(
                target.rule, (count + number) // _ROUNDS, 0, seeds[target], _FRESH, styles
            )
            for _ in range(order.inputs):
                made = generator.make(order, f"f{len(seen)}", random)
                key = made and (print_body(made.function), *made.function.properties)
                if made and key not in seen:
                    seen.add(key)
                    batch.append((target, made))
            if len(batch) >= _BATCH or target == targets[-1]:
                yield from _run(pair, llc, triple_of(empty.text), batch, seeds)
                batch = []


def _run(
    pair: Pair,
    llc: Llc,
    triple: str,
    batch: Sequence[tuple[_Target, Input]],
    seeds: dict[_Target, list[Seed]],
) -> Iterator[Compared]:
    """Compares the inputs that llc accepts. Each on which its rule fires is added to `seeds`."""
    for program, part in llc.read_valid([made.function for _, made in batch], triple):
        compared = pair.compare(None, program, [target.rule for target, _ in batch[part]])
        for index, (target, made) in enumerate(batch[part]):
            result = (compared.new if target.is_new else compared.old)[index]
            if isinstance(result, Rewrite) and target.rule in result.firings:
                seeds[target].append(made.seed)
        yield compared
