"""Reads the input of `gicomb try`, and says what happened to it before the rules ran."""

import argparse
import sys

from gicomb import host
from gicomb.cli import llc_options
from gicomb.host.stages import STAGES
from gicomb.source.render import printable
from gicomb.source.wording import counted

_MOST_NAMED = 5


def read_program(args: argparse.Namespace, runner: host.Runner) -> host.Program:
    """IR is always taken to a point of the pipeline, and MIR only if an option asks for that."""
    place, flags = llc_options.place(args), llc_options.llc_flags(args)
    return host.read_program(
        runner, args.input, flags, place, move_mir=bool(args.at or args.replace)
    )


def note_context(args: argparse.Namespace, program: host.Program, is_idle: bool) -> None:
    """Gives the reasons, outside the rules, for which they may not have fired."""
    notes = []
    if names := [function.name for function in program.functions if function.has_failed]:
        listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
        count = counted(len(names), "function")
        notes.append(f"GlobalISel gave up on {count} before the rules ran: {listed}")
    ending = STAGES[llc_options.place(args).point].combiner_ending
    if is_idle and not args.replace and (program.last_pass or "").endswith(ending):
        notes.append(
            f"{program.last_pass} ran first, and may have made the same change; "
            "--replace turns its rules off"
        )
    sys.stderr.writelines(f"gicomb: note: {printable(note)}\n" for note in notes)
