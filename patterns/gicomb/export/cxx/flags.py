"""Writes tests of flags, and the flags of a new instruction."""

from collections.abc import Collection, Iterable, Sequence

from gicomb.codegen.forms import opcodes_of, split_flags
from gicomb.export.cxx import operands, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.export.results import Unsayable
from gicomb.matcher.actions import Build, CopiedFlags, Flags
from gicomb.matcher.values import ROOT, Path
from gicomb.target.fields import is_set
from gicomb.target.flags import LICENCE_FLAGS, POISON_FLAGS, READ_ON_ANY_OPCODE, VALUE_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.releases import has_flag


def _spelt(scope: Scope, names: Iterable[str], are_needed: bool = False) -> list[str]:
    """Leaves out the flags that the release lacks, unless they are needed."""
    found = []
    for name in dict.fromkeys(names):
        if has_flag(name, scope.job.release):
            found.append(name if "::" in name else f"MachineInstr::{name}")
        elif are_needed:
            raise Unsayable(f"LLVM {scope.job.release} has no flag {name}")
    return found


def are(scope: Scope, path: Path, given: Iterable[str], cleared: Iterable[str]) -> str:
    tests = [("", name) for name in _spelt(scope, given, are_needed=True)]
    tests += [("!", name) for name in _spelt(scope, cleared)]
    return text.all_of(
        f"{sign}{operands.instruction(scope, path)}->getFlag({name})" for sign, name in tests
    )


def _has_only_poison(scope: Scope, path: Path) -> bool:
    """Whether an instruction has no flags but poison flags, as integer arithmetic has."""
    opcodes = scope.facts.opcodes[path]
    return all(
        each.defs and not each.row.has_floats and set(each.value_flags).isdisjoint(LICENCE_FLAGS)
        for each in opcodes
    )


def _taken(scope: Scope, path: Path, dropped: Collection[str], new: Sequence[Instruction]) -> str:
    """Gives the flags of a matched instruction, less some. It is empty if none can be left.

    A flag that means nothing on the old instruction, nor on the new one, need not be dropped.
    """
    old = scope.facts.opcodes[path]
    if _has_only_poison(scope, path):
        own = (name for each in old for name in each.value_flags)
        names, sign = _spelt(scope, (name for name in own if name not in dropped)), ""
        if not names:
            return ""
    else:
        meant = {*READ_ON_ANY_OPCODE}.union(*(each.value_flags for each in (*old, *new)))
        kept = VALUE_FLAGS.keys() - meant
        names, sign = _spelt(scope, (name for name in dropped if name not in kept)), "~"
    mask = f" & {sign}{text.operand(' | '.join(names))}" if names else ""
    flags = f"{operands.instruction(scope, path)}->getFlags(){mask}"
    return scope.top.local(flags, "uint32_t", "Flags", lambda _: flags)


def of_new(scope: Scope, flags: Flags, opcodes: Sequence[Instruction] = ()) -> str:
    """Gives the flags of a new instruction with one of these opcodes, or nothing if it has none."""

    def lost(source: CopiedFlags) -> list[str]:
        return [*(name for name in VALUE_FLAGS if name not in source.kept), *flags.cleared]

    dropped = {ROOT: [*POISON_FLAGS, *flags.withheld, *flags.cleared]} if flags.inherits else {}
    for each in flags.copied:
        dropped[each.source] = [n for n in lost(each) if n in dropped.get(each.source, [n])]
    parts = [_taken(scope, path, names, opcodes) for path, names in dropped.items()]
    for group in flags.shared:
        shared = [_taken(scope, each.source, lost(each), opcodes) for each in group]
        parts += [" & ".join(shared)] if all(shared) else []
    given = [name for name in flags.set if name not in flags.cleared]
    is_quiet = not _may_raise(scope.facts.opcodes[ROOT]) and "NoFPExcept" not in flags.cleared
    given += ["NoFPExcept"] * (is_quiet and _may_raise(opcodes))
    parts = [part for part in (*parts, *_spelt(scope, given, are_needed=True)) if part]
    return " | ".join(map(text.operand, parts)) if parts[1:] else "".join(parts)


def _may_raise(opcodes: Iterable[Instruction]) -> bool:
    own = (each.record for each in opcodes if not each.intrinsic)
    return any(is_set(record, "mayRaiseFPException") for record in own)


def of_build(scope: Scope, build: Build) -> str:
    """A `GIResize` has only the flags that mean something for the opcode that it becomes."""
    choice = build.choice or build.instruction
    common, by_opcode = split_flags(build)
    found = of_new(scope, common, opcodes_of(choice))
    for opcode, gained, lost in by_opcode:
        own = common._replace(set=(*common.set, *gained), cleared=(*common.cleared, *lost))
        special = of_new(scope, own, [opcode])
        if special != found:
            test = f"{text.operand(types.chosen_opcode(scope, choice))} == "
            test += operands.opcode(scope, opcode)
            found = text.chosen(test, f"uint32_t({special or 0})", text.operand(found or "0"))
    return found
