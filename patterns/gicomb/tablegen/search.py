"""Where names may be defined in one text, by search alone.

Words in comments and code are found too, and `index` then tells them apart. Each pattern only
looks ahead of its keyword, so that a comment that ends in `def` hides no `def` after it.
"""

import re
from functools import cached_property

_WHOLE = r"(?:\s++|var\s+|type\s+|set\s[^=;]{0,200}>\s*)"
_ORDINARY_NAME = re.compile(rf"def(?={_WHOLE}(?!int_)(\w++)(?!\s*#))", re.ASCII)
_NAME_OR_STEM = re.compile(rf'def(?={_WHOLE}(\w++)(?!\s*#)|m?\s+"?(\w+))', re.ASCII)
_CLASS = re.compile(r"class(?=\s*(/|\b\w+))", re.ASCII)


def is_ordinary(name: str) -> bool:
    """Half of all names are those of intrinsics, which few rules use, so they are listed late."""
    return not name.startswith("int_")


class Search:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def ordinary_names(self) -> frozenset[str]:
        """Enough to rule a text out, for a third of the cost of `names`."""
        return frozenset(_ORDINARY_NAME.findall(self._text))

    @cached_property
    def _offsets(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        names: dict[str, list[int]] = {}
        stems: dict[str, list[int]] = {}
        for found in _NAME_OR_STEM.finditer(self._text):
            name, stem = found.groups()
            (names if name else stems).setdefault(name or stem, []).append(found.start())
        return names, stems

    @property
    def names(self) -> dict[str, list[int]]:
        """The offsets of the keywords before each global name that is written out whole."""
        return self._offsets[0]

    @cached_property
    def _stem_lengths(self) -> dict[str, set[int]]:
        lengths: dict[str, set[int]] = {}
        for stem in self._offsets[1]:
            lengths.setdefault(stem[0], set()).add(len(stem))
        return lengths

    def stems_of(self, name: str) -> list[int]:
        """The offset of each `defm` or pasted `def` whose name starts as `name` does."""
        stems, found = self._offsets[1], []
        for length in self._stem_lengths.get(name[:1], ()):
            found += stems.get(name[:length], []) if length <= len(name) else []
        return sorted(found)

    def name_at(self, offset: int) -> tuple[str | None, str | None]:
        """The whole name, or else the stem, of the statement at an offset."""
        found = _NAME_OR_STEM.match(self._text, offset)
        return (found[1], found[2]) if found else (None, None)

    @cached_property
    def classes(self) -> dict[str, list[int]]:
        """The same for classes and multiclasses. Those with a comment first are under `/`."""
        offsets: dict[str, list[int]] = {}
        for found in _CLASS.finditer(self._text):
            offsets.setdefault(found[1], []).append(found.start())
        return offsets
