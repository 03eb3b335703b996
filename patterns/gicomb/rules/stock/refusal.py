"""One thing in a rule that llvm-tblgen does not accept."""

from enum import Enum, auto
from typing import NamedTuple

from gicomb.source.files import Span


class Cause(Enum):
    EXTENSION = auto()
    """The rule uses one of gicomb's additions to the language, with or without an include."""
    RELEASE = auto()
    """Another release of LLVM has the opcode or the feature."""
    LIMIT = auto()
    """The rule is in LLVM's language, but llvm-tblgen cannot follow its graph or its types."""


class Refusal(NamedTuple):
    cause: Cause
    span: Span
    reason: str
    """A clause that can follow "llvm-tblgen would refuse this rule:"."""


def extension(what: str, span: Span) -> Refusal:
    return Refusal(Cause.EXTENSION, span, f"{what} is an extension of gicomb's")
