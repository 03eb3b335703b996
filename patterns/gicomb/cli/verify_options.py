"""The options of `try --verify` and `verify --run`. Declaring them imports no extra."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from gicomb.cli import limits
from gicomb.cli.console import UsageError
from gicomb.cli.output import write_output

_LONGEST_NAME = 200
_MOST_FIRINGS = 1_000_000


def add_try_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("checking the result")
    group.add_argument(
        "--verify", action="store_true", help="prove that each changed function still does the same"
    )
    help = "the time limit of each query to the solver (default: 3)"
    limits.add_seconds(group, "--query-timeout", help=help)
    limits.add_jobs(group)
    _add_write_inputs(group, "refuted function")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("testing in llc")
    group.add_argument(
        "--run", action="store_true", help="run the rules, C++ and all, on generated inputs"
    )
    help = "the firings of each rule to check (default: 400, and down to 30 for many rules)"
    limits.add_count(group, "--firings", most=_MOST_FIRINGS, help=help)
    group.add_argument("--seed", type=int, metavar="N", help="make other inputs (default: 0)")
    _add_write_inputs(group, "finding")


def _add_write_inputs(group: "argparse._ArgumentGroup", what: str) -> None:
    group.add_argument(
        "--write-inputs", metavar="DIR", help=f"write the reduced input of each {what} into DIR"
    )


def write_inputs(
    folder: str, files: Iterable[tuple[str, str | None]], inputs: Sequence[str]
) -> None:
    """Writes each input to its own `NAME.mir`, so that one which crashes llc hides no other."""
    for number, (name, text) in enumerate(files):
        if text:
            stem = quote(name, safe="")
            stem = stem if len(stem) <= _LONGEST_NAME else f"{stem[:_LONGEST_NAME]}-{number}"
            Path(folder).mkdir(parents=True, exist_ok=True)
            write_output(str(Path(folder, f"{stem}.mir")), text, inputs=inputs)


def check_try_options(args: argparse.Namespace) -> None:
    if args.why and (args.output or args.verify):
        raise UsageError("--why goes with neither -o nor --verify")
    if not args.verify:
        _refuse(args, "--verify", "query_timeout", "jobs", "write_inputs")


def check_proof_options(args: argparse.Namespace) -> None:
    """A proof runs no C++, so an option for llc means that `--run` was forgotten."""
    names = "firings", "seed", "write_inputs", "triple", "helpers", "llc_flag", "cxx", "keep"
    _refuse(args, "--run", *names)


def check_run_options(args: argparse.Namespace) -> None:
    if args.inherit_flags:
        raise UsageError(
            "--inherit-flags is for proofs: --run tests the matcher that gicomb writes"
        )
    if args.write_mir:
        raise UsageError("--write-mir is for proofs: with --run, use --write-inputs DIR")
    if len(args.combiners or ()) > 1:
        raise UsageError("--run tests one combiner at a time")


def _refuse(args: argparse.Namespace, needed: str, *names: str) -> None:
    for name in names:
        if getattr(args, name) not in (None, []):
            raise UsageError(f"--{name.replace('_', '-')} needs {needed}")
