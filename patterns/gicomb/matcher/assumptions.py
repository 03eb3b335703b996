"""Adds the tests that keep a rewrite within what its patterns say.

Patterns, and proofs of them, speak of values in straight-line code. Real MIR also has loops,
volatile accesses, pointers that are wider than their offsets, and fast-math flags on a `G_SELECT`
whose type looks like an integer's.
"""

from collections.abc import Iterable, Iterator

from gicomb.matcher.checks import Available, Guard, OffsetFits, SameBlock, SimpleAccess
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.values import ROOT, Operand, Pack, Path, TypeFrom
from gicomb.rules.operands import AccessPart, InstructionOperand, OneElement
from gicomb.rules.patterns import CodeGenInstructionPattern, InstructionPattern
from gicomb.source.files import Span
from gicomb.target.flags import MODELLED_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.rows import MEMORY_TRAITS, Role, Trait


def has_floats(match: MatchLowering) -> bool:
    patterns = (*match.alternative.instructions, *match.alternative.built)
    return any(pattern.instruction.row.has_floats for pattern in patterns)


def takes_offset(instruction: Instruction) -> bool:
    """Whether an instruction gives a pointer from another pointer and an offset or a mask."""
    return Role.OFFSET in instruction.row.roles.values() and not instruction.accesses_memory


def sees_addresses(match: MatchLowering) -> bool:
    """Whether a rule takes a pointer for a number, by a cast or as a constant.

    Where a pointer is wider than its offsets, those change only its low bits. A proof of such a
    rule would not hold there.
    """
    patterns = (*match.alternative.instructions, *match.alternative.built)
    made = (each for each in patterns if Trait.CONSTANT in each.instruction.row.traits)
    constants = {*match.scope.constants, *(each.defs[0].name for each in made)}
    for pattern in patterns:
        row = pattern.instruction.row
        if Trait.REINTERPRETS in row.traits and Role.POINTER in row.roles.values():
            return True
        if takes_offset(pattern.instruction):
            base = pattern.operands[1]
            if base.value is not None or base.name in constants:
                return True
    return False


def assumptions(match: MatchLowering) -> Iterator[tuple[Guard, Span]]:
    """Yields the guards of a rule whose apply is patterns. It may also add checks to `match`."""
    matched = {path: each.pattern for path, each in match.matched.items()}
    opcodes = {pattern.operator for pattern in matched.values()}
    if "G_FREEZE" in opcodes:
        # Other code cannot see what such a freeze chose, so a proof lets the new code choose again.
        # In a loop that the freeze is outside of, it would choose again on each round.
        used_once = match.used_once
        for path, pattern in matched.items():
            if path and pattern.operator == "G_FREEZE" and pattern.defs[0].name in used_once:
                yield SameBlock(path), pattern.operator_span
    if "G_SELECT" in opcodes and not has_floats(match):
        for path in _lasting(match):
            if matched[path].operator == "G_SELECT":
                match.forbid_flags(path, MODELLED_FLAGS.intersection(_flags_of(matched[path])))
    for path, pattern in matched.items():
        if takes_offset(pattern.instruction) and sees_addresses(match):
            pointer = TypeFrom(Operand(path, 0))
            yield OffsetFits(pointer, pointer), pattern.operator_span
    if "G_PHI" in opcodes:
        yield from _behind_phis(match)
    if any(pattern.instruction.accesses_memory for pattern in matched.values()):
        copies = sum(pattern.instruction.accesses_memory for pattern in match.alternative.built)
        parts = (each.access.value for each in match.alternative.built if each.access)
        split = [match.path_of(part.args[0].name) for part in parts if isinstance(part, AccessPart)]
        for path, pattern in matched.items():
            if path in split or _changes_count(pattern.instruction, path, copies):
                yield SimpleAccess(path), pattern.operator_span


def _flags_of(pattern: CodeGenInstructionPattern) -> tuple[str, ...]:
    return pattern.instruction.row.flags


def _names_read(patterns: Iterable[InstructionPattern]) -> list[str]:
    used = (o for pattern in patterns for o in pattern.operands if not o.is_def)
    return [name for name in map(_register_of, used) if name]


def _register_of(operand: InstructionOperand) -> str | None:
    """Gives an operand's name, or for a `GIElement` the name that it is an element of."""
    return operand.value.args[0].name if isinstance(operand.value, OneElement) else operand.name


def _lasting(match: MatchLowering) -> list[Path]:
    """Returns the inner instructions whose results matter after the rewrite.

    They are those that the apply reads, an inner freeze fixes or an analysis is asked
    about, and all that these are computed from.
    """
    inner = [each.pattern for path, each in match.matched.items() if path != ROOT]
    waiting = _names_read(
        (*match.alternative.builds, *(p for p in inner if p.operator == "G_FREEZE"))
    )
    waiting += match.analysed
    found: dict[InstructionPattern, None] = {}
    while waiting:
        source = match.alternative.table.defs.get(waiting.pop())
        if source and source.pattern not in found:
            found[source.pattern] = None
            waiting += _names_read([source.pattern])
    return [match.paths[pattern] for pattern in inner if pattern in found]


def _behind_phis(match: MatchLowering) -> Iterator[tuple[Guard, Span]]:
    """What leads to a `G_PHI` is defined on one path to it, and perhaps not on the others."""

    def passes_phi(path: Path) -> bool:
        way = (match.matched[path[:steps]].pattern for steps in range(len(path) + 1))
        return any(each.operator == "G_PHI" for each in way)

    # LLVM looks for stores between a load and the root, and assumes that the load comes first.
    for path, (matched, _) in match.matched.items():
        if path != ROOT and matched.instruction.accesses_memory and passes_phi(path):
            yield Available(Operand(path, 0)), matched.operator_span
    for pattern in match.alternative.builds:
        for operand in pattern.operands if pattern.operator != "G_PHI" else ():
            place = match.bindings.get(_register_of(operand) or "")
            is_register = operand.name or isinstance(place, Pack)
            if place and is_register and not operand.is_def and passes_phi(place.instruction):
                yield Available(place), operand.span


def _changes_count(instruction: Instruction, path: Path, copies: int) -> bool:
    """Whether a rewrite that builds this many accesses would repeat or drop a matched one.

    An inner access that is volatile or atomic stays in the function, and the root is erased. Only
    the rule's author knows what a target's opcode or an intrinsic at the root may become.
    """
    if path != ROOT:
        return instruction.accesses_memory and copies > 0
    return not MEMORY_TRAITS.isdisjoint(instruction.row.traits) and copies != 1
