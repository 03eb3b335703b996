"""Finds the records of a class by text search.

Whatever derives from a class names it, or names a class or multiclass that derives from it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.lookup.finder import MAKERS
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.syntax.tokens import WORD_CHARACTERS, skip
from gicomb.tablegen.syntax.tree import Definition

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World


def records_of(
    world: World, class_name: str, files: Collection[SourceFile] | None, before: int
) -> list[Def]:
    """Those that the statements at or before a position make, in order."""
    sites = (s for s in makers_of(world, class_name, before) if files is None or s.file in files)
    made = [each for site in sites for each in world.finder.run(site)]
    records = [each for each in made if each.is_a(class_name) and each.layout.sound]
    return sorted(records, key=lambda each: each.time)


def makers_of(world: World, class_name: str, before: int) -> Iterator[Site]:
    """The outermost statements at or before a position that may make records of a class."""
    statements = world.statements
    bases = world.classes.definitions("class", class_name)[:1]
    seen: set[Site] = set()
    for base in bases:
        for site in heirs(statements, base):
            if site in seen or site.position > before:
                continue
            seen.add(site)
            if site.kind == "multiclass":
                bases.append(site)
            elif site.kind == "class":
                if statements.tree(site) and class_name in world.classes.layout(site).ancestors:
                    bases.append(site)
            elif site.kind in MAKERS:
                yield site


def heirs(statements: Statements, base: Site) -> Iterator[Site]:
    """The outermost statements in which a class or multiclass may be a parent."""
    for unit, offset in mentions(statements, statements.name_of(base), base.position):
        lead = unit.index.text[max(0, offset - 200) : offset].rstrip(" \t\r\f")
        if not lead or lead.endswith((":", ",", "\n", "*/")):
            site = statements.at(unit, offset)
            yield from [site.top] if site else ()


def is_instantiated(world: World, class_name: str, before: int) -> bool:
    """Whether the class, or one derived from it, may be used as `Class<...>` in a value."""
    names = [class_name]
    for name in names:
        for unit, offset in mentions(world.statements, name, 0):
            site = world.statements.at(unit, offset)
            if site is None or site.top.position > before:
                continue
            tree, word = world.statements.tree(site), Span(unit.file, offset, offset + len(name))
            parents = tree.parents if isinstance(tree, Definition) else ()
            if any(site.span(each.name) == word for each in parents):
                heir = world.statements.name_of(site) if site.kind == "class" else name
                if heir not in names:
                    names.append(heir)
            elif not (site.kind == "class" and tree and site.span(tree.name) == word):
                text = unit.index.text
                if text.startswith("<", skip(text, offset + len(name))):
                    return True
    return False


def mentions(
    statements: Statements, word: str, after: int, hidden: bool = False
) -> Iterator[tuple[Unit, int]]:
    """Where a whole word is, in files that end after a position; if `hidden`, also in dead text."""
    for unit in statements.units:
        text = unit.file.text if hidden else unit.index.text
        for offset in unit.cached.mentions(word) if unit.end > after else ():
            end = offset + len(word)
            alone = not WORD_CHARACTERS.intersection(
                text[offset - 1 : offset] + text[end : end + 1]
            )
            if alone and text.startswith(word, offset):
                yield unit, offset
