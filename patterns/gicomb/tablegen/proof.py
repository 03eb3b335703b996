"""Rules out, without running them, the statements that cannot make a name.

The names that a statement can make are summed up as patterns: text in which `ANY` stands for any
characters. In a multiclass, `NAME` stands for the name that a `defm` will give it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gicomb.tablegen import grammar
from gicomb.tablegen.expand import mentions_name
from gicomb.tablegen.sites import Site
from gicomb.tablegen.syntax import Fault, Name, Node, Paste, String

if TYPE_CHECKING:
    from gicomb.tablegen.world import World

ANY, NAME = "\0", "\1"


class Proof:
    def __init__(self, world: World) -> None:
        self._world, self._statements = world, world.statements
        self._makers: list[tuple[Site, set[str]]] = []
        self._unseen = self._statements.makers(self._statements.program())
        self._multiclasses: dict[Site, set[str]] = {}

    def candidates(self, name: str, before: int) -> Iterator[Site]:
        """The outermost statements at or before a position that may make `name`."""
        while not self._makers or self._makers[-1][0].position <= before:
            site = next(self._unseen, None)
            if site is None:
                break
            if site.kind in ("defvar", "defset"):
                self._makers.append((site, {self._world.name_of(site)}))
            elif site.kind in ("def", "defm", "foreach", "if"):
                self._makers.append((site, self._patterns(site, False)))
        for site, patterns in self._makers:
            if site.position <= before and any(_fits(name, each) for each in patterns):
                self._world.checkpoint()
                yield site

    def _patterns(self, site: Site, in_multiclass: bool) -> set[str]:
        if site.kind == "def":
            node = grammar.parse_record_name(site.unit.index.text[site.base : site.entry.head_end])
            return {self._name(node, site, in_multiclass)} if node else set()
        if site.kind == "defm":
            tree = self._statements.tree(site)
            if tree is None:
                return {ANY}
            name = self._name(tree.name, site, in_multiclass) if tree.name else None
            name = NAME * in_multiclass + "anonymous_" + ANY if name is None else name
            uses = tree.parents[: self._world.count_multiclasses(site)]
            return {p.replace(NAME, name) for use in uses for p in self._multiclass(use.name)}
        inside = self._statements.inside(site, [*site.entry.body, *site.entry.orelse])
        return {each for inner in inside for each in self._patterns(inner, in_multiclass)}

    def _multiclass(self, name: Name) -> set[str]:
        sites = self._world.finder.definitions("multiclass", name.text)
        if len(sites) != 1:
            return {ANY}
        (site,) = sites
        if site not in self._multiclasses:
            self._world.checkpoint()
            self._multiclasses[site] = {ANY}
            tree = self._statements.tree(site)
            if tree:
                found = self._patterns(site, True)
                found.update(*[self._multiclass(use.name) for use in tree.parents])
                # Forgetting what follows `NAME` keeps the sets small.
                heads = [each.partition(NAME) for each in found]
                self._multiclasses[site] = {head + name + ANY for head, name, _ in heads}
        return self._multiclasses[site]

    def _name(self, node: Node | Fault, site: Site, in_multiclass: bool) -> str:
        if isinstance(node, Fault):
            return ANY
        pattern = self._pattern(node, site, verbatim=True)
        prefixed = in_multiclass and not mentions_name(self._world, site, node)
        return NAME * prefixed + pattern

    def _pattern(self, node: Node, site: Site, verbatim: bool) -> str:
        if isinstance(node, String):
            return ANY if ANY in node.text or NAME in node.text else node.text
        if isinstance(node, Paste):
            first, *rest = node.parts
            lead = self._pattern(first, site, verbatim)
            return lead + "".join(self._pattern(part, site, True) for part in rest)
        if not isinstance(node, Name):
            return ANY
        local = self._world.local_definition(node.text, site)
        if local is None:
            return node.text if verbatim else ANY
        if local.kind == "defvar" and (tree := self._statements.tree(local)):
            pattern = self._pattern(tree.value, local, verbatim=False)
            return pattern if len(pattern) < 200 else ANY
        return NAME if node.text == "NAME" and local.kind == "multiclass" else ANY


def _fits(name: str, pattern: str) -> bool:
    first, *rest = pattern.split(ANY)
    if not rest or not name.startswith(first):
        return name == pattern
    at = len(first)
    for part in rest[:-1]:
        at = name.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return name[at:].endswith(rest[-1])
