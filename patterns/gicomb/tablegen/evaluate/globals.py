"""The values of global names. Each is visible only once its statement has ended."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Note
from gicomb.tablegen.evaluate.convert import convert
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.scopes import Frame, Scope, force
from gicomb.tablegen.lookup import derived
from gicomb.tablegen.lookup.budget import END
from gicomb.tablegen.lookup.finder import MAKERS
from gicomb.tablegen.syntax.search import is_ordinary
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Name, Node
from gicomb.tablegen.values import INVALID, Value, items

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

_FEW_MAKERS = 50
"""Running this many statements costs less than a proof that no statement makes a name."""


class Globals:
    def __init__(self, world: World) -> None:
        self._world, self._finder, self._effort = world, world.finder, world.effort
        self._known: dict[str, tuple[int, Value]] = {}
        """Each value, and the position from which it is visible."""
        self._makers: dict[str, list[Site] | None] = {}

    def value(self, name: Name, scope: Scope) -> Value:
        known = self._known.get(name.text)
        if known and known[0] <= scope.site.position:
            return known[1]
        found = self.definition(name, scope)
        if isinstance(found, Site):
            return self._variable(name.text, found)
        if found is None:
            return INVALID
        value = found if found.layout.sound else INVALID
        self._known[name.text] = found.maker.end, value
        return value

    def definition(self, name: Name, scope: Scope) -> Def | Site | None:
        """The record, `defvar` or `defset` that a name means. None after an error."""
        site, reports = scope.site, self._world.reports
        found = self._finder.find(name.text, site.position)
        if isinstance(found, Def) and (
            found.maker.end <= site.position
            or (found.scope.site is site and site.top.kind != "multiclass")
        ):
            return found
        variable = self._finder.variables.get(name.text)
        if variable and variable.end <= site.position:
            return variable
        if found:
            statements = self._world.statements
            place = found.span if isinstance(found, Def) else statements.name_span(found)
            reports.too_early(name.text, site.span(name), place)
        elif not self._finder.is_spoiled(name.text):
            local, code = set(_local_names(scope)), self._finder.swallowed(name.text)
            hint = "its definition is inside this code block, which may lack its '}]'"
            reports.unknown(
                "name",
                name.text,
                site.span(name),
                chain(local, self._finder.names(is_ordinary(name.text))),
                (Note(hint, code),) if code else (),
                is_real=lambda guess: guess in local or self._finder.is_written(guess),
            )
        return None

    def _variable(self, name: str, site: Site) -> Value:
        tree = self._world.statements.tree(site)
        value: Value = INVALID
        lasting = True
        if tree and site.kind == "defset":
            value = self.defset(site)
        elif tree:
            value, lasting = force(tree.value, self._world.blocks.scope_of(site), None)
        if lasting and name not in self._finder.records:
            self._known[name] = site.end, value
        return value

    def defset(self, site: Site) -> Value:
        statements = self._world.statements
        written = statements.tree(site).type
        if self._world.classes.resolve(written).kind != "list":
            raise site.error("type-mismatch", "the type of a 'defset' must be a list", written)
        # Records in a `foreach` or `if` are made when that ends, too late for a `defset` in it.
        body = site.entry.body if site.top is site else ()
        inside = statements.makers(statements.inside(site, body))
        made = [each for s in inside if s.kind in MAKERS for each in self._finder.run(s)]
        values = [each if each.layout.sound else INVALID for each in made]
        whole = items(values, [each.span for each in made])
        return convert(whole, written, written, self._world.blocks.scope_of(site))

    def existing(self, name: str, class_name: str, scope: Scope) -> Value | None:
        """For `!exists`: as `_made`, though a record of another class may be missed.

        Notes whether the answer may be otherwise at another time.
        """
        now = self._effort.now[0]
        self._finder.search(name, now)
        if name not in self._finder.records:
            if (makers := self._few_makers(class_name)) is None:
                self._finder.find(name, now)
            for site in makers or ():
                if site.position <= now:
                    self._finder.run(site)
        found = self._made(name)
        self._effort.timely += (
            not isinstance(found, Def) or found.time[0] >= scope.site.top.position
        )
        return found

    def _few_makers(self, class_name: str) -> list[Site] | None:
        if class_name not in self._makers:
            sites = list(islice(derived.makers_of(self._world, class_name, END), _FEW_MAKERS))
            self._makers[class_name] = sites if len(sites) < _FEW_MAKERS else None
        return self._makers[class_name]

    def _made(self, name: str) -> Value | None:
        """The record of a name that was sought, if it is made by now or is being made."""
        found = self._finder.records.get(name)
        if found and (found.time < self._effort.now or found is self._effort.record):
            return found if found.layout.sound else INVALID
        return INVALID if self._finder.is_spoiled(name) else None

    def cast(self, name: str, node: Node, scope: Scope) -> Value:
        """The record that `!cast` finds by its name."""
        self._finder.find(name, self._effort.now[0])
        found = self._made(name)
        if found is not None:
            return found
        span, record, finder = scope.source_of(node), self._effort.record, self._finder
        if later := finder.records.get(name):
            self._world.reports.too_early(name, span, later.span)
        else:
            notes = (Note(f"while evaluating '{record.name}'", record.span),) if record else ()
            self._world.reports.unknown(
                "record", name, span, finder.names(), notes, finder.is_written
            )
        return INVALID

    def instances(self, class_name: str, scope: Scope) -> list[Def]:
        """The records of a class so far: for a record's own expressions, when it is made."""
        outer: Scope | None = scope
        while outer and not isinstance(outer, Frame):
            outer = outer.parent
        now = self._effort.now if outer else (scope.site.top.position, 0)
        records = derived.records_of(self._world, class_name, None, now[0])
        if derived.is_instantiated(self._world, class_name, now[0]):
            self._world.completion.advance(now[0])  # Any earlier field may have made one.
        instances = self._world.anonymous.instances
        made = [each for each in instances if each.time <= now and each.is_a(class_name)]
        return [record for record in records if record.time < now] + made


def _local_names(scope: Scope | None) -> Iterator[str]:
    while scope:
        yield from scope.names()
        scope = scope.parent
