"""Chooses the triple and the features with which llc runs the rules of one of its own passes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from gicomb.host.errors import ProgramError
from gicomb.host.pipeline import Pipeline
from gicomb.host.process import execute
from gicomb.host.stock_pass import StockPass
from gicomb.rules.rule import Rule

_LISTED = re.compile(r"^ +(\S+) +- ", re.M)
"""llc lists its targets, and the features of one, on lines of this form."""
_HAS_FEATURE = re.compile(r"(?:\w+->)?has(\w+)\(\)")


def triple_for(stock: StockPass) -> str | None:
    """Gives a target for which llc runs the pass, and if there is a choice, one of 64 bits."""
    for target in likely_targets(stock.llc, stock.pass_name):
        with suppress(ProgramError):
            if Pipeline.of(stock, (), target):
                return target
    return None


def likely_targets(llc: Sequence[str], name: str) -> list[str]:
    """Gives the targets that a pass or a combiner may belong to, the likeliest first.

    Its name starts like its target's, so only the targets with its initial are given.
    """

    def likeness(target: str) -> tuple[int, bool, int]:
        shared = sum(name.startswith(target[: n + 1]) for n in range(len(target)))
        return shared, "64" in target, -len(target)

    # A dash would end the first part of a triple, so llc's `x86-64` is written `x86_64` there.
    listed = _LISTED.findall(execute([*llc, "--version"]).stdout)
    targets = (each.replace("-", "_") for each in listed)
    return sorted((each for each in targets if each[0] == name[:1]), key=likeness, reverse=True)


def feature_flags(stock: StockPass, rules: Iterable[Rule], flags: Sequence[str]) -> list[str]:
    """Gives a flag that turns on each feature which a rule's `Predicates` ask for by its name.

    There is none if the flags, which name the target, already choose a processor or features.
    """
    conditions = (each.condition.strip() for rule in rules for each in rule.predicates)
    wanted = {found[1].lower() for found in map(_HAS_FEATURE.fullmatch, conditions) if found}
    if not wanted or any(re.match("--?m(attr|cpu)", flag) for flag in flags):
        return []
    listing = execute([*stock.llc, *flags, "-mattr=help"], stdin="").stderr
    features = _LISTED.findall(listing.partition("Available features")[2])
    known = sorted({f"+{name}" for name in features if re.sub(r"\W", "", name) in wanted})
    return [f"-mattr={','.join(known)}"] if known else []
