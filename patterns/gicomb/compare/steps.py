"""Says how the lowered form of a rule has changed, in the words of `gicomb dump --tree`."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gicomb.compare.behaviour import RuleBehaviour, match_code_of, plain_value
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import UserPredicate
from gicomb.matcher.describe import REUSING, describe_step
from gicomb.matcher.values import Code, Local, describe_path

_NEAREST = 16
"""A candidate that has gone is compared with this many new ones, to find the most like it."""


class _Step(NamedTuple):
    key: Hashable
    """Two steps do the same if their keys are equal."""
    text: str
    is_ordered: bool = True
    """This is false for a test with no effects, whose place among the others does not matter."""
    is_code: bool = False
    """Whether this is a line of C++. Its text then lacks the blanks around it."""


def changed_steps(old: RuleBehaviour, new: RuleBehaviour) -> list[tuple[str, ...]]:
    """Gives a hunk for each candidate that differs: lines that start with `-` or `+`.

    Candidates that have changed in the same way share one hunk.
    """
    gone, added = _only_in(old, new), _only_in(new, old)
    hunks = []
    for steps in gone:
        keys = {step.key for step in steps}
        likeness = [sum(step.key in keys for step in each) for each in added[:_NEAREST]]
        hunks.append(_hunk(steps, added.pop(likeness.index(max(likeness))) if added else []))
    hunks += [_hunk([], steps) for steps in added]
    return [*dict.fromkeys(filter(None, hunks))]


def _only_in(rule: RuleBehaviour, other: RuleBehaviour) -> list[list[_Step]]:
    known, pairs = set(other.forms), zip(rule.candidates, rule.forms, strict=True)
    return [[*_steps(candidate)] for candidate, form in pairs if form not in known]


def _hunk(old: Sequence[_Step], new: Sequence[_Step]) -> tuple[str, ...]:
    shared = {s.key for s in old if not s.is_ordered} & {s.key for s in new}
    old, new = ([step for step in side if step.key not in shared] for side in (old, new))
    before, after = ([step.key for step in side] for side in (old, new))
    lines = []
    for tag, *ends in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            lost, gained = old[ends[0] : ends[1]], new[ends[2] : ends[3]]
            respaced = {step.text for step in lost if step.is_code}
            keys = {step.key for step in lost}
            lines += [f"- {step.text}" for step in lost]
            for step in gained:
                note = " (with other blanks)" * (step.text in respaced and step.key not in keys)
                lines.append(f"+ {step.text}{note}")
    return tuple(lines)


def _steps(candidate: Candidate) -> Iterator[_Step]:
    rewrite, data = candidate.rewrite, dict[object, int]()
    yield _Step(plain_value(candidate.root, data), f"if root is {candidate.root.name}", False)
    for predicate in candidate.rule.predicates:
        text = f"if the subtarget has {predicate.condition}"
        text += ", asked for each function" * predicate.per_function
        yield _Step(text, text, False)
    for test in *candidate.checks, *(guard for guard, _ in candidate.guards):
        if not isinstance(test, UserPredicate):
            yield _Step(plain_value(test, data), describe_step(test), False)
    for code in match_code_of(candidate):
        yield from _code_steps("match C++", code, data)
    if rewrite.reuses:
        yield _Step(REUSING, REUSING)
    yield from (_Step(plain_value(each, data), describe_step(each)) for each in rewrite.actions)
    for code in rewrite.apply_code:
        yield from _code_steps("apply C++", code, data)
    types = dict(rewrite.match_data)
    for name, number in [*data.items()]:
        yield from _code_steps(f"type of ${{data{number}}}", types[str(name)], data)
    if rewrite.erases_root:
        yield _Step("erase root", "erase root")


def _code_steps(label: str, code: Code, data: dict[object, int]) -> Iterator[_Step]:
    """Gives a step for each line, with a path in place of each name that the rule chose."""

    def spelt(piece: object) -> str:
        match piece:
            case str():
                return piece
            case Local("data", name):
                piece = f"data{data.setdefault(name, len(data))}"
            case Local("instruction", tuple() as path):
                piece = describe_path(path)
            case Local(kind, key):
                piece = f"{kind}{key}"
        return f"${{{piece}}}"

    for number, line in enumerate("".join(map(spelt, code.pieces)).split("\n")):
        yield _Step((label, number == 0, line), f"{label}: {line.strip()}".rstrip(), is_code=True)
