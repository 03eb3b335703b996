"""Which releases of LLVM have each generic opcode and each part of the rule language."""

from gicomb.target.flags import FAST_MATH_FLAGS, VALUE_FLAGS
from gicomb.target.opcodes import generic

DEFAULT_RELEASE = 22
"""The release that is meant if nothing names one."""

# Each of these is the first release whose llvm-tblgen has a feature.
INTRINSICS = 19
FUSED_CODE = 19
"""From here on, an apply is all C++ or all patterns."""
PACKS = 20
COMBINE = 21
APPLY_SETS_FLAGS = 21
"""Before this, the root's flags overwrite those that an apply gives."""
KEEPS_POISON_FLAGS_BACK = 24
"""From here on, new instructions do not inherit the root's poison flags."""

FLAG_RECORDS = {
    **dict.fromkeys(FAST_MATH_FLAGS, 18),
    **dict.fromkeys(("IsExact", "NoSWrap", "NoUWrap", "NonNeg"), 19),
    "InBounds": 22,
}
"""The flags that LLVM's Combine.td has a record for, each with the first release that does."""

_ADDED = {
    19: "DEBUGTRAP EXTRACT_SUBVECTOR FACOS FASIN FATAN FCOSH FSINH FTAN FTANH INSERT_SUBVECTOR"
    " INTRINSIC_LLRINT PTRAUTH_GLOBAL_VALUE READSTEADYCOUNTER SCMP SPLAT_VECTOR TRAP UBSANTRAP UCMP"
    " VECTOR_COMPRESS VSCALE",
    20: "ABDS ABDU ATOMICRMW_USUB_COND ATOMICRMW_USUB_SAT FATAN2 FPTOSI_SAT FPTOUI_SAT FSINCOS"
    " STEP_VECTOR",
    21: "ATOMICRMW_FMAXIMUM ATOMICRMW_FMINIMUM FMAXIMUMNUM FMINIMUMNUM GET_ROUNDING TRUNC_SSAT_S"
    " TRUNC_SSAT_U TRUNC_USAT_U",
    22: "FMODF SAVGCEIL SAVGFLOOR SET_ROUNDING UAVGCEIL UAVGFLOOR",
    23: "ATOMICRMW_FMAXIMUMNUM ATOMICRMW_FMINIMUMNUM CLMUL CTLS FPEXTLOAD FPTRUNCSTORE"
    " MEMSET_INLINE STRICT_FCMP STRICT_FCMPS",
}
_FIRST_RELEASE = {opcode: first for first, names in _ADDED.items() for opcode in generic(names)}

RENAMED = {
    "G_CTLZ_ZERO_UNDEF": (23, "G_CTLZ_ZERO_POISON"),
    "G_CTTZ_ZERO_UNDEF": (23, "G_CTTZ_ZERO_POISON"),
}
"""For the old name of an opcode, the release that renamed it and the new name."""


def has_flag(flag: str, release: int) -> bool:
    return VALUE_FLAGS.get(flag, 0) <= release


def first_with(opcode: str) -> int:
    """Gives the first release that has an opcode, or 0 if every supported one does."""
    return _FIRST_RELEASE.get(opcode, 0)


def name_in(release: int, opcode: str) -> str | None:
    """Gives a release's name for an opcode, or None if the opcode came later.

    An opcode that LLVM does not define, such as a target's own, keeps its name.
    """
    for old, (since, new) in RENAMED.items():
        if opcode in (old, new):
            return new if release >= since else old
    return opcode if release >= first_with(opcode) else None
