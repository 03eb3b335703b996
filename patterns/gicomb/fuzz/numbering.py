"""Checks that llc's own pass numbers its rules as the rule file does.

A rule that was added, removed or moved since llc was built shifts the numbers of others. An input
that is made for one of those then fires the number of a neighbour, which lacks its opcodes. This
needs none of the optional packages.
"""

from collections.abc import Sequence
from random import Random

from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.orders import Generator, Order
from gicomb.fuzz.palette import Style
from gicomb.host import Llc, Settings, StockPass
from gicomb.host.pipeline import Pipeline
from gicomb.host.stages import Point
from gicomb.host.subtargets import triple_for
from gicomb.host.trials import Trials
from gicomb.mir.function import Function
from gicomb.rules.rule import Rule
from gicomb.target.target import Target

_LAST_RULES = 8
"""These get a quarter of the inputs, since a rule that is added or removed shifts all later."""
_MOST_FOR_ONE = 40
_SECONDS = 2
_STYLES: dict[Point, Sequence[Style]] = {
    "before-legalizer": ("native", "native", "vector"),
    "after-legalizer": ("legalized", "legalized vector"),
    "after-regbank": ("selected",),
}


def require_same_numbers(
    stock: StockPass, rules: Sequence[Rule], target: Target, helpers: str, inputs: int
) -> None:
    """Raises `SetupError` if a rule's number fires on an input that the rule cannot match.

    About `inputs` functions are tried. `helpers` is the C++ that the rules call.
    """
    if not (triple := triple_for(stock)):
        return  # No input can reach this pass, and each command says so in its own terms.
    llc, sample = Llc(stock, [f"-mtriple={triple}"], Settings()).with_target()
    point = Pipeline.of(stock, llc.flags, triple).point_of(stock.pass_name)
    vocabulary = find_vocabulary(llc, sample, target)
    if point == "after-regbank" and not vocabulary.banks:
        return
    generator, random = Generator(rules, helpers, vocabulary), Random(0)
    functions, made_for = list[Function](), dict[str, int]()
    for number, rule in enumerate(rules):
        share = 3 / len(rules) + (number >= len(rules) - _LAST_RULES) / _LAST_RULES
        count = min(max(round(inputs * share / 4), 1), _MOST_FOR_ONE)
        order = Order(rule.name, count, 0, (), 1, _STYLES[point])
        for _ in range(count if rule.name in generator.shapes else 0):
            if made := generator.make(order, f"f{len(functions)}", random):
                functions.append(made.function)
                made_for[made.function.name] = number
    for program, _ in llc.read_valid(functions, triple):
        Trials(stock, program, _SECONDS).require_same_numbers(made_for)
