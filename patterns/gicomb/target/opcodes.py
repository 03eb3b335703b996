"""The table of the generic opcodes of LLVM 18 to 23. Opcodes that are alike share a row.

A row has these columns:

- The signature. Each word is a `Role`, and a register's word ends in its type index.
- What LLVM's machine verifier requires of the types. `LANES(0, 1)` relates type indices 0 and 1.
  `_since` marks what only some releases require, which is no error for the type checker.
- `beyond`: what the verifier lets pass, although it has no meaning here. The roles belong here
  too: the verifier accepts a pointer as an `int`, and a `float` of 8 bits. The prover and the input
  generator keep to this column. The type checker refuses no rule because of it.
- `flags`: the flags that mean something on the opcode.
- `traits`, and the `least` and `most` that the immediate may be, if the verifier bounds it.
"""

from gicomb.target import relations as r
from gicomb.target.flags import FAST_MATH_FLAGS
from gicomb.target.relations import LANES, NUMBERS, POINTER, POINTERS, SCALAR, SINGLE, VECTOR, WIDER
from gicomb.target.requirements import NEWEST, Requirement
from gicomb.target.rows import Row, Trait


def _since(first: int, *requirements: Requirement, last: int = NEWEST) -> list[Requirement]:
    """Marks requirements that only the verifiers of some releases enforce."""
    return [each._replace(releases=range(first, last + 1)) for each in requirements]


def generic(names: str) -> tuple[str, ...]:
    """Turns "ADD SUB" into the opcodes `G_ADD` and `G_SUB`."""
    return tuple(f"G_{name}" for name in names.split())


_WRAP, _EXACT, _FAST = ("NoUWrap", "NoSWrap"), ("IsExact",), FAST_MATH_FLAGS
_MOVES, _DIVIDES, _EXTENDS = [Trait.MOVES], [Trait.DIVIDES], [Trait.EXTENDS]
_JUMPS, _ACCESS, _REINTERPRETS = [Trait.JUMP], [Trait.ACCESS], [Trait.REINTERPRETS]
_CAST, _JOINS = [Trait.CASTS_CONSTANT], [Trait.JOINS_LANES]
_CONDITION = [Trait.CONDITION]
_LANEWISE = [LANES(1, 0)]
_WIDENS = NUMBERS(0), NUMBERS(1), WIDER(0, 1), LANES(0, 1)
_NARROWS = NUMBERS(0), NUMBERS(1), WIDER(1, 0), LANES(1, 0)
_SHIFTS = r.VECTOR_ALIKE(0, 1)
_SUBVECTOR = VECTOR(0), VECTOR(1), r.SAME_ELEMENT(0, 1)

