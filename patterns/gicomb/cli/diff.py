"""`gicomb diff`: compares two sets of rules by their lowered forms, and by what they do in llc."""

import argparse
import json
import sys

from gicomb import host
from gicomb.cli import llc_options, options
from gicomb.cli.console import UsageError, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.cli.stdin import STDIN, input_path
from gicomb.diff import report
from gicomb.diff.driver import diff_rules
from gicomb.diff.options import RunOptions
from gicomb.project.config import llvm_for

_FOR_RUNS = (
    *("generate", "seed", "no_reduce", "write_inputs", "jobs", "clang_flag", "at", "replace"),
    *("triple", "llc_flag", "helpers", "cxx", "cxx_flag", "keep", "worklist", "max_iterations"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for side in "old", "new":
        help = f"the {side} rule file, or - for standard input"
        parser.add_argument(side, metavar=side.upper(), type=input_path, help=help)
    help = "MIR, IR, bitcode, C or C++ to run both on; a folder of those; a compile_commands.json"
    parser.add_argument("inputs", metavar="INPUT", nargs="*", help=help)
    options.add_input_options(parser)
    help = "the combiner, group or rule to compare"
    parser.add_argument("--combiner", metavar="NAME", help=f"{help}, on both sides")
    for side in "old", "new":
        where = f"{help}, in {side.upper()}"
        parser.add_argument(f"--{side}", dest=f"{side}_name", metavar="NAME", help=where)
    options.add_order_option(parser)
    help = "report only what this rule or group causes; may be repeated"
    options.add_list(parser, "--rule", "NAME", help, dest="rules")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    help = "take only headers from --llvm, and run nothing"
    parser.add_argument("--no-run", action="store_true", help=help)

    runs = parser.add_argument_group("with --llvm or an INPUT, both sides are run in llc")
    help = "generate N inputs for each rule that differs (default: 600, and fewer for many rules)"
    options.add_count(runs, "--generate", may_be_zero=True, help=help)
    options.add_count(runs, "--seed", may_be_zero=True, help="generate other inputs")
    help = "show the smallest function of each kind as it is"
    runs.add_argument("--no-reduce", action="store_true", default=None, help=help)
    runs.add_argument("--write-inputs", metavar="DIR", help="save the input of each kind in DIR")
    help = "pass a flag to clang for each file of C or C++, as in --clang-flag=-Os"
    options.add_list(runs, "--clang-flag", "FLAG", help)
    options.add_jobs(runs)
    llc_options.add_place_arguments(parser)
    llc_options.add_llc_arguments(parser, "--timeout", host.Settings().timeout, with_pass=False)
    llc_options.add_build_arguments(parser)


@ending_cleanly()
def run(args: argparse.Namespace) -> int:
    if "-" in args.inputs and STDIN in (args.old, args.new):
        raise UsageError("a rule file and an INPUT cannot both be standard input")
    try:
        run_options = _run_options(args)
        found = diff_rules(
            args.old,
            args.new,
            old_name=args.old_name or args.combiner,
            new_name=args.new_name or args.combiner,
            rules=args.rules,
            run=run_options,
            order=args.order,
            **options.input_keywords(args),
        )
    except host.HostError as error:
        llc_options.report_failure(error)
        return 2
    if args.format == "json":
        write_output(STDOUT, json.dumps(report.as_data(found), indent=2) + "\n")
    else:
        write_output(STDOUT, report.as_text(found, use_colour(sys.stdout)))
    if found.runs and args.write_inputs:
        read = [*found.inputs, *args.inputs, *map(str, args.helpers)]
        llc_options.write_inputs(args.write_inputs, report.input_files(found.runs.kinds), read)
    return int(found.differs)


def _run_options(args: argparse.Namespace) -> RunOptions | None:
    """The `llvm` of `gicomb.toml` serves for a run, but does not by itself ask for one."""
    if args.no_run and args.inputs:
        raise UsageError("--no-run cannot be used with an INPUT")
    if args.no_run or not (args.llvm or args.inputs):
        options.refuse_without("a run: give --llvm PREFIX, and not --no-run", args, *_FOR_RUNS)
        return None
    args.llvm = llvm_for(args.new, args.llvm)
    if not args.llvm:
        raise UsageError("--llvm PREFIX is needed, to name the LLVM whose llc runs the rules")
    return RunOptions(
        inputs=["/dev/stdin" if path == "-" else path for path in args.inputs],
        generate=args.generate,
        seed=args.seed or 0,
        reduce=not args.no_reduce,
        triple=args.triple,
        llc_flags=args.llc_flag,
        clang_flags=args.clang_flag,
        place=llc_options.place(args) if args.at or args.replace else None,
        settings=llc_options.host_settings(args),
        helpers=args.helpers,
        cxx=args.cxx,
        cxx_flags=args.cxx_flag,
        keep=args.keep,
        jobs=args.jobs,
    )
