"""One file among the records and rules of its input, which is what every request starts from."""

from collections.abc import Iterable
from contextlib import suppress

from gicomb.lsp.inputs import Texts
from gicomb.lsp.mentions import SECTIONS, Mention, mentions
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.project.context import Context
from gicomb.rules.load import file_named, open_book
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen import navigation
from gicomb.tablegen.navigation import Navigator, Reference, Statement, Symbol, Uses
from gicomb.tablegen.values import Record


class View(Navigator):
    """`book` is None if the preprocessor failed. Brackets and the outline work even then."""

    def __init__(self, file: SourceFile, book: RuleBook | None, context: Context) -> None:
        super().__init__(file, book.records if book else None, never_nested=SECTIONS)
        self.book, self.context = book, context
        self.files = book.records.files if book else []

    def of(self, file: SourceFile) -> "View":
        """Gives the view of another file of the same input."""
        return self if file is self.file else View(file, self.book, self.context)

    def of_path(self, path: str) -> "View | None":
        """Gives the view of a file of this input, however its path is spelt."""
        return self.of(file) if (file := file_named(path, self.files)) else None

    def statement_of(self, span: Span) -> Statement | None:
        """Finds the statement in which a span, of any file of the input, starts."""
        return self.of(span.file).statement_at(span.start)

    def mentions_around(self, span: Span) -> list[Mention]:
        """Gives the `$names` of the statement in which a span, of any file of the input, starts."""
        return list(mentions(self.of(span.file).brackets(span.start)))

    def is_a(self, name: str, *classes: str) -> bool:
        """Whether a name is that of a record of one of these classes."""
        record = self.record(name)
        return record is not None and any(map(record.is_a, classes))

    def mention_at(self, offset: int) -> Mention | None:
        found = mentions(self.brackets(offset))
        return next((m for m in found if m.written.start <= offset <= m.written.end), None)

    def records_at(self, offset: int) -> list[Record]:
        """Gives the records of the `def` or `defm` at a cursor, and none for another statement."""
        statement = self.statement_at(offset)
        return statement.records() if statement and statement.kind in ("def", "defm") else []

    def rules(self, records: Iterable[Record]) -> list[Rule]:
        """Reads those of the records that are rules with no errors."""
        rules = (record for record in records if record.is_a("GICombineRule"))
        return [rule for record in rules if self.book and (rule := self.book.rule(record))]

    def rule_named(self, name: str) -> Rule:
        """Raises `Refusal` unless the name is that of a rule with no errors."""
        record = self.record(name)
        if not record or not record.is_a("GICombineRule"):
            raise Refusal(f"there is no rule '{name}' that can be read")
        if not (rules := self.rules([record])):
            raise Refusal(f"'{name}' has errors")
        return rules[0]

    def record(self, name: str) -> Record | None:
        try:
            return self.book.records.lookup(name) if self.book and name else None
        except InputError:
            return None

    def derived_from(self, class_name: str) -> list[Record]:
        found = self.book.records.derived_from(class_name) if self.book else ()
        return [each for each in found if not each.anonymous]

    def reference(self, offset: int) -> Reference | None:
        """Finds the identifier at a cursor. In a statement that does not parse, it is global."""
        if not self.book:
            return None
        found = navigation.reference_at(self.book.records, self.file, offset)
        if found and found.symbol:
            return found
        for (kind, _, start, end), _ in self.brackets(offset).tokens:
            if kind == "word" and start <= offset <= end:
                return Reference(word := Span(self.file, start, end), self._global(word))
        return None

    def symbol_at(self, offset: int) -> Symbol | None:
        return found.symbol if (found := self.reference(offset)) else None

    def uses(self, symbol: Symbol) -> Uses:
        """Finds a symbol's uses in this input. It may have been found in another input."""
        if not self.book or not (file := file_named(symbol.span.file.path, self.files)):
            return Uses([], [])
        own = symbol._replace(span=symbol.span._replace(file=file))
        return navigation.uses(self.book.records, own)

    def _global(self, word: Span) -> Symbol | None:
        name, class_ = word.text, self.class_named(word.text)
        record = None if class_ and word.file.text.startswith("<", word.end) else self.record(name)
        if record:
            return Symbol("def", name, record.span, record.span.text != name)
        return class_.symbol() if class_ else None


def open_view(
    path: str, context: Context, texts: Texts, checkpoint: Checkpoint, *, exhaustive: bool = True
) -> View:
    """Loads the input that a file is a part of."""
    with suppress(InputError):
        book = open_book(
            context,
            reader=texts.read,
            cache=texts.cache,
            exhaustive=exhaustive,
            checkpoint=checkpoint,
        )
        if file := file_named(path, book.records.files):
            return View(file, book, context)
    return View(SourceFile(path, texts.read(path)), None, context)
