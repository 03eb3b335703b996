"""Finds where names may be defined in a text, by search alone.

Words in comments and code are found too, and `index` then tells them apart. Each pattern only
looks ahead of its keyword, so that a comment that ends in `def` hides no `def` after it.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from gicomb.tablegen.syntax.tokens import WORD

_KEYWORD_END = r"(?:\s++|var\s+|type\s+|set\s[^=;]{0,200}>\s*)"
"""What lies between the `def` of `def`, `defvar`, `deftype` or `defset`, and the name."""
_ORDINARY_NAME = re.compile(rf"def(?={_KEYWORD_END}(?!int_)({WORD})(?!\s*#))", re.ASCII)
_NAME = re.compile(rf"def(?={_KEYWORD_END}({WORD})(?!\s*#))", re.ASCII)
_STEM = re.compile(r'def(?=(?:m\s++"?|\s++(?:"|(?=\w++\s*#)))(\w+))', re.ASCII)
_PLAIN_DEF = rf"(?a)def\s++{WORD}\s*+:"
_CLASS = re.compile(rf"class(?=\s*(/|\b{WORD}))", re.ASCII)


def is_ordinary(name: str) -> bool:
    """Whether a name is not an intrinsic's. Half of all names are, and few rules use them."""
    return not name.startswith("int_")


class Search:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def ordinary_names(self) -> frozenset[str]:
        """The keys of `names`, less those of intrinsics. They cost a third as much to find."""
        return frozenset(_ORDINARY_NAME.findall(self.text))

    @cached_property
    def names(self) -> dict[str, list[int]]:
        """The offsets of the keywords before each global name that is written out whole."""
        return self._offsets(_NAME)

    @cached_property
    def stems(self) -> list[tuple[str, int]]:
        """The word that starts the name of each `defm` or pasted `def`, and its offset."""
        return [(found[1], found.start()) for found in _STEM.finditer(self.text)]

    def name_at(self, offset: int) -> tuple[str | None, str | None]:
        """Gives the whole name and the stem of the statement at an offset, where it has them."""
        name, stem = _NAME.match(self.text, offset), _STEM.match(self.text, offset)
        return name[1] if name else None, stem[1] if stem else None

    def is_plain_def(self, offset: int) -> bool:
        """Whether a `def` starts at an offset, and has only a word before its parents."""
        return re.compile(_PLAIN_DEF).match(self.text, offset) is not None

    @cached_property
    def class_names(self) -> frozenset[str]:
        return frozenset(_CLASS.findall(self.text))

    @cached_property
    def classes(self) -> dict[str, list[int]]:
        """The offsets of `class` by the name after it, or by `/` if a comment hides the name."""
        return self._offsets(_CLASS)

    def _offsets(self, pattern: re.Pattern[str]) -> dict[str, list[int]]:
        offsets: dict[str, list[int]] = {}
        for found in pattern.finditer(self.text):
            offsets.setdefault(found[1], []).append(found.start())
        return offsets


_Stems = dict[str, list[tuple[Search, int]]]


class Merged:
    """The searches of several texts, so that a name is sought in all of them at once."""

    def __init__(self, searches: Sequence[Search]) -> None:
        self._searches = searches

    @cached_property
    def ordinary(self) -> dict[str, tuple[Search, ...]]:
        return _homes({search: search.ordinary_names for search in self._searches})

    @cached_property
    def classes(self) -> dict[str, tuple[Search, ...]]:
        return _homes({search: search.class_names for search in self._searches})

    @cached_property
    def stems(self) -> dict[str, dict[int, _Stems]]:
        """The places of each stem, grouped by its first character and then by its length."""
        found: dict[str, dict[int, _Stems]] = {}
        for search in self._searches:
            for stem, offset in search.stems:
                alike = found.setdefault(stem[0], {}).setdefault(len(stem), {})
                alike.setdefault(stem, []).append((search, offset))
        return found


def _homes(names_in: dict[Search, frozenset[str]]) -> dict[str, tuple[Search, ...]]:
    """Maps each name to the texts that have it. Only names in several texts cost a Python loop."""
    found: dict[str, tuple[Search, ...]] = {}
    for search, names in names_in.items():
        again = {name: (*found[name], search) for name in found.keys() & names}
        found.update(dict.fromkeys(names, (search,)))
        found.update(again)
    return found
