"""One llc process under the plugin's monitor: how it is told what to do, and what it logs."""

from collections.abc import Collection
from tempfile import TemporaryFile
from typing import NamedTuple

from gicomb.host.plugin import PASS_NAME, Plugin
from gicomb.host.process import Finished, execute
from gicomb.host.program import Program, input_and_output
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


class Log(NamedTuple):
    """How llc ended, and what happened before that."""

    llc: Finished
    firings: list[list[str]]
    """For each function that was reached."""
    blocks: list[list[int]]
    attempts: list[str]
    """The instructions that rules were tried on, if a function was watched."""
    frames: list[int]
    """After a crash, the offsets in the plugin of the calls on the stack, innermost first."""
    last_event: str


def llc_command(plugin: Plugin, program: Program, *flags: str) -> list[str]:
    """A command that runs the plugin's pass. It also works under a debugger or a profiler."""
    flags = (*program.flags, f"-run-pass={PASS_NAME}", *flags)
    return [*plugin.llc, *flags, *input_and_output(program.path)]


def monitored(
    plugin: Plugin, program: Program, settings: Settings, watch: int = -1, verify_before: int = -1
) -> Log:
    """Runs llc with the verifier on.

    With `watch`, only that function is combined: each attempt is logged, and the function is
    verified after each firing, and also before attempt number `verify_before`, counted from 1.
    """
    names = {str(number): name for number, name in enumerate(plugin.rule_names)}
    with TemporaryFile("w+", encoding="utf-8", errors=ERRORS) as events:
        controls = {
            "GICOMB_HOST_LOG": str(events.fileno()),
            "GICOMB_HOST_WATCH": str(watch),
            "GICOMB_HOST_VERIFY_BEFORE": str(verify_before),
            "LLVM_DISABLE_SYMBOLIZATION": "1",
        }
        llc = execute(
            llc_command(plugin, program, "-verify-machineinstrs"),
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
