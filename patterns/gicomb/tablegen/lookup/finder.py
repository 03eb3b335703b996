"""Finds what defines a global name, and runs no statement that cannot have made it.

A name is sought wherever it is written whole, and by its stems in the same files and in those that
are small or watched; that also finds a second definition. If that fails, it is sought by its stems
in all files, and at last wherever `computed_names` cannot rule it out.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

from gicomb.source.diagnostics import InputError, Note
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.lookup.derived import hidden_makers_of, makers_of
from gicomb.tablegen.lookup.evaluation import END, Evaluation, MadeRecord
from gicomb.tablegen.lookup.name_index import Place
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.lookup.scoping import is_global
from gicomb.tablegen.syntax.search import is_ordinary
from gicomb.tablegen.syntax.sites import MAKERS, Site
from gicomb.tablegen.syntax.tree import Foreach, List, Name, Paste, String

T = TypeVar("T")

_REPLACEABLE = "_Replaceable"
"""A `def` of this class, which only gicomb's prelude has, gives way to a later one of its name."""
_HORIZONS = 16
"""The first searches for the makers of a class read only up to the position that asks. After this
many, a search reads the whole input, so that its result serves every later position."""


class Finder:
    def __init__(self, program: Program, evaluation: Evaluation, exhaustive: bool) -> None:
        self.program, self._evaluation, self._exhaustive = program, evaluation, exhaustive
        self._statements, self._index = program.statements, program.index
        self._errors = program.errors
        self.skipped_proof = False
        self.records: dict[str, MadeRecord] = {}
        self.variables: dict[str, Site] = {}
        """Each global `defvar` and `defset`."""
        self.made: dict[Site, list[MadeRecord]] = {}
        """The records of each outermost statement that has been run."""
        self.postponed: list[Site] = []
        """Later statements that may define again a name that was sought."""
        self._spoiled: set[str] = set()
        self._spoiled_stems: set[str] = set()
        self._sought: dict[str, int] = {}
        """For each name, the position up to which all that may make it has been run."""
        self._hidden_makers: dict[tuple[str, int], list[Site] | None] = {}

    @cached_property
    def _candidates(self) -> Callable[[str, int], Iterator[Site]]:
        from gicomb.tablegen.lookup.computed_names import ComputedNames  # Few inputs need it.

        return ComputedNames(self.program, self.made).candidates

    def request(self, work: Callable[..., T], *arguments: object) -> T:
        """Does some work for a caller outside the evaluator, and then what that has postponed."""
        result = self.program.budget.request(work, *arguments)
        self.catch_up()
        return result

    def names(self, ordinary_only: bool = False) -> Iterator[str]:
        """Gives the global names that are known without more work, and a few other words."""
        yield from (name for name, record in self.records.items() if not record.anonymous)
        yield from self._index.names(ordinary_only)

    def is_written(self, name: str) -> bool:
        """Whether a record has a name, or a statement outside any multiclass spells it out."""
        written = self._index.written
        return name in self.records or any(s.top.kind != "multiclass" for s in written(name))

    def visible(self, name: Name, use: Site) -> MadeRecord | Site | None:
        """Gives the record, `defvar` or `defset` that a global name means, or reports why not.

        A name is visible once its statement has ended. A `def` outside a multiclass sees itself.
        """
        found = self.find(name.text, use.position)
        if isinstance(found, MadeRecord) and (
            found.visible_from <= use.position
            or (found.site is use and use.top.kind != "multiclass")
        ):
            return found
        variable = self.variables.get(name.text)
        if variable and variable.end <= use.position:
            return variable
        if found:
            place = self._statements.name_span(found) if isinstance(found, Site) else found.span
            self._errors.too_early(name.text, use.span(name), place)
        elif not self.is_spoiled(name.text):
            local = self.program.scoping.names_in_scope(name, use)
            known = chain(local, self.names(is_ordinary(name.text)))
            notes = tuple(islice(self._swallowing_code(name.text), 1))

            def is_real(guess: str) -> bool:
                return guess in local or self.is_written(guess)

            self._errors.unknown("name", name.text, use.span(name), known, notes, is_real)
        return None

    def _swallowing_code(self, name: str) -> Iterator[Note]:
        """Points at each code block in which a line seems to define a name."""
        for unit, offset in self._index.whole(name):
            site, text = self._statements.at(unit, offset), unit.index.text
            if site and site.base < offset < site.entry.head_end and text[offset - 1] == "\n":
                opening = text.rfind("[{", site.base, offset)
                if opening > text.rfind("}]", site.base, offset):
                    hint = "its definition is inside this code block, which may lack its '}]'"
                    yield Note(hint, Span(unit.file, opening, opening + 2))

    def of_class(
        self, class_name: str, before: int, files: Collection[SourceFile] | None = None
    ) -> list[MadeRecord]:
        """Gives the records of a class that statements at or before a position make, in order."""
        sites = makers_of(self.program, class_name, before)
        made = [r for site in sites if files is None or site.file in files for r in self.run(site)]
        records = [each for each in made if each.is_a(class_name) and each.layout.sound]
        return sorted(records, key=lambda each: each.time)

    def search_in_class(self, name: str, class_name: str, before: int) -> None:
        """Runs whatever may make a record of this name and class at or before a position."""
        self.search(name, before)
        if name in self.records:
            return
        key = class_name, before if len(self._hidden_makers) < _HORIZONS else END
        if key not in self._hidden_makers:
            self._hidden_makers[key] = hidden_makers_of(self.program, *key)
        if (sites := self._hidden_makers[key]) is None:
            self.find(name, before)
        for site in sites or ():
            if site.position <= before:
                self.run(site)

    def search(self, name: str, before: int) -> None:
        """Runs, once, the statements that are easily seen to define a name, even a second time."""
        if name not in self._sought:
            self._sought[name] = -1
            sites = self._index.written(name)
            for site in sites:
                if site.kind in ("defvar", "defset"):
                    self.run(site)
                else:
                    self._try(site.top, before, at_once=site.top is site)
            self._try_stems(name, self._index.near_stems(name, sites), before)

    def find(self, name: str, before: int) -> MadeRecord | Site | None:
        """Finds a record or global variable. One defined after `before` may be missed."""
        self.search(name, before)
        found = self.records.get(name) or self.variables.get(name)
        if found or before <= self._sought[name] or self.is_spoiled(name):
            return found
        for site in self._suspects(name, before):
            self.run(site)
        self._sought[name] = before
        return self.records.get(name) or self.variables.get(name)

    def _suspects(self, name: str, before: int) -> Iterator[Site]:
        for places in self._index.far_stems(name):
            self._try_stems(name, places, before)
            yield from [site for site in self.postponed if site.position <= before]
            if name in self.records:
                return
        if self._exhaustive:
            yield from self._candidates(name, before)
        else:
            self.skipped_proof = True

    def _try_stems(self, name: str, places: Sequence[Place], before: int) -> None:
        for place in places:
            site = self._statements.starting_at(*place)
            if site and not self._cannot_make(name, site):
                self._try(site.top, before, at_once=False)
            if site is None or site.top.kind not in MAKERS or site.top in self.made:
                self._index.settled.add(place)

    def _cannot_make(self, name: str, site: Site) -> bool:
        """Whether a `def` pastes a loop's variable, whose values are strings that `name` lacks."""
        in_loop = site.kind == "def" and site.top.kind == "foreach" and site.top not in self.made
        node = tree.name if in_loop and (tree := self._statements.tree(site)) else None
        for part in node.parts if isinstance(node, Paste) else ():
            local = isinstance(part, Name) and self.program.scoping.in_blocks(part.text, site)
            match local and self._statements.tree(local.site):
                case Foreach(ranges=[(List(items=items), None)]):
                    if all(isinstance(each, String) and each.text not in name for each in items):
                        return True
        return False

    def hides_name(self, site: Site) -> bool:
        """Whether a statement that parses may make a record that `search` would not find."""
        if site.kind not in ("def", "defm") or site.top.kind == "multiclass":
            return False
        node = self._statements.tree(site).name
        if node is None or site.kind == "defm":
            return node is not None  # A multiclass may put anything before its `NAME`.
        if site.parent is None and site.entry.word and isinstance(node, Name):
            return False
        name, stem = site.unit.index.search.name_at(site.base)
        word = name if isinstance(node, Name) else stem
        return not word or self.program.scoping.in_blocks(word, site) is not None

    def _try(self, site: Site, before: int, at_once: bool) -> None:
        if site.kind in MAKERS and site not in self.made:
            if at_once or site.position <= before:
                self.run(site)
            else:
                self.postponed.append(site)  # The statement may need what is being evaluated now.

    def catch_up(self) -> None:
        """Runs the postponed statements, unless something is being evaluated."""
        while self.postponed and not self.program.budget.depth:
            self.program.budget.request(self.run, self.postponed.pop())

    def run(self, site: Site) -> list[MadeRecord]:
        """Runs an outermost statement, once, and gives its records."""
        if site not in self.made:
            self.made[site] = []
            try:
                if site.kind in ("defvar", "defset"):
                    self._declare(site)
                else:
                    self._evaluation.run(site)
            except InputError as error:
                self.program.diagnostics.extend(error.diagnostics)
                self.spoil(site, None)
        return self.made[site]

    def register(self, record: MadeRecord, maker: Site) -> None:
        """Takes a record that `maker` has made, unless an earlier record has its name."""
        record.visible_from = maker.end
        other = self.records.setdefault(record.name, record)
        if other is not record:
            first, again = (other, record) if other.time <= record.time else (record, other)
            if first.is_a(_REPLACEABLE):
                first, again = again, first
                self.made[again.site.top] = []
            else:
                self._errors.redefined(record.name, first.span, again.span, again.origin)
            self.records[record.name] = first
        elif record.name in self.variables:
            self._clash(self.variables[record.name], record)
        if self.records[record.name] is record:
            self.made[maker].append(record)

    def _declare(self, site: Site) -> None:
        """Makes a `defvar` or `defset` known, if it is global."""
        if site.kind == "defvar" and not is_global(site):
            return
        name, span = self._statements.name_of(site), self._statements.name_span
        other = self.variables.setdefault(name, site)
        if other is not site:
            first, again = (other, site) if other.position < site.position else (site, other)
            self.variables[name] = first
            self._errors.redefined(name, span(first), span(again))
        elif name in self.records:
            self._clash(site, self.records[name])

    def _clash(self, variable: Site, record: MadeRecord) -> None:
        # A record may take the name of an earlier variable, and hides it.
        if record.time[0] < variable.position:
            again = self._statements.name_span(variable)
            self._errors.redefined(record.name, record.span, again)

    def spoil(self, site: Site, prefix: str | None) -> None:
        """Notes the names that a statement with an error would have made, so that none is reported.

        Inside a multiclass, those are all the names that start with `prefix`, its `NAME`.
        """
        if prefix is not None:
            self._spoiled_stems.add(prefix)
        elif site.kind in ("def", "defm"):
            name, stem = site.unit.index.search.name_at(site.base)
            self._spoiled.update([name] if name else ())
            self._spoiled_stems.update([stem] if stem else ())
        else:
            for inner in self._statements.inside(site):
                self.spoil(inner, None)

    def is_spoiled(self, name: str) -> bool:
        """Whether an error that was reported may be why a name is unknown."""
        around = [self._statements.at(*place) for place in self._index.whole(name)]
        return (
            name in self._spoiled
            or any(name[:end] in self._spoiled_stems for end in range(min(len(name), 200) + 1))
            or any(site and self._statements.tree(site) is None for site in around)
        )
