"""The options for building a plugin and running llc, which several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gicomb import host
from gicomb.api import compile_combiners
from gicomb.cleanup import scratch_folder
from gicomb.cli import options
from gicomb.cli.console import UsageError, report
from gicomb.cli.output import write_output
from gicomb.codegen.generate import Matcher, option_prefix
from gicomb.host.stages import STAGES, option_prefix_of_pass
from gicomb.host.toolchain import SINGLE_PASS_SINCE
from gicomb.project.config import llvm_for
from gicomb.rules.load import RuleFile, open_in_project, read_combiners
from gicomb.rules.rule import Combiner
from gicomb.source.render import printable

OPTIMIZED = ("-O2",)
"""A plugin that is to be timed, or used in a real build, is compiled with these flags."""

_LONGEST_NAME = 200
_NOT_WITH_PASS = ("at", "replace", "worklist", "max_iterations", "order", "cxx", "cxx_flag", "why")


def add_rule_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--combiner", metavar="NAME", help="the GICombiner, if there are several")
    options.add_order_option(parser)


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    build = parser.add_argument_group("building the matcher")
    help = "a header that defines what the rules' C++ calls; may be repeated"
    options.add_list(build, "--helpers", "HEADER", help, type=Path)
    build.add_argument("--cxx", metavar="COMPILER", help="the C++ compiler, in place of $CXX")
    help = "pass a flag to the compiler, as in --cxx-flag=-O2"
    options.add_list(build, "--cxx-flag", "FLAG", help)
    build.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the plugin and its sources in DIR"
    )
    help = "go over a function as real passes do (the default), or until nothing changes"
    build.add_argument("--worklist", choices=("single-pass", "fixed-point"), help=help)
    help = "go over each function at most N times; 0 is no limit (default: as the worklist does)"
    options.add_count(build, "--max-iterations", may_be_zero=True, help=help)


def add_place_arguments(parser: argparse.ArgumentParser) -> None:
    place = parser.add_argument_group("where the rules run")
    help = f"run them after the target's combiner of this stage (default: {host.Place().point})"
    place.add_argument("--at", choices=STAGES, help=help)
    help = "turn off the rules of that combiner"
    place.add_argument("--replace", action="store_true", default=None, help=help)


def add_llc_arguments(
    parser: argparse.ArgumentParser, timeout_option: str, seconds: float, with_pass: bool = True
) -> None:
    """`timeout_option` is the command's name for llc's time limit, and `seconds` its default."""
    llc = parser.add_argument_group("running llc")
    if with_pass:
        help = "use llc's own pass NAME, which was built from FILE, and compile no C++"
        llc.add_argument("--pass", dest="pass_name", metavar="NAME", help=help)
    llc.add_argument("--triple", metavar="T", help="the target, unless the input names it")
    help = "pass a flag to llc, as in --llc-flag=-mattr=+sve"
    options.add_list(llc, "--llc-flag", "FLAG", help)
    help = "stop llc after this long (default: %(default)s)"
    options.add_seconds(llc, timeout_option, dest="llc_timeout", default=seconds, help=help)


def with_rules(args: argparse.Namespace, job: Callable[[argparse.Namespace, RuleFile], int]) -> int:
    """Opens the rules in their project, runs a job on them, and reports any `HostError`.

    This sets `args.llvm` from `gicomb.toml` if the command line did not.
    """
    for name in _NOT_WITH_PASS if _pass_name(args) else ():
        if getattr(args, name, None) not in (None, []):
            option = name.replace("_", "-")
            raise UsageError(
                f"--{option} cannot be used with --pass, which runs llc's own combiner"
            )
    try:
        args.llvm = llvm_for(args.file, args.llvm)
        if not args.llvm:
            raise UsageError("--llvm PREFIX is needed, to name the LLVM whose llc runs the rules")
        host.Llvm.at(args.llvm)
        for header in args.helpers:
            header.open("rb").close()
        return job(
            args, open_in_project(args.file, order=args.order, **options.input_keywords(args))
        )
    except host.HostError as error:
        report_failure(error)
        return 2 if isinstance(error, host.SetupError) else 1


def _pass_name(args: argparse.Namespace) -> str | None:
    return getattr(args, "pass_name", None)


def chosen_combiner(args: argparse.Namespace, rules: RuleFile, name: str | None) -> Combiner:
    """Reads the combiner that has this name, or that `--pass` is named after, or the only one."""
    book, file, _ = rules
    if not name and (pass_name := _pass_name(args)) and book.records.has_class("GICombiner"):
        names = (record.name for record in book.records.derived_from("GICombiner"))
        name = next(
            (n for n in names if option_prefix(n) == option_prefix_of_pass(pass_name)), None
        )
    [combiner] = read_combiners(book, [name] if name else None, file)
    return combiner


def files_read(args: argparse.Namespace, rules: RuleFile) -> list[str]:
    """Gives the files that no output may overwrite."""
    return [*(file.path for file in rules.book.records.files), *map(str, args.helpers)]


@contextmanager
def runner_of(
    args: argparse.Namespace,
    rules: RuleFile,
    combiner: Combiner,
    flags: Sequence[str] = (),
    probe_inputs: int = 400,
) -> Iterator[host.Runner]:
    """Gives the pass that `--pass` names, or else a plugin that is built with these flags.

    The pass is first tried on about `probe_inputs` functions, to see that it has the file's rules.
    """
    if pass_name := _pass_name(args):
        from gicomb.fuzz.numbering import require_same_numbers

        with _folder(args) as folder:
            stock = host.StockPass.of(combiner, host.Llvm.at(args.llvm), pass_name, folder)
            code, target = helper_code(args), rules.book.target
            require_same_numbers(stock, combiner.rules, target, code, probe_inputs)
            yield stock
    else:
        with built_plugin(args, compiled(rules, combiner), flags) as plugin:
            yield plugin


def helper_code(args: argparse.Namespace) -> str:
    """Gives the C++ that the rules may call. With `--pass`, that includes the back end's own."""
    from gicomb.fuzz.back_end import helper_text

    return helper_text(args.helpers, Path(args.file) if _pass_name(args) else None)


