"""The C++ of each builtin.

In a form, `{0}` is an argument, `{0:o}` one beside an operator and `{0:r}` one before a dot. A
word in braces, such as `{TLI}`, is one of `_WORDS`.
"""

from collections.abc import Callable
from functools import partial
from string import Formatter

from gicomb.export.cxx import lambdas, operands, text
from gicomb.export.cxx.scope import Scope
from gicomb.matcher.values import ROOT
from gicomb.target import llt

SHAPES = {
    llt.SCALAR: "{:r}.isScalar()",
    llt.POINTER: "{:r}.isPointer()",
    llt.VECTORS: "{:r}.isVector()",
    llt.POINTERS: "{:r}.getScalarType().isPointer()",
    llt.POINTER_VECTOR: "{0:r}.isVector() && {0:r}.getElementType().isPointer()",
    llt.SCALAR_VECTOR: "{0:r}.isVector() && {0:r}.getElementType().isScalar()",
}

ON_NUMBERS = {
    "GIAdd": "{0:o} + {1:o}",
    "GISub": "{0:o} - {1:o}",
    "GIMul": "{0:o} * {1:o}",
    "GIAnd": "{0:o} & {1:o}",
    "GIOr": "{0:o} | {1:o}",
    "GIXor": "{0:o} ^ {1:o}",
}
"""Either operand of these may be a plain integer, which `APInt` wraps to its own width."""

ADD, SUBTRACT, MULTIPLY = "GIAdd", "GISub", "GIMul"

SHIFTS = {"GIShl": "{0:r}.shl({1})", "GILShr": "{0:r}.lshr({1})", "GIAShr": "{0:r}.ashr({1})"}
"""An amount that is an `APInt` may be too large. One that is a plain integer may not."""

ON_APINTS = {
    "GIUDiv": "{1:r}.isZero() ? ~{1:o} : {0:r}.udiv({1})",
    "GIURem": "{1:r}.isZero() ? {0:o} : {0:r}.urem({1})",
    "GIUMin": "APIntOps::umin({0}, {1})",
    "GIUMax": "APIntOps::umax({0}, {1})",
    "GISMin": "APIntOps::smin({0}, {1})",
    "GISMax": "APIntOps::smax({0}, {1})",
    "GINot": "~{0:o}",
    "GINeg": "-{0:r}",
}

COUNTS = {
    "GILog2": ("{0:r}.getActiveBits()", -1),
    "GICtlz": ("{0:r}.countl_zero()", 0),
    "GICttz": ("{0:r}.countr_zero()", 0),
    "GICtpop": ("{0:r}.popcount()", 0),
}
"""Each is a count of bits, which is at most the width of the operand, plus a number."""

EXTENSIONS = {"GISExt": "{0:r}.sextOrTrunc({1})", "GIZExt": "{0:r}.zextOrTrunc({1})"}
ZERO_EXTEND = "GIZExt"

OF_KNOWN_BITS = {
    "GIKnownZeros": "{0:r}.Zero",
    "GIKnownOnes": "{0:r}.One",
    "GIKnownUMax": "{0:r}.getMaxValue()",
    "GIKnownSMin": "{0:r}.getSignedMinValue()",
    "GIKnownSMax": "{0:r}.getSignedMaxValue()",
}

OF_ACCESS = {
    "GIAccessBits": "{0}->memoperands()[0]->getMemoryType().getSizeInBits().getKnownMinValue()",
    "GIAlignOf": "{0}->memoperands()[0]->getAlign().value()",
}

TRUTHS = {
    "GITrue": "getICmpTrueVal(*{TLI}, {0}, /*IsFP=*/false)",
    "GIFloatTrue": "getICmpTrueVal(*{TLI}, {0}, /*IsFP=*/true)",
}
INTEGER_TRUTH, FLOAT_TRUTH = "GITrue", "GIFloatTrue"