# fmt: off
_ROWS = {
    # Integers
    "ADD SUB MUL": Row("int0 = int0 int0", flags=_WRAP),
    "OR": Row("int0 = int0 int0", flags=("Disjoint",)),
    "AND XOR ABDS ABDU SMULH UMULH SADDSAT UADDSAT SSUBSAT USUBSAT SAVGFLOOR UAVGFLOOR SAVGCEIL"
    " UAVGCEIL CLMUL": Row("int0 = int0 int0"),
    "SMIN SMAX UMIN UMAX": Row("int0 = int0 int0", *_since(22, NUMBERS(0))),
    "SDIV UDIV": Row("int0 = int0 int0", flags=_EXACT, traits=_DIVIDES),
    "SREM UREM": Row("int0 = int0 int0", traits=_DIVIDES),
    "SDIVREM UDIVREM": Row("int0 int0 = int0 int0", traits=_DIVIDES),
    "SADDO UADDO SSUBO USUBO SMULO UMULO":
        Row("int0 bool1 = int0 int0", beyond=_LANEWISE, traits=_CONDITION),
    "SADDE UADDE SSUBE USUBE":
        Row("int0 bool1 = int0 int0 bool1", beyond=_LANEWISE, traits=_CONDITION),
    "SMULFIX UMULFIX": Row("int0 = int0 int0 bits", traits=[Trait.MUST_FIT]),
    "SMULFIXSAT UMULFIXSAT": Row("int0 = int0 int0 bits"),
    "SDIVFIX UDIVFIX SDIVFIXSAT UDIVFIXSAT": Row("int0 = int0 int0 bits", traits=_DIVIDES),
    "ABS BITREVERSE": Row("int0 = int0"),
    "BSWAP": Row("int0 = int0", r.EVEN_BYTES(0)),
    "CTPOP CTLZ CTTZ CTLS CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF CTLZ_ZERO_POISON CTTZ_ZERO_POISON":
        Row("int0 = int1", beyond=[LANES(1, 0), r.COUNTS_BITS(0, 1)]),
    "SHL": Row("int0 = int0 amount1", _SHIFTS, beyond=_LANEWISE, flags=_WRAP),
    "LSHR ASHR": Row("int0 = int0 amount1", _SHIFTS, beyond=_LANEWISE, flags=_EXACT),
    "ROTL ROTR": Row("int0 = int0 amount1", _SHIFTS, beyond=_LANEWISE),
    "SSHLSAT USHLSAT": Row("int0 = int0 amount1", beyond=_LANEWISE),
    "FSHL FSHR": Row("int0 = int0 int0 amount1", beyond=_LANEWISE),
    "SBFX UBFX": Row("int0 = int0 amount1 amount1", SINGLE(0), beyond=_LANEWISE),

    # Conditions
    "ICMP": Row("bool0 = intpred any1 any1", LANES(0, 1), flags=("SameSign",), traits=_CONDITION),
    "FCMP": Row("bool0 = floatpred float1 float1", LANES(0, 1), flags=_FAST, traits=_CONDITION),
    "STRICT_FCMP STRICT_FCMPS":
        Row("bool0 = floatpred float1 float1", beyond=[LANES(0, 1)], flags=_FAST),
    "SCMP UCMP":
        Row("int0 = int1 int1", NUMBERS(0), NUMBERS(1), LANES(0, 1), *_since(20, r.TWO_BITS(0))),
    "IS_FPCLASS": Row("bool0 = float1 imm", NUMBERS(0), NUMBERS(1), LANES(0, 1),
        traits=_CONDITION, most=lambda _: 1023),
    "SELECT": Row("any0 = bool1 any0 any0", r.LANES_OR_SCALAR(1, 0), flags=_FAST,
        traits=_MOVES + _CONDITION),

    # Casts and hints
    "ANYEXT": Row("int0 = int1", *_WIDENS, traits=[Trait.EXTENDS, Trait.UNDEFINED]),
    "SEXT": Row("int0 = int1", *_WIDENS, traits=_EXTENDS + _CAST),
    "ZEXT": Row("int0 = int1", *_WIDENS, flags=("NonNeg",), traits=_EXTENDS + _CAST),
    "TRUNC": Row("int0 = int1", *_NARROWS, flags=_WRAP, traits=_CAST),
    "TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U": Row("int0 = int1", *_NARROWS),
    "BITCAST": Row("any0 = any1", r.SAME_SIZE(0, 1), traits=_REINTERPRETS),
    "SEXT_INREG": Row("int0 = int0 bits", least=1, most=lambda t: t[0].bits - 1),
    "ASSERT_SEXT ASSERT_ZEXT":
        Row("any0 = any0 bits", traits=[Trait.HINT], least=1, most=lambda t: t[0].bits - 1),
    "ASSERT_ALIGN": Row("any0 = any0 imm", traits=[Trait.HINT], least=1, most=lambda _: 2**63 - 1),

    # Floats
    "FNEG FABS FCANONICALIZE FSQRT FCEIL FFLOOR FRINT FNEARBYINT INTRINSIC_TRUNC INTRINSIC_ROUND"
    " INTRINSIC_ROUNDEVEN FEXP FEXP2 FEXP10 FLOG FLOG2 FLOG10 FSIN FCOS FTAN FASIN FACOS FATAN"
    " FSINH FCOSH FTANH STRICT_FSQRT": Row("float0 = float0", flags=_FAST),
    "FADD FSUB FMUL FDIV FREM FPOW FATAN2 FMINNUM FMAXNUM FMINNUM_IEEE FMAXNUM_IEEE FMINIMUM"
    " FMAXIMUM FMINIMUMNUM FMAXIMUMNUM STRICT_FADD STRICT_FSUB STRICT_FMUL STRICT_FDIV"
    " STRICT_FREM": Row("float0 = float0 float0", flags=_FAST),
    "FMA FMAD STRICT_FMA": Row("float0 = float0 float0 float0", flags=_FAST),
    "FSINCOS FMODF": Row("float0 float0 = float0", flags=_FAST),
    "FFREXP": Row("float0 int1 = float0", beyond=_LANEWISE, flags=_FAST),
    "FCOPYSIGN": Row("float0 = float0 float1", beyond=_LANEWISE, flags=_FAST),
    "FLDEXP STRICT_FLDEXP": Row("float0 = float0 int1", beyond=_LANEWISE, flags=_FAST),
    "FPOWI": Row("float0 = float0 int1", beyond=[r.LANES_OR_SCALAR(1, 0)], flags=_FAST),
    "FPEXT": Row("float0 = float1", *_WIDENS, flags=_FAST),
    "FPTRUNC": Row("float0 = float1", *_NARROWS, flags=_FAST),
    "INTRINSIC_FPTRUNC_ROUND": Row("float0 = float1 imm", beyond=_NARROWS, flags=_FAST),
    "SITOFP": Row("float0 = int1", beyond=_LANEWISE),
    "UITOFP": Row("float0 = int1", beyond=_LANEWISE, flags=("NonNeg",)),
    "FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT": Row("int0 = float1", beyond=_LANEWISE),
    "INTRINSIC_LRINT INTRINSIC_LLRINT": Row("int0 = float1", beyond=_LANEWISE, flags=_FAST),
    "LROUND LLROUND": Row("int0 = float1", r.NO_POINTER(0), r.NO_POINTER(1), LANES(0, 1),
        *_since(18, SCALAR(0), SCALAR(1), last=19), flags=_FAST),

    # Constants and other values
    "CONSTANT": Row("any0 = cimm", SINGLE(0), traits=[Trait.CONSTANT]),
    "FCONSTANT": Row("float0 = fpimm", SINGLE(0), traits=[Trait.CONSTANT]),
    "VSCALE": Row("int0 = cimm", beyond=[SCALAR(0)]),
    "STEP_VECTOR": Row("int0 = cimm", NUMBERS(0), r.SCALABLE(0), r.TWO_BITS(0)),
    "IMPLICIT_DEF": Row("any0 =", traits=[Trait.MOVES, Trait.UNDEFINED]),
    "FREEZE CONSTANT_FOLD_BARRIER": Row("any0 = any0", traits=_MOVES + _REINTERPRETS),
    "PHI": Row("any0 = ...", traits=_MOVES),

    # Parts of values
    "MERGE_VALUES":
        Row("any0 = any1...", SINGLE(0), SINGLE(1), r.PARTS(0, 1), beyond=[r.TWO_PARTS(0, 1)]),
    "UNMERGE_VALUES": Row("any0... = any1", r.PARTS(1, 0), r.SUBVECTORS_OR_POINTERS(1, 0),
        *_since(18, r.SUBVECTORS(1, 0), last=19), beyond=[r.TWO_PARTS(1, 0)]),
    "EXTRACT": Row("any0 = any1 bits", r.FIXED(0), r.FIXED(1), r.LARGER(1, 0),
        most=lambda t: t[1].size - t[0].size),
    "INSERT": Row("any0 = any0 any1 bits", r.FIXED(0), r.FIXED(1), r.LARGER(0, 1),
        most=lambda t: t[0].size - t[1].size),

    # Vectors
    "BUILD_VECTOR": Row("any0 = any1...", VECTOR(0), SINGLE(1), r.ELEMENT(0, 1),
        r.LANE_EACH(0, 1), r.TWO_PARTS(0, 1), r.FIXED(0), traits=_MOVES + _JOINS),
    "BUILD_VECTOR_TRUNC": Row("int0 = int1...", VECTOR(0), SINGLE(1), WIDER(1, 0),
        beyond=[r.LANE_EACH(0, 1), r.FIXED(0)], traits=_JOINS),
    "CONCAT_VECTORS": Row("any0 = any1...", VECTOR(0), VECTOR(1), r.TWO_PARTS(0, 1),
        r.PARTS_LANES(0, 1), beyond=[r.SAME_ELEMENT(0, 1)], traits=_JOINS),
    "SPLAT_VECTOR": Row("any0 = any1", r.SCALABLE(0), VECTOR(0), SINGLE(1), r.NOT_NARROWER(1, 0),
        *_since(19, SCALAR(1), last=19)),
    "EXTRACT_VECTOR_ELT": Row("any0 = any1 lane2", *_since(19, SINGLE(0), VECTOR(1)),
        beyond=[r.ELEMENT(1, 0)], traits=_MOVES),
    "INSERT_VECTOR_ELT": Row("any0 = any0 any1 lane2", *_since(19, VECTOR(0), SINGLE(1)),
        beyond=[r.ELEMENT_OR_NARROWER(0, 1)], traits=_MOVES),
    "SHUFFLE_VECTOR": Row("any0 = any1 any1 other", r.SAME_ELEMENT(0, 1), r.FIXED(0), r.FIXED(1),
        *_since(22, VECTOR(0), VECTOR(1)), traits=_MOVES),
    "EXTRACT_SUBVECTOR": Row("any0 = any1 imm", *_SUBVECTOR, *_since(19, LANES(0, 1), last=19),
        *_since(20, r.SCALABLE_ALIKE(0, 1), last=22), *_since(20, r.NO_MORE_LANES(0, 1)),
        *_since(23, r.SCALABLE_ONLY_IF(0, 1))),
    "INSERT_SUBVECTOR": Row("any0 = any0 any1 imm", *_SUBVECTOR,
        *_since(20, r.SCALABLE_ALIKE(1, 0), last=22), *_since(20, r.NO_MORE_LANES(1, 0)),
        *_since(23, r.SCALABLE_ONLY_IF(1, 0))),
    "VECTOR_COMPRESS": Row("any0 = any0 bool1 any0", beyond=[VECTOR(0), LANES(1, 0)]),
    "VECREDUCE_ADD VECREDUCE_MUL VECREDUCE_AND VECREDUCE_OR VECREDUCE_XOR VECREDUCE_SMAX"
    " VECREDUCE_SMIN VECREDUCE_UMAX VECREDUCE_UMIN":
        Row("int0 = int1", SCALAR(0), beyond=[VECTOR(1), r.NOT_NARROWER(0, 1)]),
    "VECREDUCE_FADD VECREDUCE_FMUL VECREDUCE_FMAX VECREDUCE_FMIN VECREDUCE_FMAXIMUM"
    " VECREDUCE_FMINIMUM": Row("float0 = float1", SCALAR(0), beyond=[r.ELEMENT(1, 0)], flags=_FAST),
    "VECREDUCE_SEQ_FADD VECREDUCE_SEQ_FMUL": Row("float0 = float1 float2", SCALAR(0), SCALAR(1),
        VECTOR(2), beyond=[r.ELEMENT(2, 0), r.ELEMENT(2, 1)], flags=_FAST),

    # Pointers
    "INTTOPTR":
        Row("ptr0 = int1", POINTERS(0), NUMBERS(1), LANES(0, 1), traits=_REINTERPRETS + _CAST),
    "PTRTOINT": Row("int0 = ptr1", NUMBERS(0), POINTERS(1), LANES(0, 1), traits=_REINTERPRETS),
    "ADDRSPACE_CAST":
        Row("ptr0 = ptr1", POINTERS(0), POINTERS(1), LANES(0, 1), r.OTHER_SPACE(0, 1)),
    "PTR_ADD": Row("ptr0 = ptr0 offset1", POINTERS(0), NUMBERS(1),
        beyond=[LANES(1, 0), r.AS_WIDE(1, 0)], flags=("NoUWrap", "NoUSWrap", "InBounds")),
    "PTRMASK":
        Row("ptr0 = ptr0 offset1", POINTERS(0), NUMBERS(1), LANES(0, 1), beyond=[r.AS_WIDE(1, 0)]),
    "FRAME_INDEX GLOBAL_VALUE BLOCK_ADDR": Row("ptr0 = other", beyond=[POINTER(0)]),
    "JUMP_TABLE CONSTANT_POOL": Row("ptr0 = other", POINTER(0)),
    "PTRAUTH_GLOBAL_VALUE": Row("ptr0 = ptr imm any1 imm"),
    "DYN_STACKALLOC": Row("ptr0 = int1 imm", POINTER(0), SCALAR(1)),
    "STACKSAVE": Row("ptr0 =", beyond=[POINTER(0)]),
    "STACKRESTORE VASTART": Row("= ptr0", beyond=[POINTER(0)]),

    # Memory
    "LOAD": Row("any0 = ptr1", POINTER(1), traits=[Trait.LOAD, Trait.MOVES]),
    "SEXTLOAD ZEXTLOAD":
        Row("int0 = ptr1", POINTER(1), r.EXTENSIBLE(0), traits=[Trait.LOAD, Trait.EXTENDS]),
    "STORE": Row("= any0 ptr1", POINTER(1), traits=[Trait.STORE, Trait.MOVES]),
    "FPEXTLOAD":
        Row("float0 = ptr1", POINTER(1), r.EXTENSIBLE(0), traits=[Trait.LOAD, Trait.CONVERTS]),
    "FPTRUNCSTORE":
        Row("= float0 ptr1", POINTER(1), r.EXTENSIBLE(0), traits=[Trait.STORE, Trait.CONVERTS]),
    "INDEXED_LOAD": Row("any0 ptr1 = ptr1 offset2 imm", traits=_ACCESS),
    "INDEXED_SEXTLOAD INDEXED_ZEXTLOAD": Row("int0 ptr1 = ptr1 offset2 imm", traits=_ACCESS),
    "INDEXED_STORE": Row("ptr0 = any1 ptr0 offset2 imm", traits=_ACCESS),
    "ATOMIC_CMPXCHG": Row("any0 = ptr1 any0 any0", traits=_ACCESS),
    "ATOMIC_CMPXCHG_WITH_SUCCESS": Row("any0 bool1 = ptr2 any0 any0", traits=_ACCESS),
    "ATOMICRMW_XCHG": Row("any0 = ptr1 any0", traits=_ACCESS),
    "ATOMICRMW_ADD ATOMICRMW_SUB ATOMICRMW_AND ATOMICRMW_NAND ATOMICRMW_OR ATOMICRMW_XOR"
    " ATOMICRMW_MAX ATOMICRMW_MIN ATOMICRMW_UMAX ATOMICRMW_UMIN ATOMICRMW_UINC_WRAP"
    " ATOMICRMW_UDEC_WRAP ATOMICRMW_USUB_COND ATOMICRMW_USUB_SAT":
        Row("int0 = ptr1 int0", traits=_ACCESS),
    "ATOMICRMW_FADD ATOMICRMW_FSUB ATOMICRMW_FMAX ATOMICRMW_FMIN ATOMICRMW_FMAXIMUM"
    " ATOMICRMW_FMINIMUM ATOMICRMW_FMAXIMUMNUM ATOMICRMW_FMINIMUMNUM":
        Row("float0 = ptr1 float0", traits=_ACCESS),
    "MEMCPY MEMMOVE": Row("= ptr0 ptr1 int2 imm", POINTER(0), POINTER(1), traits=[Trait.BLOCK]),
    "MEMCPY_INLINE": Row("= ptr0 ptr1 int2", POINTER(0), POINTER(1), traits=[Trait.BLOCK]),
    "MEMSET": Row("= ptr0 int1 int2 imm", POINTER(0), traits=[Trait.BLOCK]),
    "MEMSET_INLINE": Row("= ptr0 int1 int2", POINTER(0), traits=[Trait.BLOCK]),
    "BZERO": Row("= ptr0 int1 imm", POINTER(0), traits=[Trait.BLOCK]),
    "PREFETCH": Row("= ptr0 imm imm imm", POINTER(0)),
    "FENCE": Row("= imm imm"),
    "VAARG": Row("any0 = ptr1 imm"),

    # Control flow and the state of the machine
    "BR": Row("= other", traits=_JUMPS),
    "BRCOND": Row("= bool0 other", beyond=[SCALAR(0)], traits=_CONDITION),
    "BRINDIRECT": Row("= ptr0", traits=_JUMPS),
    "BRJT": Row("= ptr0 other int1", POINTER(0), r.NO_POINTER(1), traits=_JUMPS),
    "INTRINSIC INTRINSIC_W_SIDE_EFFECTS INTRINSIC_CONVERGENT INTRINSIC_CONVERGENT_W_SIDE_EFFECTS":
        Row("= unknown ..."),
    "TRAP DEBUGTRAP INVOKE_REGION_START RESET_FPENV RESET_FPMODE": Row("="),
    "UBSANTRAP": Row("= imm"),
    "READCYCLECOUNTER READSTEADYCOUNTER GET_FPENV GET_FPMODE GET_ROUNDING": Row("int0 ="),
    "SET_FPENV SET_FPMODE SET_ROUNDING": Row("= int0"),
    "READ_REGISTER": Row("any0 = other"),
    "WRITE_REGISTER": Row("= other any0"),
}
# fmt: on

OPCODES = {opcode: row for names, row in _ROWS.items() for opcode in generic(names)}
OPCODES["COPY"] = Row("any0 = any0", traits=_MOVES)

_NO_ROW = Row("=")


def row_of(opcode: str) -> Row:
    """An opcode that is not in the table, such as a target's own, gets a row that says nothing."""
    return OPCODES.get(opcode, _NO_ROW)


def opcodes_with(*traits: Trait) -> tuple[str, ...]:
    """The opcodes that have any of these traits, in the order of the table."""
    return tuple(name for name, row in OPCODES.items() if any(t in traits for t in row.traits))
