// Sums, products, and minima and maxima.

// (a | b) - (a & b)  ->  a ^ b
def or_less_and : LibraryRule<
  (match (G_SUB $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (a | b) - (a ^ b)  ->  a & b
def or_less_xor : LibraryRule<
  (match (G_SUB $out, (G_OR $a, $b), (G_XOR $a, $b))),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (a | b) + (a & b)  ->  a + b
def or_plus_and : LibraryRule<
  (match (G_ADD $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_ADD $out, $a, $b))>, GICommutative;

// (a ^ b) + (a & b)  ->  a | b
def xor_plus_and : LibraryRule<
  (match (G_ADD $out, (G_XOR $a, $b), (G_AND $a, $b))),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// ~x + c  ->  (c - 1) - x
def complement_plus_constant : LibraryRule<
  (match (G_ADD $out, (G_XOR $x, -1), GIConstant:$c)),
  (apply (G_SUB $out, (GISub $c, 1), $x))>;

// ~(x + c)  ->  ~c - x
def complement_of_sum : LibraryRule<
  (match (G_XOR $out, (G_ADD $x, GIConstant:$c), -1)),
  (apply (G_SUB $out, (GINot $c), $x))>;

// ~a - ~b  ->  b - a
def difference_of_complements : LibraryRule<
  (match (G_SUB $out, (G_XOR $a, -1), (G_XOR $b, -1))),
  (apply (G_SUB $out, $b, $a))>;

// 0 - (a - b)  ->  b - a
def negated_difference : LibraryRule<
  (match (G_SUB $out, 0, (G_SUB $a, $b))),
  (apply (G_SUB $out, $b, $a))>;

// -a * -b  ->  a * b
def product_of_negations : LibraryRule<
  (match (G_MUL $out, (G_SUB 0, $a), (G_SUB 0, $b))),
  (apply (G_MUL $out, $a, $b))>;

// x * c + x  ->  x * (c + 1)
def multiple_plus_one : LibraryRule<
  (match (G_ADD $out, (G_MUL $x, GIConstant:$c):$product, $x), (GIHasOneUse $product)),
  (apply (G_MUL $out, $x, (GIAdd $c, 1)))>, GICommutative;

// (a * b) / b  ->  a, if the product does not wrap
def exact_product_divided : LibraryRule<
  (match (G_UDIV $out, (G_MUL $a, $b, (MIFlags NoUWrap)), $b)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (a % b) % b  ->  a % b
def remainder_twice : LibraryRule<
  (match (G_UREM $out, (G_UREM $a, $b):$once, $b)),
  (apply (GIReplaceReg $out, $once))>;

// abs(-x)  ->  abs(x)
def abs_of_negation : LibraryRule<
  (match (G_ABS $out, (G_SUB 0, $x))),
  (apply (G_ABS $out, $x))>;

// abs(x)  ->  x, if x is known not to be negative
def abs_of_non_negative : LibraryRule<
  (match (G_ABS $out, $x), (GINonNegative $x)),
  (apply (GIReplaceReg $out, $x))>;

// smax(x, 0)  ->  x, if x is known not to be negative
def smax_of_non_negative : LibraryRule<
  (match (G_SMAX $out, $x, 0), (GINonNegative $x)),
  (apply (GIReplaceReg $out, $x))>;

// umin(x, m)  ->  x, if m is a mask of low bits and x is known to have no others
def umin_out_of_reach : LibraryRule<
  (match (G_UMIN $out, $x, GIConstant:$m), (GIIsLowMask $m), (GIMaskIsZero $x, (GINot $m))),
  (apply (GIReplaceReg $out, $x))>;

// umax(a, b) - b  ->  usubsat(a, b)
def umax_less_operand : LibraryRule<
  (match (G_SUB $out, (G_UMAX $a, $b):$max, $b), (GIHasOneUse $max)),
  (apply (G_USUBSAT $out, $a, $b))>, GICommutative;

// min(max(a, b), a)  ->  a, and the other way round
def absorbed_extreme : GICombinePatFrag<(outs root:$r), (ins $a),
  [(pattern (G_UMIN $r, (G_UMAX $a, $b), $a)), (pattern (G_UMAX $r, (G_UMIN $a, $b), $a)),
   (pattern (G_SMIN $r, (G_SMAX $a, $b), $a)), (pattern (G_SMAX $r, (G_SMIN $a, $b), $a))]>;
def min_absorbs_max : LibraryRule<
  (match (absorbed_extreme $out, $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// int(p + offset) - int(p)  ->  offset
def offset_recovered : LibraryRule<
  (match (G_SUB $out, (G_PTRTOINT (G_PTR_ADD $p, $offset)), (G_PTRTOINT $p))),
  (apply (GIReplaceReg $out, $offset))>;

def library_arithmetic : GICombineGroup<[
  or_less_and, or_less_xor, or_plus_and, xor_plus_and, complement_plus_constant, complement_of_sum,
  difference_of_complements, negated_difference, product_of_negations, multiple_plus_one,
  exact_product_divided, remainder_twice, abs_of_negation, abs_of_non_negative,
  smax_of_non_negative, umin_out_of_reach, umax_less_operand, min_absorbs_max, offset_recovered]>;
