"""The state of one evaluation, and the scope in which an expression is evaluated.

Expressions, records and statements need one another. Each module of the evaluator imports only
those below it, and reaches the ones above through the abstract methods of `World`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple, TypeVar

from gicomb.source.diagnostics import Diagnostics
from gicomb.source.files import Span
from gicomb.tablegen.lookup.budget import Budget
from gicomb.tablegen.lookup.derived import timed_classes
from gicomb.tablegen.lookup.evaluation import ANONYMOUS, END, MadeRecord, Time
from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.lookup.scoping import Local
from gicomb.tablegen.syntax.preprocess import Preprocessor
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call, Instance, Name, Node
from gicomb.tablegen.values import Value

N = TypeVar("N", bound=Node)
T = TypeVar("T")


class Operation:
    """A bang operator or a slice that is being evaluated, which may drop some of its operands."""

    def __init__(self, node: Node, scope: "Scope", outer: "Operation | None") -> None:
        self.node, self.scope, self.outer = node, scope, outer
        self.waiting: set[Node] | None = outer.waiting if outer else None
        """In a replay of an earlier stage, the uses of `Class<...>` that lacked an argument."""
        is_replay = self.waiting is not None
        self.dropped: set[Node] | None = outer.dropped if outer and is_replay else None
        """The uses that folding drops here or further out, once that has been asked."""


_Work = tuple[MadeRecord | None, Time, int, bool, Operation | None]


class Progress(Budget):
    """What is being evaluated, and when llvm-tblgen, which works in order, would be doing it."""

    def __init__(self, checkpoint: Callable[[], None]) -> None:
        super().__init__(checkpoint)
        self.now: Time = (END, 0)
        """Only records that are made before this time can be looked up."""
        self.record: MadeRecord | None = None
        self.statement: Site | None = None
        """The statement being run. It may need a field that a later one is still waiting for."""
        self.cycles: set[tuple[MadeRecord, str]] = set()
        """The fields that were read during their own evaluation. Meanwhile no value is cached."""
        self.timely = 0
        """Counts the answers that depend on `now`. A variable that took one is not cached."""
        self.tentative = False
        """Whether a record that is not made by `now` leaves an expression unresolved."""
        self.operation: Operation | None = None
        """The innermost operation that is under way in the present field or statement."""
        self.drops = 0
        """Counts the dropped uses that were met. A variable that held one is not cached."""

    def enter(self, site: Site, record: MadeRecord | None, now: Time) -> _Work:
        """Starts work on a record or a statement, at its own time. Gives what `leave` needs."""
        self.descend(site)
        outer = self.record, self.now, self.timely, self.tentative, self.operation
        self.record, self.now, self.tentative, self.operation = record, now, False, None
        return outer

    def leave(self, outer: _Work) -> None:
        self.depth -= 1
        self.record, self.now, self.timely, self.tentative, self.operation = outer

    def operating(self, work: Callable[[N, "Scope"], T], node: N, scope: "Scope") -> T:
        """Calls `work`, with `node` as the innermost operation."""
        outer, self.operation = self.operation, Operation(node, scope, self.operation)
        try:
            return work(node, scope)
        finally:
            self.operation = outer

    def at_statement(self, site: Site, work: Callable[..., None], *arguments: object) -> None:
        """Does the work of an outermost statement, at its own time and with steps of its own."""
        outer = self.enter(site, None, (site.position, 0))
        saved = self._steps, self.statement, self.cycles
        self._steps, self.statement, self.cycles = 0, site, set()
        try:
            work(*arguments)
        finally:
            self._steps, self.statement, self.cycles = saved
            self.leave(outer)


class World(Program, ABC):
    def __init__(
        self, source: Preprocessor, diagnostics: Diagnostics, progress: Progress, exhaustive: bool
    ) -> None:
        super().__init__(source, diagnostics, progress)
        self.progress, self.finder = progress, Finder(self, self, exhaustive)
        self.globals: dict[str, tuple[int, Value]] = {}
        """The cached value of each global name, after the position from which it is visible."""
        self.constants: dict[object, Value] = {}
        """The values of the slots that are the same in every record."""
        self.scopes: dict[Site, Scope] = {}
        """The scope inside each `let` or `defset` that is in no loop or multiclass."""
        self.instances: list[MadeRecord] = []
        """The records that `Class<...>` expressions have made so far."""
        self.by_arguments: dict[object, MadeRecord] = {}
        """The same records, by their class and arguments."""
        self.kept_names: dict[Site, bool] = {}
        """For a name in a multiclass that had to be folded, whether `NAME` is left in it."""
        self.unresolved = False
        """Whether anything has been unresolved yet. Until then no value is searched for that."""
        self._numbers, self._anonymous_names = count(), dict[Site, str]()

    @cached_property
    def timed_classes(self) -> set[str]:
        return timed_classes(self)

    def anonymous_name(self, site: Site | None = None) -> str:
        """Gives a new name; or that of a statement with none, which a loop does not change."""
        if site is None:
            return f"{ANONYMOUS}{next(self._numbers)}"
        if site not in self._anonymous_names:
            self._anonymous_names[site] = self.anonymous_name()
        return self._anonymous_names[site]

    @abstractmethod
    def run(self, site: Site) -> None:
        """Runs an outermost statement for the finder: see `lookup.evaluation.Evaluation`."""

    @abstractmethod
    def make_instances(self, class_name: str, now: Time) -> None:
        """Makes each `Class<...>` of a class that exists by `now`, and gives it its true time."""

    @abstractmethod
    def global_value(self, name: Name, use: Site) -> Value:
        """Gives the value of a name that is not local."""

    @abstractmethod
    def instantiate(self, node: Instance, scope: "Scope") -> Value:
        """Gives the record that `Class<...>` stands for."""

    @abstractmethod
    def call(self, node: Call, scope: "Scope") -> Value:
        """Gives the value of a bang operator."""


class Scope:
    """The values of the local names at a statement. `Scoping` says which declaration a name means.

    Each link of the chain holds the values of some declarations. This base class holds none.
    """

    def __init__(self, world: World, site: Site, parent: "Scope | None") -> None:
        self.world, self.site, self.parent = world, site, parent

    def links(self) -> Iterator["Scope"]:
        """Gives this link, and then each one around it."""
        link: Scope | None = self
        while link:
            yield link
            link = link.parent

    def find(self, local: Local) -> Value | None:
        """Gives the value of a declaration, from the innermost link that holds it."""
        link: Scope | None = self
        while link and (value := link.value_of(local)) is None:
            link = link.parent
        return value

    def value_of(self, local: Local) -> Value | None:
        """Gives the value of a declaration, if this link holds it."""
        return None

    def meaning(self, name: Name) -> "Meaning | None":
        """Gives the expression that a template parameter or a local `defvar` stands for."""
        if local := self.world.scoping.resolve(name, self.site):
            for link in self.links():
                if found := link.expression_of(local):
                    return Meaning(*found, link)
        return None

    def expression_of(self, local: Local) -> "tuple[Node, Scope] | None":
        """Gives the expression of a template parameter or a `defvar`, if this link holds it."""
        return self.argument_of(local) if local.kind == "parameter" else None

    def source_of(self, node: Node) -> Span:
        """Gives where an expression was written; for a bare template parameter, its argument."""
        local = self.world.scoping.resolve(node, self.site) if isinstance(node, Name) else None
        if local and local.kind == "parameter":
            for link in self.links():
                if given := link.argument_of(local):
                    return given[1].source_of(given[0])
        return self.site.span(node)

    def argument_of(self, local: Local) -> "tuple[Node, Scope] | None":
        """Gives the expression that a template parameter stands for, if this link holds it."""
        return None


class Meaning(NamedTuple):
    """The expression that a local name stands for, its scope, and the link that holds the name."""

    node: Node
    scope: Scope
    link: Scope
