"""Finds when llvm-tblgen makes each record of a `Class<...>`, which decides what that record sees.

Such a record is made once, as soon as the arguments of any use of it are known. That is at one of
three stages, and it does not matter whether the value is ever needed:

1. when the use is parsed, even in a class that nothing uses or on the wrong side of an `!if`;
2. when an heir, a `defm` or a loop gives values to the variables around the use;
3. when the record that holds the use is finished, which gives values to its fields.

This module takes the statements that may lead to one class through those stages, in order.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import TypeVar

from gicomb.tablegen.evaluate.binding_time import binding_time
from gicomb.tablegen.evaluate.convert import UNKNOWN_NAME, Blocked
from gicomb.tablegen.evaluate.expand import iterated, takes_prefix
from gicomb.tablegen.evaluate.expressions import evaluate, evaluate_name
from gicomb.tablegen.evaluate.folding import Unbound, fold, folding, residue
from gicomb.tablegen.evaluate.instance import Def, Frame
from gicomb.tablegen.evaluate.scopes import Arguments, Variable, open_block
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.derived import users_of
from gicomb.tablegen.lookup.evaluation import MadeRecord, Time
from gicomb.tablegen.lookup.layout import Layout, Owner, Slot
from gicomb.tablegen.lookup.scoping import BINDS, expressions
from gicomb.tablegen.syntax import tree as ast
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import MAKERS, Site
from gicomb.tablegen.syntax.tree import Call, Instance, Name, Node
from gicomb.tablegen.values import Bits, Dag, Unresolved, Value, items

T = TypeVar("T")


class _Stage(Enum):
    PARSE = auto()
    TURN = auto()
    """While parsing, one turn of an operator such as `!foreach` over a list that is known."""
    SUBSTITUTE = auto()
    FINISH = auto()


class _Unfinished(Def):
    """A record at the second stage, whose arguments have values and whose fields have none."""

    def reference(self, field: str) -> Value:
        return Unresolved(field)

    def _new_frame(self, owner: Owner) -> Scope:
        frame = super()._new_frame(owner)
        if isinstance(frame, Frame) and frame.record is self and not self.name:
            frame.name = UNKNOWN_NAME
        return frame


class FirstUses:
    """The progress through the input, for one class and for those that mention it."""

    def __init__(self, world: World, class_name: str) -> None:
        self._world = world
        self._names, sites = users_of(world, class_name)
        self._sites = deque(sites)
        self._finished = -1
        """How many records of the first of `_sites` are done, or -1 if it has not been started."""
        self._seen: set[MadeRecord] = set()
        self.unfolded: set[Node] = set()
        """The operations that are left after parsing. Only those go on to the later stages."""

    def advance(self, now: Time) -> None:
        """Makes the instances that exist by a time. Their own evaluation may call this again."""
        world, sites = self._world, self._sites
        while sites and sites[0].position <= now[0]:
            site = sites[0]
            if self._finished < 0:
                self._finished = 0
                world.progress.at_statement(site, self._written, site)
                continue
            has_records = site.kind in MAKERS and now > (site.position, 0)
            made = world.finder.run(site) if has_records else []
            if self._finished < len(made) and made[self._finished].time < now:
                self._finished += 1
                world.progress.at_statement(site, self._finish, made[self._finished - 1])
            elif site.position < now[0]:
                sites.popleft()
                self._finished = -1
            else:
                return

    def _written(self, site: Site, in_loop: bool = False) -> None:
        """Takes a statement through all that happens before any of its records is finished."""
        world, tree = self._world, self._world.statements.tree(site)
        if tree is None:
            return
        scope = Unbound(world, site)
        name, parents = (
            (tree.name, tree.parents) if isinstance(tree, ast.Definition) else (None, ())
        )
        for node in expressions(tree):
            for each in ast.children(node) if node in parents else [node]:
                self._parse(each, scope, is_name=node is name)
        if parents:
            self._parents(tree, scope)
        is_loop = site.kind in ("foreach", "if")
        if site.top is not site or site.kind not in ("let", "defset"):
            for inner in world.statements.inside(site):
                self._written(inner, in_loop or is_loop)
        if is_loop and not in_loop and site.top.kind == "multiclass":
            self._substitute(site, scope)

    def _parse(self, node: Node, scope: Scope, is_name: bool) -> None:
        """Takes an expression through the first stage, and notes what is left of it."""
        _Search(self, _Stage.PARSE).expression(node, scope)
        text = scope.site.span(node).text
        if any(name in text for name in self._names):
            left = residue(fold(node, scope, how=evaluate_name if is_name else evaluate))
            self.unfolded.update(part.node for part in left if isinstance(part, Blocked))

    def _parents(self, tree: ast.Definition, scope: Scope) -> None:
        world, site = self._world, scope.site
        count = world.classes.count_multiclasses(site)
        for use in tree.parents[:count]:
            self._multiclass(use, scope, self._defm_name(tree, scope))
        for use in tree.parents[count:]:
            self._unfinished(world.classes.instance_layout(site, use), scope)

    def _defm_name(self, tree: ast.Definition, scope: Scope) -> Value:
        site = scope.site
        outer = self._world.scoping.in_blocks("NAME", site)
        prefix = scope.find(outer) if outer and outer.kind == "NAME" else ""
        if site.kind == "multiclass":
            return next((s.name for s in scope.links() if isinstance(s, Arguments)), UNKNOWN_NAME)
        with folding(self._world):
            if tree.name and isinstance(name := evaluate_name(tree.name, scope), str):
                if not takes_prefix(self._world, site, tree.name):
                    return name
                if isinstance(prefix, str):
                    return prefix + name
        return UNKNOWN_NAME

    def _multiclass(self, use: Instance, caller: Scope, name: Value) -> None:
        world = self._world
        site = world.classes.multiclass(use.name, caller.site)
        given = world.classes.arguments(caller.site, use, site) if site else None
        if site and given is not None and use.name.text in self._names:
            scope = Arguments(site, Unbound(world, site), given, caller, name)
            self._parents(world.statements.tree(site), scope)
            self._block(site.entry.body, scope)

    def _block(self, entries: Sequence[Entry], scope: Scope) -> None:
        inner = open_block(scope, entries)
        for site in self._world.statements.block(scope.site, entries):
            self._substitute(site, inner)

    def _substitute(self, site: Site, outer: Scope) -> None:
        """Gives a statement in a multiclass the values that its variables have by now."""
        world, tree = self._world, self._world.statements.tree(site)
        if tree is None or site.kind == "defvar":
            return
        scope, entry = Scope(world, site, outer), site.entry
        world.progress.spend(3, Name(0, "", 0), site)
        if site.kind == "def":
            self._unfinished(world.classes.layout(site), scope)
            return
        if site.kind == "defm":
            self._parents(tree, scope)
            return
        for node in expressions(tree):
            _Search(self, _Stage.SUBSTITUTE).expression(node, scope)
        if site.kind == "foreach":
            values: Sequence[Value] | None = None
            with folding(self._world):
                values = iterated(tree, scope)
            for value in [Unresolved(tree.variable.text)] if values is None else values:
                self._block(entry.body, Variable(scope, tree.variable.text, value))
        elif site.kind == "if":
            for block in _taken(fold(tree, scope), entry.body, entry.orelse):
                self._block(block, scope)
        else:
            self._block(entry.body, scope)

    def _unfinished(self, layout: Layout, scope: Scope) -> None:
        _Search(self, _Stage.SUBSTITUTE).record(_Unfinished("", None, scope, layout, None))

    def _finish(self, record: MadeRecord) -> None:
        """Takes a record through the last two stages, at its own time."""
        assert isinstance(record, Def)
        progress = self._world.progress
        outer = progress.enter(record.site, record, record.time)
        try:
            early = _Unfinished(record.name, None, record.scope, record.layout, record.steps)
            early.arguments, early.questions = record.arguments, record.questions
            _Search(self, _Stage.SUBSTITUTE).record(early)
            _Search(self, _Stage.FINISH).record(record)
        finally:
            progress.leave(outer)

    def make(self, node: Instance, scope: Scope) -> None:
        """Makes the record of a use whose arguments are known, and those that it leads to."""
        made = fold(node, scope) if node.name.text in self._names else None
        if isinstance(made, MadeRecord) and made not in self._seen:
            self._seen.add(made)
            self._finish(made)


class _Search:
    """One visit, at one stage, to the parts of some expressions that llvm-tblgen works on then."""

    def __init__(self, uses: FirstUses, stage: _Stage) -> None:
        self._uses, self._stage = uses, stage
        self._followed: set[tuple[Node, Scope | None]] = set()

    def record(self, record: Def) -> None:
        layout = record.layout
        if not layout.sound:
            return
        for first in layout.fields.values():
            slot: Slot | None = first
            while slot:
                _, item, owner, slot = slot
                for node in expressions(item):
                    self.expression(node, record.frame(owner))
        for check, owner in layout.checks:
            for node in expressions(check):
                self.expression(node, record.frame(owner))

    def expression(self, node: Node, scope: Scope) -> None:
        progress = scope.world.progress
        progress.spend(1, node, scope.site)
        progress.descend(scope.site)
        try:
            if isinstance(node, Call | ast.Slice):
                progress.operating(self._inside, node, scope)
            else:
                self._inside(node, scope)
        finally:
            progress.depth -= 1
        is_parsing = self._stage in (_Stage.PARSE, _Stage.TURN)
        if isinstance(node, Instance) and (is_parsing or node in self._uses.unfolded):
            self._uses.make(node, scope)

    def _inside(self, node: Node, scope: Scope) -> None:
        for part in self._parts(node, scope):
            self.expression(*part)

    def _parts(self, node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        match node:
            case Name():
                found = scope.meaning(node)
                if found and (key := (found.node, found.link)) not in self._followed:
                    self._followed.add(key)
                    drops = scope.world.progress.drops
                    yield found.node, found.scope
                    if drops != scope.world.progress.drops:  # Another mention may keep the use.
                        self._followed.remove(key)
            case Call(name="if", arguments=[test, then, otherwise]) if (
                self._stage is not _Stage.PARSE
            ):
                yield test, scope
                for each in _taken(self._value(test, scope), then, otherwise):
                    yield each, scope
            case Call(name="cond") if self._stage is not _Stage.PARSE:
                yield from ((each, scope) for each in self._cases(node, scope))
            case Call(name="switch") if self._stage is not _Stage.PARSE:
                yield from ((each, scope) for each in self._cases(_as_cond(node), scope))
            case Call() if node.name in BINDS and len(node.arguments) > BINDS[node.name][-1] + 1:
                yield from self._turns(node, scope)
            case _:
                yield from ((each, scope) for each in ast.children(node))

    def _cases(self, node: Call, scope: Scope) -> list[Node]:
        """Gives all the parts of a `!cond`, unless an earlier stage has chosen one."""
        tests, results = node.arguments[::2], node.arguments[1::2]
        for count, (test, result) in enumerate(zip(tests, results, strict=False), 1):
            sides = _taken(fold(test, scope), True, False)
            if sides == [True]:
                bound, now = binding_time(tests[:count], scope), scope.world.progress.now
                is_new = bound.reads_fields if self._stage is _Stage.FINISH else bound.time == now
                return node.arguments if is_new else [result]
            if sides != [False]:
                break
        return node.arguments

    def _turns(self, node: Call, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        """Gives the parts of an operator that has variables, and its body once for each turn."""
        *heads, body = node.arguments
        names = [each.text for at in BINDS[node.name] if isinstance(each := heads[at], Name)]
        yield from ((each, scope) for at, each in enumerate(heads) if at not in BINDS[node.name])

        def turn(*values: Value) -> Scope:
            inner = scope
            for name, value in zip(names, values[-len(names) :], strict=False):
                inner = Variable(inner, name, value)
            return inner

        yield body, turn(*map(Unresolved, names))
        over = self._value(heads[1], scope)
        if isinstance(over, Dag):
            over = items([over.operator, *(each.value for each in over.args)])
        total = self._value(heads[0], scope) if node.name == "foldl" else over
        later = _Search(self._uses, _Stage.TURN if self._stage is _Stage.PARSE else self._stage)
        for value in over if isinstance(over, list) else ():
            later.expression(body, inner := turn(total, value))
            if node.name == "foldl":
                total = self._value(body, inner)

    def _value(self, node: Node, scope: Scope) -> Value:
        return fold(node, scope, tentative=self._stage is not _Stage.FINISH)


def _as_cond(switch: Call) -> Call:
    """Gives the `!cond` that llvm-tblgen makes of a `!switch` when it parses one."""
    key, *cases, default = switch.arguments
    arguments: list[Node] = []
    for case, value in zip(cases[::2], cases[1::2], strict=True):
        arguments += Call(case.start, "eq", None, [key, case], case.end), value
    arguments += ast.Literal(default.start, 1, default.end), default
    return Call(switch.start, "cond", None, arguments, switch.end)


def _taken(test: Value, then: T, otherwise: T) -> list[T]:
    """Gives the side that a test chooses, or both while the test is unknown."""
    if isinstance(test, int) or (isinstance(test, Bits) and test.known):
        return [then if int(test) else otherwise]
    return [then, otherwise]
