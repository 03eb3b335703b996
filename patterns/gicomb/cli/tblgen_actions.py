"""The jobs that `gicomb-tblgen` does itself."""

from collections.abc import Container

import gicomb
from gicomb.cli.console import UsageError, report
from gicomb.cli.depfile import depfile
from gicomb.cli.output import STDOUT, write_outputs
from gicomb.cli.stdin import input_path, read_input
from gicomb.cli.tblgen_flags import COMBINER, REAL_TBLGEN, VALUED, WITHOUT_RULES, Option

_SWITCHES = frozenset(
    {"--", "write-if-changed", "gisel-extended-llt"}
    # Builds pass these to every action. None has a meaning for a direct matcher.
    | {"no-warn-on-unused-template-args", "long-string-literals", "time-phases", "color"}
    | {"omit-comments", "instrument-coverage", "instrument-gisel-coverage"}
    | {"optimize-match-table", "warn-on-skipped-patterns"}
    | {"gicombiner-debug-cxxpreds", "gicombiner-debug-typeinfer"}
)
_TRUTH = {"": True, "1": True, "true": True, "0": False, "false": False}

_HELP = f"""\
usage: gicomb-tblgen -{COMBINER} [options] [FILE]
       gicomb-tblgen -{WITHOUT_RULES} [options] FILE -o OUT

The first writes a GlobalISel combiner's matcher. With no FILE, or with -, it reads standard input.
The second writes an input for other generators, which an edit to a rule leaves as it is.
An option takes one dash or two, and a value with or without '='.

  -combiners=NAME[,NAME...]     the GICombiners to compile
  -I DIR                        look for included files in DIR
  -D NAME                       define NAME for #ifdef
  -o OUT                        write to OUT, not to standard output
  -d PATH                       list the files read in PATH, for Make or Ninja
  --watch=PATH                  list the files read in PATH.d, as the inputs of PATH
  --write-if-changed            leave OUT alone if its text would be the same
  -gisel-subtarget-class=CLASS  the C++ class that predicates are asked of
  -gisel-extended-llt           tell integers and the formats of floats apart, as LLVM 23 can
  --order=llvm|listed           the order in which rules are tried
  --llvm=PREFIX                 add the headers of the LLVM installed in PREFIX
  --llvm-tblgen=PROGRAM         the real llvm-tblgen, which is given any other action
                                (default: ${REAL_TBLGEN})
  @PATH                         read more arguments from PATH
  --version, --help
"""


def print_help(_: list[Option]) -> None:
    print(_HELP, end="")


def print_version(_: list[Option]) -> None:
    print(f"gicomb-tblgen {gicomb.__version__}")


class _Given:
    """The options of a command line, by name. The input files have the empty name."""

    def __init__(self, options: list[Option]) -> None:
        self._options = options

    def all(self, name: str) -> list[str]:
        return [option.value for option in self._options if option.name == name]

    def last(self, name: str, default: str = "") -> str:
        return [default, *self.all(name)][-1]

    def is_on(self, name: str) -> bool:
        if (truth := _TRUTH.get((value := self.last(name, "0")).lower())) is None:
            raise UsageError(f"-{name} takes 0, 1, true or false, not '{value}'")
        return truth

    def depfiles(self, output: str) -> dict[str, str]:
        """Maps the path of each depfile to write to the target that it names."""
        watches = {f"{target}.d": target for target in self.all("watch")}
        return {self.last("d"): output, **watches} if self.last("d") else watches

    def allow_only(self, known: Container[str]) -> None:
        for option in self._options:
            if option.name and option.name not in known:
                raise UsageError(_unknown(option))


def write_combiners(options: list[Option]) -> None:
    given = _Given(options)
    given.allow_only(VALUED | _SWITCHES)
    if len(inputs := given.all("")) > 1:
        raise UsageError("there is more than one input file: " + ", ".join(map(repr, inputs)))
    if (output := given.last("o", STDOUT)) == STDOUT and given.last("d"):
        raise UsageError("-d needs an output file: give -o OUT")
    if (order := given.last("order", "llvm")) not in ("llvm", "listed"):
        raise UsageError(f"--order takes llvm or listed, not '{order}'")
    if_changed = given.is_on("write-if-changed")

    compilation = gicomb.compile(
        input_path(given.last("", "-")),
        list(dict.fromkeys(filter(None, ",".join(given.all("combiners")).split(",")))) or None,
        include_dirs=given.all("I"),
        defines=given.all("D"),
        llvm=given.last("llvm") or None,
        order="listed" if order == "listed" else "llvm",
        subtarget_class=given.last("gisel-subtarget-class") or None,
        extended_llt=given.is_on("gisel-extended-llt"),
        reader=read_input,
    )
    report(compilation.warnings)
    outputs = [
        (path, depfile([target], compilation.inputs, phony=False))
        for path, target in given.depfiles(output).items()
    ]
    outputs.append((output, "".join(matcher.text for matcher in compilation.matchers)))
    write_outputs(outputs, inputs=compilation.inputs, if_changed=if_changed)


def write_input_without_rules(options: list[Option]) -> None:
    """It is given the other generators' options too, and so ignores those that it does not know."""
    from gicomb.cli.rule_free_input import write

    given = _Given(options)
    root, output = given.last("", "-"), given.last("o", STDOUT)
    if root == "-" or output == STDOUT:
        raise UsageError(f"-{WITHOUT_RULES} needs an input file and -o OUT")
    write(root, given.all("I"), given.all("D"), output, given.depfiles(output))


JOBS = {
    "help": print_help,
    "version": print_version,
    COMBINER: write_combiners,
    WITHOUT_RULES: write_input_without_rules,
}


def _unknown(option: Option) -> str:
    from gicomb.source.spelling import closest

    meant = closest(option.name, sorted(VALUED | _SWITCHES)) if len(option.name) > 2 else None
    return f"unknown option '{option.words[0]}'" + (f"; did you mean '-{meant}'?" if meant else "")
