"""Walks over a check, a guard, an action or a piece of C++, and lists what it reads.

The walk goes by fields, so a new class needs nothing here unless it holds a path under a new name.
"""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.actions import Access, Action, Build, BuildConstant, Immediate, Mask
from gicomb.matcher.values import ROOT, Code, Constant, Operand, Pack, Path
from gicomb.rules.builtin_rows import Reads
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.source.files import Span
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT

Step: TypeAlias = c.Check | c.Guard | Action | Code

ATOMS = (int, str, type(None), Instruction, LLT, ComparePredicate, FloatLiteral, Span)
"""The classes of the fields that refer to nothing in the match."""
PATH_FIELDS = frozenset(("instruction", "source", "key"))
"""A path is a plain tuple of integers, as a list of literals is. Only its field tells it apart."""
PATHS_FIELD = "memory"
_NESTING_FIELDS = ("checks", "cases")
_NOT_CONSTANTS = (*v.OF_TYPES, Reads.KNOWN_BITS, Reads.VALUE)


def fields_of(part: Any) -> Iterable[tuple[str, Any]]:
    """Gives the name and the value of each field. The items of a plain tuple have no names."""
    if type(part) is tuple:
        return [("", item) for item in part]
    return [(name, getattr(part, name)) for name in part.__match_args__]


def parts_of(whole: object, deep: bool = True) -> list[object]:
    """Lists a step, a value or a tuple of those, and all within it, each before its own parts.

    Atoms are left out, and the only plain tuples are the paths of instructions that are read whole.
    Unless the walk is `deep`, it stays out of nested lists of checks.
    """
    found: list[object] = []
    if not isinstance(whole, ATOMS):
        _gather(whole, deep, found)
    return found


def _gather(part: object, deep: bool, found: list[object]) -> None:
    if type(part) is not tuple:
        found.append(part)
        if isinstance(part, Operand | Pack):
            return
    for name, value in fields_of(part):
        if isinstance(value, ATOMS):
            continue
        if name in PATH_FIELDS and type(value) is tuple:
            finds = value != ROOT and isinstance(part, c.FindsOpcode)
            found.append(v.operand_leading_to(value) if finds else value)
        elif name == PATHS_FIELD:
            found += value
        elif value and (deep or name not in _NESTING_FIELDS):
            _gather(value, deep, found)


def nested_checks(step: Step) -> Iterator[tuple[c.Check, ...]]:
    """Yields the lists of checks that stand directly within a step."""
    for part in parts_of(step, deep=False):
        if isinstance(part, c.Either):
            yield from part.cases
        elif isinstance(part, c.InElements | c.InLanes | v.Choice):
            yield part.checks


def reads(step: Step, deep: bool = True) -> Iterator[Operand | Pack | Path]:
    """Yields each operand and pack that a step reads, and each instruction that it reads whole.

    A `deep` walk also gives what nested checks read of the instructions that they themselves find.
    """
    return (p for p in parts_of(step, deep) if isinstance(p, Operand | Pack) or type(p) is tuple)


def values_read(step: Step, deep: bool = True) -> Iterator[Operand]:
    """Yields the operands that a step reads as constants, immediates or masks."""
    for part in parts_of(step, deep):
        for constant in _constants_of(part):
            leaves = v.leaves_of(constant, *_NOT_CONSTANTS)
            yield from (leaf for leaf in leaves if isinstance(leaf, Operand))


def _constants_of(part: object) -> Iterable[Constant]:
    match part:
        case c.ConstantIs(operand):
            return (operand,)
        case c.Condition(constants=constants) | c.InLanes(constants):
            return constants
        case BuildConstant(_, value) if not isinstance(value, FloatLiteral):
            return (value,)
        case Build(uses=uses, folded=True):
            return [use for use in uses if isinstance(use, Operand)]
        case Immediate(value) | Mask(value) | v.Element(_, value) | v.LaneOf(_, value):
            return (value,)
        case v.ComputedType(amount=amount) if amount is not None:
            return (amount,)
        case Access(_, bits, offset):
            return bits, offset
    return ()


def path_of(read: Operand | Pack | Path) -> Path:
    return read.instruction if isinstance(read, Operand | Pack) else read
