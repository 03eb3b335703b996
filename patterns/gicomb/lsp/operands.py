"""Where else a `$name` is mentioned, and which mention defines it.

Usually its own statement has them all. But a class may write part of a rule, and a `def` the rest,
so statements are tied together by the rules and PatFrags that they make.
"""

from collections.abc import Iterable
from typing import NamedTuple

from gicomb.lsp.forms import FORMS
from gicomb.lsp.mentions import DECLARATIONS, Mention, same_as, section
from gicomb.lsp.scopes import Scope, home, scope_within
from gicomb.lsp.signatures import (
    argument_at,
    operator_arguments,
    replaces_register,
    whole_signature,
)
from gicomb.lsp.view import View
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.rules.read_code import read_code
from gicomb.rules.read_values import read_type_of
from gicomb.rules.reporter import Reporter
from gicomb.source.diagnostics import Diagnostics, InputError
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Group
from gicomb.tablegen.values import Dag, Record, Value

_RULE_FIELDS = ("Defs", "Match", "Apply", "Action0", "Action1")
_MOST_VALUES = 100_000


class Name(NamedTuple):
    """A `$name` in an evaluated dag, and where it is written, with its `$` or `${ }`."""

    name: str
    span: Span
    scope: Scope
    """The test that the name is local to, if any."""

    @property
    def key(self) -> tuple[str, Scope]:
        """Two names of one namespace are the same operand if they have the same key."""
        return self.name, self.scope


class Namespace(NamedTuple):
    """The names in a rule, or in one alternative of a PatFrag, once it is evaluated."""

    record: Record
    names: list[Name]
    code: list[str]
    """The text of its C++."""


class Operand(NamedTuple):
    mentions: list[Mention]
    namespaces: list[Namespace]
    """The namespaces that have the operand."""
    computed: list[Span]
    """The places where TableGen computes the operand's name, so that no mention spells it."""


def namespaces(records: Iterable[Record]) -> list[Namespace]:
    """Gives the namespaces of rules and PatFrags, even of faulty ones, so long as they evaluate."""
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
        found += [_namespace(record, values) for values in parts]
    return found


def all_namespaces(view: View) -> list[Namespace]:
    records = view.book.records if view.book else None
    classes = ("GICombineRule", "GICombinePatFrag")
    return namespaces(each for name in classes if records for each in records.derived_from(name))


def _namespace(record: Record, values: list[Value]) -> Namespace:
    quiet, names, code = Reporter(Diagnostics(), record), list[Name](), list[str]()
    # Dags can share parts, so a small file can make one that is too large to walk.
    waiting: list[tuple[Value, Span, Scope | None]] = [(value, record.span, ()) for value in values]
    for number, (value, span, scope) in zip(range(_MOST_VALUES), waiting, strict=False):
        match value:
            case Dag():
                operator = value.operator.name if isinstance(value.operator, Record) else ""
                waiting.append((value.operator, value.operator_span, scope))
                for position, arg in enumerate(value.args):
                    inner = None  # An apply has no scopes.
                    if scope is not None and operator != "apply":
                        inner = scope_within(scope, operator, number, position)
                    if arg.name:
                        names.append(Name(arg.name, arg.name_span or arg.span, inner or ()))
                    waiting.append((arg.value, arg.span, inner))
            case str():
                names += (
                    Name(*each, ()) for each in read_code(value, span, None, quiet).references
                )
                code.append(str(value))
            case Record() if value.is_a("GITypeOf"):
                if written := read_type_of(value, span, quiet):
                    names.append(Name(written.operand, written.operand_span, scope or ()))
    scopes: dict[str, set[Scope]] = {}
    for each in names:
        scopes.setdefault(each.name, set()).add(each.scope)
    return Namespace(record, [n._replace(scope=home(n.scope, scopes[n.name])) for n in names], code)


def operand_at(view: View, mention: Mention) -> Operand:
    """Follows a mention. Other statements are evaluated only if they may share the operand."""
    statement = view.statement_at(mention.span.start)
    if statement is None or statement.kind == "def":
        own = namespaces(view.records_at(mention.span.start))
        if all(space.record.extent.contains(r.span) for space in own for r in space.names):
            return follow(view, mention.name, [mention.span], own)
    return follow(view, mention.name, [mention.span], all_namespaces(view))


def follow(view: View, name: str, starts: Iterable[Span], spaces: list[Namespace]) -> Operand:
    """Finds all the mentions that must have the same name as those at `starts`."""
    users: dict[Span, list[tuple[int, Scope]]] = {}
    for number, space in enumerate(spaces):
        for reference in space.names:
            if reference.name == name:
                users.setdefault(reference.span, []).append((number, reference.scope))
    mentions: dict[Span, Mention] = {}
    entered: dict[tuple[int, Scope], Namespace] = {}
    computed, waiting = [], list(starts)
    for span in waiting:
        if span in mentions:
            continue
        around = view.mentions_around(span)
        here = next((m for m in around if span in (m.span, m.written)), None)
        if here is None or here.name != name:
            computed.append(span)
            continue
        for mention in same_as(here, around):
            mentions[mention.written] = mention
            for number, scope in users.get(mention.written, ()):
                if (number, scope) not in entered:
                    entered[number, scope] = spaces[number]
                    waiting += [r.span for r in spaces[number].names if r.key == (name, scope)]
    return Operand(list(mentions.values()), list(entered.values()), computed)


def defines(view: View, mention: Mention) -> bool:
    """Whether a mention is a result of its pattern."""
    group = mention.group
    if mention.form != "operand" or replaces_register(group):
        return False
    if nested := nested_named(mention):
        form = whole_signature(view, nested)
        return form is not None and any(each.is_def for each in form.arguments)
    argument = argument_at(view, group, mention.span.start)
    return argument is not None and argument.is_def


def nested_named(mention: Mention) -> Group | None:
    """Finds the dag in `(...):$name`, where that is an operand of another pattern."""
    group, start = mention.group, mention.span.start
    before = (child for child in group.children if child.is_dag and child.end < start)
    return next(
        (c for c in before if not any(c.end < comma < start for comma in group.commas)), None
    )


def definition(view: View, mentions: list[Mention]) -> Mention:
    """Picks the mention that defines an operand.

    That is its declaration; or else its def, or its first use, in the match and then in the apply.
    A test or a condition defines only a name that no pattern around it has.
    `root:$x` declares nothing: it points to something in the match.
    """

    def rank(mention: Mention) -> tuple[int, int, int]:
        group = mention.group
        if group.head in DECLARATIONS:
            return (3 if is_root(mention) and group.head == "defs" else 0), 0, 0
        if mention.form in ("code", "type"):
            return 4, 0, 0
        binds = (mention.form == "label" and group.head != "MIFlags") or defines(view, mention)
        only_reads = any(group.head in table for table in (BUILTINS, CONSTANT_OPERATORS, FORMS))
        stage = 2 if section(group) == "apply" else 1
        return stage, len(mention.scope), 0 if binds else 1 + only_reads

    return min(mentions, key=rank)


def is_root(mention: Mention) -> bool:
    return declared_as(mention) == "root"


def declared_as(mention: Mention) -> str:
    """Gives the text before a mention's colon: `i32`, `root`, a kind of match data, or nothing."""
    group, (file, start, _) = mention.group, mention.written
    head_end = arguments.end + 1 if (arguments := operator_arguments(group)) else group.head_end
    begin = max([head_end, *(comma + 1 for comma in group.commas if comma < start)])
    before = file.text[begin:start].strip()
    return before[:-1].strip() if mention.form == "operand" and before.endswith(":") else ""
