"""The state of one evaluation: what is known so far, and what is being worked on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from gicomb.source.diagnostics import Diagnostic, Diagnostics, Edit, Fix, Note
from gicomb.source.files import Span
from gicomb.tablegen import forms, layout, limits
from gicomb.tablegen.convert import convert, first_unresolved, unresolved
from gicomb.tablegen.evaluate import evaluate
from gicomb.tablegen.finder import END, MAKERS, Finder
from gicomb.tablegen.index import Entry
from gicomb.tablegen.instance import Def, Time
from gicomb.tablegen.layout import Layout
from gicomb.tablegen.scopes import Arguments, Block, Frame, Scope
from gicomb.tablegen.sites import Site, Statements
from gicomb.tablegen.syntax import Call, Definition, Instance, Member, Name, Node, Type
from gicomb.tablegen.values import INVALID, UNSET, Dag, Record, Value, items

if TYPE_CHECKING:
    from gicomb.tablegen.complete import Completion

T = TypeVar("T")
A = TypeVar("A")


class World:
    def __init__(
        self,
        statements: Statements,
        diagnostics: Diagnostics,
        exhaustive: bool,
        checkpoint: Callable[[], None],
    ) -> None:
        self.statements, self.diagnostics, self.checkpoint = statements, diagnostics, checkpoint
        self.call: Callable[[Call, Scope], Value] = forms.call
        self.finder = Finder(self, exhaustive)
        self.now: Time = (END, 0)
        """When llvm-tblgen would be doing this work. Only earlier records can be looked up."""
        self.record: Def | None = None
        self.cycles: set[tuple[Def, str]] = set()
        """Fields that were read while being evaluated. Until they end, nothing may be kept."""
        self.unresolved = False
        """Whether anything has been unresolved yet. Until then no value is searched for that."""
        self.mentions: dict[tuple[Site, Node], bool] = {}
        self.instantiated: list[Def] = []
        self._anonymous: dict[object, Def] = {}
        self._depth = self._steps = self._misses = 0
        self._numbers = count()
        self._stems: dict[Site, str] = {}
        self._globals: dict[str, tuple[int, Value]] = {}
        self._layouts: dict[object, Layout] = {}
        self._scopes: dict[Site, Scope] = {}
        self._around: dict[Site, Scope | None] = {}
        self._blocks: dict[tuple[Site, int], tuple[list[Site], dict[str, Site]]] = {}
        self._aliases: dict[str, Type | None] = {}

    @cached_property
    def completion(self) -> "Completion":
        from gicomb.tablegen.complete import Completion

        return Completion(self)

    # Bounds on the work.

    def request(self, function: Callable[[A], T], argument: A) -> T:
        """Does one piece of work for a caller outside, within the limits."""
        if self._depth:
            return function(argument)
        self._steps = 0
        try:
            result = function(argument)
            self.finder.catch_up()
        except RecursionError:
            raise limits.exceeded("the depth of evaluation", limits.DEPTH, None) from None
        return result

    def spend(self, steps: int, node: Node, scope: Scope) -> None:
        before = self._steps
        self._steps += steps
        if self._steps >> 10 != before >> 10:
            self.checkpoint()
        if self._steps > limits.STEPS:
            what = "the number of steps to evaluate this"
            raise limits.exceeded(what, limits.STEPS, scope.site.span(node))

    def enter(self, record: Def) -> tuple[Def | None, Time, int]:
        """Starts work on a record's field. Gives what `leave` needs."""
        if self._depth >= limits.DEPTH:
            raise limits.exceeded("the depth of evaluation", limits.DEPTH, record.span)
        outer = self.record, self.now, self._misses
        self._depth += 1
        self.record, self.now = record, record.time
        return outer

    def leave(self, outer: tuple[Def | None, Time, int]) -> None:
        self._depth -= 1
        self.record, self.now, self._misses = outer

    @contextmanager
    def deeper(self, span: Span) -> Iterator[None]:
        if self._depth >= limits.DEPTH:
            raise limits.exceeded("the depth of evaluation", limits.DEPTH, span)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def at_statement(self, site: Site, work: Callable[[], T]) -> T:
        """Does the work of an outermost statement, at its own time and with steps of its own."""
        if self._depth >= limits.DEPTH:
            raise limits.exceeded("the depth of evaluation", limits.DEPTH, site.keyword)
        outer, steps = (self.record, self.now, self._misses), self._steps
        self.record, self.now, self._steps = None, (site.position, 0), 0
        self._depth += 1
        try:
            return work()
        finally:
            self._steps = steps
            self.leave(outer)

    def force(self, node: Node, scope: Scope, type: Type | None) -> tuple[Value, bool]:
        """The value of a variable or argument, and whether it will be the same when next asked."""
        if self._depth >= limits.DEPTH:
            raise limits.exceeded("the depth of evaluation", limits.DEPTH, scope.site.span(node))
        misses = self._misses
        self._depth += 1
        try:
            value = evaluate(node, scope)
        finally:
            self._depth -= 1
        if type:
            value = convert(value, type, node, scope)
        if lasting := misses == self._misses and not self.cycles:
            return value, lasting
        self.spend(1, node, scope)
        return value, False

    # Scopes.

    def scope_of(self, site: Site) -> Scope:
        """The scope of a statement that is in no loop or multiclass."""
        if site not in self._scopes:
            self._scopes[site] = Scope(self, site, self.scope_around(site))
        return self._scopes[site]

    def scope_around(self, site: Site) -> Scope | None:
        outer = site.parent
        if outer is None:
            return None
        if outer not in self._around:
            self._around[outer] = (
                self.scope_around(outer)
                if outer.kind == "defset"
                else self._with_variables(self.scope_of(outer), outer.entry.body)
            )
        return self._around[outer]

    def open_block(self, scope: Scope, entries: Sequence[Entry]) -> tuple[list[Site], Scope]:
        """The statements of a block, and the scope that they are in."""
        sites, variables = self._block(scope.site, entries)
        return sites, Block(scope, variables) if variables else scope

    def _with_variables(self, scope: Scope, entries: Sequence[Entry]) -> Scope:
        if all(entry.kind not in ("defvar", "include", "let", "defset") for entry in entries):
            return scope
        return self.open_block(scope, entries)[1]

    def _block(self, site: Site, entries: Sequence[Entry]) -> tuple[list[Site], dict[str, Site]]:
        key = site, id(entries)
        if key not in self._blocks:
            sites = self.statements.inside(site, entries)
            variables: dict[str, Site] = {}
            for each in self._variables(sites) if site.kind != "let" or site.entry.braced else ():
                name = self.name_of(each)
                if variables.setdefault(name, each) is not each:
                    self.finder.redefined(
                        name, self.name_span(variables[name]), self.name_span(each)
                    )
            self._blocks[key] = sites, variables
        return self._blocks[key]

    def _variables(self, sites: Iterable[Site]) -> Iterator[Site]:
        for site in sites:
            if site.kind == "defvar":
                yield site
            elif site.kind == "defset" or (site.kind == "let" and not site.entry.braced):
                yield from self._variables(self.statements.inside(site, site.entry.body))

    def local_definition(self, name: str, use: Site) -> Site | None:
        """The `defvar`, `foreach` or `multiclass` around a statement that gives it a name."""
        inner = use
        while outer := inner.parent:
            entry = outer.entry
            in_else = entry.orelse and inner.position >= outer.unit.position(entry.orelse[0].start)
            if outer.kind != "defset":
                variable = self._block(outer, entry.orelse if in_else else entry.body)[1].get(name)
                if variable and variable.position < use.position:
                    return variable
            if outer.kind == "foreach" and self.name_of(outer) == name:
                return outer
            if outer.kind == "multiclass":
                tree = self.statements.tree(outer)
                if name == "NAME" or (tree and name in tree.parameters):
                    return outer
            inner = outer
        return None

    def name_of(self, site: Site) -> str:
        """The name that a `defvar`, `defset`, `foreach` or class defines."""
        if site.entry.word and site.kind != "defset":
            return site.entry.word
        return self.name_span(site).text

    def name_span(self, site: Site) -> Span:
        tree = self.statements.tree(site)
        return (
            site.span(tree.variable if site.kind == "foreach" else tree.name)
            if tree
            else site.keyword
        )

    # Classes.

    def layout(self, site: Site) -> Layout:
        made = self._layouts.get(site)
        if made is None:
            tree = self.statements.tree(site)
            with self.deeper(site.keyword):
                made = self._layouts[site] = layout.lay_out(self, site, tree)
        return made

    def extended(self, inner: Layout, defm: Site, classes: Sequence[Instance]) -> Layout:
        if (inner, defm) not in self._layouts:
            self._layouts[inner, defm] = layout.extend(self, inner, defm, classes)
        return self._layouts[inner, defm]

    def class_named(self, name: Name, use: Site, itself: bool = False) -> Layout | None:
        """A class as it stands at a statement: empty, if it has only been declared so far."""
        sites = self.finder.definitions("class", name.text)
        if len(sites) == 1 and sites[0].position < use.position and sites[0] in self._layouts:
            return self._layouts[sites[0]]
        site = self.definition("class", name, use, use.position + itself)
        return self.layout(site) if site else None

    def multiclass_named(self, name: Name, use: Site) -> Site | None:
        return self.definition("multiclass", name, use, use.top.position)

    def count_multiclasses(self, defm: Site) -> int:
        """How many of the parents of a `defm` are multiclasses. The rest are classes."""
        parents = self.statements.tree(defm).parents
        for index, use in enumerate(parents[1:], 1):
            if any(
                s.position < defm.position for s in self.finder.definitions("class", use.name.text)
            ):
                return index
        return len(parents)

    def definition(self, kind: str, name: Name, use: Site, limit: int) -> Site | None:
        """The last `class` or `multiclass` of a name before a position; None after an error."""
        sites = self.finder.definitions(kind, name.text) or self.finder.hidden(kind, name.text)
        trees: list[Definition | None] = [self.statements.tree(site) for site in sites]
        if None in trees:
            return None
        for first, tree, again in zip(sites, trees, sites[1:], strict=False):
            if tree and (kind == "multiclass" or tree.parameters or tree.parents or tree.items):
                self.finder.redefined(name.text, self.name_span(first), self.name_span(again))
        earlier = [site for site in sites if site.position < limit]
        if earlier:
            return earlier[-1]
        span = use.span(name)
        other = "class" if kind == "multiclass" else "multiclass"
        if sites:
            self._too_early(name.text, span, self.name_span(sites[0]))
        elif self.finder.definitions(other, name.text):
            advice = f"use '{'def' if other == 'class' else 'defm'}' to derive from it"
            message = f"'{name.text}' is a {other}, not a {kind}"
            self.diagnostics.add(Diagnostic("unknown-name", message, span, help=advice))
        else:
            known = (each for unit in self.statements.units for each in unit.index.classes)
            self.unknown(kind, name.text, span, known)
        return None

    def resolve(self, type: Type) -> Type:
        """The type that an alias stands for; any other type as it is."""
        if type.kind != "class":
            return type
        if type.name not in self._aliases:
            self._aliases[type.name] = None
            for site in self.finder.written(type.name):
                if site.kind == "deftype" and (tree := self.statements.tree(site)):
                    self._aliases[type.name] = self.resolve(tree.type)
                    break
        return self._aliases[type.name] or type

    # Records and global variables.

    def global_named(self, name: Name, scope: Scope, evaluated: bool = True) -> Value:
        site = scope.site
        known = self._globals.get(name.text)
        if known and known[0] <= site.position:
            return known[1]
        found = self.finder.find(name.text, site.position)
        variable = self.finder.variables.get(name.text)
        if isinstance(found, Def):
            since = found.maker.end
            if since <= site.position:
                value = found if found.layout.sound else INVALID
                self._globals[name.text] = since, value
                return value
            if found.scope.site is site and site.top.kind != "multiclass":
                return found
        if variable and variable.end <= site.position:
            return (
                self._variable(name.text, variable, found is not variable) if evaluated else UNSET
            )
        if found:
            place = found.span if isinstance(found, Def) else self.name_span(found)
            self._too_early(name.text, site.span(name), place)
        elif not self.finder.is_spoiled(name.text):
            self.unknown("name", name.text, site.span(name), self._visible_names(scope))
        return INVALID

    def _variable(self, name: str, site: Site, hidden: bool) -> Value:
        tree = self.statements.tree(site)
        lasting = True
        if tree is None:
            value: Value = INVALID
        elif site.kind == "defset":
            value = self.defset(site)
        else:
            value, lasting = self.force(tree.value, self.scope_of(site), None)
        if lasting and not hidden:
            self._globals[name] = site.end, value
        return value

    def defset(self, site: Site) -> Value:
        type = self.resolve(self.statements.tree(site).type)
        if type.kind != "list":
            raise site.error("type-mismatch", "the type of a 'defset' must be a list", type)
        inside = self.statements.makers(self.statements.inside(site, site.entry.body))
        made = [each for s in inside if s.kind in MAKERS for each in self.finder.run(s)]
        values = [each if each.layout.sound else INVALID for each in made]
        whole = items(values, [each.span for each in made])
        return convert(whole, type, type, self.scope_of(site))

    def record_if_made(self, name: str) -> Value | None:
        """The record of a name, if it has been made by now or is the one being made."""
        found = self.finder.find(name, self.now[0])
        if isinstance(found, Def) and (found.time < self.now or found is self.record):
            return found if found.layout.sound else INVALID
        self._misses += 1
        return INVALID if self.finder.is_spoiled(name) else None

    def record_named(self, name: str, span: Span) -> Value:
        found = self.record_if_made(name)
        if found is not None:
            return found
        notes = (Note(f"while evaluating '{r.name}'", r.span),) if (r := self.record) else ()
        if later := self.finder.records.get(name):
            self._too_early(name, span, later.span)
        else:
            self.unknown("record", name, span, self.finder.names(), notes)
        return INVALID

    def instances(self, class_name: str, scope: Scope) -> list[Def]:
        """The records of a class so far: for a record's own expressions, when it is made."""
        outer: Scope | None = scope
        while outer and not isinstance(outer, Frame):
            outer = outer.parent
        now = self.now if outer else (scope.site.top.position, 0)
        records = self.finder.derived_from(class_name, None, now[0])
        self.spend(len(records) >> 2, Name(0, "", len(scope.site.kind)), scope)
        if self.finder.is_instantiated(class_name, now[0]):
            self.completion.advance(now[0])  # Any earlier field may have made one.
        made = [each for each in self.instantiated if each.time <= now and each.is_a(class_name)]
        return [record for record in records if record.time < now] + made

    def member(self, record: Record, node: Member, scope: Scope) -> Value:
        assert isinstance(record, Def)
        field = node.field.text
        if field not in record.layout.fields:
            notes = (Note(f"'{record.name}' is defined here", record.span),)
            self.unknown("field", field, scope.site.span(node.field), record.layout.fields, notes)
            return INVALID
        if record is self.record and record.scope.site.kind == "def":
            message = f"'{record.name}' cannot read its own field through its name"
            raise scope.site.error("bad-value", message, node)
        value = record.read(field)
        if self.unresolved and first_unresolved(value):
            return unresolved(f"{record.name}.{field}", scope)
        return value

    def instantiate(self, node: Instance, scope: Scope) -> Value:
        """The anonymous record that `Class<...>` stands for. Equal arguments give the same one."""
        site = scope.site
        if (site, node) not in self._layouts:
            self._layouts[site, node] = layout.anonymous(self, site, node)
        shape = self._layouts[site, node]
        if not shape.sound:
            return INVALID
        parent, given, _ = shape.ancestors[node.name.text]
        self.spend(4, node, scope)
        arguments = Arguments(parent.site, None, parent.tree, given, scope, "")
        values = {name: arguments.argument(name) for name in given}
        if any(value is INVALID for value in values.values()):
            return INVALID
        if self.unresolved and first_unresolved(items(values.values())):
            return unresolved(site.span(node).text, scope)
        named = tuple(value is not None for _, value in node.arguments)
        key = parent, named, *[(n, self._key(value, node, scope)) for n, value in values.items()]
        record = self._anonymous.get(key)
        if record is None:
            record = Def(self.new_name(), node, scope, (shape, shape), None, self.now)
            record.anonymous = True
            frame = record.frame(parent.name)
            assert isinstance(frame, Frame)
            frame.values.update(values.items())
            self._anonymous[key] = self.finder.records[record.name] = record
            self.instantiated.append(record)
        record.time = min(record.time, self.now)
        return record

    def _key(self, value: Value, node: Node, scope: Scope) -> object:
        """Equal for values that TableGen takes to be the same."""
        if isinstance(value, list):
            self.spend(1 + (len(value) >> 3), node, scope)
            return tuple([self._key(each, node, scope) for each in value])
        if isinstance(value, Dag):
            self.spend(1 + (len(value.args) >> 3), node, scope)
            args = [(self._key(each.value, node, scope), each.name) for each in value.args]
            return Dag, self._key(value.operator, node, scope), value.operator_name, *args
        if isinstance(value, str) and getattr(value, "is_code", False):
            return str, value
        return value

    def new_name(self) -> str:
        return f"anonymous_{next(self._numbers)}"

    def anonymous_stem(self, site: Site) -> str:
        """The name that a statement with none takes. A loop does not change it."""
        if site not in self._stems:
            self._stems[site] = self.new_name()
        return self._stems[site]

    def anonymous_name(self, site: Site) -> str:
        name = self.anonymous_stem(site)
        return self.new_name() if name in self.finder.records else name

    # Errors.

    def spoil(self, site: Site, prefix: str | None) -> None:
        """Notes the names that a statement with an error would have made."""
        if prefix is not None:
            self.finder.spoiled_stems.add(prefix)
        elif site.kind in ("def", "defm") and site.entry.word:
            head = site.unit.index.text[site.base : site.entry.head_end]
            pasted = "#" in head.partition(":")[0].partition("{")[0]
            stems = site.kind == "defm" or pasted
            (self.finder.spoiled_stems if stems else self.finder.spoiled).add(site.entry.word)
        else:
            for inner in self.statements.inside(site, [*site.entry.body, *site.entry.orelse]):
                self.spoil(inner, None)

    def unknown(
        self, what: str, name: str, span: Span, known: Iterable[str], notes: tuple[Note, ...] = ()
    ) -> None:
        from gicomb.source.spelling import closest

        guess = closest(name, known)
        fix = None
        if guess and span.text == name:
            fix = Fix(f"change to '{guess}'", (Edit(span, guess),))
        advice = f"did you mean '{guess}'?" if guess else None
        self.diagnostics.add(
            Diagnostic("unknown-name", f"unknown {what} '{name}'", span, notes, advice, fix)
        )

    def _too_early(self, name: str, span: Span, definition: Span) -> None:
        notes = (Note("it is defined here", definition),)
        message = f"'{name}' is used before it is defined"
        self.diagnostics.add(Diagnostic("unknown-name", message, span, notes))

    def _visible_names(self, scope: Scope) -> Iterator[str]:
        outer: Scope | None = scope
        while outer:
            yield from outer.names()
            outer = outer.parent
        yield from self.finder.names()
