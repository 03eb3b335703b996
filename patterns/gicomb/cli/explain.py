"""`gicomb explain`: says what a code means, or lists the codes."""

import argparse

from gicomb.cli.console import UsageError
from gicomb.lint.registry import CODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "code",
        nargs="?",
        default="GC",
        metavar="CODE",
        help="a name such as shadowed-rule, or a code such as GC301; without it, all are listed",
    )


def run(args: argparse.Namespace) -> int:
    entries = CODES.find(args.code)
    if not entries:
        raise UsageError(f"unknown code '{args.code}'; {CODES.suggestion(args.code)}")
    if len(entries) == 1:
        (entry,) = entries
        print(f"# {entry.name} ({entry.id}, {entry.severity})\n\n{entry.explanation}", end="")
        return 0
    width = max(map(len, CODES))
    for entry in entries:
        default = "" if entry.by_default == "on" else f" (by default: {entry.by_default})"
        print(f"{entry.id}  {entry.name:{width}}  {entry.severity:7}  {entry.summary}{default}")
    return 0
