"""What one candidate claims: that the instructions it builds may replace those it matched.

A claim is plain data, with no records or spans, so that it can be sent to another process.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Flags, Immediate, Mask
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, ComputedType, Operand, Path, Temp, Type, TypeFrom
from gicomb.prove.forms import all_in
from gicomb.prove.memory_use import MemoryUse
from gicomb.prove.type_tests import SAME_TYPE, TypeTest, type_test
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.flags import VALUE_FLAGS
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import Relation, bind
from gicomb.target.rows import Role, Row

Variable: TypeAlias = Operand | Temp | ComputedType
"""A variable stands for all the operands that the checks require to be the same. A computed type is
a variable that has a type and no value."""

Use: TypeAlias = Variable | Immediate | Mask | FloatLiteral | ComparePredicate
Types: TypeAlias = dict[Variable, LLT]

TYPED_KINDS = (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)
_ANALYSES = (Asks.KNOWN_BITS, Asks.VALUE)


class Vacuous(Exception):
    """The candidate can never match. The message says why."""


class Demand(NamedTuple):
    """A relation that must hold between two types."""

    relation: Relation
    a: LLT
    b: LLT
    repeats: int | None = None
    complaint: str = ""
    """What is wrong if it does not hold, with `{0}` and `{1}` for the types."""


class Instance(NamedTuple):
    """An instruction with a target's own opcode, as the rule has it."""

    opcode: str
    uses: tuple[Use, ...]
    tests: tuple[c.Check, ...]
    """The checks of its meaning that the types of a new one must pass."""

    def demands(self, types: Types) -> Iterator[Demand]:
        for relation, *read in filter(None, map(type_test, self.tests)):
            a, b = (_type_in(types, each) for each in read)
            complaint = f"{self.opcode} needs {{0}} to {relation.wording.format('{1}')}"
            yield Demand(relation, a, b, None, complaint)


def _type_in(types: Types, type: Type) -> LLT:
    if isinstance(type, TypeFrom):
        return types[type.operand].derive(type.how)
    return type if isinstance(type, LLT) else types[type]


_ANY_OPCODE = Row("any = any", flags=tuple(VALUE_FLAGS))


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
    memory: MemoryUse | None = None
    is_folded: bool = False
    """Whether the matcher computes the results, and builds them as constants."""
    lanes: tuple[Operand, ...] | None = None
    """If it builds a constant lane by lane, these are the constants and masks that it so reads."""
    instance: Instance | None = None
    """If this is given, the node copies the results of that instruction's meaning."""
    within: "Node | None" = None
    """If it is part of a meaning, this is the node that has the `instance`."""

    @property
    def inputs(self) -> list[Variable]:
        return [use for use in self.uses if isinstance(use, Operand | Temp)]

    @property
    def is_splat(self) -> bool:
        """Whether it builds a constant in such a way that a vector type gives a splat."""
        return self.opcode in CONSTANT_OPCODES and not self.inputs

    @property
    def row(self) -> Row:
        return _ANY_OPCODE if self.instance else OPCODES[self.opcode]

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
        if self.instance:
            yield from self.instance.demands(types)
        if self.memory:
            complaint = f"{self.opcode} has a memory operand for {{0}}, and the address {{1}}"
            addresses = types[self.memory.source.address], types[self.memory.address]
            yield Demand(SAME_TYPE, *addresses, None, complaint)
        for relation, a, b, _, _ in bind(self.row.meaningful, by_index):
            complaint = f"{self.opcode} needs {{0}} to {relation.wording.format('{1}')}"
            yield Demand(relation, a, b, self.repeats, complaint)


