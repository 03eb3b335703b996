"""Decides which cases a rule gets, and searches for each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from gicomb.export.cases.builtins import IS_LEGALIZED
from gicomb.export.cases.draft import Taste
from gicomb.export.cases.naming import opcode_word
from gicomb.export.cases.problem import Form, Problem
from gicomb.export.cases.solutions import Workspace
from gicomb.export.cases.solving import Found, Goal, Lead, solve
from gicomb.export.cases.subjects import Key, asks_target, keys
from gicomb.export.cases.typings import ODD_TYPE
from gicomb.export.cases.variations import Tests, Variation, Variations
from gicomb.export.cases.wording import Words
from gicomb.matcher import checks as c
from gicomb.matcher.values import ROOT, Operand, widths_of
from gicomb.rules.builtins import EQUALS
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT, VECTORS

_TRIALS, _FEW_TRIALS = 8, 2
"""How many functions llc is asked about, for a goal that turns on the target and for any other."""
_MOST_FORMS = 4
"""A goal that is not tied to one candidate is tried on this many."""
_AMOUNTS = (32, 16)
"""If the target refuses the first type that a rule computes, it may accept one with these."""
_OF_TYPES = c.TypeIs | c.ShapeIs | c.SameType | c.HoldsFloats
_LEGALIZED = c.Condition(IS_LEGALIZED, (), (), ())
_TASTES = {
    Taste.MIXED_TYPES: Words("mixed_types", "Types that need not be the same differ."),
    Taste.NEGATIVE: Words("negative_constant", "Constants are negative."),
    Taste.LONG_PACKS: Words("more_operands", "The lists of operands are longer."),
    Taste.EXTRA_USES: Words("multi_use", "Inner results have another use."),
    Taste.ROOT_FLAGS: Words("root_flags", "The root has flags."),
    Taste.INNER_FLAGS: Words("inner_flags", "The inner instructions have flags."),
    Taste.ALL_FLAGS: Words("all_flags", "All instructions have flags."),
}


class Outcome(NamedTuple):
    """The functions for one goal. If llc must be asked, there are several to choose from."""

    words: Words
    should_fire: bool
    trials: list[Found]
    form: int | None = None
    """The candidate that this is the plain case of."""
    check: Key | None = None
    """The check that fails."""
    is_alone: bool = True
    """Whether all the other checks hold."""


class Task(NamedTuple):
    problem: Problem
    asks: bool
    """Whether llc will be asked about the functions on which the simulator cannot tell."""
    leads: Mapping[int, Lead] = {}
    """The candidates that were seen to fire, each with how."""


class Search:
    def __init__(self, task: Task) -> None:
        self.problem, self.asks, self.leads = task
        self._workspace = Workspace()

    def plain_cases(self) -> list[Outcome]:
        """Gives a case for each candidate: each alternative, root opcode and order of operands."""
        outcomes = []
        for at, form in enumerate(self.problem.forms):
            plain = [(at, form.tests)]
            trials = self._trials(plain, True, most=_TRIALS)
            trials = trials or self._trials(plain, True, most=_TRIALS, is_odd=True)
            if self.asks and trials and trials[-1].fires is None:
                for hints in _hints(form):
                    trials += self._trials(plain, True, most=_TRIALS // 2, hints=hints)
            outcomes.append(Outcome(self._title(form), True, trials, form=at))
        return outcomes

    def other_cases(self) -> list[Outcome]:
        forms = self.problem.forms
        order = sorted(
            range(len(forms)), key=lambda at: (at not in self.leads, bool(forms[at].commuted))
        )
        found = [*self._positives(order[:_MOST_FORMS]), *self._variations(order)]
        return [each for each in found if each.trials]

    def _title(self, form: Form) -> Words:
        forms, slugs, texts = self.problem.forms, [], []
        if len({each.root.name for each in forms}) > 1:
            slugs.append(opcode_word(form.root.name))
            texts.append(f"the root is a {form.root.name}")
        own = [k for k in form.choices if not all(k in each.choices for each in forms)]
        if len({each.choices for each in forms if each.root is form.root}) > 1:
            members = (each for choice in own for each in choice.split("|"))
            slugs += (opcode_word(each.removeprefix(self.problem.rule)) for each in members)
        if len({each.choices for each in forms}) > 1:
            texts.append(f"it takes the alternative {', '.join(own or form.choices)}")
        if form.commuted:
            slugs += ["commuted", *map(opcode_word, form.commuted)]
            texts.append(f"the operands of {' and '.join(form.commuted)} are exchanged")
        text = "; ".join(texts) or "the pattern as it is written"
        return Words("_".join(slugs), f"{text[0].upper()}{text[1:]}.")

    def _positives(self, order: Sequence[int]) -> Iterator[Outcome]:
        forms = self.problem.forms
        plain = [(at, forms[at].tests) for at in order]
        vectors = [(at, (*tests, k)) for at, tests in plain for k in _as_vector(forms[at])]
        found = self._trials(vectors, True, most=_TRIALS // 2, lead=LLT(32, 4))
        yield Outcome(Words("vector", "The values are vectors."), True, found)
        if any(isinstance(test, c.AreConstants) for _, tests in plain for test in tests):
            found = self._trials(vectors, True, Taste.UNEVEN, lead=LLT(32, 4))
            yield Outcome(Words("non_splat", "The lanes of the constants differ."), True, found)
        if any(forms[at].computes for at in order):
            found = self._trials(plain[:1], True, lead=LLT(64))
            yield Outcome(
                Words("wide", "The constants are computed at another width."), True, found
            )
        for taste, words in _TASTES.items():
            if taste is not Taste.ALL_FLAGS or len(forms[order[0]].matched) > 1:
                yield Outcome(words, True, self._trials(plain[:1], True, taste))
        legal = [(at, (*tests, _LEGALIZED)) for at, tests in plain if c.Legal in map(type, tests)]
        if legal and not self.problem.is_legalized:
            words = Words("legalized", "The function is legalized, and the new code is legal.")
            yield Outcome(words, True, self._trials(legal[:1], True, most=_TRIALS // 2))

    def _variations(self, order: Sequence[int]) -> Iterator[Outcome]:
        """Each variation of each check is solved once, in the first candidate that allows it."""
        done, tries = set[tuple[Key, object]](), Counter[Key]()
        failed: set[Key] = set()
        for at in order:
            form = self.problem.forms[at]
            variations = Variations(self.problem, form)
            for position, check in keys(form):
                tries[check] += 1
                own = variations.at(form.tests, position)
                if position in form.serves:
                    own = iter([variations.too_narrow(form.tests, position)])
                for number, each in enumerate(own):
                    # Another candidate may have other names, and in a set, other members.
                    key = check, each.words.slug if each.is_member else number
                    is_wanted = each.is_member or tries[check] <= _MOST_FORMS
                    if key in done or not is_wanted or (each.is_spare and check in failed):
                        continue
                    if (outcome := self._varied(at, each, check)).trials:
                        if form.choices and at != order[0]:
                            outcome = _within(self._title(form), outcome)
                        done.add(key)
                        failed |= set() if each.holds else {check}
                        yield outcome
        form = self.problem.forms[first := order[0]]
        variations = Variations(self.problem, form)
        for position, check in keys(form):
            if check in failed:
                continue
            if isinstance(form.tests[position], _OF_TYPES):
                each = next(variations.at(form.tests, position))
                yield self._varied(first, each, check, is_odd=True)
            # Where a written check cannot fail alone, a reader still wants a case that fails it.
            if position in form.written:
                each = variations.first_to_fail(form.tests, position)
                yield self._varied(first, each, check)._replace(is_alone=False)

    def _varied(self, at: int, variation: Variation, check: Key, is_odd: bool = False) -> Outcome:
        holds, (slug, text) = variation.holds, variation.words
        attempts, trials = [(at, tests) for tests in variation.attempts], []
        if asks_target(variation.cause):
            lead = None if holds or self.asks else ODD_TYPE
            trials = self._trials(attempts, holds, most=_TRIALS, lead=lead, hints=())
        else:
            trials = self._trials(attempts, holds, is_odd=is_odd)
            if not trials and self.leads.get(at, Lead()).hints:
                trials = self._trials(attempts, holds, is_odd=is_odd, hints=())
        words = Words(slug, f"{'Fires' if holds else 'Must not fire'}: {text}.")
        return Outcome(words, holds, trials, check=None if holds else check)

    def _trials(
        self,
        attempts: Sequence[tuple[int, Tests]],
        should_fire: bool,
        taste: Taste = Taste.PLAIN,
        *,
        most: int = _FEW_TRIALS,
        lead: LLT | None = None,
        is_odd: bool = False,
        hints: Tests | None = None,
    ) -> list[Found]:
        """Gives the functions for the first attempt that has any, up to one that is certain."""
        for at, tests in attempts:
            seen, trials = self.leads.get(at, Lead()), []
            own = Lead(
                lead or seen.type,
                is_odd or seen.is_odd,
                seen.hints if hints is None else hints,
                () if lead else seen.typing,
            )
            goal = Goal(self.problem.forms[at], tests, should_fire, taste, own)
            for each in islice(
                solve(self.problem, goal, self._workspace), most if self.asks else 1
            ):
                trials.append(each)
                if each.fires is not None:
                    break
            if trials:
                return trials
        return []


def _within(title: Words, outcome: Outcome) -> Outcome:
    """Says which candidate a case varies."""
    slug, text = outcome.words
    return outcome._replace(words=Words(f"{title.slug}_{slug}", f"{text} {title.text}"))


def _hints(form: Form) -> Iterator[Tests]:
    """Yields tests that fix the numbers from which a candidate computes types."""
    numbers = (test.type.amount for test in form.tests if isinstance(test, c.TypeExists))
    amounts = [each for each in numbers if each is not None and widths_of(each)]
    for number in _AMOUNTS if amounts else ():
        yield tuple(c.Condition(EQUALS.name, (), (k, number), widths_of(k)) for k in amounts)


def _as_vector(form: Form) -> list[c.Check]:
    """Gives the check that the root's first register is a vector, and then that its last is."""
    slots = form.root.slots(form.root.arity)
    skip = form.root.intrinsic is not None
    positions = [
        n + (skip and n >= len(form.root.defs))
        for n, slot in enumerate(slots)
        if slot.kind is SlotKind.REGISTER
    ]
    return [
        c.ShapeIs(Operand(ROOT, n), VECTORS) for n in dict.fromkeys(positions[:1] + positions[-1:])
    ]
