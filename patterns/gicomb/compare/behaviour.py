"""What the rules of an input do, without all that cannot change a matcher.

The names of operands, the layout of the text, and the classes, loops and PatFrags that a rule is
made of are gone. The results are plain values, so those of two inputs can be compared.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import attrs

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import UserPredicate
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.values import Code, Local
from gicomb.project.context import Order
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.tablegen.records import deep_stack
from gicomb.tablegen.values import Record
from gicomb.target.instructions import Instruction


class Form(NamedTuple):
    """What one candidate does."""

    tests: Hashable
    """The root's opcode, the checks, the guards that are not C++, and the subtarget predicates."""
    actions: Hashable
    code: Hashable
    """The C++ in the order that it runs, and the type of each match data that it uses."""


class RuleBehaviour(NamedTuple):
    candidates: list[Candidate]
    forms: list[Form]
    """The form of each candidate."""


class ListBehaviour(NamedTuple):
    """A combiner, or a group that no other list holds."""

    cxx_names: tuple[str, ...]
    """A combiner's class and method."""
    rules: list[str]
    """The rules in the order of their numbers. One with errors has its place among them too."""
    tried: dict[str, list[tuple[str, int]]]
    """For each root opcode, the rule and the index of each candidate, as they are tried."""


class Behaviour(NamedTuple):
    """Rules and lists go by their names. Anonymous ones are numbered in the order they are met."""

    rules: dict[str, RuleBehaviour]
    """Every rule that has no errors, listed or not."""
    lists: dict[str, ListBehaviour]
    errors: list[Diagnostic]


@deep_stack
def behaviour_of(
    book: RuleBook, order: Order, checkpoint: Callable[[], None] = lambda: None
) -> Behaviour:
    """Reads and lowers all the rules of an input."""
    anonymous: dict[Record, str] = {}
    rules: dict[str, RuleBehaviour] = {}

    def name_of(record: Record) -> str:
        if record.anonymous:
            return anonymous.setdefault(record, f"anonymous #{len(anonymous) + 1}")
        return record.name

    def is_sound(record: Record) -> bool:
        checkpoint()
        if name_of(record) not in rules and (rule := book.rule(record)):
            rules[name_of(record)] = rule_behaviour(rule)
        return name_of(record) in rules

    for record in _all_of(book, "GICombinePatFrag"):
        book.fragment(record)
    for record in _all_of(book, "GICombineRule"):
        is_sound(record)

    lists = {}
    for group in _outermost_lists(book):
        listed = book.listed_rules(group)
        names = [name_of(record) for record in listed if is_sound(record)]
        tried = order_tried({name: rules[name] for name in names}, order)
        combiner = book.combiner(group) if group.is_a("GICombiner") else None
        cxx_names = (combiner.class_name, combiner.method_name) if combiner else ()
        lists[name_of(group)] = ListBehaviour(cxx_names, [*map(name_of, listed)], tried)
    return Behaviour(rules, lists, [d for d in book.diagnostics if d.severity == "error"])


def rule_behaviour(rule: Rule) -> RuleBehaviour:
    candidates = lower(rule)
    return RuleBehaviour(candidates, [*map(_form, candidates)])


def order_tried(
    listed: Mapping[str, RuleBehaviour], order: Order
) -> dict[str, list[tuple[str, int]]]:
    """Gives the `tried` of a `ListBehaviour` that has these rules, in this order."""
    places = {c: (n, i) for n, rule in listed.items() for i, c in enumerate(rule.candidates)}
    ordered = order_candidates((rule.candidates for rule in listed.values()), order)
    return {opcode: [places[c] for c in each] for opcode, each in ordered.items()}


def _all_of(book: RuleBook, class_name: str) -> list[Record]:
    try:
        return book.records.derived_from(class_name)
    except InputError as error:
        book.diagnostics.extend(error.diagnostics)
        return []


def _outermost_lists(book: RuleBook) -> Iterator[Record]:
    """The order within an inner group shows in the lists that hold it."""
    groups, holders = _all_of(book, "GICombineGroup"), Counter[Record]()
    for group in groups:
        with suppress(InputError):
            if isinstance(members := group.get("Rules"), list):
                holders.update(each for each in members if isinstance(each, Record))
    return (group for group in groups if not holders[group] or group.is_a("GICombiner"))


def _form(candidate: Candidate) -> Form:
    rewrite, guards = candidate.rewrite, [guard for guard, _ in candidate.guards]
    used_data: dict[object, int] = {}
    plain = partial(plain_value, used_data=used_data)
    code = plain((match_code_of(candidate), rewrite.apply_code))
    types = dict(rewrite.match_data)
    tests = (
        plain(candidate.root),
        frozenset(map(plain, candidate.checks)),
        frozenset(plain(g) for g in guards if not isinstance(g, UserPredicate)),
        frozenset((str(p.condition), p.per_function) for p in candidate.rule.predicates),
    )
    data = tuple(plain(types[str(name)]) for name in used_data)
    return Form(tests, plain((rewrite.actions, rewrite.erases_root, rewrite.reuses)), (code, data))


def match_code_of(candidate: Candidate) -> tuple[Code, ...]:
    """Match code is a guard or part of the rewrite, depending on where its match data must live."""
    guards = (guard.code for guard, _ in candidate.guards if isinstance(guard, UserPredicate))
    return *guards, *candidate.rewrite.match_code


def plain_value(value: object, used_data: dict[object, int]) -> Hashable:
    """Gives a part of a candidate in a form that does not depend on the input it was read from.

    `used_data` numbers the names of match data, and gains those that are met for the first time.
    """

    def plain(value: object) -> Hashable:
        match value:
            case Instruction():
                return value.namespace, value.opcode, value.intrinsic
            case Code():
                return tuple(map(plain, value.pieces))
            case Local("data", name):
                return "data", used_data.setdefault(name, len(used_data))
            case Span():
                return None
            case Record():
                return value.name
            case tuple() | list():
                return type(value).__name__, *map(plain, value)
            case frozenset():
                return frozenset(map(plain, value))
            case str():
                return str(value)
            case _ if attrs.has(kind := type(value)):
                compared = (field.name for field in attrs.fields(kind) if field.eq)
                return kind.__name__, *(plain(getattr(value, name)) for name in compared)
        return value

    return plain(value)
