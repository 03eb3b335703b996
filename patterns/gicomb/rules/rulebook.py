"""The rules, PatFrags and combiners of one input. Each is read and checked once, on demand."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from gicomb.rules.language import require_known_fields
from gicomb.rules.limits import MAX_NESTING
from gicomb.rules.opcode_sets import SetReader
from gicomb.rules.patterns import PatFrag, Reference
from gicomb.rules.read_fragment import read_fragment
from gicomb.rules.read_patterns import PatternReader
from gicomb.rules.read_rule import read_rule
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Combiner, Rule
from gicomb.rules.steps import Steps, in_lockstep
from gicomb.source.diagnostics import Diagnostic, Diagnostics, InputError, Note
from gicomb.source.files import Span
from gicomb.tablegen.records import Records, deep_stack
from gicomb.tablegen.values import INVALID, UNSET, Record, element_span
from gicomb.target.fields import field
from gicomb.target.target import Target

T = TypeVar("T")


class RuleBook:
    """Reads records as rules. Where a method gives None, the reason is in `diagnostics`."""

    def __init__(
        self, records: Records, diagnostics: Diagnostics, extended_llt: bool = False
    ) -> None:
        self.records = records
        self.target = Target(records, extended_llt)
        self.diagnostics = diagnostics
        self._sets = SetReader(self.target)
        self._rules: dict[Record, Rule | None] = {}
        self._fragments: dict[Record, PatFrag | None] = {}
        self._reading: list[Record] = []
        self._known_classes: set[tuple[str, ...]] = set()
        """The lists of classes that give a record no unknown field. Most rules have the same."""

    def rule(self, record: Record) -> Rule | None:
        if record not in self._rules:
            self._read_rules([record])
        return self._rules[record]

    @deep_stack
    def _read_rules(self, records: Sequence[Record]) -> None:
        """Reads some rules together, and reports their findings as if it had read them in turn."""
        reporters = [Reporter(Diagnostics(), record) for record in records]
        rules = in_lockstep([*map(self._rule_in_steps, reporters)])
        self._rules.update(zip(records, rules, strict=True))
        for reporter in reporters:
            self.diagnostics.extend(reporter.diagnostics)

    def _rule_in_steps(self, reporter: Reporter) -> Steps[Rule | None]:
        with reporter:
            return (yield from read_rule(reporter.record, self._reader(reporter)))
        return None

    def fragment(self, record: Record, user: Reference | None = None) -> PatFrag | None:
        """Reads a PatFrag. `user` has the name of what uses it, and the span of that use."""
        if user and (record in self._reading or len(self._reading) > MAX_NESTING):
            code, message = "pattern-cycle", f"the PatFrag '{record.name}' contains itself"
            if record not in self._reading:
                code, message = "limit", f"this is past the limit of {MAX_NESTING} nested PatFrags"
            self.diagnostics.add(Diagnostic(code, message, user.span, rule=user.name))
            return None
        if record not in self._fragments:
            found = Diagnostics()
            self._reading.append(record)
            self._fragments[record] = self._read(record, read_fragment, found)
            self._reading.pop()
            used = (Note(f"'{user.name}' uses '{record.name}' here", user.span),) if user else ()
            self.diagnostics.extend(
                d._replace(notes=d.notes + used) if d.severity == "error" else d for d in found
            )
        return self._fragments[record]

    def read_with(self, record: Record, read: Callable[[Record, PatternReader], T]) -> T | None:
        """Reads a record of another class that has patterns."""
        return self._read(record, read, self.diagnostics)

    @deep_stack
    def _read(
        self, record: Record, read: Callable[[Record, PatternReader], T], diagnostics: Diagnostics
    ) -> T | None:
        with Reporter(diagnostics, record) as reporter:
            return read(record, self._reader(reporter))
        return None

    def _reader(self, reporter: Reporter) -> PatternReader:
        if (classes := tuple(reporter.record.classes)) not in self._known_classes:
            require_known_fields(reporter.record)
            self._known_classes.add(classes)
        return PatternReader(self.target, reporter, self.fragment, self._sets)

    def combiner(self, record: Record) -> Combiner | None:
        """Reads a combiner, with those of its rules that have no errors."""
        return self._read(record, self._read_combiner, self.diagnostics)

    def _read_combiner(self, record: Record, reader: PatternReader) -> Combiner:
        listed = self.listed_rules(record)
        self._read_rules([each for each in listed if each not in self._rules])
        rules = map(self.rule, listed)
        names = [field(record, name, str) for name in ("Classname", "CombineAllMethodName")]
        for name, text in zip(("Classname", "CombineAllMethodName"), names, strict=True):
            if not re.fullmatch(r"(?!\d)\w+", text):
                message = f"'{text}' is not a C++ identifier"
                reader.reporter.error("bad-combiner", message, record.field_span(name))
        return Combiner(record, names[0], names[1], [rule for rule in rules if rule])

    def listed_rules(self, group: Record, done: set[Record] | None = None) -> list[Record]:
        """Lists the rules of a group and of the groups in it, in order, each rule once.

        It passes over the rules and groups in `done`, and adds those that it meets. So calls that
        share that set take linear time in all, however deeply their groups are nested.
        """
        rules, done = [], set() if done is None else done
        first_listing = {group: group.span}
        pending = [(*each, each) for each in self._members(group)][::-1]
        while pending:
            member, span, outermost = pending.pop()
            if member in first_listing:
                message = f"'{member.name}' is listed twice, and only the first listing counts"
                notes = [Note("it is first listed here", first_listing[member])]
                holder, listing = outermost
                if listing.file is not span.file:
                    text = f"'{group.name}' reaches the second listing through '{holder.name}'"
                    notes.append(Note(text, listing))
                found = Diagnostic("listed-twice", message, span, tuple(notes), severity="warning")
                self.diagnostics.add(found._replace(rule=member.name))
            elif member not in done:
                first_listing[member] = span
                if member.get("Rules") is not UNSET:
                    pending += reversed([(*each, outermost) for each in self._members(member)])
                elif member.is_a("GICombineRule"):
                    rules.append(member)
                else:
                    message = f"'{member.name}' is neither a rule nor a group"
                    self.diagnostics.add(Diagnostic("bad-combiner", message, span))
        done.update(first_listing)
        return rules

    def _members(self, group: Record) -> Iterator[tuple[Record, Span]]:
        try:
            require_known_fields(group)
            members = field(group, "Rules", list)
        except InputError as error:
            self.diagnostics.extend(error.diagnostics)
            return
        for index, member in enumerate(members):
            span = element_span(members, index) or group.span
            if isinstance(member, Record):
                yield member, span
            elif member is not INVALID:
                self.diagnostics.add(Diagnostic("bad-combiner", "this is not a rule", span))
