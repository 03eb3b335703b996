"""Finds what the author wrote above a def, and fits it into 80 columns."""

import re
from textwrap import wrap

from gicomb.export.tablegen.dags import WIDTH
from gicomb.rules.patterns import PatFragPattern
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import IGNORE_COMMENT
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import tokens
from gicomb.tablegen.values import Record

_STATEMENT = re.compile(r"\s*(class|multiclass|def|defm|defvar)\b")
_LET = re.compile(r"\s*let\b.*\bin\s*\{?\s*")
_RULER = re.compile(r"[=*-]{3}")


def comment_of(rule: Rule) -> list[str]:
    """Gives the comment above a rule, and then those within it, which have lost their places.

    A rule that has none above, and whose root is a PatFrag of its file, has the PatFrag's.
    """
    lines, root = leading_comment(rule.record, rule.root.span), rule.root
    if not lines and isinstance(root, PatFragPattern):
        record = root.fragment.record
        lines = leading_comment(record) if record.span.file is rule.record.span.file else []
    return [*lines, *as_comment(_within(rule.record.extent))]


def _within(span: Span) -> list[str]:
    """Gives the comments inside a def, and the one that follows it on its last line."""
    text = span.file.text
    after = re.compile(r"[ \t]*//.*").match(text, span.end)
    found = tokens.tokenize(text, span.start, after.end() if after else span.end)
    return [line for each in found if each.kind == "comment" for line in _words_of(each.text)]


def _words_of(comment: str) -> list[str]:
    """Gives the lines of a comment, less what is meant for gicomb's lints."""
    if comment.startswith("//"):
        kept = re.sub(f"{IGNORE_COMMENT}.*", "", comment)
        return [re.sub("^/+ ?", "", kept).rstrip()] if kept.strip("/") or kept == comment else []
    block = comment.rstrip()[2:-2].strip("*\n ").split("\n")
    return [re.sub(r"^\s*\*? ?", "", each).rstrip() for each in block]


def leading_comment(record: Record, patterns: Span | None = None) -> list[str]:
    """Gives the comments above a def and the `defm` and `foreach` statements that made it.

    With none, it is that of a def just above which this one uses, of the multiclass, or of the
    class in which the `patterns` are written.
    """
    spans = [*(note.span for note in reversed(record.origin) if note.span), record.extent]
    starts = dict.fromkeys((span.file, span.line) for span in spans)
    lines = [line for start in starts for line in _above(*start)]
    if not lines and patterns:
        lines = _above_helpers(record.extent)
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
    return [f"// {line}".rstrip() for line in fitted]


def _above_helpers(span: Span) -> list[str]:
    """A comment may head a paragraph that starts with the rule's PatFrag or set of opcodes."""
    words = set(re.findall(r"\w+", span.text))
    for line in range(span.line - 1, 0, -1):
        text = span.file.line_text(line)
        found = re.match(r"\s*def\s+(\w+)\s*:\s*(?!\s|GICombineRule)", text)
        is_helper = found and found[1] in words
        if not text.strip() or (_STATEMENT.match(text) and not is_helper):
            break
        if is_helper and (lines := _above(span.file, line)):
            return lines
    return []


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
            return _words_of(text[start:])
    while line and (found := re.fullmatch(r"\s*//+ ?(.*)", file.line_text(line))):
        if _RULER.match(found[1]):
            break
        lines[:0] = _words_of(found[0].strip())
        line -= 1
    return lines
