"""Writes a rewrite as stock patterns, if those would build the same."""

from gicomb.export.tablegen import stock
from gicomb.export.tablegen.dags import Arg, Line, flags_text
from gicomb.export.tablegen.match import Match
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, BuildConstant, Flags, Immediate, Replace, Use
from gicomb.matcher.values import ROOT, Chosen, Operand, Pack, Path
from gicomb.rules.operands import ValueType
from gicomb.source.files import Span
from gicomb.target.flags import POISON_FLAGS, VALUE_FLAGS
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction, Slot, SlotKind
from gicomb.target.llt import SCALAR
from gicomb.target.releases import APPLY_SETS_FLAGS, has_flag
from gicomb.target.rows import Trait


def apply_patterns(match: Match) -> list[Line] | None:
    """Gives the patterns of the apply, or None if it needs C++.

    No pattern here makes a register, since that would have no bank and no class.
    """
    rule, rewrite = match.candidate.rule, match.candidate.rewrite
    has_code = rewrite.match_data or rewrite.match_code or rewrite.apply_code
    if has_code or match.plan.applies_in_code or not match.opcodes or not rewrite.erases_root:
        return None
    results = [
        place for written, _, place in match.candidate.matched[ROOT].operands if written.is_def
    ]
    match rewrite.actions:
        case ():
            return None if results else [Line("GIEraseRoot")]
        case (Build() | BuildConstant() as action,):
            # A pattern would be built among the phis, or where other C++ left the builder.
            if rewrite.reuses or match.plan.builds_in_code or match.opcodes[ROOT].name == "G_PHI":
                return None
            line = _build(match, action) if isinstance(action, Build) else _constant(match, action)
            defs = action.defs if isinstance(action, Build) else (action.result,)
            return [line] if line and sorted(map(str, defs)) == sorted(map(str, results)) else None
    # With kinds, LLVM's own test would let a plain scalar replace a `bf16`.
    replaced = [each for each in rewrite.actions if isinstance(each, Replace)]
    if rule.extended_llt or not len(rewrite.actions) == len(replaced) == len(results):
        return None
    pairs = [(_named(match, each.old), _named(match, each.new)) for each in replaced]
    lines = [Line("GIReplaceReg", (old, new)) for old, new in pairs if old and new]
    reads_result = any(each.new in results for each in replaced)
    return lines if len(lines) == len(pairs) and not reads_result else None


def _named(match: Match, use: Use) -> Arg | None:
    name = match.operands.get(use) if isinstance(use, Operand | Pack) else None
    return Arg(name) if name else None


def _build(match: Match, build: Build) -> Line | None:
    new: Instruction | None = build.instruction
    if isinstance(build.choice, Chosen):
        source = match.opcodes.get(build.choice.source)
        new = next((result for old, result in build.choice.table if old is source), None)
    elif build.choice:
        return None
    if new is None or build.folded or build.access or not stock.is_sayable(new, match.release):
        return None
    if Trait.HINT in new.row.traits or new.name in CONSTANT_OPCODES:
        return None
    if not set(build.memory).issubset(match.opcodes):
        return None
    if any(_is_a_def(match, use) for use in build.uses):
        return None  # A pattern would copy the operand as it is, and so define it again.
    operands = (*build.defs, *build.uses)
    slots = new.slots(len(operands))
    args = [_argument(match, use, slot) for use, slot in zip(operands, slots, strict=True)]
    flags = _flags(match, new, build.flags)
    if flags is None or None in args:
        return None
    operator = stock.opcode_text(new.name, match.release, _span_of(match, build))
    return Line(operator, (*filter(None, args), *flags), None if build.defs else match.labels[ROOT])


def _is_a_def(match: Match, use: Use) -> bool:
    operands = (each for matched in match.candidate.matched.values() for each in matched.operands)
    return any(written.is_def and place == use for written, _, place in operands)


def _span_of(match: Match, build: Build) -> Span:
    patterns = match.candidate.alternative.builds
    named = (each for each in patterns if each.operator == build.instruction.name)
    return next(named, patterns[0]).operator_span


def _argument(match: Match, use: Use, slot: Slot) -> Arg | None:
    if isinstance(use, Immediate):
        is_plain = use.type is None and slot.type_index is None and slot.kind is not SlotKind.OTHER
        return Arg(value=use.value) if is_plain and isinstance(use.value, int) else None
    return _named(match, use)


def _constant(match: Match, action: BuildConstant) -> Line | None:
    """A pattern can build a `G_CONSTANT` only if it is a scalar, of a type that is written."""
    result = _named(match, action.result)
    if not result or action.is_float or not isinstance(action.value, int) or action.flags is None:
        return None
    typed = (arg.type for arg in match.lines[ROOT].operands if arg.name == result.name)
    name = next(typed, None)
    types = (each for each in match.written_types() if isinstance(each, ValueType))
    if not any(each.name == name and each.llt.shape == SCALAR for each in types):
        return None
    if _carried(match, ROOT) or action.flags != Flags():
        return None
    return Line("G_CONSTANT", (result, Arg(value=action.value, type=name)))


def _absent(match: Match, path: Path) -> set[str]:
    """Gives the flags that a matched instruction cannot have."""
    checks = (k for k in match.candidate.checks if isinstance(k, c.FlagsAre))
    later = {flag for flag in VALUE_FLAGS if not has_flag(flag, match.release)}
    return later.union(*(check.cleared for check in checks if check.instruction == path))


def _carried(match: Match, path: Path) -> set[str]:
    """Gives the poison flags that a matched instruction may have, and that mean something there."""
    return {*match.opcodes[path].value_flags}.intersection(POISON_FLAGS) - _absent(match, path)


def _flags(match: Match, new: Instruction, flags: Flags) -> list[str] | None:
    """Gives a pattern's `MIFlags`, or None if it would get a flag that the rule does not give.

    A pattern gets every flag of the root, and of an instruction that it copies from. That is
    harmless only for a flag that means nothing on either instruction.
    """
    if flags.shared or not flags.inherits or not set(flags.sources).issubset(match.opcodes):
        return None
    if (flags.set or flags.copied) and match.release < APPLY_SETS_FLAGS:
        return None
    if not all(has_flag(flag, match.release) for flag in flags.set):
        return None
    given = {*flags.set, *(f for each in flags.copied if each.source == ROOT for f in each.kept)}
    unwanted = {*POISON_FLAGS}.intersection([*match.opcodes[ROOT].value_flags, *new.value_flags])
    unwanted = (unwanted.union(flags.withheld) - given).union(flags.cleared)
    if unwanted - _absent(match, ROOT):
        return None
    for source, kept in flags.copied:
        meant = {*match.opcodes[source].value_flags, *new.value_flags}
        if meant.difference(kept, flags.set, flags.cleared, _absent(match, source)):
            return None
    copied = [f"${match.labels[source]}" for source in flags.sources]
    names, cleared = (
        [stock.flag_text(flag, match.release) for flag in each if has_flag(flag, match.release)]
        for each in (flags.set, flags.cleared if copied else ())
    )
    return flags_text([*copied, *names], cleared)
