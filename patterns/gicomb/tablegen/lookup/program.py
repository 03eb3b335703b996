"""What can be known of an input without evaluating any expression."""

from gicomb.source.diagnostics import Diagnostics
from gicomb.tablegen.lookup.budget import Budget
from gicomb.tablegen.lookup.classes import Classes
from gicomb.tablegen.lookup.name_errors import NameErrors
from gicomb.tablegen.lookup.name_index import NameIndex
from gicomb.tablegen.lookup.scoping import Scoping
from gicomb.tablegen.syntax.preprocess import Preprocessor
from gicomb.tablegen.syntax.sites import Statements


class Program:
    """The statements, names, classes and scopes of an input. Each uses only the earlier ones."""

    def __init__(self, source: Preprocessor, diagnostics: Diagnostics, budget: Budget) -> None:
        self.diagnostics, self.budget = diagnostics, budget
        self.errors = NameErrors(diagnostics)
        self.statements = Statements(source.units, diagnostics)
        self.index = NameIndex(self.statements, source.cache)
        self.classes = Classes(self.statements, self.index, self.errors, budget)
        self.scoping = Scoping(self.statements, self.classes, self.errors)
