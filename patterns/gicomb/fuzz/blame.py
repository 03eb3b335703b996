"""Finds the rule that made llc fail. The input may have been made for another."""

from collections.abc import Sequence
from contextlib import suppress
from os.path import basename

from gicomb.fuzz.batch import Crash
from gicomb.host import Llc
from gicomb.matcher.lower import lower
from gicomb.mir.reader import read_body
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import failure_on


class Blame:
    def __init__(self, rules: Sequence[Rule], llc: Llc, environment: Environment) -> None:
        self._rules, self._llc, self._environment = rules, llc, environment
        self._found: list[str] = []
        """The rules that bisection has blamed so far. They are tried first."""

    def rule(self, crash: Crash, made_for: str) -> str:
        failure = crash.failure
        if failure.rules:
            return made_for if made_for in failure.rules else failure.rules[0]
        suspects = [rule.name for rule in self._rules if _has_line(rule, failure.frame)]
        if not suspects:
            opcodes = self._root_opcodes(crash)
            suspects = [
                rule.name
                for rule in self._rules
                if any(candidate.root.opcode in opcodes for candidate in lower(rule))
            ]
        if failure.code == "llc-timeout":
            # Turning off a rule that only fed the one that hangs is a cure too, so C++ goes first.
            plain = {rule.name for rule in self._rules if not _code_of(rule)}
            suspects.sort(key=plain.__contains__)
        if len(suspects) == 1:
            return suspects[0]
        for rule in self._found:
            if rule in suspects and self._is_cure(crash, [rule]):
                return rule
        # For a hang, each wrong guess takes the whole time limit, so the suspects are bisected.
        while half := len(suspects) // 2:
            is_cure = self._is_cure(crash, suspects[:half])
            suspects = suspects[:half] if is_cure else suspects[half:]
        if not suspects or not self._is_cure(crash, suspects):
            return made_for
        self._found.append(suspects[0])
        return suspects[0]

    def _root_opcodes(self, crash: Crash) -> set[str]:
        """Gives the opcode that the rules were being tried on, or else all of the input's."""
        function = crash.function
        if tried := crash.failure.instruction:
            with suppress(InputError):  # LLVM's debug print of an instruction is not always MIR.
                function = read_body(f"bb.0:\n{tried}", self._environment.layout, {})
        return {each.opcode for each in function.instructions}

    def _is_cure(self, crash: Crash, rules: Sequence[str]) -> bool:
        """Whether llc finishes on the input once these rules are turned off."""
        return not failure_on(crash.function, self._llc.without(rules), self._environment)


def _code_of(rule: Rule) -> list[CXXPattern]:
    return [each for each in (*rule.match, *rule.apply) if isinstance(each, CXXPattern)]


def _has_line(rule: Rule, frame: str | None) -> bool:
    """Whether a `file:line` is in the rule's C++, which the other rules of its class may share."""
    path, _, line = (frame or "").rpartition(":")
    spans = (each.span for each in _code_of(rule))
    return any(
        basename(path) == basename(file.path)
        and file.position(start)[0] <= int(line) <= file.position(end)[0]
        for file, start, end in spans
    )
