"""Finds rules, groups, PatFrags and sets of opcodes that nothing uses."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from gicomb.lint.analysis import Analysis
from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, made_at
from gicomb.rules.patterns import PatFragPattern, patterns_within
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import SourceFile
from gicomb.tablegen.navigation import tokens
from gicomb.tablegen.values import Record

_RULE = """\
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x)),
  (apply (GIReplaceReg $d, $x))>;
"""
_UNLISTED_RULE = Entry(
    "unlisted-rule",
    "GC402",
    "warning",
    summary="a rule or group that is in no list",
    details="""\
It is never compiled. This is not reported in a library: a file such as LLVM's
`Combine.td`, which has no combiner and may serve inputs that are not in sight.
""",
    bad=_RULE + 'def C : GICombiner<"CImpl", []>;\n',
    good=_RULE + 'def C : GICombiner<"CImpl", [r]>;\n',
)

_FRAGMENT = """\
def f : GICombinePatFrag<(outs root:$d), (ins $x),
  [(pattern (G_UMIN $d, $x, $x))]>;
"""
_UNUSED_FRAGMENT = Entry(
    "unused-fragment",
    "GC403",
    "warning",
    summary="a PatFrag that nothing uses",
    details="""\
No rule or other PatFrag uses it. Like `unlisted-rule`, this is not reported in a
library.
""",
    bad=_FRAGMENT + _UNLISTED_RULE.good,
    good=_FRAGMENT + _UNLISTED_RULE.good.replace("G_UMIN $d, $x,", "f $d,"),
)

_SET = "def least : GIOneOf<[G_SMIN, G_UMIN]>;\n"
_UNUSED_SET = Entry(
    "unused-set",
    "GC406",
    "warning",
    summary="a set of opcodes that nothing uses",
    details="""\
No rule, PatFrag or other set names it. Like `unlisted-rule`, this is not reported in a
library.
""",
    bad=_SET + _UNLISTED_RULE.good,
    good=_SET + _UNLISTED_RULE.good.replace("G_UMIN", "least"),
)


def _unused_records(analysis: Analysis) -> Iterator[Diagnostic]:
    """A library may serve inputs that are not in sight, so nothing in one is unused.

    Neither is a name that is written a second time, as in a statement that has an error or that an
    `#ifdef` hides.
    """
    book, closed = analysis.book, _closed_files(analysis)
    records = [
        r for r in analysis.defined if made_at(r).file in closed and not r.is_a("GICombiner")
    ]
    # A set whose name is written once has no use. The uses of a computed name are not known.
    sets = analysis.all_of(["GIOpcodeSet"], [*closed.intersection(analysis.files.values())])
    records += [
        record for record in sets if not record.anonymous and record.span.text == record.name
    ]
    if not records:
        return
    groups = analysis.reached(analysis.all_of(["GICombineGroup"]))
    used = {member for group in groups for member in analysis.members(group)}
    suspects = [record for record in records if record not in used]
    if any(record.is_a("GICombinePatFrag") for record in suspects):
        for record in analysis.reached(
            analysis.all_of(["GICombine", "GICombinePatFrag"], list(closed))
        ):
            patterns = []
            if record.is_a("GICombinePatFrag") and (fragment := book.fragment(record)):
                patterns = [p for alternative in fragment.alternatives for p in alternative]
            elif record.is_a("GICombineRule") and (rule := analysis.rule(record)):
                patterns = rule.match
            used.update(
                p.fragment.record
                for p in patterns_within(patterns)
                if isinstance(p, PatFragPattern)
            )
        suspects = [record for record in suspects if record not in used]
    if not suspects:
        return

    texts = (file.text for file in book.records.files if file in closed or "GICombine" in file.text)
    names = {record.name for record in suspects}
    words = Counter(word for text in texts for word in _words_among(names, text))
    has_errors = book.diagnostics.error_count > 0
    for record in suspects:
        # A name that is computed is also used by a computed name, which an error may have lost.
        if words[record.name] <= 1 and (record.span.text == record.name or not has_errors):
            yield _report(record)


def _words_among(names: set[str], text: str) -> list[str]:
    """Gives each identifier in a text that is one of `names`."""
    if names.isdisjoint(re.findall(tokens.WORD, text, re.ASCII)):
        return []
    return [token.text for token in tokens.tokenize(text) if token.text in names]


def _closed_files(analysis: Analysis) -> set[SourceFile]:
    """Gives the files with a combiner, and those beside the root that only the root includes."""
    closed = {made_at(record).file for record in analysis.lists() if record.is_a("GICombiner")}
    if closed and not analysis.context.shared:
        home = os.path.join(os.path.dirname(os.path.realpath(analysis.context.root)), "")
        files = analysis.book.records.files
        closed.update(file for file in files if os.path.realpath(file.path).startswith(home))
    return closed


def _report(record: Record) -> Diagnostic:
    if record.is_a("GIOpcodeSet"):
        message = f"no rule uses the set '{record.name}'"
        return finding("unused-set", message, record, help="use it as an opcode, or remove it")
    if record.is_a("GICombinePatFrag"):
        message = f"no rule uses the PatFrag '{record.name}'"
        return finding("unused-fragment", message, record, help="use it in a match, or remove it")
    kind = "group" if record.is_a("GICombineGroup") else "rule"
    message = f"no group or combiner lists the {kind} '{record.name}'"
    return finding("unlisted-rule", message, record, help="add it to a list, or remove it")


LINT = Lint([_UNLISTED_RULE, _UNUSED_FRAGMENT, _UNUSED_SET], on_files=_unused_records)
