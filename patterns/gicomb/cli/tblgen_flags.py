"""Reads a command line as LLVM's tools do, which argparse cannot.

An option has one dash or two. Its value follows `=` or is the next word, except that a switch takes
one only after `=`, and `-I` and `-D` also take one that is joined on. `@file` stands for its words.

This runs before a call is handed to llvm-tblgen, so it imports more only when it needs to.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

COMBINER = "gen-global-isel-combiner"
WITHOUT_RULES = "gen-input-without-rules"
REAL_TBLGEN = "GICOMB_LLVM_TBLGEN"

VALUED = frozenset(
    {"I", "D", "o", "d", "combiners", "gisel-subtarget-class", "llvm-tblgen", "llvm", "order"}
    | {"gisel-coverage-file", "watch"}
)


class Option:
    def __init__(self, name: str, value: str, *words: str) -> None:
        self.name = name
        """The name has no dashes. It is empty for a word that is not an option."""
        self.value = value
        self.words = words
        """The option and its value, as they were written on the command line."""


def parse(argv: "Sequence[str]") -> list[Option]:
    """Gives the options and other words in order. An option not in `VALUED` is a switch."""
    if any(word.startswith("@") for word in argv):
        from gicomb.cli.response_files import expand

        argv = list(expand(argv))
    options = []
    words = iter(argv)
    for word in words:
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        if word == "--":
            options.append(Option("--", "", word))
            options += [Option("", rest, rest) for rest in words]
        elif word == "-" or not word.startswith("-"):
            options.append(Option("", word, word))
        elif name in VALUED and not equals:
            if (following := next(words, None)) is None:
                from gicomb.cli.console import UsageError

                raise UsageError(f"{word} needs a value")
            options.append(Option(name, following, word, following))
        elif name not in VALUED and name.startswith(("I", "D")):
            options.append(Option(name[0], name[1:] + equals + value, word))
        else:
            options.append(Option(name or word, value, word))
    return options
