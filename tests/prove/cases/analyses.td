include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s8 <2 x s8>
def mask_clears_no_possible_bit : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, $y), (GIIsAllOnes (GIOr (GIKnownZeros $x), (GIKnownOnes $y)))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def mask_clears_known_ones : GICombineRule<(defs root:$d),
  (match (G_AND i8:$d, $x, $y), (GIIsAllOnes (GIOr (GIKnownOnes $x), (GIKnownOnes $y)))),
  (apply (GIReplaceReg $d, $x))>;

// A bit that is not known to be 0 need not be 1.
// expect: refuted value
def unknown_sign_is_not_negative : GICombineRule<(defs root:$d),
  (match (G_ABS i8:$d, $x), (not (GINonNegative $x))),
  (apply (G_SUB $d, 0, $x))>;

// expect: proved
def fully_known : GICombineRule<(defs root:$d),
  (match (G_ABS i8:$d, $x), (GIEq (GIKnownSMin $x), (GIKnownSMax $x)), (GINonNegative $x)),
  (apply (GIReplaceReg $d, (GIKnownOnes $x)))>;

// Known bits say nothing of what freezing poison gives. This one is right, as the choice is free.
// expect: proved
def frozen_and_fully_known : GICombineRule<(defs root:$d),
  (match (G_FREEZE i8:$d, $x), (GIEq (GIKnownOnes $x), (GIKnownUMax $x))),
  (apply (GIReplaceReg $d, (GIKnownOnes $x)))>;

// expect: refuted value
def partly_known : GICombineRule<(defs root:$d),
  (match (G_FREEZE i8:$d, $x), (GINe (GIKnownOnes $x), 0)),
  (apply (GIReplaceReg $d, (GIKnownOnes $x)))>;

// With all bits known, every read of an undefined value sees the same.
// expect: proved
def known_value_read_twice : GICombineRule<(defs root:$d),
  (match (G_MUL i8:$d, $x, 2), (GIIsAllOnes (GIOr (GIKnownZeros $x), (GIKnownOnes $x)))),
  (apply (G_ADD $d, $x, $x))>;

// expect: refuted value
def partly_known_value_read_twice : GICombineRule<(defs root:$d),
  (match (G_MUL i8:$d, $x, 2), (GIEq (GIKnownZeros $x), 254)),
  (apply (G_ADD $d, $x, $x))>;

// expect: proved
def always_below : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $a, $b), (GIAlways GIIntPred<"ule">, $a, $b)),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def not_always_above : GICombineRule<(defs root:$d),
  (match (G_UMIN i8:$d, $a, $b), (not (GIAlways GIIntPred<"ugt">, $a, $b))),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def always_below_as_signed : GICombineRule<(defs root:$d),
  (match (G_UMIN i8:$d, $a, $b), (GIAlways GIIntPred<"slt">, $a, $b)),
  (apply (GIReplaceReg $d, $a))>;

// expect: proved
def enough_sign_bits : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG i8:$d, $x, 5), (GIUge (GISignBits $x), 4)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def one_sign_bit_short : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG i8:$d, $x, 5), (GIUge (GISignBits $x), 3)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def count_of_what_is_not_zero : GICombineRule<(defs root:$d),
  (match (G_CTTZ i8:$d, i8:$x), (GINonZero $x)),
  (apply (G_CTTZ_ZERO_UNDEF $d, $x))>;

// expect: refuted value
def not_zero_is_not_one_bit : GICombineRule<(defs root:$d),
  (match (G_CTPOP i8:$d, i8:$x), (GINonZero $x)),
  (apply (GIReplaceReg $d, 1))>;

// expect: proved
def a_power_has_one_bit : GICombineRule<(defs root:$d),
  (match (G_CTPOP i8:$d, i8:$x), (GIKnownPowerOf2 $x)),
  (apply (GIReplaceReg $d, 1))>;

// expect: proved
def a_number_equals_itself : GICombineRule<(defs root:$d),
  (match (G_FCMP $d, GIFloatPred<"ord">, f16:$x, $x), (GINeverNaN $x)),
  (apply (GIReplaceReg $d, GIFloatTrue))>;

// expect: refuted value
def the_other_operand_may_be_a_nan : GICombineRule<(defs root:$d),
  (match (G_FCMP i1:$d, GIFloatPred<"ord">, f16:$x, $y), (GINeverNaN $x)),
  (apply (GIReplaceReg $d, GIFloatTrue))>;

// expect: proved
def needless_freeze : GICombineRule<(defs root:$d),
  (match (G_FREEZE i8:$d, $x), (GINeverUndefOrPoison $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def undefined_but_never_poison : GICombineRule<(defs root:$d),
  (match (G_FREEZE i8:$d, $x), (GINeverPoison $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def nobody_reads_the_carry : GICombineRule<(defs root:$d),
  (match (G_UADDO $d, $carry, $a, $b), (GIUnused $carry)),
  (apply (G_ADD $d, $a, $b))>;

// expect: refuted poison
def an_unread_carry_is_not_zero : GICombineRule<(defs root:$d),
  (match (G_UADDO i8:$d, $carry, $a, $b), (GIUnused $carry)),
  (apply (G_ADD $d, $a, $b, (MIFlags NoUWrap)))>;

// expect: proved
def carry_is_unread_or_zero : GICombineRule<(defs root:$d),
  (match (G_UADDO i8:$d, $carry, $a, $b), (GIAnyOf (GIUnused $carry), 0:$b)),
  (apply (G_ADD $d, $a, $b), (G_CONSTANT $carry, 0))>;

// expect: refuted value
def carry_is_read : GICombineRule<(defs root:$d),
  (match (G_UADDO i8:$d, $carry, $a, $b), (not (GIUnused $carry))),
  (apply (G_ADD $d, $a, $b), (G_CONSTANT $carry, 0))>;
