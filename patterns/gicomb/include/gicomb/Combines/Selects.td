// Selects that are needless, or that another instruction does better.

//===- Nothing to choose ----------------------------------------------------------------------===//

// Both arms are one value.
def arms_agree : GicombRule<
  (match (G_SELECT $out, $c, $x, $x)),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// A condition of 0 takes the second arm.
def never_chosen : GicombRule<
  (match (G_SELECT $out, 0, $t, $f)),
  (apply (GIReplaceReg $out, $f))>, GIListed;

// These conditions are true however a target tests them: by bit 0, against 0, or as a mask.
def always_chosen : GicombRule<
  (match (G_SELECT $out, GISplat:$c, $t, $f),
         (GIAnyOf (GIIsAllOnes $c), (GIAllOf GIScalar:$c, (GIEq (GIAnd $c, 1), 1)))),
  (apply (GIReplaceReg $out, $t))>, GIListed;

//===- A choice of two constants, as arithmetic on the condition ------------------------------===//
// The first of these that fits is the cheapest, so their order matters.

class ChoiceOfConstants<dag test, dag rewrite> : GicombRule<
  (match (G_SELECT GIScalar:$out, i1:$c, GISplat:$t, GISplat:$f), test),
  rewrite>, GIListed;

// c ? 1 : 0 is the condition as a number.
def one_if_true : ChoiceOfConstants<
  (GIAllOf (GIEq $t, 1), (GIEq $f, 0)),
  (apply (GIResize<G_ZEXT> $out, $c))>;

// c ? -1 : 0 is the condition as a mask.
def mask_if_true : ChoiceOfConstants<
  (GIAllOf (GIIsAllOnes $t), (GIEq $f, 0)),
  (apply (GIResize<G_SEXT> $out, $c))>;

// c ? 0 : 1 is its opposite as a number.
def one_if_false : ChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIEq $f, 1)),
  (apply (GIResize<G_ZEXT> $out, (G_XOR $c, -1)))>;

// c ? 0 : -1 is its opposite as a mask.
def mask_if_false : ChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIIsAllOnes $f)),
  (apply (GIResize<G_SEXT> $out, (G_XOR $c, -1)))>;

// c ? f + 1 : f adds the number.
def one_more_if_true : ChoiceOfConstants<
  (GIEq $t, (GIAdd $f, 1)),
  (apply (G_ADD $out, (GIResize<G_ZEXT> $c), $f))>;

// c ? f - 1 : f adds the mask.
def one_less_if_true : ChoiceOfConstants<
  (GIEq $t, (GISub $f, 1)),
  (apply (G_ADD $out, (GIResize<G_SEXT> $c), $f))>;

// c ? 1 << n : 0 shifts the number into place.
def bit_if_true : ChoiceOfConstants<
  (GIAllOf (GIIsPowerOf2 $t), (GIEq $f, 0)),
  (apply (G_SHL $out, (GIResize<G_ZEXT> $c),
                (GITypeOf<"$out"> (G_CONSTANT (GILog2 $t)))))>;

// c ? 0 : 1 << n shifts its opposite into place.
def bit_if_false : ChoiceOfConstants<
  (GIAllOf (GIEq $t, 0), (GIIsPowerOf2 $f)),
  (apply (G_SHL $out, (GIResize<G_ZEXT> (G_XOR $c, -1)),
                (GITypeOf<"$out"> (G_CONSTANT (GILog2 $f)))))>;

// c ? -1 : f lays the mask over f.
def filled_if_true : ChoiceOfConstants<
  (GIIsAllOnes $t),
  (apply (G_OR $out, (GIResize<G_SEXT> $c), $f))>;

// c ? t : -1 lays the opposite mask over t.
def filled_if_false : ChoiceOfConstants<
  (GIIsAllOnes $f),
  (apply (G_OR $out, (GIResize<G_SEXT> (G_XOR $c, -1)), $t))>;

//===- A choice of two truth values, as logic -------------------------------------------------===//
// A select hides poison in the arm that it does not take. Logic does not, so that arm is frozen.

