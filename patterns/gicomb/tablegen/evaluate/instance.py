"""Records, whose fields are evaluated when they are first read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Set
from types import MappingProxyType, NoneType
from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Span
from gicomb.tablegen.evaluate.convert import convert, fixed_bits, require_resolved
from gicomb.tablegen.evaluate.expressions import evaluate, run_check
from gicomb.tablegen.evaluate.printing import show
from gicomb.tablegen.evaluate.scopes import Arguments, scope_around, scope_of
from gicomb.tablegen.evaluate.updates import updated
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.lookup.layout import Layout, Owner, Slot
from gicomb.tablegen.lookup.scoping import Local
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import List, Literal, Name, Node, String, Type
from gicomb.tablegen.values import UNSET, Bits, Unresolved, Value


class Step(NamedTuple):
    """One use of a multiclass, or one iteration of a `foreach`, that led to a record."""

    scope: Scope
    node: Name
    value: Value
    """The name that a `defm` gives, or the value of a `foreach`'s variable."""
    outer: Step | None


class Frame(Arguments):
    """The body of a `def`, or of one of its classes, as one record sees it."""

    has_fixed_time = True
    record: Def
    preset: Collection[str] = ()
    """The parameters that a `Class<...>` gave values to, when it made the record."""

    def value_of(self, local: Local) -> Value | None:
        if local.kind == "field":
            return self.record.reference(local.name)
        if local.kind == "body":
            assert local.binding and local.binding.value
            return self.force(local.binding, local.binding.value, self)
        if self.preset and local.site is self.site and local.name in self.record.questions:
            self.world.progress.timely += 1
            if self.world.progress.tentative:
                return self.record.questions[local.name]
        return super().value_of(local)

    def expression_of(self, local: Local) -> tuple[Node, Scope] | None:
        if local.kind == "body":
            assert local.binding and local.binding.value
            return local.binding.value, self
        return super().expression_of(local)