@attrs.frozen(slots=False, eq=False)
class Claim:
    variant: tuple[str, ...]
    matched: tuple[Node, ...]
    """The matched instructions that have a model. Defs come before uses, so the root is last."""
    built: tuple[Node, ...]
    checks: tuple[c.Check, ...]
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
    computed: tuple[ComputedType, ...]
    """The computed types that more than hooks depend on, each after those that it is made of."""
    opcodes: dict[Path, str]
    """The opcode of each matched instruction, whether it has a model or not."""
    told_apart: frozenset[c.SameOperand]
    """The tests inside logic for which another claim has both operands as one variable."""

    @property
    def root(self) -> Node:
        return self.matched[-1]

    @cached_property
    def unnamed(self) -> set[Variable]:
        """The variables that the rule has no name for, and that `names` gives a number."""
        return {each for each, name in self.names.items() if re.fullmatch(r"_\d+", name)}

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.matched + self.built

    @cached_property
    def open_checks(self) -> tuple[c.Check, ...]:
        """The checks that an assignment of types may still fail."""
        return tuple(check for check in self.checks if not self.narrows_types(check))

    @cached_property
    def forms(self) -> tuple[Any, ...]:
        """All the parts of the open checks, and of the expressions that instructions have."""
        uses = tuple(u for n in self.nodes for u in n.uses if isinstance(u, Immediate | Mask))
        amounts = (each.amount for each in self.computed)
        return tuple(parts_of((*self.open_checks, *(use.value for use in uses), *amounts)))

    def covers(self, form: object) -> bool:
        """Whether the claim has a variable for each operand that a check or an expression reads."""
        return all(self.variables.get(at) in self.kinds for at in all_in(form, Operand))

    def inspected(self, is_harmless: Callable[[Any], bool]) -> set[Operand]:
        """Finds the variables that the `forms` read, but for hooks, uses and the harmless forms."""
        reads = Counter(form for form in self.forms if isinstance(form, Operand))
        for form in self.forms:
            is_hook = isinstance(form, c.Condition) and form.row.asks in (Asks.USES, Asks.TARGET)
            if (is_hook and not all_in(form, ComputedType)) or is_harmless(form):
                reads.subtract(all_in(form, Operand))
        return {self.variables[at] for at in +reads if self.covers(at)}

    def has_type(self, *types: Type) -> bool:
        """Whether each assignment gives all of these types."""
        return all(
            self.kinds.get(self.variables.get(type.operand, type.operand)) in TYPED_KINDS
            if isinstance(type, TypeFrom)
            else isinstance(type, LLT) or type in self.computed
            for type in types
        )

    def type_of(self, type: Type, types: Types) -> LLT:
        if isinstance(type, TypeFrom):
            return types[self.variables[type.operand]].derive(type.how, self.extended_llt)
        return type if isinstance(type, LLT) else types[type]

    def narrows_types(self, check: c.Check) -> bool:
        """Whether a check that the rule requires is decided when assignments are listed."""
        return (test := type_test(check)) is not None and self.has_type(test.a, test.b)

    @cached_property
    def type_tests(self) -> list[TypeTest]:
        return [test for k in self.checks if self.narrows_types(k) and (test := type_test(k))]

    def operands_tested_by(self, *kinds: type) -> set[Operand]:
        """The operands that the rule requires to pass a check of one of these kinds."""
        tests: Iterator[Any] = (check for check in self.checks if isinstance(check, kinds))
        return {test.operand for test in tests}

    def tested_by(self, *kinds: type) -> set[Variable]:
        return {self.variables[at] for at in self.operands_tested_by(*kinds)}

    @property
    def free_inputs(self) -> list[Variable]:
        """The registers that the match reads, and that may hold anything."""
        tests = c.IsConstant, c.AreConstants, c.ConstantIs, c.IsFloatConstant, c.FloatIs
        known = self.tested_by(*tests)
        defined = {variable for node in self.matched for variable in node.defs}
        registers = (variable for variable, kind in self.kinds.items() if kind is SlotKind.REGISTER)
        return [each for each in registers if each not in known and each not in defined]

    @cached_property
    def used_once(self) -> set[Variable]:
        """The registers that a condition requires to have exactly one use."""
        return self._registers(k for k in self._conditions(self.checks) if k.row.sole_use)

    @cached_property
    def unused(self) -> set[Variable]:
        """The registers that a condition requires to have no use."""
        return self._registers(k for k in self._conditions(self.checks) if k.row.no_use)

    @property
    def results(self) -> list[Variable]:
        """The results of the root that other code may read."""
        return [each for each in self.root.defs if each not in self.unused]

    @cached_property
    def masked(self) -> set[Operand]:
        """The operands whose known bits an expression reads."""
        return self._read_by(Reads.KNOWN_BITS)

    @cached_property
    def analysed(self) -> set[Variable]:
        """The registers that an analysis is asked about, wherever that is."""
        asking = (k for k in self._conditions(self.forms) if k.row.asks in _ANALYSES)
        read = (at for at in (*self.masked, *self._read_by(Reads.VALUE)) if self.covers(at))
        return {*self._registers(asking), *(self.variables[at] for at in read)}

    @cached_property
    def twin_hooks(self) -> list[tuple[c.Condition, c.Condition]]:
        """The pairs of hooks that are one question wherever their types are the same."""
        asked = dict.fromkeys(k for k in self._conditions(self.forms) if k.row.asks is Asks.TARGET)
        return [
            (one, other)
            for one, other in combinations((k for k in asked if self.has_type(*k.types)), 2)
            if attrs.evolve(one, types=other.types) == other and len(one.types) == len(other.types)
            if not (one in self.checks and other in self.checks)
        ]

    @cached_property
    def twin_types(self) -> list[tuple[ComputedType, ComputedType]]:
        """The pairs of types that the target chooses alike wherever their sources are the same."""
        pairs = combinations((each for each in self.computed if not each.row.compute), 2)
        return [(one, other) for one, other in pairs if one.operator == other.operator]

    def _conditions(self, forms: Iterable[object]) -> Iterator[c.Condition]:
        return (each for each in forms if isinstance(each, c.Condition))

    def _registers(self, conditions: Iterable[c.Condition]) -> set[Variable]:
        return {self.variables[at] for k in conditions for at in k.registers if self.covers(at)}

    def _read_by(self, reads: Reads) -> set[Operand]:
        operators = (k for k in self.forms if isinstance(k, Computed) and k.row.reads is reads)
        return {at for each in operators for at in all_in(each, Operand)}

    @cached_property
    def kept(self) -> list[Node]:
        """The matched instructions whose results the new code depends on."""
        return self.feeding(variable for node in self.built for variable in node.inputs)

    @cached_property
    def shared(self) -> list[Node]:
        """The matched instructions that run once for both sides: each freeze whose result other
        code may see, each def that is analysed, and all that these come from.

        A freeze that only the root sees counts too if it may be in another block. It may then be
        outside a loop, and what it chose lasts for all the rounds.
        """
        one_use = self.used_once
        hidden: set[Variable] = set(self.root.inputs)
        seen = set(self.analysed)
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
