"""One way for one rule to match: the form that the generator, the lints and the prover share."""

from typing import NamedTuple

import attrs

from gicomb.matcher.actions import Rewrite
from gicomb.matcher.checks import Check, Guard
from gicomb.matcher.values import Operand, Pack, Path
from gicomb.rules.operands import InstructionOperand
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Alternative, Rule
from gicomb.source.files import Span
from gicomb.target.instructions import Instruction, Slot


class Placed(NamedTuple):
    """An operand of a pattern, and where it is in the matched instruction."""

    written: InstructionOperand
    slot: Slot
    place: Operand | Pack


class Matched(NamedTuple):
    """A matched instruction. `operands` are in the instruction's order, without an intrinsic ID."""

    pattern: CodeGenInstructionPattern
    operands: list[Placed]


@attrs.define(eq=False, repr=False, slots=False)
class Candidate:
    rule: Rule
    alternative: Alternative
    variant: tuple[str, ...]
    """The PatFrag alternatives and commuted instructions that tell this candidate from others."""
    root: Instruction
    matched: dict[Path, Matched]
    """The source pattern of each matched instruction, in preorder; none for `wip_match_opcode`."""
    bindings: dict[str, Operand | Pack]
    """The first operand with each name. `SameOperand` checks tie the others to it."""
    checks: dict[Check, Span]
    """The checks after that of the root's opcode, in a valid order, each with its source text."""
    guards: list[tuple[Guard, Span]]
    rewrite: Rewrite
    tested: tuple[Instruction, ...] = ()
    """Each instruction that an `OpcodeIs` names, at any depth, and that `matched` lacks."""

    @property
    def title(self) -> str:
        return f"{self.rule.name} ({', '.join(self.variant)})" if self.variant else self.rule.name

    def __repr__(self) -> str:
        return self.title
