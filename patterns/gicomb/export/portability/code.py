"""Finds the C++ that llvm-tblgen's matcher would garble, or run on other operands."""

import re
from collections.abc import Iterator, Sequence

from gicomb.export.portability.facts import MOVES_BUILDER, may_give_up
from gicomb.export.portability.rows import Difference, Row
from gicomb.matcher.candidate import Candidate
from gicomb.rules.patterns import CXXPattern, PatFragPattern
from gicomb.rules.read_code import with_filler, without_prose
from gicomb.rules.rule import Rule

_Place = tuple[int, int | None]
"""The number of a matched instruction, and the position of an operand if one is meant."""


def in_code(rule: Rule) -> Iterator[Difference]:
    fragments = (each.fragment for each in rule.match if isinstance(each, PatFragPattern))
    inner = (pattern for f in fragments for each in f.alternatives for pattern in each)
    for code in (*rule.match, *rule.apply, *inner):
        if not isinstance(code, CXXPattern):
            continue
        # Escapes and references are at the odd positions.
        if any("\\" in piece for piece in code.pieces[::2] if isinstance(piece, str)):
            yield Difference(Row.CODE_TEXT, code.span, "a lone backslash in this C++ is dropped")
        if code not in rule.match and code not in rule.apply:
            continue
        text = with_filler(code.pieces, "_").rstrip()
        if "//" in text and code in rule.match and rule.has_apply_code and _ends_in_comment(text):
            reason = "the comment that ends this C++ hides generated code"
            yield Difference(Row.CODE_TEXT, code.span, reason)
        if MOVES_BUILDER.search(text) and _may_refuse_after_moving(without_prose(text)):
            reason = "if this moves the builder and returns false, the next rule builds there"
            yield Difference(Row.MOVED_BUILDER, code.span, reason)


def _ends_in_comment(code: str) -> bool:
    return without_prose(f"{code};").endswith(" ")


def _may_refuse_after_moving(code: str) -> bool:
    """A lambda may have a builder and a `return` of its own, so only what is before one counts."""
    code = re.split(r"\[[^\[\]]*\]\s*\(\s*(?:MachineIRBuilder|auto)\b", code)[0]
    moved = MOVES_BUILDER.search(code)
    return bool(moved and may_give_up(code[moved.end() :]))


def stale_operands(candidates: Sequence[Candidate]) -> Iterator[Difference]:
    """C++ reads a name of the rule's at the place that it has in the first alternative."""
    if len(candidates) < 2 or not candidates[0].matched:
        return
    rule = candidates[0].rule
    first = {name: places[0] for name, places in _places(candidates[0]).items()}
    own = [each for each in rule.match + rule.apply if isinstance(each, CXXPattern)]
    visible = {*rule.match_table.occurrences, *(p.label.name for p in rule.match if p.label)}
    for candidate in candidates[1:]:
        places = _places(candidate)
        for code in (*candidate.alternative.predicates, *own):
            for name, span in code.references:
                if name in visible and name in first and first[name] not in places.get(name, ()):
                    reason = "in a later alternative, this still means its place in the first"
                    yield Difference(Row.STALE_OPERAND, span, reason)


def _places(candidate: Candidate) -> dict[str, list[_Place]]:
    """Gives the places of each name. An instruction's label hides an operand of that name."""
    places: dict[str, list[_Place]] = {}
    for number, (pattern, operands) in enumerate(candidate.matched.values()):
        for label, labelled in candidate.alternative.labels.items():
            if labelled is pattern:
                places.setdefault(label, []).append((number, None))
        for written, _, place in operands:
            if written.name:
                places.setdefault(written.name, []).append((number, place[1]))
    return places
