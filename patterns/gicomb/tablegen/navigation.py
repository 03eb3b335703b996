"""The text of a TableGen input, for editors and lints: its tokens, statements and identifiers.

No field is evaluated. A statement that has to be parsed or run for an answer may add its errors to
the diagnostics. A compilation does not import this module.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gicomb.source.diagnostics import InputError
from gicomb.source.files import Reader, SourceFile, Span
from gicomb.tablegen.evaluate.special_forms import ALL_OPERATORS
from gicomb.tablegen.evaluate.updates import JOINS
from gicomb.tablegen.lookup.evaluation import END
from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.lookup.identifiers import Identifiers, Reference, Symbol, symbol_of
from gicomb.tablegen.records import ParseCache, Records
from gicomb.tablegen.syntax import tokens
from gicomb.tablegen.syntax.brackets import Brackets, Group
from gicomb.tablegen.syntax.index import Index
from gicomb.tablegen.syntax.outline import NAMING, Heading, flattened, headings
from gicomb.tablegen.syntax.preprocess import Preprocessor
from gicomb.tablegen.syntax.sites import MAKERS, Site
from gicomb.tablegen.syntax.tree import Definition
from gicomb.tablegen.values import Record

__all__ = ["Brackets", "Group", "Heading", "Navigator", "Reference", "Statement", "Symbol", "Uses"]
__all__ += ["definitions", "flattened", "included_files", "reference_at", "references"]
__all__ += ["ALL_OPERATORS", "JOINS", "tokens", "uses"]


class Statement:
    """One statement, in one inclusion of its file."""

    def __init__(self, finder: Finder, site: Site) -> None:
        self._finder, self._statements, self._site = finder, finder.program.statements, site
        self.kind, self.name = site.kind, site.entry.word
        """The keyword, and the word after it if there is one."""
        self.extent = site.extent
        self.head = Span(site.file, site.base, site.entry.head_end)
        """The statement without the statements that it holds."""
        self.included = unit.file if (unit := site.unit.includes.get(site.base)) else None
        """The file that an `include` statement brings."""
        self.position = site.position
        """Orders the statements of the whole input."""
        self.stands_alone = site.top is site
        """Whether no `foreach`, `if` or `multiclass` is around the statement."""

    @property
    def parent(self) -> "Statement | None":
        return Statement(self._finder, self._site.parent) if self._site.parent else None

    @property
    def top(self) -> "Statement":
        """The outermost `foreach`, `if` or `multiclass` around the statement, or else itself."""
        return Statement(self._finder, self._site.top)

    def live_text(self, span: Span) -> str:
        """Gives a part of the statement's file, with spaces for what the preprocessor hides."""
        return self._site.unit.index.text[span.start : span.end]

    def files_before(self) -> list[SourceFile]:
        """Gives the files that are read to their end before the statement."""
        return [unit.file for unit in self._statements.units if unit.end <= self.position]

    def parses(self) -> bool:
        return self._statements.tree(self._site) is not None

    def symbol(self) -> Symbol | None:
        """Gives the name that the statement defines, if it has one and parses."""
        tree = self._statements.tree(self._site) if self.kind in NAMING else None
        return symbol_of(self._finder.program, self._site) if tree and tree.name else None

    def parents(self) -> list[Span]:
        """Gives each class or multiclass after the statement's `:`, with its arguments."""
        tree = self._statements.tree(self._site)
        return [*map(self._site.span, tree.parents)] if isinstance(tree, Definition) else []

    def parameters(self) -> list[str]:
        """Gives each template parameter of a class or multiclass, as `type name = default`."""
        site, tree = self._site, self._statements.tree(self._site)
        return [
            f"{each.type} {name}" + (f" = {site.span(each.value).text}" if each.value else "")
            for name, each in (tree.parameters.items() if isinstance(tree, Definition) else ())
        ]

    def fields(self) -> dict[str, str]:
        """Gives each field of a class, inherited or not, with the kind of its type, as `list`."""
        classes = self._finder.program.classes
        if self.kind != "class" or not self.parses():
            return {}
        slots = self._finder.request(classes.layout, self._site).fields.items()
        return {name: classes.resolve(type).kind for name, slot in slots if (type := slot[0].type)}

    def records(self) -> list[Record]:
        """Runs the statement, and gives those of its records whose classes have no errors.

        A `def` in a loop has many, and one in a multiclass has none. A `defm` in a loop has those
        of the whole loop. If the statement stands alone, a second definition of a name is reported.
        """
        finder, site = self._finder, self._site
        if site.kind not in MAKERS or site.top.kind not in MAKERS:
            return []
        made = finder.request(finder.run, site.top)
        own = [r for r in made if r.layout.sound and (site.kind != "def" or r.site is site)]
        for name in [record.name for record in own if self.stands_alone and not record.anonymous]:
            finder.request(finder.search, name, END)
        return list(own)

    def identifiers(self) -> list[Reference]:
        """Gives the definitions and uses in the head of the statement."""
        return _identifiers(self._finder, self._site).found


def _identifiers(finder: Finder, site: Site) -> Identifiers:
    finder.program.budget.checkpoint()
    return finder.request(Identifiers, finder, site)


