"""Finds what one rule does in one unit, by compiling again with that rule off."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from gicomb.cleanup import scratch_folder
from gicomb.host import StockPass, read_program
from gicomb.host.isolation import SECONDS_FOR_ONE, first_at_fault
from gicomb.host.runner import rule_numbers
from gicomb.host.trials import Trials
from gicomb.measure.compiles import Compiles, Variant
from gicomb.measure.measurement import Change, RuleEffect, Trouble
from gicomb.measure.sizes import Sizes
from gicomb.measure.units import Unit
from gicomb.source.files import ERRORS


class Trial(NamedTuple):
    """A rule to turn off in a unit."""

    compiles: Compiles
    unit: Unit
    sizes: Sizes
    """The unit's sizes with all the rules."""
    rule: str
    firings: Counter[str]
    apart: frozenset[str]
    """The functions that do not count."""
    kept: Sequence[str] | None
    """The functions that `sizes` were compiled from, unless all were."""


def effect_of(trial: Trial) -> RuleEffect:
    """Only the functions that the rule fired in are compiled, if that leaves their sizes alone.

    It may not: llc merges globals and outlines code by what the whole module has.
    """
    compiles, unit, sizes, rule, firings, apart, kept = trial
    names = [name for name in unit.functions if name in firings]
    off, part = Variant("after", tuple(rule_numbers(compiles.runner, [rule]))), None
    # The padding after a function depends on the alignment of the one that follows it.
    stubs = [after for name, after in pairwise(sizes.functions) if name in firings]
    is_small = 2 * sum(map(unit.functions.__getitem__, names)) < sum(unit.functions.values())
    # Code that is not outlined now may be with the rule off.
    if is_small and not sizes.shares_code and unit.smallest.isdisjoint(names):
        part = compiles.to_object(unit, Variant("after"), names, stubs).sizes
    if part and all(part.functions.get(name) == sizes.functions.get(name) for name in names):
        sizes, without = part, compiles.to_object(unit, off, names, stubs)
    else:
        without = compiles.to_object(unit, off, kept)
    needy = without.failed.keys() - apart
    changes = [
        Change(unit.name, name, size - without.sizes.functions.get(name, 0), size)
        for name, size in sizes.functions.items()
        if name in firings and name not in needy and size != without.sizes.functions.get(name, 0)
    ]
    saved = sizes.without(apart | needy) - without.sizes.without(apart | needy)
    return RuleEffect(rule, firings.total(), saved, changes, len(needy))


def rules_at_fault(
    compiles: Compiles, unit: Unit, troubles: Mapping[str, Trouble]
) -> dict[str, str]:
    """Gives a rule without which each function would not have its trouble, where there is one.

    One rule is often at fault in many functions, so each that is found is turned off in all the
    rest, and stays off. There are thus no more searches than rules, however many functions fail.
    """
    numbers = range(len(compiles.runner.rule_names))
    seconds = min(compiles.settings.timeout, SECONDS_FOR_ONE)
    quick = compiles._replace(settings=compiles.settings._replace(timeout=seconds))

    def failing(some: Sequence[str], on: Sequence[int]) -> list[str]:
        off = Variant("after", tuple({*numbers}.difference(on)))
        failed = quick.to_object(unit, off, some).failed if some else {}
        return [name for name in some if name in failed and failed[name].trouble == troubles[name]]

    found: dict[str, str] = {}
    blameless = set(failing([*troubles], ()))
    suspects, left = list(numbers), [name for name in troubles if name not in blameless]
    while left and suspects:
        name = left.pop(0)
        number = first_at_fault(suspects, partial(failing, [name]))
        if number is not None:
            suspects.remove(number)
            still = failing(left, suspects)
            found |= dict.fromkeys({name, *left} - {*still}, compiles.runner.rule_names[number])
            left = still
    return found


def stock_firings(compiles: Compiles, unit: Unit, names: Sequence[str]) -> dict[str, Counter[str]]:
    """Counts a firing for each rule that the result of llc's own pass in a function depends on."""
    stock = compiles.runner
    assert isinstance(stock, StockPass)
    with scratch_folder(parent=stock.folder) as folder:
        path = folder / "part.ll"
        path.write_text(unit.text.only(names)[0], "utf-8", ERRORS)
        program = read_program(stock._replace(folder=folder), path, compiles.flags)
    trials = Trials(stock, program, compiles.settings.timeout)
    return {
        name: Counter(rules) for name, rules in trials.firings(trials.bodies(names, ())).items()
    }
