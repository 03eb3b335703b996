// Comments and strings in C++ are not code.
include "gicomb/Prelude.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

def prose : Rule<(match (G_ABS $d, $x)), (apply [{
  log("copy $x to \"$d\"", R"a()" $x)a"); /* $x */ sym$x(); // don't use $d
}])>;
def after_prose : Rule<(match (G_ABS $d, $x)), (apply [{
  log("//", '"', 1'000, $x); // <- dollar-without-braces
}])>;

def in_comment : Rule<
  (match (G_ABS $d, $x), [{ ok(); /* return */ }]), (apply (COPY $d, $x))>; // <- missing-return
def in_name : Rule<
  (match (G_ABS $d, $x), [{ returns_one(${x}); }]), (apply (COPY $d, $x))>; // <- missing-return
def returns : Rule<(match (G_ABS $d, $x), [{ /* it's */ return(ok()); }]), (apply (COPY $d, $x))>;
