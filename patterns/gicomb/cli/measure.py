"""`gicomb measure`: compiles real code with and without the rules, and says what each one does."""

import argparse
import sys

from gicomb import host
from gicomb.cli import llc_options, options
from gicomb.cli.console import progress_bar, use_colour
from gicomb.cli.output import STDOUT, require_writable, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.host.plugin import require_pipeline
from gicomb.measure import Compiles, find_sources, measure, report
from gicomb.rules.load import RuleFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    help = "IR, bitcode, C or C++; a folder of those; or a compile_commands.json"
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help=help)
    llc_options.add_rule_choice(parser)
    parser.add_argument("--format", choices=("text", "json", "html"), default="text")
    parser.add_argument(
        "-o", "--output", metavar="OUT", default=STDOUT, help="write the report to OUT"
    )
    help = "pass a flag to clang for each file of C or C++, as in --clang-flag=-Os"
    options.add_list(parser, "--clang-flag", "FLAG", help)
    options.add_jobs(parser)
    llc_options.add_place_arguments(parser)
    llc_options.add_llc_arguments(parser, "--timeout", host.Settings().timeout)
    llc_options.add_build_arguments(parser)


@ending_cleanly()
def run(args: argparse.Namespace) -> int:
    return llc_options.with_rules(args, _measure)


def _measure(args: argparse.Namespace, rules: RuleFile) -> int:
    if not args.pass_name:
        require_pipeline(host.Llvm.at(args.llvm))
    sources = find_sources(args.inputs)
    combiner = llc_options.chosen_combiner(args, rules, args.combiner)
    inputs = [*llc_options.files_read(args, rules), *args.inputs, *(str(s.path) for s in sources)]
    require_writable(args.output, inputs)
    place, settings = llc_options.place(args), llc_options.host_settings(args)
    with (
        llc_options.runner_of(args, rules, combiner, llc_options.OPTIMIZED) as runner,
        progress_bar() as bar,
    ):
        measured = measure(
            Compiles(runner, args.llc_flag, place, settings),
            sources,
            triple=args.triple,
            clang_flags=args.clang_flag,
            with_examples=args.format == "html",
            jobs=args.jobs,
            progress=bar,
        )
    if args.format == "html":
        where = f"in {args.pass_name}" if args.pass_name else f"at {place.point}"
        text = report.as_page(measured, f"{combiner.name} {where}")
    elif args.format == "json":
        text = report.as_json(measured)
    else:
        text = report.as_text(measured, args.output == STDOUT and use_colour(sys.stdout))
    write_output(args.output, text, inputs=inputs)
    return int(measured.has_faults)
