"""Finds the few candidates worth comparing with a graph, without looking at each.

A set of candidates is an integer with one bit for each, in the order that they are tried. A query
takes a few operations on such sets for each operand that any of them tests.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Literal, TypeAlias

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Computed, Operand, operand_leading_to
from gicomb.rules.builtins import WIDTH_OF
from gicomb.rules.integers import EQUAL, truncated
from gicomb.simulate.budget import Budget
from gicomb.simulate.constants import literal_of
from gicomb.simulate.facts import LOGIC, in_every_lane, outline
from gicomb.simulate.graph import SOME_CONSTANT, Graph, Lanes, Node, node_at, past_copies
from gicomb.simulate.holds import scope_of
from gicomb.simulate.unknowns import Undecided, every
from gicomb.target.instructions import CONSTANT_OPCODES

TESTS_OF_VALUES = (c.ConstantIs, c.ImmediateIs, c.Condition, c.InLanes, c.Either, c.InElements)
"""The checks that may tell one constant from another."""

_Aspect: TypeAlias = Literal["opcode", "literal", "type"]


class _Column:
    """The candidates that ask one thing about one operand, by the answer that they want."""

    def __init__(self) -> None:
        self.asking = 0
        self.wanting: dict[object, int] = {}
        self._by_width: dict[int, dict[object, int]] = {}

    def wanting_number(self, number: int, bits: int) -> int:
        """Returns the candidates that want a literal whose low bits equal this number."""
        if bits not in self._by_width:
            table = self._by_width[bits] = {}
            for answer, members in self.wanting.items():
                low = truncated(answer, bits) if isinstance(answer, int) else answer
                table[low] = table.get(low, 0) | members
        return self._by_width[bits].get(truncated(number, bits), 0)


class Index:
    """The candidates of one root opcode."""

    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.everything = (1 << len(candidates)) - 1
        self.tests_values = False
        """Whether any candidate tests the value of a constant."""
        self.has_logic = any(isinstance(k, LOGIC) for each in candidates for k in each.checks)
        self._having: dict[c.Check, int] = {}
        self._by_outline: dict[object, int] = {}
        self._conditional = 0
        self._computing = 0
        """The candidates with a condition that can follow only from an identical condition."""
        columns: dict[tuple[_Aspect, Operand], _Column] = defaultdict(_Column)
        for position, candidate in enumerate(candidates):
            bit = 1 << position
            for check in candidate.checks:
                self.tests_values |= isinstance(check, TESTS_OF_VALUES)
                self._having[check] = self._having.get(check, 0) | bit
            for test in in_every_lane(candidate.checks):
                if question := _question(test):
                    column = columns[question[:2]]
                    column.asking |= bit
                    for answer in question[2]:
                        column.wanting[answer] = column.wanting.get(answer, 0) | bit
                if isinstance(test, c.Condition):
                    key = outline(test)
                    if not _is_about_width(test):
                        self._by_outline[key] = self._by_outline.get(key, 0) | bit
                    self._conditional |= bit
                    self._computing |= 0 if _is_bound(test) else bit
        self._columns = sorted(columns.items(), key=lambda item: len(item[0][1].instruction))

    def matching(
        self, graph: Graph, root: Node, among: int, budget: Budget, only_sure: bool = False
    ) -> Iterator[Candidate]:
        """Yields the candidates in `among` that match every input of a graph.

        It raises `Undecided` once the budget is spent, and unless it is `only_sure`, at a candidate
        that may or may not match.

        Of an open graph, those that share a condition with it come before the others that have one.
        A check that fails rules out every candidate that has it.
        """
        among, later = self._filter(graph, root, among, unknown=()), 0
        if graph.program is None and among:
            alike = 0
            for test in in_every_lane(check for check, _ in graph.tests):
                if isinstance(test, c.Condition):
                    alike |= self._by_outline.get(outline(test), 0)
            later = among & self._conditional & ~alike
            among, later = among ^ later, later & ~self._computing
        steps, passed, scope = 0, set[c.Check](), scope_of(graph, root)

        def passes(check: c.Check) -> bool:
            nonlocal among, later
            try:
                if check in passed or scope.holds(check):
                    passed.add(check)
                    return True
            except Undecided:
                if not only_sure:
                    raise
            among, later = among & ~self._having[check], later & ~self._having[check]
            return False

        while among or later:
            if not among:
                among, later = later, 0
            if not budget.allows(steps):
                raise Undecided
            steps += 1
            candidate = next(self.each(among))
            if every(passes, candidate.checks):
                among &= among - 1
                yield candidate

    def possible(self, graph: Graph, root: Node, among: int) -> int:
        """Returns the candidates in `among` that the graph's opcodes, literals and types allow."""
        return self._filter(graph, root, among, unknown=("opcode", "literal", "type"))

    def fits(self, graph: Graph, root: Node) -> bool:
        """Whether any candidate may match, with types that suit it and inputs left opaque."""
        return self._filter(graph, root, self.everything, unknown=("type",)) != 0

    def where(self, members: Iterator[bool]) -> int:
        """Returns the set of the candidates for which `members` yields True."""
        return int("0" + "".join(reversed(["1" if member else "0" for member in members])), 2)

    def each(self, members: int) -> Iterator[Candidate]:
        while members:
            lowest = members & -members
            yield self.candidates[lowest.bit_length() - 1]
            members ^= lowest

    def _filter(self, graph: Graph, root: Node, among: int, unknown: tuple[_Aspect, ...]) -> int:
        """Drops the candidates that the graph rules out. Open questions pass if in `unknown`."""
        for (aspect, operand), column in self._columns:
            if asking := among & column.asking:
                satisfied = _satisfied(aspect, operand, column, graph, root)
                if satisfied is not None or aspect not in unknown:
                    among ^= asking ^ (asking & (satisfied or 0))
                    if not among:
                        break
        return among


