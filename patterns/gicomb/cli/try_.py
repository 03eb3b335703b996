"""`gicomb try`: runs the rules on MIR or IR in llc, and shows what they did."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from gicomb.api import compile_combiners
from gicomb.cli import options, verify_options
from gicomb.cli.console import UsageError, report, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.process import unwinding_on_sigterm
from gicomb.host.report import report as outcome_report
from gicomb.project.config import find_config
from gicomb.rules.load import RuleFile, open_in_project, read_combiners
from gicomb.source.render import printable

_MAX_SECONDS = 24 * 3600
_STDIN = Path("/dev/stdin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the rules, or - for standard input")
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=lambda word: _STDIN if word == "-" else Path(word),
        help="a .mir, .ll or .bc file, or - for IR on standard input",
    )
    options.add_input_options(parser)
    parser.add_argument("--combiner", metavar="NAME", help="the GICombiner, if there are several")
    options.add_order_option(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the rewritten MIR to OUT; - is stdout"
    )
    parser.add_argument(
        "--why", metavar="RULE", help="say what stopped RULE at each instruction, not what changed"
    )
    add_host_options(parser)
    verify_options.add_try_options(parser)


def add_host_options(parser: argparse.ArgumentParser, timeout_option: str = "--timeout") -> None:
    """Adds the options of every command that runs rules in llc."""
    build = parser.add_argument_group("building the matcher")
    build.add_argument(
        "--helpers",
        action="append",
        default=[],
        type=Path,
        metavar="HEADER",
        help="a header that defines what the rules' C++ calls; may be repeated",
    )
    build.add_argument("--cxx", metavar="COMPILER", help="the C++ compiler, in place of $CXX")
    build.add_argument(
        "--cxx-flag",
        action="append",
        default=[],
        metavar="FLAG",
        help="pass a flag to the compiler, as in --cxx-flag=-O2",
    )
    build.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the plugin and its sources in DIR"
    )
    llc = parser.add_argument_group("running llc")
    llc.add_argument("--triple", metavar="T", help="the target, unless the input names it")
    llc.add_argument(
        "--llc-flag",
        action="append",
        default=[],
        metavar="FLAG",
        help="pass a flag to llc, as in --llc-flag=-mattr=+sve",
    )
    llc.add_argument(
        "--max-iterations",
        type=int,
        default=0,
        metavar="N",
        help="go over each function at most N times (default: until nothing changes)",
    )
    llc.add_argument(
        timeout_option,
        type=float,
        default=host.Settings().timeout,
        metavar="SECONDS",
        help="stop llc after this long (default: %(default)s)",
    )


def with_host(args: argparse.Namespace, job: Callable[[RuleFile], int]) -> int:
    """Checks the options of `add_host_options`, opens the rules, and runs a job on them.

    It sets `args.llvm` from `gicomb.toml` if the command line did not, and reports a `HostError`.
    """
    if not 0 < args.timeout <= _MAX_SECONDS:
        raise UsageError(f"--timeout must be above 0 and at most {_MAX_SECONDS}")
    if not 0 <= args.max_iterations < 2**31:
        raise UsageError("--max-iterations must be a count")
    try:
        path = options.input_path(args.file)
        args.llvm = args.llvm or find_config(os.path.dirname(os.path.abspath(path))).llvm
        if not args.llvm:
            raise UsageError("--llvm PREFIX is needed, to name the LLVM whose llc runs the rules")
        host.Llvm.at(args.llvm)
        for header in args.helpers:
            header.open("rb").close()
        return job(open_in_project(path, order=args.order, **options.input_keywords(args)))
    except host.HostError as error:
        report([error.diagnostic])
        relay(error.detail)
        return 2 if isinstance(error, host.SetupError) else 1


@contextmanager
def built_plugin(args: argparse.Namespace, matcher: host.MatcherText) -> Iterator[host.Plugin]:
    """The matcher as a plugin, whose folder goes afterwards unless it is to be kept."""
    llvm = host.Llvm.at(args.llvm)
    with nullcontext(args.keep) if args.keep else TemporaryDirectory(prefix="gicomb-") as folder:
        plugin = host.build_plugin(
            matcher,
            llvm,
            Path(folder),
            helpers=args.helpers,
            compiler=host.Compiler.find(llvm, args.cxx),
            flags=args.cxx_flag,
        )
        relay(plugin.warnings)
        yield plugin


def llc_flags(args: argparse.Namespace) -> list[str]:
    return [*([f"-mtriple={args.triple}"] if args.triple else []), *args.llc_flag]


def host_settings(args: argparse.Namespace) -> host.Settings:
    return host.Settings(args.timeout, args.max_iterations)


def run(args: argparse.Namespace) -> int:
    if args.file == "-" and args.input == _STDIN:
        raise UsageError("FILE and INPUT cannot both be standard input")
    verify_options.check_try_options(args)
    # Python runs no handler during a query to Z3, so with --verify one would delay the end.
    with nullcontext() if args.verify else unwinding_on_sigterm():
        return with_host(args, lambda rules: _try(args, rules))


def _try(args: argparse.Namespace, rules: RuleFile) -> int:
    if not args.input.is_fifo():  # A pipe's writer would take this closing for the end of reading.
        args.input.open("rb").close()
    book, file, context = rules
    [combiner] = read_combiners(book, args.combiner and [args.combiner], file)
    if args.why:
        from gicomb.cli import why

        return why.run(args, book, combiner, context.order)
    compilation = compile_combiners(book, [combiner], context.order)
    report(compilation.warnings)
    [matcher] = compilation.matchers
    with built_plugin(args, matcher) as plugin:
        program = host.read_program(plugin, args.input, llc_flags(args))
        outcome = host.run(plugin, program, host_settings(args))
        relay(outcome.messages)

        if args.output:
            inputs = [*compilation.inputs, *map(str, [args.input, *args.helpers])]
            write_output(args.output, outcome.text, inputs=inputs)
        stream = sys.stderr if args.output == STDOUT else sys.stdout
        if args.verify:
            from gicomb.cli import try_verify

            llc = try_verify.Llc(plugin, program.flags, host_settings(args))
            return try_verify.run(args, book.target, llc, program, outcome, stream)
    stream.write(outcome_report(outcome, matcher.rule_names, use_colour(stream)))
    return 0


def relay(text: str) -> None:
    """Passes on what another program printed, less anything that a terminal would act on."""
    for line in text.rstrip().splitlines():
        print(printable(line.expandtabs()), file=sys.stderr)
