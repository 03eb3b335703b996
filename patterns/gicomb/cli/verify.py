"""`gicomb verify`: proves rules right, or shows where they are wrong."""

import argparse
import sys
from collections.abc import Sequence

import gicomb
from gicomb.cli import llc_options, options
from gicomb.cli.console import UsageError, progress_bar, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.prove import report
from gicomb.prove.check_claims import Settings
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.meanings_table import meanings_in
from gicomb.prove.palettes import WIDEST
from gicomb.prove.prover import DEFAULTS, verify_all
from gicomb.prove.verdicts import Result
from gicomb.rules.load import open_in_project
from gicomb.rules.rule import Rule

_LLC_SECONDS = 10.0
"""The default time limit of llc is shorter than in `try`, since generated inputs are tiny."""
_MOST_FIRINGS = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    help = "verify only this rule or group; may be repeated"
    options.add_list(parser, "--rule", "NAME", help, dest="rules")
    options.add_combiner_option(parser)
    parser.add_argument("--format", choices=("text", "json", "sarif"), default="text")
    parser.add_argument(
        "--inherit-flags",
        action="store_true",
        help="give new instructions all of the root's flags, as llvm-tblgen 22 does",
    )
    parser.add_argument(
        "--widths",
        type=_widths,
        metavar="N,...",
        help="try only scalars of these widths, and those that a rule names",
    )
    help = f"the processor time for each query (default: {DEFAULTS.timeout:g})"
    options.add_seconds(parser, "--timeout", help=help)
    options.add_jobs(parser)
    parser.add_argument(
        "--write-mir",
        metavar="OUT",
        help="write the counterexamples, if there are any, to OUT as an input for 'gicomb try'",
    )
    group = parser.add_argument_group("testing in llc")
    help = "run the rules, C++ and all, on generated inputs"
    group.add_argument("--run", action="store_true", help=help)
    help = "the firings of each rule to check (default: 400, and down to 30 for many rules)"
    options.add_count(group, "--firings", most=_MOST_FIRINGS, help=help)
    group.add_argument("--seed", type=int, metavar="N", help="make other inputs (default: 0)")
    help = "write the reduced input of each finding into DIR"
    group.add_argument("--write-inputs", metavar="DIR", help=help)
    llc_options.add_llc_arguments(parser, "--llc-timeout", _LLC_SECONDS)
    llc_options.add_build_arguments(parser)
    options.add_order_option(group)


@ending_cleanly()
def run(args: argparse.Namespace) -> int:
    if args.run:
        from gicomb.cli import verify_run

        return verify_run.run(args)
    # A proof runs no C++, so an option for llc means that --run was forgotten.
    for_llc = "firings", "seed", "write_inputs", "triple", "helpers", "llc_flag", "cxx", "keep"
    options.refuse_without("--run", args, *for_llc, "order", "worklist")
    if args.pass_name:
        raise UsageError("--pass needs --run")
    if args.write_mir == STDOUT:
        raise UsageError("--write-mir needs a file, since the verdicts go to standard output")
    book, file, _ = open_in_project(args.file, **options.input_keywords(args))
    rules = chosen_rules(book, args.rules, args.combiners, file)
    meanings = meanings_in(book)
    settings = Settings(args.inherit_flags, args.timeout or DEFAULTS.timeout, args.widths)
    with progress_bar() as progress:
        results = verify_all(rules, settings, args.jobs, progress, meanings)
    if args.format == "json":
        write_output(STDOUT, report.as_json(results))
    elif args.format == "sarif":
        write_output(STDOUT, _as_sarif(results, rules))
    else:
        write_output(STDOUT, report.as_text(results, use_colour(sys.stdout)))
    if args.write_mir and any(result.counterexample for result in results):
        write_output(args.write_mir, report.as_mir(results), inputs=[args.file])
    return int(any(result.verdict == "refuted" for result in results))


def _as_sarif(results: Sequence[Result], rules: Sequence[Rule]) -> str:
    """A rule that is proved, with no warning or note, needs no one's attention and is left out."""
    from gicomb.lint.registry import CODES
    from gicomb.source.formats import render_sarif

    records = {rule.name: rule.record for rule in rules}
    shown = (each for each in results if each.verdict != "proved" or each.warnings or each.notes)
    findings = [report.as_finding(each, records[each.rule]) for each in shown]
    return render_sarif(findings, CODES, gicomb.__version__)


def _widths(text: str) -> tuple[int, ...]:
    words = [word.strip().removeprefix("s") for word in text.split(",")]
    if not all(word.isdecimal() and 0 < int(word) <= WIDEST for word in words):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of widths from 1 to {WIDEST}")
    return tuple(map(int, words))
