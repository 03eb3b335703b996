// Products that are fused with the sum or difference that uses them.

// G_FMAD rounds its product, and so needs no licence. G_FMA does not round it.
def fused : GIOneOf<[G_FMAD, G_FMA]>;

// In each of these rules, `fused` is the opcode that the target wants for the root.
class FusesProduct<dag shape, dag rewrite> : GicombRule<
  !con(shape, (match (GIMayFuse fused, $out), (GIFusesTo fused, $out))),
  rewrite>, GIListed, GIInheritsNoFlags;

// Fusing removes $x, or the target would fuse even if it had to multiply twice.
def worth_fusing : GICombinePatFrag<(outs), (ins $x), [
  (pattern (GIAnyOf (GIHasOneUse $x), (GIFusesAggressively $x)))]>;

// x * y, where it may be fused.
def fusable_product : GICombinePatFrag<(outs root:$r), (ins $x, $y), [
  (pattern (G_FMUL $r, $x, $y), (GIMayFuse fused, $r))]>;

// Of two products, the one with fewer users is the likelier to go away.
def no_better_product : GICombinePatFrag<(outs), (ins $product, $other), [
  (pattern (not (GIAllOf (G_FMUL $u, $v):$other, (GIMayFuse fused, $other),
                         (GIHasMoreUses $product, $other))))]>;

//===- In one format --------------------------------------------------------------------------===//

// x * y + z is one instruction.
def product_plus : FusesProduct<
  (match (G_FADD $out, (fusable_product $x, $y):$product, $z),
         (worth_fusing $product), (no_better_product $product, $z)),
  (apply (fused $out, $x, $y, $z))>, GICommutative;

// x * y - z is x * y + -z.
def product_minus : FusesProduct<
  (match (G_FSUB $out, (fusable_product $x, $y):$product, $z),
         (worth_fusing $product), (no_better_product $product, $z)),
  (apply (fused $out, $x, $y, (G_FNEG $z)))>;

// z - x * y is -x * y + z.
def minus_product : FusesProduct<
  (match (G_FSUB $out, $z, (fusable_product $x, $y):$product), (worth_fusing $product)),
  (apply (fused $out, (G_FNEG $x), $y, $z))>;

// -(x * y) - z is -x * y + -z.
def negated_product_minus : FusesProduct<
  (match (G_FSUB $out, (G_FNEG (fusable_product $x, $y):$product):$negated, $z),
         (worth_fusing $negated), (worth_fusing $product)),
  (apply (fused $out, (G_FNEG $x), $y, (G_FNEG $z)))>;

// (x * y + u * v) + z regroups as x * y + (u * v + z).
def two_products_plus : FusesProduct<
  (match (G_FADD $out, (fused $x, $y, (fusable_product $u, $v):$product):$sum, $z,
                 (MIFlags FmReassoc)),
         (GIHasOneUse $sum), (GIHasOneUse $product)),
  (apply (fused $out, $x, $y, (fused $u, $v, $z)))>, GICommutative;

//===- With a product in a narrower format ----------------------------------------------------===//
// Widening the factors skips the narrow rounding, so even G_FMAD needs the licence here.

class FusesWidenedProduct<dag shape, dag rewrite>
  : FusesProduct<!con(shape, (match (GIMayContract $out), (GIMayContract $product))), rewrite>;

// widen(x * y) + z is one instruction, where that widens its factors for nothing.
def widened_product_plus : FusesWidenedProduct<
  (match (G_FADD $out, (G_FPEXT (G_FMUL $x, $y):$product), $z),
         (GIFPExtIsFoldable fused, $out, $product)),
  (apply (fused $out, (G_FPEXT $x), (G_FPEXT $y), $z))>, GICommutative;

// (x * y + widen(u * v)) + z regroups as x * y + (u * v + z).
def product_and_widened_plus : FusesWidenedProduct<
  (match (G_FADD $out, (fused $x, $y, (G_FPEXT (G_FMUL $u, $v):$product)), $z, (MIFlags FmReassoc)),
         (GIFusesAggressively $out), (GIFPExtIsFoldable fused, $out, $product)),
  (apply (fused $out, $x, $y, (fused (G_FPEXT $u), (G_FPEXT $v), $z)))>, GICommutative;

// widen(x * y + u * v) + z regroups in the same way.
def two_widened_products_plus : FusesWidenedProduct<
  (match (G_FADD $out, (G_FPEXT (fused $x, $y, (G_FMUL $u, $v):$product)), $z, (MIFlags FmReassoc)),
         (GIFusesAggressively $out), (GIFPExtIsFoldable fused, $out, $product)),
  (apply (fused $out, (G_FPEXT $x), (G_FPEXT $y),
                (fused (G_FPEXT $u), (G_FPEXT $v), $z)))>, GICommutative;

// widen(x * y) - z is x * y + -z.
def widened_product_minus : FusesWidenedProduct<
  (match (G_FSUB $out, (G_FPEXT (G_FMUL $x, $y):$product):$wide, $z), (worth_fusing $wide)),
  (apply (fused $out, (G_FPEXT $x), (G_FPEXT $y), (G_FNEG $z)))>;

// z - widen(x * y) is -x * y + z.
def minus_widened_product : FusesWidenedProduct<
  (match (G_FSUB $out, $z, (G_FPEXT (G_FMUL $x, $y):$product):$wide), (worth_fusing $wide)),
  (apply (fused $out, (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), $z))>;

// $x is widened and negated, in either order.
def widened_negation : GICombinePatFrag<(outs root:$r), (ins $x), [
  (pattern (G_FPEXT $r, (G_FNEG $x))),
  (pattern (G_FNEG $r, (G_FPEXT $x)))]>;

// -widen(x * y) - z is -x * y + -z. To negate x * y + z instead would flip the sign of an exact 0.
def negated_widened_product_minus : FusesWidenedProduct<
  (match (G_FSUB $out, (widened_negation (G_FMUL $x, $y):$product), $z),
         (GIFPExtIsFoldable fused, $out, $product)),
  (apply (fused $out, (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), (G_FNEG $z)))>;

// z - widen(-(x * y)) is x * y + z.
def minus_negated_widened_product : FusesWidenedProduct<
  (match (G_FSUB $out, $z, (G_FPEXT (G_FNEG (G_FMUL $x, $y):$product))),
         (GIFPExtIsFoldable fused, $out, $product)),
  (apply (fused $out, (G_FPEXT $x), (G_FPEXT $y), $z))>;
