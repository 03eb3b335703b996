"""Places each statement of each included file in the whole input, and parses it on demand."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import accumulate
from typing import Any

from gicomb.source.diagnostics import Diagnostic, Diagnostics, InputError, Note
from gicomb.source.files import Span
from gicomb.tablegen.syntax.grammar import STATEMENTS
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.tree import Fault, Node

MAKERS = frozenset({"def", "defm", "foreach", "if"})
"""The kinds of outermost statement that make records."""
_NOT_INSIDE = {
    "multiclass": ("class", "multiclass", "defset"),
    "foreach": ("class", "multiclass"),
    "if": ("class", "multiclass"),
}
"""The kinds of statement that may not stand inside each kind that repeats or chooses its body."""
_new = tuple.__new__
"""Makes a `Span` without the Python-level constructor of a named tuple, in the hottest path."""


class Site:
    """One statement in one inclusion of its file. Its parents may be in other files."""

    def __init__(self, unit: Unit, entry: Entry, parent: "Site | None") -> None:
        self.unit, self.entry, self.parent = unit, entry, parent
        self.file, self.base, self.kind = unit.file, entry.start, entry.kind
        self.position = unit.position(entry.start)
        self.lets: tuple[Site, ...] = parent.lets if parent else ()
        """The `let` statements around the statement, outermost first."""
        if parent and parent.kind == "let":
            self.lets += (parent,)
        self.top: Site = parent.top if parent and parent.top.kind in _NOT_INSIDE else self
        """The outermost `foreach`, `if` or `multiclass` around the statement, or else itself."""

    @property
    def end(self) -> int:
        return self.unit.end_of(self.entry)

    @property
    def text(self) -> str:
        """The text to parse, which leaves out the statements that this one holds."""
        return self.unit.index.text[self.base : self.entry.head_end]

    @property
    def extent(self) -> Span:
        return Span(self.file, self.base, self.entry.end)

    @property
    def keyword(self) -> Span:
        return Span(self.file, self.base, self.base + len(self.kind))

    def span(self, node: Node) -> Span:
        return _new(Span, (self.file, self.base + node.start, self.base + node.end))

    def place(self, start: int, end: int) -> Span:
        """Gives where a part of `text` was written."""
        return _new(Span, (self.file, self.base + start, self.base + end))

    def error(self, code: str, message: str, node: Node, *notes: Note) -> InputError:
        return InputError(Diagnostic(code, message, self.span(node), notes))


class SplicedSite(Site):
    """A statement with an `include` among its own tokens. Each inclusion has a tree of its own."""

    def __init__(self, unit: Unit, entry: Entry, parent: Site | None) -> None:
        super().__init__(unit, copy(entry), parent)
        self._pieces = list(unit.pieces(entry.start, entry.head_end))
        self._starts = [0, *accumulate(end - start + 1 for _, start, end in self._pieces[:-1])]

    @property
    def text(self) -> str:
        return "\n".join([unit.index.text[start:end] for unit, start, end in self._pieces])

    def span(self, node: Node) -> Span:
        return self.place(node.start, node.end)

    def place(self, start: int, end: int) -> Span:
        """A part that ends in another file is cut off where it leaves the first file."""
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end))
        (unit, offset, stop), (last_unit, last_offset, _) = self._pieces[first], self._pieces[last]
        if last_unit is unit:
            stop = last_offset + end - self._starts[last]
        return Span(unit.file, offset + start - self._starts[first], stop)


class Statements:
    """Gives each statement one `Site`, and parses it when it is first needed."""

    def __init__(self, units: Sequence[Unit], diagnostics: Diagnostics) -> None:
        self.units = units
        self._diagnostics = diagnostics
        self._sites: dict[tuple[Unit, int], Site] = {}
        self._includers: dict[Unit, Site | None] = {}
        self._blocks: dict[tuple[Site, int], list[Site]] = {}
        self._reported: set[Site] = set()

    def tree(self, site: Site) -> Any:
        """Gives a statement's syntax tree, or reports its fault and gives None."""
        entry = site.entry
        tree = entry.tree
        if tree is None:
            tree = entry.tree = site.unit.cached.tree(entry.kind, site.text)
        if isinstance(tree, Fault):
            return self._report(site, tree, site.place(tree.start, tree.end))
        if entry.fault:
            self._report(site, entry.fault)
        elif site.kind == "multiclass" and not entry.body:
            last = entry.head_end - entry.start - 1
            if not (tree.parents and site.unit.index.text[entry.head_end - 1] == ";"):  # type: ignore[union-attr]
                return self._report(site, Fault("expected the multiclass's body", last, last + 1))
        if site.top is not site and site.kind in _NOT_INSIDE[site.top.kind]:
            message = f"a '{site.kind}' cannot stand inside '{site.top.kind}'"
            return self._report(site, Fault(message, 0, len(site.kind)))
        return tree

    def _report(self, site: Site, fault: Fault, span: Span | None = None) -> None:
        if site not in self._reported:
            self._reported.add(site)
            span = span or Span(site.file, site.base + fault.start, site.base + fault.end)
            spills = span.file is not site.file and fault.trailing
            advice = "a statement must end in the file where it starts" if spills else None
            self._diagnostics.add(Diagnostic(fault.code, fault.message, span, help=advice))

    def check(self, unit: Unit, checkpoint: Callable[[], None]) -> Iterator[Site]:
        """Parses every statement written in one file, and gives those that are sound."""
        failed = False
        for count, site in enumerate(self.within(unit), 1):
            if count % 64 == 0:
                checkpoint()
            if failed and site.kind not in STATEMENTS:
                self._reported.add(site)  # This is the rest of the statement that failed.
            failed = self.tree(site) is None
            if not failed:
                yield site

    def name_of(self, site: Site) -> str:
        """Gives the name that a `defvar`, `defset`, `foreach`, class or multiclass defines."""
        if site.entry.word and site.kind != "defset":
            return site.entry.word
        return self.name_span(site).text

    def name_span(self, site: Site) -> Span:
        tree = self.tree(site)
        if tree is None:
            return site.keyword
        return site.span(tree.variable if site.kind == "foreach" else tree.name)

    def at(self, unit: Unit, offset: int) -> Site | None:
        """Finds the innermost statement that covers an offset."""
        if host := self._host(unit):
            return host
        site = None
        for entry in unit.index.enclosing(offset):
            site = self.site(unit, entry, site)
        return site

    def starting_at(self, unit: Unit, offset: int) -> Site | None:
        site = self._sites.get((unit, offset)) or self.at(unit, offset)
        return site if site and site.base == offset and site.unit is unit else None

    def site(self, unit: Unit, entry: Entry, parent: Site | None = None) -> Site:
        """`parent` is the statement of the same file that holds `entry`, if there is one."""
        site = self._sites.get((unit, entry.start))
        if site is None:
            spliced = unit.includes and entry.kind != "include" and unit.has_include(entry)
            parent = parent or self._around(unit, entry)
            site = (SplicedSite if spliced else Site)(unit, entry, parent)
            self._sites[unit, entry.start] = site
        return site

    def _includer(self, unit: Unit) -> Site | None:
        """Finds the `include` of a file, or the statement in the middle of which that stands."""
        if unit not in self._includers:
            self._includers[unit] = unit.parent and self.at(*unit.parent)
        return self._includers[unit]

    def start_around(self, unit: Unit) -> int:
        """Gives the position of the outermost statement that includes a file, or is part of it."""
        includer = self._includer(unit)
        return includer.top.position if includer else 0

    def _host(self, unit: Unit) -> Site | None:
        """Finds the statement of which a whole file is only a part, if there is one."""
        includer = None if unit.holds_statements else self._includer(unit)
        return includer if isinstance(includer, SplicedSite) else None

    def _around(self, unit: Unit, entry: Entry) -> Site | None:
        """Finds the statement that holds an outermost statement of an included file."""
        includer = self._includer(unit)
        parent = includer.parent if includer else None
        if parent and not parent.entry.braced and entry is not unit.index.first():
            while parent and not parent.entry.braced:  # An unbraced body has only one statement.
                parent = parent.parent
        return parent

    def outermost(self, unit: Unit) -> list[Site]:
        return [] if self._host(unit) else [self.site(unit, each) for each in unit.index.entries()]

    def inside(self, site: Site, entries: Sequence[Entry] | None = None) -> list[Site]:
        """Gives the statements of a block of `site`, or of all its blocks, includes expanded."""
        entries = site.entry.children if entries is None else entries
        return self._splice([self.site(site.unit, entry, site) for entry in entries], site)

    def block(self, site: Site, entries: Sequence[Entry]) -> list[Site]:
        """Gives what `inside` does, cached for a block that is run many times."""
        key = site, id(entries)
        if key not in self._blocks:
            self._blocks[key] = self.inside(site, entries)
        return self._blocks[key]

    def program(self) -> Iterator[Site]:
        """Gives the outermost statements of the whole input, `flattened`."""
        return self.flattened(self._splice(self.outermost(self.units[0]), None))

    def _splice(self, sites: list[Site], parent: Site | None) -> list[Site]:
        """Expands includes. An unbraced body takes only the first statement of an included file."""
        spliced = []
        for site in sites:
            if site.parent is parent and site.base not in site.unit.includes:
                spliced.append(site)
            if unit := site.unit.includes.get(site.entry.last.start):
                spliced += self._splice(self.outermost(unit), parent)
        return spliced

    def within(self, unit: Unit) -> Iterator[Site]:
        """Gives every statement written in one file, nested or not, in order."""
        waiting = self.outermost(unit)[::-1]
        while waiting:
            yield (site := waiting.pop())
            if site.entry.body:
                waiting += [self.site(unit, entry, site) for entry in site.entry.children[::-1]]

    def flattened(self, sites: Sequence[Site]) -> Iterator[Site]:
        """Gives `sites`, with each `let` and `defset` followed by the statements that it holds."""
        for site in sites:
            yield site
            if site.kind in ("let", "defset"):
                yield from self.flattened(self.inside(site))
