"""Finds the `$names` among the tokens of a rule or PatFrag, and the section that holds each."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gicomb.lsp.forms import FORMS, Place
from gicomb.lsp.scopes import Scope, home, scope_within
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Brackets, Group

PATTERN_LISTS = ("match", "apply", "combine", "pattern")
DECLARATIONS = ("defs", "outs", "ins")
SECTIONS = PATTERN_LISTS + DECLARATIONS
"""The operators of the dags that are the parts of a rule or PatFrag."""

_EXPANSIONS = {
    "code": re.compile(r"\\[\\$]|\$\{(\w+)\}"),
    "string": re.compile(r"\\\\(?:\\\\|\$)|\$\{(\w+)\}"),  # TableGen halves its backslashes.
}


class Mention(NamedTuple):
    """One place where an operand, an instruction or match data is named."""

    span: Span
    """The name alone, with no `$` and no braces."""
    form: Literal["operand", "label", "code", "type"]
    """`$x` in a dag, `(...):$x`, `${x}`, or `GITypeOf<"$x">`."""
    group: Group
    """The brackets around the name; for a label, the pattern that it names."""

    @property
    def name(self) -> str:
        return self.span.text

    @property
    def written(self) -> Span:
        """The name with its `$` and braces."""
        file, start, end = self.span
        braces = self.form == "code"
        return Span(file, start - 1 - braces, end + braces)

    @property
    def scope(self) -> Scope:
        around = self.group.parent if self.form == "label" else self.group
        return scope_at(around, self.span.start) if around else ()


def mentions(brackets: Brackets) -> Iterator[Mention]:
    file = brackets.span.file
    for index, ((kind, text, start, end), group) in enumerate(brackets.tokens):
        if kind == "variable" and text != "$":
            before = brackets.tokens[max(0, index - 2) : index]
            if [token.text for token, _ in before] == [")", ":"] and not is_nested(before[0][1]):
                yield Mention(Span(file, start + 1, end), "label", before[0][1])
            else:
                yield Mention(Span(file, start + 1, end), "operand", group)
        elif kind in _EXPANSIONS:
            if group.head == "GITypeOf" and re.fullmatch(r'"\$\w+"', text):
                yield Mention(Span(file, start + 2, end - 1), "type", group)
            for found in _EXPANSIONS[kind].finditer(text):
                if found[1]:
                    yield Mention(
                        Span(file, start + found.start(1), start + found.end(1)), "code", group
                    )


def is_nested(group: Group) -> bool:
    """Whether a dag is an operand of a pattern, and so leaves out its result."""
    outer = group.parent
    if not outer or not outer.is_dag or outer.head in PATTERN_LISTS:
        return False
    form = FORMS.get(outer.head)
    if form and Place.APPLY in form.stands and (Place.MATCH not in form.stands or in_apply(outer)):
        return is_nested(outer)  # The form holds whole patterns if it is one itself.
    return True


def in_apply(group: Group) -> bool:
    return section(group) == "apply"


def scope_at(group: Group, offset: int) -> Scope:
    scope: Scope = ()
    for each in () if in_apply(group) else reversed([*group.outwards()]):
        if each.is_dag:
            scope = scope_within(scope, each.head, each.start, bisect_left(each.commas, offset))
    return scope


def section(group: Group) -> str | None:
    """Gives the operator, such as `match` or `defs`, of the section that a group is or is in."""
    return next((each.head for each in _sections(group)), None)


def argument_index(group: Group, offset: int) -> int:
    """Gives the position of the argument at an offset. Flags are not counted."""
    children = () if group.head in FORMS else group.children
    flags = sum(child.head == "MIFlags" and child.end < offset for child in children)
    return max(0, bisect_left(group.commas, offset) - flags)


def visible_from(group: Group, found: list[Mention]) -> list[Mention]:
    """Each alternative of a PatFrag has its own names, and shares only the parameters."""
    own = _alternative(group)
    return [each for each in found if _alternative(each.group) in (None, own)]


def same_as(mention: Mention, found: list[Mention]) -> list[Mention]:
    """Keeps the mentions of the thing that one of them names."""
    named = [each for each in found if each.name == mention.name]
    is_shared = any(_alternative(each.group) is None for each in named)
    named = named if is_shared else visible_from(mention.group, named)
    scopes = {each.scope for each in named}
    return [each for each in named if home(each.scope, scopes) == home(mention.scope, scopes)]


def _alternative(group: Group) -> Group | None:
    return next(_sections(group)) if section(group) == "pattern" else None


def _sections(group: Group) -> Iterator[Group]:
    return (each for each in group.outwards() if each.is_dag and each.head in SECTIONS)
