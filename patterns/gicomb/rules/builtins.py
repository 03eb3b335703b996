"""The table of builtins: the actions, conditions and operators of the rule language.

A row has all that gicomb knows of a builtin, except its C++ (`extensions.cpp.j2`) and its meaning
on Z3 (`smt/builtins.py`). Other code reads a row's traits and never tests its name.
`builtin_rows.py` describes the traits, and `docs/architecture.md` has the recipe for adding a row.
"""

from collections.abc import Callable

from gicomb.rules import integers
from gicomb.rules.builtin_rows import (
    Asks,
    Builtin,
    BuiltinKind,
    Operator,
    Reads,
    RegisterFacts,
    Takes,
    TypeOperator,
)
from gicomb.rules.integers import EQUAL, SIGNED_ABOVE, SIGNED_BELOW, UNSIGNED_ABOVE, UNSIGNED_BELOW
from gicomb.target.llt import LLT
from gicomb.target.opcodes import generic

_REGISTER = (("reg", Takes.REGISTER),)
_VALUE = (("value", Takes.CONSTANT),)
_INSTRUCTION = (("inst", Takes.INSTRUCTION),)
_TYPE = (("type", Takes.TYPE),)
_CAST = (("from", Takes.TYPE), ("to", Takes.TYPE))
_OPCODE = (("opcode", Takes.OPCODE),)
_QUERY = (*_OPCODE, ("types", Takes.TYPES))
_TWO_REGISTERS = (("a", Takes.REGISTER), ("b", Takes.REGISTER))


def _hook(name: str, signature: tuple[tuple[str, Takes], ...], summary: str) -> Builtin:
    return Builtin(name, signature, summary, asks=Asks.TARGET)


def _analysis(name: str, summary: str) -> Builtin:
    return Builtin(name, _REGISTER, summary, asks=Asks.VALUE)


def _known(name: str, summary: str, compute: Callable[[RegisterFacts], int]) -> Operator:
    return Operator(name, 1, summary, lambda _, reg: compute(reg), Reads.KNOWN_BITS)


def _sign(reg: RegisterFacts) -> int:
    return 1 << reg.bits - 1


def _always(outcomes: int, a: RegisterFacts, b: RegisterFacts) -> bool:
    """Whether all the numbers that the known bits allow compare with one of these outcomes."""
    if outcomes == integers.PREDICATES["ne"]:
        return bool(a.zeros & b.ones | a.ones & b.zeros)
    # Any other comparison that holds of the least and the greatest numbers holds of all.
    sign, every = _sign(a), 2 * _sign(a) - 1
    flip = sign if outcomes & ~EQUAL in (SIGNED_BELOW, SIGNED_ABOVE) else 0
    ends = [(r.ones | ~r.zeros & flip, every & ~r.zeros & ~flip | r.ones) for r in (a, b)]
    return all(outcomes & integers.outcome(x, y, a.bits) for x in ends[0] for y in ends[1])


def _comparison(name: str, summary: str, outcomes: int) -> Builtin:
    return Builtin(
        name,
        (("a", Takes.CONSTANT), ("b", Takes.CONSTANT)),
        summary,
        lambda bits, a, b: bool(outcomes & integers.outcome(a, b, bits)),
        outcomes=outcomes,
        is_signed=outcomes & ~EQUAL in (SIGNED_BELOW, SIGNED_ABOVE),
    )


