"""What can be said of a record's name without running the statements around it.

A pattern is text in which `ANY` stands for any characters, and `NAME` for the name that a `defm`
will give to the multiclass.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call, Instance, Member, Name, Node, Paste, String

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

ANY, NAME = "\0", "\1"
_EFFORT = 300
"""Expressions to look at for one name. The rest stand for anything."""


def literals(pattern: str) -> list[str]:
    return pattern.replace(NAME, ANY).split(ANY)


def fits(name: str, pattern: str) -> bool:
    first, *rest = literals(pattern)
    if not rest or not name.startswith(first):
        return name == pattern
    at = len(first)
    for part in rest[:-1]:
        at = name.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return name[at:].endswith(rest[-1])


def name_pattern(world: World, site: Site, node: Node) -> str:
    """The pattern of the name of a `def` or `defm`."""
    pattern = _Reader(world).pattern(node, _Context(site), verbatim=True)
    prefixed = site.top.kind == "multiclass" and not world.blocks.mentions_name(site, node)
    return NAME * prefixed + pattern


class _Context(NamedTuple):
    """A statement; and, in a class that `Class<...>` uses, its arguments and where they are."""

    site: Site
    layout: Layout | None = None
    given: Mapping[str, Node] = {}
    caller: _Context | None = None


class _Reader:
    def __init__(self, world: World) -> None:
        self._world, self._effort = world, _EFFORT

    def pattern(self, node: Node, context: _Context, verbatim: bool = False) -> str:
        self._effort -= 1
        match node:
            case _ if self._effort < 0:
                return ANY
            case String() if ANY not in node.text and NAME not in node.text:
                return node.text
            case Paste(parts=[first, *rest]):
                lead = self.pattern(first, context, verbatim)
                return lead + "".join([self.pattern(part, context, True) for part in rest])
            case Call(name="strconcat"):
                return "".join([self.pattern(each, context) for each in node.arguments])
            case Call(name="subst", arguments=[String() as old, String() as new, text]) if old.text:
                return _substituted(
                    self.pattern(text, context), old.text, self.pattern(new, context)
                )
            case Member():
                return self._field(node, context)
            case Name():
                meaning = self._meaning(node, context)
                if meaning is None:
                    return node.text if verbatim else ANY
                return meaning if isinstance(meaning, str) else self.pattern(*meaning)
        return ANY

    def _meaning(self, name: Name, context: _Context) -> tuple[Node, _Context] | str | None:
        """What a local name stands for: an expression or a pattern. None if it is not local."""
        text, layout = name.text, context.layout
        if layout:
            if text in layout.variables:
                return ANY
            if text in layout.fields and layout.shows(text, name.start):
                return _own_value(layout, text, context)
            if text in context.given and context.caller:
                return context.given[text], context.caller
            if text in layout.tree.parameters or text == "NAME":
                return ANY
        local = self._world.blocks.local_definition(text, context.site)
        if local is None:
            return None
        if local.kind == "defvar" and (tree := self._world.statements.tree(local)):
            return tree.value, _Context(local)
        return NAME if text == "NAME" and local.kind == "multiclass" else ANY

    def _field(self, node: Member, context: _Context) -> str:
        base = node.base
        if isinstance(base, Name) and isinstance(meaning := self._meaning(base, context), tuple):
            base, context = meaning
        if not isinstance(base, Instance) or any(value for _, value in base.arguments):
            return ANY
        sites = self._world.classes.definitions("class", base.name.text)
        if len(sites) != 1 or self._world.statements.tree(sites[0]) is None:
            return ANY
        layout = self._world.classes.layout(sites[0])
        given = dict(
            zip(layout.tree.parameters, (first for first, _ in base.arguments), strict=False)
        )
        value = _own_value(layout, node.field.text, _Context(layout.site, layout, given, context))
        return value if isinstance(value, str) else self.pattern(*value)


def _own_value(layout: Layout, field: str, context: _Context) -> tuple[Node, _Context] | str:
    slot = layout.fields.get(field)
    return (slot[1].value, context) if slot and slot[1].value and slot[2] == layout.name else ANY


def _substituted(pattern: str, old: str, new: str) -> str:
    known, *rest = literals(pattern)
    *settled, last = known.split(old)
    if rest:  # An `old` may start near the end of what is known.
        cut = next(at for at in range(len(last) + 1) if old.startswith(last[at:]))
        last = last[:cut] + ANY
    return new.join([*settled, last])
