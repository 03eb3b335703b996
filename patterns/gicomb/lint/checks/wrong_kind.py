"""Finds an integer type where an opcode works on floats, and a float type where it does not."""

from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding
from gicomb.matcher.candidate import Candidate
from gicomb.rules.operands import shown
from gicomb.rules.rule import Alternative, Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.target.llt import LLT, Kind
from gicomb.target.rows import Role, Trait

_ENTRY = Entry(
    "wrong-kind",
    "GC309",
    "warning",
    summary="an integer type on a floating-point operand, or the reverse",
    details="""\
Without extended types, `i32` and `f32` both mean any scalar of 32 bits. With them, a rule that has
`i32` on a `G_FADD` no longer matches floats, and one that builds it makes registers of the wrong
kind. LLVM's machine verifier accepts both.

The examples are checked with `--extended-llt`.
""",
    bad="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_FABS $a, $x), (G_FABS i32:$d, $a)),
  (apply (G_FABS $d, $x))>;
""",
    good="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_FABS $a, $x), (G_FABS f32:$d, $a)),
  (apply (G_FABS $d, $x))>;
""",
)

_RESIZES = frozenset((Trait.EXTENDS, Trait.CASTS_CONSTANT, Trait.JOINS_LANES))
"""Calls and the legalizer use these integer opcodes to change the size of a float's register."""


def _wrong_kind(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    """Reports a rule once, and only if each alternative is wrong: a PatFrag may serve others."""
    if not rule.extended_llt:
        return
    faults = [next(_faults(each), None) for each in rule.alternatives if not each.impossible]
    if faults and all(faults) and faults[0]:
        message, span = faults[0]
        yield finding("wrong-kind", message, rule.record, span)


def _faults(alternative: Alternative) -> Iterator[tuple[str, Span]]:
    built = alternative.built
    for pattern in alternative.instructions + built:
        row = pattern.instruction.row
        for operand, slot in pattern.with_slots:
            llt, role = alternative.types.get(operand.key), row.roles.get(slot.type_index, Role.ANY)
            if not isinstance(llt, LLT) or role is Role.ANY:
                continue
            if role is Role.FLOAT and llt.kind is Kind.INTEGER:
                wanted = "floats"
            elif role is not Role.FLOAT and llt.is_float and _RESIZES.isdisjoint(row.traits):
                wanted = "integers"
            else:
                continue
            found = f"{shown(operand.key)} is {llt}"
            yield f"'{pattern.operator}' works on {wanted} here, but {found}", operand.span


LINT = Lint([_ENTRY], on_rule=_wrong_kind)
