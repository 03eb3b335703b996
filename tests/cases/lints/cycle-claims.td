// Rules that never stop. Each combiner is a case of its own.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute, rule-order]

def grows : Rule< // <- rewrite-cycle: matches its own result
  (match (G_ABS $d, $x)), (apply (G_FREEZE $d, (G_ABS $x)))>;
def Grows : GICombiner<"Impl", [grows]>;

def a : Rule< // <- rewrite-cycle: a -> b -> c -> a
  (match (G_SMIN $d, $x, $y)), (apply (G_SMAX $d, $x, $y))>;
def b : Rule<(match (G_SMAX $d, $x, $y)), (apply (G_UMIN $d, $x, $y))>;
def c : Rule<(match (G_UMIN $d, $x, $y)), (apply (G_SMIN $d, $x, $y))>;
def leads_in : Rule<(match (G_UMAX $d, $x, $y)), (apply (G_SMAX $d, $x, $y))>;
def Three : GICombiner<"Impl", [leads_in, a, b, c]>;

def expands : Rule< // <- rewrite-cycle: expands -> shrinks -> expands
  (match (G_ADD $d, $x, $y)), (apply (G_SUB $d, $x, (G_SUB 0, $y)))>;
def shrinks : Rule<(match (G_SUB $d, $x, (G_SUB 0, $y))), (apply (G_ADD $d, $x, $y))>;
def Pulses : GICombiner<"Impl", [expands, shrinks]>;

def to_shift : Rule< // <- rewrite-cycle: to_shift -> to_product
  (match (G_MUL $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)),
  (apply (G_SHL $d, $x, (GITypeOf<"$d"> (GILog2 $c))))>;
def to_product : Rule<(match (G_SHL $d, $x, GIConstant:$n)), (apply (G_MUL $d, $x, (GIShl 1, $n)))>;
def Computes : GICombiner<"Impl", [to_shift, to_product]>;

// Only an input with both nested instructions goes round.
def left : Rule< // <- rewrite-cycle: left -> right
  (match (G_ABS $t, $x), (G_AND $d, $t, $y)), (apply (G_OR $d, $t, $y))>;
def right : Rule<(match (G_FREEZE $t, $y), (G_OR $d, $x, $t)), (apply (G_AND $d, $x, $t))>;
def Narrow : GICombiner<"Impl", [left, right]>;

def to_zext : Rule< // <- rewrite-cycle: to_zext -> to_sext
  (match (G_SEXT $d, $x), (GINonNegative $x)), (apply (G_ZEXT $d, $x))>;
def to_sext : Rule<(match (G_ZEXT $d, $x), (GINonNegative $x)), (apply (G_SEXT $d, $x))>;
def Known : GICombiner<"Impl", [to_zext, to_sext]>;

def counts_up : Rule< // <- rewrite-cycle
  (match (G_XOR $d, $x, GIConstant:$c)), (apply (G_XOR $d, $x, (GIAdd $c, 1)))>;
def Counts : GICombiner<"Impl", [counts_up]>;

def might_help : Rule<(match (G_UDIV $d, $x, $y), [{ return ok(); }]), (apply (COPY $d, $x))>;
def swaps : Rule< // <- rewrite-cycle: lets one of these fire first: 'might_help'
  (match (G_UDIV $d, $x, $y)), (apply (G_UDIV $d, $y, $x))>;
def Guarded : GICombiner<"Impl", [might_help, swaps]>;

def lanes : Rule< // <- rewrite-cycle
  (match (G_BUILD_VECTOR $d, $x, GIVariadic<>:$rest)), (apply (G_BUILD_VECTOR $d, $x, $rest))>;
def Packs : GICombiner<"Impl", [lanes]>;

// The count is taken at the width of its operand, 64 bits, and not at that of the result.
def to_count : Rule< // <- rewrite-cycle: to_count -> from_count
  (match (G_ROTL i32:$d, $x, (i64 1):$c)), (apply (G_ADD $d, $x, (GICtlz $c)))>;
def from_count : Rule<(match (G_ADD $d, $x, 63)), (apply (G_ROTL $d, $x, (i64 1)))>;
def Widths : GICombiner<"Impl", [to_count, from_count]>;
