"""`gicomb try --verify`: checks that each function which the rules changed still does the same."""

import argparse
import json
from typing import TextIO

from gicomb import host
from gicomb.cli.console import use_colour
from gicomb.cli.llc_options import write_inputs
from gicomb.host.report import as_data
from gicomb.mir.reader import read_module
from gicomb.prove.meanings_table import meanings_in
from gicomb.rules.rulebook import RuleBook
from gicomb.source.files import SourceFile
from gicomb.validate import report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import DEFAULT_SECONDS, Environment


def run(
    args: argparse.Namespace,
    book: RuleBook,
    llc: host.Llc,
    program: host.Program,
    outcome: host.Outcome,
    stream: TextIO,
) -> bool:
    """Prints the verdicts, and tells whether a function was refuted."""
    module = read_module(SourceFile(f"{args.input} (as llc prints it)", program.text))
    seconds = args.query_timeout or DEFAULT_SECONDS
    environment = Environment.of(module, program.flags, book.target, seconds, meanings_in(book))
    fired = {function.name for function in outcome.functions if function.firings}
    results = []
    for checked in check_changes(llc, program, module, outcome.functions, environment, args.jobs):
        # C++ can change a function and then say that it did not fire, so those are checked too.
        if checked.name in fired or checked.result.verdict == "refuted":
            results.append(checked)
            if args.format == "text":
                stream.write(report.function_text(checked, use_colour(stream)))
                stream.flush()
    if args.format == "json":
        verdicts = {checked.name: report.function_data(checked) for checked in results}
        data = as_data(outcome, llc.plugin.rule_names, verdicts=verdicts)
        print(json.dumps(data, indent=2), file=stream)
    else:
        stream.write(report.summary(results))
    if args.write_inputs:
        files = ((each.name, each.miscompile.file) for each in results if each.miscompile)
        write_inputs(args.write_inputs, files, [args.file, str(args.input)])
    return any(checked.result.verdict == "refuted" for checked in results)
