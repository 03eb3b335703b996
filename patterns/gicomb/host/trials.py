"""Finds out what the rules of a `StockPass` do, by running it with some of them turned off."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from gicomb.host.blame import unlogged_failure
from gicomb.host.errors import RuleFailure, SetupError
from gicomb.host.isolation import SECONDS_FOR_ONE, Part, first_at_fault, in_parts
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.outcome import Outcome, Rewrite
from gicomb.host.process import QUICK_CRASHES, Finished, execute
from gicomb.host.program import Program
from gicomb.host.runner import disabling, rule_numbers
from gicomb.host.stock_pass import StockPass
from gicomb.mir.split import FunctionText, MirText, split_functions

_Bodies: TypeAlias = Mapping[str, str | None]
"""The body of each function after the pass, or None where llc failed."""
_Off: TypeAlias = Iterable[int] | None
"""The numbers of the rules to turn off. None stands for all that llc has."""

_MOST_PROBES = 100
"""A rule is run on this many functions that it cannot match, to see that it does not fire."""
_REACH = 1
"""A function is tried with at least the rules whose numbers are this near to that of its own."""


class _Run(NamedTuple):
    """Some functions that are tried together with all the rules that can match none of them."""

    plain: dict[str, str | None]
    able: set[int]
    """The rules that can match one of the functions."""
    near: set[int]
    """The rules that the run must have."""


class Trials:
    def __init__(self, stock: StockPass, program: Program, timeout: float) -> None:
        self._stock, self._program, self._timeout = stock, program, timeout
        self._functions = {function.name: function for function in program.functions}
        self._indices = {name: index for index, name in enumerate(self._functions)}
        self._rules = range(len(stock.rule_names))
        self._words = cache(_opcode_words)

    def survey(self, skip: Collection[int] = ()) -> Outcome:
        """Runs the whole pass, and finds the rules that its result in each function depends on."""
        names = [name for name, index in self._indices.items() if index not in skip]
        after: dict[str, FunctionText] = {}
        failures, messages = [], []
        for part in self._parts(names, (), verify=True):
            if part.llc.status:
                failures.append(self._failure(part, self._at_fault(part.names[0])))
            else:
                after |= _results(part)
                messages.append(part.llc.stderr)
        fired = self.firings({name: function.body for name, function in after.items()})
        now = [after.get(name, function) for name, function in self._functions.items()]
        rewrites = tuple(
            Rewrite(name, old.body, new.body, fired.get(name, ()))
            for (name, old), new in zip(self._functions.items(), now, strict=True)
        )
        text = self._program.text.partition("\n---\n")[0] + "\n"
        text = with_readable_floats(text + "".join(function.document for function in now))
        failures.sort(key=lambda failure: failure.function)
        return Outcome(text, rewrites, "".join(messages), tuple(failures))

    def rewrites(self, only: Collection[int], alone: Sequence[str]) -> list[Rewrite]:
        """Runs some functions, as `Settings.alone` says. Raises the first `RuleFailure`.

        A rule that runs alone has fired if the result is not that with no rules. Where all the
        rules run, none is known to have.
        """
        functions = self._program.functions
        rewrites = [Rewrite(each.name, each.body, each.body, ()) for each in functions]
        groups: dict[str | None, list[str]] = defaultdict(list)
        for index in sorted(only):
            rule = alone[min(index, len(alone) - 1)] if alone else None
            groups[rule].append(functions[index].name)
        plain = self.bodies([functions[index].name for index in sorted(only) if alone], None)
        for rule, names in groups.items():
            numbers = rule_numbers(self._stock, [rule] if rule else [])
            for part in self._parts(names, self._all_but(numbers) if rule else (), verify=True):
                if part.llc.status:
                    is_at_fault = rule and plain[part.names[0]] is not None
                    raise self._failure(part, rule if is_at_fault else None)
                for name, after in _results(part).items():
                    fired: tuple[str, ...] = ()
                    if rule and after.body != plain[name]:
                        self._require_match(numbers[0], name, plain[name])
                        fired = (rule,)
                    index = self._indices[name]
                    rewrites[index] = Rewrite(name, functions[index].body, after.body, fired)
        return rewrites

    def bodies(self, names: Iterable[str], off: _Off, verify: bool = False) -> _Bodies:
        """Runs the pass on some functions, with some rules turned off."""
        found: dict[str, str | None] = dict.fromkeys(names)
        for part in self._parts([*found], off, verify):
            found |= {name: after.body for name, after in _results(part).items()}
        return found

    def firings(self, full: _Bodies) -> dict[str, tuple[str, ...]]:
        """Gives the rules without which each function comes out otherwise than in `full`.

        Raises `SetupError` if the pass shows that it does not have the file's rules.
        """
        plain = self.bodies(full, None)
        if more := _differing(plain, self.bodies(full, self._rules)):
            raise self._beyond(f"function '{min(more)}'")
        found = sorted(self._search((), self._rules, _differing(full, plain)))
        fired: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for number, names in found:
            for name in names:
                fired[name] += (self._stock.rule_names[number],)
        for number in dict(found):
            suspects = [name for each, names in found if each == number for name in names]
            likeliest = {name: plain[name] for name in (*suspects, *plain)}
            self._require_same_rules([number], likeliest, _MOST_PROBES)
        return fired

    def require_same_numbers(self, made_for: Mapping[str, int]) -> None:
        """Raises `SetupError` if a function fires a neighbour of the rule that it was made for.

        Only the neighbours that cannot match it count. Functions share a run of llc wherever they
        can, and each run has every rule that can match none of them.
        """
        plain = self.bodies(self._functions, None)
        runs: list[_Run] = []
        for name, body in plain.items():
            able = {number for number in self._rules if self._can_match(number, name, body)}
            near = {*range(made_for[name] - _REACH, made_for[name] + _REACH + 1)} - able
            fitting = (r for r in runs if r.able.isdisjoint(near) and r.near.isdisjoint(able))
            if not (run := next(fitting, None)):
                runs.append(run := _Run({}, set(), set()))
            run.plain[name] = body
            run.able.update(able)
            run.near.update(near)
        for run in runs:
            self._require_same_rules(sorted(self._all_but(run.able)), run.plain, len(run.plain))

    def _require_same_rules(self, numbers: Sequence[int], plain: _Bodies, most: int) -> None:
        """Raises `SetupError` if one of these rules fires in a function that none can match.

        `plain` has the functions, the likeliest first, as the pass leaves them with no rules.
        """
        unmatched = [
            name
            for name, body in plain.items()
            if body and not any(self._can_match(number, name, body) for number in numbers)
        ]
        changed = _differing(self.bodies(unmatched[:most], self._all_but(numbers)), plain)
        for name in (name for name, body in changed.items() if body):

            def fires(some: Sequence[int], name: str = name) -> bool:
                return self.bodies([name], self._all_but(some))[name] != plain[name]

            if (number := first_at_fault(numbers, fires)) is not None:
                self._require_match(number, name, plain[name])
            elif self.bodies([name], self._rules) != self.bodies([name], None):
                raise self._beyond("a function that none of them can match")

    def _beyond(self, where: str) -> SetupError:
        evidence = f"a rule beyond the file's {len(self._rules):,} fired in {where}"
        return self._stock.other_rules(evidence)

    def _search(
        self, off: Sequence[int], rules: range, expected: _Bodies
    ) -> Iterator[tuple[int, list[str]]]:
        """Halves `rules`, without which each function is known to differ from what is expected."""
        if not expected or not rules:
            return
        if len(rules) == 1:
            yield rules[0], [*expected]
            return
        left, right = rules[: len(rules) // 2], rules[len(rules) // 2 :]
        unexplained = dict(expected)
        for half in left, right:
            changed = _differing(expected, self.bodies(expected, [*off, *half]))
            unexplained = {name: body for name, body in unexplained.items() if name not in changed}
            yield from self._search(off, half, changed)
        # Here each half has a rule that makes the same change. The earlier one gets the credit.
        yield from self._search([*off, *right], left, unexplained)

    def _can_match(self, number: int, name: str, plain: str | None) -> bool:
        """The pass may have C++ beside its rules, so what that builds counts as input too."""
        return self._stock.can_match(number, self._words(self._functions[name].body, plain or ""))

    def _require_match(self, number: int, name: str, plain: str | None) -> None:
        if not self._can_match(number, name, plain):
            rule = self._stock.rule_names[number]
            raise self._stock.other_rules(
                f"its rule {number} fired in a function that the file's rule {number}, "
                f"'{rule}', cannot match"
            )

    def _at_fault(self, name: str) -> str | None:
        seconds = min(self._timeout, SECONDS_FOR_ONE)

        def fails_with(numbers: Sequence[int]) -> bool:
            return bool(self._llc([name], self._all_but(numbers), True, seconds).status)

        number = first_at_fault(self._rules, fails_with)
        return None if number is None else self._stock.rule_names[number]

    def _failure(self, part: Part, rule: str | None) -> RuleFailure:
        [name] = part.names
        return unlogged_failure(part.llc, self._indices[name], name, rule)

    def _all_but(self, numbers: Iterable[int]) -> set[int]:
        return {*self._rules}.difference(numbers)

    def _parts(self, names: Sequence[str], off: _Off, verify: bool = False) -> Iterator[Part]:
        ordered = sorted(names, key=self._indices.__getitem__)
        return in_parts(ordered, lambda some: self._llc(some, off, verify, self._timeout))

    @cached_property
    def _text(self) -> MirText:
        return MirText(with_readable_floats(self._program.text))

    def _llc(self, names: Sequence[str], off: _Off, verify: bool, seconds: float) -> Finished:
        flags = [*self._program.flags, *disabling(self._stock, off), "-x=mir"]
        flags += [f"-run-pass={self._stock.pass_name}", *["-verify-machineinstrs"] * verify]
        command, text = [*self._stock.llc, *flags, "-o", "-"], self._text.only(names)
        return execute(command, stdin=text, timeout=seconds, environment=QUICK_CRASHES)


def _results(part: Part) -> dict[str, FunctionText]:
    printed = () if part.llc.status else split_functions(part.llc.stdout)
    asked = set(part.names)
    return {function.name: function for function in printed if function.name in asked}


def _opcode_words(*bodies: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b[A-Z]\w*", " ".join(bodies)))


def _differing(bodies: _Bodies, others: _Bodies) -> _Bodies:
    return {name: body for name, body in bodies.items() if body != others[name]}