TYPE_OPERATORS = {
    "GIWithWidth": ("{0:r}.changeElementType({Integer}({1}))", ""),
    "GIWithLanes": ("LLT::scalarOrVector(ElementCount::getFixed({1}), {0:r}.getScalarType())", ""),
    "GIElementOf": ("{0:r}.getScalarType()", ""),
    "GIShiftType": (
        "{0:r}.changeElementType({Integer}("
        "{TLI}->getPreferredShiftAmountTy({0}).getScalarSizeInBits()))",
        "!{0:r}.getScalarType().isPointer() && "
        "{TLI}->getPreferredShiftAmountTy({0}).isVector() == {0:r}.isVector()",
    ),
    "GIIndexType": (
        "{Integer}({TLI}->getVectorIdxTy(MF.getDataLayout()).getFixedSizeInBits())",
        "",
    ),
}
"""The type, and what else must hold for it to exist than that an amount is in range."""

COMPARISONS = {
    "GIEq": ("{0:c} == {1:c}", "=="),
    "GINe": ("{0:c} != {1:c}", "!="),
    **{
        f"GI{sign.upper()}{name}": (f"{{0:r}}.{sign}{name}({{1}})", operator)
        for sign in "us"
        for name, operator in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="))
    },
}
"""The form for an `APInt`, and the operator for plain integers."""

EQUAL_TO = {0: "{0:r}.isZero()", 1: "{0:r}.isOne()", -1: "{0:r}.isAllOnes()"}

_MAY_CONTRACT = (
    "{MI}->getFlag(MachineInstr::FmContract) || {Options}.AllowFPOpFusion == FPOpFusion::Fast"
)
FUSED_OPCODES = ("G_FADD", "G_FSUB", "G_FMUL")
"""The target may be asked about a `G_FMAD` only at one of these."""
FUSES_TO_FMAD = (
    "{Legalized} && {LI}->isLegalOrCustom({{TargetOpcode::G_FMAD, {{{Ty}}}}}) && {IsFused:o} && "
    "{TLI}->isFMADLegal(*{MI}, {Ty})"
)
NO_VOLATILE_OR_ATOMIC = (
    "none_of({MI}->memoperands(), "
    "[](auto *Access) {{ return Access->isVolatile() || Access->isAtomic(); }})"
)
_USE_COUNT = "std::distance(MRI.use_nodbg_begin({{{}}}), MRI.use_nodbg_end())".format

CONDITIONS = {
    "GIIsPowerOf2": "{0:r}.isPowerOf2()",
    "GIIsAllOnes": "{0:r}.isAllOnes()",
    "GIIsLowMask": "{0:r}.isMask()",
    "GIHasOneUse": "MRI.hasOneNonDBGUse({0}) && "
    "MRI.hasOneNonDBGUse(getSrcRegIgnoringCopies({0}, MRI))",
    "GIUnused": "MRI.use_nodbg_empty({0})",
    "GIHasMoreUses": f"{_USE_COUNT(0)} > {_USE_COUNT(1)}",
    "GIIsStored": "any_of(MRI.use_nodbg_instructions({0}), "
    "[](const MachineInstr &Use) {{ return isa<GStore>(Use); }})",
    "GIWiderThan": "{Bits} > {OtherBits}",
    "GIHoldsWidthOf": "isUIntN({Bits}, {OtherBits})",
    "GISameType": "{0:o} == {1:o}",
    "GIIsScalable": "{0:r}.isScalableVector()",
    "GIIsSimple": f"!{{MI}}->memoperands_empty() && {NO_VOLATILE_OR_ATOMIC}",
    "GINonNegative": "{Known:r}.isNonNegative()",
    "GIMaskIsZero": "{1:r}.isSubsetOf({Known:r}.Zero)",
    "GIAlways": "{HaveOneWidth} && {Always}",
    "GIKnownPowerOf2": "{IsPowerOf2}({0}) || "
    "({Known}.isConstant() && {Known}.getConstant().isPowerOf2())",
    "GINonZero": "{Known}.isNonZero() || {IsPowerOf2}({0}) || "
    "(!{GetLanes}({0}).empty() && !is_contained({GetLanes}({0}), 0u))",
    "GINeverNaN": "{IsNeverNaN}({0})",
    "GINeverPoison": "{IsDefined}({0}, /*AllowUndef=*/true)",
    "GINeverUndefOrPoison": "{IsDefined}({0}, /*AllowUndef=*/false)",
    "GIIsLegal": "{LI}->isLegal({{{0}, {{{Types}}}}})",
    "GIIsLegalOrCustom": "{LI}->isLegalOrCustom({{{0}, {{{Types}}}}})",
    "GIIsLegalized": "{Legalized}",
    "GIIsLittleEndian": "MF.getDataLayout().isLittleEndian()",
    "GIIsIntegral": "{IsIntegral}",
    "GITruncIsFree": "{TLI}->isTruncateFree({0}, {1}, {Context})",
    "GIZExtIsFree": "{TLI}->isZExtFree({0}, {1}, {Context})",
    "GISExtIsCheaper": "{TLI}->isSExtCheaperThanZExt(getApproximateEVTForLLT({0}, {Context}), "
    "getApproximateEVTForLLT({1}, {Context}))",
    "GIPrefersLaneSources": "{0:r}.isVector() && "
    "{TLI}->aggressivelyPreferBuildVectorSources(getApproximateEVTForLLT({0}, {Context}))",
    "GIMayReassociate": "{TLI}->isReassocProfitable(MRI, {0}, {1})",
    "GIMayDistributeShift": "{TLI}->isDesirableToCommuteWithShift(*{MI}, {Legalized})",
    "GIMayShiftBeforeExtending": "{TLI}->isDesirableToPullExtFromShl(*{MI})",
    "GIFusesTo": "({IsFMAD} && {HasFMAD}) || ({IsFMA} && !{HasFMAD} && "
    "{TLI}->isFMAFasterThanFMulAndFAdd(MF, {Ty}) && "
    "(!{Legalized} || {LI}->isLegal({{TargetOpcode::G_FMA, {{{Ty}}}}})))",
    "GIFusesAggressively": "{TLI}->enableAggressiveFMAFusion({0})",
    "GIFPExtIsFoldable": "{TLI}->isFPExtFoldable(*{Root}, {0}, {1}, {2})",
    "GIMayContract": _MAY_CONTRACT,
    "GIMayFuse": f"{{IsFMAD}} || {_MAY_CONTRACT}",
}
"""The numbered arguments are the opcode or predicate, and then registers, types and constants."""

