// Extended types: integers, and floats in each format.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at f16 bf16 f32 f64 f80 f128 <2 x bf16>
def times_one_in_every_format : GICombineRule<(defs root:$d),
  (match (G_FMUL $d, $x, GIFloat<"1.0">)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at bf16 f80 ppcf128
def negates_twice_in_every_format : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, (G_FNEG $x))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at f16
def nine_bits_fit_a_half : GICombineRule<(defs root:$d),
  (match (G_AND i16:$low, $x, 511), (G_UITOFP f32:$wide, $low), (G_FPTRUNC f16:$d, $wide)),
  (apply (G_UITOFP $d, $low))>;

// 257 rounds to 256 in a bfloat, and is exact in a half.
// expect: refuted value at bf16
def folds_a_difference_in_any_format : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, GIFloat<"257.0">, GIFloat<"256.0">)),
  (apply (G_FCONSTANT $d, GIFloat<"1.0">))>;

// expect: proved at f16
def folds_a_difference_of_halves : GICombineRule<(defs root:$d),
  (match (G_FSUB f16:$d, GIFloat<"257.0">, GIFloat<"256.0">)),
  (apply (G_FCONSTANT $d, GIFloat<"1.0">))>;

// expect: proved at f32
def widens_a_bfloat_by_a_shift : GICombineRule<(defs root:$d),
  (match (G_FPEXT f32:$d, bf16:$x)),
  (apply (G_BITCAST i16:$bits, $x), (G_ZEXT i32:$wide, $bits), (G_SHL i32:$high, $wide, (i32 16)),
         (G_BITCAST $d, $high))>;

// expect: refuted value at f32
def widens_a_half_by_a_shift : GICombineRule<(defs root:$d),
  (match (G_FPEXT f32:$d, f16:$x)),
  (apply (G_BITCAST i16:$bits, $x), (G_ZEXT i32:$wide, $bits), (G_SHL i32:$high, $wide, (i32 16)),
         (G_BITCAST $d, $high))>;

// expect: proved at f80
def extended_precision_holds_64_bits : GICombineRule<(defs root:$d),
  (match (G_FSUB f80:$d, GIFloat<"18446744073709551615.0">, GIFloat<"18446744073709551614.0">)),
  (apply (G_FCONSTANT $d, GIFloat<"1.0">))>;

// expect: refuted value at f80
def extended_precision_holds_65_bits : GICombineRule<(defs root:$d),
  (match (G_FSUB f80:$d, GIFloat<"18446744073709551617.0">, GIFloat<"18446744073709551616.0">)),
  (apply (G_FCONSTANT $d, GIFloat<"1.0">))>;

// This holds of each IEEE format, but the second double has a sign of its own.
// expect: unsupported ppcf128
def clears_the_sign_of_two_doubles : GICombineRule<(defs root:$d),
  (match (G_FABS ppcf128:$d, $x)),
  (apply (G_BITCAST i128:$bits, $x), (G_SHL i128:$up, $bits, (i128 1)),
         (G_LSHR i128:$down, $up, (i128 1)), (G_BITCAST $d, $down))>;

// The types are as wide as each other, but a copy may not change the kind.
// expect: refuted invalid-mir
def copies_across_kinds : GICombineRule<(defs root:$d),
  (match (G_BITCAST v2i16:$middle, GIScalar:$x), (G_BITCAST i32:$d, $middle)),
  (apply (COPY $d, $x))>;

// The matcher builds a copy where the two types are the same.
// expect: proved at i32
def casts_across_kinds : GICombineRule<(defs root:$d),
  (match (G_BITCAST v2i16:$middle, GIScalar:$x), (G_BITCAST i32:$d, $middle)),
  (apply (G_BITCAST $d, $x))>;

// Only a float of 64 bits or more shows the fault, and the rule names no type.
// expect: refuted invalid-mir
def copies_across_wide_kinds : GICombineRule<(defs root:$d),
  (match (G_BITCAST $middle, GIScalar:$x), (G_BITCAST GIScalar:$d, $middle),
         (GIEq (GIWidthOf $x), 64)),
  (apply (COPY $d, $x))>;

// expect: refuted invalid-mir
def copies_across_the_widest_kinds : GICombineRule<(defs root:$d),
  (match (G_BITCAST $middle, GIScalar:$x), (G_BITCAST GIScalar:$d, $middle),
         (GIUgt (GIWidthOf $x), 80)),
  (apply (COPY $d, $x))>;
