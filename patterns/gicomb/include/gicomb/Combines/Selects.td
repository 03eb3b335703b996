// Selects that are needless, or that another instruction does better.

//===- Nothing to choose ----------------------------------------------------------------------===//

// Both arms are one value.
def arms_agree : GCRule<
  (match (G_SELECT $out, $c, $t, $f), (gc_one_value $t, $f)),
  (apply (GIReplaceReg $out, $t))>, GIListed;

// A condition of 0 takes the second arm.
def never_chosen : GCRule<
  (match (G_SELECT $out, 0, $t, $f)),
  (apply (GIReplaceReg $out, $f))>, GIListed;

// These conditions are true however a target tests them: by bit 0, against 0, or as a mask.
def always_chosen : GCRule<
  (match (G_SELECT $out, GISplat:$c, $t, $f),
         (GIAnyOf (GIIsAllOnes $c), (GIAllOf GIScalar:$c, (GIEq (GIAnd $c, 1), 1)))),
  (apply (GIReplaceReg $out, $t))>, GIListed;

//===- A choice of two constants, as arithmetic on the condition ------------------------------===//
// The first of these that fits is the cheapest, so their order matters.

class GCChoiceOfConstants<dag test, dag rewrite> : GCRule<
  (match (G_SELECT GIScalar:$out, i1:$c, GISplat:$t, GISplat:$f), test),
  rewrite>, GIListed;

// c ? 1 : 0 is the condition as a number.
def one_if_true : GCChoiceOfConstants<
  (GIAllOf (GIEq $t, 1), (GIEq $f, 0)),
  (apply (GIResize<G_ZEXT> $out, $c))>;

// c ? -1 : 0 is the condition as a mask.
def mask_if_true : GCChoiceOfConstants<
  (GIAllOf (GIIsAllOnes $t), (GIEq $f, 0)),
  (apply (GIResize<G_SEXT> $out, $c))>;

// c ? 0 : 1 is its opposite as a number.
def one_if_false : GCChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIEq $f, 1)),
  (apply (GIResize<G_ZEXT> $out, (G_XOR $c, -1)))>;

// c ? 0 : -1 is its opposite as a mask.
def mask_if_false : GCChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIIsAllOnes $f)),
  (apply (GIResize<G_SEXT> $out, (G_XOR $c, -1)))>;

// c ? f + 1 : f adds the number.
def one_more_if_true : GCChoiceOfConstants<
  (GIEq $t, (GIAdd $f, 1)),
  (apply (G_ADD $out, (GIResize<G_ZEXT> $c), $f))>;

// c ? f - 1 : f adds the mask.
def one_less_if_true : GCChoiceOfConstants<
  (GIEq $t, (GISub $f, 1)),
  (apply (G_ADD $out, (GIResize<G_SEXT> $c), $f))>;

// c ? 1 << n : 0 shifts the number into place.
def bit_if_true : GCChoiceOfConstants<
  (GIAllOf (GIIsPowerOf2 $t), (GIEq $f, 0)),
  (apply (G_SHL $out, (GIResize<G_ZEXT> $c), (GITypeOf<"$out"> (G_CONSTANT (GILog2 $t)))))>;

// c ? 0 : 1 << n shifts its opposite into place.
def bit_if_false : GCChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIIsPowerOf2 $f)),
  (apply (G_SHL $out, (GIResize<G_ZEXT> (G_XOR $c, -1)),
                (GITypeOf<"$out"> (G_CONSTANT (GILog2 $f)))))>;

// c ? -1 : f lays the mask over f.
def filled_if_true : GCChoiceOfConstants<
  (GIIsAllOnes $t),
  (apply (G_OR $out, (GIResize<G_SEXT> $c), $f))>;

// c ? t : -1 lays the opposite mask over t.
def filled_if_false : GCChoiceOfConstants<
  (GIIsAllOnes $f),
  (apply (G_OR $out, (GIResize<G_SEXT> (G_XOR $c, -1)), $t))>;

//===- A choice of two truth values, as logic -------------------------------------------------===//
// A select hides poison in the arm that it does not take. Logic does not, so that arm is frozen.

class GCChoiceOfTruths<dag test, dag rewrite> : GCRule<
  (match (G_SELECT $out, GITypeOf<"$out">:$c, $t, $f),
         (GIEq (GIWidthOf $c), 1), (not GIScalable:$c), test),
  rewrite>, GIListed;

