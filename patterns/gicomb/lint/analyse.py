"""Checks some files in their context: reads what they define, and lints it."""

from collections.abc import Callable, Iterator, Sequence

from gicomb.lint.analysis import Analysis, reporting
from gicomb.lint.incremental import Change, Snapshot, StatementText, statements_of
from gicomb.lint.registry import lints
from gicomb.lint.rule_set import rule_sets
from gicomb.lint.suppress import Suppressions, places_of
from gicomb.project.context import Context
from gicomb.rules.load import file_named, open_book
from gicomb.rules.read_meaning import MEANING, read_meanings
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, Diagnostics, InputError
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.navigation import Navigator, Statement
from gicomb.tablegen.records import ParseCache
from gicomb.tablegen.values import Record

_RULE_CLASSES = ("GICombineRule", "GICombineGroup", "GICombinePatFrag", "GICombiner")

_Checked = dict[SourceFile, dict[StatementText, Statement]]
"""The files that are being checked, with their statements."""


def analyse(
    paths: Sequence[str],
    context: Context,
    *,
    reader: Reader = read_text,
    cache: ParseCache | None = None,
    exhaustive: bool = True,
    checkpoint: Callable[[], None] | None = None,
    previous: Snapshot | None = None,
) -> Analysis:
    """Gives the findings in `paths`, and the errors in other files that those reach.

    With the `snapshot` of an earlier version, it checks only what has changed, and leaves out the
    lints that compare rules. `checkpoint` is called often, and may raise to cancel the work.
    """
    checkpoint = checkpoint or (lambda: None)
    try:
        book = open_book(
            context, reader=reader, cache=cache, exhaustive=exhaustive, checkpoint=checkpoint
        )
    except InputError as error:
        empty = open_book(Context(context.root, root_text=""))
        failed = Analysis(context, empty, checkpoint)
        failed.diagnostics = list(error.diagnostics)
        return failed

    analysis, records = Analysis(context, book, checkpoint), book.records
    analysis.files = {path: file for path in paths if (file := file_named(path, records.files))}
    checked = {file: statements_of(records, file) for file in analysis.files.values()}
    statements = {file: list(found) for file, found in checked.items()}
    unreached = _unreached(book, set(checked))
    for file in checked:
        with reporting(book):
            records.check_syntax(file)

    findings = Diagnostics()
    if previous and previous.fits(records.files, checked):
        analysis.complete = False
        kept = _check_change(analysis, Change(previous, records.files, statements), checked)
        findings.extend(d for d in book.diagnostics if d not in unreached)
        findings.extend(kept)
    else:
        _check_all(analysis, checked)
        findings.extend(d for d in book.diagnostics if d not in unreached)
        # From here on, rules are read that the checked files do not reach.
        book.diagnostics.extend(_compare_rules(analysis))
        findings.extend(d for d in book.diagnostics if d.span and d.span.file in checked)

    # A combiner is at fault for listing a rule twice, even if the listings are in other files.
    repeats = {d for d in findings if d.code == "listed-twice"}
    elsewhere = {span.file for d in repeats for span in places_of(d)} - checked.keys()
    suppressions = Suppressions(
        statements | {file: list(statements_of(records, file)) for file in elsewhere}
    )
    off = {e.name for lint in lints() for e in lint.entries if e.by_default == "off"}
    read = [(file.path, file.checksum) for file in records.files]
    analysis.snapshot = Snapshot(read, statements, list(findings))
    findings.extend(suppressions.faults)
    analysis.diagnostics = [
        _with_root_help(d)
        for d in findings.in_source_order()
        if d.severity == "error"
        or (
            d.span
            and (d.span.file in checked or d in repeats)
            and context.selection.wants(d.code, optional=d.optional or d.code in off)
            and not suppressions.covers(d)
        )
    ]
    return analysis


