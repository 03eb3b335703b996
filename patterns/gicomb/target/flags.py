"""Instruction flags and comparison predicates, by their names in LLVM's C++."""

from collections.abc import Collection

POISON_FLAGS = {
    "NoUWrap": 18,
    "NoSWrap": 18,
    "IsExact": 18,
    "FmNoNans": 18,
    "FmNoInfs": 18,
    "NonNeg": 19,
    "Disjoint": 19,
    "NoUSWrap": 19,
    "SameSign": 20,
    "InBounds": 22,
}
"""The flags that can make a result poison, each with the first supported LLVM that has it.

Each states a fact about the operands of one instruction, so a new instruction inherits none.
"""

FLAG_WORDS = {
    "NoUWrap": "nuw",
    "NoSWrap": "nsw",
    "NoUSWrap": "nusw",
    "IsExact": "exact",
    "NonNeg": "nneg",
    "Disjoint": "disjoint",
    "SameSign": "samesign",
    "InBounds": "inbounds",
    "FmNoNans": "nnan",
    "FmNoInfs": "ninf",
    "FmNsz": "nsz",
    "FmArcp": "arcp",
    "FmContract": "contract",
    "FmAfn": "afn",
    "FmReassoc": "reassoc",
    "NoFPExcept": "nofpexcept",
    "NoMerge": "nomerge",
    "Unpredictable": "unpredictable",
    "NoConvergent": "noconvergent",
    "LRSplit": "lr-split",
    "FrameSetup": "frame-setup",
    "FrameDestroy": "frame-destroy",
}
"""How MIR spells each flag."""

CONTRACT = "FmContract"
REWRITE_FLAGS = ("FmReassoc", CONTRACT, "FmArcp", "FmAfn")
"""These flags allow a result to change, without saying to what."""
FAST_MATH_FLAGS = tuple(flag for flag in FLAG_WORDS if flag.startswith("Fm"))
LICENCE_FLAGS = tuple(flag for flag in FAST_MATH_FLAGS if flag not in POISON_FLAGS)
"""The flags that allow other results, and make none poison. A new instruction inherits them."""
VALUE_FLAGS = dict.fromkeys(LICENCE_FLAGS, 18) | POISON_FLAGS
"""The flags that bear on a result, each with the first supported LLVM that has it. What such a flag
means, if anything, depends on the opcode."""
MODELLED_FLAGS = frozenset(VALUE_FLAGS).difference(REWRITE_FLAGS)
"""The flags that say exactly which results are allowed."""
READ_ON_ANY_OPCODE = ("FmNoNans", "FmNoInfs")
"""LLVM's analyses of floats believe these flags without looking at the opcode."""
NO_CONVERGENT = "NoConvergent"
"""This flag is valid only on a convergent instruction."""

INT_PREDICATES = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)


def flags_named(words: Collection[str]) -> dict[str, bool]:
    """Gives the flags that MIR spells with these words, each as set."""
    return {name: True for name, word in FLAG_WORDS.items() if word in words}


def flag_name(enumerator: str) -> str:
    """Gives `NoSWrap` for `MachineInstr::NoSWrap`. Any other enumerator stays whole."""
    return enumerator.removeprefix("MachineInstr::")
