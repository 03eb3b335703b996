// Cycles through sets, tests, predicates, masks and packs, and rules whose tests prevent one.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>, GIListed;

// gicomb: ignore-file[uncovered-commute]

def sum_or_product : GIOneOf<[G_ADD, G_MUL]>;
def goes_right : Rule< // <- rewrite-cycle: matches its own result
  (match (sum_or_product $d, GIConstant:$c, $x)), (apply (sum_or_product $d, $x, $c))>;
def bitwise : GIOneOf<[G_AND, G_OR]>;
def stays_right : Rule<
  (match (bitwise $d, GIConstant:$c, $x), (not GIConstant:$x)), (apply (bitwise $d, $x, $c))>;

// The test excludes splats, and so lets two vectors whose lanes differ change places.
def half_tested : Rule< // <- rewrite-cycle: G_BUILD_VECTOR
  (match (G_XOR $d, GIConstants:$c, $x), (not GISplat:$x)), (apply (G_XOR $d, $x, $c))>;

def bound_goes_right : Rule< // <- rewrite-cycle: that is if the pass builds without CSE
  (match (G_ICMP $d, $p, GISplat:$c, $x)), (apply (G_ICMP $d, (GISwapped $p), $x, $c))>, GIReusing;
def float_stays_right : Rule<
  (match (G_FCMP $d, $p, GIFloatConstant:$c, $x), (not GIFloatConstant:$x)),
  (apply (G_FCMP $d, (GISwapped $p), $x, $c))>;

def extreme : GIOneOf<[G_SMIN, G_SMAX]>;
def opposite : GIInStep<extreme, [G_SMAX, G_SMIN]>;
def flips : Rule< // <- rewrite-cycle: 'flips' turns G_SMIN into G_SMAX
  (match (extreme $d, $x, $x)), (apply (opposite $d, $x, $x))>;

def by_sign : Rule< // <- rewrite-cycle: that is if (GISExtIsCheaper s16, s32) holds
  (match (G_ZEXT $d, $x), (GISExtIsCheaper $x, $d)), (apply (G_SEXT $d, $x))>;
def by_zero : Rule<(match (G_SEXT $d, $x)), (apply (GIResize<G_ZEXT> $d, $x))>;

def if_legal : Rule<(match (G_UMIN $d, $x, $x), (GIIsLegal G_UMAX, $d)), (apply (G_UMAX $d, $x, $x))>;
def if_not : Rule<
  (match (G_UMAX $d, $x, $x), (not (GIIsLegal G_UMAX, $d))), (apply (G_UMIN $d, $x, $x))>;

def drops_second : Rule< // <- rewrite-cycle: shufflemask(0, 1)
  (match (G_SHUFFLE_VECTOR $d, $a, $b, $mask), (GISlt $mask, (GILanesOf $a))),
  (apply (G_SHUFFLE_VECTOR $d, $a, (G_IMPLICIT_DEF), $mask))>;

def freezes_lanes : Rule< // <- rewrite-cycle: G_FREEZE and G_FREEZE and G_CONCAT_VECTORS
  (match (G_CONCAT_VECTORS $d, GIVariadic<2>:$xs)),
  (apply (GIEach (G_FREEZE $frozen, $xs)), (G_CONCAT_VECTORS $d, $frozen))>;
def freezes_once : Rule<
  (match (G_MERGE_VALUES $d, GIVariadic<2>:$xs), (not (GIEach (G_FREEZE $x):$xs))),
  (apply (GIEach (G_FREEZE $frozen, $xs)), (G_MERGE_VALUES $d, $frozen))>;

def C : GICombiner<"CImpl", [
  goes_right, stays_right, half_tested, bound_goes_right, float_stays_right, flips, by_sign, by_zero,
  if_legal, if_not, drops_second, freezes_lanes, freezes_once]>;
