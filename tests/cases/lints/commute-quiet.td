// Commutative opcodes whose other operand orders need no rule.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

def symmetric : Rule<(match (G_ADD $d, (G_ABS $x), (G_ABS $y))), (apply (COPY $d, $x))>;
def constant_right : Rule<(match (G_MUL $d, $x, 1)), (apply (COPY $d, $x))>;
def mixin : Rule<(match (G_AND $d, (G_ABS $x), $y)), (apply (COPY $d, $y))>, GICommutative;
def one_order : Rule<(match (G_OR $d, (G_ABS $x), $x)), (apply (COPY $d, $x))>;
def other_order : Rule<(match (G_OR $d, $x, (G_ABS $x))), (apply (COPY $d, $x))>;
def reads_itself : Rule<(match (G_XOR $d, (G_ABS $x), $y):$mi), (apply [{ fold(*${mi}); }])>;
// Matching both orders, this would never stop.
// gicomb: ignore[rewrite-cycle]
def canonical : Rule<(match (G_UMIN $d, 0:$zero, $x)), (apply (G_UMIN $d, $x, $zero))>;
def C : GICombiner<"CImpl", [
  symmetric, constant_right, mixin, one_order, other_order, reads_itself, canonical]>;
