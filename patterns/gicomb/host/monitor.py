"""Runs one llc process under the plugin's monitor, and reads the events that the monitor logs."""

from collections.abc import Collection, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from gicomb.host.plugin import PASS_NAME, Plugin
from gicomb.host.process import Finished, execute
from gicomb.host.program import Program
from gicomb.source.files import ERRORS

UNNAMED = "?"
"""This stands for the rule of a firing when the matcher does not report one."""


class Settings(NamedTuple):
    timeout: float = 60
    """The seconds that llc may take."""
    max_iterations: int = 0
    """The most passes over each function. With 0, passes go on until nothing changes."""
    stop_after: int | None = None
    """No rule is tried in a function after this many firings, which shows a rewrite's steps."""
    skip: Collection[int] = ()
    """The indices of the functions to leave alone, such as those that have already failed."""
    alone: Sequence[str] = ()
    """For each function, the only rule that may fire in it. The last is for all later functions."""

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables through which the plugin gets these settings."""
        indices = range(max(self.skip, default=-1) + 1)
        return {
            "GICOMB_HOST_ITERATIONS": str(self.max_iterations),
            "GICOMB_HOST_STOP_AFTER": str(-1 if self.stop_after is None else self.stop_after),
            "GICOMB_HOST_SKIP": "".join("01"[index in self.skip] for index in indices),
        }


class Log(NamedTuple):
    """How llc ended, and what happened before that."""

    llc: Finished
    firings: list[list[str]]
    """The rules that fired in each function that llc reached."""
    blocks: list[list[int]]
    """The block of each of those firings."""
    attempts: list[str]
    """The instructions that rules were tried on, if a function was watched."""
    frames: list[int]
    """After a crash, the offsets in the plugin of the calls on the stack, innermost first."""
    last_event: str


def llc_command(plugin: Plugin, program: Program, *flags: str) -> list[str]:
    """Gives a command that runs the plugin's pass. It also works in a debugger or profiler."""
    flags = (*program.flags, f"-run-pass={PASS_NAME}", *flags)
    return [*plugin.llc, *flags, "-o", "-", "--", str(program.path)]


def monitored(
    plugin: Plugin, program: Program, settings: Settings, watch: int = -1, verify_before: int = -1
) -> Log:
    """Runs llc with the verifier on.

    With `watch`, only that function is combined: each attempt is logged, and the function is
    verified after each firing, and also before attempt number `verify_before`, counted from 1.
    """
    names = {str(number): name for number, name in enumerate(plugin.rule_names)}
    numbers = {name: number for number, name in names.items()}
    with TemporaryFile("w+", encoding="utf-8", errors=ERRORS) as events:
        controls = {
            "GICOMB_HOST_LOG": str(events.fileno()),
            "GICOMB_HOST_WATCH": str(watch),
            "GICOMB_HOST_VERIFY_BEFORE": str(verify_before),
            "GICOMB_HOST_ALONE": ",".join(numbers[rule] for rule in settings.alone),
            "LLVM_DISABLE_SYMBOLIZATION": "1",
        }
        llc = execute(
            llc_command(plugin, program, "-verify-machineinstrs"),
            stdin=program.stdin,
            timeout=settings.timeout,
            environment=settings.environment | controls,
            pass_fds=[events.fileno()],
        )
        events.seek(0)
        log, last_event = Log(llc, [], [], [], [], ""), ""
        for line in events:
            event, _, value = line.rstrip().partition(" ")
            match event:
                case "function":
                    log.firings.append([])
                    log.blocks.append([])
                case "block":
                    log.blocks[-1].append(int(value))
                case "fired":
                    log.firings[-1].append(names.get(value, UNNAMED))
                case "trying":
                    log.attempts.append(value.strip())
                case "frame":
                    log.frames.extend([int(value)] if value else [])
                    continue
            last_event = event
    return log._replace(last_event=last_event)
