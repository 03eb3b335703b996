"""`gicomb-tblgen`: llvm-tblgen's command line, so that a build can use either program.

Most calls in a build are for the real llvm-tblgen. This module hands those over, and so at its top
it imports nothing that Python has not loaded already, apart from the reader of the command line.
"""

import os
import sys

from gicomb.cli.tblgen_flags import COMBINER, REAL_TBLGEN, WITHOUT_RULES, Option, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

_HANDED_TO = "GICOMB_HANDED_TO"
"""This variable lists the programs that a call was handed to, so that a loop is detected."""

_OTHER_ACTIONS = frozenset(
    {"print-records", "print-detailed-records", "print-enums", "print-sets"}
    | {"dump-json", "null-backend"}
)
_OWN_OPTIONS = frozenset({"llvm-tblgen", "llvm", "order"})
_OWN_JOBS = frozenset({"help", "version", COMBINER, WITHOUT_RULES})
_HELP_OPTIONS = frozenset({"h", "help", "help-hidden", "help-list", "help-list-hidden"})


def run() -> "NoReturn":
    """The entry point."""
    try:
        if _job(options := parse(sys.argv[1:])) not in _OWN_JOBS:
            os._exit(_hand_over(options))
    except Exception:
        pass  # `main` meets the same fault, and loads what it takes to report it.
    import gc

    from gicomb.cli import process

    gc.disable()  # The process ends before its garbage matters.
    process.leave(main(sys.argv[1:]), teardown=False)


def main(argv: "Sequence[str]") -> int:
    """Runs a command line, and gives its exit status: as with llvm-tblgen, 1 for any error."""
    from gicomb.cli import process, tblgen_actions
    from gicomb.cli.console import CommandError, UsageError

    def job() -> int:
        try:
            name = _job(options := parse(argv))
            if name not in _OWN_JOBS:
                return _hand_over(options)
            tblgen_actions.JOBS[name]([o for o in options if not _is_action(o)])
        except UsageError as error:
            raise CommandError(str(error), help="see gicomb-tblgen --help", code="usage") from None
        return 0

    return process.status_of(job)


def _job(options: list[Option]) -> str:
    """Gives `help`, `version`, or else the last action, which is empty if there is none."""
    names = {option.name for option in options}
    actions = ["", *(option.name for option in options if _is_action(option))]
    return "help" if names & _HELP_OPTIONS else "version" if "version" in names else actions[-1]


def _is_action(option: Option) -> bool:
    return option.name.startswith("gen-") or option.name in _OTHER_ACTIONS


def _hand_over(options: list[Option]) -> int:
    """Runs the real llvm-tblgen in this process's place."""
    named = [option.value for option in options if option.name == "llvm-tblgen"]
    program = named[-1] if named else os.environ.get(REAL_TBLGEN, "")
    visited = os.environ.get(_HANDED_TO, "").splitlines()
    if not program or program in visited:
        from gicomb.cli.console import CommandError

        action = _job(options)
        problem = f"-{action} needs a real llvm-tblgen" if action else f"give -{COMBINER}"
        raise CommandError(
            f"{problem}: '{visited[-1]}' leads back to gicomb-tblgen" if visited else problem,
            help=f"for other actions, name a real llvm-tblgen in {REAL_TBLGEN} or --llvm-tblgen",
            code="usage",
        )
    environment = {**os.environ, _HANDED_TO: "\n".join([*visited, program])}
    words = [word for option in options if option.name not in _OWN_OPTIONS for word in option.words]
    try:
        if os.name == "posix":
            os.execvpe(program, [program, *words], environment)
        import subprocess

        return subprocess.call([program, *words], env=environment)
    except OSError as error:
        from gicomb.cli.console import CommandError
        from gicomb.source.wording import reason

        raise CommandError(f"cannot run '{program}': {reason(error)}", code="io") from None
