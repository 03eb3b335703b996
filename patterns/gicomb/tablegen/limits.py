"""How large an input may be. Each limit is far above what LLVM's own files need."""

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span

NESTING = 200
"""The depth of brackets in one statement, and of statements inside one another."""
INCLUDE_DEPTH = 100
INCLUDES = 10_000
TOTAL_TEXT = 256 << 20
"""The characters of all files, each file counted as often as it is included."""
LIST_LENGTH = 1_000_000
"""The elements of a list, or the arguments of a dag."""
STRING_LENGTH = 16 << 20
BITS_WIDTH = 1 << 16
DEPTH = 2_000
"""The longest chain of fields, variables, classes and multiclasses that wait for one another."""
INSTANCES = 30_000
"""The anonymous records that one `Class<...>` makes, through its fields and theirs."""
STEPS = 1_000_000
"""The steps for one field or one statement. A step is about one element of a loop."""


def exceeded(what: str, limit: int, span: Span | None) -> InputError:
    return InputError(Diagnostic("limit", f"{what} is over the limit of {limit:,}", span))
