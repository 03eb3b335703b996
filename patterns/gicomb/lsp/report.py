"""Checks one open file, and gives the result as plain data that can leave the process."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from gicomb.lint.analyse import Analysis, analyse
from gicomb.lint.incremental import Snapshot
from gicomb.lsp.open_code import explained, without
from gicomb.lsp.texts import Texts
from gicomb.lsp.worker import Checkpoint
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen.navigation import Navigator, tokens


class Turn(NamedTuple):
    """When a rule is first tried on instructions with one opcode."""

    opcode: str
    place: int
    """The rule's place among the rules for the opcode, counted from 1."""
    total: int
    after: str | None


class Standing(NamedTuple):
    """The place of a rule in a combiner, or in a group that no combiner holds."""

    list_name: str
    number: int
    turns: list[Turn]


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
    standings: dict[str, list[Standing]]
    seconds: float


def check(
    path: str,
    context: Context,
    previous: Snapshot | None,
    exhaustive: bool,
    texts: Texts,
    checkpoint: Checkpoint,
) -> Report:
    """Lints a file, in the server or in a worker. With `previous`, only the changes are checked."""
    files, start = {texts.real(path)}, time.process_time()
    left_open: dict[str, list[range]] = {}

    def read(name: str) -> str:
        real = texts.real(name)
        files.add(real)
        text = texts.read(name)
        left_open[name] = list(tokens.open_code_blocks(text)) if real in texts.unsaved else []
        return without(text, left_open[name])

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
        explained(analysis.diagnostics, left_open),
        analysis.snapshot,
        frozenset(files),
        analysis.book is not None and analysis.book.records.skipped_proof,
        frozenset(_computed(analysis) if whole else ()),
        _standings(analysis) if whole else {},
        time.process_time() - start,
    )


def _computed(analysis: Analysis) -> Iterator[str]:
    for file in analysis.files.values():
        assert analysis.book
        yield from Navigator(file, analysis.book.records).computed_names()


def _standings(analysis: Analysis) -> dict[str, list[Standing]]:
    standings: dict[str, list[Standing]] = {}
    for group in analysis.lists():
        turns: dict[str, list[Turn]] = {}
        for opcode, candidates in analysis.ordered(group).items():
            names = list(dict.fromkeys(candidate.rule.name for candidate in candidates))
            for place, (name, after) in enumerate(zip(names, [None, *names], strict=False), 1):
                turns.setdefault(name, []).append(Turn(opcode, place, len(names), after))
        for number, rule in enumerate(analysis.listed(group)):
            standing = Standing(group.name, number, turns.get(rule.name, []))
            standings.setdefault(rule.name, []).append(standing)
    return standings
