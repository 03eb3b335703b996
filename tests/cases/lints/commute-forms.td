// Operand orders that rules with sets and tests miss, and some that they do not.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>, GIListed;

def bitwise : GIOneOf<[G_AND, G_OR]>;
def absorbs : Rule< // <- uncovered-commute: 1 other operand order
  (match (bitwise $d, (G_ABS $x), $x)), (apply (COPY $d, $x))>;

def by_a_test : Rule< // <- uncovered-commute
  (match (G_SMIN $d, $x, $y), (GIAnyOf (G_ABS $y):$x, (G_BSWAP $y):$x)), (apply (COPY $d, $y))>;
def by_both_tests : Rule<
  (match (G_SMAX $d, $x, $y), (GIAnyOf (G_ABS $y):$x, (G_ABS $x):$y)), (apply (COPY $d, $y))>;

def symmetric_sum : Rule<
  (match (G_ADD $d, (G_VSCALE $a), (G_VSCALE $b)), (GINe (GIAdd $a, $b), 0)),
  (apply (G_VSCALE $d, (GIAdd $a, $b)))>;
def symmetric_hook : Rule<
  (match (G_UMIN $d, $x, $y), (GIIsLegal G_UMAX, $x)), (apply (G_IMPLICIT_DEF $d))>;

// With both orders, this would exchange its operands for ever.
def goes_right : Rule<
  (match (G_UMAX $d, (G_ABS $a):$x, $y), (not (G_ABS $b):$y)), (apply (G_UMAX $d, $y, $x))>;
def float_goes_right : Rule<
  (match (G_FADD $d, GIFloatConstant:$c, $x), (not GIFloatConstant:$x)), (apply (G_FADD $d, $x, $c))>;
