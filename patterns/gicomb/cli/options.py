"""The options that several commands share. Limits are checked as they are parsed."""

import argparse
import math
from typing import Any, TypeAlias, get_args

from gicomb.cli.console import UsageError
from gicomb.cli.stdin import input_path, read_input
from gicomb.project.context import Order

Group: TypeAlias = "argparse.ArgumentParser | argparse._ArgumentGroup"
_MOST_SECONDS = 24 * 3600


def add_list(group: Group, option: str, metavar: str, help: str, **keywords: Any) -> None:
    """Adds an option that may be repeated. Its value is the list of what was given."""
    group.add_argument(option, action="append", default=[], metavar=metavar, help=help, **keywords)


def add_input_options(parser: Group) -> None:
    add_list(parser, "-I", "DIR", "look for included files in DIR", dest="include_dirs")
    add_list(parser, "-D", "NAME", "define NAME for #ifdef", dest="defines")
    help = "use the LLVM installed in PREFIX, and its headers"
    parser.add_argument("--llvm", metavar="PREFIX", help=help)
    help = "tell integers and each format of float apart, as LLVM 23 can"
    parser.add_argument("--extended-llt", action=argparse.BooleanOptionalAction, help=help)


def input_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Gives the options of `add_input_options` as keyword arguments for the API."""
    given = {name: getattr(args, name) for name in ("include_dirs", "defines", "llvm")}
    if args.extended_llt is not None:
        given["extended_llt"] = args.extended_llt
    return {**given, "reader": read_input}


def add_rule_file(parser: Group) -> None:
    help = "the rule file, or - for standard input"
    parser.add_argument("file", metavar="FILE", type=input_path, help=help)
    add_input_options(parser)


def add_combiner_option(parser: Group) -> None:
    help = "the GICombiner to use, where the file has several; may be repeated"
    add_list(parser, "--combiner", "NAME", help, dest="combiners")


def add_order_option(parser: Group) -> None:
    """Adds the choice of rule order, as `order`, which is None if it is not given."""
    help = "try rules in llvm-tblgen's order (the default), or in the order they are listed"
    parser.add_argument("--order", choices=get_args(Order), help=help)


def add_seconds(group: Group, option: str, **keywords: Any) -> None:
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
    group: Group,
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


def add_jobs(group: Group) -> None:
    help = "use N processes (default: one for each core)"
    add_count(group, "-j", "--jobs", help=help)


def refuse_without(needed: str, args: argparse.Namespace, *names: str) -> None:
    """Refuses each of the named options that was given, since the option `needed` was not."""
    for name in names:
        if getattr(args, name) not in (None, []):
            raise UsageError(f"--{name.replace('_', '-')} needs {needed}")
