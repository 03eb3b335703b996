// The rules of the example pass: those of ../first.td, and one that calls C++ in the pass.

include "first.td"

// a * (2^n + 1)  ->  (a << n) + a
//
// The match leaves n in $shift for the apply.
def multiply_by_shift_and_add : GICombineRule<
  (defs root:$out, unsigned_matchinfo:$shift),
  (match (G_CONSTANT $factor, $value),
         (G_MUL $out, $a, $factor):$multiply,
         [{ return isPowerOfTwoPlusOne(${value}.getCImm()->getValue(), ${shift}); }]),
  (apply [{ buildShiftAndAdd(*${multiply}, ${a}.getReg(), ${shift}); }])>;

def ExampleCombiner : GICombiner<"ExampleCombinerImpl", [first_rules, multiply_by_shift_and_add]>;
