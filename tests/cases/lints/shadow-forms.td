// Rules that are shadowed through sets, tests, lanes and packs, and some that are not.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>, GIListed;

// gicomb: ignore-file[uncovered-commute]

def widening : GIOneOf<[G_ZEXT, G_SEXT]>;
def any_widening : Rule<(match (G_ABS $d, (widening $x))), (apply (G_IMPLICIT_DEF $d))>;
def one_widening : Rule< // <- shadowed-rule: 'any_widening' always fires first
  (match (G_ABS $d, (G_ZEXT $x))), (apply (G_IMPLICIT_DEF $d))>;
def more_widenings : Rule<
  (match (G_ABS $d, (GIOneOf<[G_ZEXT, G_ANYEXT]> $x))), (apply (G_IMPLICIT_DEF $d))>;

def after_zext : Rule<(match (G_BSWAP $d, (G_ZEXT $x))), (apply (G_IMPLICIT_DEF $d))>;
def after_sext : Rule<(match (G_BSWAP $d, (G_SEXT $x))), (apply (G_IMPLICIT_DEF $d))>;
def after_either : Rule< // <- shadowed-rule: 'after_zext' or 'after_sext' always
  (match (G_BSWAP $d, (widening $x))), (apply (G_IMPLICIT_DEF $d))>;
def after_a_case : Rule< // <- shadowed-rule: 'after_sext' or 'after_zext' always
  (match (G_BSWAP $d, $x), (GIAnyOf (G_SEXT $a):$x, (G_ZEXT $a):$x)), (apply (G_IMPLICIT_DEF $d))>;
def after_a_new_case : Rule<
  (match (G_BSWAP $d, $x), (GIAnyOf (G_SEXT $a):$x, (G_ABS $a):$x)), (apply (G_IMPLICIT_DEF $d))>;

def only_min : Rule<(match (G_SMIN $d, $x, $x)), (apply (COPY $d, $x))>;
def min_or_max : Rule< // <- shadowed-rule: on G_SMIN, 'min_or_max' is shadowed
  (match (GIOneOf<[G_SMIN, G_SMAX]> $d, $x, $x)), (apply (COPY $d, $x))>;

def ordered : Rule<
  (match (G_ICMP $d, GIIntPred<"ult|ule|slt">, $x, $x)), (apply (G_IMPLICIT_DEF $d))>;
def fewer_predicates : Rule< // <- shadowed-rule: 'ordered'
  (match (G_ICMP $d, GIIntPred<"ult|slt">, $x, $x)), (apply (G_IMPLICIT_DEF $d))>;
def other_predicates : Rule<
  (match (G_ICMP $d, GIIntPred<"ult|eq">, $x, $x)), (apply (G_IMPLICIT_DEF $d))>;

def unless_constant : Rule<(match (G_UDIV $d, $x, $y), (not GISplat:$y)), (apply (COPY $d, $x))>;
def by_a_sum : Rule< // <- shadowed-rule: 'unless_constant'
  (match (G_UDIV $d, $x, (G_ADD $a, $b))), (apply (COPY $d, $x))>;
// The search for a constant looks through an extension.
def by_an_extension : Rule<(match (G_UDIV $d, $x, (G_ZEXT $a))), (apply (COPY $d, $x))>;

def small_lanes : Rule<(match (G_SDIV $d, $x, GIConstants:$c), (GIUlt $c, 8)), (apply (COPY $d, $x))>;
def smaller_splat : Rule< // <- shadowed-rule: 'small_lanes'
  (match (G_SDIV $d, $x, GISplat:$c), (GIUlt $c, 8), (GINe $c, 1)), (apply (COPY $d, $x))>;
def one_small_lane : Rule<
  (match (G_SDIV $d, $x, GIConstants:$c), (GIAny (GIUlt $c, 8))), (apply (COPY $d, $x))>;
def any_splat : Rule<(match (G_UREM $d, $x, GISplat:$c)), (apply (COPY $d, $x))>;
def any_lanes : Rule<(match (G_UREM $d, $x, GIConstants:$c)), (apply (COPY $d, $x))>;

// A target that says no to one question says no to the same one again.
def if_free : Rule<(match (G_TRUNC $d, $x), (GITruncIsFree $x, $d)), (apply (G_IMPLICIT_DEF $d))>;
def if_free_too : Rule< // <- shadowed-rule: 'if_free'
  (match (G_TRUNC i8:$d, $x), (GITruncIsFree $x, $d)), (apply (G_IMPLICIT_DEF $d))>;
def whatever_it_costs : Rule<(match (G_TRUNC $d, $x)), (apply (G_IMPLICIT_DEF $d))>;

// A fold refuses a division by 0.
def folded : Rule<(match (G_SREM $d, GISplat:$a, GISplat:$b)), (apply (GIFold (G_SREM $d, $a, $b)))>;
def not_folded : Rule<(match (G_SREM $d, GISplat:$a, GISplat:$b)), (apply (G_IMPLICIT_DEF $d))>;

def all_undefined : Rule<
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEach (G_IMPLICIT_DEF):$xs)),
  (apply (G_IMPLICIT_DEF $d))>;
def one_undefined : Rule<
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIAny (G_IMPLICIT_DEF):$xs)),
  (apply (G_IMPLICIT_DEF $d))>;
def all_undefined_again : Rule< // <- shadowed-rule: 'all_undefined'
  (match (G_BUILD_VECTOR $d, GIVariadic<3>:$xs), (GIEach (G_IMPLICIT_DEF):$xs)),
  (apply (G_IMPLICIT_DEF $d))>;

def C : GICombiner<"CImpl", [
  any_widening, one_widening, more_widenings, after_zext, after_sext, after_either, after_a_case,
  after_a_new_case, only_min, min_or_max, ordered, fewer_predicates, other_predicates,
  unless_constant, by_a_sum, by_an_extension, small_lanes, smaller_splat, one_small_lane, any_splat,
  any_lanes, if_free, if_free_too, whatever_it_costs, folded, not_folded, all_undefined,
  one_undefined, all_undefined_again]>;