# Lowering writes conditions of its own with the rows that are given a name here.
_BUILTINS = (
    Builtin(
        "GIReplaceReg",
        (("old", Takes.DEF), ("new", Takes.REGISTER)),
        "replaces every use of a result of the root",
        kind=BuiltinKind.REPLACE_REG,
    ),
    Builtin("GIEraseRoot", (), "erases a root that has no result", kind=BuiltinKind.ERASE_ROOT),
    Builtin(
        "GIHasOneUse",
        _REGISTER,
        "reg has one use, apart from debug uses",
        lambda _, reg: reg.uses == 1,
        Asks.USES,
        sole_use=True,
    ),
    Builtin(
        "GIWiderThan",
        (("a", Takes.REGISTER), ("b", Takes.REGISTER)),
        "a, or each lane of it, is wider",
        lambda _, a, b: a.bits > b.bits,
        Asks.WIDTH,
        wider=True,
    ),
    Builtin(
        "GINonNegative",
        _REGISTER,
        "the sign bit of reg is known to be 0",
        lambda _, reg: reg.zeros >> reg.bits - 1 == 1,
        Asks.KNOWN_BITS,
    ),
    Builtin(
        "GIMaskIsZero",
        (*_REGISTER, ("mask", Takes.CONSTANT)),
        "those bits of reg are known to be 0",
        lambda _, reg, mask: reg.zeros & mask == mask,
        Asks.KNOWN_BITS,
    ),
    Builtin(
        "GIIsPowerOf2",
        _VALUE,
        "exactly one bit of value is set",
        lambda _, value: value.bit_count() == 1,
        solutions=lambda bits: (1 << n for n in range(bits)),
    ),
    Builtin(
        "GIIsAllOnes",
        _VALUE,
        "every bit of value is set",
        lambda bits, value: value.bit_count() == bits,
    ),
    Builtin(
        "GIIsLowMask",
        _VALUE,
        "value is one less than a power of 2, and not 0",
        lambda _, value: value != 0 and value & value + 1 == 0,
        solutions=lambda bits: ((2 << n) - 1 for n in range(bits)),
    ),
    Builtin(
        "GIUnused",
        _REGISTER,
        "reg has no use, apart from debug uses",
        lambda _, reg: reg.uses == 0,
        Asks.USES,
        no_use=True,
    ),
    Builtin(
        "GIHasMoreUses",
        _TWO_REGISTERS,
        "a has more uses",
        lambda _, a, b: a.uses > b.uses,
        Asks.USES,
    ),
    Builtin("GIIsStored", _REGISTER, "a G_STORE uses reg", lambda _, reg: reg.is_stored, Asks.USES),
    Builtin(
        "GIAlways",
        (("predicate", Takes.PREDICATE), *_TWO_REGISTERS),
        "the known bits of a and b show that the integer comparison holds",
        lambda _, predicate, a, b: _always(integers.PREDICATES[predicate.name], a, b),
        Asks.KNOWN_BITS,
    ),
    _analysis("GINonZero", "no lane of reg is 0"),
    _analysis("GIKnownPowerOf2", "each lane of reg has exactly one bit set"),
    _analysis("GINeverNaN", "no lane of reg is a NaN"),
    _analysis("GINeverPoison", "no lane of reg is poison"),
    _analysis("GINeverUndefOrPoison", "no lane of reg is poison or undefined"),
    Builtin(
        "GIHoldsWidthOf",
        (("amount", Takes.TYPE), ("value", Takes.TYPE)),
        "a lane of amount can hold the width of a lane of value",
        lambda _, amount, value: value.bits >> amount.bits == 0,
        Asks.TYPES,
    ),
    SAME_TYPE := Builtin(
        "GISameType",
        (("a", Takes.TYPE), ("b", Takes.TYPE)),
        "a and b are one type",
        lambda _, a, b: a.agrees_with(b),
        Asks.TYPES,
    ),
    IS_SCALABLE := Builtin(
        "GIIsScalable", _TYPE, "type is a scalable vector", lambda _, t: t.scalable, Asks.TYPES
    ),
    Builtin("GIIsSimple", _INSTRUCTION, "inst is neither volatile nor atomic", asks=Asks.ACCESS),
    _hook("GIIsLegal", _QUERY, "the legalizer calls the opcode legal at these types"),
    _hook("GIIsLegalOrCustom", _QUERY, "the legalizer calls the opcode legal or custom"),
    _hook("GIIsLegalized", (), "the legalizer has run"),
    _hook("GIIsLittleEndian", (), "the first byte in memory is the lowest"),
    _hook("GIIsIntegral", _TYPE, "a pointer of this type is no more than its address"),
    _hook("GITruncIsFree", _CAST, "the truncation costs nothing"),
    _hook("GIZExtIsFree", _CAST, "the zero extension costs nothing"),
    _hook("GISExtIsCheaper", _CAST, "a sign extension is cheaper than a zero extension"),
    _hook(
        "GIPrefersLaneSources", _TYPE, "a lane is best read from the source that it was built of"
    ),
    _hook(
        "GIMayReassociate",
        _TWO_REGISTERS,
        "it pays to regroup the operation that gives a with the operand b",
    ),
    _hook("GIMayDistributeShift", _INSTRUCTION, "it pays to shift the operands of inst's source"),
    _hook("GIMayShiftBeforeExtending", _INSTRUCTION, "it pays to extend after the shift inst"),
    _hook("GIFusesTo", (*_OPCODE, *_INSTRUCTION), "opcode is the best multiply-add for inst"),
    _hook("GIFusesAggressively", _TYPE, "it pays to fuse a product that has other uses"),
    _hook("GIFPExtIsFoldable", (*_OPCODE, *_CAST[::-1]), "opcode widens its factors for nothing"),
    _hook("GIMayContract", _INSTRUCTION, "inst has `contract`, or the options let all fuse"),
    _hook("GIMayFuse", (*_OPCODE, *_INSTRUCTION), "opcode is G_FMAD, or inst may contract"),
    EQUALS := _comparison("GIEq", "a == b", EQUAL),
    _comparison("GINe", "a != b", UNSIGNED_BELOW | UNSIGNED_ABOVE),
    BELOW := _comparison("GIUlt", "a < b, unsigned", UNSIGNED_BELOW),
    _comparison("GIUle", "a <= b, unsigned", UNSIGNED_BELOW | EQUAL),
    _comparison("GIUgt", "a > b, unsigned", UNSIGNED_ABOVE),
    AT_LEAST := _comparison("GIUge", "a >= b, unsigned", UNSIGNED_ABOVE | EQUAL),
    _comparison("GISlt", "a < b, signed", SIGNED_BELOW),
    _comparison("GISle", "a <= b, signed", SIGNED_BELOW | EQUAL),
    _comparison("GISgt", "a > b, signed", SIGNED_ABOVE),
    _comparison("GISge", "a >= b, signed", SIGNED_ABOVE | EQUAL),
)

