"""`gicomb try`: runs the rules on MIR or IR in llc, and shows what they did."""

import argparse
import sys
from pathlib import Path

from gicomb import host
from gicomb.api import compile_combiners
from gicomb.cli import llc_options, options
from gicomb.cli.console import UsageError, report, use_colour
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.cli.stdin import STDIN
from gicomb.host.report import report as outcome_report
from gicomb.rules.load import RuleFile, read_combiners

_STDIN = Path("/dev/stdin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=lambda word: _STDIN if word == "-" else Path(word),
        help="a .mir, .ll or .bc file, or - for standard input",
    )
    parser.add_argument("--combiner", metavar="NAME", help="the GICombiner, if there are several")
    options.add_order_option(parser)
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the rewritten MIR to OUT; - is stdout"
    )
    parser.add_argument(
        "--why", metavar="RULE", help="say what stopped RULE at each instruction, not what changed"
    )
    llc_options.add_arguments(parser, "--timeout", host.Settings().timeout)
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
    if args.verify and args.why:
        raise UsageError("--verify and --why cannot be used together")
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
    book, file, context = rules
    [combiner] = read_combiners(book, args.combiner and [args.combiner], file)
    if args.why:
        from gicomb.cli import why

        return why.run(args, book, combiner, context.order)
    compilation = compile_combiners(book, [combiner], context.order)
    report(compilation.warnings)
    [matcher] = compilation.matchers
    with llc_options.built_plugin(args, matcher) as plugin:
        program = host.read_program(plugin, args.input, llc_options.llc_flags(args))
        settings = llc_options.host_settings(args)
        outcome = host.run(plugin, program, settings)
        llc_options.relay(outcome.messages)

        if args.output:
            inputs = [*compilation.inputs, *map(str, [args.input, *args.helpers])]
            write_output(args.output, outcome.text, inputs=inputs)
        stream = sys.stderr if args.output == STDOUT else sys.stdout
        if args.verify:
            from gicomb.cli import try_verify

            llc = host.Llc(plugin, program.flags, settings)
            return try_verify.run(args, book.target, llc, program, outcome, stream)
    stream.write(outcome_report(outcome, matcher.rule_names, use_colour(stream)))
    return 0
