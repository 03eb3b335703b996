// In each pair, a copy or a hint can get an input past the first rule and on to the second.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;
class Drop<dag match_> : Rule<match_, (apply (G_IMPLICIT_DEF $d))>;

// gicomb: ignore-file[rule-order, uncovered-commute]

// A def is sought past a hint, and a scalar constant is not.
def literal : Drop<(match (G_MUL i32:$d, $x, 2))>;
def hinted_constant : Drop<(match (G_CONSTANT $k, 2), (G_MUL i32:$d, $x, $k))>;

def any_constant : Drop<(match (G_ADD $d, $x, GIConstant:$c))>;
def hinted_any_constant : Drop<(match (G_CONSTANT $k, $bits), (G_ADD $d, $x, $k))>;

// A repeated name is compared past hints too.
def right_literal : Drop<(match (G_SUB $d, $x, 2))>;
def hinted_repeat : Drop<(match (G_SUB $d, 2:$k, $k))>;

def right_float : Drop<(match (G_FADD $d, $x, GIFloat<"2.0">))>;
def hinted_float : Drop<(match (G_FADD $d, GIFloat<"2.0">:$k, $k))>;

// A hint adds known bits.
def right_bits : Drop<(match (G_AND $d, $x, $y), (GINonNegative $y))>;
def hinted_bits : Drop<(match (G_AND $d, $x, $x), (GINonNegative $x))>;

// Uses are counted at each copy on the way.
def right_use : Drop<(match (G_OR $d, $x, $y), (GIHasOneUse $y))>;
def copied_use : Drop<(match (G_UNMERGE_VALUES $a, $b, $x), (G_OR $d, $a, $b), (GIHasOneUse $b))>;

// Nothing gets past a check that both rules make at the same operand.
def left_literal : Drop<(match (G_UDIV $d, 2:$k, $k))>;
def same_place : Drop<(match (G_UDIV $d, 2:$c, $c))>; // <- shadowed-rule

def C : GICombiner<"CImpl", [
  literal, hinted_constant, any_constant, hinted_any_constant, right_literal, hinted_repeat,
  right_float, hinted_float, right_bits, hinted_bits, right_use, copied_use, left_literal,
  same_place]>;
