// A sum that may be contracted may be fused with a product that may.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s16 s128 <4 x s32>
def product_subtracted : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, $z, (G_FMUL $x, $y, (MIFlags FmContract)),
                 (MIFlags FmContract, (not FmNsz)))),
  (apply (G_FMA $d, (G_FNEG $x), $y, $z))>;

// expect: refuted value at s16
def product_subtracted_with_no_sign : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, $z, (G_FMUL $x, $y, (MIFlags FmContract)), (MIFlags FmContract))),
  (apply (G_FMA $d, $x, $y, $z))>;

// expect: refuted value at s16
def product_has_no_licence : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y), $z, (MIFlags FmContract))),
  (apply (G_FMA $d, $x, $y, $z))>;

// expect: refuted value at s16
def sum_has_no_licence : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y, (MIFlags FmContract)), $z)),
  (apply (G_FMA $d, $x, $y, $z))>;

// A G_FMAD rounds its product, and so needs no licence.
// expect: proved at s16 s128
def rounded_product_added : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y), $z)),
  (apply (G_FMAD $d, $x, $y, $z))>;

// expect: proved at s32 s128
def widened_negation_fused : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, (G_FPEXT (G_FNEG (G_FMUL $x, $y, (MIFlags FmContract)))), $z,
                 (MIFlags FmContract, (not FmNsz)))),
  (apply (G_FMA $d, (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), (G_FNEG $z)))>;

// expect: refuted value at s32
def widened_product_rounded_later : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FPEXT (G_FMUL $x, GIFloat<"3.0">:$y)), $z)),
  (apply (G_FMAD $d, (G_FPEXT $x), (G_FPEXT $y), $z))>;

// An exact 0 is +0, and its negation is not.
// expect: refuted value at s16
def fused_sum_negated : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, (G_FNEG (G_FMUL $x, GIFloat<"2.0">:$y, (MIFlags FmContract))), $z,
                 (MIFlags FmContract))),
  (apply (G_FNEG $d, (G_FMA $x, $y, $z)))>;

// Infinity times 0 breaks the `ninf` of a G_FMA, but not that of a sum which reads the NaN.
// expect: refuted poison at s16
def fused_with_the_flags_of_the_sum : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y, (MIFlags FmContract)), $z, (MIFlags FmContract)):$sum),
  (apply (G_FMA $d, $x, $y, $z, (MIFlags $sum)))>;

// expect: unsupported FmContract on G_F
def another_contraction : GICombineRule<(defs root:$d),
  (match (G_FMUL f16:$d, (G_FADD $x, GIFloat<"1.0">, (MIFlags FmContract)), $y, (MIFlags FmContract))),
  (apply (G_FMA $d, $x, $y, $y))>;

// expect: proved at s16 s128
def fused_signs_cancel : GICombineRule<(defs root:$d),
  (match (G_FMA $d, (G_FNEG $x), (G_FNEG $y), $z)),
  (apply (G_FMA $d, $x, $y, $z))>;

def fused : GIOneOf<[G_FMAD, G_FMA]>;

// expect: proved at s16 s64
def fuses_where_it_may : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, (G_FMUL $x, $y):$product, $z), (GIMayFuse fused, $d), (GIMayFuse fused, $product)),
  (apply (fused $d, $x, $y, (G_FNEG $z)))>, GIInheritsNoFlags;

// expect: refuted value at s16
def fuses_where_the_sum_may : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y), $z), (GIMayFuse G_FMA, $d)),
  (apply (G_FMA $d, $x, $y, $z))>;

// expect: refuted value at s16
def fuses_where_it_may_round : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y):$product, $z), (GIMayFuse G_FMAD, $d), (GIMayContract $product)),
  (apply (G_FMA $d, $x, $y, $z))>;

// expect: refuted value at s16
def fuses_where_it_may_not : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, $y):$product, $z), (GIMayContract $d), (not (GIMayContract $product))),
  (apply (G_FMA $d, $x, $y, $z))>;

// The target's options give the licence where the flag does not.
// expect: proved at s16
def fuses_by_the_options : GICombineRule<(defs root:$d),
  (match (G_FADD f16:$d, (G_FMUL $x, $y), $z, (MIFlags (not FmContract))), (GIMayContract $d)),
  (apply (G_FMA $d, $x, $y, $z))>;