def _question(check: c.Check | c.Guard) -> tuple[_Aspect, Operand, Iterable[object]] | None:
    """Gives what a check asks about an operand, and the answers that may pass it."""
    match check:
        case c.OpcodeIs(path, opcode) if path:
            return "opcode", operand_leading_to(path), [opcode]
        case c.OpcodeIn(path, opcodes) if path:
            return "opcode", operand_leading_to(path), [each.opcode for each in opcodes]
        case c.OpcodeFollows(path, chosen) if path:
            return "opcode", operand_leading_to(path), [each.opcode for _, each in chosen.table]
        case c.ConstantIs(operand, value) | c.ImmediateIs(operand, value):
            return "literal", operand, [value]
        case c.PredicateIs(operand, predicate):
            return "literal", operand, [predicate]
        case c.PredicateIn(operand, predicates):
            return "literal", operand, predicates
        case c.IntrinsicIs(operand, intrinsic):
            return "literal", operand, [intrinsic]
        case c.TypeIs(operand, llt):
            return "type", operand, [llt]
        case c.Condition(_, _, (Operand() as operand, int(value))) if check.row.outcomes == EQUAL:
            return "literal", operand, [value]
    return None


def _is_about_width(check: c.Condition) -> bool:
    """Whether a condition only bounds a width. Lowering adds many, so they tell few rules apart."""
    return _is_bound(check) and not check.width


def _is_bound(check: c.Condition) -> bool:
    """Whether `ranges.follows` is worth asking. An equality seldom follows from anything else."""
    computed = (each for each in check.constants if not isinstance(each, int | Operand))
    is_order = check.row.outcomes not in (0, EQUAL)
    return is_order and all(isinstance(k, Computed) and k.row is WIDTH_OF for k in computed)


def _satisfied(
    aspect: _Aspect, operand: Operand, column: _Column, graph: Graph, root: Node
) -> int | None:
    """Returns the candidates that want the graph's answer, or None if the graph has no answer."""
    node = node_at(root, operand.instruction, graph)
    if node is None or operand.position >= len(node):
        return None
    value = node[operand.position]
    llt, source = value.type.llt, past_copies(value, graph).source
    if aspect == "type":
        return llt and column.wanting.get(llt, 0) | column.wanting.get(llt.plain, 0)
    if aspect == "opcode":
        if source:
            return column.wanting.get(source.opcode, 0)
        if value.literal is None:
            return None
        return reduce(or_, (column.wanting.get(opcode, 0) for opcode in CONSTANT_OPCODES))
    literal = literal_of(value, graph)
    if isinstance(literal, int):
        return column.wanting_number(literal, min(llt.bits, 64) if llt else 64)
    if literal is SOME_CONSTANT or isinstance(literal, Lanes):
        return column.asking
    if literal is None:
        return 0 if source else None
    return column.wanting.get(literal, 0)
