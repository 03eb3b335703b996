"""What runs rules in llc: a plugin that gicomb has built, or a pass that llc already has."""

from collections.abc import Iterable
from typing import TypeAlias

from gicomb.host.plugin import Plugin
from gicomb.host.stock_pass import StockPass

Runner: TypeAlias = Plugin | StockPass


def rule_numbers(runner: Runner, rules: Iterable[str]) -> list[int]:
    numbers = {name: number for number, name in enumerate(runner.rule_names)}
    return [numbers[rule] for rule in rules]


def disabling(runner: Runner, numbers: Iterable[int] | None) -> list[str]:
    """Gives the flags of llc that turn these rules off, or with None every rule."""
    listed = "*" if numbers is None else ",".join(map(_span, _runs(numbers)))
    return [f"-{runner.option_prefix}-disable-rule={listed}"] if listed else []


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    """Gives the first and last of each run of numbers, as a command line has a limited length."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if not runs or runs[-1][1] + 1 < number:
            runs.append([number, number])
        runs[-1][1] = number
    return runs


def _span(run: list[int]) -> str:
    first, last = run
    return str(first) if first == last else f"{first}-{last}"
