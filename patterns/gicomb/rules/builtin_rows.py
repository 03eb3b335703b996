"""What a row of the table of builtins holds: the traits that its readers go by."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

from gicomb.target.llt import LLT


class BuiltinKind(Enum):
    REPLACE_REG = auto()
    ERASE_ROOT = auto()
    CONDITION = auto()
    """A condition has no effects and stands in a match. The other kinds stand in an apply."""


class Takes(Enum):
    DEF = auto()
    REGISTER = auto()
    CONSTANT = auto()
    """The argument is a literal, the name of a matched constant, or an expression."""
    INSTRUCTION = auto()
    """The argument is the label or a result of a matched instruction."""
    TYPE = auto()
    """The argument is a register or a pack, whose type is meant, or a computed type."""
    TYPES = auto()
    """The remaining arguments are types, one for each type index of the opcode before them."""
    OPCODE = auto()
    PREDICATE = auto()
    LIST = auto()
    """The argument is a name, which may stand for a whole pack or mask. No condition takes one."""


class Asks(Enum):
    """What a condition asks about its arguments."""

    WIDTH = auto()
    USES = auto()
    KNOWN_BITS = auto()
    VALUE = auto()
    """Another analysis has shown something of a register's value. It may fail to show a truth."""
    TYPES = auto()
    ACCESS = auto()
    """It reads the memory operand of a load or a store."""
    TARGET = auto()
    """The target or the pass decides, so the condition has no concrete meaning here."""


_SECOND = itemgetter(1)


class RegisterFacts(NamedTuple):
    """What a condition can learn about a register. It reads `bits`, and what its `Asks` names."""

    bits: int
    """The width of the register, or of one lane of it."""
    uses: int = 0
    zeros: int = 0
    """The mask of the bits that are known to be 0 in every lane. `ones` is its counterpart."""
    ones: int = 0
    is_stored: bool = False


class Builtin(NamedTuple):
    """A pattern that is no instruction. The fields from `holds` to `wider` are for conditions."""

    name: str
    signature: tuple[tuple[str, Takes], ...]
    summary: str
    holds: Callable[..., bool] = bool
    """The concrete meaning. It takes the width of the constants, then any predicate, the
    `RegisterFacts` of each register, each type, and each constant as an unsigned number. A row
    that asks the target, about an access or for another analysis has none."""
    asks: Asks | None = None
    outcomes: int = 0
    """If the condition compares two constants, these are the outcomes for which it holds."""
    is_signed: bool = False
    """Whether it reads its constants as signed, so that a narrower one is sign-extended."""
    solutions: Callable[[int], Iterable[int]] | None = None
    """If it holds for few values of its one constant, this lists them for a width."""
    sole_use: bool = False
    """Whether it holds only if its register has exactly one use."""
    no_use: bool = False
    """Whether it holds only if its register has no use."""
    wider: bool = False
    """Whether it holds only if its first register has wider lanes than its second."""
    kind: BuiltinKind = BuiltinKind.CONDITION

    def argument_kinds(self) -> Iterator[Takes]:
        """Gives what each argument is taken for. Any beyond the signature are like its last."""
        kinds = map(_SECOND, self.signature)
        return chain(kinds, repeat(self.signature[-1][1])) if self.signature else kinds


class Reads(Enum):
    """How an operator reads its operands."""

    VALUES = auto()
    """The operands are computed at the width of the result."""
    OWN_WIDTH = auto()
    """The operand is computed at the width of the widest name in it, if it has a name."""
    NAMED_VALUE = auto()
    """The operand is the name of a constant, which is read at its own width."""
    NAMED_WIDTH = auto()
    """The operand is the name of any register, or a type, and only the width of a lane is read."""
    NAMED_TYPE = auto()
    """As `NAMED_WIDTH`, but the operator gets the whole type, which may not be scalable."""
    KNOWN_BITS = auto()
    """The operand is the name of any register, and the operator gets its `RegisterFacts`. The
    result has the register's width, and is then treated as a matched constant is."""
    VALUE = auto()
    """As `KNOWN_BITS`, but another analysis gives the result, which has no concrete meaning."""
    ACCESS = auto()
    """The operand is a matched load or store with one memory operand of a fixed size."""
    TARGET = auto()
    """There is no operand. The target gives the result, for the type of the expression's place."""
    LANE = auto()
    """There is no operand. The operator gets the number of the lane that is being computed."""


class Operator(NamedTuple):
    """An operator of constant expressions."""

    name: str
    arity: int
    summary: str
    compute: Callable[..., int]
    """The concrete meaning. It takes the width of the operands, then each value that it reads as
    an unsigned number. The caller truncates the result, which may be negative."""
    reads: Reads = Reads.VALUES

    @property
    def takes_name(self) -> bool:
        return self.arity == 1 and self.reads not in (Reads.VALUES, Reads.OWN_WIDTH)

    @property
    def takes(self) -> Takes:
        """What each of its operands is."""
        return _TAKES.get(self.reads, Takes.CONSTANT)


_TAKES = {
    Reads.NAMED_WIDTH: Takes.TYPE,
    Reads.NAMED_TYPE: Takes.TYPE,
    Reads.KNOWN_BITS: Takes.REGISTER,
    Reads.VALUE: Takes.REGISTER,
    Reads.ACCESS: Takes.INSTRUCTION,
}


class TypeOperator(NamedTuple):
    """An operator that gives a type."""

    name: str
    signature: tuple[tuple[str, Takes], ...]
    summary: str
    compute: Callable[..., LLT | None] | None = None
    """The concrete meaning, which gives None if there is no such type. If the target chooses, there
    is none: the result is then an integer of any width, in as many lanes as the operand has."""
    keeps_lanes: bool = False
    """Whether the result has the lanes of the operand."""
