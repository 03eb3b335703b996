// Arithmetic that also reports a carry or an overflow.

def GC_MULO : GIOneOf<[G_UMULO, G_SMULO]>;
def GC_ADDO_INSTEAD : GIInStep<GC_MULO, [G_UADDO, G_SADDO]>;
def GC_ADDO : GIOneOf<[G_UADDO, G_SADDO]>;
def GC_WITH_CARRY : GIOneOf<[G_UADDE, G_SADDE, G_USUBE, G_SSUBE]>;
def GC_WITHOUT_CARRY : GIInStep<GC_WITH_CARRY, [G_UADDO, G_SADDO, G_USUBO, G_SSUBO]>;

//===- Constant operands ----------------------------------------------------------------------===//

// x * 2 overflows just when x + x does, if both reads agree. In two bits, a signed 2 is -2.
def checked_double : GCRule<
  (match (GC_MULO $out, $over, $x, 2), (GIUgt (GIWidthOf $x), 2)),
  (apply (GC_ADDO_INSTEAD $out, $over, (G_FREEZE $x):$once, $once))>, GIListed;

// x * 0 is 0, which fits.
def checked_times_zero : GCRule<
  (match (GC_MULO $out, $over, $x, 0)),
  (apply (GIReplaceReg $out, 0), (GIReplaceReg $over, 0))>, GIListed, GIOnlyIfLegal;

// No carry comes in.
def nothing_carried_in : GCRule<
  (match (GC_WITH_CARRY $out, $over, $a, $b, 0)),
  (apply (GC_WITHOUT_CARRY $out, $over, $a, $b))>, GIListed;

// A sum whose overflow nobody reads is a plain sum.
def overflow_unread : GCRule<
  (match (GC_ADDO $out, $over, $a, $b), (GIUnused $over)),
  (apply (G_ADD $out, $a, $b))>, GIListed, GIOnlyIfLegal;

// A lone constant goes on the right, where the rules below look for it. It does not change places
// with a hoisted one, since checked_constant_goes_right would move that back.
def checked_addend_goes_right : GCRule<
  (match (GC_ADDO $out, $over, GIConstants:$k, $x),
         (not GIConstants:$x), (not (G_CONSTANT_FOLD_BARRIER $hidden):$x)),
  (apply (GC_ADDO $out, $over, $x, $k))>, GIListed;

// Two constants are added now.
def checked_sum_of_constants : GCRule<
  (match (GC_ADDO $out, $over, GISplat:$a, GISplat:$b)),
  (apply (GIFold (GC_ADDO $out, $over, $a, $b)))>, GIListed, GIOnlyIfLegal;

// x + 0 is x, which fits.
def checked_plus_zero : GCRule<
  (match (GC_ADDO $out, $over, $x, 0)),
  (apply (COPY $out, $x), (GIReplaceReg $over, 0))>, GIListed, GIOnlyIfLegal;

// If neither x + a nor a + b wraps, (x + a) + b overflows just when x + (a + b) does.
class GCAddendsJoined<Instruction sum, MIFlagEnum exact, dag constants_fit> : GCRule<
  (match (sum $out, $over, (G_ADD $x, GISplat:$a, (MIFlags exact)), GISplat:$b),
         (GIHasOneUse $out), constants_fit),
  (apply (sum $out, $over, $x, (GIAdd $a, $b)))>, GIListed, GIOnlyIfLegal;

// An unsigned sum fits if it is no less than an addend.
def unsigned_addends_joined : GCAddendsJoined<G_UADDO, NoUWrap, (GIUge (GIAdd $a, $b), $a)>;

// A signed sum fits if it has the sign of an addend.
def signed_addends_joined : GCAddendsJoined<G_SADDO, NoSWrap,
  (GISge (GIAnd (GIXor (GIAdd $a, $b), $a), (GIXor (GIAdd $a, $b), $b)), 0)>;

//===- Overflow that the known bits decide ----------------------------------------------------===//

// $top and $bottom are the ends of the signed range.
class GCDecidedOverflow<Instruction checked, dag proof, dag rewrite> : GCRule<
  (match (checked $out, $over, $a, $b),
         (GILet $top, (GILShr -1, 1)), (GILet $bottom, (GINot $top)), proof),
  rewrite>, GIListed, GIOnlyIfLegal;

class GCNeverOverflows<Instruction checked, Instruction plain, MIFlagEnum exact, dag proof>
    : GCDecidedOverflow<checked, proof,
                        (apply (plain $out, $a, $b, (MIFlags exact)), (GIReplaceReg $over, 0))>;

class GCAlwaysOverflows<Instruction checked, Instruction plain, dag proof>
    : GCDecidedOverflow<checked, proof, (apply (plain $out, $a, $b), (GIReplaceReg $over, GITrue))>;

// The greatest $a fits in the room that the greatest $b leaves.
def never_carries : GCNeverOverflows<G_UADDO, G_ADD, NoUWrap,
  (GIUle (GINot (GIKnownZeros $a)), (GIKnownZeros $b))>;

// The least $a exceeds the room that the least $b leaves.
def always_carries : GCAlwaysOverflows<G_UADDO, G_ADD,
  (GIUgt (GIKnownOnes $a), (GINot (GIKnownOnes $b)))>;

// $a is never below $b.
def never_borrows : GCNeverOverflows<G_USUBO, G_SUB, NoUWrap, (GIAlways GIIntPred<"uge">, $a, $b)>;

// $a is always below $b.
def always_borrows : GCAlwaysOverflows<G_USUBO, G_SUB, (GIAlways GIIntPred<"ult">, $a, $b)>;

// Each addend has a bit to spare, or both the greatest and the least sum are in range.
def signed_sum_fits : GCNeverOverflows<G_SADDO, G_ADD, NoSWrap,
  (GIAnyOf (GIAllOf (GIUgt (GISignBits $b), 1), (GIUgt (GISignBits $a), 1)),
           (GIAllOf (GISle (GIKnownSMax $a), (GISub $top, (GISMax (GIKnownSMax $b), 0))),
                    (GISge (GIKnownSMin $a), (GISub $bottom, (GISMin (GIKnownSMin $b), 0)))))>;

// The least sum is too high, or the greatest is too low.
def signed_sum_escapes : GCAlwaysOverflows<G_SADDO, G_ADD,
  (GIAnyOf (GISgt (GIKnownSMin $a), (GISub $top, (GISMax (GIKnownSMin $b), 0))),
           (GISlt (GIKnownSMax $a), (GISub $bottom, (GISMin (GIKnownSMax $b), 0))))>;

// Both the greatest and the least difference are in range.
def signed_difference_fits : GCNeverOverflows<G_SSUBO, G_SUB, NoSWrap,
  (GIAllOf (GISle (GIKnownSMax $a), (GIAdd $top, (GISMin (GIKnownSMin $b), 0))),
           (GISge (GIKnownSMin $a), (GIAdd $bottom, (GISMax (GIKnownSMax $b), 0))))>;

// The least difference is too high, or the greatest is too low.
def signed_difference_escapes : GCAlwaysOverflows<G_SSUBO, G_SUB,
  (GIAnyOf (GISgt (GIKnownSMin $a), (GIAdd $top, (GISMin (GIKnownSMax $b), 0))),
           (GISlt (GIKnownSMax $a), (GIAdd $bottom, (GISMax (GIKnownSMin $b), 0))))>;