_HEADERS = {
    "LegalizerInfo": "llvm/CodeGen/GlobalISel/LegalizerInfo.h",
    "TargetLowering": "llvm/CodeGen/TargetLowering.h",
}


def _of_subtarget(scope: Scope, name: str, type: str) -> str:
    """This is a pointer, since a function to build with captures its variables by value."""
    scope.job.headers.add(_HEADERS[type])
    value = f"MF.getSubtarget().get{type}()"
    return scope.top.local(
        name, f"const {type} *", name, lambda _: value, is_early=True, may_move=False
    )


def _options(scope: Scope) -> str:
    scope.job.headers.add("llvm/Target/TargetMachine.h")
    return "MF.getTarget().Options"


_WORDS: dict[str, Callable[[Scope], str]] = {
    "TLI": lambda scope: _of_subtarget(scope, "TLI", "TargetLowering"),
    "Options": _options,
    **{name: partial(lambdas.declared, name=name) for name in lambdas.CALLS},
    "LI": lambda scope: _of_subtarget(scope, "LI", "LegalizerInfo"),
    "Root": lambda scope: operands.instruction(scope, ROOT),
    "Legalized": lambda scope: operands.has_property(scope, "Legalized"),
    "Analysis": lambda scope: "VT" if scope.job.release >= 21 else "KB",
    "Integer": lambda scope: "LLT::integer" if scope.job.release >= 23 else "LLT::scalar",
    "Context": lambda scope: (
        "MF.getDataLayout(), " * (scope.job.release < 20) + "MF.getFunction().getContext()"
    ),
}


def filled(
    scope: Scope, form: str, *arguments: Callable[[], str], **words: Callable[[], str]
) -> str:
    """Fills a form. An argument is asked for once for each place in which it stands."""
    pieces = []
    for literal, field, spec, _ in Formatter().parse(form):
        pieces.append(literal)
        if field is not None:
            make = arguments[int(field)] if field.isdigit() else words.get(field)
            pieces.append(text.fill(f"{{:{spec}}}", make() if make else _WORDS[field](scope)))
    return "".join(pieces)
