"""The options of `try --verify` and `verify --run`. Declaring them imports no extra."""

import argparse

from gicomb.cli.console import UsageError

LLC_SECONDS = 10.0
"""For `--run`, whose inputs are tiny."""
_MOST_SECONDS = 24 * 3600
_MOST_FIRINGS = 1_000_000


def add_try_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("checking the result")
    group.add_argument(
        "--verify", action="store_true", help="prove that each changed function still does the same"
    )
    group.add_argument(
        "--query-timeout",
        type=float,
        metavar="SECONDS",
        help="the time limit of each query to the solver (default: 3)",
    )
    group.add_argument(
        "-j", "--jobs", type=int, metavar="N", help="use N processes (default: one for each core)"
    )
    _add_write_inputs(group, "refuted function")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("testing in llc")
    group.add_argument(
        "--run", action="store_true", help="run the rules, C++ and all, on generated inputs"
    )
    group.add_argument(
        "--firings",
        type=int,
        metavar="N",
        help="the firings of each rule to check (default: 400, and down to 30 for many rules)",
    )
    group.add_argument("--seed", type=int, metavar="N", help="make other inputs (default: 0)")
    _add_write_inputs(group, "finding")


def _add_write_inputs(group: "argparse._ArgumentGroup", what: str) -> None:
    group.add_argument(
        "--write-inputs", metavar="DIR", help=f"write the reduced input of each {what} into DIR"
    )


def check_try_options(args: argparse.Namespace) -> None:
    if args.verify and args.why:
        raise UsageError("--verify and --why cannot be used together")
    if args.why and args.output:
        raise UsageError("--why goes with neither -o nor --verify")
    if not args.verify:
        _refuse(args, "--verify", "query_timeout", "jobs", "write_inputs")
    if args.query_timeout is not None and not 0 < args.query_timeout <= _MOST_SECONDS:
        raise UsageError(f"--query-timeout must be above 0 and at most {_MOST_SECONDS}")
    if args.jobs is not None and args.jobs < 1:
        raise UsageError("--jobs must be above 0")


def check_proof_options(args: argparse.Namespace) -> None:
    """A proof runs no C++, so an option for that is a sign that `--run` was forgotten."""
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
    if args.firings is not None and not 0 < args.firings <= _MOST_FIRINGS:
        raise UsageError(f"--firings must be above 0 and at most {_MOST_FIRINGS}")
    if not 0 < args.llc_timeout <= _MOST_SECONDS:
        raise UsageError(f"--llc-timeout must be above 0 and at most {_MOST_SECONDS}")


def _refuse(args: argparse.Namespace, needed: str, *names: str) -> None:
    for name in names:
        if getattr(args, name) not in (None, []):
            raise UsageError(f"--{name.replace('_', '-')} needs {needed}")
