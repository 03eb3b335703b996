"""The rows of the table in docs/differences.md, and a place where one applies to a rule."""

from enum import Enum
from typing import NamedTuple

from gicomb.source.files import Span


class Row(Enum):
    """Each value is how the row starts."""

    POISON_FLAGS = "New instructions inherit"
    MEANINGLESS_FLAGS = "A flag with no meaning"
    SELECT_FLAGS = "The `nsz` of a `G_SELECT`"
    NO_CONVERGENT = "`noconvergent`"
    APPLY_FLAGS = "`(not X)`"
    EARLY_CHECK = "A check that two rules share"
    STALE_OPERAND = "C++ gets the first PatFrag alternative's"
    PARAMETER_TYPE = "A type on a parameter"
    REPEATED_LITERAL = "A literal on a name"
    POINTER_TYPE = "A `PtrValueType`"
    SKIPPED_RULE = "When two matched instructions"
    SECOND_INTRINSIC = "In a rule that matches two intrinsics"
    MOVED_BUILDER = "After C++ moves the builder"
    OTHER_RESULT = "A use of the first result"
    MATCHED_IMMEDIATE = "A literal in an immediate's place"
    MATCHED_CONSTANT = "`(G_CONSTANT $k, -1)`"
    CAST_CONSTANT = "A constant in a splat"
    PARTIAL_COPY = "A copy of a subregister"
    POISON_CONSTANT = "A constant is found behind a cast"
    WIDE_LITERAL = "A literal matches by its low bits"
    VOLATILE_ACCESS = "A volatile or atomic load"
    MEMORY_OPERANDS = "A new access gets"
    WIDE_POINTER = "A rule computes with the address"
    UNAVAILABLE = "New code reads an operand"
    AMONG_PHIS = "New code for a root"
    BANKS = "After register-bank selection"
    NEW_HINT = "A new `G_ASSERT_*` hint"
    INTRINSIC_OPCODE = "An intrinsic's opcode"
    VECTOR_CONSTANT = "`G_CONSTANT` is built"
    BUILT_IMMEDIATE = "A literal for `G_FCONSTANT`"
    BUILT_REGISTER = "A new literal whose type"
    CODE_TEXT = "A lone backslash"
    MATCH_DATA = "Match data of a plain type"
    RULE_NAMES = "`-disable-rule`"


UNREPORTED = {
    Row.MEANINGLESS_FLAGS: "needs another rule to have left a flag where it has no meaning",
    Row.CAST_CONSTANT: "concerns every rule with a literal",
    Row.PARTIAL_COPY: "concerns every rule with a literal",
    Row.POISON_CONSTANT: "concerns every rule with a literal",
    Row.BANKS: "concerns every rule with a new register, and depends on the pass",
    Row.MATCH_DATA: "depends on what the C++ writes before it reads",
    Row.RULE_NAMES: "concerns no rule",
}
"""The rows that no one rule can be blamed for, each with the reason."""


class Difference(NamedTuple):
    row: Row
    span: Span
    reason: str
    """A clause that says what llvm-tblgen's matcher does here."""
