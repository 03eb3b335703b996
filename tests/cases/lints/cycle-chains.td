// Cycles that no rule's most general input shows.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute]

// Each of the three asks for something else.
def typed : Rule< // <- rewrite-cycle: typed -> three -> nested -> typed
  (match (G_SUB i16:$d, $x, $y)), (apply (G_XOR $d, $x, $y))>;
def three : Rule<(match (G_XOR $d, $x, 3)), (apply (G_OR $d, $x, 3))>;
def nested : Rule<(match (G_ABS $t, $x), (G_OR $d, $t, $y)), (apply (G_SUB $d, $t, $y))>;

// Only a constant that passes both conditions goes round.
def large : Rule< // <- rewrite-cycle: large -> power -> large
  (match (G_UDIV $d, $x, GIConstant:$c), (GIUgt $c, 63)), (apply (G_SDIV $d, $x, $c))>;
def power : Rule<
  (match (G_SDIV $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)), (apply (G_UDIV $d, $x, $c))>;

// A special case takes the usual type out of the cycle.
def word : Rule<(match (G_UREM i32:$d, $x, $y)), (apply (COPY $d, $x))>;
def unsigned : Rule< // <- rewrite-cycle: (s64)
  (match (G_UREM $d, $x, $y)), (apply (G_SREM $d, $x, $y))>;
def signed : Rule<(match (G_SREM $d, $x, $y)), (apply (G_UREM $d, $x, $y))>;

// No constant passes both of these.
def low : Rule<(match (G_SHL $d, $x, GIConstant:$c), (GIUlt $c, 8)), (apply (G_LSHR $d, $x, $c))>;
def high : Rule<(match (G_LSHR $d, $x, GIConstant:$c), (GIUge $c, 8)), (apply (G_SHL $d, $x, $c))>;

def C : GICombiner<"CImpl", [typed, three, nested, large, power, word, unsigned, signed, low, high]>;
