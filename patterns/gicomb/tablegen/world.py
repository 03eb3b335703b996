"""The parts of one evaluation. They refer to one another, as the language's parts do."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Diagnostics
from gicomb.tablegen import forms
from gicomb.tablegen.anonymous import Anonymous
from gicomb.tablegen.blocks import Blocks
from gicomb.tablegen.classes import Classes
from gicomb.tablegen.directory import Directory
from gicomb.tablegen.effort import Effort
from gicomb.tablegen.finder import Finder
from gicomb.tablegen.globals import Globals
from gicomb.tablegen.reports import Reports
from gicomb.tablegen.scopes import Scope
from gicomb.tablegen.sites import Statements
from gicomb.tablegen.syntax import Call
from gicomb.tablegen.values import Value

if TYPE_CHECKING:
    from gicomb.tablegen.complete import Completion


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
        self.call: Callable[[Call, Scope], Value] = forms.call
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
        from gicomb.tablegen.complete import Completion

        return Completion(self)
