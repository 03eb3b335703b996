"""Records, whose fields are evaluated when they are first read."""

from __future__ import annotations

from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.tablegen.evaluate.convert import (
    convert,
    first_unresolved,
    fixed_bits,
    require_resolved,
    unresolved,
)
from gicomb.tablegen.evaluate.expressions import evaluate, expand_ranges, run_check
from gicomb.tablegen.evaluate.scopes import Frame, Scope
from gicomb.tablegen.lookup.budget import Time
from gicomb.tablegen.lookup.layout import Layout, Owner, Slot
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Binding, List, Literal, Member, Name, Node, String, Type
from gicomb.tablegen.values import INVALID, UNSET, Bits, Record, Unresolved, Value


class Step(NamedTuple):
    """A `defm` or `foreach` on the way to a record."""

    scope: Scope
    node: Name
    value: Value
    """The name that a `defm` gives, or the value of a `foreach`'s variable."""
    outer: Step | None


class Def(Record):
    __slots__ = (
        *("_active", "_checked", "_frames", "_node", "_values", "anonymous", "layout", "name"),
        *("lineage", "own_layout", "scope", "steps", "time"),
    )
    name: str
    anonymous: bool

    def __init__(
        self,
        name: str,
        node: Node | None,
        scope: Scope,
        layouts: tuple[Layout, Layout],
        steps: Step | None,
        time: Time,
    ) -> None:
        self.name, self._node, self.scope, self.steps, self.time = name, node, scope, steps, time
        self.anonymous = False
        self.lineage: tuple[int, list[int]] | None = None
        """For an instance: how many others led to it, and how many the first of those led to."""
        self.own_layout, self.layout = layouts
        """That of its statement, and the same with what each `defm` adds."""
        self._frames: dict[Owner, Scope] = {}
        self._values: dict[str, Value] = {}
        self._active: dict[tuple[str, Site | None], Value | None] = {}
        """The fields being evaluated, each with its value from a first attempt."""
        self._checked = not self.layout.checks

    @property
    def span(self) -> Span:
        return self.scope.site.span(self._node) if self._node else self.scope.site.keyword

    @property
    def extent(self) -> Span:
        return self.scope.site.extent

    @property
    def is_instance(self) -> bool:
        """Whether a `Class<...>` expression made it, and no `def`."""
        return self.own_layout.tree is not self.scope.site.entry.tree

    @property
    def maker(self) -> Site:
        """The outermost statement that made it."""
        scope, step = self.scope, self.steps
        while step:
            scope, step = step.scope, step.outer
        return scope.site.top

    @property
    def origin(self) -> tuple[Note, ...]:
        from gicomb.tablegen.evaluate.printing import show

        notes, step = [], self.steps
        while step:
            span = step.scope.site.span(step.node)
            if step.scope.site.kind == "foreach":
                notes.append(Note(f"where '{span.text}' is {show(step.value)}", span))
            else:
                notes.append(Note(f"in this use of the multiclass '{span.text}'", span))
            step = step.outer
        return tuple(notes)

    def is_a(self, class_name: str) -> bool:
        return class_name in self.layout.ancestors

    def has(self, field: str) -> bool:
        return field in self.layout.fields

    def get(self, field: str) -> Value:
        value = self._values.get(field)
        if value is None:
            world, slot = self.scope.world, self.layout.fields.get(field)
            if slot is None:
                message = f"'{self.name}' has no field '{field}'"
                raise InputError(Diagnostic("unknown-name", message, self.span, self.origin))
            if self._checked and (value := world.constants.get(slot)) is not None:
                return value
            try:
                value = world.effort.request(self.read, field)
                if world.finder.postponed:
                    world.finder.catch_up()
            except InputError as error:
                raise InputError(*map(self._explained, error.diagnostics)) from None
        return value

    def _explained(self, found: Diagnostic) -> Diagnostic:
        if found.span is None:
            return found._replace(span=self.span)
        if found.code == "limit":
            return found
        inside = self.extent.contains(found.span)
        here = () if inside else (Note(f"while evaluating '{self.name}'", self.span),)
        return found._replace(notes=(*found.notes, *here, *self.origin))

    def field_span(self, field: str) -> Span:
        _, item, owner, _ = self.layout.fields[field]
        scope = self.frame(owner)
        return scope.source_of(item.value) if item.value else scope.site.span(item.name)

    def frame(self, owner: Owner) -> Scope:
        frame = self._frames.get(owner)
        if frame is None:
            frame = self._frames[owner] = self._new_frame(owner)
        return frame

    def forget_frames(self) -> None:
        """Frees what only unread fields need."""
        self._frames.clear()

    def _new_frame(self, owner: Owner) -> Scope:
        world = self.scope.world
        if isinstance(owner, str):
            layout, given, via = self.layout.ancestors[owner]
            return Frame(self, layout, world.blocks.around(layout.site), given, self.frame(via))
        if owner is self.scope.site:
            if self.is_instance:
                return self.scope
            return Frame(self, self.own_layout, self.scope.parent, {}, self.scope)
        starts, step = [self.scope], self.steps
        while step:
            starts.append(step.scope)
            step = step.outer
        scope: Scope | None
        for scope in reversed(starts):
            while scope:
                if scope.site is owner:
                    return scope
                scope = scope.parent
        return world.blocks.scope_of(owner)  # A `let` around one of its classes.

    def read(self, field: str) -> Value:
        """A field's value. One that depends on itself is unresolved."""
        value = self._values.get(field)
        if value is not None:
            return value
        world, slot = self.scope.world, self.layout.fields[field]
        value = world.constants.get(slot) if slot[3] is None else None
        if value is None:
            value = self._compute(field, slot)
            if world.effort.cycles:
                return value
        self._values[field] = value
        if not self._checked and not self._active:
            self.check()
        return value

    def _compute(self, field: str, slot: Slot) -> Value:
        world, type = self.scope.world, slot[0].type
        effort = world.effort
        assert type
        if type.kind == "class":
            type = world.classes.resolve(type)
        key = field, effort.statement
        if key in self._active:
            effort.cycles.add((self, field))
            if type.kind != "bits":
                return Unresolved(field, field)
            return self._active[key] or Bits([UNSET] * type.width)
        outer = effort.enter(self.scope.site, self, self.time)
        self._active[key] = None
        try:
            value = self._evaluate(slot, type)
            if effort.cycles and (self, field) in effort.cycles and isinstance(value, Bits):
                self._active[key] = value  # Some bits may be made from others.
                value = self._evaluate(slot, type)
        finally:
            del self._active[key]
            if effort.cycles:
                effort.cycles.discard((self, field))
            effort.leave(outer)
        if effort.cycles:
            effort.spend(5, slot[1].name, self.frame(slot[2]).site)
        if slot[3] is None and _is_constant(slot[1].value):
            world.constants[slot] = value
        elif isinstance(value, Unresolved) and value.bit is not None:
            return UNSET
        elif world.unresolved and not (
            effort.cycles or slot[0].kind == "field" or self.is_instance
        ):
            require_resolved(value, field, self)
        return value

    def member(self, node: Member, scope: Scope) -> Value:
        """A field as `record.field` gives it."""
        world, field = scope.world, node.field.text
        if field not in self.layout.fields:
            notes = (Note(f"'{self.name}' is defined here", self.span),)
            world.reports.unknown(
                "field", field, scope.site.span(node.field), self.layout.fields, notes
            )
            return INVALID
        if self is world.effort.record and not self.is_instance:
            message = f"'{self.name}' cannot read its own field through its name"
            raise scope.site.error("bad-value", message, node)
        value = self.read(field)
        if world.unresolved and first_unresolved(value):
            return unresolved(f"{self.name}.{field}", scope)
        return value

    def reference(self, field: str) -> Value:
        """A field as its own record's expressions see it: where it is `?`, they keep its name."""
        step = self.steps
        while step:  # In llvm-tblgen, and so in LLVM's own files, a loop's variable hides a field.
            if step.scope.site.kind == "foreach" and step.node.text == field:
                return step.value
            step = step.outer
        value = self.read(field)
        if value is UNSET:
            self.scope.world.unresolved = True
            return Unresolved(field, field)
        if isinstance(value, Bits) and UNSET in value.bits:
            self.scope.world.unresolved = True
            return Bits(
                [
                    Unresolved(f"{field}{{{index}}}", field, index) if bit is UNSET else bit
                    for index, bit in enumerate(value.bits)
                ]
            )
        self.scope.world.unresolved |= isinstance(value, Unresolved)
        return value

    def check(self) -> None:
        """Runs its assertions, once."""
        if not self._checked:
            self._checked = True
            outer = self.scope.world.effort.enter(self.scope.site, self, self.time)
            try:
                for check, owner in self.layout.checks:
                    run_check(check, self.frame(owner), self)
            finally:
                self.scope.world.effort.leave(outer)

    def _evaluate(self, slot: Slot, type: Type) -> Value:
        parts = []
        while slot[3]:
            parts.append(slot)
            slot = slot[3]
        _, item, owner, _ = slot
        if item.value is None:
            value: Value = Bits([UNSET] * type.width) if type.kind == "bits" else UNSET
        else:
            scope = self.frame(owner)
            value = convert(evaluate(item.value, scope), type, item.value, scope)
            if type.kind == "bits":
                value = fixed_bits(value, type.width)
        for _, item, owner, _ in reversed(parts):
            value = _set_bits(value, item, self.frame(owner))
        return value


def _is_constant(node: Node | None) -> bool:
    return (
        node is None or type(node) in (Literal, String) or (type(node) is List and not node.items)
    )


def _set_bits(old: Value, let: Binding, scope: Scope) -> Value:
    name, node = let.name, let.value
    assert node and let.bits
    places = expand_ranges(let.bits, scope)
    if old is INVALID or places is None:
        return INVALID
    if not isinstance(old, Bits):
        raise scope.site.error("type-mismatch", f"'{name.text}' has no bits to set", name)
    if len(set(places)) < len(places) or max(places) >= len(old):
        message = f"the bits to set must be distinct, and among the {len(old)} of '{name.text}'"
        raise scope.site.error("bad-value", message, name)
    type = Type(0, "bits", 0, width=len(places))
    new = fixed_bits(convert(evaluate(node, scope), type, node, scope), len(places))
    if not isinstance(new, Bits):
        return INVALID
    bits = list(old.bits)
    for place, bit in zip(reversed(places), new.bits, strict=True):
        bits[place] = bit
    return Bits(bits)
