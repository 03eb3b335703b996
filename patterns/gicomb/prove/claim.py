"""What one candidate claims: that the instructions it builds may replace those it matched.

A claim is plain data, with no records or spans, so that it can be sent to another process.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from gicomb.matcher.actions import Flags, Immediate
from gicomb.matcher.checks import Check, Condition
from gicomb.matcher.values import Operand, Path, Temp, Type
from gicomb.rules.builtins import Asks, Builtin
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT

Variable: TypeAlias = Operand | Temp
"""One stands for all the operands that the checks make the same."""

Use: TypeAlias = Variable | Immediate | FloatLiteral | ComparePredicate
Types: TypeAlias = dict[Variable, LLT]

TYPED_KINDS = (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)


class Node(NamedTuple):
    """An instruction. Replacing a register is a `COPY` to it."""

    opcode: str
    defs: tuple[Variable, ...]
    uses: tuple[Use, ...]
    indices: tuple[int | None, ...]
    """The type index of each def, then of each use."""
    flags: Flags
    """Of a matched one, those that the match requires or forbids."""
    repeats: int | None = None
    """How often its repeating operand occurs."""
    path: Path | None = None
    """None for a built one."""

    @property
    def inputs(self) -> list[Variable]:
        return [use for use in self.uses if isinstance(use, Operand | Temp)]

    @property
    def is_splat(self) -> bool:
        """Whether it builds a constant in such a way that a vector type gives a splat."""
        return self.opcode in CONSTANT_OPCODES and not self.inputs


class Claim(NamedTuple):
    variant: tuple[str, ...]
    matched: tuple[Node, ...]
    """Each after the defs of its operands, so the root is last. Only those that have a model."""
    built: tuple[Node, ...]
    checks: tuple[Check, ...]
    """Those on the types and values of variables."""
    variables: dict[Operand, Operand]
    kinds: dict[Operand, SlotKind]
    """Of the matched variables, the root's results first."""
    names: dict[Variable, str]
    temps: dict[Temp, Type]
    replaced: tuple[tuple[Operand, Operand], ...]
    """Pairs of registers that must have one type for it to fire."""
    has_code: bool
    """Whether C++ must also agree before it fires."""
    has_predicates: bool
    """Whether it is only for some subtargets."""
    unmodelled: tuple[str, ...]
    """What narrows the match in a way that the claim leaves out."""

    @property
    def root(self) -> Node:
        return self.matched[-1]

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.matched + self.built

    def asked_about(self, *conditions: str) -> set[Variable]:
        """The registers of any of these conditions."""
        return {
            self.variables[register]
            for check in self.checks
            if isinstance(check, Condition) and check.name in conditions
            for register in check.registers
        }

    @property
    def used_once(self) -> set[Variable]:
        """The registers that a condition requires to have exactly one use."""
        return self._registers_of(lambda row: row.sole_use)

    @property
    def analysed(self) -> set[Variable]:
        """The registers whose known bits a condition asks for."""
        return self._registers_of(lambda row: row.asks is Asks.KNOWN_BITS)

    def _registers_of(self, has_trait: Callable[[Builtin], bool]) -> set[Variable]:
        conditions = (k for k in self.checks if isinstance(k, Condition) and has_trait(k.row))
        return {self.variables[register] for each in conditions for register in each.registers}

    def feeding(self, variables: Iterable[Variable]) -> list[Node]:
        """The matched instructions, other than the root, that these are computed from."""
        needed, found = set(variables), []
        for node in reversed(self.matched[:-1]):
            if needed.intersection(node.defs):
                needed.update(node.inputs)
                found.append(node)
        return found[::-1]
