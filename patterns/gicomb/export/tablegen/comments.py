"""Finds what the author wrote above a def, and fits it into 80 columns."""

import re
from textwrap import wrap

from gicomb.codegen.environment import comment
from gicomb.export.tablegen.dags import WIDTH
from gicomb.rules.patterns import PatFragPattern
from gicomb.rules.rule import Rule
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.values import Record

_STATEMENT = re.compile(r"\s*(class|multiclass|def|defm|defvar)\b")
_LET = re.compile(r"\s*let\b.*\bin\s*\{?\s*")
_RULER = re.compile(r"[=*-]{3}")


def comment_of(rule: Rule) -> list[str]:
    """A rule that has no comment, and whose root is a PatFrag of its file, has the PatFrag's."""
    lines, root = leading_comment(rule.record, rule.root.span), rule.root
    if not lines and isinstance(root, PatFragPattern):
        record = root.fragment.record
        return leading_comment(record) if record.span.file is rule.record.span.file else []
    return lines


def leading_comment(record: Record, patterns: Span | None = None) -> list[str]:
    """Gives the comments above a def and the `defm` and `foreach` statements that made it.

    With none, it is that of the multiclass, or of the class in which the `patterns` are written.
    """
    spans = [*(note.span for note in reversed(record.origin) if note.span), record.extent]
    starts = dict.fromkeys((span.file, span.line) for span in spans)
    lines = [line for start in starts for line in _above(*start)]
    if not lines and record.defm_spans:
        lines = _of_enclosing(record.extent, "multiclass", nearest=False)
    if not lines and patterns and not record.extent.contains(patterns):
        lines = _of_enclosing(patterns, "class", nearest=True)
    return as_comment(lines)


def as_comment(lines: list[str], width: int = WIDTH) -> list[str]:
    """Breaks the lines that are too long, and joins what is left over to its sentence."""
    fitted: list[str] = []
    runs_on = False
    for line in lines:
        if runs_on and line[:1].strip():
            line = f"{fitted.pop()} {line}"
        indent = " " * (len(line) - len(line.lstrip()))
        parts = wrap(
            line,
            width - len("// "),
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        fitted += parts or [""]
        runs_on = len(parts) > 1 and not line.endswith((".", ":"))
    return [f"// {comment(line)}".rstrip() for line in fitted]


def _of_enclosing(span: Span, keyword: str, nearest: bool) -> list[str]:
    for line in range(span.line, 0, -1):
        found = _STATEMENT.match(span.file.line_text(line))
        if found and (nearest or found[1] == keyword):
            return _above(span.file, line) if found[1] == keyword else []
    return []


def _above(file: SourceFile, line: int) -> list[str]:
    lines: list[str] = []
    line -= 1
    while line and _LET.fullmatch(file.line_text(line)):
        line -= 1
    if line and file.line_text(line).rstrip().endswith("*/"):
        text = file.text[: file.line_starts[line]].rstrip()
        start = text.rfind("/*")
        if start >= 0 and not text[text.rfind("\n", 0, start) + 1 : start].strip():
            block = text[start + 2 : -2].strip("*\n ").split("\n")
            return [re.sub(r"^\s*\*? ?", "", each).rstrip() for each in block]
    while line and (found := re.fullmatch(r"\s*//+ ?(.*)", file.line_text(line))):
        if _RULER.match(found[1]):
            break
        lines.insert(0, found[1].rstrip())
        line -= 1
    return lines
