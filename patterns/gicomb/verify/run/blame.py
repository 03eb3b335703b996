"""Finds the rule that made llc fail. The input may have been made for another."""

import re
from collections.abc import Sequence
from os.path import basename

from gicomb.matcher.lower import lower
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.rule import Rule
from gicomb.verify.functions.combiner import Combiner, Failure, standalone
from gicomb.verify.functions.setting import Setting
from gicomb.verify.run.batch import Crash


class Blame:
    def __init__(self, rules: Sequence[Rule], combiner: Combiner, setting: Setting) -> None:
        self._rules, self._combiner, self._setting = rules, combiner, setting
        self._known: dict[object, str | None] = {}

    def rule(self, crash: Crash, made_for: str) -> str:
        failure = crash.failure
        if failure.rules:
            return made_for if made_for in failure.rules else failure.rules[0]
        words = re.findall(r"\b[A-Z]\w+", (failure.instruction or "").rpartition(" = ")[2])
        suspects = [rule for rule in self._rules if _holds(rule, failure.frame)] or [
            rule
            for rule in (self._rules if words else ())
            if any(candidate.root.opcode == words[0] for candidate in lower(rule))
        ]
        names = sorted((rule.name for rule in suspects), key=made_for.__ne__)
        if len(names) == 1 or failure.code == "llc-timeout":
            return [*names, made_for][0]
        key = failure.frame, failure.message, *names
        if key not in self._known:
            self._known[key] = next((name for name in names if self._is_cure(crash, name)), None)
        return self._known[key] or made_for

    def _is_cure(self, crash: Crash, rule: str) -> bool:
        """Whether all goes well without the rule."""
        loaded = self._combiner.without([rule]).load(standalone([crash.function], self._setting))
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
