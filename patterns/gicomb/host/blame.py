"""Works out why llc failed, and which rule is at fault."""

import re
import shutil
import signal
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gicomb.host.errors import HostError, ProgramError, RuleFailure
from gicomb.host.monitor import Log, monitored
from gicomb.host.plugin import GENERATED_FILES, Plugin
from gicomb.host.process import Finished, execute
from gicomb.host.program import Program
from gicomb.host.settings import Settings

BAD_RULE_OPTION = "a flag that enables or disables rules names no rule of this combiner"

_LIBRARY = re.compile(r"/include/(llvm|llvm-\w+|c\+\+)/|^/usr/include/")
_VERIFIER_COMPLAINT = re.compile(r"^\*\*\* Bad machine code: .*\n(?:(?!\*\*\*|LLVM ).+\n)*", re.M)


def failure_of(plugin: Plugin, program: Program, settings: Settings, log: Log) -> HostError:
    """Gives the error for a run that failed. Finding the cause may take more runs of llc."""
    llc = log.llc
    if log.last_event == "bad-rule-option":
        return ProgramError(BAD_RULE_OPTION)
    if not 0 < len(log.firings) <= len(program.functions):
        problem = f"did not start within {settings.timeout:g} s" if llc.timed_out else "failed"
        return ProgramError(f"llc {problem} before any rule ran", llc.complaint)
    index, firings = len(log.firings) - 1, log.firings[-1]
    failure = partial(RuleFailure, index, program.functions[index].name)
    if log.last_event == "endless":
        rules, counts = endless_rules(firings), Counter(firings)
        notes = [f"'{rule}' kept firing, {counts[rule]:,} times" for rule in rules]
        event, cause = "the rules never stop", f"ended after {len(firings):,} firings"
        return failure(event, code="endless-rewrite", cause=cause, rules=rules, notes=tuple(notes))

    frame = _user_frame(plugin, log.frames)
    notes = [f"it was running the C++ at {frame}"] if frame else []
    if llc.timed_out:
        notes += [f"the last rule to fire was '{rule}'" for rule in firings[-1:]]
        event = f"llc was stopped after {settings.timeout:g} s"
        return failure(event, code="llc-timeout", frame=frame, notes=tuple(notes))

    # Verifying after each firing blames the rule that made invalid MIR, and not a later one that
    # crashed on it.
    watched = monitored(plugin, program, settings, watch=index)
    ended_there = watched.llc.status and not watched.llc.timed_out and watched.attempts
    instruction = watched.attempts[-1] if ended_there else None
    report = "".join(_VERIFIER_COMPLAINT.findall(watched.llc.stderr))
    if report and watched.last_event == "fired":
        # Since the previous firing, C++ may have broken the function and then returned false.
        again = monitored(plugin, program, settings, index, verify_before=len(watched.attempts))
        if again.last_event != "verifying":
            rule = watched.firings[index][-1]
            return failure(
                f"rule '{rule}' made invalid MIR",
                code="invalid-mir",
                rules=(rule,),
                instruction=instruction,
                detail=report,
                notes=(f"it fired on: {instruction}",),
            )
    if complaints := report or "".join(_VERIFIER_COMPLAINT.findall(llc.stderr)):
        note = "no rule that fired is at fault: C++ may have changed the function and then failed"
        event = "the MIR is invalid after the rules ran"
        notes = [note] if report else []
        return failure(event, code="invalid-mir", detail=complaints, notes=tuple(notes))

    if instruction:
        notes.append(f"the rules were being tried on: {instruction}")
    return failure(
        "llc crashed",
        code="llc-crash",
        cause=_ending(llc),
        frame=frame,
        instruction=instruction,
        detail=llc.complaint,
        notes=tuple(notes),
    )


def endless_rules(firings: Sequence[str]) -> tuple[str, ...]:
    """Blames the rules in the last half of the firings, when all others have settled."""
    return tuple(sorted({*firings[len(firings) // 2 :]}))


def unlogged_failure(llc: Finished, index: int, name: str, rule: str | None) -> RuleFailure:
    """Gives the error for a run of which only llc's own words are known, and perhaps the rule."""
    failure = partial(RuleFailure, index, name, rules=(rule,) if rule else ())
    notes = (f"the rule at fault is '{rule}'",) if rule else ()
    if llc.timed_out:
        return failure("llc did not finish in time", code="llc-timeout", notes=notes)
    if complaints := "".join(_VERIFIER_COMPLAINT.findall(llc.stderr)):
        event = f"rule '{rule}' made invalid MIR" if rule else "the MIR is invalid after the pass"
        return failure(event, code="invalid-mir", detail=complaints)
    cause, detail = _ending(llc), llc.complaint
    return failure("llc crashed", code="llc-crash", cause=cause, detail=detail, notes=notes)


def _ending(llc: Finished) -> str:
    how = signal.strsignal(-llc.status) if llc.status < 0 else f"exit status {llc.status}"
    return str(how).lower()


def _user_frame(plugin: Plugin, offsets: list[int]) -> str | None:
    """Finds the `file:line` of the innermost frame in the user's C++, if there is a symbolizer."""
    name = "llvm-symbolizer"
    symbolizer = shutil.which(plugin.llvm.tool(name)) or shutil.which(name)
    if not symbolizer or not offsets:
        return None
    done = execute([symbolizer, f"--obj={plugin.path}", "--no-debuginfod", *map(hex, offsets)])
    for file, line in re.findall(r"^(.+):([1-9]\d*):\d+$", done.stdout, re.M):
        if not _LIBRARY.search(file) and Path(file).name not in GENERATED_FILES:
            return f"{file}:{line}"
    return None
