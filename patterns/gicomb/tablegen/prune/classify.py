"""Says what kinds of record a statement makes, from its classes and with no field evaluated."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.lookup.scoping import expressions
from gicomb.tablegen.syntax.sites import Site, SplicedSite, Statements
from gicomb.tablegen.syntax.tree import Definition, Instance, Node, children

_BLOCKS = frozenset({"foreach", "if", "let", "defvar"})
"""These kinds of statement do nothing but shape the definitions in or after them."""


class Kinds(NamedTuple):
    """Names classes. Each also stands for those that derive from nothing else."""

    unwanted: Collection[str]
    """The copies are made for a program that reads no record of these classes."""
    harmless: Collection[str]
    """It reads none of these either, but a record needs an `unwanted` class to be left out."""
    unplaced: Collection[str]
    """It reads these, but does not write the line on which a record stands into its output."""


def nodes(tree: object) -> list[Node]:
    """Gives every expression of a statement's tree, at any depth."""
    found = expressions(tree)
    for node in found:
        found += children(node)
    return found


def _classes_in(tree: object, but: Collection[Node] = ()) -> list[str]:
    """Names the parents of a statement, and the class of each of its `Class<...>` expressions."""
    return [n.name.text for n in nodes(tree) if isinstance(n, Instance) and n not in but]


def nested(statements: Statements, site: Site) -> Iterator[Site]:
    """Gives a statement and all that are written inside it."""
    yield site
    for entry in site.entry.children:
        yield from nested(statements, statements.site(site.unit, entry, site))


class Classifier:
    """Whatever it cannot tell, such as the classes of a statement with an error, it denies."""

    def __init__(self, program: Program, kinds: Kinds) -> None:
        self._statements, self._classes, self._kinds = program.statements, program.classes, kinds
        self._unread = {*kinds.unwanted, *kinds.harmless}
        self._unread_classes: dict[str, bool] = {}
        self._multiclasses: dict[str, bool] = {}

    @property
    def classes_used(self) -> set[str]:
        """Every class of which a statement that `is_unwanted` may have made a record."""
        return {name for name, is_unread in self._unread_classes.items() if is_unread}

    def is_unwanted(self, site: Site) -> bool:
        """Whether all that an outermost statement defines has an unwanted class.

        The records that its `Class<...>` expressions make must be unwanted or harmless.
        """
        inner = list(nested(self._statements, site))
        # The statements in an outermost `let` count as outermost, and are judged one by one.
        defines = site.kind != "let" and any(each.kind not in _BLOCKS for each in inner)
        return defines and all(map(self._defines_only_unwanted, [*site.lets, *inner]))

    def is_placed(self, site: Site) -> bool:
        """Whether the line of a statement that stays may show in the reading program's output."""
        tree = self._statements.tree(site)
        if tree is None or site.kind == "defm":
            return True
        # A class has no place, but a record that its body makes has.
        parents = tree.parents if site.kind == "class" else ()
        return not all(map(self._is_unplaced, _classes_in(tree, but=parents)))

    def _defines_only_unwanted(self, site: Site) -> bool:
        tree = None if isinstance(site, SplicedSite) else self._statements.tree(site)
        if tree is None or not (isinstance(tree, Definition) or site.kind in _BLOCKS):
            return False
        multiclasses = []
        if site.kind in ("defm", "multiclass"):
            multiclasses = tree.parents[: self._classes.count_multiclasses(site)]
        elif site.kind in ("def", "class"):
            layout = self._classes.layout(site)
            names = [*layout.ancestors, layout.name] if site.kind == "class" else layout.ancestors
            if not any(name in self._kinds.unwanted for name in names):
                return False
        if not all(self._is_unwanted_multiclass(use.name.text) for use in multiclasses):
            return False
        return all(map(self._is_unread, _classes_in(tree, but=multiclasses)))

    def _is_unwanted_multiclass(self, name: str) -> bool:
        if name not in self._multiclasses:
            self._multiclasses[name] = False  # A multiclass that names itself is an error.
            sites = self._classes.definitions("multiclass", name)
            self._multiclasses[name] = len(sites) == 1 and self.is_unwanted(sites[0])
        return self._multiclasses[name]

    def _is_unread(self, name: str) -> bool:
        """Whether a class, its parents and the classes that its body uses are all unread."""
        if name not in self._unread_classes:
            self._unread_classes[name] = False  # A class that uses itself is not followed.
            layout = self._classes.only(name)
            if layout and (layout.parents or name in self._unread):
                trees = [layout.tree, *map(self._statements.tree, layout.site.lets)]
                self._unread_classes[name] = all(map(self._is_unread, _classes_in(trees)))
        return self._unread_classes[name]

    def _is_unplaced(self, name: str) -> bool:
        if name in self._kinds.unplaced or self._is_unread(name):
            return True
        layout = self._classes.only(name)
        parents = layout.parents if layout else ()
        return bool(parents) and all(self._is_unplaced(parent.name) for parent, _ in parents)
