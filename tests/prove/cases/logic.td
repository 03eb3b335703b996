include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s8 <2 x s8>
def either_neutral_operand : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), (GIAnyOf 0:$y, (GISame $x, $y))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def one_case_is_not_neutral : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), (GIAnyOf 0:$y, 1:$y)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def same_operand_is_not_neutral : GICombineRule<(defs root:$d),
  (match (G_XOR $d, $x, $y), (GIAnyOf 0:$y, (GISame $x, $y))),
  (apply (GIReplaceReg $d, $x))>;

// The two names may be one undefined register, whose reads then differ.
// expect: refuted value
def same_register_read_twice : GICombineRule<(defs root:$d),
  (match (G_OR i8:$d, (G_SHL $x, i8:$one), (G_AND $y, 0)), (GIAllOf 1:$one),
         (GIAnyOf (GISame $x, $y), (GIAllOf 0:$x, 0:$y))),
  (apply (G_ADD $d, $x, $y))>;

// What is not a constant 0 may still be 0.
// expect: refuted poison
def not_the_constant_zero : GICombineRule<(defs root:$d),
  (match (G_CTTZ i8:$d, i8:$x), (not 0:$x)),
  (apply (G_CTTZ_ZERO_UNDEF $d, $x))>;

// expect: proved
def a_constant_other_than_zero : GICombineRule<(defs root:$d),
  (match (G_CTTZ i8:$d, i8:$x), (not (GIAnyOf (not GISplat:$x), 0:$x))),
  (apply (G_CTTZ_ZERO_UNDEF $d, $x))>;

// expect: proved
def either_flag_will_do : GICombineRule<(defs root:$d),
  (match (G_LSHR i8:$d, (G_SHL $x, i8:$n):$up, $n),
         (GIAnyOf (MIFlags NoUWrap):$up, 0:$n)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def the_wrong_flag_will_not : GICombineRule<(defs root:$d),
  (match (G_LSHR i8:$d, (G_SHL $x, i8:$n):$up, $n),
         (GIAnyOf (MIFlags NoUWrap):$up, (MIFlags NoSWrap):$up)),
  (apply (GIReplaceReg $d, $x))>;

// A proof for scalars must not stand for the vectors that the test lets through.
// expect: refuted value at <2 x s1>
def vectors_skip_the_test : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GIAnyOf GIVector:$d, (GIEq $c, 0))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value at p0
def pointers_skip_the_test : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, $t, $f), (GIAnyOf GIPointer:$d, 1:$c)),
  (apply (GIReplaceReg $d, $t))>;

// expect: refuted value at s77
def one_width_skips_the_test : GICombineRule<(defs root:$d),
  (match (G_XOR $d, $x, $y), (GIAnyOf (GIEq (GIWidthOf $d), 77), 0:$y)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def narrowed_and_back_within_the_width : GICombineRule<(defs root:$d),
  (match (G_PTRTOINT $d, (G_INTTOPTR GITypeOf<"$d">:$x):$p), (not (GIWiderThan $x, $p))),
  (apply (GIReplaceReg $d, $x))>;

// The model does not say what gives $y, so it has no counterexample to show.
// expect: unsupported test of shape
def rests_on_a_shape_inside_logic : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), (GIAnyOf 0:$y, (G_IMPLICIT_DEF):$y)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def another_shape_shows_nothing : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), (not (G_MUL $a, $b):$y)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def minimum_passes_over_a_nan : GICombineRule<(defs root:$d),
  (match (G_FMINIMUMNUM f16:$d, $x, GINaN:$k)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def minimum_passes_over_any_float : GICombineRule<(defs root:$d),
  (match (G_FMINIMUMNUM f16:$d, $x, GIFloatConstant:$k), (not GIFloat<"0.0">:$k)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def sign_of_either_zero_or_one : GICombineRule<(defs root:$d),
  (match (G_FCOPYSIGN f16:$d, $x, f16:$k, (MIFlags (not FmNsz))),
         (GIAnyOf GIFloat<"0.0">:$k, GIFloat<"1.0">:$k)),
  (apply (G_FABS $d, $x))>;

// expect: refuted value
def sign_of_either_zero : GICombineRule<(defs root:$d),
  (match (G_FCOPYSIGN f16:$d, $x, f16:$k, (MIFlags (not FmNsz))),
         (GIAnyOf GIFloat<"0.0">:$k, GIFloat<"-0.0">:$k)),
  (apply (G_FABS $d, $x))>;

// expect: proved
def each_of_a_set : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_OR, G_XOR, G_SUB]> $d, $x, 0)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def all_but_one_of_a_set : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (GIOneOf<[G_OR, G_AND, G_SUB]> $x, 0))),
  (apply (G_FREEZE $d, $x))>;

// expect: proved
def any_predicate_swapped : GICombineRule<(defs root:$d),
  (match (G_ICMP i1:$d, $p, i8:$a, $b)),
  (apply (G_ICMP $d, (GISwapped $p), $b, $a))>;

// expect: refuted value
def some_predicates_are_not_symmetric : GICombineRule<(defs root:$d),
  (match (G_ICMP i1:$d, GIIntPred<"eq|ne|sle">:$p, i8:$a, $b)),
  (apply (G_ICMP $d, $p, $b, $a))>;

// A truncation of an s1 is impossible, and that leaves the other ways to resize.
// expect: proved at s1 s8
def condition_as_a_number : GICombineRule<(defs root:$d),
  (match (G_SELECT GIScalar:$d, i1:$c, 1, 0)),
  (apply (GIResize<G_ZEXT> $d, $c))>;

// expect: refuted value at s8
def condition_as_a_mask : GICombineRule<(defs root:$d),
  (match (G_SELECT GIScalar:$d, i1:$c, 1, 0)),
  (apply (GIResize<G_SEXT> $d, $c))>;

// expect: proved
def flags_of_both_shifts : GICombineRule<(defs root:$d),
  (match (G_SHL i8:$d, (G_SHL $x, 1):$first, 2):$second),
  (apply (G_SHL $d, $x, (i8 3), (MIFlags (GIShared $first, $second))))>;

// expect: refuted poison
def flags_of_either_shift : GICombineRule<(defs root:$d),
  (match (G_SHL i8:$d, (G_SHL $x, 1):$first, 2):$second),
  (apply (G_SHL $d, $x, (i8 3), (MIFlags $first, $second)))>;

// expect: proved
def condition_gets_no_flags : GICombineRule<(defs root:$d),
  (match (G_FMUL f16:$d, (G_FCOPYSIGN GIFloat<"1.0">:$one, f16:$x, (MIFlags (not FmNsz))), $y)),
  (apply (G_FMUL $d, (G_FCOPYSIGN $one, $x), $y))>, GIInheritsNoFlags;

// expect: refuted value
def condition_inherits_nsz : GICombineRule<(defs root:$d),
  (match (G_FMUL f16:$d, (G_FCOPYSIGN GIFloat<"1.0">:$one, f16:$x, (MIFlags (not FmNsz))), $y)),
  (apply (G_FMUL $d, (G_FCOPYSIGN $one, $x), $y))>;

// $x may be a hint on $c. It is then the same register, but is not found to be a constant.
// expect: unsupported a test of shape
def same_as_a_constant_and_none : GICombineRule<(defs root:$d),
  (match (G_AND i8:$d, $x, GISplat:$c),
         (GIAnyOf (GIEq $c, 0), (GIAllOf (GISame $x, $c), (not GISplat:$x)))),
  (apply (G_CONSTANT $d, 0))>;
