// Products that are fused with the sum or difference that uses them.

// In each of these rules, GC_MULADD is the opcode that the target wants for the root.
class GCFusesProduct<dag shape, dag rewrite> : GCRule<
  !con(shape, (match (GIMayFuse GC_MULADD, $out), (GIFusesTo GC_MULADD, $out))),
  rewrite>, GIListed, GIInheritsNoFlags;

// Fusing removes $x, or the target would fuse even if it had to multiply twice.
def gc_worth_fusing : GICombinePatFrag<(outs), (ins $x), [
  (pattern (GIAnyOf (GIHasOneUse $x), (GIFusesAggressively $x)))]>;

// x * y, where it may be fused.
def gc_fusable_product : GICombinePatFrag<(outs root:$r), (ins $x, $y), [
  (pattern (G_FMUL $r, $x, $y), (GIMayFuse GC_MULADD, $r))]>;

// Of two products, the one with fewer users is the likelier to go away.
def gc_no_better_product : GICombinePatFrag<(outs), (ins $product, $other), [
  (pattern (not (GIAllOf (G_FMUL $u, $v):$other, (GIMayFuse GC_MULADD, $other),
                         (GIHasMoreUses $product, $other))))]>;

//===- In one format --------------------------------------------------------------------------===//

// x * y + z is one instruction.
def product_plus : GCFusesProduct<
  (match (G_FADD $out, (gc_fusable_product $x, $y):$product, $z),
         (gc_worth_fusing $product), (gc_no_better_product $product, $z)),
  (apply (GC_MULADD $out, $x, $y, $z))>, GICommutative;

// x * y - z is x * y + -z.
def product_minus : GCFusesProduct<
  (match (G_FSUB $out, (gc_fusable_product $x, $y):$product, $z),
         (gc_worth_fusing $product), (gc_no_better_product $product, $z)),
  (apply (GC_MULADD $out, $x, $y, (G_FNEG $z)))>;

// z - x * y is -x * y + z.
def minus_product : GCFusesProduct<
  (match (G_FSUB $out, $z, (gc_fusable_product $x, $y):$product), (gc_worth_fusing $product)),
  (apply (GC_MULADD $out, (G_FNEG $x), $y, $z))>;

// -(x * y) - z is -x * y + -z.
def negated_product_minus : GCFusesProduct<
  (match (G_FSUB $out, (G_FNEG (gc_fusable_product $x, $y):$product):$negated, $z),
         (gc_worth_fusing $negated), (gc_worth_fusing $product)),
  (apply (GC_MULADD $out, (G_FNEG $x), $y, (G_FNEG $z)))>;

//===- With a product in a narrower format ----------------------------------------------------===//
// Widening the factors skips the narrow rounding, so even G_FMAD needs the licence here.

class GCFusesWidenedProduct<dag shape, dag rewrite>
    : GCFusesProduct<!con(shape, (match (GIMayContract $out), (GIMayContract $product))), rewrite>;

// widen(x * y) + z is one instruction, where that widens its factors for nothing.
def widened_product_plus : GCFusesWidenedProduct<
  (match (G_FADD $out, (G_FPEXT (G_FMUL $x, $y):$product), $z),
         (GIFPExtIsFoldable GC_MULADD, $out, $product)),
  (apply (GC_MULADD $out, (G_FPEXT $x), (G_FPEXT $y), $z))>, GICommutative;

// widen(x * y) - z is x * y + -z.
def widened_product_minus : GCFusesWidenedProduct<
  (match (G_FSUB $out, (G_FPEXT (G_FMUL $x, $y):$product):$wide, $z), (gc_worth_fusing $wide)),
  (apply (GC_MULADD $out, (G_FPEXT $x), (G_FPEXT $y), (G_FNEG $z)))>;

// z - widen(x * y) is -x * y + z.
def minus_widened_product : GCFusesWidenedProduct<
  (match (G_FSUB $out, $z, (G_FPEXT (G_FMUL $x, $y):$product):$wide), (gc_worth_fusing $wide)),
  (apply (GC_MULADD $out, (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), $z))>;

// $x is widened and negated, in either order.
def gc_widened_negation : GICombinePatFrag<(outs root:$r), (ins $x), [
  (pattern (G_FPEXT $r, (G_FNEG $x))),
  (pattern (G_FNEG $r, (G_FPEXT $x)))]>;

// -widen(x * y) - z is -x * y + -z. To negate x * y + z instead would flip the sign of an exact 0.
def negated_widened_product_minus : GCFusesWidenedProduct<
  (match (G_FSUB $out, (gc_widened_negation (G_FMUL $x, $y):$product), $z),
         (GIFPExtIsFoldable GC_MULADD, $out, $product)),
  (apply (GC_MULADD $out, (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), (G_FNEG $z)))>;

// z - widen(-(x * y)) is x * y + z.
def minus_negated_widened_product : GCFusesWidenedProduct<
  (match (G_FSUB $out, $z, (G_FPEXT (G_FNEG (G_FMUL $x, $y):$product))),
         (GIFPExtIsFoldable GC_MULADD, $out, $product)),
  (apply (GC_MULADD $out, (G_FPEXT $x), (G_FPEXT $y), $z))>;
