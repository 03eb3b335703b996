"""Finds parameters that no alternative of their PatFrag uses."""

from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, is_only_use, names_in_code
from gicomb.lint.other_builds import names_in_other_builds
from gicomb.rules.names_read import mentions
from gicomb.rules.patterns import PatFrag
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic

_ENTRY = Entry(
    "unused-parameter",
    "GC404",
    "warning",
    summary="a parameter that its PatFrag never uses",
    details="""\
No alternative reads it, so whatever a rule passes there is not tested.
""",
    bad="""\
def f : GICombinePatFrag<(outs root:$d), (ins $x, gi_imm:$n),
  [(pattern (G_SHL $d, $x, 0))]>;
""",
    good="""\
def f : GICombinePatFrag<(outs root:$d), (ins $x, gi_imm:$n),
  [(pattern (G_SHL $d, $x, $n))]>;
""",
)


def _unused_parameters(fragment: PatFrag) -> Iterator[Diagnostic]:
    record, used = fragment.record, set[str | None]()
    for patterns in fragment.alternatives:
        used.update(read.name for pattern in patterns for read in mentions(pattern))
        used.update(names_in_code(patterns), names_in_other_builds(record, patterns))
    for parameter in fragment.parameters:
        if parameter.name not in used and is_only_use(record, parameter.name, parameter.span):
            message = f"no alternative of '{record.name}' uses ${parameter.name}"
            help = "remove it, here and wherever the PatFrag is used"
            yield finding("unused-parameter", message, record, parameter.span, help=help)


LINT = Lint([_ENTRY], on_fragment=_unused_parameters)
