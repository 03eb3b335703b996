"""What is written for an opcode, once LLVM has translated it back, means just what the opcode does.

The function prover compares it, in both directions, with a function that has the opcode itself.
"""

import re

import pytest

from gicomb.export.alive2.opcodes import COUNTERPARTS
from gicomb.export.alive2.writer import write_alive2
from gicomb.mir.reader import read_module
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_rules
from gicomb.source.files import SourceFile
from gicomb.validate.environment import Environment
from gicomb.validate.refinement import check_refinement
from tests.export.alive2_pairs import translated, verifier_complaint
from tests.prove.test_command import HEADER

pytestmark = pytest.mark.solver_bound

SIGNATURES = {
    "i4 = i4 i4": "ADD SUB MUL AND OR XOR SDIV UDIV SREM UREM SMIN SMAX UMIN UMAX ABDS ABDU"
    " SAVGFLOOR SAVGCEIL UAVGFLOOR UAVGCEIL SMULH UMULH SADDSAT UADDSAT SSUBSAT USUBSAT CLMUL",
    "i4 = i4 i8": "SHL LSHR ASHR SSHLSAT USHLSAT ROTL ROTR",
    "i4 = i4 i4 i8": "FSHL FSHR",
    "i4 = i4 i4 i4": "SBFX UBFX",
    "i4 = i4 i4 2": "SMULFIX UMULFIX SMULFIXSAT UMULFIXSAT",
    "i4 i4 = i4 i4": "SDIVREM UDIVREM",
    "i4 i1 = i4 i4": "SADDO UADDO SSUBO USUBO SMULO UMULO",
    "i4 i1 = i4 i4 i1": "SADDE UADDE SSUBE USUBE",
    "i2 = i4 i4": "SCMP UCMP",
    "i16 = i16": "ABS BSWAP BITREVERSE FREEZE CONSTANT_FOLD_BARRIER",
    "i8 = i4": "CTPOP CTLS CTLZ CTTZ CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF CTLZ_ZERO_POISON"
    " CTTZ_ZERO_POISON ZEXT SEXT ANYEXT",
    "i4 = i8": "TRUNC TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U",
    "i8 = i8 3": "SEXT_INREG",
    "i4 = i1 i4 i4": "SELECT",
    "i16 = i16 i16": "FADD FSUB FMUL FDIV FREM FPOW FATAN2 FMINNUM FMAXNUM FMINIMUM FMAXIMUM"
    " FMINIMUMNUM FMAXIMUMNUM",
    "i16 = i16 i16 i16": "FMA FMAD",
    "i16 = i16 i32": "FCOPYSIGN FPOWI FLDEXP",
    "i32 = i32": "FABS FNEG FSQRT FCEIL FFLOOR FRINT FNEARBYINT FCANONICALIZE FEXP FEXP2 FEXP10"
    " FLOG FLOG2 FLOG10 FSIN FCOS FTAN FASIN FACOS FATAN FSINH FCOSH FTANH INTRINSIC_TRUNC"
    " INTRINSIC_ROUND INTRINSIC_ROUNDEVEN",
    "i32 = i16": "FPEXT",
    "i16 = i32": "FPTRUNC FPTOSI FPTOUI SITOFP UITOFP FPTOSI_SAT FPTOUI_SAT",
    "i1 = i16 3": "IS_FPCLASS",
    "i16 = v2i8": "BITCAST",
    "i16 = i8 i8": "MERGE_VALUES",
    "i8 i8 = i16": "UNMERGE_VALUES",
    "i4 = i16 3": "EXTRACT",
    "i16 = i16 i4 4": "INSERT",
    "v2i8 = i8 i8": "BUILD_VECTOR",
    "v2i8 = i16 i16": "BUILD_VECTOR_TRUNC",
    "v4i8 = v2i8 v2i8": "CONCAT_VECTORS",
    "i8 = v2i8 i64": "EXTRACT_VECTOR_ELT",
    "v2i8 = v2i8 i8 i64": "INSERT_VECTOR_ELT",
    "v2i8 = v2i8 v2i1 v2i8": "VECTOR_COMPRESS",
    "i8 = v2i8": "VECREDUCE_ADD VECREDUCE_MUL VECREDUCE_AND VECREDUCE_OR VECREDUCE_XOR"
    " VECREDUCE_SMIN VECREDUCE_SMAX VECREDUCE_UMIN VECREDUCE_UMAX",
}
CASES = {f"G_{name}": each for each, names in SIGNATURES.items() for name in names.split()}
IN_WHOLE_RULES = {
    "COPY", "G_CONSTANT", "G_FCONSTANT", "G_IMPLICIT_DEF", "G_ICMP", "G_FCMP", "G_SHUFFLE_VECTOR",
    "G_INTTOPTR", "G_PTRTOINT", "G_PTR_ADD", "G_PTRMASK", "G_VSCALE",
    "G_LOAD", "G_ZEXTLOAD", "G_SEXTLOAD", "G_STORE",
}  # fmt: skip
"""These do not fit a signature of integers. They are tested in whole rules."""


