"""Inputs on which a rule of `all_combines` goes wrong, and `gicomb_combines` does not.

`verify --run` found most of them. `make bench-miscompiles MISCOMPILES=combines` finds them anew.
"""

import pytest

from gicomb import host
from gicomb.rules.load import open_rules
from tests.support.matchers import ALL_COMBINES, GICOMB_COMBINES
from tests.support.mir import AARCH64, portable_function
from tests.support.verdicts import verdicts_on

pytestmark = pytest.mark.solver_bound

# Each of LLVM's rules has the verdict on it, the new rule that would come nearest, and an input.
FAULTS = {
    "unary_undef_to_undef": (
        "refuted",
        "pointer_cast_of_undef",
        "%u:_(s8) = G_IMPLICIT_DEF; %r:_(p0) = G_INTTOPTR %u",
    ),
    "erase_undef_store": (
        "refuted",
        "cast_of_undef",
        "%u:_(s8) = G_IMPLICIT_DEF; G_STORE %u, %p(p0) :: (volatile store (s8))",
    ),
    "p2i_to_i2p": (
        "refuted",
        "pointer_through_integer",
        "%i:_(s16) = G_PTRTOINT %p(p0); %r:_(p0) = G_INTTOPTR %i",
    ),
    "i2p_to_p2i": (
        "refuted",
        "integer_through_pointer",
        "%p:_(p0) = G_INTTOPTR %x(s128); %r:_(s128) = G_PTRTOINT %p",
    ),
    "buildvector_identity_fold": (
        "refuted",
        "pair_from_own_low_half",
        """%i:_(s16) = G_BITCAST %v(<2 x s8>); %low:_(s8) = G_TRUNC %i; %u:_(s8) = G_IMPLICIT_DEF
        %r:_(<2 x s8>) = G_BUILD_VECTOR %low, %u""",
    ),
    "shifts_too_big": (
        "refuted",
        "only_zeros_shifted_down",
        """%far:_(s16) = G_CONSTANT i16 31; %near:_(s16) = G_CONSTANT i16 8
        %n:_(<2 x s16>) = G_BUILD_VECTOR %near, %far; %wide:_(<2 x s16>) = G_ZEXT %x(<2 x s8>)
        %r:_(<2 x s16>) = G_LSHR %wide, %n""",
    ),
    "shift_immed_chain": (
        "refuted",
        "shift_amounts_added",
        """%n:_(s32) = G_CONSTANT i32 8; %once:_(s32) = G_LSHR %x, %n
        %r:_(s32) = exact G_LSHR %once, %n""",
    ),
    "bitfield_extract_from_and": (
        "refuted",
        "field_shifted_and_masked",
        """%n:_(s32) = G_CONSTANT i32 16; %mask:_(s32) = G_CONSTANT i32 2147483647
        %top:_(s32) = G_LSHR %x, %n; %r:_(s32) = G_AND %top, %mask""",
    ),
    "select_to_minmax": (
        "refuted",
        "float_ceiling_chosen",
        """%two:_(s32) = G_FCONSTANT float 2.0; %zero:_(s32) = G_FCONSTANT float 0.0
        %k:_(<2 x s32>) = G_BUILD_VECTOR %two, %zero
        %c:_(<2 x s1>) = G_FCMP floatpred(ule), %x(<2 x s32>), %k
        %r:_(<2 x s32>) = G_SELECT %c, %x, %k""",
    ),
    "extract_vector_element_build_vector_trunc2": (
        "failed",
        "lane_of_built_vector",
        """%v:_(<2 x s16>) = G_BUILD_VECTOR_TRUNC %x, %y; %i:_(s64) = G_CONSTANT i64 -1
        %r:_(s16) = G_EXTRACT_VECTOR_ELT %v, %i""",
    ),
    "mul_of_vscale": (
        "failed",
        "vscale_times_constant",
        "%v:_(s64) = G_VSCALE i64 2; %k:_(s64) = G_CONSTANT i64 0; %r:_(s64) = nsw G_MUL %v, %k",
    ),
    "undef_to_fp_zero": (
        "failed",
        "float_of_undef",
        "%u:_(<2 x s32>) = G_IMPLICIT_DEF; %r:_(<2 x s1>) = G_UITOFP %u",
    ),
    "icmp_to_lhs_known_bits": (
        "failed",
        "bit_is_its_own_test",
        """%bit:_(s64) = G_ZEXT %x(s1); %p:_(p0) = G_INTTOPTR %bit; %null:_(p0) = G_CONSTANT i64 0
        %r:_(s1) = G_ICMP intpred(ne), %p, %null""",
    ),
    "shl_ashr_to_sext_inreg": (
        "failed",
        "up_and_down_extends_sign",
        "%n:_(s32) = G_CONSTANT i32 33; %up:_(s32) = G_SHL %x, %n; %r:_(s32) = G_ASHR %up, %n",
    ),
    "merge_unmerge": (
        "failed",
        "join_of_split",
        "%a:_(s8), %b:_(s8) = G_UNMERGE_VALUES %v(<2 x s8>); %r:_(s16) = G_MERGE_VALUES %a, %b",
    ),
    "lshr_of_trunc_of_lshr": (
        "failed",
        "inner_part_shifted_down",
        """%a:_(s5) = G_CONSTANT i5 3; %wide:_(s13) = G_LSHR %x(s13), %a
        %b:_(s8) = G_CONSTANT i8 3; %part:_(s8) = G_TRUNC %wide; %r:_(s8) = G_LSHR %part, %b""",
    ),
}
SWAPPED_FOR_EVER = """
    %hoisted:_(<2 x s32>) = G_CONSTANT_FOLD_BARRIER %v(<2 x s32>); %five:_(s32) = G_CONSTANT i32 5
    %k:_(<2 x s32>) = G_BUILD_VECTOR %five, %five
    %r:_(<2 x s32>), %carry:_(<2 x s1>) = G_UADDO %hoisted, %k"""

