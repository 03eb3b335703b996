"""The checks of a match, or of one case of a test in it, while they are being lowered."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import Self

from gicomb.matcher import checks as c
from gicomb.matcher.values import Chosen, Operand, Pack, Path
from gicomb.rules.opcode_sets import Members, OpcodeSet
from gicomb.rules.operands import Lanes, OperandKey
from gicomb.rules.patterns import Pattern
from gicomb.rules.rule import Alternative
from gicomb.rules.scope import Scope
from gicomb.source.files import Span
from gicomb.target.instructions import Instruction


class Stage(IntEnum):
    """Checks are sorted by their stages. Those on the shape of the match come first, as they make
    every other read valid and most rules share them. The rest follow, the cheapest first.

    A check that makes a computed value valid has at most the stage of what reads that value, and is
    added before it. So the sort keeps it in front.
    """

    SHAPE = 0
    TYPE = 1
    LITERAL = 2
    COMPARISON = 3
    CONDITION = 4
    TARGET = 5
    ANALYSIS = 6


_STAGES: dict[type, Stage] = {
    **dict.fromkeys((c.OpcodeIs, c.OpcodeIn, c.OpcodeFollows, c.OperandCount), Stage.SHAPE),
    **dict.fromkeys((c.IntrinsicIs, c.IsConstant, c.AreConstants), Stage.SHAPE),
    **dict.fromkeys((c.TypeIs, c.ShapeIs), Stage.TYPE),
    **dict.fromkeys((c.PredicateIs, c.PredicateIn, c.FlagsAre), Stage.LITERAL),
    **dict.fromkeys((c.ImmediateIs, c.ConstantIs), Stage.LITERAL),
    **dict.fromkeys((c.SameType, c.SameOperand, c.PredicateFollows), Stage.COMPARISON),
    **dict.fromkeys((c.FloatIs, c.IsFloatConstant), Stage.COMPARISON),
}


class Level:
    """Where each name is, and what must hold. Each case of a test is a level of its own."""

    def __init__(self, alternative: Alternative, scope: Scope, parent: Self | None) -> None:
        self.alternative = alternative
        self.scope = scope
        self.parent = parent
        self.bindings: dict[str, Operand | Pack] = {}
        self.paths: dict[Pattern, Path] = {}
        self.registers: set[Operand | Pack] = set()
        self.results: set[Operand | Pack] = set()
        """The operands that are defs of their instructions."""
        self.constants: set[Operand] = set()
        """The registers that a check has shown to be one constant in every lane."""
        self.members: Members = alternative.members
        self.binders: dict[OpcodeSet, tuple[Path, OpcodeSet]] = {}
        """For each `GIOneOf`, the first instruction whose opcode tells the choice, and its set."""
        self.untyped: set[str] = alternative.maybe_untyped
        self.learnt: Collection[str] = ()
        """The names that mean less in the enclosing level, or nothing."""
        self.passes_up = False
        """Whether a check that makes a value valid belongs outside, as it does for a `not`."""
        self.lanes: dict[Operand, str] = {}
        """The constants and masks that are read here, whose lanes an enclosing level runs over."""
        self.widened: tuple[OperandKey, ...] = ()
        """The operands that are local to tests, and whose lanes may differ as a `GIConstant`."""
        self.staged: dict[c.Check, tuple[Stage, Span]] = {}

        # All levels share these.
        self.tested: dict[Instruction, None] = {}
        self.analysed: list[str] = []
        """The names whose values an analysis is asked about."""
        self.used_once: list[str] = []
        if parent:
            self._inherit(parent)

    def _inherit(self, parent: Self) -> None:
        self.bindings, self.paths = {**parent.bindings}, {**parent.paths}
        self.registers, self.results = {*parent.registers}, {*parent.results}
        self.constants, self.untyped = {*parent.constants}, {*parent.untyped}
        self.members, self.binders = parent.members, {**parent.binders}
        self.widened, self.tested = parent.widened, parent.tested
        self.analysed, self.used_once = parent.analysed, parent.used_once

    def require(self, check: c.Check, span: Span, stage: Stage | None = None) -> None:
        entry = _STAGES[type(check)] if stage is None else stage, span
        earlier = self.staged.setdefault(check, entry)
        if entry[0] < earlier[0]:
            self.staged[check] = entry[0], earlier[1]

    def require_valid(
        self, check: c.Check, span: Span, stage: Stage | None, names: Iterable[str]
    ) -> None:
        """Requires a check without which a value does not exist, and which reads these names.

        A `not` must not hold just because its test cannot be computed. So the check moves out of
        each `not` that it can be evaluated outside of.
        """
        level = target = self
        read = set(names) if self.parent else set()
        while level.parent and read.isdisjoint(level.learnt):
            target = level.parent if level.passes_up else target
            level = level.parent
        target.require(check, span, stage)

    def require_in_lanes(
        self, checks: tuple[c.Check, ...], span: Span, stage: Stage, lanes: dict[Operand, str]
    ) -> None:
        """Requires checks that may read lanes. The level that matched those runs over them."""
        if lanes and (not self.parent or any(name in self.learnt for name in lanes.values())):
            checks, lanes = (c.InLanes(tuple(lanes), checks),), {}
        self.lanes.update(lanes)
        for check in checks:
            self.require(check, span, stage)

    def require_constant(self, key: OperandKey, place: Operand, span: Span, lanes: Lanes) -> None:
        """Requires that a register is an integer constant, whose lanes differ at most so."""
        if place in self.constants:
            return
        if self.may_differ(key, lanes):
            self.require(c.AreConstants(place), span)
        else:
            self.constants.add(place)
            self.require(c.IsConstant(place), span)

    def may_differ(self, key: OperandKey, lanes: Lanes) -> bool:
        if lanes is Lanes.GIConstant:
            classes = self.alternative.lanes
            return classes is not None and classes.widens(key, self.widened)
        return lanes is Lanes.GIConstants

    def checks(self) -> dict[c.Check, Span]:
        ordered = sorted(self.staged.items(), key=lambda item: item[1][0]) if self.staged else ()
        return {check: span for check, (_, span) in ordered}

    @property
    def stage(self) -> Stage:
        """The stage of a check that holds all of this level's."""
        return max([Stage.CONDITION, *(stage for stage, _ in self.staged.values())])

    def operand(self, name: str | None) -> Operand:
        place = self.bindings[name or ""]
        return place.first if isinstance(place, Pack) else place

    def pack(self, name: str | None) -> Pack:
        place = self.bindings[name or ""]
        assert isinstance(place, Pack)
        return place

    def path_of(self, name: str | None) -> Path:
        """Gives the instruction that a label or a result stands for."""
        return self.paths[self.scope.instructions[name or ""]]

    def opcode(self, opcodes: Instruction | OpcodeSet) -> Instruction | Chosen:
        if isinstance(opcodes, Instruction):
            return opcodes
        positions = self.members[opcodes.leader]
        results = [opcodes.members[position] for position in positions]
        if len(set(results)) == 1:
            return results[0]
        path, binder = self.binders[opcodes.leader]
        matched = (binder.members[position] for position in positions)
        return Chosen(path, tuple(zip(matched, results, strict=True)))
