"""The one list of all codes. Its text is in `codes/`, and is read when it is first needed."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from gicomb.source.diagnostics import Severity
from gicomb.source.spelling import closest

_GROUPS = ("tablegen", "rules", "lints", "commands")


class Entry(NamedTuple):
    name: str
    """What `Diagnostic.code` holds."""
    id: str
    severity: Severity
    summary: str
    details: str
    bad: str
    """An example that has the finding."""
    good: str
    """The same, put right."""
    language: str = "tablegen"
    """TableGen examples follow includes of LLVM's `Combine.td` and of `Extensions.td`."""

    @property
    def explanation(self) -> str:
        """As Markdown."""
        bad, good = (f"```{self.language}\n{text}```" for text in (self.bad, self.good))
        return f"{self.details}\nFor example:\n\n{bad}\n\nInstead:\n\n{good}\n"


class _Catalogue(Mapping[str, Entry]):
    @cached_property
    def _entries(self) -> dict[str, Entry]:
        import tomllib

        entries: dict[str, Entry] = {}
        for group in _GROUPS:
            path = os.path.join(os.path.dirname(__file__), "codes", f"{group}.toml")
            with open(path, "rb") as stream:
                entries |= {name: Entry(name, **row) for name, row in tomllib.load(stream).items()}
        return entries

    def __getitem__(self, name: str) -> Entry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


CODES: Mapping[str, Entry] = _Catalogue()
"""By name, in the order of their codes."""


def find_codes(word: str) -> list[Entry]:
    """The entry with this name or code, or all whose codes start with it."""
    if word in CODES:
        return [CODES[word]]
    start = word.upper()
    return [e for e in CODES.values() if e.id.startswith(start)] if start[:2] == "GC" else []


def suggestion(word: str) -> str:
    """Help for a word that `find_codes` does not know."""
    guess = closest(word, CODES) or next((n for n in CODES if word and word in n), None)
    return f"did you mean '{guess}'?" if guess else "'gicomb explain' lists the codes"
