"""Where else a `$name` is mentioned, and which mention defines it.

Usually its own statement has them all. But a class may write part of a rule, and a `def` the rest,
so statements are tied together by the rules and PatFrags that they make.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gicomb.lsp.scan import DECLARATIONS, Group, Mention
from gicomb.lsp.signatures import argument_at, signature_named
from gicomb.lsp.view import View
from gicomb.rules.operands import TypeOf
from gicomb.rules.patterns import Reference
from gicomb.rules.read_code import read_code
from gicomb.rules.read_values import read_type
from gicomb.rules.reporter import Reporter
from gicomb.source.diagnostics import Diagnostics, InputError
from gicomb.source.files import Span
from gicomb.tablegen.values import Dag, Record, Value

_RULE_FIELDS = ("Defs", "Match", "Apply", "Action0", "Action1")
_MOST_VALUES = 100_000


class Namespace(NamedTuple):
    """The names in a rule, or in one alternative of a PatFrag, once it is evaluated."""

    record: Record
    names: list[Reference]


class Operand(NamedTuple):
    mentions: list[Mention]
    namespaces: list[Namespace]
    """Those that have it."""
    computed: list[Span]
    """Where TableGen makes its name, so that there is no mention to point to."""


def namespaces(records: Iterable[Record]) -> list[Namespace]:
    """Records with errors have theirs too, so long as they evaluate."""
    found = []
    for record in records:
        try:
            if record.is_a("GICombineRule"):
                parts = [[record.get(name) for name in _RULE_FIELDS if record.has(name)]]
            elif record.is_a("GICombinePatFrag"):
                shared = [record.get("OutOperands"), record.get("InOperands")]
                alternatives = record.get("Alternatives")
                listed = alternatives if isinstance(alternatives, list) else []
                parts = [[*shared, each] for each in listed] or [shared]
            else:
                continue
        except InputError:
            continue
        found += [Namespace(record, list(_names(record, values))) for values in parts]
    return found


def all_namespaces(view: View) -> list[Namespace]:
    records = view.book.records if view.book else None
    classes = [c for c in ("GICombineRule", "GICombinePatFrag") if records and records.has_class(c)]
    return namespaces(each for c in classes if records for each in records.derived_from(c))


def _names(record: Record, values: list[Value]) -> Iterator[Reference]:
    quiet = Reporter(Diagnostics(), record)
    # Dags can share parts, so a small file can make one that is too large to walk.
    waiting = [(value, record.span) for value in values]
    for _, (value, span) in zip(range(_MOST_VALUES), waiting, strict=False):
        match value:
            case Dag():
                yield from (Reference(a.name, a.name_span or a.span) for a in value.args if a.name)
                waiting.append((value.operator, value.operator_span))
                waiting += [(arg.value, arg.span) for arg in value.args]
            case str():
                yield from read_code(value, span, None, quiet).references
            case Record() if value.is_a("GITypeOf"):
                if isinstance(written := read_type(value, span, quiet), TypeOf):
                    yield Reference(written.operand, written.operand_span)


def operand_at(view: View, mention: Mention) -> Operand:
    """Evaluates other statements only where the mention's own is not the whole story."""
    site = view.site(mention.span.start)
    if site is None or site.kind == "def":
        own = namespaces(view.made_by(site))
        if all(space.record.extent.contains(r.span) for space in own for r in space.names):
            return follow(view, mention.name, [mention.span], own)
    return follow(view, mention.name, [mention.span], all_namespaces(view))


def follow(view: View, name: str, starts: Iterable[Span], spaces: list[Namespace]) -> Operand:
    """All that must keep one name with the mentions at `starts`."""
    users: dict[Span, list[int]] = {}
    for number, space in enumerate(spaces):
        for reference in space.names:
            if reference.name == name:
                users.setdefault(reference.span, []).append(number)
    mentions: dict[Span, Mention] = {}
    entered: dict[int, Namespace] = {}
    computed, waiting = [], list(starts)
    for span in waiting:
        if span in mentions:
            continue
        scan = view.of(span.file).scan(span.start)
        here = next((m for m in scan.mentions if span in (m.span, m.written)), None)
        if here is None or here.name != name:
            computed.append(span)
            continue
        for mention in scan.same_as(here):
            mentions[mention.written] = mention
            for number in users.get(mention.written, ()):
                if number not in entered:
                    entered[number] = spaces[number]
                    waiting += [r.span for r in spaces[number].names if r.name == name]
    return Operand(list(mentions.values()), list(entered.values()), computed)


def defines(view: View, mention: Mention) -> bool:
    """Whether it is a result of its pattern."""
    group = mention.group
    if mention.form != "operand" or group.head == "GIReplaceReg":
        return False
    if nested := nested_named(mention):
        form = signature_named(view, nested.head)
        return form is not None and any(each.is_def for each in form.arguments)
    argument = argument_at(view, group, mention.span.start)
    return argument is not None and argument.is_def


def nested_named(mention: Mention) -> Group | None:
    """The dag in `(...):$name`, where that is an operand."""
    group, start = mention.group, mention.span.start
    before = (child for child in group.children if child.is_dag and child.end < start)
    return next(
        (c for c in before if not any(c.end < comma < start for comma in group.commas)), None
    )


def definition(view: View, mentions: list[Mention]) -> Mention:
    """A declaration, else the def or else the first use in the match, else the same in the apply.

    `root:$x` declares nothing: it points to something in the match.
    """

    def rank(mention: Mention) -> tuple[int, bool]:
        group, place = mention.group, mention.group.place
        if group.head in DECLARATIONS:
            return (3 if is_root(mention) and group.head == "defs" else 0), False
        if mention.form in ("code", "type"):
            return 4, False
        binds = mention.form == "label" or defines(view, mention)
        return (2 if place and place.head == "apply" else 1), not binds

    return min(mentions, key=rank)


def is_root(mention: Mention) -> bool:
    return declared_as(mention) == "root"


def declared_as(mention: Mention) -> str:
    """What stands before its colon: `i32`, `root`, a kind of match data, or nothing."""
    group, (file, start, _) = mention.group, mention.written
    begin = max([group.head_end, *(comma + 1 for comma in group.commas if comma < start)])
    before = file.text[begin:start].strip()
    return before[:-1].strip() if mention.form == "operand" and before.endswith(":") else ""
