"""Proves as much of a refinement as it can, with queries that are as small as the rewrites.

The new nodes are visited in topological order, and each is given a *twin* if it has one: an old
node that it refines. Every operation preserves refinement, so a node whose arguments have twins
needs no query, and in a query a twin can stand for its node. Leaving a node unknown is always
sound, so each query starts with only the changed nodes, and takes in more if it fails.

The old code may make its nondeterministic choices, such as a freeze's, to suit the new code, but it
makes each only once. So a node that one proof has used is *committed*: later proofs must hold for
any choice that it made.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import inf

from gicomb.smt.machine import Machine, Unsupported, Value
from gicomb.smt.opcodes import refines
from gicomb.smt.opcodes.contraction import FUSED
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of, any_of, both, negate
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.opcodes import row_of
from gicomb.validate import goals
from gicomb.validate.contraction import contract
from gicomb.validate.encoding import Encoding, types_of
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.goals import Side
from gicomb.validate.loop_phis import carry
from gicomb.validate.queries import Hints, Queries, independent
from gicomb.validate.value_graph import Hazard, Kind, Node, Operation, cone, executed_with, within

_DEPTHS = (0, 2, 9)
"""How far behind the changed nodes a query looks. LLVM's known bits come from at most 6 back."""
_MOST_CHANGED = 400
_MOST_HAZARDS = 24
_NO_LOOP = -1
"""This equals no node's loop, not even the None of the code outside all loops."""
_PATIENCE = 4
"""After this many nodes in a row with no twin, the rest of a chain of uses is not tried."""


