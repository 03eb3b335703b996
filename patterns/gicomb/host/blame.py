"""Works out why llc failed, and which rule is at fault."""

import signal
from collections import Counter
from collections.abc import Sequence

from gicomb.host.errors import HostError, ProgramError, RuleFailure
from gicomb.host.monitor import Log, Settings, monitored
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program
from gicomb.host.traces import user_frame, verifier_report, without_stack


def failure_of(plugin: Plugin, program: Program, settings: Settings, log: Log) -> HostError:
    """The error for a run that failed. The function that failed may be run again to find it."""
    llc = log.llc
    if log.last_event == "bad-rule-option":
        return ProgramError("a flag that enables or disables rules names no rule of this combiner")
    if not 0 < len(log.firings) <= len(program.functions):
        problem = f"did not start within {settings.timeout:g} s" if llc.timed_out else "failed"
        return ProgramError(f"llc {problem} before any rule ran", without_stack(llc.stderr))
    index, firings = len(log.firings) - 1, log.firings[-1]
    where = f"in function '{program.functions[index].name}'"
    if log.last_event == "endless":
        return _endless(index, where, firings)

    frame = user_frame(plugin, log.frames)
    notes = [f"it was running the C++ at {frame}"] if frame else []
    if llc.timed_out:
        notes += [f"the last rule to fire was '{rule}'" for rule in firings[-1:]]
        message = f"llc was stopped after {settings.timeout:g} s {where}"
        return RuleFailure("llc-timeout", index, message, frame=frame, notes=tuple(notes))

    # Verifying after each firing lays invalid MIR to the rule that made it, and not to one that
    # tripped over it later.
    watched = monitored(plugin, program, settings, watch=index)
    ended_there = watched.llc.status and not watched.llc.timed_out and watched.attempts
    instruction = watched.attempts[-1] if ended_there else None
    report = verifier_report(watched.llc.stderr)
    if report and watched.last_event == "fired":
        # C++ that failed may have done the harm since the firing before.
        again = monitored(plugin, program, settings, index, verify_before=len(watched.attempts))
        if again.last_event != "verifying":
            rule = watched.firings[index][-1]
            return RuleFailure(
                "invalid-mir",
                index,
                f"rule '{rule}' made invalid MIR {where}",
                rules=(rule,),
                instruction=instruction,
                detail=report,
                notes=(f"it fired on: {instruction}",),
            )
    if complaints := report or verifier_report(llc.stderr):
        note = "no rule that fired is at fault: C++ may have changed the function and then failed"
        message = f"the MIR is invalid after the rules ran {where}"
        notes = [note] if report else []
        return RuleFailure("invalid-mir", index, message, detail=complaints, notes=tuple(notes))

    if instruction:
        notes.append(f"the rules were being tried on: {instruction}")
    how = signal.strsignal(-llc.status) if llc.status < 0 else f"exit status {llc.status}"
    return RuleFailure(
        "llc-crash",
        index,
        f"llc crashed {where}: {str(how).lower()}",
        frame=frame,
        instruction=instruction,
        detail=without_stack(llc.stderr),
        notes=tuple(notes),
    )


def _endless(index: int, where: str, firings: Sequence[str]) -> RuleFailure:
    """Blames the rules of the last half only, since those that settle have done so by then."""
    late = Counter(firings[len(firings) // 2 :])
    total = Counter(firings)
    return RuleFailure(
        "endless-rewrite",
        index,
        f"the rules never stop {where}: ended after {len(firings):,} firings",
        rules=tuple(sorted(late)),
        notes=tuple(f"'{rule}' kept firing, {total[rule]:,} times" for rule in sorted(late)),
    )
