"""A rule, once it has been read and checked."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import attrs

from gicomb.rules.opcode_sets import Members
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.operands import (
    InstructionOperand,
    OperandKey,
    PatternType,
    Variadic,
)
from gicomb.rules.patterns import (
    NO_MEMBERS,
    AnyOpcodePattern,
    BuiltinPattern,
    CodeGenInstructionPattern,
    CXXPattern,
    InstructionPattern,
    Logic,
    Loop,
    Pattern,
    Reference,
)
from gicomb.rules.scope import Scope
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.tablegen.values import Record
from gicomb.target.llt import LLT
from gicomb.target.target import Predicate

if TYPE_CHECKING:
    from gicomb.rules.lanes import LaneClasses


class MatchData(NamedTuple):
    """A C++ variable that a rule's match code passes to its apply code."""

    name: str
    type: str
    span: Span
    """The text of the whole declaration, `kind:$name`."""


Derivation = Literal["same", "element", "mask"]
"""How a type follows from another: it is the same, that of one lane, or one bit per lane."""


class DerivedType(NamedTuple):
    """A type that is known only once a rule has matched: it follows from a matched register's."""

    operand: str
    how: Derivation = "same"
    computed: InstructionOperand | None = None
    """The type expression, if `operand` is the name that a `GILet` gives one."""


@attrs.define(eq=False, repr=False, slots=False)
class Alternative:
    """A rule with each PatFrag replaced by one of its alternatives, and each set of opcodes cut
    down to a group of members that are alike."""

    choices: tuple[str, ...]
    """The PatFrag alternatives that were chosen, such as `('plus_zero[1]',)`."""
    root: CodeGenInstructionPattern | AnyOpcodePattern
    instructions: list[CodeGenInstructionPattern]
    """The matched instructions in depth-first order from the root."""
    table: OperandTable
    labels: dict[str, Pattern]
    """The instruction that each `:$name` stands for."""
    tests: list[Pattern]
    """The conditions, tests and lets of the match, in their written order."""
    predicates: list[CXXPattern]
    """The match code that runs before the apply's checks, in order."""
    annotations: dict[str, list[PatternType]]
    """The different types written on each name, anywhere in the rule."""
    rank: int = 0
    """Orders the alternatives of a rule with sets. The groups of a matched set have one rank."""
    builds: list[InstructionPattern] = attrs.Factory(list)
    """The rule's `builds`, each with an opcode of this alternative's groups."""
    members: Members = NO_MEMBERS
    scope: Scope = attrs.field(init=False)
    """What is known of the matched names. `scopes` has the same for each case of each test."""
    scopes: dict[Logic, list[Scope]] = attrs.Factory(dict)
    loops: dict[Loop, list[str]] = attrs.Factory(dict)
    """The matched packs that each `GIEach` of the apply runs over."""
    new_packs: dict[str, Loop] = attrs.Factory(dict)
    """The names that a `GIEach` of the apply defines, and that are not matched."""
    lanes: "LaneClasses | None" = attrs.field(default=None)
    """Which registers have as many lanes, if the rule has a constant whose lanes may differ."""
    types: dict[OperandKey, LLT | DerivedType] = attrs.Factory(dict)
    """The types of the registers and constants that the apply makes, and all that are fixed."""
    peers: dict[OperandKey, list[str]] = attrs.Factory(dict)
    """For each float constant that the apply makes, the matched registers of its format."""
    maybe_untyped: set[str] = attrs.Factory(set)
    """Matched names that may be physical registers, or no registers, and so have no type."""
    impossible: Diagnostic | None = None
    """The reason why no valid MIR can match this alternative, if there is one."""

    @property
    def built(self) -> list[CodeGenInstructionPattern]:
        """The patterns of the apply that make an instruction, and so none of its builtins."""
        return [each for each in self.builds if isinstance(each, CodeGenInstructionPattern)]

    @property
    def conditions(self) -> list[BuiltinPattern]:
        """The conditions that stand in the match itself, and not inside a test."""
        return [test for test in self.tests if isinstance(test, BuiltinPattern)]

    def pack(self, name: str | None) -> Variadic | None:
        """Returns the bounds of the pack that a name stands for, or None if it is no pack."""
        for written in self.annotations.get(name, ()) if name else ():
            if isinstance(written, Variadic):
                return written
        return None


@attrs.define(eq=False, repr=False, slots=False)
class Rule:
    """A `GICombineRule` that has no errors."""

    record: Record
    root_name: Reference
    match_data: list[MatchData]
    match: list[Pattern]
    apply: list[Pattern]
    match_table: OperandTable
    apply_table: OperandTable
    predicates: list[Predicate]
    commutative: bool
    only_if_legal: bool
    is_old: bool
    """Whether the rule has the class of LLVM 20 or earlier, and so may do what LLVM 18 allows."""
    extended_llt: bool
    """Whether its types have kinds."""
    reuses: bool = False
    inherits_flags: bool = True
    root: Pattern = attrs.field(init=False)
    builds: list[InstructionPattern] = attrs.Factory(list)
    """The apply's instructions and replacements of registers, each after those that it uses."""
    alternatives: list[Alternative] = attrs.Factory(list)

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def has_apply_code(self) -> bool:
        return CXXPattern in map(type, self.apply)

    @property
    def fuses_code(self) -> bool:
        """Whether the rule's own match code runs as part of its apply, after all other tests."""
        return self.has_apply_code or bool(self.match_data)

    def __repr__(self) -> str:
        return self.name


class Combiner(NamedTuple):
    record: Record
    class_name: str
    method_name: str
    rules: list[Rule]
    """The rules, without repeats. A rule's number is its position in this list."""

    @property
    def name(self) -> str:
        return self.record.name
