"""Writes the instructions of a claim into one function of a pair."""

from collections.abc import Iterator, Sequence
from math import gcd
from typing import Any

from gicomb.export.alive2.accesses import Access
from gicomb.export.alive2.body import Body
from gicomb.export.alive2.conditions import Conditions
from gicomb.export.alive2.expressions import Expressions
from gicomb.export.alive2.inputs import Inputs
from gicomb.export.alive2.ir import Value, floats, integers, undef
from gicomb.export.alive2.opcodes import COUNTERPARTS, TAKE_ANY_IMMEDIATE
from gicomb.export.alive2.step import Step
from gicomb.matcher.actions import Immediate
from gicomb.matcher.values import Operand, Temp
from gicomb.prove.claim import Node, Use, Variable
from gicomb.prove.expressions import Place
from gicomb.rules.integers import signed
from gicomb.target.facts import Fact
from gicomb.target.flags import CONTRACT, FLAG_WORDS, FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT
from gicomb.target.rows import Role, Trait

_PREDICATES = {Role.INT_PREDICATE: INT_PREDICATES, Role.FLOAT_PREDICATE: FLOAT_PREDICATES}


class Side:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.scene, self.claim = inputs, inputs.scene, inputs.claim
        self.code, self.body = inputs.code, Body()
        self.registers: dict[Variable, Value] = {}
        self.expressions, self.conditions = Expressions(self), Conditions(self)

    def register(self, variable: Variable) -> Value:
        if variable not in self.registers:
            body, (value, *others) = self.body, self.inputs.values[variable]
            for other in others:
                value = body.select(undef(integers(value.type, 1)), value, other)
            if others:
                self._name(variable, value)
            lanes = self.scene.types[variable].lanes
            self.registers[variable] = value if value.type.lanes else body.splat(value, lanes)
        return self.registers[variable]

    def constant(self, variable: Variable) -> list[Value]:
        """Gives the lanes of a constant as integers. A splat may have only one."""
        is_given = variable in self.inputs.values and variable in self.code.constants
        value = self.inputs.values[variable][0] if is_given else self.register(variable)
        with self.body.reusing():
            return self.body.lanes(self.body.bits(value))

    def write(self, node: Node) -> None:
        types = [self._result_type(node, index) for index in range(len(node.defs))]
        step = Step(
            self.body, node.opcode, types, self._flags(node), self.scene.holds, node.is_folded
        )
        made: Value | Sequence[Value]
        if node.instance:
            made = [*map(self.register, node.inputs)]
        elif node.lanes is not None:
            made = self.body.vector([*self._built_lanes(node)])
        else:
            made = COUNTERPARTS[node.opcode](step, *self._operands(node, step))
        for variable, value in zip(
            node.defs, [made] if isinstance(made, Value) else made, strict=False
        ):
            self.registers[variable] = value
            self._name(variable, value)

    def settle(self, variable: Variable) -> None:
        """Puts in the place of a matched result the value that it has in the scene."""
        lanes = self.scene.solution.lanes(self.code.before[variable])
        self.registers[variable] = Value(self.inputs.type_of(variable), lanes=lanes)

    def _name(self, variable: Variable, value: Value) -> None:
        if value.pieces and not value.is_named and (name := self.inputs.name_of(variable)):
            value.name, value.is_named = name, True

    def _result_type(self, node: Node, index: int) -> LLT:
        variable = node.defs[index]
        role = Role.ANY if node.instance or node.memory else node.row.port(True, index).role
        return self._in_role(role, variable)

    def _in_role(self, role: Role, variable: Variable) -> LLT:
        type = self.scene.types[variable]
        if role is Role.ANY:
            return self.inputs.type_of(variable)
        return floats(type) if role is Role.FLOAT else self.inputs.as_bits_or_pointers(type)

    def _flags(self, node: Node) -> str:
        if node.is_folded or node.memory:
            return ""
        flags = self.code.flags.of(node, node.row.flags)
        holds = self.scene.solution.holds
        given = {name for name, is_set in flags.items() if holds(is_set)}
        # IR has no option that lets every product be fused, so each instruction says so itself.
        if node.path is not None and self.scene.holds(Fact.CONTRACTS):
            given.add(CONTRACT)
        given.intersection_update(node.row.flags)
        return "".join(f" {word}" for name, word in FLAG_WORDS.items() if name in given)

    def _operands(self, node: Node, step: Step) -> list[Any]:
        if not (use := node.memory):
            return [self._operand(node, step, n, each) for n, each in enumerate(node.uses)]
        stored = [self._read(use.register, Role.ANY)] if use.is_store else []
        return [*stored, self._read(use.address, Role.POINTER), self._access(node)]

    def _read(self, variable: Variable, role: Role) -> Value:
        return self.body.convert(self.register(variable), self._in_role(role, variable))

    def _operand(self, node: Node, step: Step, index: int, use: Use) -> Any:
        role, code = node.row.port(False, index).role, self.code
        is_register = isinstance(use, Operand) and self.claim.kinds[use] is SlotKind.REGISTER
        if isinstance(use, Operand | Temp) and (is_register or isinstance(use, Temp)):
            if role is Role.ANY and Trait.CONDITION in node.row.traits:
                role = Role.ANY if Trait.MOVES in node.row.traits else Role.INT
            return self._read(use, role)
        if node.opcode in TAKE_ANY_IMMEDIATE:
            if isinstance(use, Operand):
                return self.inputs.values[use][0]
            if isinstance(use, Immediate) and not isinstance(use.value, int):
                type = step.type if node.row.has_wide_immediate else LLT(64)
                place = Place(is_vector=bool(type.lanes))
                return self.expressions.value(use.value, type.bits, place)
        term = code.argument(node, use, code.before)
        if isinstance(term, tuple):
            entries = [signed(self.scene.solution.number(each), 64) for each in term]
            return [None if each < 0 else each for each in entries]
        if role in _PREDICATES:
            return _PREDICATES[role][self.scene.solution.number(term)]
        return self.expressions.settled(term)

    def _built_lanes(self, node: Node) -> Iterator[Value]:
        type, use = self.scene.types[node.defs[0]], node.uses[0]
        assert isinstance(use, Immediate) and node.lanes is not None
        place, read = (
            Place(is_vector=bool(type.lanes)),
            [self.claim.variables[n] for n in node.lanes],
        )
        for lane in range(type.lanes or 1):
            yield self.expressions.value(use.value, type.bits, place.in_lane(read, lane))

    def _access(self, node: Node) -> Access:
        assert node.memory
        memory, solution, path = self.code.memory, self.scene.solution, node.memory.source.path
        reach = memory.built[node.memory] if node.path is None else memory.matched[path]
        alignment = gcd(*map(solution.number, (memory.alignments.get(path, 1), reach.offset)))
        is_volatile = not solution.holds(memory.is_simple(path))
        return Access(solution.number(reach.size), alignment, is_volatile)
