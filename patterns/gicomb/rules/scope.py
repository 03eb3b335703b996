"""What is known of the names in a match, or in one case of a test."""

from collections.abc import Iterable, Sequence

from gicomb.rules.operands import Lanes, OperandKey, Variadic
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.source.files import Span
from gicomb.target.instructions import SlotKind


class LaneUses:
    """How one alternative reads the constants whose lanes may differ."""

    def __init__(self) -> None:
        self.has_vectors = False
        """Whether there is such a constant, a mask, or anything in `numbered`."""
        self.as_one_value: set[str] = set()
        """The names that are read where only one value will do."""
        self.into: list[tuple[str, OperandKey]] = []
        """Each name that the apply reads lane by lane, with the register that it computes."""
        self.numbered: list[tuple[Span, OperandKey]] = []
        """Each `GIIndex` in a loop of the apply, with the register that it computes."""


class Scope:
    """The kind checker fills this in, and the lowering reads it."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        """The names of matched operands."""
        self.kinds: dict[str, tuple[SlotKind, Span]] = {}
        """What each name holds, where that is known, and the operand that says so."""
        self.constants: dict[str, Lanes] = {}
        """The names whose integer values can be read. They include the masks."""
        self.floats: set[str] = set()
        """The names of floating-point constants."""
        self.masks: set[str] = set()
        self.packs: dict[str, Variadic] = {}
        """The names that stand for a whole pack here."""
        self.instructions: dict[str, CodeGenInstructionPattern] = {}
        """The instruction that each label or result stands for."""
        self.lane_uses = LaneUses()

        self.depth = 0
        """The number of tests that the scope is within."""
        self.learnt: set[str] = set()
        """The names that mean more here than in the enclosing scope."""
        self.matched: Sequence[CodeGenInstructionPattern] = ()
        """The instructions of a case, each after the one that binds its result."""
        self.elements: Sequence[str] = ()
        """The packs that a `GIEach` or a `GIAny` runs over."""

    def inner(self, elements: Iterable[str] = ()) -> "Scope":
        """Makes a scope within this one, in which each of `elements` is one operand of its pack."""
        scope = Scope.__new__(Scope)  # Each attribute is set below.
        scope.lane_uses = self.lane_uses
        scope.names, scope.floats, scope.masks = {*self.names}, {*self.floats}, {*self.masks}
        scope.kinds, scope.constants = {**self.kinds}, {**self.constants}
        scope.instructions, scope.matched = {**self.instructions}, ()
        scope.elements, scope.depth = [*elements], self.depth + 1
        scope.learnt = {*scope.elements}
        scope.packs = {name: pack for name, pack in self.packs.items() if name not in scope.learnt}
        return scope
