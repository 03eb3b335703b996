"""What a release's llvm-tblgen and `Combine.td` have, and can be trusted with."""

import re
from collections.abc import Iterable

from gicomb.export.portability.facts import has_effects, hides_effects
from gicomb.export.results import Unsayable
from gicomb.rules.operands import PatternType, ValueType
from gicomb.rules.patterns import CodeGenInstructionPattern, InstructionPattern
from gicomb.source.files import Span
from gicomb.target.flags import flag_name
from gicomb.target.instructions import Instruction
from gicomb.target.releases import FLAG_RECORDS, INTRINSICS, has_flag, name_in

MAX_PERMUTATIONS = 16

_ELEMENT = "(?:i1|i8|i16|i32|i64|f16|bf16|f32|f64)"
VALUE_TYPES = re.compile(
    rf"(?:v(?:2|4|8|16|32|64)|nxv[1248])?{_ELEMENT}|i2|i4|i128|f80|f128|ppcf128"
)
"""The names of types that every release has. gicomb's prelude has more."""


def flag_text(flag: str, release: int) -> str:
    """Spells a flag. One with no record is made in place, where it can clash with nothing."""
    if FLAG_RECORDS.get(flag, release + 1) <= release:
        return flag
    return f'MIFlagEnum<"{flag_name(flag)}">'


def type_text(written: PatternType | None) -> str | None:
    """Spells a type, or gives None if only C++ can be sure to say it."""
    is_stock = isinstance(written, ValueType) and VALUE_TYPES.fullmatch(written.name)
    return str(written) if is_stock else None


def opcode_text(opcode: str, release: int, span: Span) -> str:
    name = name_in(release, opcode)
    if name is None:
        raise Unsayable(f"LLVM {release} has no {opcode}", span, "export for a later release")
    return name


def require_flag(flag: str, release: int, span: Span) -> None:
    if not has_flag(flag, release):
        raise Unsayable(f"LLVM {release} has no flag {flag}", span, "export for a later release")


def require_buildable(patterns: Iterable[InstructionPattern], release: int) -> None:
    """Raises `Unsayable` at an opcode or a flag of an apply that the release lacks."""
    for pattern in patterns:
        if isinstance(pattern, CodeGenInstructionPattern):
            opcode_text(pattern.instruction.name, release, pattern.operator_span)
            for flag, span in pattern.flags.set.items() if pattern.flags else ():
                require_flag(flag, release, span)


def is_sayable(instruction: Instruction, release: int) -> bool:
    """Whether a pattern with this operator stands for the right instruction."""
    return not instruction.intrinsic or (release >= INTRINSICS and not hides_effects(instruction))


def may_be_unsafe_to_fold(instruction: Instruction) -> bool:
    """gicomb may have only the name of a target's own instruction, and so not know its effects."""
    return has_effects(instruction) or not (instruction.checked or instruction.intrinsic)
