"""Finds the rule that made llc fail. The input may have been made for another."""

import re
from collections.abc import Sequence
from os.path import basename

from gicomb.fuzz.batch import Crash
from gicomb.matcher.lower import lower
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.rule import Rule
from gicomb.validate.environment import Setting
from gicomb.validate.firings import Combiner, Failure, standalone


class Blame:
    def __init__(self, rules: Sequence[Rule], combiner: Combiner, setting: Setting) -> None:
        self._rules, self._combiner, self._setting = rules, combiner, setting
        self._found: list[str] = []

    def rule(self, crash: Crash, made_for: str) -> str:
        failure = crash.failure
        if failure.rules:
            return made_for if made_for in failure.rules else failure.rules[0]
        suspects = [rule.name for rule in self._rules if _holds(rule, failure.frame)]
        if not suspects:
            tried = re.findall(r"\b[A-Z]\w+", (failure.instruction or "").rpartition(" = ")[2])
            opcodes = {*tried[:1]} or {each.opcode for each in crash.function.instructions}
            suspects = [
                rule.name
                for rule in self._rules
                if any(candidate.root.opcode in opcodes for candidate in lower(rule))
            ]
        if len(suspects) == 1:
            return suspects[0]
        for rule in self._found:
            if rule in suspects and self._is_cure(crash, [rule]):
                return rule
        # A wrong guess at a hang takes the whole time limit, so the suspects are halved.
        while half := len(suspects) // 2:
            is_cure = self._is_cure(crash, suspects[:half])
            suspects = suspects[:half] if is_cure else suspects[half:]
        if not suspects or not self._is_cure(crash, suspects):
            return made_for
        self._found.append(suspects[0])
        return suspects[0]

    def _is_cure(self, crash: Crash, rules: Sequence[str]) -> bool:
        """Whether all goes well without the rules."""
        loaded = self._combiner.without(rules).load(standalone([crash.function], self._setting))
        return loaded is not None and not isinstance(loaded.run([0]), Failure)


def _holds(rule: Rule, frame: str | None) -> bool:
    """Whether that `file:line` is in the rule's C++. Rules of one class share theirs."""
    path, _, line = (frame or "").rpartition(":")
    spans = (each.span for each in (*rule.match, *rule.apply) if isinstance(each, CXXPattern))
    return any(
        basename(path) == basename(file.path)
        and file.position(start)[0] <= int(line) <= file.position(end)[0]
        for file, start, end in spans
    )
