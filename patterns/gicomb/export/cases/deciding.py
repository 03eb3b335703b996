"""Decides checks and guards on a draft, with the simulator.

The simulator leaves flags, uses, known bits, accesses and guards open. A draft answers those.
"""

from collections.abc import Sequence

from gicomb.export.cases import builtins
from gicomb.export.cases.draft import LEGALIZED, About, Draft, holder, type_of
from gicomb.export.cases.problem import Fails, Test
from gicomb.fuzz.trial import sign_bits
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.values import Operand
from gicomb.rules.builtin_rows import Asks, Operator, Reads, RegisterFacts
from gicomb.rules.builtins import ACCESS_BITS
from gicomb.simulate.analyses import facts_of_numbers
from gicomb.simulate.constants import bits_of, literal_of
from gicomb.simulate.graph import Lanes, Node, Question, Value
from gicomb.simulate.holds import passes
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import Absent, Unanswered, Undecided, every, some
from gicomb.target.flags import CONTRACT
from gicomb.target.llt import LLT

_AMOUNTS = (8, 16, 32, 64, 2, 4, 1, 3, 24, 128, 0)
"""The numbers that are tried for the width or the lanes of a computed type."""


class Site(Scope):
    """The place in a draft at which a candidate is tried."""

    __slots__ = ()
    graph: Draft

    def known_bits(self, operand: Operand) -> RegisterFacts:
        value, draft = self.value(operand), self.graph
        bits, literal = bits_of(value), literal_of(value, draft)
        if isinstance(literal, int | Lanes):
            numbers = literal.numbers if isinstance(literal, Lanes) else [literal]
            return facts_of_numbers(bits, numbers)
        if value not in draft.known or draft.is_choosing or self._analyses(value):
            raise Undecided
        return RegisterFacts(bits, 0, *draft.known[value])

    def _analyses(self, value: Value) -> list[object]:
        """Lists the analyses that a register was made to satisfy."""
        asked = (q for q, yes in self.graph.assumed.items() if q.name == About.ANALYSIS and yes)
        return [question.args[1] for question in asked if question.args[0] is value]

    def asked_truth(self, condition: c.Condition) -> bool:
        row, draft = condition.row, self.graph
        values = [self.value(operand) for operand in condition.registers]
        if row.asks is Asks.USES:
            return self.holds_of(condition, [self._uses(value) for value in values])
        if row.asks is Asks.ACCESS:
            return not draft.has(About.VOLATILE, self.node(condition.registers[0].instruction))
        if row.asks is Asks.VALUE and values[0] in draft.known:
            if row.name == builtins.NON_ZERO:
                is_power = draft.has(About.ANALYSIS, values[0], builtins.KNOWN_POWER_OF_2)
                return is_power or bool(self.known_bits(condition.registers[0]).ones)
            others = [name for name in self._analyses(values[0]) if name != row.name]
            if draft.has(About.ANALYSIS, values[0], row.name):
                return self._is_alone(others, values[0])
            return not self._is_alone(others, values[0])
        if row.name == builtins.NON_ZERO and draft.is_choosing:
            raise Undecided
        if (shown := self._shown_by_function(condition)) is not None:
            return shown
        arguments = self.arguments(condition, values, self.width(condition.width))
        return bool(draft.outside_answer(Question(row.name, arguments)))

    def _is_alone(self, others: Sequence[object], value: Value) -> bool:
        """What is built to satisfy one analysis may bear on another, which only llc can tell."""
        if self.graph.is_strict and (others or any(self.graph.known[value])):
            raise Undecided
        return True

    def _shown_by_function(self, condition: c.Condition) -> bool | None:
        """Answers the hooks that read the function or its layout, with llc's default options."""
        draft = self.graph
        match condition.name:
            case builtins.IS_LEGALIZED:
                return bool(draft.answer(LEGALIZED))
            case builtins.IS_LITTLE_ENDIAN:
                return not draft.layout.big_endian
            case builtins.MAY_FUSE if [each.name for each in self.subject(condition)] == ["G_FMAD"]:
                return True
            case builtins.MAY_CONTRACT | builtins.MAY_FUSE:
                return draft.has_flag(self.node(condition.registers[0].instruction), CONTRACT)
        return None

    def _uses(self, value: Value) -> RegisterFacts:
        draft = self.graph
        users = [node for node in draft.nodes for each in node.uses if each is value]
        others = draft.other_uses(value)
        is_stored = any(node.opcode == "G_STORE" for node in users)
        is_stored = is_stored or (others > 0 and draft.has(About.STORED, value))
        return RegisterFacts(bits_of(value), len(users) + others, is_stored=is_stored)

    def asked_number(self, row: Operator, operands: Sequence[Operand], bits: int) -> int:
        draft = self.graph
        if row.reads is Reads.VALUE:
            return sign_bits(self.known_bits(operands[0]))
        if row.reads is Reads.ACCESS:
            node = self.node(operands[0].instruction)
            return draft.access_bits(node) if row is ACCESS_BITS else draft.alignment(node)
        if bits == 1:
            return 1
        width = self.condition.width if self.condition else ()
        is_vector = any(type_of(self.value(operand)).lanes for operand in width)
        options = (-1, 1) if is_vector else (1, -1)
        return int(draft.outside_answer(Question(row.name, (is_vector,)), options))

    def asked_type(self, operator: str, sources: Sequence[LLT]) -> LLT | None:
        usual = sources[0] if sources else self.graph.vocabulary.lane_index
        found: LLT = self.graph.outside_answer(Question(operator, tuple(sources)), [usual])
        return found

    def computed_type(self, type: v.ComputedType) -> LLT | None:
        try:
            return Scope.computed_type(self, type)
        except (Unanswered, Absent):
            raise
        except Undecided:
            if not self.graph.is_choosing or type.amount is None:
                raise
        question = Question(About.AMOUNT, (type.amount, self.root, self.lane, self.elements))
        return Scope.computed_type(
            self, type._replace(amount=self.graph.answer(question, _AMOUNTS))
        )

    def lane_of(self, operand: Operand, lane: int | None) -> int:
        # The simulator does not read a constant of more than 64 bits from its instruction.
        if isinstance(number := holder(self.value(operand)).literal, int):
            return number % (1 << self.bits(operand))
        return Scope.lane_of(self, operand, lane)


