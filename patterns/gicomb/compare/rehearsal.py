"""Makes edits in memory, and finds what they change in every build of the edited files."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache as memoised
from typing import NamedTuple

from gicomb.compare.behaviour import Behaviour, behaviour_of
from gicomb.compare.builds import Build, Unverifiable, builds_of
from gicomb.compare.roots import Roots
from gicomb.project.context import Context
from gicomb.rules.load import open_book
from gicomb.source.diagnostics import Edit, InputError
from gicomb.source.files import Reader


class Outcome(NamedTuple):
    build: Build
    old: Behaviour
    new: Behaviour


class Rehearsal:
    """Tries edits of the files at some paths. `own` is the context that the user works in.

    Raises `Unverifiable` if those files have too many builds.
    """

    def __init__(
        self,
        paths: Collection[str],
        own: Context,
        roots: Roots,
        checkpoint: Callable[[], None],
        *,
        exhaustive: bool = True,
    ) -> None:
        self._reader, self._cache, self._checkpoint = roots.reader, roots.cache, checkpoint
        self._exhaustive, self._real = exhaustive, memoised(os.path.realpath)
        real, contexts = {*map(self._real, paths)}, roots.of(paths, own)
        self.builds = builds_of(real, contexts, roots.reader, roots.cache, checkpoint)
        self._old: dict[Context, Behaviour] = {}

    def edited(self, edits: Iterable[Edit]) -> Reader:
        """Gives a reader that sees the files with some edits made, none of which overlap."""
        return edited_reader(edits, self._reader, self._real)

    def outcomes(self, edits: Iterable[Edit]) -> Iterator[Outcome]:
        """Raises `Unverifiable` on reaching a build whose text cannot be read in full."""
        edited = self.edited(edits)
        for build in self.builds:
            if build.context not in self._old:
                self._old[build.context] = self._behaviour(build, self._reader)
            yield Outcome(build, self._old[build.context], self._behaviour(build, edited))

    def _behaviour(self, build: Build, reader: Reader) -> Behaviour:
        try:
            book = open_book(
                build.context,
                reader=reader,
                cache=self._cache,
                exhaustive=self._exhaustive,
                checkpoint=self._checkpoint,
            )
        except InputError as error:
            why = error.diagnostics[0].message
            raise Unverifiable(f"the rules cannot be read{build.label}: {why}") from None
        return behaviour_of(book, build.context.order, self._checkpoint)


def edited_reader(
    edits: Iterable[Edit], reader: Reader, real: Callable[[str], str] = os.path.realpath
) -> Reader:
    by_file: dict[str, list[Edit]] = {}
    for edit in sorted(edits, key=lambda edit: edit.span.start):
        by_file.setdefault(real(edit.span.file.path), []).append(edit)
    texts = {path: _applied(each) for path, each in by_file.items()}
    return lambda path: texts.get(real(path)) or reader(path)


def _applied(edits: list[Edit]) -> str:
    text, parts, done = edits[0].span.file.text, [], 0
    for (_, start, end), replacement in edits:
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])
