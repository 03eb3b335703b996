"""Refuses a rename that would change more than a name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gicomb.compare.builds import Build
from gicomb.compare.conditionals import conditionals
from gicomb.compare.differences import differences
from gicomb.compare.rehearsal import Rehearsal
from gicomb.compare.roots import Roots
from gicomb.lsp.mentions import Mention
from gicomb.lsp.operands import all_namespaces
from gicomb.lsp.search import Search
from gicomb.lsp.view import View, open_view
from gicomb.lsp.worker import Refusal
from gicomb.source.diagnostics import Edit
from gicomb.source.files import Reader, Span
from gicomb.tablegen.navigation import Symbol, tokens

_NOT_THE_SAME = "with the name '{}', the rules would not mean the same"


def require_harmless(
    search: Search, inputs: list[View], edits: list[Edit], name: str, old: Mention | Symbol
) -> None:
    """Refuses unless the name is all that changes, in every build of the edited files."""
    paths = list(dict.fromkeys(edit.span.file.path for edit in edits))
    texts, finder = search.texts, search.query.settings.finder(search.texts)
    # A root can depend on a name without spelling it, as through `!instances`.
    includers = map(finder.find, _outermost_includers(search, paths))
    roots = Roots(finder, texts.read, texts.cache, [*(each.context for each in inputs), *includers])
    rehearsal = Rehearsal(paths, search.view.context, roots, search.checkpoint)
    is_operand = isinstance(old, Mention)
    for word in [old.name] if is_operand else [old.name, name]:
        hidden = list(_hidden_uses(search, rehearsal.builds, inputs, word, is_operand))
        if hidden and is_operand:
            hidden = _not_of_other_defs(search, rehearsal.builds, hidden, edits)
        if hidden:
            raise Refusal(f"'#ifdef' hides the '{word}' at {hidden[0]}")
    renamed = {old.name: name} if isinstance(old, Symbol) and old.kind == "def" else {}
    for build, before, after in rehearsal.outcomes(edits):
        if difference := next(differences(before, after, renamed), None):
            raise Refusal(f"{_NOT_THE_SAME.format(name)}{build.label}: {difference}")
    _require_same_bindings(search, inputs, edits, rehearsal.edited(edits), name, old)


def _outermost_includers(search: Search, paths: list[str]) -> list[str]:
    """Finds the files of the workspace that seem to include some files, even behind `#ifdef`."""
    includers: dict[str, list[str]] = {}
    folders = [folder for path in paths for folder in search.folders(path)]
    for path in search.candidates(folders):
        with suppress(OSError):
            for name in re.findall(r'include\s*"(?:[^"\n]*/)?([^"\n]*)"', search.texts.read(path)):
                includers.setdefault(name, []).append(path)
    chain = list(paths)
    for path in chain:
        chain += [each for each in includers.get(os.path.basename(path), ()) if each not in chain]
    return [path for path in chain[len(paths) :] if os.path.basename(path) not in includers]


def _hidden_uses(
    search: Search, builds: list[Build], inputs: list[View], name: str, is_operand: bool
) -> Iterator[Span]:
    """Hidden text is not parsed, so it may use the old name or define the new one."""
    given = {search.texts.real(f.path) for build in builds if build.is_given for f in build.files}
    for file in {search.texts.real(f.path): f for build in builds for f in build.files}.values():
        text = file.text
        # Only a hidden `include` brings a file that no root reads with its given macros.
        is_read = search.texts.real(file.path) in given
        regions = conditionals(text).regions if is_read else (range(len(text)),)
        found = tokens.whole_words(text, name) if regions else []
        found = [at for at in found if any(at in region for region in regions)]
        views = [seen for view in inputs if found and (seen := view.of_path(file.path))]
        for at, kind in zip(found, tokens.kinds_at(text, found), strict=True):
            is_use = text.endswith(("$", "${"), 0, at) if is_operand else kind in ("word", "string")
            span = Span(file, at, at + len(name))
            if is_use and kind != "comment" and not any(_is_live(v, span) for v in views):
                yield span


def _not_of_other_defs(
    search: Search, builds: list[Build], hidden: list[Span], edits: list[Edit]
) -> list[Span]:
    """Leaves out each hidden `$name` whose `def` has no part in the rename, in any build.

    A hidden `def` that has the name of an edited one is another version of it, and so has a part.
    """
    real, edited = search.texts.real, set[str]()
    owners = {span: set[str]() for span in hidden}
    for build in builds:
        view = open_view(build.files[0].path, build.context, search.texts, search.checkpoint)
        for record, names, _ in all_namespaces(view):
            if any(
                start <= edit.span.start < end and real(file.path) == real(edit.span.file.path)
                for _, (file, start, end), _ in names
                for edit in edits
            ):
                edited.add(record.name)
        for span, found in owners.items():
            if (seen := view.of_path(span.file.path)) and _is_live(seen, span):
                found.update(record.name for record in seen.records_at(span.start))
    return [span for span, found in owners.items() if not found or found & edited]


def _is_live(view: View, span: Span) -> bool:
    statement = view.statement_at(span.start)
    return statement is not None and statement.live_text(span) == span.text


def _require_same_bindings(
    search: Search,
    inputs: list[View],
    edits: list[Edit],
    edited: Reader,
    name: str,
    old: Mention | Symbol,
) -> None:
    """Covers the text that is not lowered: rules with errors, and classes that nothing uses."""
    texts, spans = search.texts, [edit.span for edit in edits]
    before = [_meaning(view, old, old.span.start) for view in inputs]
    texts.unsaved |= {texts.real(f.path): edited(f.path) for f in {span.file for span in spans}}
    home = texts.real(old.span.file.path)
    earlier = sum(texts.real(s.file.path) == home and s.start < old.span.start for s in spans)
    moved = old.span.start + earlier * (len(name) - len(old.name))
    for view, expected in zip(inputs, before, strict=True):
        after = open_view(view.file.path, view.context, texts, search.checkpoint)
        meaning = _meaning(after, old, moved)
        if meaning.code != expected.code:
            raise Refusal(f"{_NOT_THE_SAME.format(name)}: their C++ would change")
        if meaning != expected:
            raise Refusal(f"{_NOT_THE_SAME.format(name)}: another name would be hidden or exposed")


class _Meaning(NamedTuple):
    """What a correct rename leaves the same, even in text that has errors."""

    use_count: int
    shapes: list[list[int]]
    """For each rule and PatFrag, which of its `$names` are the same."""
    code: list[list[str]]
    """The C++ of each rule and PatFrag. It is left out for an operand, whose name is in it."""


def _meaning(view: View, old: Mention | Symbol, offset: int) -> _Meaning:
    # A symbol gains or loses uses if its new name hides another, or is hidden by one.
    symbol = None if isinstance(old, Mention) else view.symbol_at(offset)
    use_count = len(view.uses(symbol).spans) if symbol else 0
    spaces, shapes = all_namespaces(view), []
    for space in spaces:
        numbers: dict[object, int] = {}
        shapes.append([numbers.setdefault(each.key, len(numbers)) for each in space.names])
    code = [] if isinstance(old, Mention) else [space.code for space in spaces]
    return _Meaning(use_count, shapes, code)
