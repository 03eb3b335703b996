"""The Pattern hierarchy: everything that can stand in a `match`, an `apply` or a PatFrag."""

from collections.abc import Iterator, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Literal, NamedTuple

import attrs

from gicomb.rules.builtin_rows import Builtin, Takes
from gicomb.rules.opcode_sets import Members, OpcodeSet
from gicomb.rules.operands import InstructionOperand, dag_text
from gicomb.source.files import Span
from gicomb.tablegen.values import Record
from gicomb.target.instructions import Instruction, Slot


class Reference(NamedTuple):
    """A name, and where it is written, with its `$` or `${ }`."""

    name: str
    span: Span


@attrs.define(eq=False, repr=False, slots=False)
class Pattern:
    span: Span
    label: Reference | None
    """The `:$name` that is written after the pattern. A pattern's `str` leaves it out."""


@attrs.define(eq=False, repr=False, slots=False)
class AnyOpcodePattern(Pattern):
    """`(wip_match_opcode G_ADD, G_SUB)`."""

    instructions: dict[Instruction, Span]

    def __str__(self) -> str:
        return dag_text("wip_match_opcode", (each.name for each in self.instructions))


@attrs.define(eq=False, repr=False, slots=False)
class CXXPattern(Pattern):
    """The user's C++. `span` is the text between its brackets or quotes."""

    pieces: tuple[str | Reference, ...]
    """The code as plain text, with its escapes resolved, between references for each `${name}`."""
    bare: tuple[Reference, ...] = ()
    """Each `$name` without braces. The C++ gets it unchanged, which may be a mistake."""

    @property
    def references(self) -> Iterator[Reference]:
        return (piece for piece in self.pieces if isinstance(piece, Reference))

    def __str__(self) -> str:
        code = "".join(p if isinstance(p, str) else f"${{{p.name}}}" for p in self.pieces)
        return f"[{{ {' '.join(code.split())} }}]"


@attrs.define(eq=False, repr=False, slots=False)
class MIFlagsInfo:
    """`(MIFlags $copied, Set, (not Cleared))`. Flags go by their names in `MachineInstr`."""

    span: Span
    set: dict[str, Span] = attrs.Factory(dict)
    cleared: dict[str, Span] = attrs.Factory(dict)
    copied: list[Reference] = attrs.Factory(list)
    shared: list[list[Reference]] = attrs.Factory(list)
    """The instructions of each `(GIShared $a, $b)`."""

    def __str__(self) -> str:
        copied = [f"${each.name}" for each in self.copied]
        shared = [dag_text("GIShared", (f"${e.name}" for e in group)) for group in self.shared]
        cleared = [dag_text("not", self.cleared)] if self.cleared else []
        return dag_text("MIFlags", [*copied, *shared, *self.set, *cleared])


class Loop:
    """A `GIEach` of an apply. Its patterns stand in the apply itself, and each points here."""

    def __init__(self, span: Span) -> None:
        self.span = span


class Resize(NamedTuple):
    """The opcodes that a `GIResize` builds where it does not extend."""

    truncation: Instruction
    copy: Instruction


@attrs.define(eq=False, repr=False, slots=False)
class InstructionPattern(Pattern):
    """`(operator defs..., uses...)`."""

    operator: str
    operator_span: Span
    operands: list[InstructionOperand]
    is_nested: bool = attrs.field(default=False, kw_only=True)
    """Whether the pattern is written in an operand's place."""
    loop: Loop | None = attrs.field(default=None, kw_only=True)

    @property
    def defs(self) -> list[InstructionOperand]:
        return [operand for operand in self.operands if operand.is_def]

    def __str__(self) -> str:
        return self._in_loop(dag_text(self.operator, self.operands))

    def _in_loop(self, text: str) -> str:
        return dag_text("GIEach", [text]) if self.loop else text


@attrs.define(eq=False, repr=False, slots=False)
class CodeGenInstructionPattern(InstructionPattern):
    """An instruction or an intrinsic."""

    instruction: Instruction
    """The opcode. For a set, this is the first member, or in an `Alternative` of its group."""
    slots: tuple[Slot, ...]
    """What each of `operands` holds."""
    flags: MIFlagsInfo | None = None
    opcodes: OpcodeSet | None = None
    resize: Resize | None = None
    """If the pattern is a `GIResize`, its opcode is the extension, and these are the others."""
    folded: bool = False
    """Whether the pattern is inside a `GIFold`."""
    access: InstructionOperand | None = None
    """The `GIAccess`, as an operand whose value is an `AccessPart`."""
    with_slots: list[tuple[InstructionOperand, Slot]] = attrs.field(init=False)
    """Each operand with its slot. A wrong count of operands is reported before this is read."""

    def __attrs_post_init__(self) -> None:
        self.with_slots = [*zip(self.operands, self.slots, strict=False)]

    def __str__(self) -> str:
        text = dag_text(self.operator, [*self.operands, *filter(None, [self.access, self.flags])])
        return self._in_loop(dag_text("GIFold", [text]) if self.folded else text)


