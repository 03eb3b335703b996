"""Which warnings and hints are wanted. Errors always are: a file that has one does not compile."""

from collections.abc import Iterable
from typing import NamedTuple

from gicomb.source.catalogue import find_codes, suggestion


class UnknownCode(ValueError):
    def __init__(self, option: str, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.option, self.help = option, help


class Selection(NamedTuple):
    selected: frozenset[str] | None = None
    """None for all."""
    ignored: frozenset[str] = frozenset()

    def wants(self, code: str) -> bool:
        return code not in self.ignored and (self.selected is None or code in self.selected)

    def overridden_by(self, other: "Selection") -> "Selection":
        """A new `select` starts afresh; an `ignore` alone adds to this one's."""
        if other.selected is not None:
            return other
        return Selection(self.selected, self.ignored | other.ignored)


def choose(select: Iterable[str] | None, ignore: Iterable[str] = ()) -> Selection:
    """Each word is a name, a code such as `GC301`, or the start of codes such as `GC3`."""
    return Selection(None if select is None else _names("select", select), _names("ignore", ignore))


def _names(option: str, words: Iterable[str]) -> frozenset[str]:
    names: set[str] = set()
    for word in [words] if isinstance(words, str) else words:
        entries = find_codes(word)
        if not entries:
            raise UnknownCode(option, f"unknown code '{word}'", suggestion(word))
        if option == "ignore" and all(entry.severity == "error" for entry in entries):
            raise UnknownCode(option, f"'{word}' is an error, so it cannot be ignored")
        names.update(entry.name for entry in entries)
    return frozenset(names)
