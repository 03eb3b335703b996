"""Finds the includes of gicomb's own files, which LLVM's build does not have."""

from collections.abc import Iterator, Sequence

from gicomb.lint.analysis import Analysis
from gicomb.lint.fixes.edits import comments_in
from gicomb.rules.language import is_in_gicombs_file
from gicomb.source.diagnostics import Diagnostic, Edit, Fix
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import Navigator, Statement

_PRELUDE, _EXTENSIONS = "gicomb/Prelude.td", "gicomb/Extensions.td"


def own_includes(analysis: Analysis, release: int, has_extensions: bool) -> Iterator[Diagnostic]:
    """While a rule `has_extensions`, its own finding says all that their include could.

    An input that starts from the prelude is a draft, whose rules will be moved to another file.
    """
    records = analysis.book.records
    is_draft = any(_is_named(file, _PRELUDE) for file in records.files)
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
            if _is_named(included, _PRELUDE):
                yield found._replace(help="include LLVM's Combine.td instead")
            elif not _is_named(included, _EXTENSIONS):
                help = "put what 'gicomb export --to tablegen' writes for its rules in its place"
                yield found._replace(help=help)
            elif not has_extensions:
                yield found._replace(fix=_removal(statement, _dependents(statements)))


def _is_named(file: SourceFile, name: str) -> bool:
    return file.path.replace("\\", "/").endswith(name)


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


def _removal(include: Statement, dependents: Sequence[Statement]) -> Fix:
    """Comments stay. Vetting refuses the fix if a rule or a list still needs what it removes."""
    edits = []
    for statement in (*dependents, include):
        file, start, end = statement.extent
        is_whole_line = file.position(start)[1] == 1 and file.text.startswith("\n", end)
        edits.append(Edit(Span(file, start, end + is_whole_line), comments_in(statement.extent)))
    names = ", ".join(f"'{each.name or each.kind}'" for each in dependents)
    title = f"remove the include, and what needs it: {names}" if names else "remove the include"
    return Fix(title, tuple(edits), safe=not dependents)
