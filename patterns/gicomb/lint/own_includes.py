"""Finds the includes of gicomb's own files, which LLVM's build does not have."""

from collections.abc import Iterator, Sequence

from gicomb.lint.analysis import Analysis
from gicomb.lint.fixes.edits import comments_in
from gicomb.rules.language import EXTENSIONS_TD, PRELUDE_TD, is_in_gicombs_file, is_named
from gicomb.rules.read_meaning import MEANING
from gicomb.source.diagnostics import Diagnostic, Edit, Fix, Note
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Navigator, Statement


def own_includes(analysis: Analysis, release: int, has_extensions: bool) -> Iterator[Diagnostic]:
    """Reports each include, except that of Extensions.td while some rule `has_extensions`.

    That rule has a finding of its own. Outside LLVM's tree, an input that starts from the prelude
    is a draft whose rules will be moved to another file, so none of its includes is reported.
    """
    records = analysis.book.records
    is_draft = any(is_named(file, PRELUDE_TD) for file in records.files)
    if is_draft and not analysis.context.in_llvm:
        return
    for file in analysis.files.values():
        if is_in_gicombs_file(Span(file, 0, 0)):
            continue
        statements = [*{s.extent: s for s in Navigator(file, records).statements()}.values()]
        for statement in statements:
            included = statement.included
            if not included or not is_in_gicombs_file(Span(included, 0, 0)):
                continue
            name = statement.extent.text.partition('"')[2].rstrip('"')
            message = f"llvm-tblgen {release} would not find '{name}'"
            found = Diagnostic("not-upstream", message, statement.extent, severity="warning")
            if is_named(included, PRELUDE_TD):
                yield found._replace(help="include LLVM's Combine.td instead")
            elif not is_named(included, EXTENSIONS_TD):
                help = "put what 'gicomb export --to tablegen' writes for its rules in its place"
                yield found._replace(help=help)
            elif not has_extensions:
                yield _with_removal(found, statement, _dependents(statements))


def _dependents(statements: Sequence[Statement]) -> list[Statement]:
    """Gives the statements that could not be read without gicomb's files, in their order.

    They are the sets, PatFrags and classes that exported rules have left behind.
    """
    found: dict[Span, Statement] = {}
    for statement in statements:
        definitions = (each.symbol.span for each in statement.identifiers() if each.symbol)
        if any(is_in_gicombs_file(d) or any(s.contains(d) for s in found) for d in definitions):
            found.setdefault(statement.top.extent, statement.top)
    outer = [span for span in found if not any(s != span and s.contains(span) for s in found)]
    return [found[span] for span in outer]


def _is_left_over(statement: Statement) -> bool:
    """Whether a statement may be a helper of exported rules, so that nothing is lost with it.

    Vetting would not notice the loss of a rule with errors, an unused multiclass or a `GIMeaning`.
    """
    if statement.kind != "def":
        return statement.kind in ("class", "defvar")
    made = statement.records()
    return bool(made) and not any(each.is_a("GICombine") or each.is_a(MEANING) for each in made)


def _with_removal(
    found: Diagnostic, include: Statement, dependents: Sequence[Statement]
) -> Diagnostic:
    """Adds the fix that removes an include and its dependents, and keeps their comments.

    Vetting refuses the fix if a rule or a list still needs what it removes.
    """
    if kept := next((each for each in dependents if not _is_left_over(each)), None):
        return found._replace(notes=(Note("there is no fix: this still needs it", kept.head),))
    edits = [Edit(_lines(each.extent), comments_in(each.extent)) for each in (*dependents, include)]
    names = ", ".join(f"'{each.name or each.kind}'" for each in dependents)
    title = f"remove the include, and what needs it: {names}" if names else "remove the include"
    return found._replace(fix=Fix(title, tuple(edits), safe=not dependents))


def _lines(span: Span) -> Span:
    """Widens a span to whole lines, if they hold nothing else."""
    text = span.file.text
    start, end = text.rfind("\n", 0, span.start) + 1, text.find("\n", span.end) + 1
    is_alone = end and not (text[start : span.start] + text[span.end : end]).strip()
    return Span(span.file, start, end) if is_alone else span
