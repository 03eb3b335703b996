// Tests that can never hold, in whole or in part, and some that only seem so.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>, GIListed;

def and_not : Rule<
  (match (G_SUB $d, $x, GISplat:$c),
         (not GIConstants:$c)), // <- never-fires: nothing that the rest of it matches
  (apply (COPY $d, $x))>;
def constant_but_no_splat : Rule<
  (match (G_SUB $d, $x, GIConstants:$c), (not GISplat:$c)), (apply (COPY $d, $x))>;

def no_case_left : Rule<
  (match (G_SUB $d, $x, GISplat:$c), (GIUgt $c, 8),
         (GIAnyOf (GIUlt $c, 2), (GIEq $c, 3))), // <- never-fires
  (apply (COPY $d, $x))>;
def one_case_left : Rule<
  (match (G_SUB $d, $x, GIConstants:$c), (GIUgt $c, 8),
         (GIAnyOf (GIUlt $c, 2), // <- impossible-case: this case can never hold
                  (GIEq $c, 9))),
  (apply (COPY $d, $x))>;

def other_opcode : Rule<
  (match (G_ABS $d, (GIOneOf<[G_ZEXT, G_SEXT]> $x):$wide),
         (GIAnyOf (G_TRUNC $y):$wide, (G_FREEZE $y):$wide)), // <- never-fires
  (apply (G_IMPLICIT_DEF $d))>;
def one_for_each_root : Rule<
  (match (GIOneOf<[G_LSHR, G_ASHR]> $d, $x, $n), (GIAnyOf (G_LSHR $a, $b):$d, (G_ASHR $a, 1):$d)),
  (apply (COPY $d, $x))>;

def excluded_anyway : Rule<
  (match (G_SUB $d, $x, (G_ABS $a):$y),
         (not GISplat:$y)), // <- impossible-case: what this excludes can never hold
  (apply (COPY $d, $x))>;

def hook_both_ways : Rule<
  (match (G_TRUNC $d, $x), (GITruncIsFree $x, $d),
         (not (GITruncIsFree $x, $d))), // <- never-fires
  (apply (G_IMPLICIT_DEF $d))>;
def flag_both_ways : Rule<
  (match (G_SUB $d, $x, $y, (MIFlags NoSWrap)),
         (not (MIFlags NoSWrap):$d)), // <- never-fires
  (apply (COPY $d, $x))>;

def no_such_lane : Rule<
  (match (G_SUB $d, $x, GIConstants:$c), (GIUgt $c, 4),
         (GIAny (GIEq $c, 2))), // <- never-fires
  (apply (COPY $d, $x))>;
def two_lanes : Rule<
  (match (G_SUB $d, $x, GIConstants:$c), (GIAny (GIEq $c, 0)), (GIAny (GIEq $c, 1))),
  (apply (COPY $d, $x))>;
