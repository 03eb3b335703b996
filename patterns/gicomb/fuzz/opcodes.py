"""What the generator knows of opcodes, beyond their records."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from gicomb.mir.layout import DataLayout
from gicomb.target.flags import FLAG_WORDS, POISON_FLAGS
from gicomb.target.instructions import Instruction


def generic(names: str) -> tuple[str, ...]:
    return tuple(f"G_{name}" for name in names.split())


FAMILIES = tuple(
    map(
        generic,
        (
            "ADD SUB MUL",
            "AND OR XOR",
            "SHL LSHR ASHR",
            "ZEXT SEXT ANYEXT TRUNC SEXT_INREG",
            "SMIN SMAX UMIN UMAX ABS",
            "UDIV UREM",
            "SDIV SREM",
            "ROTL ROTR FSHL FSHR",
            "ICMP SELECT FCMP",
            "CTPOP CTLZ CTTZ BSWAP BITREVERSE",
            "UADDO SADDO USUBO SSUBO UMULO SMULO",
            "UADDSAT SADDSAT USUBSAT SSUBSAT UMULH SMULH",
            "PTR_ADD INTTOPTR PTRTOINT",
            "LOAD SEXTLOAD ZEXTLOAD",
            "FREEZE ASSERT_ZEXT ASSERT_SEXT",
            "MERGE_VALUES UNMERGE_VALUES BITCAST",
            "BUILD_VECTOR CONCAT_VECTORS SHUFFLE_VECTOR INSERT_VECTOR_ELT EXTRACT_VECTOR_ELT",
            "FADD FSUB FMUL FNEG FMA FDIV",
            "FABS FMINNUM FMAXNUM FMINIMUM FMAXIMUM",
            "FPEXT FPTRUNC SITOFP UITOFP FPTOSI FPTOUI",
        ),
    )
)
"""The opcodes of random trees. Rules tend to pair an opcode with others of its family."""

_COMMON = [opcode for family in FAMILIES[:4] for opcode in family] + ["G_ICMP", "G_SELECT"]
ANY_TREE = (*_COMMON * 3, *(opcode for family in FAMILIES for opcode in family))

SHIFTS = generic("SHL LSHR ASHR ROTL ROTR FSHL FSHR SSHLSAT USHLSAT SBFX UBFX")
"""Their type index 1 is that of a number of bits."""
LANE_ACCESSES = generic("EXTRACT_VECTOR_ELT INSERT_VECTOR_ELT")
LOADS = generic("LOAD SEXTLOAD ZEXTLOAD")
COMPARISONS = generic("ICMP FCMP IS_FPCLASS")
CARRYING = generic("UADDO SADDO USUBO SSUBO UMULO SMULO UADDE SADDE USUBE SSUBE")
COUNTS = generic("CTPOP CTLZ CTTZ CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF")
JOINS = generic("MERGE_VALUES CONCAT_VECTORS BUILD_VECTOR BUILD_VECTOR_TRUNC")
RESHAPING = (
    *JOINS,
    *LANE_ACCESSES,
    *LOADS,
    *generic("UNMERGE_VALUES BITCAST SELECT SHUFFLE_VECTOR SPLAT_VECTOR EXTRACT INSERT STORE"),
)
"""Their types may differ in their lanes, as may those of a reduction."""
MOVING = (
    "COPY",
    *LANE_ACCESSES,
    *generic("FREEZE SELECT PHI LOAD STORE IMPLICIT_DEF BUILD_VECTOR SHUFFLE_VECTOR"),
)
"""They move values of any kind, pointers included, and compute nothing from them."""

_FLOAT_OPCODE = re.compile(
    r"G_(STRICT_|VECREDUCE_(SEQ_)?)?F(?!REEZE|SH[LR]|RAME|ENCE)|G_INTRINSIC_|G_[SU]ITOFP"
    r"|G_IS_FPCLASS|G_LL?ROUND"
)
_INTEGER_RESULT = re.compile(r"FPTO|FCMP|FPCLASS|LRINT|LROUND")
_INTEGER_SECOND = re.compile(r"ITOFP|FPOWI|LDEXP|FREXP")


@cache
def is_float(opcode: str, type_index: int | None) -> bool:
    """Whether the operands with that type index hold floating-point numbers."""
    integer = _INTEGER_SECOND if type_index else _INTEGER_RESULT
    return bool(_FLOAT_OPCODE.match(opcode)) and not integer.search(opcode)


_FAST_MATH = tuple(flag for flag in FLAG_WORDS if flag.startswith("Fm"))
_READ_SINCE = POISON_FLAGS | {"NoUSWrap": 21}
"""Releases before that have `nusw`, but do not all read it in MIR."""
_FLAGS = {
    **dict.fromkeys(generic("ADD SUB MUL SHL TRUNC"), ("NoUWrap", "NoSWrap")),
    **dict.fromkeys(generic("UDIV SDIV LSHR ASHR"), ("IsExact",)),
    **dict.fromkeys(generic("ZEXT UITOFP"), ("NonNeg",)),
    **dict.fromkeys(generic("SITOFP FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT FCONSTANT"), ()),
    "G_OR": ("Disjoint",),
    "G_ICMP": ("SameSign",),
    "G_PTR_ADD": ("NoUWrap", "NoUSWrap"),
}


class Vocabulary(NamedTuple):
    """What one llc takes."""

    instructions: Mapping[str, Instruction]
    layout: DataLayout
    release: int

    def flags(self, opcode: str, on_floats: bool) -> list[str]:
        """Those that mean something on an opcode, by their names in C++."""
        usual = _FAST_MATH if on_floats or is_float(opcode, 0) or is_float(opcode, 1) else ()
        return [f for f in _FLAGS.get(opcode, usual) if _READ_SINCE.get(f, 0) <= self.release]


def relatives(opcode: str) -> tuple[str, ...]:
    return next((family for family in FAMILIES if opcode in family), ())
