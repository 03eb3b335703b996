"""Chooses among the macros of a class that has several, and the runtime that a row needs."""

from collections.abc import Iterable
from typing import NamedTuple

from gicomb.matcher.actions import Build, BuildConstant, Flags, Immediate, Replace, Resized
from gicomb.matcher.checks import (
    Condition,
    ConstantIs,
    Legal,
    OpcodeIn,
    OpcodeIs,
    SuitsMemory,
    TypeIs,
)
from gicomb.matcher.values import ROOT, Chosen, Computed, Local, Operand, Temp
from gicomb.rules.builtin_rows import Asks, Builtin, Operator, Reads, Takes, TypeOperator
from gicomb.target.flags import VALUE_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT, Kind

RUNTIME_PARTS = {
    "floats": ("extensions_floats.cpp.j2", ()),
    "legality": ("extensions_legality.cpp.j2", ()),
    "facts": ("extensions.cpp.j2", ()),
    "analysis": ("extensions_analysis.cpp.j2", ("facts", "floats")),
    "target": ("extensions_target.cpp.j2", ("facts", "legality")),
    "folding": ("extensions_folding.cpp.j2", ("facts",)),
}
"""The C++ that is written only if it is used: each part's template, and the parts that it calls."""

_BY_READING = {
    Reads.VALUES: "",
    Reads.TARGET: "",
    Reads.LANE: "",
    Reads.OWN_WIDTH: "_own_width",
    Reads.NAMED_VALUE: "_own_width",
    Reads.NAMED_WIDTH: "_of_type",
    Reads.NAMED_TYPE: "_of_type",
    Reads.KNOWN_BITS: "_analysed",
    Reads.VALUE: "_analysed",
    Reads.ACCESS: "_of_access",
}


class Scope(NamedTuple):
    """What the loops around a piece of C++ make of the names in it."""

    elements: tuple[tuple[Operand, str], ...] = ()
    """The first operand of each pack that a loop goes over, with that loop's variable."""
    temps: frozenset[Temp] = frozenset()
    """The registers of which there is one for each element."""
    in_lane: bool = False
    """Whether constants are read a lane at a time, or apart from the checks that found them."""


def form_of(value: object, scope: Scope) -> str:
    """Gives what follows the name of the value's class in that of its macro."""
    match value:
        case Operand():
            return "_element" if scope.elements and value in dict(scope.elements) else ""
        case Temp():
            return "_element" if value in scope.temps else ""
        case Local(kind):
            return f"_{kind}"
        case Computed():
            return _BY_READING[value.row.reads]
        case Condition():
            is_query = any(takes is Takes.TYPES for _, takes in value.row.signature)
            return "_query" if is_query else ""
        case OpcodeIs(path) | OpcodeIn(path) if path == ROOT:
            return "_root"
        case ConstantIs() if scope.in_lane:
            return "_in_lane"
        case Chosen(_, table) if all(matched is result for matched, result in table):
            return "_same"
        case LLT(lanes=0) if value.kind is not Kind.ANY:
            return "_float" if value.is_float else "_integer"
        case TypeIs(_, llt) if llt.needs_kind:
            return "_exactly"
        case Build(folded=True):
            return "_folded"
        case BuildConstant(_, literal, is_float, flags):
            is_literal = isinstance(literal, int) and not is_float
            return ("" if flags else "_shared") + "_literal" * is_literal
        case Immediate(literal, None):
            return "_literal" if isinstance(literal, int) else ""
        case Immediate():
            return "_typed"
        case Replace(_, Temp()):
            return "_by_new"
        case SuitsMemory() if value.is_block:
            return "_block"
        case Legal(types=(_,) | (_, _), memory=(), access=None):
            return "_plain"
    return ""


def part_for(row: Builtin | Operator | TypeOperator) -> str:
    """Names the part of the runtime that has a row's function."""
    match row:
        case Builtin(asks=Asks.KNOWN_BITS | Asks.VALUE):
            return "analysis"
        case Operator(reads=Reads.KNOWN_BITS | Reads.VALUE):
            return "analysis"
        case Builtin(asks=Asks.TARGET) | Operator(reads=Reads.TARGET) | TypeOperator(compute=None):
            return "target"
    return "facts"


def with_callees(needs: Iterable[object]) -> list[str]:
    """Lists the parts among some needs, and those that they call, each before its callers."""
    used = {part for part in needs if isinstance(part, str)}
    used.update(*[RUNTIME_PARTS[part][1] for part in used])
    return [part for part in RUNTIME_PARTS if part in used]


def opcodes_of(opcode: Instruction | Chosen | Resized) -> list[Instruction]:
    """Lists the opcodes that a choice may give."""
    match opcode:
        case Chosen(_, table):
            return list(dict.fromkeys(result for _, result in table))
        case Resized(extension, truncation, copy):
            return [*opcodes_of(extension), truncation, copy]
    return [opcode]


def has_plain_operands(build: Build) -> bool:
    """Whether a new instruction has one result and a few sources, which one call can then take."""
    is_short = len(build.defs) == 1 and len(build.uses) <= 3 and not build.instruction.intrinsic
    return is_short and {*map(type, build.defs + build.uses)} <= {Operand, Temp}


def split_flags(build: Build) -> tuple[Flags, list[tuple[Instruction, list[str], list[str]]]]:
    """Gives the flags that a new instruction gets with any opcode, and those that single opcodes
    then gain and lose."""
    flags = build.flags
    if not isinstance(build.choice, Resized):
        return flags, []
    given = [name for name in flags.set if name not in flags.cleared]
    copied = dict.fromkeys(name for source in flags.copies for name in source.kept)
    own = []
    for each in opcodes_of(build.choice):
        gained = [name for name in given if name in VALUE_FLAGS and name in each.value_flags]
        lost = [name for name in copied if name not in each.value_flags]
        own += [(each, gained, lost)] if gained or lost else []
    common = flags._replace(set=tuple(name for name in given if name not in VALUE_FLAGS))
    return common, own
