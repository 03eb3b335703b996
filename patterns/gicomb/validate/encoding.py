"""Encodes nodes as Z3 terms. The caller decides which to define, and which to leave unknown."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import TypeAlias

import z3

from gicomb.mir import operands as mir
from gicomb.smt import terms
from gicomb.smt.machine import Argument, Lane, Machine, Unsupported, Value, unknown
from gicomb.smt.opcodes import LANEWISE, execute, predicate
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, any_of, both, negate, number, pick
from gicomb.target.flags import flags_named
from gicomb.target.llt import LLT
from gicomb.target.llt import Kind as TypeKind
from gicomb.validate.environment import Environment
from gicomb.validate.value_graph import BOOL, BYTE, Access, Kind, Node, Operation

Memory: TypeAlias = Callable[[Bits], Lane]
"""A memory is a function from an address to the byte there."""

_TOKEN = LLT(64)
"""This stands for the type of a register that has only a class."""


def types_of(node: Node) -> list[LLT]:
    """Gives the type of each result.

    A scalable vector gets its fewest lanes, which is sound as long as no instruction mixes lanes.
    """
    several = isinstance(node.data, Operation)
    types = node.operation.types if several else [node.type]
    return [type._replace(scalable=False) if type else _TOKEN for type in types]


class Encoding:
    def __init__(
        self, environment: Environment, prefix: str = "", permissive: bool = False
    ) -> None:
        self.environment, self.prefix, self.permissive = environment, prefix, permissive
        """A permissive encoding lets every address be accessed."""
        self.values: dict[Node, Sequence[Value]] = {}
        self.memories: dict[Node, Memory] = {}
        self.undefined_behaviour: dict[Node, Bool] = {}
        """For each defined node, the condition under which it has undefined behaviour."""
        self.stored: dict[Node, list[Bits]] = {}
        """The address of each byte of a store."""

    def truth(self, node: Node) -> Bool:
        return TRUE if node.kind is Kind.ALWAYS else self.values[node][0].lanes[0].bits == 1

    def leave_unknown(self, node: Node) -> None:
        """Makes a node a free variable, which all encodings with the same prefix share."""
        name = f"{self.prefix}{node!r}"
        if node.is_memory:
            address = z3.BitVecSort(self.environment.layout.pointer().bits)
            bits = z3.Function(name, address, z3.BitVecSort(8))
            poison = z3.Function(f"{name}!", address, z3.BoolSort())
            self.memories[node] = lambda at: Lane(bits(at), poison(at))
        elif node.kind is Kind.ALWAYS:
            self._set_truth(node, TRUE)
        elif node.kind in (Kind.MAYBE, Kind.DECISION, Kind.EDGE, Kind.ANY, Kind.ADDRESS):
            [type] = types_of(node)
            self.values[node] = [Value(type, (Lane(z3.BitVec(name, type.bits)),))]
        else:
            self.values[node] = [unknown(t, f"{name}.{n}") for n, t in enumerate(types_of(node))]

    def alias(self, node: Node, other: Node) -> None:
        if node.is_memory:
            self.memories[node] = self.memories[other]
        else:
            self.values[node] = self.values[other]

    def define(self, node: Node, machine: Machine, flags: Sequence[str] | None = None) -> None:
        """Encodes a node from its arguments, with `flags` if given. Raises `Unsupported`."""
        match node.kind:
            case Kind.COMPUTE:
                self._compute(node, machine, node.operation.flags if flags is None else flags)
            case Kind.OPAQUE:
                raise Unsupported(f"{node.operation.opcode} has no model")
            case Kind.RESULT:
                assert isinstance(node.data, int)
                self.values[node] = [self.values[node.args[0]][node.data]]
            case Kind.PHI if node.is_memory:
                taken = [*map(self.truth, node.args[::2])]
                memories = [self.memories[option] for option in node.args[1::2]]
                self.memories[node] = _cached(lambda at: first_of(taken, [m(at) for m in memories]))
            case Kind.PHI:
                taken = [*map(self.truth, node.args[::2])]
                self.values[node] = [one_of(taken, [self.values[o][0] for o in node.args[1::2]])]
            case Kind.LOAD | Kind.STORE:
                self._access(node, machine)
            case Kind.DECISION:
                [condition] = machine.read(self.values[node.args[0]][0]).lanes
                self._set_truth(node, machine.is_true(condition.bits))
                self.undefined_behaviour[node] = condition.poison
            case Kind.EDGE:
                reached, decision = map(self.truth, node.args)
                self._set_truth(node, both(reached, decision if node.data else negate(decision)))
            case Kind.ANY:
                self._set_truth(node, any_of(map(self.truth, node.args)))
            case _:
                self.leave_unknown(node)

    def _set_truth(self, node: Node, truth: Bool) -> None:
        self.values[node] = [Value(BOOL, (Lane(pick(truth, number(1, 1), number(0, 1))),))]

    def _compute(self, node: Node, machine: Machine, flags: Sequence[str]) -> None:
        operation, kinds = node.operation, chain(node.operation.kinds, repeat(TypeKind.ANY))
        results = [type._replace(kind=next(kinds)) for type in types_of(node)]
        values = (self.values[arg][0] for arg in node.args)
        args = (value._replace(type=value.type._replace(kind=next(kinds))) for value in values)
        operands = [
            next(args) if operand is None else _argument(operand, results[0])
            for operand in operation.operands
        ]
        types = [*operation.types, *(arg.type for arg in node.args)]
        if any(type and type.scalable for type in types):
            if operation.opcode == "G_SPLAT_VECTOR":
                [type], [lane] = types_of(node), machine.read(self.values[node.args[0]][0]).lanes
                lane = lane._replace(bits=terms.resize(lane.bits, type.bits))
                self.values[node] = [Value(type, (lane,) * type.lanes)]
                return
            if operation.opcode not in LANEWISE:
                raise Unsupported(f"{operation.opcode} has no model for scalable vectors")
        outcome = execute(machine, operation.opcode, results, operands, flags_named(flags))
        self.values[node] = outcome.values
        self.undefined_behaviour[node] = outcome.undefined_behaviour

    def _access(self, node: Node, machine: Machine) -> None:
        memory = self.memories[node.args[0]]
        [address] = machine.read(self.values[node.args[1]][0]).lanes
        type = node.type or types_of(node.args[2])[0]
        places = [address.bits + offset for offset in range(type.size // 8)]
        assert isinstance(node.data, Access)
        turn, alignment = node.data
        is_misaligned = address.bits & (alignment - 1) != 0 if alignment > 1 else FALSE
        is_forbidden = FALSE if self.permissive else self._is_forbidden(node.kind, turn, places)
        self.undefined_behaviour[node] = any_of([address.poison, is_misaligned, is_forbidden])
        order = -1 if self.environment.layout.big_endian else 1
        if node.kind is Kind.LOAD:
            held, size = [memory(at) for at in places], type.bits // BYTE.bits
            lanes = (
                Lane(terms.join([byte.bits for byte in lane]), any_of(byte.poison for byte in lane))
                for lane in (held[at : at + size][::order] for at in range(0, len(held), size))
            )
            self.values[node] = [Value(type, tuple(lanes))]
            return
        data = [
            Lane(z3.Extract(low + 7, low, lane.bits), lane.poison)
            for lane in machine.read(self.values[node.args[2]][0]).lanes
            for low in range(0, type.bits, BYTE.bits)[::order]
        ]
        self.stored[node] = places
        self.memories[node] = _cached(
            lambda at: first_of([at == place for place in places], [*data, memory(at)])
        )

    def _is_forbidden(self, access: Kind, turn: int, places: Sequence[Bits]) -> Bool:
        """Whether any of the bytes may not be accessed. Only an effect can change that."""
        name = f"{self.prefix}no {access.name.lower()} in turn {turn}"
        return any_of(map(z3.Function(name, places[0].sort(), z3.BoolSort()), places))


def first_of(conditions: Sequence[Bool], lanes: Sequence[Lane]) -> Lane:
    """Gives the first lane whose condition holds, or else the last."""
    bits, poison = lanes[-1]
    for condition, lane in reversed(list(zip(conditions, lanes[:-1], strict=False))):
        bits, poison = pick(condition, lane.bits, bits), pick(condition, lane.poison, poison)
    return Lane(bits, poison)


def one_of(conditions: Sequence[Bool], values: Sequence[Value]) -> Value:
    rows = zip(*(value.lanes for value in values), strict=True)
    undefs = {choice.get_id(): choice for value in values for choice in value.undefs}
    lanes = tuple(first_of(conditions, row) for row in rows)
    return Value(values[0].type, lanes, tuple(undefs.values()))


def _argument(operand: mir.Operand, result: LLT) -> Argument:
    match operand:
        case mir.Immediate(value) | mir.IntConstant(_, value):
            return value
        case mir.FloatConstant(format, bits) if format == result.float_format:
            return bits
        case mir.Predicate(is_float, name):
            return predicate(name, is_float)
        case mir.ShuffleMask(lanes):
            return tuple(-1 if lane is None else lane for lane in lanes)
    raise Unsupported(f"'{operand}' has no model")


def _cached(memory: Memory) -> Memory:
    """Caches reads by address. Chains of stores fork and rejoin, so reads would be exponential."""
    known: dict[int, tuple[Bits, Lane]] = {}

    def read(at: Bits) -> Lane:
        if at.get_id() not in known:
            known[at.get_id()] = at, memory(at)
        return known[at.get_id()][1]

    return read
