"""Which warnings and hints are wanted. Errors always are: a file that has one does not compile."""

from typing import NamedTuple


class Selection(NamedTuple):
    selected: frozenset[str] | None = None
    """The names of the codes to report, or None to report all."""
    ignored: frozenset[str] = frozenset()

    def wants(self, code: str) -> bool:
        return code not in self.ignored and (self.selected is None or code in self.selected)

    def overridden_by(self, other: "Selection") -> "Selection":
        """A new `select` starts afresh, and an `ignore` alone adds to the codes ignored here."""
        if other.selected is not None:
            return other
        return Selection(self.selected, self.ignored | other.ignored)
