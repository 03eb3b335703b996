"""What the search for cases knows of single conditions and operators, beyond their rows.

A row that is not named here still gets cases, in which llc says what its condition does.
"""

IS_LEGALIZED, IS_LITTLE_ENDIAN = "GIIsLegalized", "GIIsLittleEndian"
MAY_FUSE, MAY_CONTRACT = "GIMayFuse", "GIMayContract"
KNOWN_POWER_OF_2 = "GIKnownPowerOf2"
NON_ZERO = "GINonZero"
"""This analysis is satisfied by a known 1, so it is solved together with the known bits."""

IDIOMS: dict[str, tuple[str, tuple[int | None, ...]]] = {
    "GINeverNaN": ("G_SITOFP", (None,)),
    KNOWN_POWER_OF_2: ("G_SHL", (1, None)),
    "GINeverPoison": ("G_FREEZE", (None,)),
    "GINeverUndefOrPoison": ("G_FREEZE", (None,)),
}
"""For each analysis, an instruction whose result satisfies it. None stands for any register."""

EXTREMES = ("GIKnownOnes", "GIKnownUMax", "GIKnownSMin", "GIKnownSMax")
"""The least and the greatest value that known bits allow, unsigned and signed."""
BY_COLUMN = ("GIAnd", "GIOr", "GIXor", "GINot", "GIKnownZeros", "GIKnownOnes", "GIKnownUMax")
"""The operators that compute each bit from the same bit of their operands."""
_UNSIGNED = {"GIAShr": "GILShr", "GISMin": "GIUMin", "GISMax": "GIUMax", "GISExt": "GIZExt"}
OTHER_SIGN = _UNSIGNED | {unsigned: signed for signed, unsigned in _UNSIGNED.items()}

INFIX = {
    "GIAdd": "+",
    "GISub": "-",
    "GIMul": "*",
    "GIUDiv": "udiv",
    "GIURem": "urem",
    "GIAnd": "&",
    "GIOr": "|",
    "GIXor": "^",
    "GIShl": "<<",
    "GILShr": "lshr",
    "GIAShr": "ashr",
}
PREFIX = {"GINot": "~", "GINeg": "-"}
VERBS = {
    "GIHasOneUse": ("{} has one use", "{} has another use"),
    "GIUnused": ("{} is unused", "{} is used"),
    "GIHasMoreUses": ("{} has more uses than {}", "{} has no more uses than {}"),
    "GIWiderThan": ("{} is wider than {}", "{} is no wider than {}"),
    "GINonNegative": ("{} is known not to be negative", "{} may be negative"),
    "GIMaskIsZero": ("({} & {}) is known to be 0", "({} & {}) is not known to be 0"),
    "GIAlways": ("{1} {0} {2} is known to hold", "{1} {0} {2} is not known to hold"),
    "GINonZero": ("{} is known not to be 0", "{} may be 0"),
    "GIKnownPowerOf2": ("{} is known to be a power of 2", "{} may be no power of 2"),
    "GINeverNaN": ("{} is never a NaN", "{} may be a NaN"),
    "GINeverPoison": ("{} is never poison", "{} may be poison"),
    "GINeverUndefOrPoison": ("{} is never undef or poison", "{} may be undef or poison"),
    "GIIsPowerOf2": ("{} is a power of 2", "{} is not a power of 2"),
    "GIIsAllOnes": ("{} is all ones", "{} is not all ones"),
    "GIIsLowMask": ("{} is a mask of low bits", "{} is not a mask of low bits"),
    "GIIsScalable": ("{} is scalable", "{} is not scalable"),
}
"""How a condition holds, and how it fails. Any other is said by the summary in its row."""
FAILURE_WORDS = {"GIHasOneUse": "multi_use", "GIUnused": "used", "GINonNegative": "may_be_negative"}
"""The end of the name of a case in which a condition fails, if it is not the usual one."""
