"""`gicomb try --verify`: checks that each function which the rules changed still does the same."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from gicomb import host
from gicomb.cli.console import use_colour
from gicomb.cli.llc import Llc, Loaded
from gicomb.cli.output import write_output
from gicomb.mir.reader import read_module
from gicomb.source.files import SourceFile
from gicomb.target.target import Target
from gicomb.validate import report
from gicomb.validate.bisection import survey
from gicomb.validate.environment import DEFAULT_SECONDS, Setting, generic_instructions

__all__ = ["Llc", "run", "write_inputs"]

_LONGEST_NAME = 200


def run(
    args: argparse.Namespace,
    target: Target,
    llc: Llc,
    program: host.Program,
    outcome: host.Outcome,
    stream: TextIO,
) -> int:
    module = read_module(SourceFile(f"{args.input} (as llc prints it)", program.text))
    known = generic_instructions(target)
    setting = Setting.of(module, program.flags, known, args.query_timeout or DEFAULT_SECONDS)
    results = []
    for checked in survey(module, Loaded(llc, program), outcome.functions, llc, setting, args.jobs):
        print(report.function_text(checked, use_colour(stream)), end="", file=stream, flush=True)
        results.append(checked)
    stream.write(report.summary(results))
    if args.write_inputs:
        files = ((each.name, each.miscompile.file) for each in results if each.miscompile)
        write_inputs(args.write_inputs, files, [args.file, str(args.input)])
    return int(any(checked.result.verdict == "refuted" for checked in results))


def write_inputs(
    folder: str, files: Iterable[tuple[str, str | None]], inputs: Sequence[str]
) -> None:
    """Writes each as `NAME.mir`. In one file, an input that crashes llc would hide the rest."""
    for number, (name, text) in enumerate(files):
        if text:
            stem = quote(name, safe="")
            stem = stem if len(stem) <= _LONGEST_NAME else f"{stem[:_LONGEST_NAME]}-{number}"
            Path(folder).mkdir(parents=True, exist_ok=True)
            write_output(str(Path(folder, f"{stem}.mir")), text, inputs=inputs)
