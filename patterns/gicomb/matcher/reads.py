"""Lists what a check, a guard, an action or a piece of C++ reads of the matched instructions."""

from collections.abc import Iterator
from typing import TypeAlias

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Action, Build, BuildConstant, Immediate, NewRegister, Replace
from gicomb.matcher.values import (
    Code,
    Computed,
    Constant,
    Local,
    Operand,
    Pack,
    Path,
    TypeFrom,
    leaves_of,
)
from gicomb.rules.builtins import Reads
from gicomb.rules.operands import FloatLiteral

Step: TypeAlias = c.Check | c.Guard | Action | Code


def reads(step: Step) -> Iterator[Operand | Pack | Path]:
    """Yields each operand and pack that a step reads, and each instruction that it reads whole."""
    match step:
        case c.OpcodeIs(path):
            yield Operand(path[:-1], path[-1])
        case c.OperandCount(path) | c.FlagsAre(path) | c.SafeToFold(path):
            yield path
        case c.SameBlock(path) | c.SimpleAccess(path):
            yield path
        case c.SameType(a, b) | c.SameOperand(a, b) | c.CanReplace(a, b) | Replace(a, b):
            yield from _within(a, b)
        case c.Condition(_, registers, constants, width):
            yield from _within(*registers, *constants, *width)
        case c.Legal(_, types, memory) | c.SuitsMemory(_, types, memory):
            yield from (*_within(*types), *memory)
        case c.UserPredicate(Code(pieces)) | Code(pieces):
            yield from _within(*pieces)
        case NewRegister(_, type, peers):
            yield from _within(type, *peers)
        case BuildConstant(result, value, _, flags):
            yield from (*_within(result, value), *(flags.sources if flags else ()))
        case Build(_, defs, uses, flags, memory):
            yield from (*_within(*defs, *uses), *flags.sources, *memory)
        case _:
            assert not isinstance(step, c.UserPredicate)
            yield step.operand


def values_read(step: Step) -> Iterator[Operand]:
    """Yields the operands whose integer values a step reads."""
    constants: tuple[Constant, ...] = ()
    match step:
        case c.ConstantIs(operand):
            constants = (operand,)
        case c.Condition():
            constants = step.constants
        case BuildConstant(_, value) if not isinstance(value, FloatLiteral):
            constants = (value,)
        case Build(_, _, uses):
            constants = tuple(use.value for use in uses if isinstance(use, Immediate))
    for constant in constants:
        leaves = leaves_of(constant, Reads.NAMED_WIDTH)
        yield from (leaf for leaf in leaves if isinstance(leaf, Operand))


def path_of(read: Operand | Pack | Path) -> Path:
    return read.instruction if isinstance(read, Operand | Pack) else read


def _within(*values: object) -> Iterator[Operand | Pack | Path]:
    for value in values:
        match value:
            case Operand() | Pack():
                yield value
            case TypeFrom(operand):
                yield operand
            case Computed(_, args):
                yield from _within(*args)
            case Immediate(constant, type):
                yield from _within(constant, type)
            case Local("instruction", tuple(path)):
                yield path
