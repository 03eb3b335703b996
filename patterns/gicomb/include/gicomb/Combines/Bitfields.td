// Shifts and masks that extract a field of bits, for targets with an instruction that does so.
// In each rule, $amount is the type in which the target takes a field's start and length.

// Extending the low bits of x >> n extracts a signed field that starts at n.
def field_shifted_and_extended : GCRule<
  (match (G_SEXT_INREG $out, (GC_SHR GIScalar:$x, GISplat:$n):$shifted, $length),
         (GIHasOneUse $shifted), (GIUle $n, (GISub (GIWidthOf $x), $length)),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x),
         (GIIsLegalOrCustom G_SBFX, $x, $amount)),
  (apply (G_SBFX $out, $x, (GITypeOf<"$amount"> (GIZExt $n)), (GIZExt $length)))>, GIListed;

// Masking the low bits of x >> n extracts an unsigned field that starts at n.
def field_shifted_and_masked : GCRule<
  (match (G_AND $out, (G_LSHR GIScalar:$x, GISplat:$n):$shifted, GISplat:$mask),
         (GIHasOneUse $shifted), (GIIsLowMask $mask), (GIUle $n, (GICtlz $mask)),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x),
         (GIIsLegalOrCustom G_UBFX, $x, $amount)),
  (apply (G_CONSTANT GITypeOf<"$amount">:$length, (GICtpop $mask)),
         (G_UBFX $out, $x, (GIZExt $n), $length))>;

def GC_FIELD : GIInStep<GC_SHR, [G_UBFX, G_SBFX]>;

// Shifting up drops what is above a field, and shifting down what is below it. A signed field
// that starts at 0 is left for G_SEXT_INREG.
def field_shifted_up_and_down : GCRule<
  (match (GC_SHR $out, (G_SHL GIScalar:$x, GISplat:$up):$raised, GISplat:$down),
         (GIHasOneUse $raised), (GIUle $up, $down), (GIUlt $down, (GIWidthOf $x)),
         (GIAnyOf (GINe $up, $down), (G_LSHR $value, $by):$out),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x),
         (GIIsLegalOrCustom GC_FIELD, $x, $amount)),
  (apply (G_CONSTANT GITypeOf<"$amount">:$length, (GISub (GIWidthOf $x), $down)),
         (GC_FIELD $out, $x, (GISub $down, $up), $length))>, GIListed;

// A mask drops what is above a field, and a shift what is below it. The field is unsigned if the
// mask clears the sign bit or the shift ignores it.
def field_masked_and_shifted : GCRule<
  (match (GC_SHR $out, (G_AND GIScalar:$x, GISplat:$mask):$masked, GISplat:$n),
         (GIHasOneUse $masked), (GILet $field, (GILShr $mask, $n)), (GIIsLowMask $field),
         (GIAnyOf (GISge $mask, 0), (G_LSHR $value, $by):$out),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x),
         (GIIsLegalOrCustom G_UBFX, $x, $amount)),
  (apply (G_CONSTANT GITypeOf<"$amount">:$length, (GICtpop $field)),
         (G_UBFX $out, $x, (GIZExt $n), $length))>, GIListed;
