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
def too_few : Fold<(match (G_BUILD_VECTOR v4i32:$d, $a, $b))>; // <- variadic-count: exactly 4
def too_many : Fold<(match (G_BUILD_VECTOR v2i32:$d, GIVariadic<3>:$v))>; // <- variadic-count
def enough : Fold<(match (G_BUILD_VECTOR v4i32:$d, $a, GIVariadic<2>:$v))>;
def half_a_pair : Fold<(match (G_PHI $d, $a, $block, $b))>; // <- variadic-count: pairs
def one_pair : Fold<(match (G_PHI $d, $a, $block))>;