def compiled(rules: RuleFile, combiner: Combiner) -> Matcher:
    compilation = compile_combiners(rules.book, [combiner], rules.context.order)
    report(compilation.warnings)
    return compilation.matchers[0]


@contextmanager
def built_plugin(
    args: argparse.Namespace, matcher: Matcher, flags: Sequence[str] = (), **keywords: Any
) -> Iterator[host.Plugin]:
    """Builds the matcher as a plugin. Its folder is then removed, unless `--keep` named it."""
    llvm = host.Llvm.at(args.llvm)
    with _folder(args) as folder:
        plugin = host.build_plugin(
            matcher,
            llvm,
            folder,
            helpers=args.helpers,
            compiler=host.Compiler.find(llvm, args.cxx),
            flags=[*flags, *args.cxx_flag],
            settings=host_settings(args),
            **keywords,
        )
        relay(plugin.warnings)
        yield plugin


def _folder(args: argparse.Namespace) -> AbstractContextManager[Path]:
    if not args.keep:
        return scratch_folder()
    args.keep.mkdir(parents=True, exist_ok=True)
    return nullcontext(args.keep.absolute())


def llc_flags(args: argparse.Namespace) -> list[str]:
    return [*([f"-mtriple={args.triple}"] if args.triple else []), *args.llc_flag]


def place(args: argparse.Namespace) -> host.Place:
    return host.Place(args.at or host.Place().point, bool(args.replace))


def host_settings(args: argparse.Namespace) -> host.Settings:
    llvm, settings = host.Llvm.at(args.llvm), host.Settings()
    if args.worklist == "single-pass":
        llvm.require(SINGLE_PASS_SINCE, "the single-pass worklist")
    if args.worklist != "fixed-point":
        settings = settings.as_in_real_passes(llvm)
    if args.max_iterations is not None:
        settings = settings._replace(max_iterations=args.max_iterations)
    return settings._replace(timeout=getattr(args, "llc_timeout", settings.timeout))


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


def report_failure(error: host.HostError) -> None:
    report([error.diagnostic])
    relay(error.detail)


def relay(text: str) -> None:
    """Passes on what another program printed, without anything that a terminal would act on."""
    for line in text.rstrip().splitlines():
        print(printable(line.expandtabs()), file=sys.stderr)
