"""The parts of one evaluation. They refer to one another, as the language's parts do."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Diagnostics
from gicomb.tablegen.evaluate import special_forms
from gicomb.tablegen.evaluate.anonymous import Anonymous
from gicomb.tablegen.evaluate.globals import Globals
from gicomb.tablegen.evaluate.scopes import Scope
from gicomb.tablegen.lookup.budget import Effort
from gicomb.tablegen.lookup.classes import Classes
from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.lookup.name_errors import Reports
from gicomb.tablegen.lookup.name_index import Directory
from gicomb.tablegen.lookup.scoping import Blocks
from gicomb.tablegen.syntax.sites import Statements
from gicomb.tablegen.syntax.tree import Call
from gicomb.tablegen.values import Value

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.complete import Completion


class World:
    def __init__(
        self,
        statements: Statements,
        directory: Directory,
        diagnostics: Diagnostics,
        exhaustive: bool,
        checkpoint: Callable[[], None],
    ) -> None:
        self.statements, self.directory, self.diagnostics = statements, directory, diagnostics
        self.call: Callable[[Call, Scope], Value] = special_forms.call
        self.effort: Effort = Effort(checkpoint)
        self.reports: Reports = Reports(diagnostics)
        self.blocks: Blocks = Blocks(self)
        self.classes: Classes = Classes(self)
        self.finder: Finder = Finder(self, exhaustive)
        self.globals: Globals = Globals(self)
        self.anonymous: Anonymous = Anonymous(self)
        self.constants: dict[object, Value] = {}
        """The values of the slots that are the same in every record."""
        self.unresolved = False
        """Whether anything has been unresolved yet. Until then no value is searched for that."""

    @cached_property
    def completion(self) -> "Completion":
        from gicomb.tablegen.evaluate.complete import Completion

        return Completion(self)