def site_of(draft: Draft, root: Node | None = None) -> Site:
    return Site(draft, root or draft.root, decide)


def decide(test: Test, site: Scope) -> bool:
    """Raises `Undecided` if the draft leaves the answer open."""
    draft = site.graph
    assert isinstance(draft, Draft)
    match test:
        case Fails(guard):
            return not decide(guard, site)
        case c.FlagsAre(path, wanted, cleared):
            node = site.node(path)
            has = (draft.has_flag(node, flag) == (flag in wanted) for flag in (*wanted, *cleared))
            return all(has)
        case c.TypeExists(type) if not type.row.compute:
            return True
        case c.CanReplace(old):
            is_banked = draft.problem.convention.bank and draft.has(
                About.BANKED, site.values(old)[0]
            )
            return passes(test, site) and not is_banked
        case c.SafeToFold(path):
            return _is_safe_to_fold(site.node(path), draft)
        case c.SameBlock(path):
            return not draft.has(About.APART, site.node(path))
        case c.SimpleAccess(path):
            return not draft.has(About.VOLATILE, site.node(path))
        case c.OffsetFits(pointer, offset):
            llt = site.type(pointer)
            return draft.layout.index_bits(llt.address_space or 0) in (
                llt.bits,
                site.type(offset).bits,
            )
        case c.HoldsFloats(type):
            return site.type(type).float_format is not None
        case c.Legal():
            return not draft.answer(LEGALIZED) or bool(draft.outside_answer(Question("legal")))
        case c.Folds():
            return _folds(test, site, draft)
        case c.UserPredicate() | c.SuitsMemory() | c.Available():
            return bool(draft.outside_answer(Question("guard", (test,))))
    return passes(test, site)


def _is_safe_to_fold(node: Node, draft: Draft) -> bool:
    """An instruction that neither reads nor writes memory may always be moved to the root."""
    instruction = node.instruction
    if not instruction or not instruction.accesses_memory:
        return True
    if draft.has(About.CLOBBERED, node):
        return False
    is_next = draft.nodes[draft.nodes.index(node) + 1 :][:1] == [draft.root]
    return is_next or bool(draft.outside_answer(Question("safe to fold", (node,))))


def _folds(guard: c.Folds, site: Scope, draft: Draft) -> bool:
    try:
        return passes(guard, site)
    except Unanswered as error:
        if error.question.name in About.__members__.values():
            raise
        return bool(draft.outside_answer(Question("folds", (guard,)), (True,)))


def fires(draft: Draft) -> bool | None:
    """Whether any candidate fires anywhere in a finished draft, if the simulator can tell."""
    tries = [
        (form.tests, site_of(draft, node))
        for node in reversed(draft.nodes)
        for form in draft.problem.forms
        if form.root.opcode == node.opcode
    ]
    draft.is_strict = True
    try:
        found = some(lambda each: every(lambda test: decide(test, each[1]), each[0]), tries)
    except Undecided:
        return None
    finally:
        draft.is_strict = False
    return None if found and draft.problem.has_predicates else found