class ChoiceOfTruths<dag test, dag rewrite> : GicombRule<
  (match (G_SELECT $out, GITypeOf<"$out">:$c, $t, $f),
         (GIEq (GIWidthOf $c), 1), (not GIScalable:$c), test),
  rewrite>, GIListed;

// c ? true : f is c or f.
def true_or_else : ChoiceOfTruths<
  (GIAnyOf (GISame $t, $c), 1:$t),
  (apply (G_OR $out, $c, (G_FREEZE $f)))>;

// c ? t : false is c and t.
def true_and_then : ChoiceOfTruths<
  (GIAnyOf (GISame $f, $c), 0:$f),
  (apply (G_AND $out, $c, (G_FREEZE $t)))>;

// c ? t : true is (not c) or t.
def false_or_else : ChoiceOfTruths<
  (GIAllOf 1:$f),
  (apply (G_OR $out, (G_XOR $c, -1), (G_FREEZE $t)))>;

// c ? false : f is (not c) and f.
def false_and_then : ChoiceOfTruths<
  (GIAllOf 0:$t),
  (apply (G_AND $out, (G_XOR $c, -1), (G_FREEZE $f)))>;

//===- Minima and maxima ----------------------------------------------------------------------===//

// $r says that $a is less than $b, asked either way round. A tie may give either answer.
class IsLess<string less, string greater> : GICombinePatFrag<(outs root:$r), (ins $a, $b), [
  (pattern (G_ICMP $r, GIIntPred<less>, $a, $b)),
  (pattern (G_ICMP $r, GIIntPred<greater>, $b, $a))]>;
def is_unsigned_less : IsLess<"ult|ule", "ugt|uge">;
def is_signed_less : IsLess<"slt|sle", "sgt|sge">;

class ChosenExtreme<dag comparison, Instruction extreme> : GicombRule<
  (match (G_SELECT GINumbers:$out, $c, $t, $f), comparison, (GIHasOneUse $c)),
  (apply (extreme $out, $t, $f))>, GIOnlyIfLegal;

// To take the lesser of two integers is a minimum.
def unsigned_lesser_chosen : ChosenExtreme<(is_unsigned_less $c, $t, $f), G_UMIN>;
def signed_lesser_chosen : ChosenExtreme<(is_signed_less $c, $t, $f), G_SMIN>;

// To take the greater is a maximum.
def unsigned_greater_chosen : ChosenExtreme<(is_unsigned_less $c, $f, $t), G_UMAX>;
def signed_greater_chosen : ChosenExtreme<(is_signed_less $c, $f, $t), G_SMAX>;

// $r is $x where it is `within` the $limit, and the $limit where $x is `beyond` it.
class Limited<string within, string beyond> : GICombinePatFrag<
  (outs root:$r, $c), (ins $x, $limit), [
  (pattern (G_SELECT $r, (G_FCMP GIFloatPred<within>, $x, $limit):$c, $x, $limit)),
  (pattern (G_SELECT $r, (G_FCMP GIFloatPred<beyond>, $x, $limit):$c, $limit, $x))]>;
def limited_above : Limited<"olt|ole|ult|ule", "ogt|oge|ugt|uge">;
def limited_below : Limited<"ogt|oge|ugt|uge", "olt|ole|ult|ule">;

// A select and a float minimum or maximum agree unless there is a NaN, or there are two zeros.
class FloatLimit<GICombinePatFrag limited, Instruction extreme> : GicombRule<
  (match (limited GIScalar:$out, $c, $x, GIFloatConstant:$limit), (GIHasOneUse $c),
         (not (GIAnyOf GINaN:$limit, GIFloat<"0.0">:$limit, GIFloat<"-0.0">:$limit)),
         (GIIsLegal extreme, $out), (GIAnyOf (MIFlags FmNoNans):$c, (GINeverNaN $x))),
  (apply (extreme $out, $x, $limit))>, GIListed, GIInheritsNoFlags;

// A ceiling on a float is a minimum, and a floor is a maximum.
def float_ceiling_chosen : FloatLimit<limited_above, G_FMINNUM>;
def float_floor_chosen : FloatLimit<limited_below, G_FMAXNUM>;

