"""What is wrong with an input, as data. Renderers turn it into text."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gicomb.source.files import Span

Severity = Literal["error", "warning", "hint"]


class Note(NamedTuple):
    """A second place that explains a diagnostic."""

    message: str
    span: Span | None = None


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    """Edits that, made together, remove a diagnostic."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool = False
    """Whether `--fix` applies it without `--unsafe-fixes`."""


class Diagnostic(NamedTuple):
    """One finding. Messages are in lower case and have no full stop."""

    code: str
    """The stable name of this kind of finding, such as `unknown-name`."""
    message: str
    span: Span | None
    notes: tuple[Note, ...] = ()
    help: str | None = None
    fix: Fix | None = None
    severity: Severity = "error"
    rule: str | None = None
    """The name of the rule or PatFrag that the finding is about."""
    optional: bool = False
    """Whether the finding is reported only if its code is selected."""


class Selection(NamedTuple):
    """Which warnings and hints are wanted. Errors always are."""

    selected: frozenset[str] | None = None
    """The codes whose findings are all reported, or None if there is no `select`."""
    ignored: frozenset[str] = frozenset()
    has_defaults: bool = True
    """Whether the findings of other codes are reported too, apart from the optional ones."""
    turned_on: frozenset[str] = frozenset()
    """The codes that are off by default in general, but on for these files."""

    def wants(self, code: str, *, optional: bool = False) -> bool:
        by_default = self.has_defaults and (not optional or code in self.turned_on)
        return code not in self.ignored and (by_default or code in (self.selected or ()))

    def overridden_by(self, other: "Selection") -> "Selection":
        """A new `select` starts afresh, and an `ignore` alone adds to the codes ignored here."""
        if other.selected is not None:
            return other._replace(turned_on=self.turned_on)
        return self._replace(ignored=self.ignored | other.ignored)


class InputError(Exception):
    """The input has errors. Carries them, and any warnings found on the way."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        from gicomb.source.render import render

        return "".join(map(render, self.diagnostics))


class Diagnostics:
    """Collects the findings of one run, each once, in the order they were made."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, Span | None], Diagnostic] = {}
        self.error_count = 0
        """This count includes repeats, so that a stage can tell if its own work found an error."""

    def add(self, diagnostic: Diagnostic) -> None:
        self._found.setdefault(diagnostic[:3], diagnostic)
        self.error_count += diagnostic.severity == "error"

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.add(diagnostic)

    def __iter__(self) -> Iterator[Diagnostic]:
        return iter(self._found.values())

    def in_source_order(self) -> list[Diagnostic]:
        """Sorts the findings by place. Files come in the order of their first finding."""
        rank: dict[object, int] = {}
        for found in self:
            rank.setdefault(found.span and found.span.file, len(rank))
        return sorted(
            self, key=lambda d: (rank[d.span.file], d.span.start) if d.span else (rank[None], 0)
        )

    def raise_errors(self) -> None:
        if self.error_count:
            raise InputError(*self.in_source_order())