def _with_root_help(found: Diagnostic) -> Diagnostic:
    """A file that lacks the classes of rules is most likely one whose root was not found."""
    if found.code == "unknown-name" and found.span and found.span.text in _RULE_CLASSES:
        help = (
            "include LLVM's Combine.td or gicomb/Prelude.td first; "
            "if another file does that and includes this one, list it in 'roots' in gicomb.toml"
        )
        return found._replace(help=help, fix=None)
    return found


def _check_all(analysis: Analysis, checked: _Checked) -> None:
    """Every statement of a file of rules is run, since a misspelt class hides a rule."""
    with_rules = {record.extent.file for record in analysis.defined}
    for file, found in checked.items():
        if file in with_rules or "GICombin" in file.text:
            for statement in found.values():
                _run(analysis, statement)
    for record in analysis.reached(analysis.defined):
        _check_record(analysis, record)
    if any(MEANING in file.text for file in checked):
        with reporting(analysis.book):
            read_meanings(analysis.book)


def _check_change(analysis: Analysis, change: Change, checked: _Checked) -> Iterator[Diagnostic]:
    """Checks the new statements and those that depend on them. Gives the old findings to keep."""
    pending = list(change.affected())
    done, names = set(), set[str]()
    for file, text in pending:
        if (file, text) in done:
            continue
        done.add((file, text))
        statement = checked[file][text]
        made = _run(analysis, statement)
        for record in made:
            _check_record(analysis, record)
        names.update(record.name for record in made)
        # A list depends only on the names of its members.
        if statement.kind != "def" or not all(record.is_a("GICombine") for record in made):
            pending += change.users([text.name])
    return change.kept(done, names)


def _run(analysis: Analysis, statement: Statement) -> list[Record]:
    analysis.checkpoint()
    with reporting(analysis.book):
        return statement.records()
    return []


def _check_record(analysis: Analysis, record: Record) -> None:
    book, selection = analysis.book, analysis.context.selection
    # The others always run, since they may also report codes that are the compiler's.
    active = (lint for lint in lints() if not lint.is_off_by_default or lint.is_wanted(selection))
    if record.is_a("GICombinePatFrag"):
        if fragment := book.fragment(record):
            for lint in active:
                book.diagnostics.extend(lint.on_fragment(fragment) if lint.on_fragment else ())
    elif record.is_a("GICombineRule"):
        if rule := analysis.rule(record):
            candidates = analysis.candidates(rule)
            for lint in active:
                book.diagnostics.extend(lint.on_rule(rule, candidates) if lint.on_rule else ())
    elif record.is_a(MEANING):
        with reporting(book):
            read_meanings(book)
    elif record.is_a("GICombiner") and analysis.complete:
        book.combiner(record)
    else:
        analysis.members(record)


def _compare_rules(analysis: Analysis) -> Iterator[Diagnostic]:
    """Runs the lints that need all the rules. A finding in several lists is given for the first."""
    wanted = [lint for lint in lints() if lint.is_wanted(analysis.context.selection)]
    yield from (d for lint in wanted if lint.on_files for d in lint.on_files(analysis))
    reported = set[object]()
    for rule_set in rule_sets(analysis):
        found = [d for lint in wanted if lint.on_rule_set for d in lint.on_rule_set(rule_set)]
        keys = [(d.code, d.rule, d.span, d.optional) for d in found]
        yield from (d for d, key in zip(found, keys, strict=True) if key not in reported)
        reported.update(keys)


def _unreached(book: RuleBook, files: set[SourceFile]) -> set[Diagnostic]:
    """Gives the errors of loading that are elsewhere in the input and spoil nothing in `files`."""
    errors = [d for d in book.diagnostics if d.span and d.span.file not in files]
    reached = {each for file in files for each in Navigator(file, book.records).includes()}

    def is_reached(error: Diagnostic) -> bool:
        assert error.span
        file, start, _ = error.span
        if file in reached:
            return True
        names = (s.name for s in statements_of(book.records, file) if s.start <= start <= s.end)
        return any(name and name in each.text for name in names for each in files)

    return {error for error in errors if not is_reached(error)}
