"""Turns the tests of a draft into one Z3 formula over all that is open in it.

The simulator decides whatever it can. Where it needs the answer to a question, the formula has a
case for each option. Numbers and known bits get the meanings of `smt/builtins.py`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import Any

import z3

from gicomb.export.cases.builtins import EXTREMES, NON_ZERO
from gicomb.export.cases.deciding import decide
from gicomb.export.cases.draft import About, Draft, holder, type_of
from gicomb.export.cases.known_bits import TRANSFERS, Masks
from gicomb.export.cases.problem import Fails, Test
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.reads import reads
from gicomb.matcher.values import Constant, Operand
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.integers import fits
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.constants import bits_of
from gicomb.simulate.graph import Question, Value
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import Absent, Unanswered, Undecided
from gicomb.smt import terms
from gicomb.smt.builtins import CONDITIONS, KNOWN_BITS, OPERATORS, RESIZING
from gicomb.smt.opcodes.integers import greatest
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of, any_of, both, negate, number, resize
from gicomb.target.rows import Role, Trait

_INDEX_BITS = 8


class Formulas:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.words: dict[Value, list[Bits]] = {}
        self.known: dict[Value, Masks] = {}
        """The known zeros and the known ones of each input that an analysis is asked about."""
        self.questions: dict[Question, tuple[Bits, Sequence[Any]]] = {}
        """The position of the answer to each question among its options, and those."""
        self.valid: list[Bool] = []
        self._doubts = 0

    def all_hold(self, tests: Iterable[Test], site: Scope) -> Bool:
        parts = []
        for test in tests:
            parts.append(self.holds(test, site))
            if parts[-1] is FALSE:
                break
        return all_of(parts)

    def holds(self, test: Test, site: Scope) -> Bool:
        return self._attempted(partial(self._holds, test, site), test, site)

    def _attempted(self, attempt: Callable[[], Bool], test: Test, site: Scope) -> Bool:
        """Splitting a test into cases may itself need an answer, or be impossible."""
        try:
            return attempt()
        except Unanswered as error:
            split = partial(self._by_cases, error.question, error.options, test, site)
            return self._attempted(split, test, site)
        except Absent:
            return FALSE
        except Undecided:
            self._doubts += 1
            return z3.Bool(f"doubt {self._doubts}")

    def _by_cases(
        self, question: Question, options: Sequence[Any], test: Test, site: Scope
    ) -> Bool:
        assumed, results = self.draft.assumed, []
        value = question.args[0] if question.name == About.LITERAL else None
        before = value.literal if isinstance(value, Value) else None
        for option in options:
            assumed[question] = option
            if isinstance(value, Value):
                value.literal = option
            results.append(self.holds(test, site))
        del assumed[question]
        if isinstance(value, Value):
            value.literal = before
        if all(each is results[0] for each in results):
            return results[0]
        if question.name == About.AMOUNT:
            amount: Any = question.args[0]
            term = self._own(amount, site)
            chosen = [term == n if n < 1 << term.size() else FALSE for n in options]
            self.valid.append(any_of(chosen))
        else:
            if question not in self.questions:
                index = z3.BitVec(f"answer {len(self.questions)}", _INDEX_BITS)
                self.questions[question] = index, options
                self.valid.append(z3.ULT(index, len(options)))
            index = self.questions[question][0]
            chosen = [FALSE if each is FALSE else index == n for n, each in enumerate(results)]
        return any_of(map(both, chosen, results))

    def _holds(self, test: Test, site: Scope) -> Bool:
        match test:
            case Fails(guard):
                return negate(self.holds(guard, site))
            case c.Either(cases, negated):
                some = any_of([self.all_hold(case, site) for case in cases])
                return negate(some) if negated else some
            case c.InLanes(operands, checks, is_some):
                return self._in_each(site.in_lanes(operands), checks, is_some)
            case c.InElements(packs, checks, is_some):
                return self._in_each(site.in_elements(packs), checks, is_some)
        for operand in _operands(test) if self.draft.literals else ():
            value = holder(site.value(operand))
            question = Question(About.LITERAL, (value,))
            if value in self.draft.literals and question not in self.draft.assumed:
                raise Unanswered(question, self.draft.literals[value])
        try:
            return terms.truth(decide(test, site))
        except (Unanswered, Absent):
            raise
        except Undecided:
            return self._on_numbers(test, site)

    def _in_each(self, sites: Sequence[Scope] | None, checks: Sequence[Test], some: bool) -> Bool:
        each = [self.all_hold(checks, site) for site in sites or ()]
        return FALSE if sites is None else any_of(each) if some else all_of(each)

    def _on_numbers(self, test: Test, site: Scope) -> Bool:
        match test:
            case c.IsConstant(at):
                first, *rest = self._lanes(site.value(at))
                return all_of(first == lane for lane in rest)
            case c.ConstantIs(at, wanted) | c.ImmediateIs(at, wanted):
                bits = site.bits(at)
                if not fits(wanted, bits) or (bits > 64 and isinstance(test, c.ConstantIs)):
                    return FALSE
                return self.term(at, bits, site) == number(wanted, bits)
            case c.SameOperand(Operand() as one, Operand() as other):
                a, b = site.value(one), site.value(other)
                if a.is_register or b.is_register or bits_of(a) != bits_of(b):
                    return FALSE
                mine, theirs = self._lanes(a), self._lanes(b)
                same = (x == y for x, y in zip(mine, theirs, strict=False))
                return all_of(same) if len(mine) == len(theirs) else FALSE
            case c.Condition() if test.row.asks in (None, Asks.KNOWN_BITS):
                return self._condition(test, site)
            case c.Condition(name, [at]) if name == NON_ZERO:
                if holder(value := site.value(at)).literal is not None:
                    return all_of(lane != 0 for lane in self._lanes(value))
                return self._known_bits(value)[1] != 0
            case c.Folds():
                return self._is_defined(test, site)
        raise Undecided

    def _condition(self, condition: c.Condition, site: Scope) -> Bool:
        site = site.in_condition(condition)
        bits, meaning = site.width(condition.width), CONDITIONS[condition.name]
        numbers = [self.term(each, bits, site) for each in condition.constants]
        known = [self._known_bits(site.value(each)) for each in condition.registers]
        subject = site.subject(condition)
        if len({zeros.size() for zeros, _ in known}) > 1:
            return FALSE
        if subject == (ComparePredicate(False, "ne"),):
            (zeros, ones), (other_zeros, other_ones) = known
            return zeros & other_ones | ones & other_zeros != 0
        # Any other condition holds of all the values that known bits allow if it does of these.
        extremes = ([KNOWN_BITS[name](*masks) for name in EXTREMES] for masks in known)
        return all_of([meaning(*subject, *values, *numbers) for values in product(*extremes)])

    def _is_defined(self, guard: c.Folds, site: Scope) -> Bool:
        """Rules out a division by 0 and too long a shift. The simulator has the last word."""
        row, last = (
            site.opcode(guard.build.choice or guard.build.instruction).row,
            guard.build.uses[-1],
        )
        if isinstance(last, Operand) and Trait.DIVIDES in row.traits:
            return all_of(lane != 0 for lane in self._lanes(site.value(last)))
        if isinstance(last, Operand) and Role.AMOUNT in row.roles.values():
            bits = site.type(guard.results[0]).bits
            return all_of(negate(terms.at_least(n, bits)) for n in self._lanes(site.value(last)))
        return TRUE

    def _lanes(self, value: Value) -> list[Bits]:
        value = holder(value)
        if isinstance(value.literal, int):
            return [number(value.literal, bits_of(value))]
        if (word := self.draft.words.get(value)) is None:
            raise Undecided
        if value not in self.words:
            name = f"word {len(self.words)}"
            self.words[value] = [z3.BitVec(f"{name}.{n}", word.bits) for n in range(word.lanes)]
            for lane in self.words[value]:
                self.valid += [lane != 0] * word.is_nonzero
                if allowed := word.allowed:
                    self.valid += [lane >= allowed.start, lane <= allowed.stop - 1]
        return self.words[value]

    def _known_bits(self, value: Value) -> Masks:
        if value not in self.draft.known:
            if value.source and (transfer := TRANSFERS.get(value.source.opcode)):
                return transfer(bits_of(value), *map(self._known_bits, value.source.uses))
            zeros = ones = number(-1, bits_of(value))
            for lane in self._lanes(value):
                zeros, ones = zeros & ~lane, ones & lane
            return zeros, ones
        llt = type_of(value)
        if llt.address_space is not None or llt.is_float or llt.scalable:
            return number(0, llt.bits), number(0, llt.bits)
        if value not in self.known:
            zeros, ones = (z3.BitVec(f"{n} {len(self.known)}", llt.bits) for n in ("zeros", "ones"))
            self.known[value] = zeros, ones
            self.valid.append(zeros & ones == 0)
        return self.known[value]

    def _own(self, constant: Constant, site: Scope) -> Bits:
        return self.term(constant, site.width(v.widths_of(constant)), site)

    def term(self, constant: Constant, bits: int, site: Scope) -> Bits:
        """Gives what `Evaluator.number` would, once all is chosen."""
        match constant:
            case Operand():
                lanes = self._lanes(site.value(constant))
                return resize(lanes[(site.lane or 0) % len(lanes)], bits)
            case v.LaneOf(operand, at):
                index, (*lanes, found) = self._own(at, site), self._lanes(site.value(operand))
                for position in reversed(range(len(lanes))):
                    found = terms.pick(terms.at_least(index, position + 1), found, lanes[position])
                return resize(found, bits)
            case v.Choice(checks, then, otherwise):
                sides = (self.term(each, bits, site) for each in (then, otherwise))
                return terms.pick(self.all_hold(checks, site), *sides)
            case v.Computed(name, args) if constant.row.reads is Reads.VALUES:
                return OPERATORS[name](*(self.term(arg, bits, site) for arg in args))
            case v.Computed(name, [arg]) if name in RESIZING:
                own = site.width(v.operands_in(constant), bits)
                return _resized(name, own, bits, self.term(arg, own, site))
            case v.Computed(name, [Operand() as at]) if name in KNOWN_BITS:
                return resize(KNOWN_BITS[name](*self._known_bits(site.value(at))), bits)
            case v.Computed(_, [Operand() as at]) if constant.row.reads is Reads.VALUE:
                masks = self._known_bits(site.value(at))
                alike = (terms.count_zeros(~mask, bits, leading=True) for mask in masks)
                return greatest(False, greatest(False, *alike), number(1, bits))
        return number(site.number(constant, bits), bits)


@lru_cache(1 << 8)
def _resized(name: str, _own: int, bits: int, term: Bits) -> Bits:
    """A count of bits is a large term, and the drafts of a rule ask for the same ones."""
    return RESIZING[name](term, bits)


@lru_cache(1 << 10)
def _operands(test: Test) -> list[Operand]:
    """Lists the operands whose predicate or float a test may read."""
    is_literal = c.PredicateIs | c.PredicateIn | c.PredicateFollows | c.FloatIs | c.SameOperand
    if isinstance(test, c.Condition):
        return [test.subject.operand] if isinstance(test.subject, v.PredicateFrom) else []
    if isinstance(test, is_literal) or (isinstance(test, c.IsFloatConstant) and test.is_nan):
        return [each for each in reads(test) if isinstance(each, Operand)]
    return []
