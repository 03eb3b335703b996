// IEEE arithmetic, NaN payloads and fast-math flags.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s16 s128
def adds_negative_zero : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $x, GIFloat<"-0.0">)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value at s16
def adds_zero : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $x, GIFloat<"0.0">)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def adds_zero_of_any_sign : GICombineRule<(defs root:$d),
  (match (G_FADD $d, f32:$x, GIFloat<"0.0">, (MIFlags FmNsz))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s128
def product_commutes : GICombineRule<(defs root:$d),
  (match (G_FMUL $d, $a, $b)),
  (apply (G_FMUL $d, $b, $a))>;

// expect: proved
def subtracts_negation : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, $a, (G_FNEG $b, (MIFlags (not FmNsz))))),
  (apply (G_FADD $d, $a, $b))>;

// expect: proved
def subtraction_negates : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, GIFloat<"-0.0">, f32:$x)),
  (apply (G_FNEG $d, $x))>;

// expect: refuted value
def negation_subtracts : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (G_FSUB $d, GIFloat<"-0.0">, $x))>;

// expect: refuted value
def self_difference : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, $x, $x)),
  (apply (G_FCONSTANT $d, GIFloat<"0.0">))>;

// expect: proved
def finite_self_difference : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, f16:$x, $x, (MIFlags FmNoNans))),
  (apply (G_FCONSTANT $d, GIFloat<"0.0">))>;

// expect: proved
def halves : GICombineRule<(defs root:$d),
  (match (G_FDIV $d, f16:$x, GIFloat<"2.0">)),
  (apply (G_FMUL $d, $x, GIFloat<"0.5">))>;

// expect: refuted value
def thirds : GICombineRule<(defs root:$d),
  (match (G_FDIV $d, $x, GIFloat<"3.0">)),
  (apply (G_FMUL $d, $x, GIFloat<"0.333333333333333333">))>;

// expect: refuted value
def fuses : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL f16:$a, $b), $c)),
  (apply (G_FMA $d, $a, $b, $c))>;

// expect: proved at s16
def fuses_by_licence : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL f16:$a, $b, (MIFlags FmContract)), $c, (MIFlags FmContract))),
  (apply (G_FMA $d, $a, $b, $c))>;

// expect: unsupported adds FmReassoc
def licence_invented : GICombineRule<(defs root:$d),
  (match (G_FADD $d, f16:$a, $b)),
  (apply (G_FADD $d, $b, $a, (MIFlags FmReassoc)))>;

// expect: refuted value
def zero_sign_loosened : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $a, $b)),
  (apply (G_FADD $d, $b, $a, (MIFlags FmNsz)))>;

// expect: refuted value
def equal_to_itself : GICombineRule<(defs root:$d),
  (match (G_FCMP i1:$d, GIFloatPred<"oeq">, $x, $x)),
  (apply (G_CONSTANT $d, 1))>;

// expect: refuted value
def float_bits_differ : GICombineRule<(defs root:$d),
  (match (G_FMUL $d, f32:$x, GIFloat<"1.1">)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def around_a_sine : GICombineRule<(defs root:$d),
  (match (G_FSIN $d, (G_FNEG (G_FNEG f32:$x)))),
  (apply (G_FSIN $d, $x))>;

// expect: unsupported G_FCOS have no model
def cosine_is_even : GICombineRule<(defs root:$d),
  (match (G_FCOS $d, (G_FNEG f32:$x))),
  (apply (G_FCOS $d, $x))>;

// expect: refuted poison
def select_takes_flags_to_other_values : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, i32:$a, $b):$mi),
  (apply (G_SELECT $t, $c, (G_XOR $a, -1), (G_XOR $b, -1), (MIFlags $mi, (not FmNsz))),
         (G_XOR $d, $t, -1))>;

// expect: unsupported adds FmReassoc
def licence_of_another_instruction : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $a, (G_FNEG $b, (MIFlags FmReassoc)))),
  (apply (G_FSUB $d, $a, $b, (MIFlags FmReassoc)))>;

// expect: unsupported adds FmReassoc
def licence_copied_from_another : GICombineRule<(defs root:$d),
  (match (G_FNEG $n, $b):$neg, (G_FADD $d, $a, $n)),
  (apply (G_FSUB $d, $a, $b, (MIFlags $neg, (not FmNoNans, FmNoInfs, FmNsz))))>;

// Without extended types, a float of 80 bits can only be an x86_fp80.
// expect: proved at s80
def adds_negative_zero_to_80_bits : GICombineRule<(defs root:$d),
  (match (G_FADD f80:$d, $x, GIFloat<"-0.0">)),
  (apply (GIReplaceReg $d, $x))>;
