"""The assembly of each function, in a form in which two compiles can be compared."""

import re
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from pathlib import Path

from gicomb.host.errors import ProgramError
from gicomb.host.monitor import logged
from gicomb.host.outcome import Outcome
from gicomb.host.pipeline import GLOBAL_ISEL, Pipeline
from gicomb.host.program import Program
from gicomb.host.runner import Runner, disabling
from gicomb.host.settings import Settings
from gicomb.host.stages import Place, point_of_function
from gicomb.host.stock_pass import StockPass
from gicomb.mir.split import MirText, triple_of

_FUNCTION = re.compile(r"-- Begin function ([^\n]*)\n(.*?)^[^\n]*-- End function$", re.M | re.S)
_COMMENT = re.compile(r"(?:^|\s)\s*(?://|#+|;+|@)(?:\s.*)?$")
_BOOKKEEPING = re.compile(
    r"\s*\.(cfi_\w+|loc|file|loh|p2align|type|size|globl|weak\w*|hidden|section|text)\b"
    r"|\.?L(func_begin|func_end|tmp|loh)\d+:"
)
_COUNTED_LABEL = re.compile(r"\b(L(?:tmp|pcrel_hi|func_begin|BB|CPI|JTI))\d+")
"""The first number in such a label counts what comes before it in the whole module."""


def functions_in(assembly: str) -> dict[str, list[str]]:
    """Gives the instructions, labels and constants of each function that llc has printed."""
    return {name: _code(text) for name, text in _FUNCTION.findall(assembly)}


def code_of(functions: Mapping[str, list[str]], name: str) -> list[str] | None:
    """A name that starts with the byte 1 is not mangled, and the assembly leaves that byte out."""
    return functions.get(name.removeprefix("\x01"))


def _code(text: str) -> list[str]:
    lines = (_COMMENT.sub("", line).rstrip() for line in text.split("\n"))
    kept = (line for line in lines if line and not _BOOKKEEPING.match(line))
    return [_COUNTED_LABEL.sub(r"\1", line).expandtabs() for line in kept]


def difference(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """Gives the hunks of a unified diff."""
    return list(unified_diff(before, after, lineterm=""))[2:]


def before_and_after(
    runner: Runner, program: Program, outcome: Outcome, place: Place | None, settings: Settings
) -> dict[str, tuple[list[str], list[str]]]:
    """Gives the assembly without and with the rules, of each function in which one fired.

    IR goes through the whole pipeline again, as llc cannot always go on from MIR that it printed.
    """
    fired = [function.name for function in outcome.functions if function.firings]
    if not fired:
        return {}
    texts = program.text, outcome.text
    flags = [*runner.llc, *program.flags, *GLOBAL_ISEL]
    runs: list[tuple[list[str], dict[str, str], str | None]]
    if program.ir and isinstance(runner, StockPass):
        runs = [(flags + off, {}, None) for off in (disabling(runner, None), [])]
    elif program.ir and place:
        settings = settings._replace(skip={failure.function for failure in outcome.failures})
        runs = [(flags, place.environment(with_rules), None) for with_rules in (False, True)]
    else:
        flags += ["-x=mir", f"-start-after={_last_pass(runner, program, fired[0])}"]
        runs = [(flags, {}, MirText(text).only(fired)) for text in texts]
    printed: list[dict[str, list[str]]] = []
    for command, environment, stdin in runs:
        path = Path("-") if stdin else program.ir
        llc = logged(
            runner, [*command, "-o", "-", "--", str(path)], settings, environment, stdin
        ).llc
        if llc.status:
            when = "after" if printed else "before"
            raise ProgramError(f"llc cannot compile the code from {when} the rules", llc.complaint)
        printed.append(functions_in(llc.stdout))
    before, after = printed
    return {name: (code_of(before, name) or [], code_of(after, name) or []) for name in fired}


def _last_pass(runner: Runner, program: Program, name: str) -> str:
    """Gives the pass that MIR is taken to have been through."""
    if isinstance(runner, StockPass):
        return runner.pass_name
    [document] = (each.document for each in program.functions if each.name == name)
    pipeline = Pipeline.of(runner, program.flags, triple_of(program.text))
    return program.last_pass or pipeline.last_pass(point_of_function(document))