# AMDGPU widens factors for nothing only in a function that flushes, and no generated input does.
FLUSHES = "machineFunctionInfo: {mode: {fp32-input-denormals: false, fp32-output-denormals: false}}"
PRODUCT = "%m:_(s16) = contract G_FMUL %x(s16), %y(s16)"
NEGATED = "%n:_(s16) = G_FNEG %m; %e:_(s32) = G_FPEXT %n"
WIDENED = {
    "widened_product_plus": "%e:_(s32) = G_FPEXT %m; %r:_(s32) = contract G_FADD %e, %z",
    "negated_widened_product_minus": f"{NEGATED}; %r:_(s32) = contract G_FSUB %e, %z",
    "minus_negated_widened_product": f"{NEGATED}; %r:_(s32) = contract G_FSUB %z, %e",
}


@pytest.fixture(scope="module")
def ours(lab):
    return lab.gicomb(GICOMB_COMBINES)


@pytest.fixture(scope="module")
def target(lab):
    return open_rules(lab.file("rules.td", GICOMB_COMBINES), llvm=lab.llvm.prefix).target


@pytest.fixture(scope="module")
def judge(lab, ours, target):
    """Gives the verdicts on the inputs, with the whole combiner or with one rule for each."""
    program = ours.read("".join(portable_function(f[-1], name) for name, f in FAULTS.items()))

    def judge(built, alone=()):
        settings = host.Settings(alone=alone).as_in_real_passes(lab.llvm)
        return verdicts_on(host.Llc(built.plugin, AARCH64, settings), program, target)

    return judge


def test_each_input_shows_a_fault_of_llvm(lab, judge):
    expected = {name: verdict for name, (verdict, _, _) in FAULTS.items()}
    assert judge(lab.gicomb(ALL_COMBINES), [*FAULTS]) == expected


@pytest.mark.parametrize(
    "alone", [(), [rule for _, rule, _ in FAULTS.values()]], ids=["all", "one"]
)
def test_none_of_those_faults_is_left(judge, ours, alone):
    assert set(judge(ours, alone).values()) == {"proved"}


def test_two_constants_do_not_keep_changing_places(ours):
    assert len(ours.run(portable_function(SWAPPED_FOR_EVER)).functions[0].firings) == 1


def test_the_rules_that_generated_inputs_do_not_reach(ours, target):
    text = "".join(portable_function(f"{PRODUCT}; {sum}", rule) for rule, sum in WIDENED.items())
    flags = "-mtriple=amdgcn", "-mcpu=gfx906"
    program = ours.read(text.replace("body:", f"{FLUSHES}\nbody:"), flags)
    llc = host.Llc(ours.plugin, flags, host.Settings(alone=[*WIDENED]))
    assert verdicts_on(llc, program, target) == dict.fromkeys(WIDENED, "proved")
