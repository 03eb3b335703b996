"""What can be known of an input without evaluating any expression."""

from collections.abc import Sequence

from gicomb.source.diagnostics import Diagnostics
from gicomb.tablegen.lookup.budget import Budget
from gicomb.tablegen.lookup.classes import Classes
from gicomb.tablegen.lookup.name_errors import NameErrors
from gicomb.tablegen.lookup.name_index import NameIndex
from gicomb.tablegen.lookup.scoping import Scoping
from gicomb.tablegen.syntax.cache import ParseCache
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.sites import Statements


class Program:
    """The statements, names, classes and scopes of an input. Each uses only the earlier ones."""

    def __init__(
        self, units: Sequence[Unit], cache: ParseCache, diagnostics: Diagnostics, budget: Budget
    ) -> None:
        self.diagnostics, self.budget = diagnostics, budget
        self.errors = NameErrors(diagnostics)
        self.statements = Statements(units, diagnostics)
        self.index = NameIndex(self.statements, cache)
        self.classes = Classes(self.statements, self.index, self.errors, budget)
        self.scoping = Scoping(self.statements, self.classes, self.errors)