@attrs.define(eq=False, repr=False, slots=False)
class BuiltinPattern(InstructionPattern):
    builtin: Builtin
    arguments: list[tuple[InstructionOperand, Takes]] = attrs.field(init=False)
    """Each operand with what the builtin takes it for."""

    def __attrs_post_init__(self) -> None:
        self.arguments = [*zip(self.operands, self.builtin.argument_kinds(), strict=False)]


@attrs.define(eq=False, repr=False, slots=False)
class FormPattern(Pattern):
    """A pattern of a match that is neither an instruction nor a row of the table of builtins.

    Like a condition, it reads the names in `operands` and binds none.
    """

    operands: list[InstructionOperand]


class OperandTest(FormPattern):
    """`GIScalar:$x` or `0:$x` as a test. A nested pattern stands before it in the same list."""

    def __str__(self) -> str:
        return str(self.operands[0])


class SameTest(FormPattern):
    """`(GISame $a, $b)`."""

    def __str__(self) -> str:
        return dag_text("GISame", self.operands)


@attrs.define(eq=False, repr=False, slots=False)
class FlagsTest(FormPattern):
    """`(MIFlags FmNsz):$instruction`."""

    flags: MIFlagsInfo

    def __str__(self) -> str:
        return f"{self.flags}:{self.operands[0]}"


@attrs.define(eq=False, repr=False, slots=False)
class LetPattern(FormPattern):
    """`(GILet $name, expression)`. Reading has put the expression wherever the name was."""

    name: Reference

    def __str__(self) -> str:
        return dag_text("GILet", [f"${self.name.name}", *self.operands])


class Connective(Enum):
    NOT = "not"
    ANY_OF = "GIAnyOf"
    ALL_OF = "GIAllOf"
    EACH = "GIEach"
    ANY = "GIAny"

    @property
    def loops(self) -> bool:
        """Whether it ranges over the elements of packs, or over lanes."""
        return self in (Connective.EACH, Connective.ANY)


NO_MEMBERS: Members = MappingProxyType({})


class Case(NamedTuple):
    """Patterns that must all hold. The names that they bind are local to them."""

    patterns: list[Pattern]
    members: Members = NO_MEMBERS
    """In an `Alternative`, the group of each set that is local to the case."""

    def __str__(self) -> str:
        texts = _nested_texts(self.patterns)
        return texts[0] if len(texts) == 1 else dag_text("GIAllOf", texts)


@attrs.define(eq=False, repr=False, slots=False)
class Logic(FormPattern):
    """A connective, applied to the test that one of `cases` holds. It has no `operands`.

    As written, only a `GIAnyOf` has several cases. In an `Alternative`, a case is repeated for each
    alternative of its PatFrags and each group of its own sets.
    """

    connective: Connective
    cases: list[Case]

    def __str__(self) -> str:
        if self.connective is Connective.ALL_OF and len(self.cases) == 1:
            return dag_text(self.connective.value, _nested_texts(self.cases[0].patterns))
        return dag_text(self.connective.value, self.cases)


def _nested_texts(patterns: Sequence[Pattern]) -> list[str]:
    """Writes the patterns of a test, with each nested one in the place of its result."""
    nested: dict[str | None, str] = {}
    texts = []
    for pattern in patterns:
        if isinstance(pattern, InstructionPattern) and pattern.is_nested:
            result, *sources = pattern.operands
            args = [nested.pop(each.name, each) for each in sources]
            text = dag_text(
                pattern.operator, [*args, *filter(None, [getattr(pattern, "flags", None)])]
            )
            nested[result.name] = f"{text}:{result}" if result.name_span else text
        elif isinstance(pattern, OperandTest):
            texts.append(nested.pop(pattern.operands[0].name, str(pattern)))
        else:
            texts.append(str(pattern))
    return [*nested.values(), *texts]


def patterns_within(patterns: Sequence[Pattern]) -> Iterator[Pattern]:
    """Yields the patterns of a list, and those inside its tests at any depth."""
    for pattern in patterns:
        yield pattern
        if type(pattern) is Logic:
            for case in pattern.cases:
                yield from patterns_within(case.patterns)


class Parameter(NamedTuple):
    name: str
    kind: Literal["root", "gi_mo", "gi_imm"]
    is_out: bool
    span: Span


@attrs.define(eq=False, repr=False, slots=False)
class PatFrag:
    """A `GICombinePatFrag` that has no errors."""

    record: Record
    parameters: tuple[Parameter, ...]
    """The parameters in `outs`, followed by those in `ins`."""
    alternatives: list[list[Pattern]]
    count: int
    """The number of alternatives once the PatFrags inside this one are expanded."""
    size: int
    """The number of patterns in the largest expanded alternative."""
    root: int | None
    """The position of the `root` parameter, or None if the PatFrag holds only conditions."""


@attrs.define(eq=False, repr=False, slots=False)
class PatFragPattern(InstructionPattern):
    """A use of a PatFrag."""

    fragment: PatFrag
