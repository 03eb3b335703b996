"""Joins the text searches of all files, to say where in the input a name may be defined.

A *stem* is the literal text that starts a computed name, such as `ADD` in `def ADD#size`.
"""

from collections.abc import Iterable, Iterator

from gicomb.tablegen.syntax.cache import ParseCache
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.search import Merged, Search, is_ordinary
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.syntax.tokens import follows_slashes

Place = tuple[Unit, int]
"""The offset of a keyword, which may turn out to be in a comment or in code."""

_SMALL = 32 << 10
"""The stems of a file up to this length are always tried, which costs next to nothing."""
_LIKELY_STEM = 6
"""Files that have this many of a name's first characters are tried before the others."""
_SEARCHES = 8
"""After this many searches for one word, it costs less to index every file."""


class NameIndex:
    def __init__(self, statements: Statements, cache: ParseCache) -> None:
        self._statements = statements
        self._units: dict[Search, list[Unit]] = {}
        for unit in statements.units:
            self._units.setdefault(unit.index.search, []).append(unit)
        watched: list[Search] = []
        small: list[Search] = []
        large: list[Search] = []
        for search, (unit, *_) in self._units.items():
            others = small if len(unit.file.text) <= _SMALL else large
            (watched if unit.is_watched else others).append(search)
        # Watched files are those that an editor changes, so they are kept apart from the others.
        self._near = Merged(watched), cache.merged(tuple(small))
        self._large = cache.merged(tuple(large))
        self._all = (*self._near, self._large)
        self._far = {search: Merged([search]) for search in large}
        self._searches = 0
        self._unsettled: dict[tuple[Merged, str], list[Place]] = {}
        """The places of each stem that has been sought, less some that are `settled`."""
        self.settled: set[Place] = set()
        """The places of stems that can make no more records. Searches leave them out."""

    def names(self, ordinary_only: bool) -> Iterator[str]:
        for search in self._units:
            yield from search.ordinary_names if ordinary_only else search.names

    def class_names(self) -> Iterator[str]:
        return (name for search in self._units for name in search.class_names)

    def whole(self, name: str) -> list[Place]:
        """Finds the keywords that are followed by a global name, written whole."""
        searches: list[Search] = []
        if is_ordinary(name):
            for group in self._all:
                searches += group.ordinary.get(name, ())
        else:
            searches += self._having(name, self._units)
        return [
            (unit, offset)
            for search in searches
            for offset in search.names.get(name, ())
            for unit in self._units[search]
        ]

    def written(self, name: str) -> list[Site]:
        """Gives the statements that have `name`, whole, after their keyword."""
        starting_at = self._statements.starting_at
        return [site for place in self.whole(name) if (site := starting_at(*place))]

    def classes(self, key: str) -> list[Place]:
        return [
            (unit, offset)
            for group in self._all
            for search in group.classes.get(key, ())
            for offset in search.classes[key]
            if not follows_slashes(search.text, offset)
            for unit in self._units[search]
        ]

    def near_stems(self, name: str, homes: Iterable[Site]) -> list[Place]:
        """Finds the stems of a name in files that are small or watched, and in those of `homes`."""
        groups = [*self._near]
        for site in homes:
            if group := self._far.get(site.unit.index.search):
                groups.append(group)
        return self._stems(name, groups)

    def far_stems(self, name: str) -> Iterator[list[Place]]:
        """Finds the stems of a name in each large file that may well make it, and then in all."""
        if self._searches < _SEARCHES:
            # A target's own files, which are the likeliest, come after those that they build on.
            for search in self._having(name[:_LIKELY_STEM], reversed(self._far)):
                yield self._stems(name, [self._far[search]])
        yield self._stems(name, [self._large])

    def _stems(self, name: str, groups: Iterable[Merged]) -> list[Place]:
        found = []
        for group in groups:
            for length, stems in group.stems.get(name[:1], {}).items():
                if (stem := name[:length]) not in stems:
                    continue
                places = self._unsettled.get((group, stem))
                if places is None:
                    places = [(u, at) for search, at in stems[stem] for u in self._units[search]]
                places = self._unsettled[group, stem] = [p for p in places if p not in self.settled]
                found += places
        return sorted(found, key=lambda place: place[0].position(place[1])) if found else found

    def _having(self, word: str, searches: Iterable[Search]) -> Iterator[Search]:
        """Keeps the texts that have a word; or all of them, once filtering no longer pays."""
        self._searches += 1
        return (each for each in searches if self._searches > _SEARCHES or word in each.text)