def test_each_opcode_of_the_table_is_tested():
    assert {*CASES, *IN_WHOLE_RULES} == set(COUNTERPARTS)


def rule_for(opcode):
    types = CASES[opcode].replace("= ", "").split()
    operands = ", ".join(t if t.isdigit() else f"{t}:$r{n}" for n, t in enumerate(types))
    both = f"(match ({opcode} {operands})), (apply ({opcode} {operands}))"
    return f"def {opcode.lower()} : GICombineRule<(defs root:$r0), {both}>;\n"


def with_the_opcode(opcode, source):
    """Keeps the instructions of a function that read its parameters, and replaces the rest."""
    results, operands = (each.split() for each in CASES[opcode].split("="))
    read = iter(re.findall(r"(%\d+):\S.* = G_VAARG", source))
    uses = (each if each.isdigit() else next(read) for each in operands)
    types = (re.sub(r"v(\d+)(.*)", r"<\1 x \2>", each).replace("i", "s") for each in results)
    defs = ", ".join(f"%r{n}:_({type})" for n, type in enumerate(types))
    seen = f"    FAKE_USE {', '.join(f'%r{n}' for n in range(len(results)))}\n"
    start = source[: source.index("\n", source.rindex("G_VAARG")) + 1]
    return f"{start}    {defs} = {opcode} {', '.join(uses)}\n{seen * 2}    RET_ReallyLR\n...\n"


@pytest.fixture(scope="module")
def functions(llvm, tmp_path_factory):
    """Gives the MIR of `@src` for each opcode."""
    path = tmp_path_factory.mktemp("opcodes") / "rules.td"
    path.write_text(HEADER + "".join(map(rule_for, CASES)))
    book = open_rules(path)
    text, errors = write_alive2(chosen_rules(book, None), book, jobs=1)
    assert (errors, verifier_complaint(llvm, text)) == ([], "")
    mir, names = translated(llvm, text).stdout, re.findall(r"@src_([\w.]+)", text)
    sources = re.findall(r"^---\nname: +src.*?^\.\.\.\n", mir, re.M | re.S)
    return dict(zip(names, sources, strict=True))


@pytest.mark.parametrize("opcode", CASES)
def test_a_counterpart_means_what_its_opcode_does(opcode, functions):
    source = functions[opcode.lower()]
    reference = with_the_opcode(opcode, source)
    modules = [read_module(SourceFile("opcode.mir", each)) for each in (source, reference)]
    (written, original), layout = (each.functions[0] for each in modules), modules[0].layout
    environment = Environment(layout, "aarch64", seconds=20)
    for old, new in (written, original), (original, written):
        result = check_refinement(old, new, environment)
        assert result.verdict == "proved", (result.reason, source)
