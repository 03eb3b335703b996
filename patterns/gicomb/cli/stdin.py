"""Standard input as a source file."""

from gicomb.source.files import read_text

STDIN = "<stdin>"
"""The name that standard input has in diagnostics."""


def input_path(argument: str) -> str:
    """The path that a FILE argument names: `-` is standard input, which `read_input` reads."""
    return STDIN if argument == "-" else argument


def read_input(path: str) -> str:
    return read_text(0 if path == STDIN else path)
