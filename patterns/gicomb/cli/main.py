"""The `gicomb` command: finds the subcommand, loads only that, and runs it."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, NoReturn

import gicomb
from gicomb.cli import process
from gicomb.cli.console import CommandError, UsageError


class Command(NamedTuple):
    """A module of this package with `add_arguments(parser)` and `run(args) -> int`.

    The module may have `respell(argv)`, for a spelling that argparse cannot read.
    `run` may raise `InputError`, `CommandError` or `OSError`, and `UsageError` (status 2).
    """

    module: str
    summary: str
    extra: str | None = None
    """The extra that installs the packages which the command imports."""
    gc_thresholds: tuple[int, int, int] | None = None
    """When the garbage collector runs, as for `gc.set_threshold`. None keeps Python's choice."""
    teardown: bool = True
    """Whether Python must shut down in order. Without that, the process ends much sooner."""
    failure: int = 1
    """The exit status after an error in the input or from the system."""


_NEVER = 0, 0, 0
"""These thresholds turn the collector off, for a command that ends before garbage matters."""
_SELDOM = 500_000, 4, 4
"""With these, memory does not grow with the number of files, and one target is not slowed."""
_PER_EDIT = 5_000, 1, 1
"""An edit leaves records as garbage, and those that a collection met in use have grown old."""


COMMANDS = {
    "compile": Command(
        "compile", "write the C++ matcher of a combiner", gc_thresholds=_NEVER, teardown=False
    ),
    "check": Command(
        "check", "report the errors and lints of rule files", gc_thresholds=_SELDOM, teardown=False
    ),
    "explain": Command("explain", "say what the code of a finding means", teardown=False),
    "dump": Command(
        "dump", "show what a stage of the compiler made", gc_thresholds=_NEVER, teardown=False
    ),
    "verify": Command("verify", "prove or refute rules", extra="verify"),
    "try": Command("try_", "run the rules on MIR or IR in llc"),
    "diff": Command("diff", "compare what two sets of rules do", failure=2),
    "export": Command("export", "write rules as plain TableGen, a MIR test or Alive2 proofs"),
    "measure": Command("measure", "show what each rule does to the size of real code"),
    "plugin": Command("plugin", "build a plugin that runs the rules in a stock llc or clang"),
    "lsp": Command(
        "lsp", "run the language server", extra="lsp", gc_thresholds=_PER_EDIT, teardown=False
    ),
}


def run() -> NoReturn:
    """The entry point."""
    command = COMMANDS.get(sys.argv[1]) if len(sys.argv) > 1 else None
    if command and command.gc_thresholds:
        gc.set_threshold(*command.gc_thresholds)
    process.leave(main(sys.argv[1:]), teardown=bool(command and command.teardown))


def main(argv: Sequence[str]) -> int:
    """Runs a command line, and gives its exit status."""
    if argv and argv[0] in COMMANDS:
        return process.status_of(lambda: _run_command(argv[0], argv[1:]), COMMANDS[argv[0]].failure)
    return process.status_of(lambda: _run_top_level(argv))


def _run_command(name: str, argv: Sequence[str]) -> int:
    from gicomb.tablegen.records import deep_stack  # `gicomb --version` has no use for it.

    command = COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"gicomb {name}", description=command.summary, allow_abbrev=False
    )
    try:
        module = import_module(f"gicomb.cli.{command.module}")
        module.add_arguments(parser)
        words = getattr(module, "respell", list)(argv)
        with deep_stack:
            status: int = module.run(parser.parse_intermixed_args(words))
    except UsageError as error:
        parser.error(str(error))
    except ModuleNotFoundError as error:
        if not error.name or error.name.startswith("gicomb"):
            raise
        extra = command.extra or "verify"  # `try --verify` and `diff --llvm` need that one.
        raise CommandError(
            f"'gicomb {name}' needs the '{extra}' extra: there is no module '{error.name}'",
            help=f"in gicomb's source folder, run: {sys.executable} -m pip install '.[{extra}]'",
        ) from None
    return status


def _run_top_level(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="gicomb",
        description="A compiler, linter and prover for LLVM GlobalISel combiner rules.",
        epilog="'gicomb COMMAND --help' lists a command's options.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"gicomb {gicomb.__version__}")
    folders = parser.add_mutually_exclusive_group()
    package = os.path.dirname(gicomb.__file__)
    for name, content in ("cmake", "the CMake package"), ("include", "gicomb/Prelude.td"):
        folders.add_argument(
            f"--{name}-dir",
            action="store_const",
            dest="folder",
            const=os.path.join(package, name),
            help=f"print the folder that holds {content}",
        )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    folder = parser.parse_args(argv).folder
    if folder is None:
        parser.print_help(sys.stderr)
        return 2
    print(folder)
    return 0
