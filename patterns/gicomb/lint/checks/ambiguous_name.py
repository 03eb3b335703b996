"""Finds a name that a match gives both to an instruction and to an operand."""

from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, names_in_code
from gicomb.matcher.candidate import Candidate
from gicomb.rules.check_names import operands_of, stands_for_instruction
from gicomb.rules.patterns import PatFrag, Pattern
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
an operand. With one name for both, one of them cannot be reached, and a reader cannot
tell which.
""",
    bad="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x):$d),
  (apply [{ fold(*${d}); }])>;
""",
    good="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x):$mi),
  (apply [{ fold(*${mi}); }])>;
""",
)


def _in_rule(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    return _ambiguous_names(rule.record, rule.match, rule.apply)


def _in_fragment(fragment: PatFrag) -> Iterator[Diagnostic]:
    for patterns in fragment.alternatives:
        yield from _ambiguous_names(fragment.record, patterns, [])


def _ambiguous_names(
    record: Record, match: list[Pattern], apply: list[Pattern]
) -> Iterator[Diagnostic]:
    labels = [p.label for p in match if p.label and stands_for_instruction(p)]
    operands = {o.name: o for o in reversed(list(operands_of(match)))} if labels else {}
    for name, span in labels:
        if operand := operands.get(name):
            note = Note("the operand is here", operand.name_span or operand.span)
            help = "rename one of them"
            if name in names_in_code(match + apply):
                help += f": in C++, '${{{name}}}' can mean only one"
            message = f"${name} names both an instruction and an operand"
            yield finding("ambiguous-name", message, record, span, [note], help=help)


LINT = Lint([_ENTRY], on_rule=_in_rule, on_fragment=_in_fragment)
