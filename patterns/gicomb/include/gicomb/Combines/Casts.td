// Extensions, truncations and bit casts.

//===- Casts of constants ---------------------------------------------------------------------===//

// A constant is extended now.
def widened_constant : GCRule<
  (match (GC_EXT $out, (G_CONSTANT $value):$k)),
  (apply (GIFold (GC_EXT $out, $k)))>, GIListed;

// A constant is truncated now.
def narrowed_constant : GCRule<
  (match (G_TRUNC $out, (G_CONSTANT $value):$k)),
  (apply (GIFold (G_TRUNC $out, $k)))>, GIOnlyIfLegal;

//===- Casts of extensions --------------------------------------------------------------------===//

def GC_DEFINED_EXT : GIOneOf<[G_ZEXT, G_SEXT]>;

// Only the bits that the truncation keeps need to be made.
def narrowed_widening : GCRule<
  (match (G_TRUNC $out, (GC_EXT $x):$wide), (GIHasOneUse $wide)),
  (apply (GIResize<GC_EXT> $out, $x))>, GIOnlyIfLegal;

// Two extensions of one kind are one.
def widened_twice : GCRule<
  (match (GIHasOneUse (GC_DEFINED_EXT $middle, $x)):$first, (GC_DEFINED_EXT $out, $middle)),
  (apply (GC_DEFINED_EXT $out, $x, (MIFlags $first)))>, GIOnlyIfLegal;

// Top bits that may be anything can be filled as those below them were.
def widened_then_padded : GCRule<
  (match (GIHasOneUse (GC_EXT $middle, $x)):$first, (G_ANYEXT $out, $middle)),
  (apply (GC_EXT $out, $x, (MIFlags $first)))>, GIOnlyIfLegal;

// Middle bits that may be anything can be filled as those above them are.
def padded_then_widened : GCRule<
  (match (GC_DEFINED_EXT $out, (G_ANYEXT $x):$middle):$root, (GIHasOneUse $middle)),
  (apply (GC_DEFINED_EXT $out, $x, (MIFlags $root)))>, GIOnlyIfLegal;

// A number that is not negative extends alike both ways, so the target may choose.
def cheaper_by_sign : GCRule<
  (match (G_ZEXT $out, $x, (MIFlags NonNeg)), (GISExtIsCheaper $x, $out)),
  (apply (G_SEXT $out, $x))>, GIOnlyIfLegal;

//===- Extensions of truncations --------------------------------------------------------------===//

// The bits that were cut off will do as padding.
def cut_then_padded : GCRule<
  (match (G_ANYEXT $out, (G_TRUNC GITypeOf<"$out">:$x))),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// The bits that were cut off are known to be the zeros that come back.
def known_zeros_restored : GCRule<
  (match (G_ZEXT $out, (G_TRUNC GITypeOf<"$out">:$x):$low),
         (GIMaskIsZero $x, (GIShl -1, (GIWidthOf $low)))),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// The truncation kept the unsigned value, so one cast reaches the final width.
def unsigned_value_kept : GCRule<
  (match (G_ZEXT $out, (G_TRUNC $x, (MIFlags NoUWrap)))),
  (apply (GIResize<G_ZEXT> $out, $x, (MIFlags NoUWrap, NonNeg)))>, GIOnlyIfLegal;

// The truncation kept the signed value, so one cast reaches the final width.
def signed_value_kept : GCRule<
  (match (G_SEXT $out, (G_TRUNC $x, (MIFlags NoSWrap)))),
  (apply (GIResize<G_SEXT> $out, $x, (MIFlags NoSWrap)))>, GIOnlyIfLegal;

// A field of a byte or more is sign-extended where it is.
def sign_extended_in_place : GCRule<
  (match (G_SEXT $out, (G_TRUNC GITypeOf<"$out">:$x, (MIFlags (not NoSWrap))):$low),
         (GIUge (GIWidthOf $low), 8)),
  (apply (G_SEXT_INREG $out, $x, (GIWidthOf $low)))>, GIOnlyIfLegal;

//===- Sign extension within a register -------------------------------------------------------===//

// Every bit above the field already repeats its sign.
def sign_already_spread : GCRule<
  (match (G_SEXT_INREG $out, $x, $bits), (GIUgt (GISignBits $x), (GISub (GIWidthOf $x), $bits))),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// Of two fields that are sign-extended in turn, the narrower decides.
def sign_spread_twice : GCRule<
  (match (G_SEXT_INREG $out, (G_SEXT_INREG $x, $first), $second)),
  (apply (G_SEXT_INREG $out, $x, (GIUMin $first, $second)))>;

// To spread a sign that is known to be 0 is to mask the field.
def clear_sign_spread : GCRule<
  (match (G_SEXT_INREG $out, $x, $bits), (GIMaskIsZero $x, (GIShl 1, (GISub $bits, 1)))),
  (apply (G_AND $out, $x, (GINot (GIShl -1, $bits))))>;

//===- Truncations of arithmetic --------------------------------------------------------------===//

// The low bits of these results depend on no others, and a constant narrows for nothing.
def computed_narrow : GCRule<
  (match (G_TRUNC $out, (GC_MODULAR $x, (G_CONSTANT $value):$k):$wide), (GIHasOneUse $wide)),
  (apply (GC_MODULAR $out, (G_TRUNC $x), (G_TRUNC $k)))>, GIOnlyIfLegal;

// $x is kept between two signed bounds, which may be applied in either order.
def gc_signed_clamp : GICombinePatFrag<(outs root:$r), (ins $x, $low, $high), [
  (pattern (G_SMIN $r, (G_SMAX $x, $low), $high)),
  (pattern (G_SMAX $r, (G_SMIN $x, $high), $low))]>;

// A clamp to the signed range of the result is a saturating truncation.
def clamped_to_signed : GCRule<
  (match (G_TRUNC $out, (gc_signed_clamp $x, GISplat:$low, GISplat:$high)),
         (GIEq $low, (GIShl -1, (GISub (GIWidthOf $out), 1))), (GIEq $high, (GINot $low)),
         (GIIsLegal G_TRUNC_SSAT_S, $out, $x)),
  (apply (G_TRUNC_SSAT_S $out, $x))>;

// Once $x is at least a $low of 0, the upper bound may as well be unsigned.
def gc_clamp_from_zero : GICombinePatFrag<(outs root:$r), (ins $x, $low, $high), [
  (pattern (GIOneOf<[G_SMIN, G_UMIN]> $r, (G_SMAX $x, $low), $high)),
  (pattern (G_SMAX $r, (G_SMIN $x, $high), $low))]>;

// A clamp to the unsigned range of the result is a saturating truncation.
def clamped_to_unsigned : GCRule<
  (match (G_TRUNC $out, (gc_clamp_from_zero $x, GISplat:$low, GISplat:$high)),
         (GIEq $low, 0), (GIEq $high, (GINot (GIShl -1, (GIWidthOf $out)))),
         (GIIsLegal G_TRUNC_SSAT_U, $out, $x)),
  (apply (G_TRUNC_SSAT_U $out, $x))>;

//===- Bit casts ------------------------------------------------------------------------------===//

// A cast to another type and back changes no bit.
def reinterpreted_and_back : GCRule<
  (match (G_BITCAST $out, (G_BITCAST GITypeOf<"$out">:$x))),
  (apply (GIReplaceReg $out, $x))>;
