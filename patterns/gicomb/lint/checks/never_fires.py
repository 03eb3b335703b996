"""Finds rules whose checks contradict each other.

The type checker reports `never-fires` too, so the entry for that code is among the compiler's.
"""

from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.instances import instances
from gicomb.rules.rule import Rule
from gicomb.simulate.contradictions import contradiction
from gicomb.simulate.facts import LOGIC
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic

_MOST_INSTANCES = 64

_VARIADIC_COUNT = Entry(
    "variadic-count",
    "GC305",
    "warning",
    summary="a variadic opcode with a count that valid MIR never has",
    details="""\
A pattern matches exactly as many operands as it names, also on a variadic opcode.
`GIVariadic` matches any number.
""",
    bad="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_BUILD_VECTOR $d, $lanes)),
  (apply [{ fold(${d}); }])>;
""",
    good="""\
def r : GICombineRule<
  (defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$lanes)),
  (apply [{ fold(${d}); }])>;
""",
)


def _never_fires(rule: Rule, candidates: list[Candidate]) -> Iterator[Diagnostic]:
    """Reports a rule only if no alternative can match, since a PatFrag may serve other rules."""
    possible = [c for c in candidates if not c.alternative.impossible]
    reasons: list[Diagnostic] = []
    for instance in (each for candidate in possible for each in instances(candidate)):
        if len(reasons) >= len(possible) + _MOST_INSTANCES or not (why := contradiction(instance)):
            return
        reasons.append(why)
    if possible:
        why = reasons[0] if reasons else _no_instance(possible[0])
        message = f"'{rule.name}' can never fire: {why.message}"
        yield finding(why.code, message, rule.record, why.span, why.notes, help=why.help)


def _no_instance(candidate: Candidate) -> Diagnostic:
    tests = (span for check, span in candidate.checks.items() if isinstance(check, LOGIC))
    message = "no choice of its opcodes and predicates passes its tests"
    return Diagnostic("never-fires", message, next(tests, None))


LINT = Lint([_VARIADIC_COUNT], on_rule=_never_fires)
