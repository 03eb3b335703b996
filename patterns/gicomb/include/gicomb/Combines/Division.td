// Division by powers of two. An exact division is left to the rules for any constant divisor.

// x % 2^n is the low n bits of x.
def remainder_by_constant_mask : GCRule<
  (match (G_UREM $out, $x, GIConstants:$c), (GIIsPowerOf2 $c)),
  (apply (G_AND $out, $x, (GISub $c, 1)))>, GIListed;

// The same holds where the power is known only when the code runs.
def remainder_by_computed_mask : GCRule<
  (match (G_UREM $out, $x, $y), (GIKnownPowerOf2 $y)),
  (apply (G_AND $out, $x, (G_ADD $y, -1)))>, GIListed;

// x / 2^n = x >> n, if x is unsigned.
def quotient_by_shifting : GCRule<
  (match (G_UDIV $out, $x, GIConstants:$c, (MIFlags (not IsExact))), (GIIsPowerOf2 $c),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x)),
  (apply (G_LSHR $out, $x, (GITypeOf<"$amount"> (GILog2 $c))))>;

// Dividing by 1 or -1 is multiplying by it.
def quotient_by_unit : GCRule<
  (match (G_SDIV $out, $x, GIConstants:$c, (MIFlags (not IsExact))),
         (GIAnyOf (GIEq $c, 1), (GIIsAllOnes $c))),
  (apply (G_MUL $out, $x, $c))>;

// A signed shift by n rounds down, so 2^n - 1 is first added to a negative x, giving $biased.
// That reads x twice, and both reads must see one value.
class GCRoundsTowardZero<dag divisor, dag result> : GCRule<
  (match (G_SDIV $out, $x, GIConstants:$c, (MIFlags (not IsExact))), divisor,
         (GILet $n, (GICttz $c)), (GINe $n, 0),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x)),
  (apply (G_FREEZE $once, $x),
         (G_CONSTANT GITypeOf<"$amount">:$by, $n),
         (G_ASHR $signs, $once, (GITypeOf<"$amount"> (GISub (GIWidthOf $x), 1))),
         (G_LSHR $bias, $signs, (GITypeOf<"$amount"> (GISub (GIWidthOf $x), $n))),
         (G_ADD $biased, $once, $bias),
         result)>;

// x / 2^n is that sum, shifted.
def signed_quotient_by_shifting : GCRoundsTowardZero<
  (GIAllOf (GISge $c, 0), (GIIsPowerOf2 $c)),
  (G_ASHR $out, $biased, $by)>;

// x / -2^n = -(x / 2^n)
def negated_quotient_by_shifting : GCRoundsTowardZero<
  (GIAllOf (GISlt $c, 0), (GIIsPowerOf2 (GINeg $c))),
  (G_SUB $out, 0, (G_ASHR $biased, $by))>;
