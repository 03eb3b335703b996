// Ways in which one rule covers another.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute]

// An opcode gives its operands one type.
def typed_result : Rule<(match (G_UDIV i32:$d, $x, $y)), (apply (COPY $d, $x))>;
def typed_input : Rule< // <- shadowed-rule: 'typed_result'
  (match (G_UDIV $d, $x, i32:$y)), (apply (COPY $d, $y))>;

def same_condition : Rule<
  (match (G_SDIV $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)), (apply (COPY $d, $x))>;
def more_conditions : Rule< // <- shadowed-rule: 'same_condition'
  (match (G_SDIV $d, $x, GIConstant:$k), (GIUlt $k, 9), (GIIsPowerOf2 $k)), (apply (COPY $d, $x))>;

def one_flag : Rule<(match (G_LSHR $d, $x, $y, (MIFlags IsExact))), (apply (COPY $d, $x))>;
def two_flags : Rule< // <- shadowed-rule: 'one_flag'
  (match (G_LSHR $d, $x, $y, (MIFlags IsExact, NoUWrap))), (apply (COPY $d, $x))>;

// 255 and -1 are one i8.
def minus_one : Rule<(match (G_UREM i8:$d, $x, -1)), (apply (COPY $d, $x))>;
def all_ones : Rule< // <- shadowed-rule: 'minus_one'
  (match (G_UREM i8:$d, $x, 255)), (apply (COPY $d, $x))>;

def min_or_max : GICombinePatFrag<(outs root:$r), (ins $v),
  [(pattern (G_SMIN $r, $v, $v)), (pattern (G_SMAX $r, $v, $v))]>;
def only_max : Rule<(match (G_SMAX $d, $x, $x)), (apply (COPY $d, $x))>;
def either : Rule< // <- shadowed-rule: the alternative min_or_max[1] of 'either'
  (match (min_or_max $d, $x)), (apply (COPY $d, $x))>;

def twice : GICombinePatFrag<(outs root:$r), (ins $v),
  [(pattern (G_CTPOP $r, $v)), (pattern (G_CTPOP $r, $v))]>;
def repeats : Rule< // <- shadowed-rule: its alternative twice[0] always fires first
  (match (twice $d, $x)), (apply (G_CONSTANT $d, 0))>;

def both_orders : Rule<(match (G_UMIN $d, (G_ABS $x), $y)), (apply (COPY $d, $y))>, GICommutative;
def one_order : Rule< // <- shadowed-rule: G_UMIN commuted
  (match (G_UMIN $d, $y, (G_ABS $x))), (apply (COPY $d, $y))>;

def C : GICombiner<"Impl", [
  typed_result, typed_input, same_condition, more_conditions, one_flag, two_flags,
  minus_one, all_ones, only_max, either, repeats, both_orders, one_order]>;