//===- Moving a user into the arms ------------------------------------------------------------===//

def unsigned_widening : GIOneOf<[G_ZEXT, G_ANYEXT]>;

// An extension that costs nothing is done on each arm.
def arms_widened : GicombRule<
  (match (unsigned_widening $out, (G_SELECT GIScalar:$c, $t, $f):$chosen),
         (GIHasOneUse $chosen), (GIZExtIsFree $chosen, $out)),
  (apply (G_SELECT $out, $c, (unsigned_widening $t), (unsigned_widening $f)))>, GIOnlyIfLegal;

// So is a truncation that costs nothing.
def arms_narrowed : GicombRule<
  (match (G_TRUNC $out, (G_SELECT $c, $t, $f):$chosen),
         (GIHasOneUse $chosen), (GITruncIsFree $chosen, $out)),
  (apply (G_SELECT $out, $c, (G_TRUNC $t), (G_TRUNC $f)))>, GIOnlyIfLegal;

// A select with one user that takes whole lanes. A vector of wide conditions could mix their bits.
def sole_choice : GICombinePatFrag<(outs root:$r), (ins $c, $t, $f), [
  (pattern (G_SELECT $r, $c, $t, $f), (GIHasOneUse $r),
           (GIAnyOf GIScalar:$c, (GIEq (GIWidthOf $c), 1)))]>;

class ArmsFolded<dag operation, dag if_true, dag if_false> : GicombRule<
  (match operation:$root),
  (apply (G_SELECT $out, $c, (GIFold if_true), (GIFold if_false), (MIFlags $root)))>, GIListed;

def arm_integer_op : GIOneOf<[
  G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SDIV, G_SREM, G_UDIV, G_UREM, G_SHL, G_LSHR, G_ASHR,
  G_SMIN, G_SMAX, G_UMIN, G_UMAX]>;
def arm_float_op : GIOneOf<[
  G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FREM, G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM]>;

// Only these keep a constant on the left. Other rules move it right for the rest.
def ordered_integer_op : GIOneOf<[G_SUB, G_SDIV, G_SREM, G_UDIV, G_UREM, G_SHL, G_LSHR, G_ASHR]>;
def ordered_float_op : GIOneOf<[G_FSUB, G_FDIV, G_FREM]>;

// (c ? t : f) op k, on constants, is a choice of two results that are known now.
def integer_arms_then_constant : ArmsFolded<
  (arm_integer_op $out, (sole_choice $c, GIConstants:$t, GIConstants:$f), GIConstants:$k),
  (arm_integer_op $t, $k), (arm_integer_op $f, $k)>;
def float_arms_then_constant : ArmsFolded<
  (arm_float_op $out, (sole_choice $c, GIFloatConstant:$t, GIFloatConstant:$f), GIFloatConstant:$k),
  (arm_float_op $t, $k), (arm_float_op $f, $k)>;

// So is k op (c ? t : f).
def constant_then_integer_arms : ArmsFolded<
  (ordered_integer_op $out, GIConstants:$k, (sole_choice $c, GIConstants:$t, GIConstants:$f)),
  (ordered_integer_op $k, $t), (ordered_integer_op $k, $f)>;
def constant_then_float_arms : ArmsFolded<
  (ordered_float_op $out, GIFloatConstant:$k,
                    (sole_choice $c, GIFloatConstant:$t, GIFloatConstant:$f)),
  (ordered_float_op $k, $t), (ordered_float_op $k, $f)>;

def masking_op : GIOneOf<[G_AND, G_OR]>;

// An arm of no bits or all bits leaves either $x or itself, which other rules then see.
def arms_masked : GicombRule<
  (match (masking_op $out, (sole_choice $c, GISplat:$t, GISplat:$f), $x),
         (GIAnyOf (GIEq $t, 0), (GIIsAllOnes $t)), (GIAnyOf (GIEq $f, 0), (GIIsAllOnes $f))),
  (apply (G_SELECT $out, $c, (masking_op $x, $t), (masking_op $x, $f)))>, GIListed, GICommutative;