class Navigator:
    """One file of an input. Without `records`, only `brackets` and `outline` find anything.

    `never_nested` has the operators of dags that stand in no other dag, which helps `brackets` to
    tell where a missing `)` belongs.
    """

    def __init__(
        self, file: SourceFile, records: Records | None, never_nested: Collection[str] = ()
    ) -> None:
        self.file, self._never_nested = file, never_nested
        self._finder = records._finder if records else None
        units = self._finder.program.statements.units if self._finder else ()
        self._units = [unit for unit in units if unit.file is file]

    @cached_property
    def _index(self) -> Index:
        return self._units[0].index if self._units else Index(self.file.text)

    def brackets(self, offset: int) -> Brackets:
        """Reads the statement at a cursor, or else the text between the last one and the cursor."""
        index = self._index
        entries = index.enclosing(offset) or index.enclosing(offset - 1)
        start, end = (entries[-1].start, entries[-1].head_end) if entries else (0, 0)
        if offset > end or not entries:
            around = entries[-1].children if entries else index.entries()
            start, end = max((e.end for e in around if e.end <= offset), default=end), offset
        return Brackets(Span(self.file, start, end), index.text, self._never_nested)

    def outline(self) -> list[Heading]:
        return list(headings(self.file, self._index.text, self._index.entries()))

    def statement_at(self, offset: int) -> Statement | None:
        """Finds the innermost statement that covers an offset."""
        for unit in self._units:
            if self._finder and (site := self._finder.program.statements.at(unit, offset)):
                return Statement(self._finder, site)
        return None

    def statements(self) -> Iterator[Statement]:
        """Gives every statement of the file, nested or not, for each time that it is included."""
        if finder := self._finder:
            for unit in self._units:
                yield from (Statement(finder, s) for s in finder.program.statements.within(unit))

    def includes(self) -> set[SourceFile]:
        """Gives the file and all that it includes, directly or not."""
        units = list(self._units)
        for unit in units:
            units += unit.includes.values()
        return {unit.file for unit in units}

    def class_named(self, name: str) -> Statement | None:
        """Finds the last statement, in the whole input, of a class or else of a multiclass."""
        for kind in ("class", "multiclass"):
            if self._finder and (sites := self._finder.program.classes.definitions(kind, name)):
                return Statement(self._finder, sites[-1])
        return None

    def global_named(self, name: str) -> Statement | None:
        """Finds a `def`, `defvar`, `defset` or `deftype` of the whole input that spells a name."""
        if self._finder and (sites := self._finder.program.index.written(name)):
            return Statement(self._finder, sites[0])
        return None

    def class_names(self) -> set[str]:
        """Gives the names of all classes and multiclasses, and a few other words."""
        return set(self._finder.program.index.class_names() if self._finder else ())

    def computed_names(self) -> set[str]:
        """Gives the file's words that name a record, made so far, whose name is put together."""
        made = self._finder.records if self._finder else {}
        words = made.keys() & re.findall(tokens.WORD, self.file.text, re.ASCII)
        return {word for word in words if made[word].span.text != word}


class Uses(NamedTuple):
    spans: list[Span]
    """Each identifier that means the symbol, with its definition."""
    doubtful: list[Span]
    """Where else the word is, outside comments and code, with no known meaning: in a string, a
    pasted name, a statement that does not parse, or text that `#ifdef` hides."""


def definitions(records: Records, file: SourceFile) -> list[tuple[Symbol, Span]]:
    """Gives each statement of a file that names something, at any depth, with its whole extent."""
    statements = {each.extent: each for each in Navigator(file, records).statements()}
    return [(symbol, extent) for extent, each in statements.items() if (symbol := each.symbol())]


def references(records: Records, file: SourceFile) -> list[Reference]:
    """Gives every identifier of a file that is a definition or a use, in order."""
    statements = Navigator(file, records).statements()
    found = {
        r.span.start: r for each in statements for r in each.identifiers() if r.span.file is file
    }
    return [found[start] for start in sorted(found)]


def reference_at(records: Records, file: SourceFile, offset: int) -> Reference | None:
    """Finds the identifier that an offset is in or just after."""
    statement = Navigator(file, records).statement_at(offset)
    found = statement.identifiers() if statement else ()
    return next((each for each in found if each.span.contains(Span(file, offset, offset))), None)


def uses(records: Records, symbol: Symbol) -> Uses:
    """Finds a symbol's uses in every file. Only the statements that have its word are parsed."""
    finder, name = records._finder, symbol.name
    known: dict[Site | None, dict[Span, Symbol | None]] = {None: {}}
    meanings: dict[Span, Symbol | None] = {}
    keywords: set[Span] = set()
    for unit in finder.program.statements.units:
        text, offsets = unit.file.text, unit.cached.mentions(name)
        for offset, kind in zip(offsets, tokens.kinds_at(text, offsets), strict=True):
            span = Span(unit.file, offset, offset + len(name))
            if kind == "word":
                site = finder.program.statements.at(unit, offset)
                if site and site not in known:
                    identifiers = _identifiers(finder, site)
                    known[site] = dict(identifiers.found)
                    keywords.update(identifiers.let_modes)
                meanings[span] = known[site].get(span) or meanings.get(span)
            elif kind == "string" and text.startswith(f'"{name}"', offset - 1):
                meanings.setdefault(span, None)  # `!cast` may look the string up.
    return Uses(
        [span for span, meaning in meanings.items() if meaning == symbol],
        [span for span, meaning in meanings.items() if meaning is None and span not in keywords],
    )


def included_files(
    path: str,
    include_dirs: Sequence[str],
    defines: Sequence[str],
    reader: Reader,
    cache: ParseCache,
) -> list[SourceFile]:
    """Gives a file and its includes, without parsing; after an error, those read before it."""
    try:
        preprocessor = Preprocessor(include_dirs, defines, reader, cache)
    except InputError:
        return []
    with suppress(InputError):
        preprocessor.run(path)
    return preprocessor.files
