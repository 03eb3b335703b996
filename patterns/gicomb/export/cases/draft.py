"""An input in the making, and all that may still be chosen about it.

Its instructions and types are settled first. Numbers and known bits are then solved for, and every
other open point is a `Question` with a few options, of which the first is the plainest.
"""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from gicomb.export.cases.problem import Problem
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.trial import Known
from gicomb.simulate.graph import Graph, Node, Question, Value
from gicomb.simulate.unknowns import Unanswered, Undecided
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait


class Taste(Enum):
    """What a case has as much of as the tests allow."""

    PLAIN = auto()
    ROOT_FLAGS = auto()
    INNER_FLAGS = auto()
    ALL_FLAGS = auto()
    EXTRA_USES = auto()
    NEGATIVE = auto()
    """Its constants are negative."""
    UNEVEN = auto()
    """The lanes of its constants differ."""
    MIXED_TYPES = auto()
    LONG_PACKS = auto()


class About(StrEnum):
    """The questions whose answers a function can show."""

    FLAG = auto()
    LITERAL = auto()
    """The predicate or the float that an operand holds."""
    USES = auto()
    """How often a value is used outside the match."""
    STORED = auto()
    ANALYSIS = auto()
    ACCESS_BITS = auto()
    ALIGNMENT = auto()
    VOLATILE = auto()
    CLOBBERED = auto()
    """Whether a store comes between an instruction and the root."""
    APART = auto()
    """Whether an instruction is in an earlier block than the root."""
    BANKED = auto()
    """Whether a register has a bank."""
    LEGALIZED = auto()
    AMOUNT = auto()
    """The number that a computed type is made with."""


class Word(NamedTuple):
    """A constant, an immediate or a mask whose value is open."""

    bits: int
    lanes: int = 1
    """How many lanes may differ."""
    allowed: range | None = None
    """The only numbers that are valid, read as signed, if not all are."""
    limit: int | None = None
    """The instruction that uses the number gives poison unless it is below this."""
    is_nonzero: bool = False
    usual: tuple[int, ...] = ()
    """The number for each lane, if it is not chosen as those of constants are."""
    is_mask: bool = False


LEGALIZED = Question(About.LEGALIZED)
NO_OR_YES = (False, True)
_ALIGNMENTS = (None, 1, 2, 4, 8, 16, 32, 64)
"""None stands for the natural alignment of the access, whatever its size turns out to be."""


class Draft(Graph):
    def __init__(self, root: Node, problem: Problem, taste: Taste) -> None:
        super().__init__(root, problem.extended_llt)
        self.problem, self.taste, self.layout = problem, taste, problem.convention.layout
        self.vocabulary = Vocabulary(
            {}, self.layout, problem.release, (), self.extended_llt, problem.convention.lane_bits
        )
        self.words: dict[Value, Word] = {}
        self.uneven: list[Value] = []
        """The constants whose lanes may differ."""
        self.literals: dict[Value, Sequence[Any]] = {}
        """The options for each predicate and float that is open."""
        self.known: dict[Value, Known] = {}
        """The registers that stand for inputs, each with the bits of it that are known."""
        self.blocks: set[Value] = set()
        """The operands that name blocks."""
        self.addresses: list[Value] = []
        """The operands that name a global or a stack slot."""
        self.is_strict = False
        """Whether the assumed answers of the target and of C++ are withheld."""

    @property
    def nodes(self) -> list[Node]:
        return self.program or []

    def answer(self, question: Question, options: Sequence[Any] = NO_OR_YES) -> Any:
        """A question must have the same options, whatever the answers to other questions are."""
        if question == LEGALIZED and self.problem.is_legalized:
            return True
        if question in self.assumed:
            return self.assumed[question]
        if self.is_choosing and len(options) > 1:
            raise Unanswered(question, options)
        return options[0]

    def outside_answer(self, question: Question, options: Sequence[Any] = (True, False)) -> Any:
        """Gives the answer that the target, or the rule's C++, is hoped to give."""
        if self.is_strict:
            raise Undecided
        return self.answer(question, options)

    def has(self, about: About, *args: object) -> bool:
        return bool(self.answer(Question(about, args)))

    def has_flag(self, node: Node, flag: str) -> bool:
        if flag in node.flags or flag in node.cleared:
            return flag in node.flags
        own = Taste.ROOT_FLAGS if node is self.root else Taste.INNER_FLAGS
        is_liked = self.taste in (own, Taste.ALL_FLAGS) and flag in self.usual_flags(node)
        return bool(self.answer(Question(About.FLAG, (node, flag)), (is_liked, not is_liked)))

    def usual_flags(self, node: Node) -> list[str]:
        """The nodes that only make constants or known bits have no signature, and get no flag."""
        return self.vocabulary.flags(node.opcode) if node.instruction else []

    def flags_of(self, node: Node) -> list[str]:
        asked = (q.args[1] for q in self.assumed if q.name == About.FLAG and q.args[0] is node)
        named = dict.fromkeys((*self.usual_flags(node), *sorted(node.flags), *map(str, asked)))
        return [flag for flag in named if self.has_flag(node, flag)]

    def other_uses(self, value: Value) -> int:
        source, options = value.source, (0, 1, 2)
        if source is self.root:
            options = (1, 0, 2) if source.defs > 1 else (1, 2, 3)
        elif self.taste is Taste.EXTRA_USES and source and source.instruction:
            options = (0, 1, 2) if Trait.CONSTANT in row_of(source.opcode).traits else (1, 0, 2)
        return int(self.answer(Question(About.USES, (value,)), options))

    def access_bits(self, node: Node) -> int:
        llt, traits = type_of(node[0]), row_of(node.opcode).traits
        is_whole = Trait.EXTENDS not in traits and Trait.CONVERTS not in traits
        narrower = (n for n in (16, 8, 32, 64) if n < llt.size and not llt.lanes)
        options = [*[llt.size] * is_whole, *narrower] or [max(1, llt.size // 2)]
        return int(self.answer(Question(About.ACCESS_BITS, (node,)), options))

    def alignment(self, node: Node) -> int:
        if chosen := self.answer(Question(About.ALIGNMENT, (node,)), _ALIGNMENTS):
            return int(chosen)
        size = -(-self.access_bits(node) // 8)
        return size & -size


def type_of(value: Value) -> LLT:
    if (llt := value.type.llt) is None:
        raise Undecided
    return llt


def holder(value: Value) -> Value:
    """The result of a matched `G_CONSTANT` or `G_FCONSTANT` stands for its immediate."""
    source = value.source
    return source[1] if source and Trait.CONSTANT in row_of(source.opcode).traits else value
