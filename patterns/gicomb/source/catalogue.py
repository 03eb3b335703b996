"""The catalogue of codes: what each diagnostic means, with an example and its repair."""

import os
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from gicomb.source.diagnostics import Selection, Severity
from gicomb.source.spelling import closest

DEFAULT = "default"
"""In `select`, this word stands for all that is reported when nothing is selected."""
IGNORE_COMMENT = r"//[ \t]*gicomb:[ \t]*(ignore(?:-file)?)\b(?:[ \t]*\[([^\]\n]*)\])?"
"""A comment that silences some codes. The groups are its keyword and its list of codes."""


class Entry(NamedTuple):
    name: str
    """The name is what `Diagnostic.code` holds."""
    id: str
    severity: Severity
    summary: str
    details: str
    bad: str
    """An example that has the finding."""
    good: str
    """The same example, put right."""
    language: str = "tablegen"
    """TableGen examples follow includes of LLVM's `Combine.td` and of `Extensions.td`."""
    by_default: Literal["on", "in part", "off"] = "on"
    """Whether it is reported if it is not selected. "In part" leaves out its optional findings."""
    is_on_in_llvm: bool = False
    """Whether a lint that is off by default is on where LLVM's own llvm-tblgen reads the rules."""

    @property
    def explanation(self) -> str:
        """Gives the details and the examples as Markdown."""
        bad, good = (f"```{self.language}\n{text}```" for text in (self.bad, self.good))
        subject = {"off": "This lint is", "in part": "The other findings are"}.get(self.by_default)
        subject = "Elsewhere, it is" if self.is_on_in_llvm else subject
        how = f"\n{subject} reported only if selected, as by\n`--select {DEFAULT},{self.name}`.\n"
        return (
            f"{self.details}{how if subject else ''}\nFor example:\n\n{bad}\n\nInstead:\n\n{good}\n"
        )


class UnknownCode(ValueError):
    """A word of the option `select` or `ignore` names no code that it may."""

    def __init__(self, option: str, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.option, self.help = option, help


class Catalogue(Mapping[str, Entry]):
    """Maps names to entries, in the order of their ids.

    It holds the entries of the files in `codes/`, and those that `more` gives. Both are read when
    an entry is first needed.
    """

    def __init__(self, more: Callable[[], Iterable[Entry]]) -> None:
        self._more = more

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        entries, folder = list(self._more()), os.path.join(os.path.dirname(__file__), "codes")
        for group in "tablegen", "rules", "warnings", "commands":
            with open(os.path.join(folder, f"{group}.toml"), "rb") as stream:
                entries += [Entry(name, **row) for name, row in tomllib.load(stream).items()]
        return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.id)}

    def __getitem__(self, name: str) -> Entry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, word: str) -> list[Entry]:
        """Gives the entry with this name, or all those whose ids start with the word."""
        if word in self:
            return [self[word]]
        start = word.upper()
        return [e for e in self.values() if e.id.startswith(start)] if start[:2] == "GC" else []

    def suggestion(self, word: str, *also: str) -> str:
        """Gives help for a word that `find` does not know."""
        guess = closest(word, [*self, *also]) or next((n for n in self if word and word in n), None)
        return f"did you mean '{guess}'?" if guess else "'gicomb explain' lists the codes"

    def choose(self, select: Iterable[str] | None, ignore: Iterable[str] = ()) -> Selection:
        """Each word is a name, an id such as `GC301`, or the start of ids such as `GC3`.

        `select` may also have the word `DEFAULT`.
        """
        if select is None:
            return Selection(ignored=self.names("ignore", ignore))
        words = [select] if isinstance(select, str) else list(select)
        selected = self.names("select", (word for word in words if word != DEFAULT))
        return Selection(selected, self.names("ignore", ignore), DEFAULT in words)

    def names(self, option: str, words: Iterable[str]) -> frozenset[str]:
        """Gives the names that the words of `select` or `ignore` stand for."""
        names: set[str] = set()
        for word in [words] if isinstance(words, str) else words:
            entries = self.find(word)
            if not entries:
                help = self.suggestion(word, *[DEFAULT] * (option == "select"))
                raise UnknownCode(option, f"unknown code '{word}'", help)
            if option == "ignore" and all(entry.severity == "error" for entry in entries):
                raise UnknownCode(option, f"'{word}' is an error, so it cannot be ignored")
            names.update(entry.name for entry in entries)
        return frozenset(names)
