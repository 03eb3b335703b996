"""All that lookup knows of evaluation: how to run a statement, and what that makes."""

from typing import Protocol

from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.values import Record, Value

ANONYMOUS = "anonymous_"
"""The name of each anonymous record is this prefix and a number."""
END = 1 << 62
"""A position after all input."""
Time = tuple[int, int]
"""When a record is made: the position of its outermost statement, and its rank among the records
of that statement."""


class MadeRecord(Record):
    """A record, with where and when it was made."""

    layout: Layout
    site: Site
    """The `def`, or the statement that holds the `Class<...>` expression."""
    time: Time
    visible_from: int
    """The position after the outermost statement that made the record."""

    @property
    def is_instance(self) -> bool:
        """Whether a `Class<...>` expression made the record, and no `def`."""
        return self.layout.tree is not self.site.entry.tree

    def read(self, field: str) -> Value:
        """Gives a field's value to an expression. One that depends on itself is unresolved."""
        raise NotImplementedError


class Evaluation(Protocol):
    def run(self, site: Site) -> None:
        """Runs an outermost statement, which evaluates the names of its records and no field.

        It hands each record to `Finder.register`. It may raise `InputError`.
        """
