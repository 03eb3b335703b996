"""`gicomb try --verify`: checks that each function which the rules changed still does the same."""

import argparse
from typing import TextIO

from gicomb import host
from gicomb.cli.console import use_colour
from gicomb.cli.llc_options import write_inputs
from gicomb.mir.reader import read_module
from gicomb.source.files import SourceFile
from gicomb.target.target import Target
from gicomb.validate import report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import DEFAULT_SECONDS, Environment


def run(
    args: argparse.Namespace,
    target: Target,
    llc: host.Llc,
    program: host.Program,
    outcome: host.Outcome,
    stream: TextIO,
) -> int:
    module = read_module(SourceFile(f"{args.input} (as llc prints it)", program.text))
    seconds = args.query_timeout or DEFAULT_SECONDS
    environment = Environment.of(module, program.flags, target, seconds)
    results = []
    for checked in check_changes(llc, program, module, outcome.functions, environment, args.jobs):
        print(report.function_text(checked, use_colour(stream)), end="", file=stream, flush=True)
        results.append(checked)
    stream.write(report.summary(results))
    if args.write_inputs:
        files = ((each.name, each.miscompile.file) for each in results if each.miscompile)
        write_inputs(args.write_inputs, files, [args.file, str(args.input)])
    return int(any(checked.result.verdict == "refuted" for checked in results))
