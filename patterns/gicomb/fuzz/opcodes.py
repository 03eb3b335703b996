"""The opcodes that random inputs are made of, and those that one llc knows."""

from collections.abc import Mapping
from typing import NamedTuple

from gicomb.mir.layout import DataLayout
from gicomb.target.flags import POISON_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT, Kind
from gicomb.target.opcodes import generic, row_of
from gicomb.target.rows import Role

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
FLOAT_TREE = (*(name for name in ANY_TREE if row_of(name).roles[0] is Role.FLOAT), "G_SELECT")
GROWABLE = {
    *ANY_TREE,
    *generic("SSHLSAT USHLSAT SBFX UBFX UADDE SADDE USUBE SSUBE CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF"),
    *generic("CTLZ_ZERO_POISON CTTZ_ZERO_POISON CTLS CLMUL"),
    *generic("BUILD_VECTOR_TRUNC PHI IMPLICIT_DEF FCOPYSIGN FSQRT SCMP UCMP PTRMASK"),
}
"""The opcodes that a hint may add to a random tree."""

_READ_SINCE = POISON_FLAGS | {"NoUSWrap": 21}
"""The first release that reads each flag in MIR. Some earlier ones have `nusw` in C++ only."""


class Vocabulary(NamedTuple):
    """The instructions, data layout and flags that one llc takes."""

    instructions: Mapping[str, Instruction]
    layout: DataLayout
    release: int
    banks: tuple[str, ...] = ()
    """The register banks of an integer and of a float, where the target has them."""
    extended_llt: bool = False
    """Whether types have kinds on this target."""
    lane_bits: int = 0
    """The width of a lane's index, if it is not that of a pointer's offset."""

    @property
    def lane_index(self) -> LLT:
        return self.integer(self.lane_bits or self.layout.index_bits())

    def integer(self, bits: int, lanes: int = 0) -> LLT:
        return LLT(bits, lanes, kind=Kind.INTEGER if self.extended_llt else Kind.ANY)

    def flags(self, opcode: str) -> list[str]:
        """Lists an opcode's flags, but for `inbounds`, under which no fault could be confirmed."""
        flags = (flag for flag in row_of(opcode).flags if flag != "InBounds")
        return [flag for flag in flags if _READ_SINCE.get(flag, 0) <= self.release]


def relatives(opcode: str) -> tuple[str, ...]:
    return next((family for family in FAMILIES if opcode in family), ())
