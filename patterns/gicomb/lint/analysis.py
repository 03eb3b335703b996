"""The records, rules and candidates behind the findings for some files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property

from gicomb.lint.incremental import Snapshot
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.project.context import Context
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile
from gicomb.tablegen.values import Record

_KINDS = ("GICombine", "GICombinePatFrag")


class Analysis:
    """The findings for some files, and the rules behind them. Each part is worked out once."""

    def __init__(self, context: Context, book: RuleBook, checkpoint: Callable[[], None]) -> None:
        self.context, self.book, self.checkpoint = context, book, checkpoint
        self.files: dict[str, SourceFile] = {}
        """The files that were checked, by the paths that named them."""
        self.diagnostics: list[Diagnostic] = []
        self.complete = True
        """This is False if some findings were carried over from an earlier version of a file."""
        self.snapshot: Snapshot | None = None
        self.listed, self.ordered = cache(self._listed), cache(self._ordered)
        self.lists, self.candidates = cache(self._lists), cache(self._candidates)

    @cached_property
    def defined(self) -> list[Record]:
        """The rules, groups, combiners and PatFrags of the files that were checked."""
        return self.all_of(_KINDS, list(self.files.values()))

    def all_of(self, classes: Iterable[str], files: list[SourceFile] | None = None) -> list[Record]:
        found: list[Record] = []
        for name in classes:
            with reporting(self.book):
                found += self.book.records.derived_from(name, files)
        return found

    def _lists(self) -> list[Record]:
        """Gives every combiner, then each group of the checked files that no other list holds."""
        groups = dict.fromkeys(self.all_of(["GICombiner"]))
        groups |= dict.fromkeys(r for r in self.defined if r.is_a("GICombineGroup"))
        inner = {member for group in self.reached(groups) for member in self.members(group)}
        return [group for group in groups if group not in inner or group.is_a("GICombiner")]

    def reached(self, records: Iterable[Record]) -> list[Record]:
        """Gives these records, and all that the groups among them hold at any depth."""
        found = list(records)
        seen = set(found)
        for record in found:
            new = [member for member in dict.fromkeys(self.members(record)) if member not in seen]
            seen.update(new)
            found += new
        return found

    def members(self, group: Record) -> list[Record]:
        if not group.is_a("GICombineGroup"):
            return []
        with reporting(self.book):
            listed = group.get("Rules")
            return [m for m in listed if isinstance(m, Record)] if isinstance(listed, list) else []
        return []

    def _listed(self, group: Record) -> list[Record]:
        """Gives the rule records of a group or combiner, each at the index that is its number."""
        with reporting(self.book):
            return self.book.listed_rules(group)
        return []

    def rule(self, record: Record) -> Rule | None:
        self.checkpoint()
        return self.book.rule(record)

    def rules_of(self, group: Record) -> list[Rule]:
        """Gives the rules of a group or combiner that have no errors."""
        return [rule for record in self.listed(group) if (rule := self.rule(record))]

    def _candidates(self, rule: Rule) -> list[Candidate]:
        self.checkpoint()
        return lower(rule)

    def _ordered(self, group: Record) -> dict[str, list[Candidate]]:
        """Gives the candidates for each root opcode, in the order that they are tried."""
        return order_candidates(map(self.candidates, self.rules_of(group)), self.context.order)


@contextmanager
def reporting(book: RuleBook) -> Iterator[None]:
    """Adds the errors that a block raises to the book's diagnostics, and goes on after it."""
    try:
        yield
    except InputError as error:
        book.diagnostics.extend(error.diagnostics)
