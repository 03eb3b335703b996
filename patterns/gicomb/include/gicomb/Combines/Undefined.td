// Instructions that read an undefined value. Each rule picks the value that suits it best.

//===- The result is a constant, since some values are out of its reach -----------------------===//

// float(undef)  ->  0.0
def float_of_undef : GicombRule<
  (match (GIOneOf<[G_SITOFP, G_UITOFP]> $out, (G_IMPLICIT_DEF))),
  (apply (G_FCONSTANT $out, GIFloat<"0.0">))>, GIListed;

// x & undef, x * undef  ->  0
def masked_or_scaled_by_undef : GicombRule<
  (match (GIOneOf<[G_AND, G_MUL]> $out, $x, (G_IMPLICIT_DEF))),
  (apply (G_CONSTANT $out, 0))>, GICommutative, GIListed;

// x | undef  ->  -1
def or_with_undef : GicombRule<
  (match (G_OR $out, $x, (G_IMPLICIT_DEF))),
  (apply (G_CONSTANT $out, -1))>, GICommutative, GIListed;

// undef << x, undef / x, undef % x  ->  0
def undef_shifted_or_divided : GicombRule<
  (match (GIOneOf<[G_SHL, G_UDIV, G_UREM]> $out, (G_IMPLICIT_DEF), $x)),
  (apply (G_CONSTANT $out, 0))>, GIListed;

// abs(undef)  ->  0
def magnitude_of_undef : GicombRule<
  (match (G_ABS $out, (G_IMPLICIT_DEF))),
  (apply (G_CONSTANT $out, 0))>, GIListed;

//===- The result is undefined, since it could be any value, or poison ------------------------===//

// An undefined amount could be too large, if its type can hold the width.
def shift_by_undef : GicombRule<
  (match (GIOneOf<[G_SHL, G_LSHR, G_ASHR]> $out, $x, (G_IMPLICIT_DEF):$amount),
         (GIUlt (GILog2 (GIWidthOf $x)), (GIWidthOf $amount))),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// With either operand fixed, the other can still give any result.
def invertible_op : GIOneOf<[G_ADD, G_SUB, G_XOR]>;

// undef + x, undef - x, undef ^ x  ->  undef
def invertible_with_left_undef : GicombRule<
  (match (invertible_op $out, (G_IMPLICIT_DEF), $x)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// x + undef, x - undef, x ^ undef  ->  undef
def invertible_with_right_undef : GicombRule<
  (match (invertible_op $out, $x, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// These casts fix no bit of their result. An undefined float could be a NaN, which gives poison.
def cast_of_undef : GicombRule<
  (match (GIOneOf<[G_TRUNC, G_ANYEXT, G_BITCAST, G_FPTOSI, G_FPTOUI]> $out, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $out))>;

// Nor does a cast to or from a pointer, unless it widens, which adds zeros.
def pointer_cast_of_undef : GicombRule<
  (match (GIOneOf<[G_PTRTOINT, G_INTTOPTR]> $out, (G_IMPLICIT_DEF):$x),
         (not (GIWiderThan $out, $x))),
  (apply (G_IMPLICIT_DEF $out))>;

// <undef, undef, ...>  ->  undef
def vector_of_undefs : GicombRule<
  (match (G_BUILD_VECTOR $out, GIVariadic<>:$lanes), (GIEach (G_IMPLICIT_DEF):$lanes)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

//===- There is no result ---------------------------------------------------------------------===//

// What the memory holds already will do for an undefined value.
def store_of_undef : GICombineRule<
  (defs root:$store),
  (match (G_STORE (G_IMPLICIT_DEF), $address):$store, (GIIsSimple $store)),
  (apply (GIEraseRoot))>, GIReusing, GIListed;
