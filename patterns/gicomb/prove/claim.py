"""What one candidate claims: that the instructions it builds may replace those it matched.

A claim is plain data, with no records or spans, so that it can be sent to another process.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gicomb.matcher.actions import Flags, Immediate
from gicomb.matcher.checks import Check, Condition, ConstantIs, FloatIs, IsConstant
from gicomb.matcher.values import Operand, Path, Temp, Type
from gicomb.prove.loads import CASTS, Load
from gicomb.rules.builtins import Asks, Builtin
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import Relation, bind
from gicomb.target.rows import Role, Row

Variable: TypeAlias = Operand | Temp
"""A variable stands for all the operands that the checks require to be the same."""

Use: TypeAlias = Variable | Immediate | FloatLiteral | ComparePredicate
Types: TypeAlias = dict[Variable, LLT]

TYPED_KINDS = (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)


SAME_TYPE = Relation("be {}", lambda a, b, _: a.agrees_with(b))


class Demand(NamedTuple):
    """A relation that must hold between two types."""

    relation: Relation
    a: LLT
    b: LLT
    repeats: int | None = None
    complaint: str = ""
    """What is wrong if it does not hold, with `{0}` and `{1}` for the types."""


class Node(NamedTuple):
    """A matched or built instruction. Replacing a register is modelled as a `COPY` to it."""

    opcode: str
    defs: tuple[Variable, ...]
    uses: tuple[Use, ...]
    indices: tuple[int | None, ...]
    """The type index of each def, then of each use."""
    flags: Flags
    """The flags that a built instruction is given, or that the match requires and forbids."""
    repeats: int | None = None
    """How often the repeating operand of a variadic instruction occurs."""
    path: Path | None = None
    """The path of a matched instruction, or None for a built one."""
    load: Load | None = None

    @property
    def inputs(self) -> list[Variable]:
        address = [self.load.address] if self.load else []
        return [*address, *(use for use in self.uses if isinstance(use, Operand | Temp))]

    @property
    def is_splat(self) -> bool:
        """Whether it builds a constant in such a way that a vector type gives a splat."""
        return self.opcode in CONSTANT_OPCODES and not self.inputs

    @property
    def row(self) -> Row:
        return CASTS[self.load.opcode][1] if self.load else OPCODES[self.opcode]

    def indexed(self) -> list[tuple[int, Variable]]:
        """Lists the operands that have a type index, each after that index."""
        pairs = zip(self.indices, self.defs + self.uses, strict=True)
        return [(i, at) for i, at in pairs if i is not None and isinstance(at, Operand | Temp)]

    def with_role(self, role: Role) -> list[Variable]:
        return [at for index, at in self.indexed() if self.row.roles[index] is role]

    def demands(self, types: Types) -> Iterator[Demand]:
        """Lists what the instruction needs of these types to be valid and to have a meaning."""
        by_index: dict[int, LLT] = {}
        for index, at in self.indexed():
            type = types[at].element if self.is_splat else types[at]
            if by_index.setdefault(index, type) is not type:
                complaint = f"{self.opcode} needs one type where it has {{0}} and {{1}}"
                yield Demand(SAME_TYPE, by_index[index], type, None, complaint)
        opcode = (self.load or self).opcode
        for relation, a, b, _, _ in bind(self.row.meaningful, by_index):
            complaint = f"{opcode} needs {{0}} to {relation.wording.format('{1}')}"
            yield Demand(relation, a, b, self.repeats, complaint)


class Claim(NamedTuple):
    variant: tuple[str, ...]
    matched: tuple[Node, ...]
    """The matched instructions that have a model. Defs come before uses, so the root is last."""
    built: tuple[Node, ...]
    checks: tuple[Check, ...]
    """The checks on the types and values of variables."""
    variables: dict[Operand, Operand]
    kinds: dict[Operand, SlotKind]
    """What each matched variable holds. The root's results come first."""
    names: dict[Variable, str]
    temps: dict[Temp, Type]
    has_code: bool
    """Whether the user's C++ must also agree before the rule fires."""
    has_predicates: bool
    """Whether the rule is only for some subtargets."""
    unmodelled: tuple[str, ...]
    """Descriptions of what narrows the match but is left out of the claim."""
    in_root_block: frozenset[Path]
    """The matched instructions that a guard requires to be in the root's block."""
    extended_llt: bool
    """Whether types have kinds."""

    @property
    def root(self) -> Node:
        return self.matched[-1]

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.matched + self.built

    @property
    def free_inputs(self) -> list[Variable]:
        """The registers that the match reads, and that may hold anything."""
        tests = (k for k in self.checks if isinstance(k, IsConstant | ConstantIs | FloatIs))
        known = {self.variables[test.operand] for test in tests}
        defined = {variable for node in self.matched for variable in node.defs}
        registers = (variable for variable, kind in self.kinds.items() if kind is SlotKind.REGISTER)
        return [each for each in registers if each not in known and each not in defined]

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

    @property
    def kept(self) -> list[Node]:
        """The matched instructions whose results the new code depends on."""
        return self.feeding(variable for node in self.built for variable in node.inputs)

    @property
    def shared(self) -> list[Node]:
        """The matched instructions that run once for both sides: each freeze whose result other
        code may see, each def whose known bits are asked for, and all that these come from.

        A freeze that only the root sees counts too if it may be in another block. It may then be
        outside a loop, and what it chose lasts for all the rounds.
        """
        one_use = self.used_once
        hidden: set[Variable] = set(self.root.inputs)
        seen = self.analysed
        for node in reversed(self.matched[:-1]):
            is_hidden = all(variable in one_use and variable in hidden for variable in node.defs)
            if node.opcode == "G_FREEZE" and not (is_hidden and node.path in self.in_root_block):
                seen.update(node.defs)
            elif is_hidden:
                hidden.update(node.inputs)
        return self.feeding(seen)

    def feeding(self, variables: Iterable[Variable]) -> list[Node]:
        """Returns the matched instructions, other than the root, that these variables depend on."""
        needed, found = set(variables), []
        for node in reversed(self.matched[:-1]):
            if needed.intersection(node.defs):
                needed.update(node.inputs)
                found.append(node)
        return found[::-1]
