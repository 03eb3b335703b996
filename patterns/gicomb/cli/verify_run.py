"""`gicomb verify --run`: tests rules in llc, on inputs that are made from their patterns."""

import argparse
import sys

from gicomb import host
from gicomb.cli import llc_options
from gicomb.cli.console import CommandError, UsageError, progress_bar, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.fuzz import report as run_report
from gicomb.fuzz.campaign import run_campaign
from gicomb.fuzz.discovery import find_vocabulary
from gicomb.host.subtargets import feature_flags
from gicomb.mir.reader import read_module
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.meanings_table import meanings_in
from gicomb.rules.load import RuleFile
from gicomb.source.files import SourceFile
from gicomb.validate.environment import Environment

_QUERY_SECONDS = 1.0
_PROBE_INPUTS = 1200
"""The numbers of the rules in llc's own pass are checked on about this many inputs."""


def run(args: argparse.Namespace) -> int:
    if args.inherit_flags:
        raise UsageError("--inherit-flags is for proofs: --run tests gicomb's own matcher")
    if args.write_mir:
        raise UsageError("--write-mir is for proofs: with --run, use --write-inputs DIR")
    if args.format == "sarif":
        raise UsageError("--format sarif is for proofs: with --run, use --format json")
    if len(args.combiners) > 1:
        raise UsageError("--run tests one combiner at a time")
    return llc_options.with_rules(args, _run)


def _run(args: argparse.Namespace, rules: RuleFile) -> int:
    book = rules.book
    combiner = llc_options.chosen_combiner(args, rules, next(iter(args.combiners), None))
    chosen = chosen_rules(book, args.rules) if args.rules else combiner.rules
    if strays := [rule.name for rule in chosen if rule not in combiner.rules]:
        raise CommandError(f"'{strays[0]}' is not a rule of the combiner '{combiner.name}'")

    meanings = meanings_in(book)
    with (
        llc_options.runner_of(args, rules, combiner, probe_inputs=_PROBE_INPUTS) as plugin,
        progress_bar() as bar,
    ):
        flags, settings = llc_options.llc_flags(args), llc_options.host_settings(args)
        llc, empty = host.Llc(plugin, flags, settings).with_target()
        if isinstance(plugin, host.StockPass):
            for flag in feature_flags(plugin, combiner.rules, llc.flags):
                print(f"note: running with --llc-flag={flag}, which rules ask for", file=sys.stderr)
                llc = llc._replace(flags=[*llc.flags, flag])
        module = read_module(SourceFile("llc's output", empty.text))
        results = run_campaign(
            combiner.rules,
            chosen,
            find_vocabulary(llc, empty, book.target),
            llc,
            Environment.of(
                module, llc.flags, book.target, args.timeout or _QUERY_SECONDS, meanings
            ),
            helpers=llc_options.helper_code(args),
            firings=args.firings,
            seed=args.seed or 0,
            jobs=args.jobs,
            progress=bar,
        )
    if args.format == "json":
        write_output(STDOUT, run_report.as_json(results))
    else:
        write_output(STDOUT, run_report.as_text(results, use_colour(sys.stdout)))
    if args.write_inputs:
        files = run_report.input_files(results)
        llc_options.write_inputs(args.write_inputs, files, llc_options.files_read(args, rules))
    asked = {rule.name for rule in chosen}
    return int(any(result.faults for result in results if result.rule in asked))
