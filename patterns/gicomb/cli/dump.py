"""`gicomb dump`: shows what a stage of the compiler made."""

import argparse
from collections.abc import Sequence

import gicomb
from gicomb.cli import options
from gicomb.cli.console import UsageError
from gicomb.cli.output import STDOUT, write_output

_STAGES = {
    "rules": "the checked rules, with the types that were inferred",
    "order": "the order in which rules are tried, for each root opcode",
    "tree": "the decision tree",
    "records": "every TableGen record, as JSON in the shape of llvm-tblgen -dump-json",
}
_ORDERS = {"llvm": "llvm-tblgen's order", "listed": "listed order"}


def respell(argv: Sequence[str]) -> list[str]:
    """Joins `--order listed` into one word, so that it means what it does to other commands."""
    words: list[str] = []
    for word in argv:
        option, equals, order = word.partition("=")
        if option == "--order" and equals and order not in _ORDERS:
            raise UsageError(f"--order takes llvm or listed, not '{order}'")
        if word in _ORDERS and words[-1:] == ["--order"]:
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    stages = parser.add_mutually_exclusive_group()
    for stage, content in _STAGES.items():
        stages.add_argument(
            f"--{stage}", dest="stage", action="store_const", const=stage, help=content
        )
    # A bare --order is a stage, and FILE may follow it, so the value is part of these names.
    for order, content in _ORDERS.items():
        option, help = f"--order={order}", f"try rules in {content}"
        parser.add_argument(option, dest="order", action="store_const", const=order, help=help)
    options.add_combiner_option(parser)


def run(args: argparse.Namespace) -> int:
    if not args.stage and not args.order:
        raise UsageError("choose one of " + ", ".join(f"--{stage}" for stage in _STAGES))
    keywords = options.input_keywords(args)
    args.stage = args.stage or "order"
    text = gicomb.dump(args.file, args.stage, args.combiners, order=args.order, **keywords)
    write_output(STDOUT, text)
    return 0
