"""Lists the ways in which one test of a list can decide the outcome, while the others hold.

A test fails, holds only just, or holds through one of its members. Within logic, each test gets to
decide in the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import attrs

from gicomb.export.cases.builtins import OTHER_SIGN
from gicomb.export.cases.naming import opcode_word
from gicomb.export.cases.phrases import builtin_word
from gicomb.export.cases.problem import Fails, Form, Problem, Test
from gicomb.export.cases.wording import Wording, Words
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of, path_of, reads, values_read
from gicomb.matcher.substitution import substituted
from gicomb.matcher.values import (
    Chosen,
    Computed,
    Constant,
    Operand,
    Pack,
    Path,
    operand_leading_to,
)
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.builtins import AND, BUILTINS, EQUALS, SHIFT_DOWN, SUBTRACT
from gicomb.rules.integers import outcome
from gicomb.target.llt import VECTORS

Tests: TypeAlias = tuple[Any, ...]

_OTHER_INTRINSICS = {"G_INTRINSIC": "donothing", "G_INTRINSIC_W_SIDE_EFFECTS": "sideeffect"}
_STEPS = {-1: "below", 0: "equal", 1: "above"}


class Variation(NamedTuple):
    holds: bool
    """Whether the tests then hold as a whole."""
    words: Words
    attempts: Sequence[Tests]
    """Lists of tests to stand for the original ones. The first that can be met is used."""
    cause: Test
    """The innermost test that decides."""
    is_spare: bool = False
    """Whether it is wanted only if no earlier one has made the same test fail."""
    is_member: bool = False
    """Whether it chooses a member of a set."""


def denial(*checks: c.Check) -> c.Either:
    return c.Either((checks,), negated=True)


class Variations:
    def __init__(self, problem: Problem, form: Form) -> None:
        self._problem, self._form, self._wording = problem, form, Wording(form)

    def at(self, tests: Sequence[Test], position: int) -> Iterator[Variation]:
        before, later = tests[:position], tests[position + 1 :]
        for each in self._of(test := tests[position]):
            attempts = [
                (*before, *own, *(later if each.holds else _still_evaluated(later, test, own)))
                for own in each.attempts
            ]
            if not each.holds and isinstance(test, c.TypeIs | c.ShapeIs | c.SameType):
                # A register is never replaced by one of another type, so that guard fails too.
                unguarded = (_unguarded(own) for own in attempts)
                attempts += [own for own in unguarded if own not in attempts]
            yield each._replace(attempts=attempts)
        if isinstance(test, c.SameOperand):
            yield from self._of_shared_end(tests, test)

    def too_narrow(self, tests: Sequence[Any], position: int) -> Variation:
        """Has a written check fail because it cannot be computed at the types of the input."""
        own = self._form.serves[position]
        later = (
            k for at, k in enumerate(tests) if at > position and not _serves(self._form, at, own)
        )
        attempt = (*tests[:position], denial(tests[position]), *later)
        text = f"these types are too narrow to test whether {self._wording.claim(tests[own])}"
        slug = f"{self._wording.failure(tests[own]).slug}_by_type"
        return Variation(False, Words(slug, text), [attempt], tests[position])

    def _of_shared_end(self, tests: Sequence[Test], tie: c.SameOperand) -> Iterator[Variation]:
        """If several uses of a name are compared with one, that one must differ alone too."""
        for end in tie.operand, tie.other:
            ties = [
                k for k in tests if isinstance(k, c.SameOperand) and end in (k.operand, k.other)
            ]
            if len(ties) > 1 and ties[0] == tie:
                first, *rest = (k.other if k.operand == end else k.operand for k in ties)
                own = *(c.SameOperand(each, first) for each in rest), denial(tie)
                last = max(map(tests.index, ties))
                attempt = (*(k for k in tests[:last] if k not in ties), *own, *tests[last + 1 :])
                slug, text = self._wording.failure(tie)
                words = Words(f"{slug}_once", f"{text}, although its other uses agree")
                yield Variation(False, words, [attempt], tie)

    def first_to_fail(self, tests: Sequence[Any], position: int) -> Variation:
        """Has a check fail after those before it hold, whatever those after it do."""
        slug, text = self._wording.failure(test := tests[position])
        attempt = (*tests[:position], denial(test))
        return Variation(
            False, Words(slug, f"{text}, and a later check fails too"), [attempt], test
        )

    def _within(self, tests: Sequence[Test]) -> Iterator[Variation]:
        return (each for position in range(len(tests)) for each in self.at(tests, position))

    def _of(self, test: Test) -> Iterator[Variation]:
        def failing(*attempts: Tests, of: Test = test) -> Variation:
            return Variation(False, self._wording.failure(of), attempts, of)

        match test:
            case c.Either():
                yield from self._of_cases(test)
            case c.InLanes() | c.InElements():
                yield from self._of_loop(test)
            case c.OpcodeIs() | c.OpcodeIn() | c.OpcodeFollows():
                yield from self._of_opcode(test)
            case c.FlagsAre(path, wanted, cleared):
                for flag in wanted:
                    flipped = c.FlagsAre(path, _without(wanted, flag), (*cleared, flag))
                    yield failing((flipped,), of=c.FlagsAre(path, (flag,), ()))
                for flag in cleared:
                    flipped = c.FlagsAre(path, (*wanted, flag), _without(cleared, flag))
                    yield failing((flipped,), of=c.FlagsAre(path, (), (flag,)))
            case c.IntrinsicIs(at):
                opcode = self._form.matched.get(at.instruction, self._form.root).opcode
                if other := _OTHER_INTRINSICS.get(opcode):
                    yield failing((c.IntrinsicIs(at, other),))
            case c.PredicateIn(at, members):
                for each in members:
                    words = Words(each.name, f"the predicate is {each.name}")
                    yield Variation(True, words, [(c.PredicateIs(at, each),)], test, is_member=True)
                yield failing((denial(test),))
            case c.FloatIs(at) | c.IsFloatConstant(at, True):
                yield failing((c.IsFloatConstant(at), denial(test)))
            case c.IsConstant(at):
                yield failing((denial(test),))
                if at in self._form.names:
                    uneven = c.AreConstants(at), c.ShapeIs(at, VECTORS), denial(test)
                    name, text = (
                        self._form.names[at],
                        f"the lanes of {self._wording.operand(at)} differ",
                    )
                    yield Variation(False, Words(f"{name}_not_splat", text), [uneven], test)
            case c.Condition():
                yield from self._of_condition(test)
            case c.CanReplace(old, new) if not isinstance(old, Pack) and isinstance(new, Operand):
                yield failing((denial(c.SameType(old, new)),), (Fails(test),))
            case c.UserPredicate() | c.SuitsMemory() | c.Available():
                pass
            case _:
                assert not isinstance(test, Fails)
                yield failing((denial(test) if isinstance(test, c.Check) else Fails(test),))

    def _of_cases(self, either: c.Either) -> Iterator[Variation]:
        for position, case in enumerate(either.cases):
            rest = either.cases[:position] + either.cases[position + 1 :]
            alone = (c.Either(rest, negated=True),) if rest else ()
            if case and (rest or either.negated):
                last = self._wording.failure(case[-1]).slug
                slug = _opposite(last) or f"case_{position + 1}"
                words = Words(slug, self._wording.claim(c.Either((case,))))
                yield Variation(not either.negated, words, [(*case, *alone), case], case[-1])
            for each in self._within(case):
                attempts = [(*own, *alone) for own in each.attempts]
                # A failure in one case says nothing of the tests in the others.
                is_spare = (
                    each.is_spare and len(case) == len(either.cases) == 1 and not either.negated
                )
                holds = each.holds != either.negated
                yield each._replace(holds=holds, attempts=attempts, is_spare=is_spare)
        if not either.negated:
            yield Variation(
                False, self._wording.failure(either), [(denial(either),)], either, is_spare=True
            )

    def _of_loop(self, loop: c.InLanes | c.InElements) -> Iterator[Variation]:
        def over(checks: Tests, some: bool) -> c.Check:
            return attrs.evolve(loop, checks=checks, some=some)

        for each in self._within(loop.checks):
            whole = (loop,) if each.holds else ()
            is_some = each.holds or not loop.some
            attempts = [(*whole, over(own, is_some)) for own in each.attempts]
            yield each._replace(attempts=attempts, is_spare=each.is_spare and len(loop.checks) == 1)
        part = "lane" if isinstance(loop, c.InLanes) else "element"
        claim = self._wording.claim(c.Either((loop.checks,)))
        mixed = over(loop.checks, True), over((denial(*loop.checks),), True)
        yield Variation(
            loop.some, Words(f"one_{part}", f"{claim} in only some {part}s"), [mixed], loop
        )

    def _of_opcode(self, check: c.FindsOpcode) -> Iterator[Variation]:
        path, siblings = check.instruction, self._problem.siblings
        if isinstance(check, c.OpcodeIs):
            own = [check.opcode]
        else:
            members = (
                check.opcodes
                if isinstance(check, c.OpcodeIn)
                else [k for _, k in check.opcode.table]
            )
            own = [each.opcode for each in members]
        if isinstance(check, c.OpcodeIn) and len(own) > 1:
            for each in check.opcodes:
                member = c.OpcodeIn(path, (each,))
                words = Words(opcode_word(each.name), self._wording.claim(member))
                yield Variation(True, words, [(member,)], check, is_member=True)
        others = [each for name in own for each in siblings.get(name, ()) if each.opcode not in own]
        if isinstance(check, c.OpcodeFollows):
            others[:0] = [each for _, each in check.opcode.table]
        attempts: list[Tests] = [(denial(check),)]
        if path and others:
            attempts.insert(0, (c.OpcodeIn(path, tuple(dict.fromkeys(others))), denial(check)))
        yield Variation(False, self._wording.failure(check), attempts, check)

    def _of_condition(self, condition: c.Condition) -> Iterator[Variation]:
        row, failure = condition.row, self._wording.failure(condition)
        claim, slug = self._wording.claim(condition), builtin_word(condition.name)

        def like(name: str, *constants: Constant) -> c.Condition:
            return attrs.evolve(condition, name=name, constants=constants)

        def variation(holds: bool, end: str, how: str, *more: c.Check) -> Variation:
            name, text = (slug, claim) if holds else failure
            words = Words(f"{name}_{end}", f"{text}, {how}" if how else text)
            tests = (condition if holds else denial(condition)), *more
            return Variation(holds, words, [tests], condition)

        if row.outcomes:
            a, b = condition.constants
            truths = {step: bool(row.outcomes & outcome(1 + step, 1, 8)) for step in _STEPS}
            for step, where in _STEPS.items():
                if any(truths.get(step + n, truths[step]) != truths[step] for n in (-1, 1)):
                    beside = like(
                        EQUALS.name, a, Computed(SUBTRACT.name, (b, -step)) if step else b
                    )
                    how = f"with the left just {where} the right" if step else "with equal sides"
                    is_said = not step and truths[-1] == truths[1]
                    yield variation(truths[step], where, "" if is_said else how, beside)
            # The twin is the same comparison with the other signedness.
            for twin in BUILTINS.values():
                same = [bool(twin.outcomes & outcome(1 + step, 1, 8)) for step in _STEPS]
                if condition.width and twin is not row and same == [*truths.values()]:
                    other, how = like(twin.name, a, b), f"but not if {'un' * row.is_signed}signed"
                    yield variation(False, "sign", how, other)
                    yield variation(True, "sign", how, denial(other))
        elif row.asks is Asks.KNOWN_BITS and len(condition.constants) == 1:
            [mask] = condition.constants
            for end, operator in (("lowest", SUBTRACT), ("highest", SHIFT_DOWN)):
                fewer = Computed(AND.name, (mask, Computed(operator.name, (mask, 1))))
                yield variation(
                    False, f"{end}_bit", f"as the {end} bit is unknown", like(row.name, fewer)
                )
        for part in dict.fromkeys(parts_of(condition.constants)):
            if isinstance(part, Computed) and (name := OTHER_SIGN.get(part.row.name)):
                other = substituted(condition, {part: Computed(name, part.args)}.get)
                how = f"but not with {name[2:].lower()} for {part.operator[2:].lower()}"
                yield variation(False, "sign", how, other)
                yield variation(True, "sign", how, denial(other))
        yield Variation(False, failure, [(denial(condition),)], condition, is_spare=True)


def _opposite(slug: str) -> str | None:
    """Names the case in which a test holds, given the name of that in which it fails."""
    for fails, holds in ("not_", "is_"), ("different_", "same_"):
        if fails in slug:
            return slug.replace(fails, holds, 1)
    return None


def _unguarded(tests: Tests) -> Tests:
    return tuple(test for test in tests if not isinstance(test, c.CanReplace))


def _serves(form: Form, position: int, written: int) -> bool:
    return written in (position, form.serves.get(position))


def _without(flags: tuple[str, ...], flag: str) -> tuple[str, ...]:
    return tuple(each for each in flags if each != flag)


def _still_evaluated(later: Sequence[Test], failed: Test, instead: Tests) -> list[Test]:
    """Leaves out the tests that read what a failing test would have established."""
    is_lost: Callable[[Any], bool]
    match failed:
        case c.OpcodeIs(path) | c.OpcodeIn(path) | c.OpcodeFollows(path) if path:
            is_gone = not any(
                isinstance(k, c.FindsOpcode) and k.instruction == path for k in instead
            )
            at = operand_leading_to(path)

            def is_lost(test: Any) -> bool:
                if any(isinstance(k, Chosen) and k.source == path for k in parts_of(test)):
                    return True
                below = any(_is_below(path_of(read), path) for read in reads(test))
                return is_gone and (below or at in values_read(test))
        case c.IsConstant(at) | c.AreConstants(at) | c.IsFloatConstant(at):

            def is_lost(test: Any) -> bool:
                floats = (k for k in parts_of(test) if isinstance(k, c.FloatIs))
                return at in values_read(test) or any(k.operand == at for k in floats)
        case c.TypeExists(computed):

            def is_lost(test: Any) -> bool:
                return computed in parts_of(test)
        case c.Legal():

            def is_lost(test: Any) -> bool:
                return isinstance(test, c.Legal)
        case _:
            return list(later)
    return [test for test in later if not is_lost(test)]


def _is_below(path: Path, top: Path) -> bool:
    return path[: len(top)] == top
