"""The form of a row of the opcode table."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from gicomb.target import relations
from gicomb.target.llt import LLT
from gicomb.target.requirements import EVERY_RELEASE, NEWEST, Requirement


class Role(Enum):
    """What an operand holds. Each value is the word for it in a row's signature."""

    ANY = "any"
    INT = "int"
    FLOAT = "float"
    POINTER = "ptr"
    BOOL = "bool"
    """A condition, a carry or the result of a comparison."""
    AMOUNT = "amount"
    """An unsigned number of bits or bit position, whose own width does not matter."""
    LANE = "lane"
    """The index of a lane. Each target fixes its width."""
    OFFSET = "offset"
    """An integer that is applied to an address. Each target fixes its width."""
    IMMEDIATE = "imm"
    BITS = "bits"
    """An immediate number of bits."""
    INT_CONSTANT = "cimm"
    FLOAT_CONSTANT = "fpimm"
    INT_PREDICATE = "intpred"
    FLOAT_PREDICATE = "floatpred"
    OTHER = "other"
    """A block, a symbol, a mask or the like."""
    UNKNOWN = "unknown"


class Trait(Enum):
    """A fact about an opcode that neither its signature nor its record gives."""

    CONSTANT = auto()
    HINT = auto()
    """The opcode passes a value on and states a fact about it. Matching looks through it."""
    CASTS_CONSTANT = auto()
    """The search for a constant looks through this cast of a scalar, unless it gives poison."""
    JOINS_LANES = auto()
    """The operands fill the lanes of a vector, which is a constant if they all are the same one."""
    REINTERPRETS = auto()
    """The result has the bits of the one operand, perhaps with another type."""
    CONDITION = auto()
    """A target may widen this opcode's scalar `Role.BOOL` operands when it selects banks."""
    UNDEFINED = auto()
    """Some bits of the result are undefined, so each use of it may see other bits."""
    LOAD = auto()
    STORE = auto()
    """A `LOAD` or `STORE` has the operands value and address, and one memory operand."""
    ACCESS = auto()
    """The opcode is an atomic or indexed access, which also has one memory operand."""
    BLOCK = auto()
    """The opcode copies or fills a block of memory, and has a memory operand for each pointer."""
    EXTENDS = auto()
    """The opcode widens an integer, which it may first load."""
    CONVERTS = auto()
    """The `LOAD` or `STORE` converts between its register's float and a narrower one in memory."""
    DIVIDES = auto()
    """The opcode divides integers, so some operands give undefined behaviour."""
    MUST_FIT = auto()
    """A result that is too large for its type is undefined behaviour."""
    MOVES = auto()
    """The opcode moves whole values or lanes of any kind, and computes nothing from them."""
    JUMP = auto()
    """The opcode is a branch that is always taken."""


MEMORY_TRAITS = frozenset((Trait.LOAD, Trait.STORE, Trait.ACCESS, Trait.BLOCK))
"""An opcode with one of these traits is valid only with the right memory operands."""


class Port(NamedTuple):
    """One operand of a signature."""

    role: Role
    type_index: int | None
    """Registers with one index have one type. None is for operands of no shared type."""
    is_result: bool


_TYPES_OF_ROLES = {
    Role.ANY: (),
    Role.POINTER: (relations.POINTERS,),
    Role.FLOAT: (relations.NUMBERS, relations.FLOAT_WIDTH),
    Role.LANE: (relations.SCALAR, relations.INDEX_WIDTH),
}
"""What the type of a register must be to hold a role. The other roles are integers."""


class Row:
    """All that gicomb knows of a generic opcode, apart from the values that it computes."""

    def __init__(
        self,
        signature: str,
        *verifier: Requirement,
        beyond: Sequence[Requirement] = (),
        flags: tuple[str, ...] = (),
        traits: Sequence[Trait] = (),
        least: int = 0,
        most: Callable[[Mapping[int, LLT]], int] | None = None,
    ) -> None:
        self.signature, self.verifier, self.beyond = signature, verifier, beyond
        self.flags, self.traits, self.least, self.most = flags, traits, least, most

    @cached_property
    def ports(self) -> tuple[Port, ...]:
        """The results and then the uses. An operand that repeats is listed once."""
        ports = []
        for side, words in enumerate(self.signature.replace("...", "").split("=")):
            for word in words.split():
                role, index = (word[:-1], int(word[-1])) if word[-1].isdigit() else (word, None)
                ports.append(Port(Role(role), index, is_result=side == 0))
        return tuple(ports)

    def port(self, is_result: bool, position: int) -> Port:
        """The operand at a position among the results or the uses. The last of each repeats."""
        side = [port for port in self.ports if port.is_result == is_result]
        return side[min(position, len(side) - 1)]

    @cached_property
    def roles(self) -> dict[int | None, Role]:
        """The role of each type index."""
        return {port.type_index: port.role for port in self.ports if port.type_index is not None}

    def index_of(self, role: Role) -> int | None:
        """The first type index that has a role."""
        return next((index for index, held in self.roles.items() if held is role), None)

    @cached_property
    def has_floats(self) -> bool:
        return Role.FLOAT in self.roles.values()

    @cached_property
    def is_partial(self) -> bool:
        """Whether some constants give it no result: a divisor of 0, or too large an amount."""
        return Trait.DIVIDES in self.traits or Role.AMOUNT in self.roles.values()

    @cached_property
    def has_wide_immediate(self) -> bool:
        """Whether its immediate is as wide as its result. Any other has 64 bits."""
        return any(port.role in (Role.INT_CONSTANT, Role.FLOAT_CONSTANT) for port in self.ports)

    @cached_property
    def required(self) -> list[Requirement]:
        """What the machine verifier of every supported release requires."""
        return [each for each in self.verifier if each.releases == EVERY_RELEASE]

    def required_by(self, release: int = NEWEST) -> list[Requirement]:
        """What the machine verifier of one release requires."""
        return [each for each in self.verifier if release in each.releases]

    @cached_property
    def newly_required(self) -> list[Requirement]:
        """What the newest machine verifier requires, and some older one does not."""
        return [each for each in self.required_by() if each not in self.required]

    @cached_property
    def meaningful(self) -> list[Requirement]:
        """What the newest verifier requires, and what the instruction needs to have a meaning."""
        of_roles = [
            relation(index)
            for index, role in self.roles.items()
            for relation in _TYPES_OF_ROLES.get(role, (relations.NUMBERS,))
        ]
        return [*of_roles, *self.required_by(), *self.beyond]

    @cached_property
    def fewest(self) -> int:
        """How often the repeating operand of a variadic opcode must occur."""
        return 1 + any(each.relation is relations.TWO_PARTS for each in self.required)
