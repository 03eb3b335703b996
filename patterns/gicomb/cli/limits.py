"""The options that limit time and work. Each is checked as it is parsed."""

import argparse
import math
from typing import Any

from gicomb.cli.console import UsageError

_MOST_SECONDS = 24 * 3600


def add_seconds(group: argparse._ActionsContainer, option: str, **keywords: Any) -> None:
    def parse(text: str) -> float:
        try:
            seconds = float(text)
        except ValueError:
            seconds = math.nan
        if not 0 < seconds <= _MOST_SECONDS:
            rule = f"{option} must be above 0 and at most {_MOST_SECONDS}"
            raise UsageError(f"{rule}: '{text}' is not a time in that range")
        return seconds

    group.add_argument(option, type=parse, metavar="SECONDS", **keywords)


def add_count(
    group: argparse._ActionsContainer,
    *options: str,
    most: int = 2**31 - 1,
    may_be_zero: bool = False,
    **keywords: Any,
) -> None:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) > most or not (int(text) or may_be_zero):
            bounds = f"up to {most}" if may_be_zero else f"above 0 and up to {most}"
            raise UsageError(f"{options[-1]} must be a count: '{text}' is not a number {bounds}")
        return int(text)

    group.add_argument(*options, type=parse, metavar="N", **keywords)


def add_jobs(group: argparse._ActionsContainer) -> None:
    help = "use N processes (default: one for each core)"
    add_count(group, "-j", "--jobs", help=help)
