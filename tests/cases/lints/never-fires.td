// Matches that contradict themselves, and some that only seem to.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

class Fold<dag match_> : Rule<match_, (apply [{ fold(${d}); }])>;

def two_values : Fold<(match (G_SUB $d, 0:$x, 1:$x))>; // <- never-fires: both of these values
def one_bit : Fold<(match (G_SUB $d, 1:$x, -1:$x))>;
def skipped : Fold<(match (G_ASSERT_ZEXT $t, $x, 8), (G_ABS $d, $t))>; // <- never-fires: sought past
def opposed : Fold<
  (match (G_SHL $d, GIConstant:$a, GIConstant:$b), (GIUlt $a, $b), (GIUle $b, $a))>; // <- never-fires
def signs_differ : Fold<
  (match (G_SHL $d, GIConstant:$a, GIConstant:$b), (GIUlt $a, $b), (GISlt $b, $a))>;
def one_part : Fold<(match (G_CONCAT_VECTORS $d, $v))>; // <- variadic-count
def packed : Fold<(match (G_CONCAT_VECTORS $d, GIVariadic<1, 2>:$v))>;
