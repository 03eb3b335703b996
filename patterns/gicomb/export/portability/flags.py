"""Finds the flags that llvm-tblgen's matcher would give to a new instruction, or overlook."""

from collections.abc import Collection, Iterator

from gicomb.export.portability.rows import Difference, Row
from gicomb.matcher.actions import Build, BuildConstant, Flags
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import FlagsAre
from gicomb.matcher.values import ROOT
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.target import releases
from gicomb.target.flags import FLAG_WORDS, NO_CONVERGENT, POISON_FLAGS, VALUE_FLAGS


def in_flags(candidate: Candidate, release: int) -> Iterator[Difference]:
    root = candidate.matched[ROOT].pattern
    absent = root.flags.cleared if root.flags else {}
    on_root = [
        flag
        for flag in root.instruction.value_flags
        if flag not in absent and releases.has_flag(flag, release)
    ]
    for pattern, flags in _new_flags(candidate):
        yield from _inherited(root, on_root, pattern, flags, release)
        yield from _overruled(root, on_root, pattern, flags, release)
    for check, span in candidate.checks.items():
        if isinstance(check, FlagsAre):
            written = candidate.matched[check.instruction].pattern.flags
            if added := [f for f in check.cleared if not written or f not in written.cleared]:
                reason = f"this select matches even with {_words(added)}, which its result outlives"
                yield Difference(Row.SELECT_FLAGS, span, reason)


def _new_flags(candidate: Candidate) -> Iterator[tuple[CodeGenInstructionPattern, Flags]]:
    """Pairs each instruction of the apply with its flags. Both come in the order of building."""
    built = (a for a in candidate.rewrite.actions if isinstance(a, Build | BuildConstant))
    flags = (each.flags for each in built if each.flags is not None)
    return zip(candidate.alternative.built, flags, strict=True)


def _inherited(
    root: CodeGenInstructionPattern,
    on_root: list[str],
    new: CodeGenInstructionPattern,
    flags: Flags,
    release: int,
) -> Iterator[Difference]:
    asked = {*flags.set, *(f for each in flags.copied if each.source == ROOT for f in each.kept)}
    gained = [f for f in on_root if f in new.instruction.value_flags and f not in asked]
    gained = [flag for flag in gained if flag not in flags.cleared]
    start, span = f"the new {new.operator} inherits", new.operator_span
    poison = [flag for flag in gained if flag in POISON_FLAGS]
    if poison and release < releases.KEEPS_POISON_FLAGS_BACK:
        reason = f"{start} {_words(poison)} from the root, which can make its result poison"
        yield Difference(Row.POISON_FLAGS, span, reason)
    if withheld := [flag for flag in gained if flag in flags.withheld]:
        reason = f"{start} {_words(withheld)} from a select of other values"
        yield Difference(Row.SELECT_FLAGS, span, reason)
    is_unasked = not (new.flags and NO_CONVERGENT in new.flags.cleared)
    is_absent = root.flags and NO_CONVERGENT in root.flags.cleared
    if NO_CONVERGENT in flags.cleared and is_unasked and not is_absent:
        reason = f"the new {new.operator} can get 'noconvergent', which is invalid MIR"
        yield Difference(Row.NO_CONVERGENT, span, reason)


def _overruled(
    root: CodeGenInstructionPattern,
    on_root: list[str],
    new: CodeGenInstructionPattern,
    flags: Flags,
    release: int,
) -> Iterator[Difference]:
    if not new.flags:
        return
    present, absent = (root.flags.set, root.flags.cleared) if root.flags else ({}, {})
    for flag, span in new.flags.cleared.items():
        if flag in (*on_root, *present) or (flag not in VALUE_FLAGS and flag not in absent):
            reason = f"this does not clear the {_words([flag])} that the root hands on"
            yield Difference(Row.APPLY_FLAGS, span, reason)
    if release < releases.APPLY_SETS_FLAGS:
        lost = [span for flag, span in new.flags.set.items() if flag not in present]
        copies = zip(new.flags.copied, flags.copied, strict=True)
        lost += [name.span for name, copy in copies if copy.source != ROOT and copy.kept]
        for span in lost:
            yield Difference(Row.APPLY_FLAGS, span, "the root's flags overwrite this")


def _words(flags: Collection[str]) -> str:
    *others, last = (f"'{FLAG_WORDS.get(flag, flag)}'" for flag in flags)
    return f"{', '.join(others)} or {last}" if others else last
