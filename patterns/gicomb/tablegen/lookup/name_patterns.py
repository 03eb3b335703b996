"""What can be said of a record's name without running the statements around it.

A pattern is text in which `ANY` stands for any characters, and `NAME` for the name that a `defm`
will give to the multiclass.
"""

from collections.abc import Mapping
from typing import NamedTuple

from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.lookup.scoping import NameUse
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call, Instance, Member, Name, Node, Paste, String

ANY, NAME = "\0", "\1"
_MOST_EXPRESSIONS = 300
"""This many expressions are looked at for one name. Any further one stands for `ANY`."""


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


def name_pattern(program: Program, site: Site, node: Node) -> str:
    """Gives the pattern of `node`, which is the name of a `def` or `defm`."""
    pattern = _Reader(program).pattern(node, _Context(site), verbatim=True)
    if site.top.kind != "multiclass":
        return pattern
    prefixes = {NameUse.NONE: NAME, NameUse.FOLDABLE: ANY, NameUse.KEPT: ""}
    return prefixes[program.scoping.use_of_name(site, node)] + pattern


class _Context(NamedTuple):
    """The statement that holds an expression. A class has its arguments and their context too."""

    site: Site
    given: Mapping[str, Node] = {}
    caller: "_Context | None" = None


class _Reader:
    def __init__(self, program: Program) -> None:
        self._program, self._left = program, _MOST_EXPRESSIONS

    def pattern(self, node: Node, context: _Context, verbatim: bool = False) -> str:
        self._left -= 1
        match node:
            case _ if self._left < 0:
                return ANY
            case String() if ANY not in node.text and NAME not in node.text:
                return node.text
            case Paste(parts=[first, *rest]):
                lead = self.pattern(first, context, verbatim)
                return lead + "".join([self.pattern(part, context, True) for part in rest])
            case Call(name="strconcat"):
                return "".join([self.pattern(each, context) for each in node.arguments])
            case Call(name="subst", arguments=[String() as old, String() as new, text]) if old.text:
                before = self.pattern(text, context)
                return _substituted(before, old.text, self.pattern(new, context))
            case Member():
                return self._field(node, context)
            case Name():
                meaning = self._meaning(node, context)
                if meaning is None:
                    return node.text if verbatim else ANY
                return meaning if isinstance(meaning, str) else self.pattern(*meaning)
        return ANY

    def _meaning(self, name: Name, context: _Context) -> tuple[Node, _Context] | str | None:
        """Gives the expression or the pattern that a local name stands for; None for a global."""
        site, scoping = context.site, self._program.scoping
        in_class = site.kind == "class"
        local = scoping.resolve(name, site) if in_class else scoping.in_blocks(name.text, site)
        if local is None:
            return None
        if local.kind == "field":
            return _own_value(self._program.classes.layout(site), name.text, context)
        if local.kind == "parameter" and name.text in context.given and context.caller:
            return context.given[name.text], context.caller
        if local.kind == "block" and (tree := self._program.statements.tree(local.site)):
            return tree.value, _Context(local.site)
        return NAME if local.kind == "NAME" and not in_class else ANY

    def _field(self, node: Member, context: _Context) -> str:
        base = node.base
        if isinstance(base, Name) and isinstance(meaning := self._meaning(base, context), tuple):
            base, context = meaning
        if not isinstance(base, Instance) or any(value for _, value in base.arguments):
            return ANY
        if (layout := self._program.classes.only(base.name.text)) is None:
            return ANY
        arguments = (first for first, _ in base.arguments)
        given = dict(zip(layout.tree.parameters, arguments, strict=False))
        value = _own_value(layout, node.field.text, _Context(layout.site, given, context))
        return value if isinstance(value, str) else self.pattern(*value)


def _own_value(layout: Layout, field: str, context: _Context) -> tuple[Node, _Context] | str:
    slot = layout.fields.get(field)
    # A `let append` or a `let prepend` holds only a part of the value.
    if slot and slot[1].value and not slot[1].mode and slot[2] == layout.name:
        return slot[1].value, context
    return ANY


def _substituted(pattern: str, old: str, new: str) -> str:
    known, *rest = literals(pattern)
    *settled, last = known.split(old)
    if rest:  # An `old` may start near the end of what is known.
        cut = next(at for at in range(len(last) + 1) if old.startswith(last[at:]))
        last = last[:cut] + ANY
    return new.join([*settled, last])
