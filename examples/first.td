// A first combiner. It needs no LLVM to compile:
//
//   gicomb compile examples/first.td -o First.inc
//   gicomb try examples/first.td examples/first.mir --llvm /usr/lib/llvm-22

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// (a | b) - (a & b)  ->  a ^ b
//
// The root is the result that the rule replaces. A name that is used twice is the same value.
// GICommutative, from Extensions.td, matches b | a and b & a as well.
def or_minus_and : GICombineRule<
  (defs root:$out),
  (match (G_OR $either, $a, $b),
         (G_AND $both, $a, $b),
         (G_SUB $out, $either, $both)),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// ~a + 1  ->  0 - a
//
// A literal matches a constant or a splat. GITypeOf gives the new constant the type of $a, so the
// rule serves every scalar and vector type.
def not_plus_one : GICombineRule<
  (defs root:$out),
  (match (G_XOR $inverted, $a, -1),
         (G_ADD $out, $inverted, 1)),
  (apply (G_SUB $out, (GITypeOf<"$a"> 0), $a))>;

// (a << 1) - a  ->  a, and (a + a) - a  ->  a
//
// A PatFrag is a choice among patterns. GIReplaceReg builds nothing: it redirects the root's uses.
def doubled : GICombinePatFrag<
  (outs root:$twice), (ins gi_mo:$a),
  [(pattern (G_SHL $twice, $a, 1)),
   (pattern (G_ADD $twice, $a, $a))]>;

def doubled_minus_self : GICombineRule<
  (defs root:$out),
  (match (doubled $twice, $a),
         (G_SUB $out, $twice, $a)),
  (apply (GIReplaceReg $out, $a))>;

// (a * b) / b  ->  a
//
// This is true only if the product did not wrap, which its flag promises.
def product_over_factor : GICombineRule<
  (defs root:$out),
  (match (G_MUL $product, $a, $b, (MIFlags NoUWrap)),
         (G_UDIV $out, $product, $b)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

def first_rules : GICombineGroup<[
  or_minus_and, not_plus_one, doubled_minus_self, product_over_factor]>;

def FirstCombiner : GICombiner<"FirstCombinerImpl", [first_rules]>;
