"""The input of llvm-tblgen's other generators, which is a target without its combiner rules."""

from collections.abc import Sequence

from gicomb.project.context import search_path
from gicomb.tablegen.prune.copies import Kinds, Pruned, prune

_KINDS = Kinds(
    unwanted=("GICombine", "GICombinePatFrag", "GIDefMatchData", "GIOpcodeSet", "GIMeaning"),
    harmless=(
        *("GIDefKind", "GISpecialType", "GIBuiltinInst", "MIFlagEnum", "Requires"),
        *("GICommutative", "GIOnlyIfLegal", "GIOperandValue", "GIConstantOperator"),
        *("GIListed", "GIInheritsNoFlags", "GIReusing", "GIResize", "GIForm", "GITypeOperator"),
    ),
    # From LLVM 22, the line of an instruction or an intrinsic is a comment in generated code.
    unplaced=("Predicate", "AssemblerPredicate"),
)


def without_rules(path: str, include_dirs: Sequence[str], defines: Sequence[str]) -> Pruned:
    """Copies rule files without their rules, PatFrags, match data, groups and combiners."""
    return prune(path, search_path(include_dirs, None), defines, _KINDS)