// c ? true : f is c or f.
def true_or_else : GCChoiceOfTruths<
  (GIAnyOf (GISame $t, $c), 1:$t),
  (apply (G_OR $out, $c, (G_FREEZE $f)))>;

// c ? t : false is c and t.
def true_and_then : GCChoiceOfTruths<
  (GIAnyOf (GISame $f, $c), 0:$f),
  (apply (G_AND $out, $c, (G_FREEZE $t)))>;

// c ? t : true is (not c) or t.
def false_or_else : GCChoiceOfTruths<
  (GIAllOf 1:$f),
  (apply (G_OR $out, (G_XOR $c, -1), (G_FREEZE $t)))>;

// c ? false : f is (not c) and f.
def false_and_then : GCChoiceOfTruths<
  (GIAllOf 0:$t),
  (apply (G_AND $out, (G_XOR $c, -1), (G_FREEZE $f)))>;

//===- Minima and maxima ----------------------------------------------------------------------===//

// $r says that $a is less than $b, asked either way round. A tie may give either answer.
class GCIsLess<string less, string greater> : GICombinePatFrag<(outs root:$r), (ins $a, $b), [
  (pattern (G_ICMP $r, GIIntPred<less>, $a, $b)),
  (pattern (G_ICMP $r, GIIntPred<greater>, $b, $a))]>;
def gc_is_unsigned_less : GCIsLess<"ult|ule", "ugt|uge">;
def gc_is_signed_less : GCIsLess<"slt|sle", "sgt|sge">;

class GCChosenExtreme<dag comparison, Instruction extreme> : GCRule<
  (match (G_SELECT GINumbers:$out, $c, $t, $f), comparison, (GIHasOneUse $c)),
  (apply (extreme $out, $t, $f))>, GIOnlyIfLegal;

// To take the lesser of two integers is a minimum.
def unsigned_lesser_chosen : GCChosenExtreme<(gc_is_unsigned_less $c, $t, $f), G_UMIN>;
def signed_lesser_chosen : GCChosenExtreme<(gc_is_signed_less $c, $t, $f), G_SMIN>;

// To take the greater is a maximum.
def unsigned_greater_chosen : GCChosenExtreme<(gc_is_unsigned_less $c, $f, $t), G_UMAX>;
def signed_greater_chosen : GCChosenExtreme<(gc_is_signed_less $c, $f, $t), G_SMAX>;

// $r is $x where it is `within` the $limit, and the $limit where $x is `beyond` it.
class GCLimited<string within, string beyond> : GICombinePatFrag<
  (outs root:$r, $c), (ins $x, $limit), [
  (pattern (G_SELECT $r, (G_FCMP GIFloatPred<within>, $x, $limit):$c, $x, $limit)),
  (pattern (G_SELECT $r, (G_FCMP GIFloatPred<beyond>, $x, $limit):$c, $limit, $x))]>;
def gc_limited_above : GCLimited<"olt|ole|ult|ule", "ogt|oge|ugt|uge">;
def gc_limited_below : GCLimited<"ogt|oge|ugt|uge", "olt|ole|ult|ule">;

// A select and a float minimum or maximum agree unless there is a NaN, or there are two zeros.
class GCFloatLimit<GICombinePatFrag limited, Instruction extreme> : GCRule<
  (match (limited GIScalar:$out, $c, $x, GIFloatConstant:$limit), (GIHasOneUse $c),
         (not (GIAnyOf GINaN:$limit, GIFloat<"0.0">:$limit, GIFloat<"-0.0">:$limit)),
         (GIIsLegal extreme, $out), (GIAnyOf (MIFlags FmNoNans):$c, (GINeverNaN $x))),
  (apply (extreme $out, $x, $limit))>, GIListed, GIInheritsNoFlags;

// A ceiling on a float is a minimum, and a floor is a maximum.
def float_ceiling_chosen : GCFloatLimit<gc_limited_above, G_FMINNUM>;
def float_floor_chosen : GCFloatLimit<gc_limited_below, G_FMAXNUM>;

//===- Moving a user into the arms ------------------------------------------------------------===//

def GC_UNSIGNED_EXT : GIOneOf<[G_ZEXT, G_ANYEXT]>;