_OPERATORS = (
    Operator("GIAdd", 2, "a + b, which wraps", lambda _, a, b: a + b),
    SUBTRACT := Operator("GISub", 2, "a - b, which wraps", lambda _, a, b: a - b),
    Operator("GIMul", 2, "a * b, which wraps", lambda _, a, b: a * b),
    Operator(
        "GIUDiv", 2, "a / b, unsigned; all ones if b is 0", lambda _, a, b: a // b if b else -1
    ),
    Operator("GIURem", 2, "a % b, unsigned; a if b is 0", lambda _, a, b: a % b if b else a),
    AND := Operator("GIAnd", 2, "a & b", lambda _, a, b: a & b),
    Operator("GIOr", 2, "a | b", lambda _, a, b: a | b),
    Operator("GIXor", 2, "a ^ b", lambda _, a, b: a ^ b),
    Operator("GIShl", 2, "a << b; 0 if b is the width or more", lambda n, a, b: a << min(b, n)),
    SHIFT_DOWN := Operator("GILShr", 2, "a >> b, filled with zeros", lambda _, a, b: a >> b),
    Operator(
        "GIAShr", 2, "a >> b, filled with the sign", lambda n, a, b: integers.signed(a, n) >> b
    ),
    Operator("GIUMin", 2, "the lesser of a and b, unsigned", lambda _, a, b: min(a, b)),
    MAXIMUM := Operator("GIUMax", 2, "the greater of a and b, unsigned", lambda _, a, b: max(a, b)),
    Operator(
        "GISMin",
        2,
        "the lesser of a and b, signed",
        lambda bits, a, b: min(integers.signed(a, bits), integers.signed(b, bits)),
    ),
    Operator(
        "GISMax",
        2,
        "the greater of a and b, signed",
        lambda bits, a, b: max(integers.signed(a, bits), integers.signed(b, bits)),
    ),
    Operator("GINot", 1, "~a", lambda _, a: ~a),
    Operator("GINeg", 1, "-a, which wraps", lambda _, a: -a),
    Operator(
        "GILog2",
        1,
        "the position of the highest set bit of a; -1 if a is 0",
        lambda _, a: a.bit_length() - 1,
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICtlz",
        1,
        "the number of leading zeros of a",
        lambda bits, a: bits - a.bit_length(),
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICttz",
        1,
        "the number of trailing zeros of a",
        lambda bits, a: (a & -a).bit_length() - 1 if a else bits,
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICtpop", 1, "the number of set bits of a", lambda _, a: a.bit_count(), Reads.OWN_WIDTH
    ),
    SIGN_EXTEND := Operator(
        "GISExt",
        1,
        "a matched constant, sign-extended to the width of the expression",
        lambda bits, a: integers.signed(a, bits),
        Reads.NAMED_VALUE,
    ),
    WIDTH_OF := Operator(
        "GIWidthOf",
        1,
        "the bits of a matched register, or of one lane of it",
        lambda bits: bits,
        Reads.NAMED_WIDTH,
    ),
    Operator(
        "GIZExt",
        1,
        "a matched constant, zero-extended to the width of the expression",
        lambda _, a: a,
        Reads.NAMED_VALUE,
    ),
    LANES_OF := Operator(
        "GILanesOf",
        1,
        "the lanes of a register, which are 1 for a scalar, or the length of a pack",
        lambda type: type.lanes or 1,
        Reads.NAMED_TYPE,
    ),
    Operator("GISizeOf", 1, "the bits of a whole register", lambda t: t.size, Reads.NAMED_TYPE),
    _known("GIKnownZeros", "the bits that are known to be 0", lambda reg: reg.zeros),
    _known("GIKnownOnes", "the bits that are known to be 1", lambda reg: reg.ones),
    _known(
        "GIKnownUMax",
        "the greatest unsigned value that the known bits allow",
        lambda reg: 2 * _sign(reg) - 1 & ~reg.zeros,
    ),
    _known(
        "GIKnownSMin",
        "the least signed value that the known bits allow",
        lambda reg: reg.ones | _sign(reg) & ~reg.zeros,
    ),
    _known(
        "GIKnownSMax",
        "the greatest signed value that the known bits allow",
        lambda reg: _sign(reg) - 1 & ~reg.zeros | _sign(reg) & reg.ones,
    ),
    Operator("GISignBits", 1, "how many top bits are known to equal the sign", int, Reads.VALUE),
    ACCESS_BITS := Operator(
        "GIAccessBits", 1, "the bits that a load or store moves", int, Reads.ACCESS
    ),
    Operator("GIAlignOf", 1, "the alignment of a load or store, in bytes", int, Reads.ACCESS),
    Operator("GITrue", 0, "what a G_ICMP gives for true: 1 or -1", int, Reads.TARGET),
    Operator("GIFloatTrue", 0, "what a G_FCMP gives for true: 1 or -1", int, Reads.TARGET),
    Operator("GIIndex", 0, "the number of the lane", lambda _, lane: lane, Reads.LANE),
)

