"""`gicomb try`: runs the rules on MIR or IR in llc, and shows what they did."""

import argparse
import json
import sys
from pathlib import Path

from gicomb import host
from gicomb.cli import llc_options, options
from gicomb.cli.console import UsageError, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.cli.stdin import STDIN
from gicomb.cli.try_input import note_context, read_program
from gicomb.host import report
from gicomb.host.final_code import before_and_after
from gicomb.host.plugin import require_pipeline
from gicomb.rules.load import RuleFile

_STDIN = Path("/dev/stdin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=lambda word: _STDIN if word == "-" else Path(word),
        help="a .mir, .ll or .bc file, or - for standard input",
    )
    llc_options.add_rule_choice(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the rewritten MIR to OUT; - is stdout"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--asm", action="store_true", help="show the diff of the assembly, not of MIR"
    )
    parser.add_argument("--why", metavar="RULE", help="say what stopped RULE, not what changed")
    llc_options.add_place_arguments(parser)
    llc_options.add_llc_arguments(parser, "--timeout", host.Settings().timeout)
    llc_options.add_build_arguments(parser)
    group = parser.add_argument_group("checking the result")
    help = "prove that each changed function still does the same"
    group.add_argument("--verify", action="store_true", help=help)
    help = "the time limit of each query to the solver (default: 3)"
    options.add_seconds(group, "--query-timeout", help=help)
    options.add_jobs(group)
    help = "write the reduced input of each refuted function into DIR"
    group.add_argument("--write-inputs", metavar="DIR", help=help)


def run(args: argparse.Namespace) -> int:
    if args.file == STDIN and args.input == _STDIN:
        raise UsageError("FILE and INPUT cannot both be standard input")
    views = [f"--{name}" for name in ("verify", "why", "asm") if getattr(args, name)]
    if len(views) > 1:
        raise UsageError(f"{views[0]} and {views[1]} cannot be used together")
    if args.why and args.output:
        raise UsageError("--why goes with neither -o nor --verify")
    if not args.verify:
        options.refuse_without("--verify", args, "query_timeout", "jobs", "write_inputs")
    with ending_cleanly():
        return llc_options.with_rules(args, _try)


def _try(args: argparse.Namespace, rules: RuleFile) -> int:
    # A missing input is reported before the slow build. Closing a pipe would stop its writer.
    if not args.input.is_fifo():
        args.input.open("rb").close()
    combiner = llc_options.chosen_combiner(args, rules, args.combiner)
    if args.why:
        from gicomb.cli import why

        return why.run(args, rules.book, combiner, rules.context.order)
    stream = sys.stderr if args.output == STDOUT else sys.stdout
    with llc_options.runner_of(args, rules, combiner) as runner:
        program, settings = read_program(args, runner), llc_options.host_settings(args)
        if args.asm and program.ir and not args.pass_name:
            require_pipeline(runner.llvm)
        outcome = host.survey(runner, program, settings)
        code = None
        if args.asm:
            place = llc_options.place(args)
            outcome, code = before_and_after(runner, program, outcome, place, settings)
        llc_options.relay(outcome.messages)
        for failure in outcome.failures:
            llc_options.report_failure(failure)
        if args.output and not outcome.failures:
            inputs = [*llc_options.files_read(args, rules), str(args.input)]
            write_output(args.output, outcome.text, inputs=inputs)
        is_refuted = False
        if args.verify:
            from gicomb.cli import try_verify

            llc = host.Llc(runner, program.flags, settings)
            is_refuted = try_verify.run(args, rules.book, llc, program, outcome, stream)
        else:
            stream.write(_report(args, outcome, runner, code, use_colour(stream)))
    stream.flush()
    note_context(args, program, is_idle=not outcome.counts and not outcome.failures)
    falls_back = any(new.falls_back and not old.falls_back for old, new in (code or {}).values())
    return int(is_refuted or falls_back or bool(outcome.failures))


def _report(
    args: argparse.Namespace,
    outcome: host.Outcome,
    runner: host.Runner,
    assembly: report.Assembly | None,
    colour: bool,
) -> str:
    if args.format == "json":
        return json.dumps(report.as_data(outcome, runner.rule_names, assembly), indent=2) + "\n"
    if outcome.failures and len(outcome.failures) == len(outcome.functions):
        return ""  # The errors have said all that there is to say.
    return report.report(outcome, runner.rule_names, colour, assembly)
