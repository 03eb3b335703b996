"""The options that several commands share."""

import argparse
from typing import TypedDict

from gicomb.cli.stdin import input_path, read_input
from gicomb.source.files import Reader

__all__ = [
    "add_combiner_option",
    "add_input_options",
    "add_order_option",
    "input_keywords",
    "input_path",
]


class InputKeywords(TypedDict):
    """How to find and read the input, as the API's keyword arguments."""

    include_dirs: list[str]
    defines: list[str]
    llvm: str | None
    reader: Reader


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Adds `-I`, `-D` and `--llvm`, as `include_dirs`, `defines` and `llvm`."""
    parser.add_argument(
        "-I",
        dest="include_dirs",
        action="append",
        default=[],
        metavar="DIR",
        help="look for included files in DIR",
    )
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME",
        help="define NAME for #ifdef",
    )
    parser.add_argument(
        "--llvm", metavar="PREFIX", help="use the LLVM installed in PREFIX, and its headers"
    )


def add_combiner_option(parser: argparse.ArgumentParser) -> None:
    """Adds `--combiner`, as `combiners`: a list of names, or None for the file's only one."""
    parser.add_argument(
        "--combiner",
        dest="combiners",
        action="append",
        metavar="NAME",
        help="the GICombiner to use, where the file has several; may be repeated",
    )


def add_order_option(parser: argparse.ArgumentParser) -> None:
    """Adds the choice of rule order, as `order`, which is None if it is not given."""
    parser.add_argument(
        "--order",
        choices=("llvm", "listed"),
        help="try rules in llvm-tblgen's order (the default), or in the order they are listed",
    )


def input_keywords(args: argparse.Namespace) -> InputKeywords:
    """Gives the options of `add_input_options` as keyword arguments for the API."""
    return InputKeywords(
        include_dirs=args.include_dirs, defines=args.defines, llvm=args.llvm, reader=read_input
    )
