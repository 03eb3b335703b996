"""Runs a plugin on a program, and works out what happened."""

import signal
from collections import Counter
from collections.abc import Collection, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from gicomb.host.errors import HostError, ProgramError, RuleFailure, SetupError
from gicomb.host.plugin import PASS_NAME, Plugin
from gicomb.host.process import Finished, execute
from gicomb.host.program import Program, input_and_output, split_functions
from gicomb.host.traces import user_frame, verifier_report, without_stack
from gicomb.source.files import ERRORS

UNNAMED = "?"
"""The rule of a firing, where the matcher does not report one."""


class Settings(NamedTuple):
    timeout: float = 60
    """Seconds that llc may take."""
    max_iterations: int = 0
    """Passes over each function. With 0, they go on until nothing changes."""
    stop_after: int | None = None
    """Firings in each function after which no rule is tried, to see the steps of a rewrite."""
    skip: Collection[int] = ()
    """Functions to leave alone, by index: for instance those that have failed."""

    @property
    def environment(self) -> dict[str, str]:
        """The variables that the plugin reads these from."""
        indices = range(max(self.skip, default=-1) + 1)
        return {
            "GICOMB_HOST_ITERATIONS": str(self.max_iterations),
            "GICOMB_HOST_STOP_AFTER": str(-1 if self.stop_after is None else self.stop_after),
            "GICOMB_HOST_SKIP": "".join("01"[index in self.skip] for index in indices),
        }


DEFAULTS = Settings()


class Rewrite(NamedTuple):
    """What the rules did to one function. Dead instructions go even if no rule fires."""

    name: str
    before: str
    after: str
    firings: tuple[str, ...]
    """The rules, in the order in which they fired."""
    blocks: tuple[int, ...] = ()
    """For each firing, the number of the block that its root was in."""

    @property
    def changed(self) -> bool:
        return self.before != self.after


class Outcome(NamedTuple):
    text: str
    """The whole rewritten file."""
    functions: tuple[Rewrite, ...]
    messages: str
    """What llc, or the rules' C++, wrote to standard error."""

    @property
    def counts(self) -> Counter[str]:
        """How often each rule fired."""
        return Counter(rule for function in self.functions for rule in function.firings)


class _Run(NamedTuple):
    """One llc process, and what the plugin's monitor logged in it."""

    llc: Finished
    firings: list[list[str]]
    """For each function that was reached."""
    blocks: list[list[int]]
    instruction: str | None
    """The last that was tried, in a function that was watched."""
    last_event: str


def run(plugin: Plugin, program: Program, settings: Settings = DEFAULTS) -> Outcome:
    """Combines every function with the verifier on. Raises `RuleFailure` at the first to fail."""
    if settings.max_iterations and plugin.llvm.major < 19:
        raise SetupError("the combiner of LLVM 18 cannot limit its iterations")
    done = _run(plugin, program, settings)
    if done.llc.status:
        raise _failure(plugin, program, settings, done)
    after = split_functions(done.llc.stdout)
    if not len(after) == len(done.firings) == len(program.functions):
        raise ProgramError("llc did not print every function", done.llc.stderr)
    rewrites = tuple(
        Rewrite(old.name, old.body, new.body, tuple(done.firings[n]), tuple(done.blocks[n]))
        for n, (old, new) in enumerate(zip(program.functions, after, strict=True))
    )
    return Outcome(done.llc.stdout, rewrites, done.llc.stderr)


def llc_command(plugin: Plugin, program: Program, *flags: str) -> list[str]:
    """A command that runs the plugin's pass. It also works under a debugger or a profiler."""
    flags = (*program.flags, f"-run-pass={PASS_NAME}", *flags)
    return [*plugin.llc, *flags, *input_and_output(program.path)]


def _run(plugin: Plugin, program: Program, settings: Settings, watch: int = -1) -> _Run:
    with TemporaryFile("w+", encoding="utf-8", errors=ERRORS) as log:
        monitor = {"GICOMB_HOST_LOG": str(log.fileno()), "GICOMB_HOST_WATCH": str(watch)}
        llc = execute(
            llc_command(plugin, program, "-verify-machineinstrs"),
            timeout=settings.timeout,
            environment=settings.environment | monitor,
            pass_fds=[log.fileno()],
        )
        log.seek(0)
        names = {str(number): name for number, name in enumerate(plugin.rule_names)}
        firings: list[list[str]] = []
        blocks: list[list[int]] = []
        instruction, event = None, ""
        for line in log:
            event, _, value = line.rstrip().partition(" ")
            match event:
                case "function":
                    firings.append([])
                    blocks.append([])
                case "block":
                    blocks[-1].append(int(value))
                case "fired":
                    firings[-1].append(names.get(value, UNNAMED))
                case "trying":
                    instruction = value.strip()
    return _Run(llc, firings, blocks, instruction, event)


def _failure(plugin: Plugin, program: Program, settings: Settings, done: _Run) -> HostError:
    llc = done.llc
    if done.last_event == "bad-rule-option":
        return ProgramError("a flag that enables or disables rules names no rule of this combiner")
    if not done.firings:
        problem = f"did not start within {settings.timeout:g} s" if llc.timed_out else "failed"
        return ProgramError(f"llc {problem} before any rule ran", without_stack(llc.stderr))
    index = len(done.firings) - 1
    where = f"in function '{program.functions[index].name}'"
    if done.last_event == "endless":
        return _endless(index, where, done.firings[index])

    frame = user_frame(llc.stderr, plugin.path.parent)
    notes = [f"it was running the C++ at {frame}"] if frame else []
    if llc.timed_out:
        if done.firings[index]:
            notes.append(f"the last rule to fire was '{done.firings[index][-1]}'")
        message = f"llc was stopped after {settings.timeout:g} s {where}"
        return RuleFailure("llc-timeout", index, message, frame=frame, notes=tuple(notes))

    # A second run of this one function logs each instruction, and verifies after each firing.
    # Invalid MIR is then laid to the rule that made it, and not to one that tripped over it.
    watched = _run(plugin, program, settings, watch=index)
    report = verifier_report(watched.llc.stderr)
    if report and watched.last_event == "fired":
        rule = watched.firings[-1][-1]
        return RuleFailure(
            "invalid-mir",
            index,
            f"rule '{rule}' made invalid MIR {where}",
            rules=(rule,),
            instruction=watched.instruction,
            detail=report,
            notes=(f"it fired on: {watched.instruction}",),
        )
    if report := verifier_report(llc.stderr):
        note = "no rule that fired is at fault: C++ may have changed the function and then failed"
        message = f"the MIR is invalid after the rules ran {where}"
        return RuleFailure("invalid-mir", index, message, detail=report, notes=(note,))
    # Had the second run got through the function, its last instruction would mean nothing.
    instruction = watched.instruction if watched.llc.status else None
    if instruction:
        notes.append(f"the rules were being tried on: {instruction}")
    how = signal.strsignal(-llc.status) if llc.status < 0 else f"exit status {llc.status}"
    message = f"llc crashed {where}: {str(how).lower()}"
    return RuleFailure(
        "llc-crash",
        index,
        message,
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
