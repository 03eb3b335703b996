"""Builds the instructions that some tests ask for. Types and values stay open where they can.

Each test narrows the graph, and what no test asks for is an input. Where a test leaves a choice,
such as a member of a set or the length of a pack, the shapes that stray least come first.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from gicomb.export.cases.deciding import site_of
from gicomb.export.cases.draft import Draft, Taste
from gicomb.export.cases.problem import Form, Problem, Test
from gicomb.export.cases.typings import sizes_named
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import (
    ROOT,
    Computed,
    Element,
    Length,
    Operand,
    Pack,
    Path,
    operand_leading_to,
)
from gicomb.rules.builtins import LANES_OF
from gicomb.simulate.graph import NAN, SOME_CONSTANT, SOME_FLOAT, Conflict, Node, Value, add_flags
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import in_order
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction, SlotKind
from gicomb.target.llt import SINGLES

T = TypeVar("T")

_MOST_SHAPES = 32
_MOST_OPERANDS = 512
_MORE_OPERANDS = (0, 2, 1, 6)
_PHI_OPERANDS = 5
_OF_SHAPE = c.FindsOpcode | c.SameOperand | c.FindsConstant


def shapes(problem: Problem, form: Form, tests: Sequence[Test], taste: Taste) -> Iterator["Shaper"]:
    """Yields the ways to build a draft for some tests. Each can build its own again and again."""
    waiting: deque[tuple[int, ...]] = deque([()])
    for _ in range(_MOST_SHAPES):
        if not waiting:
            return
        shaper = Shaper(problem, form, tests, taste, picks := waiting.popleft())
        with suppress(Conflict):
            shaper.draft()
            yield shaper
        for at in range(len(picks), len(shaper.counts)):
            plain = (*picks, *[0] * (at - len(picks)))
            waiting += ((*plain, other) for other in range(1, shaper.counts[at]))


def negated(test: Test) -> c.Check | None:
    """Gives the one check that a test denies, if that is all that it does."""
    match test:
        case c.Either(((check,),), True):
            return check
    return None


class Shaper:
    def __init__(
        self,
        problem: Problem,
        form: Form,
        tests: Sequence[Test],
        taste: Taste,
        picks: Sequence[int],
    ) -> None:
        self._problem, self._form, self._tests = problem, form, tests
        self._taste, self._picks = taste, picks
        self.counts: list[int] = []
        """The number of options at each choice that the last draft made."""

    def draft(self) -> Draft:
        """Raises `Conflict` if the choices do not fit together."""
        self.counts, self._immediates = [], list[Value]()
        root = self._node(self._form.root, ROOT, self._tests)
        draft = Draft(root.defining(), self._problem, self._taste)
        self._narrow(self._tests, site_of(draft))
        draft.program = in_order(draft.root)
        immediates = {value.find() for value in self._immediates}
        for node in draft.program:
            _close(node, draft, immediates)
        if any(v.literal is not None and v.source for node in draft.program for v in node):
            raise Conflict
        return draft

    def _pick(self, options: Sequence[T]) -> T:
        if len(options) < 2:
            if not options:
                raise Conflict
            return options[0]
        self.counts.append(len(options))
        at = len(self.counts) - 1
        return options[self._picks[at] if at < len(self._picks) else 0]

    def _narrow(self, tests: Sequence[Test], site: Scope) -> None:
        for test in tests:
            with suppress(Undecided):  # It reads an operand that a failing test has taken away.
                self._apply(test, tests, site)

    def _apply(self, test: Test, tests: Sequence[Test], site: Scope) -> None:
        match test:
            case c.OpcodeIs(path, opcode):
                matched = self._form.matched.get(path)
                is_own = matched and matched.opcode == opcode
                named = matched if matched and is_own else self._problem.instructions[opcode]
                self._define(path, [named], tests, site)
            case c.OpcodeIn(path, opcodes):
                self._define(path, opcodes, tests, site)
            case c.OpcodeFollows(path, chosen):
                self._define(path, [site.opcode(chosen)], tests, site)
            case c.SameOperand(one, other):
                values, others = site.values(one), site.values(other)
                if len(values) != len(others):
                    raise Conflict
                for a, b in zip(values, others, strict=True):
                    a.find().merge(b.find())
            case c.SameType(a, b) | c.CanReplace(a, b):
                first, *rest = *_typed(a, site), *_typed(b, site)
                for value in rest:
                    first.type.merge(value.type)
            case c.TypeIs(at, llt):
                site.value(at).type.narrow(llt)
            case c.ShapeIs(at, wanted):
                site.value(at).type.narrow(None, wanted)
            case c.FlagsAre(path, flags, cleared):
                add_flags(site.node(path), frozenset(flags), frozenset(cleared))
            case c.Either(cases, False) if _is_of_shape(test):
                self._narrow(self._pick(cases), site)
            case c.InLanes(_, checks):
                self._narrow([k for k in checks if isinstance(k, c.FindsOpcode)], site)
            case c.InElements(packs, checks, is_some) if _is_of_shape(test):
                if (elements := site.in_elements(packs)) is None:
                    raise Conflict
                for element in [self._pick(elements[::-1])] if is_some else elements:
                    self._narrow(checks, element)
            case _:
                self._fix(test, site)

    def _fix(self, test: Test, site: Scope) -> None:
        match test:
            case c.IsConstant(at) | c.AreConstants(at):
                site.value(at).fix(SOME_CONSTANT)
                if isinstance(test, c.AreConstants) and isinstance(site.graph, Draft):
                    site.graph.uneven.append(site.value(at))
            case c.IsFloatConstant(at, is_nan):
                site.value(at).fix(NAN if is_nan else SOME_FLOAT)
            case c.ConstantIs(at, number) | c.ImmediateIs(at, number):
                site.value(at).fix(number)
                self._immediates += [site.value(at)] * isinstance(test, c.ImmediateIs)
            case c.FloatIs(at, x) | c.PredicateIs(at, x) | c.IntrinsicIs(at, x):
                site.value(at).fix(x)

    def _define(
        self, path: Path, options: Sequence[Instruction], tests: Sequence[Test], site: Scope
    ) -> None:
        if found := site.find(path):
            if all(found.opcode != each.opcode for each in options):
                raise Conflict
            return
        leading = operand_leading_to(path)
        value, node = site.value(leading), self._node(self._pick(options), path, tests).defining()
        # A test that ties one of several results to its use says which result that is.
        ties = (k for k in tests if isinstance(k, c.SameOperand) and k.other == leading)
        tied = [k.operand for k in ties if k.operand.instruction == path]
        named = [at.position for at in tied if isinstance(at, Operand) and at.position < node.defs]
        value.merge(node[self._pick(named[:1] or range(node.defs))])

    def _node(self, instruction: Instruction, path: Path, tests: Sequence[Test]) -> Node:
        count = self._pick(self._operand_counts(instruction, path, tests))
        defs = instruction.def_count(count - (instruction.intrinsic is not None))
        node = Node(instruction.opcode, instruction, [Value() for _ in range(count)], defs)
        if instruction.intrinsic and c.IntrinsicIs not in map(type, tests):
            node[defs].fix(instruction.intrinsic)
        return node

    def _operand_counts(
        self, instruction: Instruction, path: Path, tests: Sequence[Test]
    ) -> list[int]:
        least = instruction.fewest + (instruction.intrinsic is not None)
        if not instruction.extra:
            return [least]
        if instruction.opcode == "G_PHI":
            return [_PHI_OPERANDS]
        least = max(least, instruction.arity + (instruction.extra.type_index is not None))
        bounds = [k for k in tests if isinstance(k, c.OperandCount) and k.instruction == path]
        least = max([least, *(each.fewest for each in bounds)])
        most = min([_MOST_OPERANDS, *(each.most for each in bounds if each.most is not None)])
        counts = [least + more for more in _MORE_OPERANDS if least + more <= most]
        # A list of some length has one more operand beside it, such as the result that it makes.
        named = (n + 1 + step for n in _lengths_named(tuple(tests)) for step in (0, 1, -1))
        counts += [n for n in dict.fromkeys(named) if least <= n <= most and n not in counts]
        for denied in map(negated, tests):
            if isinstance(denied, c.OperandCount) and denied.instruction == path:
                counts = [n for n in counts if n < denied.fewest]
                counts += [denied.most + more for more in (2, 1)] if denied.most else []
        return counts[self._taste is Taste.LONG_PACKS :] or counts


@lru_cache(1 << 10)
def _is_of_shape(test: Test) -> bool:
    return any(isinstance(part, _OF_SHAPE) for part in parts_of(test))


@lru_cache(1 << 6)
def _lengths_named(tests: tuple[Test, ...]) -> list[int]:
    conditions = (part for part in parts_of(tests) if isinstance(part, c.Condition))
    return sizes_named([each for each in conditions if any(map(_is_length, parts_of(each)))])


def _is_length(part: object) -> bool:
    return isinstance(part, Length) or (isinstance(part, Computed) and part.row is LANES_OF)


def _typed(place: Operand | Pack | Element, site: Scope) -> list[Value]:
    return site.values(place.pack if isinstance(place, Element) else place)


def _close(node: Node, draft: Draft, immediates: set[Value]) -> None:
    """Settles which operands of an instruction are registers, and which name blocks."""
    node.most = len(node)
    if node.opcode in CONSTANT_OPCODES:
        node[0].type.narrow(None, SINGLES)
        node[1].fix(node[0].literal)
        node[0].literal = None
    is_phi = node.opcode == "G_PHI"
    for position, (value, slot) in enumerate(zip(node, node.slots, strict=True)):
        is_branch = node.opcode in ("G_BR", "G_BRCOND") and slot.kind is SlotKind.OTHER
        if is_branch or (is_phi and position and position % 2 == 0):
            draft.blocks.add(value)
        elif slot.kind is SlotKind.REGISTER or (
            slot.kind is SlotKind.ANY and value not in immediates
        ):
            value.is_register = True
            if is_phi or node.opcode == "COPY":
                node[0].type.merge(value.type)