_TYPE_OPERATORS = (
    WITH_WIDTH := TypeOperator(
        "GIWithWidth",
        (*_TYPE, ("bits", Takes.CONSTANT)),
        "integers of this width, in as many lanes as type has",
        lambda type, bits: LLT(bits, type.lanes, type.scalable) if 0 < bits < 1 << 16 else None,
        keeps_lanes=True,
    ),
    TypeOperator(
        "GIWithLanes",
        (*_TYPE, ("lanes", Takes.CONSTANT)),
        "this many lanes of type's; one lane is a scalar",
        lambda type, n: type.element._replace(lanes=n * (n > 1)) if 0 < n < 1 << 16 else None,
    ),
    ELEMENT_OF := TypeOperator("GIElementOf", _TYPE, "one lane of type", lambda type: type.element),
    TypeOperator(
        "GIShiftType", _TYPE, "the target's type for an amount that shifts type", keeps_lanes=True
    ),
    TypeOperator("GIIndexType", (), "the target's type for the index of a lane"),
)

BUILTINS = {row.name: row for row in _BUILTINS}
CONSTANT_OPERATORS = {row.name: row for row in _OPERATORS}
TYPE_OPERATORS = {row.name: row for row in _TYPE_OPERATORS}

CONSTANT_BUILDERS = {
    "GIReplaceRegWithConstant": "G_CONSTANT",
    "GIReplaceRegWithFConstant": "G_FCONSTANT",
}
"""Builtins that are read as the instruction which does the same. Only LLVM defines them."""

FOLDED_OPCODES = generic(
    "ADD SUB MUL UDIV SDIV UREM SREM AND OR XOR SHL LSHR ASHR SMIN SMAX UMIN UMAX PTR_ADD"
    " UADDO SADDO USUBO SSUBO UMULO SMULO ICMP FCMP ZEXT SEXT ANYEXT TRUNC UNMERGE_VALUES"
    " FADD FSUB FMUL FDIV FREM FMA FMAD FNEG FABS FSQRT FPEXT FPTRUNC"
    " FMINNUM FMAXNUM FMINIMUM FMAXIMUM"
)
"""The opcodes that `GIFold` takes."""
