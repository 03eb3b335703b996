// How far a suppression comment reaches.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[GC502]
def same_line : Rule<(match (G_ADD $d, $x, $x), [{ ok(); }]),
  (apply [{ go($x); // gicomb: ignore[dollar-without-braces]
            go($d); }])>; // <- dollar-without-braces

// gicomb: ignore[dollar-without-braces, rewrite-cycle]
// A comment may stand between.
def whole_def : Rule<(match (G_SUB $d, $x, $x)),
  (apply [{ go($x); }])>;

def next_line : Rule<(match (G_MUL $d, $x, $x)),
  // gicomb: ignore[GC5]
  (apply [{ go($x);
            go($d); }])>; // <- dollar-without-braces

// gicomb: ignore[unknown-operand] <- bad-suppression: cannot be ignored
def error : Rule<(match (G_OR $d, $x, $x)), (apply (COPY $d, $y))>; // <- unknown-operand
// gicomb: ignore <- bad-suppression: names no code