class Def(MadeRecord):
    lineage: tuple[int, list[int]] | None = None
    """For a `Class<...>`, the length of the chain of instances whose fields led to it, and a shared
    counter of all the instances that the first of that chain has led to."""
    arguments: Mapping[str, Value] = MappingProxyType({})
    """For a `Class<...>`, the values of the arguments that are written in it."""
    questions: Mapping[str, Value] = MappingProxyType({})
    """Those arguments that wait for an `!exists` or `!instances`, as they are until the answer."""

    def __init__(
        self, name: str, node: Node | None, scope: Scope, layout: Layout, steps: Step | None
    ) -> None:
        """`node` is the name at the `def`, if it has one, or the `Class<...>` expression."""
        self.name, self.scope, self.layout, self.steps = name, scope, layout, steps
        self.site, self.time = scope.site, scope.world.progress.now
        self.span = self.site.span(node) if node else self.site.keyword
        self.extent = self.site.extent
        self.anonymous = node is None or self.is_instance
        self._frames: dict[Owner, Scope] = {}
        self._values: dict[str, Value] = {}
        self._active: dict[tuple[str, Site | None], Value | None] = {}
        """The fields being evaluated, each with its value from a first attempt."""
        self._checked = not self.layout.checks

    @property
    def origin(self) -> tuple[Note, ...]:
        notes = []
        for scope, node, value, _ in self._steps():
            text = f"in this use of the multiclass '{node.text}'"
            if scope.site.kind == "foreach":
                text = f"where '{node.text}' is {show(value)}"
            notes.append(Note(text, scope.site.span(node)))
        return tuple(notes)

    @property
    def defm_spans(self) -> list[Span]:
        return [s.scope.site.span(s.node) for s in self._steps() if s.scope.site.kind == "defm"]

    def _steps(self) -> list[Step]:
        """Gives the steps that led to the record, innermost first."""
        found, step = [], self.steps
        while step:
            found.append(step)
            step = step.outer
        return found

    @property
    def classes(self) -> Collection[str]:
        return self.layout.ancestors

    def class_fields(self, class_name: str) -> Set[str]:
        return self.layout.ancestors[class_name][0].fields.keys()

    def declaration_span(self, class_name: str, field: str) -> Span:
        layout = self.layout.ancestors[class_name][0]
        while field not in layout.declared:
            layout = next(parent for parent, _ in layout.parents if field in parent.fields)
        return layout.site.span(layout.fields[field][0].name)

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
            if (
                self._checked
                and slot[3] is None
                and (value := world.constants.get(slot)) is not None
            ):
                return value
            try:
                value = world.progress.request(self.read, field)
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
        """Frees the scopes, which are of no more use once every field has been read."""
        self._frames.clear()

    def _new_frame(self, owner: Owner) -> Scope:
        world = self.scope.world
        if isinstance(owner, str):
            layout, given, via = self.layout.ancestors[owner]
            around = scope_around(world, layout.site)
            frame = Frame(layout.site, around, given, self.frame(via), self.name)
            if self.arguments and via is self.site:
                frame.preset = self.arguments
                frame.values.update(self.arguments.items())
        elif owner is not self.site:
            return self._outer_scope(owner)
        elif self.is_instance:
            return self.scope
        else:
            frame = Frame(owner, self.scope.parent, {}, self.scope, self.name)
        frame.record = self
        return frame

    def _outer_scope(self, owner: Site) -> Scope:
        """Finds the scope of a `defm` or `let` that gave the record a class or a value."""
        for scope in reversed([self.scope, *[step.scope for step in self._steps()]]):
            for link in scope.links():
                if link.site is owner:
                    return link
        return scope_of(self.scope.world, owner)  # The `let` is around one of the record's classes.

    def read(self, field: str) -> Value:
        value = self._values.get(field)
        if value is not None:
            return value
        world, slot = self.scope.world, self.layout.fields[field]
        value = world.constants.get(slot) if slot[3] is None else None
        if value is None:
            value = self._compute(field, slot)
            if world.progress.cycles:
                return value
        self._values[field] = value
        if not self._checked and not self._active:
            self.check()
        return value

    def _compute(self, field: str, slot: Slot) -> Value:
        world, type = self.scope.world, slot[0].type
        progress = world.progress
        assert type
        if type.kind == "class":
            type = world.classes.resolve(type)
        key = field, progress.statement
        if key in self._active:
            progress.cycles.add((self, field))
            if type.kind != "bits":
                return Unresolved(field, field)
            return self._active[key] or Bits([UNSET] * type.width)
        outer = progress.enter(self.site, self, self.time)
        self._active[key] = None
        try:
            value = self._evaluate(slot, type)
            if progress.cycles and (self, field) in progress.cycles and isinstance(value, Bits):
                self._active[key] = value  # Some bits may be made from others.
                value = self._evaluate(slot, type)
        finally:
            del self._active[key]
            if progress.cycles:
                progress.cycles.discard((self, field))
            progress.leave(outer)
        if progress.cycles:
            progress.spend(5, slot[1].name, self.frame(slot[2]).site)
        if slot[3] is None and _is_constant(slot[1].value):
            world.constants[slot] = value
        elif isinstance(value, Unresolved) and value.bit is not None:
            return UNSET
        elif world.unresolved and not (
            progress.cycles or slot[0].kind == "field" or self.is_instance
        ):
            require_resolved(value, field, self)
        return value

    def reference(self, field: str) -> Value:
        """Reads a field for the record's own expressions, to which a `?` is unresolved."""
        step = self.steps
        # A loop's variable hides a field even from superclasses, and LLVM relies on it.
        while step:
            if step.scope.site.kind == "foreach" and step.node.text == field:
                return step.value
            step = step.outer
        value = self.read(field)
        if value is UNSET:
            value = Unresolved(field, field)
        elif isinstance(value, Bits) and UNSET in value.bits:
            own = [Unresolved(f"{field}{{{at}}}", field, at) for at in range(len(value))]
            value = Bits([own[at] if bit is UNSET else bit for at, bit in enumerate(value.bits)])
        elif not isinstance(value, Unresolved):
            return value
        self.scope.world.unresolved = True
        return value

    def check(self) -> None:
        """Runs the record's assertions, once."""
        if not self._checked:
            self._checked = True
            outer = self.scope.world.progress.enter(self.site, self, self.time)
            try:
                for check, owner in self.layout.checks:
                    run_check(check, self.frame(owner), self)
            finally:
                self.scope.world.progress.leave(outer)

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
            value = updated(value, item, type, self.frame(owner))
        return value


def _is_constant(node: Node | None) -> bool:
    return (
        not node.items if isinstance(node, List) else isinstance(node, (Literal, String, NoneType))
    )
