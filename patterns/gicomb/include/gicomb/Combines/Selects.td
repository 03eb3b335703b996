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

//===- Minima and maxima ----------------------------------------------------------------------===//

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
