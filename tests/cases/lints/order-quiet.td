// The second of each pair is tried first, but no input matches both.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute]

class Code<dag match_> : Rule<match_, (apply [{ return fold(${d}); }])>;

def zero : Code<(match (G_ADD $d, $x, 0))>;
def one : Code<(match (G_ADD $d, (G_ABS $x), 1))>;

def wide : Code<(match (G_SUB i64:$d, $x, $y))>;
def narrow : Code<(match (G_SUB i32:$d, (G_ABS $x), $y))>;

def wraps : Code<(match (G_MUL $d, $x, $y, (MIFlags (not NoSWrap))))>;
def no_wrap : Code<(match (G_MUL $d, (G_ABS $x), $y, (MIFlags NoSWrap)))>;

def small : Code<(match (G_SHL $d, $x, GIConstant:$c), (GIUlt $c, 8))>;
def large : Code<(match (G_SHL $d, (G_ABS $x), GIConstant:$c), (GIUgt $c, 15))>;

// An instruction cannot be its own operand.
def same : Code<(match (G_AND $d, $x, $x))>;
def inside : Code<(match (G_AND $d, (G_ABS $x), $x))>;

def less : Code<(match (G_ICMP $d, GIIntPred<"ult">, $x, $y))>;
def equal : Code<(match (G_ICMP $d, GIIntPred<"eq">, (G_ABS $x), $y))>;

def scalar : Code<(match (G_FREEZE GIScalar:$d, $x))>;
def vector : Code<(match (G_FREEZE GIVector:$d, (G_BUILD_VECTOR $a, $b)))>;

def C : GICombiner<"CImpl", [zero, one, wide, narrow, wraps, no_wrap, small, large, same, inside,
                             less, equal, scalar, vector]>;
