// Comparisons of integers and of floats.

//===- Constants ------------------------------------------------------------------------------===//

// Two integer constants are compared now.
def integers_compared_now : GCRule<
  (match (G_ICMP GIScalar:$out, $p, GISplat:$a, GISplat:$b)),
  (apply (GIFold (G_ICMP $out, $p, $a, $b)))>, GIOnlyIfLegal;

// Two float constants are compared now.
def floats_compared_now : GCRule<
  (match (G_FCMP GIScalar:$out, $p, GIFloatConstant:$a, GIFloatConstant:$b)),
  (apply (GIFold (G_FCMP $out, $p, $a, $b)))>, GIOnlyIfLegal;

// A lone integer constant goes on the right, where other rules look for it.
def integer_bound_goes_right : GCRule<
  (match (G_ICMP $out, $p, GIConstants:$k, $x), (not GIConstants:$x)),
  (apply (G_ICMP $out, (GISwapped $p), $x, $k))>;

// A lone float constant goes on the right too.
def float_bound_goes_right : GCRule<
  (match (G_FCMP $out, $p, GIFloatConstant:$k, $x):$root, (not GIFloatConstant:$x)),
  (apply (G_FCMP $out, (GISwapped $p), $x, $k, (MIFlags $root)))>;

//===- Known bits -----------------------------------------------------------------------------===//

// The right side is usually the simpler. If nothing is known of it, which is the only way for its
// known zeros to equal its known ones, the left is not analysed.
class GCDecidedByKnownBits<dag proof, dag result> : GCRule<
  (match (G_ICMP $out, $p, $a, $b), (GINe (GIKnownZeros $b), (GIKnownOnes $b)), proof),
  result>, GIListed;

// The known bits make the comparison hold.
def known_to_hold : GCDecidedByKnownBits<
  (GIAlways $p, $a, $b), (apply (GIReplaceReg $out, GITrue))>;

// The known bits make its opposite hold.
def known_to_fail : GCDecidedByKnownBits<
  (GIAlways (GIInverse $p), $a, $b), (apply (GIReplaceReg $out, 0))>;

// If $x is 0 or 1, each of these asks whether it is 1.
def gc_asks_if_one : GICombinePatFrag<(outs root:$r), (ins $x), [
  (pattern (G_ICMP $r, GIIntPred<"ne">, $x, 0)),
  (pattern (G_ICMP $r, GIIntPred<"eq">, $x, 1), (GIUgt (GIWidthOf $x), 1))]>;

// Where true is 1, a number that is 0 or 1 is its own test.
def bit_is_its_own_test : GCRule<
  (match (gc_asks_if_one $out, GIScalar:$x), (GIEq GITrue, 1), (GIMaskIsZero $x, (GINot 1))),
  (apply (GIResize<G_ZEXT> $out, $x))>, GIListed, GIOnlyIfLegal;

//===- Equalities -----------------------------------------------------------------------------===//

// $r equals $x just when $change is 0.
def gc_changed_by : GICombinePatFrag<(outs root:$r), (ins $x, $change), [
  (pattern (GC_INVERTIBLE $r, $x, $change)),
  (pattern (GIOneOf<[G_ADD, G_XOR]> $r, $change, $x))]>;

def gc_compared_with_changed : GICombinePatFrag<(outs root:$r), (ins $p, $change), [
  (pattern (G_ICMP $r, $p, $x, (gc_changed_by $x, $change))),
  (pattern (G_ICMP $r, $p, (gc_changed_by $x, $change), $x))]>;

// To ask whether a value was changed is to ask whether the change is 0.
def change_is_zero : GCRule<
  (match (gc_compared_with_changed $out, GIIntPred<"eq|ne">:$p, $change)),
  (apply (G_ICMP $out, $p, $change, 0))>, GIListed;
