"""One file among the records of its input: what every request starts from."""

from collections.abc import Iterator
from functools import cached_property

from gicomb.lsp.scan import Scan
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.lookup.finder import MAKERS
from gicomb.tablegen.navigation import Reference, Symbol, reference_at
from gicomb.tablegen.syntax.index import Index
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.values import Record


class View:
    """`book` is None where the preprocessor failed. What needs only the text still works then."""

    def __init__(self, file: SourceFile, book: RuleBook | None) -> None:
        self.file, self.book = file, book
        units = book.records.units if book else ()
        self._unit = next((unit for unit in units if unit.file is file), None)

    def of(self, file: SourceFile) -> "View":
        """Another file of the same input."""
        return self if file is self.file else View(file, self.book)

    @cached_property
    def index(self) -> Index:
        return self._unit.index if self._unit else Index(self.file.text)

    def scan(self, offset: int) -> Scan:
        """The statement at a cursor. One that is still being typed runs up to the cursor."""
        text = self.index.text
        entries = self.index.enclosing(offset) or self.index.enclosing(offset - 1)
        if entries and offset <= entries[-1].head_end:
            return Scan(self.file, text, entries[-1].start, entries[-1].head_end)
        # Between statements there is only space, and comments.
        around = [*entries[-1].body, *entries[-1].orelse] if entries else self.index.entries()
        first = entries[-1].head_end if entries else 0
        start = max((each.end for each in around if each.end <= offset), default=first)
        return Scan(self.file, text, start, offset)

    def site(self, offset: int) -> Site | None:
        if not self.book or not self._unit:
            return None
        return self.book.records.world.statements.at(self._unit, offset)

    def sites(self) -> Iterator[Site]:
        if self.book and self._unit:
            yield from self.book.records.world.statements.within(self._unit)

    def made_by(self, site: Site | None) -> list[Record]:
        """The records of a statement: many, if it is in a loop; none, if it is in a multiclass."""
        if not self.book or not site or site.kind not in ("def", "defm"):
            return []
        made = self.book.records.world.finder.run(site.top) if site.top.kind in MAKERS else ()
        return [
            record
            for record in made
            if record.layout.sound and (site.kind == "defm" or record.extent == site.extent)
        ]

    def rules(self, site: Site | None) -> list[Rule]:
        """The rules of a statement that have no errors."""
        records = [record for record in self.made_by(site) if record.is_a("GICombineRule")]
        return [rule for record in records if self.book and (rule := self.book.rule(record))]

    def record(self, name: str) -> Record | None:
        try:
            return self.book.records.lookup(name) if self.book and name else None
        except InputError:
            return None

    def derived_from(self, class_name: str) -> list[Record]:
        if not self.book or not self.book.records.has_class(class_name):
            return []
        return [each for each in self.book.records.derived_from(class_name) if not each.anonymous]

    def class_site(self, name: str) -> Site | None:
        for kind in ("class", "multiclass") if self.book else ():
            if self.book and (sites := self.book.records.world.classes.definitions(kind, name)):
                return sites[-1]
        return None

    def reference(self, offset: int) -> Reference | None:
        """The identifier at a cursor. In a statement that does not parse, it is taken as global."""
        if not self.book:
            return None
        found = reference_at(self.book.records, self.file, offset)
        if found and found.symbol:
            return found
        touching = self.scan(offset).tokens
        words = (t.span for t in touching if t.kind == "word")
        span = next((span for span in words if span.start <= offset <= span.end), None)
        return Reference(span, self._global(span)) if span else None

    def _global(self, word: Span) -> Symbol | None:
        name, site = word.text, self.class_site(word.text)
        record = None if site and word.file.text.startswith("<", word.end) else self.record(name)
        if record:
            return Symbol("def", name, record.span, record.span.text != name)
        if site and self.book and self.book.records.world.statements.tree(site):
            return Symbol.of(self.book.records.world, site)
        return None