// An extension that costs nothing is done on each arm.
def arms_widened : GCRule<
  (match (GC_UNSIGNED_EXT $out, (G_SELECT GIScalar:$c, $t, $f):$chosen),
         (GIHasOneUse $chosen), (GIZExtIsFree $chosen, $out)),
  (apply (G_SELECT $out, $c, (GC_UNSIGNED_EXT $t), (GC_UNSIGNED_EXT $f)))>, GIOnlyIfLegal;

// So is a truncation that costs nothing.
def arms_narrowed : GCRule<
  (match (G_TRUNC $out, (G_SELECT $c, $t, $f):$chosen),
         (GIHasOneUse $chosen), (GITruncIsFree $chosen, $out)),
  (apply (G_SELECT $out, $c, (G_TRUNC $t), (G_TRUNC $f)))>, GIOnlyIfLegal;

// A select with one user that takes whole lanes. A vector of wide conditions could mix their bits.
def gc_sole_choice : GICombinePatFrag<(outs root:$r), (ins $c, $t, $f), [
  (pattern (G_SELECT $r, $c, $t, $f), (GIHasOneUse $r),
           (GIAnyOf GIScalar:$c, (GIEq (GIWidthOf $c), 1)))]>;

class GCArmsFolded<dag operation, dag if_true, dag if_false, dag flags = (MIFlags)> : GCRule<
  (match operation:$root),
  (apply (G_SELECT $out, $c, (GIFold if_true), (GIFold if_false), flags))>, GIListed;

def GC_INT_ON_ARMS : GIOneOf<[
  G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SDIV, G_SREM, G_UDIV, G_UREM, G_SHL, G_LSHR, G_ASHR,
  G_SMIN, G_SMAX, G_UMIN, G_UMAX]>;
def GC_FLOAT_ON_ARMS : GIOneOf<[
  G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FREM, G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM]>;

// Only these keep a constant on the left. Other rules move it right for the rest.
def GC_INT_ORDERED : GIOneOf<[G_SUB, G_SDIV, G_SREM, G_UDIV, G_UREM, G_SHL, G_LSHR, G_ASHR]>;
def GC_FLOAT_ORDERED : GIOneOf<[G_FSUB, G_FDIV, G_FREM]>;

// (c ? t : f) op k, on constants, is a choice of two results that are known now.
def integer_arms_then_constant : GCArmsFolded<
  (GC_INT_ON_ARMS $out, (gc_sole_choice $c, GIConstants:$t, GIConstants:$f), GIConstants:$k),
  (GC_INT_ON_ARMS $t, $k), (GC_INT_ON_ARMS $f, $k)>;
def float_arms_then_constant : GCArmsFolded<
  (GC_FLOAT_ON_ARMS $out, (gc_sole_choice $c, GIFloatConstant:$t, GIFloatConstant:$f),
                    GIFloatConstant:$k),
  (GC_FLOAT_ON_ARMS $t, $k), (GC_FLOAT_ON_ARMS $f, $k), (MIFlags $root)>;

// So is k op (c ? t : f).
def constant_then_integer_arms : GCArmsFolded<
  (GC_INT_ORDERED $out, GIConstants:$k, (gc_sole_choice $c, GIConstants:$t, GIConstants:$f)),
  (GC_INT_ORDERED $k, $t), (GC_INT_ORDERED $k, $f)>;
def constant_then_float_arms : GCArmsFolded<
  (GC_FLOAT_ORDERED $out, GIFloatConstant:$k,
                          (gc_sole_choice $c, GIFloatConstant:$t, GIFloatConstant:$f)),
  (GC_FLOAT_ORDERED $k, $t), (GC_FLOAT_ORDERED $k, $f), (MIFlags $root)>;

def GC_MASKING : GIOneOf<[G_AND, G_OR]>;

// An arm of no bits or all bits leaves either $x or itself, which other rules then see.
def arms_masked : GCRule<
  (match (GC_MASKING $out, (gc_sole_choice $c, GISplat:$t, GISplat:$f), $x),
         (GIAnyOf (GIEq $t, 0), (GIIsAllOnes $t)), (GIAnyOf (GIEq $f, 0), (GIIsAllOnes $f))),
  (apply (G_SELECT $out, $c, (GC_MASKING $x, $t), (GC_MASKING $x, $f)))>, GIListed, GICommutative;
