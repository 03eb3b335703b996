"""Finds, by text search, the statements that may make records of a class.

Whatever derives from a class names it, or names a class or multiclass that derives from it.
"""

from collections.abc import Iterator

from gicomb.source.files import Span
from gicomb.tablegen.lookup.evaluation import END
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.sites import MAKERS, Site, Statements
from gicomb.tablegen.syntax.tokens import skip
from gicomb.tablegen.syntax.tree import Definition

_MOST_RUN, _MOST_PASSED = 50, 500
"""The most statements that `hidden_makers_of` gives, and the most that it looks at. Past these, it
is quicker to show from the index of names that no statement makes a record."""


def makers_of(program: Program, class_name: str, before: int) -> Iterator[Site]:
    """Finds the outermost statements at or before a position that may make records of a class."""
    statements = program.statements
    bases = program.classes.definitions("class", class_name)[:1]
    seen: set[Site] = set()
    for base in bases:
        for site in heirs(statements, base, before):
            if site in seen or site.position > before:
                continue
            seen.add(site)
            if site.kind == "multiclass":
                bases.append(site)
            elif site.kind == "class":
                if statements.tree(site) and class_name in program.classes.layout(site).ancestors:
                    bases.append(site)
            elif site.kind in MAKERS:
                yield site


def hidden_makers_of(program: Program, class_name: str, before: int) -> list[Site] | None:
    """Gives `makers_of`, less the `def`s that spell out their names; or None if there are many."""
    hidden = []
    for count, site in enumerate(makers_of(program, class_name, before)):
        if site.parent or not site.unit.index.search.is_plain_def(site.base):
            hidden.append(site)
        if len(hidden) >= _MOST_RUN or count >= _MOST_PASSED:
            return None
    return hidden


def heirs(statements: Statements, base: Site, before: int = END) -> Iterator[Site]:
    """Finds the outermost statements in which a class or multiclass may be a parent.

    Those that start after `before` may be missed.
    """
    for unit, offset in _mentions(statements, statements.name_of(base), base.position, before):
        lead = unit.index.text[max(0, offset - 200) : offset].rstrip(" \t\r\f")
        if not lead or lead.endswith((":", ",", "\n", "*/")):
            site = statements.at(unit, offset)
            yield from [site.top] if site else ()


def is_instantiated(program: Program, class_name: str, before: int) -> bool:
    """Whether the class, or one derived from it, may be used as `Class<...>` in a value."""
    names = [class_name]
    for name in names:
        for unit, offset in _mentions(program.statements, name, 0):
            site = program.statements.at(unit, offset)
            if site is None or site.top.position > before:
                continue
            tree, word = program.statements.tree(site), Span(unit.file, offset, offset + len(name))
            parents = tree.parents if isinstance(tree, Definition) else ()
            if any(site.span(each.name) == word for each in parents):
                heir = program.statements.name_of(site) if site.kind == "class" else name
                if heir not in names:
                    names.append(heir)
            elif not (site.kind == "class" and tree and site.span(tree.name) == word):
                text = unit.index.text
                if text.startswith("<", skip(text, offset + len(name))):
                    return True
    return False


def users_of(program: Program, class_name: str) -> tuple[set[str], list[Site]]:
    """Finds the outermost statements that mention a class, or a class or multiclass that does.

    Gives the names of all those classes and multiclasses, and the statements in order.
    """
    statements, names, sites = program.statements, [class_name], set[Site]()
    for name in names:
        for place in _mentions(statements, name, 0):
            if (site := statements.at(*place)) and site.top not in sites:
                sites.add(site.top)
                if site.top.kind in ("class", "multiclass") and statements.tree(site.top):
                    names.append(statements.name_of(site.top))
    return set(names), sorted(sites, key=lambda site: site.position)


def timed_classes(program: Program) -> set[str]:
    """Names the classes for which it may matter when a `Class<...>` is made, less their heirs.

    An `!instances` counts such a class, or it leads to an `!exists` or an `!instances`.
    """
    statements, names, asking = program.statements, set[str](), set[str]()
    for unit in statements.units:
        for offset, counted in unit.cached.questions:
            names.update([counted] if counted else ())
            site = statements.at(unit, offset)
            if site and site.top.kind == "class" and statements.tree(site.top):
                asking.add(statements.name_of(site.top))
    found: set[str] = set()
    for name in asking:
        if name not in found:
            found |= users_of(program, name)[0]
    return names | found


def _mentions(
    statements: Statements, word: str, after: int, before: int = END
) -> Iterator[tuple[Unit, int]]:
    """Finds a whole word in live text. It may miss statements that lie outside two positions."""
    later: set[Unit] = set()
    for unit in statements.units:
        # A later file matters only if the statement that includes it is in range.
        if (
            unit.parent
            and unit.position(0) > before
            and (unit.parent[0] in later or statements.start_around(unit) > before)
        ):
            later.add(unit)
            continue
        for offset in unit.cached.mentions(word) if unit.end > after else ():
            if unit.index.text.startswith(word, offset):
                yield unit, offset
