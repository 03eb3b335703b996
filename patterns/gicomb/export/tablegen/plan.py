"""The choices that are made for a whole rule, mostly because of the rules around it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from gicomb.matcher.candidate import Candidate


class Depth(IntEnum):
    """How much of a match is patterns. The rest is C++."""

    ALL = 0
    ROOT = 1
    """Only the root is a pattern, with no test on it. llvm-tblgen tries such a rule last."""
    OPCODE = 2
    """The root is a `wip_match_opcode`. llvm-tblgen tries such rules first, as they are listed."""


class Plan(NamedTuple):
    depth: Depth = Depth.ALL
    as_tried: bool = False
    """Whether the rule's candidates are written in the order that gicomb tries them in."""
    ties_in_code: bool = False
    """Whether C++ tests that an operand of the root repeats one of another instruction."""
    renamed: Mapping[str, str] = {}
    """The names that get a suffix, so that no other rule repeats the same name in their place."""
    builds_in_code: bool = False
    """Whether other C++ may have moved the builder, which patterns would then use."""
    applies_in_code: bool = False
    """Whether the apply is C++ so that the match's C++ joins it, and does not count in the rank."""
    yields_to: Mapping[Candidate, tuple[Candidate, ...]] = {}
    """The candidates that llvm-tblgen tries too late, and whose inputs one must leave alone."""
