"""Finds the roots whose rules an edit of some files may change."""

import os
import re
from collections.abc import Collection, Iterable
from functools import cache as memoised

from gicomb.compare.conditionals import conditionals
from gicomb.project.context import Context
from gicomb.project.finder import ContextFinder
from gicomb.source.files import Reader
from gicomb.tablegen.navigation import included_files
from gicomb.tablegen.records import ParseCache


class Roots:
    """Knows the roots that a finder does, and those in `known`. It reads each of them once."""

    def __init__(
        self,
        finder: ContextFinder,
        reader: Reader,
        cache: ParseCache,
        known: Iterable[Context] = (),
    ) -> None:
        self.reader, self.cache = reader, cache
        self._finder, self._known = finder, list(known)
        self._real, self._reach = memoised(os.path.realpath), memoised(self._find_reach)

    def of(self, paths: Collection[str], own: Context) -> list[Context]:
        """Gives `own`, and then each other root that may include one of the files."""
        real = {*map(self._real, paths)}
        found = [root for path in paths for root in self._finder.possible_roots(path)]
        roots: dict[object, Context] = {}
        for root in own, *self._known, *found:
            if root is own or (reach := self._reach(root)) is None or reach & real:
                folders = tuple(map(self._real, root.include_dirs))
                roots.setdefault((self._real(root.root), root.root_text, folders), root)
        return list(roots.values())

    def _find_reach(self, root: Context) -> set[str] | None:
        """Gives the real paths that a root reads, or None if that may depend on its macros."""
        reader = root.reading(self.reader)
        files = included_files(root.root, root.include_dirs, root.defines, reader, self.cache)
        for text in (file.text for file in files):
            for region in conditionals(text).regions:
                if re.compile(r'\binclude\s*"').search(text, region.start, region.stop):
                    return None
        return {self._real(file.path) for file in files}