class Prover:
    def __init__(self, pair: Pair, queries: Queries) -> None:
        self.pair, self.queries = pair, queries
        self.twins: dict[Node, Node] = {}
        self.congruent: dict[Node, Node] = {}
        """The twins with the same operation, which have undefined behaviour on the same inputs."""
        self.matched: set[Node] = set()
        """The new nodes that have a twin, and those twins."""
        self.committed: set[Node] = set()
        self.known: dict[tuple[Node, Node], bool] = {}
        self.unvisited = {name for name in pair.new.named if isinstance(name, str)}
        """The new code's registers that the search for twins has not yet come to."""
        added = (node.data for node in pair.new.blocks if not pair.is_shared(node))
        self._fuses = any(isinstance(each, Operation) and each.opcode in FUSED for each in added)

    def run(self) -> Unproved:
        self._find_twins()
        pair, left = self.pair, Unproved([*self.pair.unmatched.old], [*self.pair.unmatched.new], [])
        for old, new in pair.matched:
            compared = [(old.guard, new.guard), *(c[1:] for c in goals.arguments(old, new))]
            if not all(self._refines(a, b) for a, b in compared):
                left.old.append(old)
                left.new.append(new)
        by_guard: dict[Node, dict[Node, Hazard]] = {}
        for hazard in pair.old.hazards:
            by_guard.setdefault(hazard.guard, {})[hazard.node] = hazard
        left.hazards.extend(h for h in pair.new.hazards if not self._is_safe(h, by_guard))
        return Unproved([], [], []) if any(left) and self._holds_together(left) else left

    def _find_twins(self) -> None:
        pair = self.pair
        names: dict[Node, list[object]] = {}
        for name, node in pair.new.named.items():
            names.setdefault(node, []).append(name)
        failures: dict[Node, int] = {}
        for new in sorted(pair.new.blocks, key=lambda node: node.number):
            self.unvisited.difference_update(names.get(new, ()))
            if new in pair.old.blocks:
                continue
            olds = [pair.old.named[name] for name in names.get(new, ()) if name in pair.old.named]
            failed = max((failures.get(a, 0) for a in new.args if a not in self.twins), default=0)
            for old in dict.fromkeys(olds) if failed < _PATIENCE else ():
                if self._is_congruent(old, new) or self._refines(old, new):
                    break
            else:
                failures[new] = failed + bool(olds)

    def _is_congruent(self, old: Node, new: Node) -> bool:
        same = (old.kind, old.type, len(old.args)) == (new.kind, new.type, len(new.args))
        data = old.data
        if isinstance(data, Operation) and same and {*new.operation.flags} <= {*data.flags}:
            data = data._replace(flags=new.operation.flags)
        given = tuple(arg if arg in old.args else self.twins.get(arg, arg) for arg in new.args)
        is_commuted = given != old.args and {*given} == {*old.args}
        if not same or data != new.data or is_commuted:
            return False
        if not all(map(self._refines, old.args, new.args)):
            return False
        self.congruent[new] = old
        self._record(old, new, [old])
        return True

    def _record(self, old: Node, new: Node, used: Iterable[Node]) -> None:
        """A proof may assume that `old` ran, so `new` is its twin only if they run together."""
        self.known[old, new] = True
        self.committed.update(used)
        olds, news = self.pair.old.blocks, self.pair.new.blocks
        if new not in olds and olds[old] == news[new]:
            self.twins.setdefault(new, old)
            self.matched.update((old, new))

    def _refines(self, old: Node, new: Node) -> bool:
        if old is new:
            return True
        if (old, new) not in self.known:
            self.known[old, new] = False
            is_comparable = old.is_memory == new.is_memory and types_of(old) == types_of(new)
            loop = self._loop(old) if self._loop(new) in (None, self._loop(old)) else _NO_LOOP
            for query in self._queries([old, new], loop) if is_comparable else ():
                answer = self._ask_refines(query, old, new)
                if answer:
                    self._record(old, new, query.defined)
                if answer is not False:
                    break
        return self.known[old, new]

    def _ask_refines(self, query: "_Query", old: Node, new: Node) -> bool | None:
        # An edge has a value even where its decision is never made.
        is_edge = old.kind is Kind.EDGE and old in query.defined
        ran = executed_with([old.args[1] if is_edge else old], query.defined)
        fails = any_of(query.encoding.undefined_behaviour.get(node, FALSE) for node in ran)
        excuse = both(query.encoding.truth(old.args[0]) if is_edge else TRUE, fails)
        # A frozen value is the same at each use, so the new value is read twice to check that.
        looks = 1 + any(node.is_freeze for node in query.defined)
        looks = looks if not new.is_memory and query.encoding.values[new][0].undefs else 1
        addresses = query.addresses()
        was, now = (
            [
                Value(v.type, (lane,))
                for _ in range(looks)
                for v in side.observe(node, addresses)
                for lane in v.lanes
            ]
            for side, node in ((query.old, old), (query.new, new))
        )
        # The solver finds choices far sooner for independent groups of lanes than for all at once.
        lanes = [any_of([excuse, each]) for each in map(refines, now, was)]
        choices = query.old.machine.choices
        for group in independent(lanes, choices) if choices else [range(len(lanes))]:
            answer = self._ask(query, all_of(lanes[n] for n in group), [now[n] for n in group])
            if not answer:
                return answer
        return True

    def _is_safe(self, hazard: Hazard, by_guard: dict[Node, dict[Node, Hazard]]) -> bool:
        """Whether a new node has undefined behaviour only if the old code has had some by then."""
        guard = self.twins.get(hazard.guard, hazard.guard)
        if self.congruent.get(hazard.node, hazard.node) in by_guard.get(guard, ()):
            return True
        earlier: list[Node] = []
        while True:
            earlier += by_guard.get(guard, ())
            if guard.kind is not Kind.EDGE or len(earlier) > _MOST_CHANGED:
                break
            guard = guard.args[0]
        computes = hazard.node.kind is Kind.COMPUTE
        related = [node for node in earlier if (node.kind is Kind.COMPUTE) == computes]
        related.sort(key=self._is_changed, reverse=True)
        del related[_MOST_HAZARDS:]
        for others in ([], related)[: 1 + bool(related)]:
            roots = [hazard.node, *others]
            for query in self._queries(roots, self._loop(hazard.node), forced=roots):
                fails = query.encoding.undefined_behaviour
                excuses = [fails.get(node, FALSE) for node in others]
                answer = self._ask(query, any_of([negate(fails.get(hazard.node, TRUE)), *excuses]))
                if answer:
                    self.committed.update(query.defined)
                    return True
                if answer is None or not others:
                    break
        return False

    def _holds_together(self, left: Unproved) -> bool:
        """Asks one query with the path conditions, for a rewrite that is right only under those."""
        if self.queries.timeouts:
            return False
        roots = [node for side in goals.roots(self.pair, left) for node in side]
        hazards = self.pair.old.hazards
        hazards = sorted(hazards, key=lambda h: self.pair.is_shared(h.node))[:_MOST_HAZARDS]
        forced = [hazard.node for hazard in (*left.hazards, *hazards)]
        roots += [node for hazard in hazards for node in hazard[:2]]
        loop = _NO_LOOP if self.pair.old.loops else None
        *_, query = self._queries(roots, loop, forced, _DEPTHS[-1:])
        if any(hazard.node not in query.encoding.undefined_behaviour for hazard in left.hazards):
            return False
        wanted = goals.goals(self.pair, left, query.old, query.new, query.addresses())
        holds = all_of(goal.holds for goal in wanted)
        return bool(self._ask(query, any_of([holds, *map(query.old.fails, hazards)])))

    def _ask(self, query: "_Query", goal: Bool, results: Sequence[Value] = ()) -> bool | None:
        goal = any_of([goal, *query.impossible])
        known, derived = query.encoding.values, {n for n in query.defined if not n.is_constant}
        inputs = [value for n in known if n.type and n not in derived for value in known[n]]
        hints = Hints([*query.new.machine.choices, *query.common.choices], results, inputs)
        return self.queries.holds(goal, query.old.machine.choices, hints)

    def _loop(self, node: Node) -> int | None:
        side = self.pair.old if node in self.pair.old.blocks else self.pair.new
        return side.loops.get(side.blocks[node])

    def _is_changed(self, node: Node) -> bool:
        return node not in self.matched and not self.pair.is_shared(node)

    def _inputs(self, node: Node) -> Sequence[Node]:
        if node.kind is not Kind.CARRIED:
            return node.args
        carried = self.pair.old.carried[node]
        return [carried.first, *carried.fixed]

    def _queries(
        self,
        roots: Sequence[Node],
        loop: int | None,
        forced: Sequence[Node] = (),
        depths: Sequence[int] = _DEPTHS,
    ) -> Iterable["_Query"]:
        """Gives encodings of the roots that define more and more of the nodes behind them."""

        def with_twins(nodes: Iterable[Node]) -> list[Node]:
            return [each for node in nodes for each in (node, self.twins.get(node, node))]

        starts = [*filter(self._is_changed, roots), *forced]
        changed = within(starts, lambda n: filter(self._is_changed, n.args), inf, _MOST_CHANGED)
        border = with_twins([*roots, *(arg for node in changed for arg in node.args)])
        last = None
        for depth in depths:
            defined = changed | within(border, lambda node: with_twins(self._inputs(node)), depth)
            if depth < depths[-1]:
                defined = {node for node in defined if node.kind is not Kind.CARRIED}
            defined |= self._reread(roots, defined)
            defined = {node for node in defined if self._inputs(node) and not node.is_constant}
            if defined != last:
                # Most rewrites of arithmetic on floats hold whatever it computes.
                query = self._encode(roots, defined, loop, _Query(self.pair, rough=True))
                yield query
                if query.has_floats:
                    yield self._encode(roots, defined, loop, _Query(self.pair, rough=False))
            last = defined

    def _reread(self, roots: Sequence[Node], defined: set[Node]) -> set[Node]:
        """Gives the further nodes that a query must define, because they hold undefined bits.

        All reads of an unknown node see the same bits, and so does a freeze of it. So a node that
        may vary can be left unknown only if the new code reaches it by one path, and it is not
        frozen by the old code.
        """
        reads = Counter({root for root in roots if root in self.pair.new.blocks})
        reread = []
        for node in reversed(cone(roots, lambda node: self._sources(node, defined))):
            is_old_freeze = node.is_freeze and node in self.pair.old.blocks
            sources = self._sources(node, defined)
            for source in sources:
                reads[source] += 2 if is_old_freeze else min(reads[node], 2)
            if node.may_vary and not sources and reads[node] > 1:
                reread.append(node)

        def varying(nodes: Iterable[Node]) -> list[Node]:
            return [node for node in nodes if node.may_vary and not node.is_memory]

        return within(varying(reread), lambda node: varying(node.args), inf)

    def _sources(self, node: Node, defined: set[Node]) -> Sequence[Node]:
        """Gives the nodes from which a query makes a node's value. An unknown node has none."""
        if node in defined or node.is_constant:
            return self._inputs(node)
        return [self.twins[node]] if node in self.twins else ()

    def _encode(
        self, roots: Sequence[Node], defined: set[Node], loop: int | None, query: "_Query"
    ) -> "_Query":
        encoding = query.encoding
        for node in cone(roots, lambda node: self._sources(node, defined)):
            if node in defined and node.kind is Kind.CARRIED:
                query.impossible.append(carry(encoding, node, self.pair.old.carried))
                continue
            if node in defined or node.is_constant:
                with suppress(Unsupported):
                    encoding.define(node, machine := self._machine(query, node, loop))
                    query.defined.add(node)
                    if machine is query.old.machine and self._fuses:
                        contract(encoding, node, machine, query.defined)
                    continue
            if node in self.twins and (node not in defined or self.twins[node] in encoding.values):
                encoding.alias(node, self.twins[node])
            else:
                encoding.leave_unknown(node)
        return query

    def _machine(self, query: "_Query", node: Node, loop: int | None) -> Machine:
        if node not in self.pair.old.blocks:
            return query.new.machine
        # A freeze outside of a loop chooses once, and so cannot suit each iteration.
        is_free = not node.is_freeze or self._loop(node) == loop
        is_free &= node not in self.committed and node not in self.pair.new.blocks
        is_free &= self.pair.registers.get(node) not in self.unvisited
        return query.old.machine if is_free else query.common


class _Query:
    def __init__(self, pair: Pair, rough: bool) -> None:
        facts = pair.environment.facts
        self.encoding = Encoding(pair.environment)
        old, new, self.common = (Machine(n, facts, rough=rough) for n in ("old", "new", "common"))
        self.old, self.new = Side(self.encoding, old), Side(self.encoding, new)
        self.defined: set[Node] = set()
        self.impossible: list[Bool] = []

    @property
    def has_floats(self) -> bool:
        opcodes = (node.operation.opcode for node in self.defined if node.kind is Kind.COMPUTE)
        return any(row_of(each).has_floats and each not in CONSTANT_OPCODES for each in opcodes)

    def addresses(self) -> list[Bits]:
        """Gives the addresses at which to compare memories, under one choice of the old code."""
        stored = self.encoding.stored.values() if self.old.machine.choices else ()
        return [goals.any_address(self.encoding), *(at for places in stored for at in places)]
