"""`gicomb verify --run`: tests rules in llc, on inputs that are made from their patterns."""

import argparse
import sys
from collections.abc import Callable

from gicomb import host
from gicomb.api import compile_combiners
from gicomb.cli import try_, verify_options
from gicomb.cli.console import CommandError, report, use_colour
from gicomb.cli.llc import Llc
from gicomb.cli.output import STDOUT, write_output
from gicomb.cli.try_verify import write_inputs
from gicomb.fuzz import report as run_report
from gicomb.fuzz.campaign import run_campaign
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.mir.reader import read_module
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import RuleFile, read_combiners
from gicomb.source.files import SourceFile, read_text
from gicomb.validate.environment import Setting, generic_instructions

_QUERY_SECONDS = 1.0
_DEFAULT_TRIPLE = "aarch64"
_EMPTY = "---\nname: f\nbody: |\n  bb.0:\n...\n"

Progress = Callable[[int, int], None]


def run(args: argparse.Namespace, progress: Progress) -> int:
    verify_options.check_run_options(args)
    llc_args = argparse.Namespace(**{**vars(args), "timeout": args.llc_timeout, "order": None})
    try:
        return try_.with_host(llc_args, lambda rules: _run(llc_args, rules, args.timeout, progress))
    finally:
        progress(0, 0)


def _run(
    args: argparse.Namespace, rules: RuleFile, seconds: float | None, progress: Progress
) -> int:
    book, file, context = rules
    [combiner] = read_combiners(book, args.combiners, file)
    compilation = compile_combiners(book, [combiner], context.order)
    report(compilation.warnings)
    chosen = chosen_rules(book, args.rules) if args.rules else combiner.rules
    if strays := [rule.name for rule in chosen if rule not in combiner.rules]:
        raise CommandError(f"'{strays[0]}' is not a rule of the combiner '{combiner.name}'")

    with try_.built_plugin(args, compilation.matchers[0]) as plugin:
        llc, empty = _aimed(
            Llc(plugin, try_.llc_flags(args), try_.host_settings(args), combiner.name)
        )
        module = read_module(SourceFile("llc's output", empty))
        instructions = generic_instructions(book.target)
        results = run_campaign(
            combiner.rules,
            chosen,
            Vocabulary(instructions, module.layout, plugin.llvm.major),
            llc,
            Setting.of(module, llc.flags, instructions, seconds or _QUERY_SECONDS),
            helpers="\n".join(read_text(str(header)) for header in args.helpers),
            firings=args.firings,
            seed=args.seed or 0,
            jobs=args.jobs,
            progress=progress,
        )
    progress(0, 0)
    if args.format == "json":
        write_output(STDOUT, run_report.as_json(results))
    else:
        write_output(STDOUT, run_report.as_text(results, use_colour(sys.stdout)))
    if args.write_inputs:
        write_inputs(args.write_inputs, ((r.rule, r.file) for r in results), compilation.inputs)
    return int(any(result.file for result in results))


def _aimed(llc: Llc) -> tuple[Llc, str]:
    """With no triple, the target with the most complete GlobalISel, if llc has it.

    Also gives llc's print of an empty function, which has the target's data layout.
    """
    if not any("mtriple" in flag or "march" in flag for flag in llc.flags):
        aimed = llc._replace(flags=[f"-mtriple={_DEFAULT_TRIPLE}", *llc.flags])
        if loaded := aimed.load(_EMPTY):
            return aimed, loaded.text
    try:
        return llc, llc.read(_EMPTY).text
    except host.ProgramError as error:
        raise host.ProgramError("llc rejects the triple or the flags", error.detail) from None
