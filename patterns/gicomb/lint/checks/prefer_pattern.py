"""Finds a `wip_match_opcode` with one opcode, which an ordinary pattern can match."""

import re
from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, is_own
from gicomb.matcher.candidate import Candidate
from gicomb.rules.patterns import AnyOpcodePattern
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Edit, Fix
from gicomb.target.instructions import SlotKind

_ENTRY = Entry(
    "prefer-pattern",
    "GC602",
    "hint",
    summary="`wip_match_opcode` where a pattern would do",
    details="""\
A pattern for the one opcode names its operands, so that more of the rule can move out
of C++ to where it is checked and shared with other rules. Editors offer the change even
where this lint is off. `--fix` does not make it, as the rule is then tried later.
""",
    bad="""\
def r : GICombineRule<
  (defs root:$mi),
  (match (wip_match_opcode G_ABS):$mi),
  (apply [{ fold(*${mi}); }])>;
""",
    good="""\
def r : GICombineRule<
  (defs root:$mi),
  (match (G_ABS $d, $x):$mi),
  (apply [{ fold(*${mi}); }])>;
""",
    by_default="off",
)


def _opcode_list(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    root = rule.root
    if not isinstance(root, AnyOpcodePattern) or len(root.instructions) != 1:
        return
    (instruction,) = root.instructions
    slots = instruction.defs + instruction.uses
    # A target's own opcode may have operands that stand for several, or that its record omits.
    if instruction.extra or not instruction.checked or not is_own(rule.record, root.span):
        return
    if any(slot.kind is SlotKind.ANY for slot in slots):
        return
    taken = {rule.root_name.name, *(data.name for data in rule.match_data)}
    taken.update(pattern.label.name for pattern in rule.match if pattern.label)
    names = []
    for slot in slots:
        name = slot.name
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(f"${name}")
    pattern = f"({' '.join([instruction.name, ', '.join(names)]).rstrip()})"
    fix = Fix(f"change to '{pattern}'", (Edit(root.span, pattern),))
    written = re.fullmatch(rf"\(\s*wip_match_opcode\s+{instruction.name}\s*\)", root.span.text)
    yield finding(
        "prefer-pattern",
        f"a pattern can match this one opcode: {pattern}",
        rule.record,
        root.span,
        help="a pattern names its operands, but is tried after every wip_match_opcode",
        fix=fix if written else None,
        severity="hint",
    )


LINT = Lint([_ENTRY], on_rule=_opcode_list)
