"""Finds a name that a match gives both to an instruction and to an operand."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.values import Local
from gicomb.rules.check_names import operands_of, stands_for_instruction
from gicomb.rules.operand_table import is_condition
from gicomb.rules.patterns import CXXPattern, PatFrag, Pattern, Reference
from gicomb.rules.read_code import with_filler, without_prose
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.tablegen.values import Record

_ENTRY = Entry(
    "ambiguous-name",
    "GC503",
    "warning",
    summary="one name for an instruction and an operand",
    details="""\
In C++, `${name}` is a `MachineInstr *` for an instruction and a `MachineOperand &` for
an operand. With one name for both, it is whichever is nearer to the root.

By default this is reported only where the C++ could mean either, as in `fold(${d})`, or
treats the name as the one that it is not. `*${d}`, `${d}->getParent()` and
`cast<GAdd>(${d})` can only mean an instruction, and `${d}.getReg()` an operand.
""",
    bad="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x):$d),
  (apply [{ fold(${d}); }])>;
""",
    good="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x):$mi),
  (apply [{ fold(${mi}); }])>;
""",
    by_default="in part",
)


class _Kind(Enum):
    INSTRUCTION = "the instruction"
    OPERAND = "the operand"


_SIGHT = 80
"""This many characters on each side of a name are read, to tell what the C++ takes it for."""
_OPENS_GROUP = r"(?:^|[^\w\s>)\]]|\breturn)\s*(\()\s*$"
"""Ends the text before a name that is in brackets of its own, and is no argument of a call."""
_BEFORE_POINTER = (
    r"(?:\*|\b(?:isa|(?:dyn_)?cast)\w*\s*<[\w\s:,]*>\s*\("
    r"|\b(?:MachineInstr|auto)\s*\*\s*\w+\s*=)\s*$"
)
_BEFORE_OPERAND = r"\bMachineOperand\s*&?\s*\w+\s*=\s*$"


def _in_rule(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    for label, operand in _shared_names(rule.match):
        doubts = []
        for alternative in rule.alternatives:
            meaning = MatchLowering(alternative).meanings.get(label.name)
            kind = _Kind.INSTRUCTION if isinstance(meaning, Local) else _Kind.OPERAND
            code = (*rule.match, *alternative.predicates, *rule.apply)
            doubts += [
                Note(f"here it is {kind.value}, but the C++ {_reading(taken)}", use.span)
                for use, taken in _uses(code, label.name)
                if taken is not kind
            ]
        yield _report(rule.record, label, operand, doubts)


def _in_fragment(fragment: PatFrag) -> Iterator[Diagnostic]:
    """Which of the two a name is depends on the rule, so the uses need only agree on one."""
    for patterns in fragment.alternatives:
        for label, operand in _shared_names(patterns):
            uses = list(_uses(patterns, label.name))
            doubts = [Note(f"the C++ {_reading(None)}", use.span) for use, k in uses if not k]
            if not doubts and len({taken for _, taken in uses}) > 1:
                doubts = [Note("the C++ takes it for each of them in turn", uses[0][0].span)]
            yield _report(fragment.record, label, operand, doubts)


def _shared_names(match: list[Pattern]) -> Iterator[tuple[Reference, Note]]:
    """Yields each label that an operand also has, with a note at the first such operand."""
    labels = [p.label for p in match if p.label and stands_for_instruction(p)]
    # A condition binds no name, and may take a label.
    binding = [pattern for pattern in match if not is_condition(pattern)] if labels else []
    operands = {o.name: o for o in reversed(list(operands_of(binding)))}
    for label in labels:
        if operand := operands.get(label.name):
            yield label, Note("the operand is here", operand.name_span or operand.span)


def _uses(patterns: Iterable[Pattern], name: str) -> Iterator[tuple[Reference, _Kind | None]]:
    """Yields each `${name}` outside comments and strings, with what the C++ must take it for."""
    for pattern in patterns:
        if isinstance(pattern, CXXPattern):
            code = without_prose(with_filler(pattern.pieces, "$"))
            at = 0
            for piece in pattern.pieces:
                if isinstance(piece, Reference) and piece.name == name and code[at] == "$":
                    before, after = code[max(at - _SIGHT, 0) : at], code[at + 1 : at + _SIGHT]
                    yield piece, _taken_for(before, after.lstrip())
                at += len(piece) if isinstance(piece, str) else 1


def _taken_for(before: str, after: str) -> _Kind | None:
    """Tells from the C++ on each side of a name whether it can only be a pointer, or an object."""
    while after.startswith(")") and (group := re.search(_OPENS_GROUP, before)):
        before, after = before[: group.start(1)], after[1:].lstrip()
    if after.startswith("."):
        return _Kind.OPERAND
    if after.startswith("->") or re.search(_BEFORE_POINTER, before):
        return _Kind.INSTRUCTION
    return _Kind.OPERAND if re.search(_BEFORE_OPERAND, before) else None


def _reading(taken: _Kind | None) -> str:
    return f"takes it for {taken.value}" if taken else "could mean either"


def _report(record: Record, label: Reference, operand: Note, doubts: list[Note]) -> Diagnostic:
    name, span = label
    message = f"${name} names both an instruction and an operand"
    notes, help = [operand, *doubts[:1]], "rename one of them"
    return finding("ambiguous-name", message, record, span, notes, help=help, optional=not doubts)


LINT = Lint([_ENTRY], on_rule=_in_rule, on_fragment=_in_fragment)
