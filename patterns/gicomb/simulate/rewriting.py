"""Carries out a candidate's actions on a graph."""

from collections.abc import Sequence

from gicomb.matcher import actions as a
from gicomb.matcher import values as v
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Constant, Operand, Pack, Temp, TempPack
from gicomb.rules.integers import signed
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.constants import bits_of, define_constant
from gicomb.simulate.folding import folded, joined
from gicomb.simulate.graph import SOME_CONSTANT, SOME_FLOAT, Graph, Lanes, Literal, Node, Value
from gicomb.simulate.holds import scope_of
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import requirements
from gicomb.target.flags import POISON_FLAGS, VALUE_FLAGS
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction
from gicomb.target.requirements import why_invalid
from gicomb.target.rows import Role


class Rewriting:
    """Makes the new instructions, and leaves the graph as it is.

    The graph may still be open. The candidate must then be the variant that it was sketched from.
    """

    def __init__(self, candidate: Candidate, graph: Graph, root: Node) -> None:
        self._scope, self._is_open = scope_of(graph, root), graph.program is None
        self._temps: dict[Temp, list[Value]] = {}
        """The register of each number, or those that a loop made, one in each round."""
        self._round = 0
        self.built: list[Node] = []
        self.replaced: dict[Value, Value] = {}
        """The value that replaces each result of the root."""
        for action in candidate.rewrite.actions:
            self._run(action)

    def _run(self, action: a.Action) -> None:
        match action:
            case a.NewRegister(temp, type_):
                self._temps.setdefault(temp, []).append(value := self._typed(type_))
                value.is_register = True
            case a.BuildConstant():
                self._constant(action)
            case a.Build(folded=True):
                self._fold(action)
            case a.Build():
                self._build(action)
            case a.Replace(old, new):
                self.replaced[self._scope.value(old)] = self._values(new)[0]
            case a.ForEach(packs, actions):
                outer = self._scope
                if (rounds := outer.in_elements(packs)) is None:
                    raise Undecided
                for self._round, self._scope in enumerate(rounds):
                    for each in actions:
                        self._run(each)
                self._round, self._scope = 0, outer

    def _values(self, place: Operand | Pack | v.Element | Temp | TempPack) -> list[Value]:
        if isinstance(place, TempPack):
            return self._temps[place.temp]
        if isinstance(place, Temp):
            return [self._temps[place][min(self._round, len(self._temps[place]) - 1)]]
        return [self.replaced.get(value, value) for value in self._scope.values(place)]

    def _results(self, *places: Operand | Pack | Temp | TempPack) -> list[Value]:
        """A result of the root gets a new value, so that the old instruction stays whole."""
        for place in places:
            for old in self._values(place) if isinstance(place, Operand | Pack) else ():
                new = self.replaced[old] = Value()
                old.type.merge(new.type)
                new.is_register = True
        return [value for place in places for value in self._values(place)]

    def _typed(self, type_: v.Type) -> Value:
        if isinstance(type_, v.TypeFrom) and type_.how == "same":
            value = Value()
            self._scope.value(type_.operand).type.merge(value.type)
            return value
        if self._is_open and isinstance(type_, v.ComputedType):
            return Value()
        if isinstance(type_, v.TypeFrom) and not self._scope.value(type_.operand).type.llt:
            return Value()
        return Value(self._scope.type(type_))

    def _number(self, constant: Constant | FloatLiteral, place: Value, lanes: int = 1) -> Literal:
        if isinstance(constant, int | FloatLiteral):
            return constant
        if self._is_open:
            return SOME_CONSTANT
        scopes = (self._scope.in_lane(lane) for lane in range(lanes))
        return joined([scope.number(constant, bits_of(place)) for scope in scopes])

    def _constant(self, action: a.BuildConstant) -> None:
        if action.is_float and not isinstance(action.value, FloatLiteral):
            raise Undecided
        (value,) = self._results(action.result)
        lanes = self._scope.lane_count(value) if action.by_lane and not self._is_open else 1
        self._define(value, self._number(action.value, value, lanes))

    def _define(self, value: Value, literal: Literal) -> None:
        if not self._is_open:
            self.built += define_constant(value, literal)
        else:
            value.fix(literal)
            opcode = CONSTANT_OPCODES[isinstance(literal, FloatLiteral)]
            self.built.append(Node(opcode, None, [value, Value(literal=literal)], 1))

    def _fold(self, action: a.Build) -> None:
        results, row = self._results(*action.defs), action.instruction.row
        if self._is_open:
            is_float = row.port(True, 0).role is Role.FLOAT
            literals: Sequence[Literal] = [SOME_FLOAT if is_float else SOME_CONSTANT] * len(results)
        else:
            literals = folded(action, [r.type.llt for r in results if r.type.llt], self._scope)
        for value, literal in zip(results, literals, strict=True):
            self._define(value, literal)

    def _build(self, action: a.Build) -> None:
        instruction = self._scope.opcode(action.choice or action.instruction)
        uses: list[Value] = []
        for use in action.uses:
            if isinstance(use, ComparePredicate | v.PredicateFrom):
                uses.append(Value(literal=self._scope.predicate(use)))
            elif isinstance(use, a.Immediate):
                uses.append(self._typed(use.type) if use.type else Value())
                uses[-1].literal = self._number(use.value, uses[-1])
            elif isinstance(use, a.Mask):
                uses.append(Value(literal=self._mask(use, action.defs[0], uses[0])))
            else:
                uses += self._values(use)
        results = self._results(*action.defs)
        ids = [Value(literal=instruction.intrinsic)] if instruction.intrinsic else []
        node = Node(instruction.opcode, instruction, results + ids + uses, len(results)).defining()
        node.flags = self._flags(action, instruction)
        required = requirements(node)
        if required and why_invalid(required, {x.type: x.type.llt for x in node if x.type.llt}):
            raise Undecided
        self.built.append(node)

    def _mask(
        self, mask: a.Mask, result: Operand | Pack | Temp | TempPack, source: Value
    ) -> Literal:
        if self._is_open:
            return SOME_CONSTANT
        scope, named = self._scope, range(2 * self._scope.lane_count(source))
        lanes = range(scope.lane_count(self._values(result)[0]))
        entries = (signed(scope.in_lane(n).number(mask.value, 64), 64) for n in lanes)
        return Lanes(tuple(entry if entry in named else -1 for entry in entries))

    def _flags(self, action: a.Build, instruction: Instruction) -> frozenset[str]:
        def copied(source: a.CopiedFlags) -> set[str]:
            theirs = self._scope.node(source.source).flags
            return {flag for flag in theirs if flag in source.kept or flag not in VALUE_FLAGS}

        flags, given = action.flags, set(action.flags.set)
        if isinstance(action.choice, a.Resized):
            given -= VALUE_FLAGS.keys() - instruction.value_flags
        inherited = self._scope.root.flags if flags.inherits else frozenset()
        shared = (set.intersection(*map(copied, group)) for group in flags.shared)
        result = inherited.difference(POISON_FLAGS, flags.withheld)
        return result.union(*map(copied, flags.copied), *shared, given).difference(flags.cleared)
