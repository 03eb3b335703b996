"""`gicomb dump`: shows what a stage of the compiler made."""

import argparse
from collections.abc import Sequence

import gicomb
from gicomb.cli.console import UsageError
from gicomb.cli.options import add_combiner_option, add_input_options, input_keywords, input_path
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
    parser.add_argument("file", metavar="FILE", help="the rule file, or - for standard input")
    stages = parser.add_mutually_exclusive_group()
    for stage, content in _STAGES.items():
        stages.add_argument(
            f"--{stage}", dest="stage", action="store_const", const=stage, help=content
        )
    # A bare --order is a stage, and FILE may follow it, so the value is part of these names.
    for order, content in _ORDERS.items():
        parser.add_argument(
            f"--order={order}",
            dest="order",
            action="store_const",
            const=order,
            help=f"try rules in {content}",
        )
    add_combiner_option(parser)
    add_input_options(parser)


def run(args: argparse.Namespace) -> int:
    if not args.stage and not args.order:
        raise UsageError("choose one of " + ", ".join(f"--{stage}" for stage in _STAGES))
    text = gicomb.dump(
        input_path(args.file),
        args.stage or "order",
        args.combiners,
        order=args.order,
        **input_keywords(args),
    )
    write_output(STDOUT, text)
    return 0
