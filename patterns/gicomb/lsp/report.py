"""Checks one open file, and gives the result as plain data that can leave the process."""

from collections.abc import Iterator
from typing import NamedTuple

from gicomb.lint.analyse import analyse
from gicomb.lint.analysis import Analysis
from gicomb.lint.incremental import Snapshot
from gicomb.lsp.inputs import Texts
from gicomb.lsp.worker import Checkpoint
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Navigator, tokens

_MOST_OPCODES = 8
Standings = dict[str, list[str]]
"""For each rule, a paragraph of Markdown on its place in each combiner or outermost group."""


class Report(NamedTuple):
    diagnostics: list[Diagnostic]
    snapshot: Snapshot | None
    """What the next check needs in order to look only at the changes."""
    files: frozenset[str]
    """The real paths that were read or sought. A change to any other changes nothing."""
    unproved: bool
    """Whether a name was called unknown without proof."""
    computed: frozenset[str]
    """The file's words that name records which TableGen makes by pasting."""
    standings: Standings


def check(
    path: str,
    context: Context,
    previous: Snapshot | None,
    exhaustive: bool,
    texts: Texts,
    checkpoint: Checkpoint,
) -> Report:
    """Lints a file, in the server or in a worker. With `previous`, only the changes are checked."""
    files = {texts.real(path)}
    left_open: dict[str, list[range]] = {}

    def read(name: str) -> str:
        real = texts.real(name)
        files.add(real)
        text = texts.read(name)
        left_open[name] = list(tokens.open_code_blocks(text)) if real in texts.unsaved else []
        # A `[{` with no `}]` may legally run on to the end of a later rule's C++, and hide the
        # rules between. In unsaved text that is surely a slip, so it is made a syntax error.
        for block in left_open[name]:
            text = f"{text[: block.start]}[?{text[block.start + 2 :]}"
        return text

    analysis = analyse(
        [path],
        context,
        reader=read,
        cache=texts.cache,
        exhaustive=exhaustive,
        checkpoint=checkpoint,
        previous=previous,
    )
    whole = analysis.complete
    return Report(
        list(dict.fromkeys(_explained(each, left_open) for each in analysis.diagnostics)),
        analysis.snapshot,
        frozenset(files),
        analysis.book.records.skipped_proof,
        frozenset(_computed(analysis) if whole else ()),
        _standings(analysis) if whole else {},
    )


def _explained(error: Diagnostic, left_open: dict[str, list[range]]) -> Diagnostic:
    """Replaces a syntax error in a code block that was left open by its cause."""
    if error.code == "syntax" and (span := error.span):
        for block in left_open.get(span.file.path, ()):
            if span.start in block:
                opening = Span(span.file, block.start, block.start + 2)
                return Diagnostic("syntax", "this '[{' is never closed", opening)
    return error


def _computed(analysis: Analysis) -> Iterator[str]:
    for file in analysis.files.values():
        yield from Navigator(file, analysis.book.records).computed_names()


def _standings(analysis: Analysis) -> Standings:
    standings: Standings = {}
    for group in analysis.lists():
        turns: dict[str, list[str]] = {}
        for opcode, candidates in analysis.ordered(group).items():
            names = list(dict.fromkeys(candidate.rule.name for candidate in candidates))
            for index, name in enumerate(names):
                turn = f"- on `{opcode}` it is tried {_ordinal(index + 1)} of {len(names)}"
                after = f", after `{names[index - 1]}`" if index else ""
                turns.setdefault(name, []).append(turn + after)
        for number, rule in enumerate(analysis.listed(group)):
            own = turns.get(rule.name, [])
            lines = [f"**Rule {number}** of `{group.name}`", *own[:_MOST_OPCODES]]
            if len(own) > _MOST_OPCODES:
                lines.append(f"- and on {len(own) - _MOST_OPCODES} more")
            standings.setdefault(rule.name, []).append("\n".join(lines))
    return standings


def _ordinal(number: int) -> str:
    teen = number % 100 in (11, 12, 13)
    return f"{number}{'th' if teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
