"""The values of global names, and the records that `!cast`, `!exists` and `!instances` find."""

import re

from gicomb.source.diagnostics import Note
from gicomb.tablegen.evaluate.convert import convert, unresolved
from gicomb.tablegen.evaluate.scopes import force, scope_of
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.derived import is_instantiated
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.syntax.sites import MAKERS, Site
from gicomb.tablegen.syntax.tree import Name, Node
from gicomb.tablegen.values import INVALID, Value, items


def value(world: World, name: Name, use: Site) -> Value:
    """Evaluates a global name, and caches its value in `world.globals` if that will not change."""
    found = world.finder.visible(name, use)
    if found is None:
        return INVALID
    if isinstance(found, MadeRecord):
        world.globals[name.text] = found.visible_from, _usable(found)
        return _usable(found)
    tree = world.statements.tree(found)
    if tree is None:
        return INVALID
    if found.kind == "defset":
        value, lasting = defset(world, found), True
    else:
        value, lasting = force(tree.value, scope_of(world, found), None)
    if lasting and name.text not in world.finder.records:
        world.globals[name.text] = found.end, value
    return value


def _usable(record: MadeRecord) -> Value:
    return record if record.layout.sound else INVALID


def defset(world: World, site: Site) -> Value:
    statements = world.statements
    written = statements.tree(site).type
    if world.classes.resolve(written).kind != "list":
        raise site.error("type-mismatch", "the type of a 'defset' must be a list", written)
    # Records in a `foreach` or `if` are made when that ends, too late for a `defset` in it.
    inside = statements.flattened(statements.inside(site) if site.top is site else ())
    made = [each for s in inside if s.kind in MAKERS for each in world.finder.run(s)]
    whole = items(map(_usable, made), [each.span for each in made])
    return convert(whole, written, written, scope_of(world, site))


def existing(name: str, class_name: str, node: Node, scope: Scope) -> Value | None:
    """Finds a record for `!exists`. One of another class than `class_name` may be missed."""
    world = scope.world
    world.finder.search_in_class(name, class_name, world.progress.now[0])
    _settle_time(world, world.finder.records.get(name))
    found = _made_by_now(world, name)
    is_settled = isinstance(found, MadeRecord) and found.time[0] < scope.site.top.position
    world.progress.timely += not is_settled
    if world.progress.tentative and isinstance(found, MadeRecord) and not is_settled:
        from gicomb.tablegen.evaluate.binding_time import binding_time  # Few inputs need it.

        # A question that went unanswered is not asked again until the record is finished.
        return found if found.time < binding_time([node], scope).time else None
    return found


def _settle_time(world: World, sought: MadeRecord | None) -> None:
    """Moves the `Class<...>` that is being evaluated back to its first use, which may be unread.

    That can matter only if it sees `sought` now, and its class is not later than `sought`.
    """
    progress, record = world.progress, world.progress.record
    if record and sought and record.is_instance and sought.time < progress.now:
        made_from = record.layout.parents[0][0]
        if made_from.site.position <= sought.time[0]:
            world.make_instances(made_from.name, progress.now)
            progress.now = min(progress.now, record.time)


def _made_by_now(world: World, name: str) -> Value | None:
    """Gives the record of a name that has been sought, if it is made by now or is being made."""
    found, progress = world.finder.records.get(name), world.progress
    if found and (found.time < progress.now or found is progress.record):
        return _usable(found)
    return INVALID if world.finder.is_spoiled(name) else None


def cast(name: str, node: Node, scope: Scope) -> Value:
    """Finds the record that `!cast` names with the string `node`, or reports why there is none."""
    world, finder = scope.world, scope.world.finder
    finder.find(name, world.progress.now[0])
    if scope.site.unit.is_watched:  # An earlier use can only turn the value into an error.
        _settle_time(world, finder.records.get(name))
    if (found := _made_by_now(world, name)) is not None:
        return found
    if world.progress.tentative:
        world.progress.timely += 1
        return unresolved(node, scope)
    span, record = scope.source_of(node), world.progress.record
    if later := finder.records.get(name):
        world.errors.too_early(name, span, later.span)
    else:
        notes = (Note(f"while evaluating '{record.name}'", record.span),) if record else ()
        world.errors.unknown("record", name, span, finder.names(), notes, finder.is_written)
    return INVALID


def instances(class_name: str, node: Node, scope: Scope) -> list[MadeRecord] | None:
    """Gives the records of a class that exist when this statement, or this record, is made.

    Gives None where the answer must wait until the record is finished.
    """
    world, progress, site = scope.world, scope.world.progress, scope.site
    name = world.statements.tree(site).name if site.kind in ("def", "defm") else None
    if name and node.start < name.end:
        waits = site.top.kind == "multiclass"
    else:
        waits = site.kind in ("class", "def", "multiclass")
    progress.timely += waits
    if waits and progress.tentative:
        return None
    now = progress.now if waits else (site.top.position, 0)
    found = [each for each in world.finder.of_class(class_name, now[0]) if each.time < now]
    if is_instantiated(world, class_name, now[0]):
        world.make_instances(class_name, now)
        made = [each for each in world.instances if each.time <= now and each.is_a(class_name)]
        found += [each for each in made if each is not progress.record]
    if waits:
        _settle_time(world, max(found, key=lambda each: each.time, default=None))
        if progress.now < now:
            return instances(class_name, node, scope)
    return sorted(found, key=_order)


def _order(record: MadeRecord) -> list[tuple[str, int, str]]:
    """Orders records by name as text, but runs of digits as numbers."""
    return [
        ("0", len(part), part) if part.isdigit() else (part, 0, "")
        for part in re.findall(r"[0-9]+|.", record.name, re.DOTALL)
    ]
