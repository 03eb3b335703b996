"""The options for building a plugin and running llc, which `try` and `verify --run` share."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import quote

from gicomb import host
from gicomb.cleanup import scratch_folder
from gicomb.cli import options
from gicomb.cli.console import UsageError, report
from gicomb.cli.output import write_output
from gicomb.codegen.generate import Matcher
from gicomb.project.config import find_config
from gicomb.rules.load import RuleFile, open_in_project
from gicomb.source.render import printable

_LONGEST_NAME = 200


def add_arguments(parser: argparse.ArgumentParser, timeout_option: str, seconds: float) -> None:
    """`timeout_option` is the command's name for llc's time limit, and `seconds` its default."""
    build = parser.add_argument_group("building the matcher")
    help = "a header that defines what the rules' C++ calls; may be repeated"
    options.add_list(build, "--helpers", "HEADER", help, type=Path)
    build.add_argument("--cxx", metavar="COMPILER", help="the C++ compiler, in place of $CXX")
    help = "pass a flag to the compiler, as in --cxx-flag=-O2"
    options.add_list(build, "--cxx-flag", "FLAG", help)
    build.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the plugin and its sources in DIR"
    )
    llc = parser.add_argument_group("running llc")
    llc.add_argument("--triple", metavar="T", help="the target, unless the input names it")
    help = "pass a flag to llc, as in --llc-flag=-mattr=+sve"
    options.add_list(llc, "--llc-flag", "FLAG", help)
    help = "go over each function at most N times (default: until nothing changes)"
    options.add_count(llc, "--max-iterations", may_be_zero=True, default=0, help=help)
    help = "stop llc after this long (default: %(default)s)"
    options.add_seconds(llc, timeout_option, dest="llc_timeout", default=seconds, help=help)


def with_rules(args: argparse.Namespace, job: Callable[[argparse.Namespace, RuleFile], int]) -> int:
    """Opens the rules in their project, runs a job on them, and reports any `HostError`.

    This sets `args.llvm` from `gicomb.toml` if the command line did not.
    """
    try:
        args.llvm = args.llvm or find_config(os.path.dirname(os.path.abspath(args.file))).llvm
        if not args.llvm:
            raise UsageError("--llvm PREFIX is needed, to name the LLVM whose llc runs the rules")
        host.Llvm.at(args.llvm)
        for header in args.helpers:
            header.open("rb").close()
        return job(
            args, open_in_project(args.file, order=args.order, **options.input_keywords(args))
        )
    except host.HostError as error:
        report([error.diagnostic])
        relay(error.detail)
        return 2 if isinstance(error, host.SetupError) else 1


@contextmanager
def built_plugin(args: argparse.Namespace, matcher: Matcher) -> Iterator[host.Plugin]:
    """Builds the matcher as a plugin. Its folder is then removed, unless `--keep` named it."""
    llvm = host.Llvm.at(args.llvm)
    with nullcontext(args.keep) if args.keep else scratch_folder() as folder:
        plugin = host.build_plugin(
            matcher,
            llvm,
            folder,
            helpers=args.helpers,
            compiler=host.Compiler.find(llvm, args.cxx),
            flags=args.cxx_flag,
        )
        relay(plugin.warnings)
        yield plugin


def llc_flags(args: argparse.Namespace) -> list[str]:
    return [*([f"-mtriple={args.triple}"] if args.triple else []), *args.llc_flag]


def host_settings(args: argparse.Namespace) -> host.Settings:
    return host.Settings(args.llc_timeout, args.max_iterations)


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


def relay(text: str) -> None:
    """Passes on what another program printed, without anything that a terminal would act on."""
    for line in text.rstrip().splitlines():
        print(printable(line.expandtabs()), file=sys.stderr)
