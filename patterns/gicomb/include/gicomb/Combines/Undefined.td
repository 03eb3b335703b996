// Instructions that read an undefined value. Each rule picks the value that suits it best.

//===- The result is a constant, since some values are out of its reach -----------------------===//

// An undefined integer could be 0, which converts to +0.
def float_of_undef : GCRule<
  (match (GC_INT_TO_FLOAT $out, (G_IMPLICIT_DEF))),
  (apply (GIReplaceReg $out, GIFloat<"0.0">))>, GIListed;

// An undefined mask or factor could be 0.
def masked_or_scaled_by_undef : GCRule<
  (match (GIOneOf<[G_AND, G_MUL]> $out, $x, (G_IMPLICIT_DEF))),
  (apply (GIReplaceReg $out, 0))>, GICommutative, GIListed;

// An undefined operand of an or could have every bit set.
def or_with_undef : GCRule<
  (match (G_OR $out, $x, (G_IMPLICIT_DEF))),
  (apply (GIReplaceReg $out, -1))>, GICommutative, GIListed;

// An undefined value could be 0, which stays 0 when it is shifted or divided.
def undef_shifted_or_divided : GCRule<
  (match (GIOneOf<[G_SHL, G_UDIV, G_UREM]> $out, (G_IMPLICIT_DEF), $x)),
  (apply (GIReplaceReg $out, 0))>, GIListed;

// An undefined value could be 0, which is its own magnitude.
def magnitude_of_undef : GCRule<
  (match (G_ABS $out, (G_IMPLICIT_DEF))),
  (apply (GIReplaceReg $out, 0))>, GIListed;

//===- The result is undefined, since it could be any value, or poison ------------------------===//

// An undefined amount could be too large, if its type can hold the width.
def shift_by_undef : GCRule<
  (match (GC_SHIFT $out, $x, (G_IMPLICIT_DEF):$amount),
         (GIUlt (GILog2 (GIWidthOf $x)), (GIWidthOf $amount))),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// An undefined left operand can give any result.
def invertible_with_left_undef : GCRule<
  (match (GC_INVERTIBLE $out, (G_IMPLICIT_DEF), $x)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// So can an undefined right operand.
def invertible_with_right_undef : GCRule<
  (match (GC_INVERTIBLE $out, $x, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// These casts fix no bit of their result. An undefined float could be a NaN, which gives poison.
def cast_of_undef : GCRule<
  (match (GIOneOf<[G_TRUNC, G_ANYEXT, G_BITCAST, G_FPTOSI, G_FPTOUI]> $out, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $out))>;

// Nor does a cast to or from a pointer, unless it widens, which adds zeros.
def pointer_cast_of_undef : GCRule<
  (match (GIOneOf<[G_PTRTOINT, G_INTTOPTR]> $out, (G_IMPLICIT_DEF):$x),
         (not (GIWiderThan $out, $x))),
  (apply (G_IMPLICIT_DEF $out))>;

// A vector of undefined lanes is undefined.
def vector_of_undefs : GCRule<
  (match (G_BUILD_VECTOR $out, GIVariadic<>:$lanes), (GIEach (G_IMPLICIT_DEF):$lanes)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;
