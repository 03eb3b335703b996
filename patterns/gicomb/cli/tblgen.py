"""`gicomb-tblgen`: llvm-tblgen's command line, so that a build can use either program."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import gicomb
from gicomb.cli import process
from gicomb.cli.console import CommandError, UsageError, report
from gicomb.cli.depfile import depfile
from gicomb.cli.output import STDOUT, write_outputs
from gicomb.cli.stdin import input_path, read_input
from gicomb.cli.tblgen_flags import VALUED, Option, parse
from gicomb.source.wording import reason

ACTION = "gen-global-isel-combiner"
REAL_TBLGEN = "GICOMB_LLVM_TBLGEN"

_HANDED_TO = "GICOMB_HANDED_TO"
"""This variable lists the programs that a call was handed to, so that a loop is detected."""

_OTHER_ACTIONS = frozenset(
    {"print-records", "print-detailed-records", "print-enums", "print-sets"}
    | {"dump-json", "null-backend"}
)
_OWN_OPTIONS = frozenset({"llvm-tblgen", "llvm", "order"})
_SWITCHES = frozenset(
    {"--", "write-if-changed"}
    # Builds pass these to every action. None has a meaning for a direct matcher.
    | {"no-warn-on-unused-template-args", "long-string-literals", "time-phases", "color"}
    | {"omit-comments", "instrument-coverage", "instrument-gisel-coverage"}
    | {"optimize-match-table", "warn-on-skipped-patterns"}
    | {"gicombiner-debug-cxxpreds", "gicombiner-debug-typeinfer"}
)

_HELP = f"""\
usage: gicomb-tblgen -{ACTION} [options] [FILE]

Writes a GlobalISel combiner's matcher. An option takes one dash or two, and a value with or
without '='. With no FILE, or with -, it reads standard input.

  -combiners=NAME[,NAME...]     the GICombiners to compile
  -I DIR                        look for included files in DIR
  -D NAME                       define NAME for #ifdef
  -o OUT                        write to OUT, not to standard output
  -d PATH                       list the files read in PATH, for Make or Ninja
  --write-if-changed            leave OUT alone if its text would be the same
  -gisel-subtarget-class=CLASS  the C++ class that predicates are asked of
  --order=llvm|listed           the order in which rules are tried
  --llvm=PREFIX                 add the headers of the LLVM installed in PREFIX
  --llvm-tblgen=PROGRAM         the real llvm-tblgen, which is given any other action
                                (default: ${REAL_TBLGEN})
  @PATH                         read more arguments from PATH
  --version, --help
"""


def run() -> NoReturn:
    """The entry point."""
    gc.disable()  # The process ends before its garbage matters.
    process.leave(main(sys.argv[1:]), teardown=False)


def main(argv: Sequence[str]) -> int:
    """Runs a command line, and gives its exit status: as with llvm-tblgen, 1 for any error."""

    def job() -> int:
        try:
            return _dispatch(parse(argv))
        except UsageError as error:
            raise CommandError(str(error), help="see gicomb-tblgen --help", code="usage") from None

    return process.status_of(job)


def _dispatch(options: list[Option]) -> int:
    names = {option.name for option in options}
    if names & {"h", "help", "help-hidden", "help-list", "help-list-hidden"}:
        print(_HELP, end="")
        return 0
    if "version" in names:
        print(f"gicomb-tblgen {gicomb.__version__}")
        return 0
    actions = [option.name for option in options if _is_action(option)]
    if actions[-1:] != [ACTION]:
        return _hand_over(options, actions[-1] if actions else None)
    return _compile([option for option in options if not _is_action(option)])


def _is_action(option: Option) -> bool:
    return option.name.startswith("gen-") or option.name in _OTHER_ACTIONS


def _compile(options: list[Option]) -> int:
    values: dict[str, list[str]] = {name: [] for name in ("", *VALUED)}
    switches = {}
    for option in options:
        if option.name in values:
            values[option.name].append(option.value)
        elif option.name in _SWITCHES:
            switches[option.name] = option.is_on()
        else:
            raise UsageError(_unknown(option))
    if len(values[""]) > 1:
        raise UsageError("there is more than one input file: " + ", ".join(map(repr, values[""])))
    last = {name: given[-1] for name, given in values.items() if given}
    output = last.get("o", STDOUT)
    if last.get("d") and output == STDOUT:
        raise UsageError("-d needs an output file: give -o OUT")
    if (order := last.get("order", "llvm")) not in ("llvm", "listed"):
        raise UsageError(f"--order takes llvm or listed, not '{order}'")

    compilation = gicomb.compile(
        input_path(last.get("", "-")),
        list(dict.fromkeys(filter(None, ",".join(values["combiners"]).split(",")))) or None,
        include_dirs=values["I"],
        defines=values["D"],
        llvm=last.get("llvm"),
        order="listed" if order == "listed" else "llvm",
        subtarget_class=last.get("gisel-subtarget-class") or None,
        reader=read_input,
    )
    report(compilation.warnings)
    outputs = [(output, "".join(matcher.text for matcher in compilation.matchers))]
    if last.get("d"):
        outputs.insert(0, (last["d"], depfile([output], compilation.inputs, phony=False)))
    write_outputs(
        outputs, inputs=compilation.inputs, if_changed=switches.get("write-if-changed", False)
    )
    return 0


def _unknown(option: Option) -> str:
    from gicomb.source.spelling import closest

    meant = closest(option.name, sorted(VALUED | _SWITCHES)) if len(option.name) > 2 else None
    return f"unknown option '{option.words[0]}'" + (f"; did you mean '-{meant}'?" if meant else "")


def _hand_over(options: list[Option], action: str | None) -> int:
    """Runs the real llvm-tblgen in this process's place."""
    named = [option.value for option in options if option.name == "llvm-tblgen"]
    program = named[-1] if named else os.environ.get(REAL_TBLGEN, "")
    visited = os.environ.get(_HANDED_TO, "").splitlines()
    if not program or program in visited:
        problem = f"-{action} needs a real llvm-tblgen" if action else f"give -{ACTION}"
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
        raise CommandError(f"cannot run '{program}': {reason(error)}", code="io") from None
