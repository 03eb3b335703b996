"""Runs one llc process under the plugin's monitor, and reads the events that the monitor logs."""

from collections.abc import Mapping, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from gicomb.host.plugin import PASS_NAME, Plugin
from gicomb.host.process import QUICK_CRASHES, Finished, execute
from gicomb.host.program import Program
from gicomb.host.runner import Runner, rule_numbers
from gicomb.host.settings import Settings
from gicomb.source.files import ERRORS

UNNAMED = "?"
"""This stands for the rule of a firing when the matcher does not report one."""


class Log(NamedTuple):
    """How llc ended, and what happened before that."""

    llc: Finished
    functions: list[str]
    """The name of each function that the plugin's pass reached."""
    firings: list[list[str]]
    """The rules that fired in each of them."""
    blocks: list[list[int]]
    """The block of each of those firings."""
    endless: set[str]
    """The functions in which the rules used up their allowance of firings."""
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
    controls = {
        "GICOMB_HOST_WATCH": str(watch),
        "GICOMB_HOST_VERIFY_BEFORE": str(verify_before),
        "GICOMB_HOST_ALONE": ",".join(map(str, rule_numbers(plugin, settings.alone))),
    }
    command = llc_command(plugin, program, "-verify-machineinstrs")
    return logged(plugin, command, settings, controls, program.stdin)


def logged(
    runner: Runner,
    command: Sequence[str],
    settings: Settings,
    environment: Mapping[str, str],
    stdin: str | None = None,
) -> Log:
    """Runs any command of llc, and reads the log. A pass that is built into llc writes none."""
    names = {str(number): name for number, name in enumerate(runner.rule_names)}
    with TemporaryFile("w+", encoding="utf-8", errors=ERRORS) as events:
        controls = {"GICOMB_HOST_LOG": str(events.fileno()), **QUICK_CRASHES}
        llc = execute(
            command,
            stdin=stdin,
            timeout=settings.timeout,
            environment={**settings.environment, **controls, **environment},
            pass_fds=[events.fileno()],
        )
        events.seek(0)
        log, last_event = Log(llc, [], [], [], set(), [], [], ""), ""
        for line in events:
            event, _, value = line.rstrip().partition(" ")
            match event:
                case "function":
                    log.functions.append(bytes.fromhex(value).decode("utf-8", ERRORS))
                    log.firings.append([])
                    log.blocks.append([])
                case "block":
                    log.blocks[-1].append(int(value))
                case "fired":
                    log.firings[-1].append(names.get(value, UNNAMED))
                case "endless":
                    log.endless.add(log.functions[-1])
                case "trying":
                    log.attempts.append(value.strip())
                case "frame":
                    log.frames.extend([int(value)] if value else [])
                    continue
            last_event = event
    return log._replace(last_event=last_event)
