// Comparisons and selects. Each rule holds however wide a condition is, and whatever `true` is.

// (a ^ b) == 0  ->  a == b
def xor_is_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_XOR $a, $b), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $a, $b))>;

// (a ^ b) != 0  ->  a != b
def xor_is_not_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"ne">, (G_XOR $a, $b), 0)),
  (apply (G_ICMP $out, GIIntPred<"ne">, $a, $b))>;

// x + c1 == c2  ->  x == c2 - c1
def sum_is_constant : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_ADD $x, GIConstant:$c1):$sum, GIConstant:$c2),
         (GIHasOneUse $sum)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $x, (GISub $c2, $c1)))>;

// ctpop(x) == 0  ->  x == 0
def ctpop_is_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_CTPOP $x), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $x, 0))>;

// ~a < ~b  ->  a > b, unsigned
def complements_compared : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"ult">, (G_XOR $a, -1), (G_XOR $b, -1))),
  (apply (G_ICMP $out, GIIntPred<"ugt">, $a, $b))>;

// a < b | a == b  ->  a <= b, signed
def less_or_equal : LibraryRule<
  (match (G_OR $out, (G_ICMP GIIntPred<"slt">, $a, $b), (G_ICMP GIIntPred<"eq">, $a, $b))),
  (apply (G_ICMP $out, GIIntPred<"sle">, $a, $b))>, GICommutative;

// a < 0 | b < 0  ->  (a | b) < 0
def either_negative : LibraryRule<
  (match (G_OR $out, (G_ICMP GIIntPred<"slt">, GIScalar:$a, 0):$first,
                     (G_ICMP GIIntPred<"slt">, GITypeOf<"$a">:$b, 0):$second),
         (GIHasOneUse $first), (GIHasOneUse $second)),
  (apply (G_ICMP $out, GIIntPred<"slt">, (G_OR $a, $b), 0))>;

// a == b ? a : b  ->  b. Equal pointers may point into different objects, so not for them.
def select_of_equals : LibraryRule<
  (match (G_SELECT $out, (G_ICMP GIIntPred<"eq">, GIScalar:$a, $b), $a, $b)),
  (apply (GIReplaceReg $out, $b))>;

// c ? (c ? a : b) : d  ->  c ? a : d
def select_in_select : LibraryRule<
  (match (G_SELECT $out, $c, (G_SELECT $c, $a, $b), $d)),
  (apply (G_SELECT $out, $c, $a, $d))>;

// !c ? a : b  ->  c ? b : a
def select_on_complement : LibraryRule<
  (match (G_SELECT $out, (G_XOR i1:$c, -1), $a, $b)),
  (apply (G_SELECT $out, $c, $b, $a))>;

// x < 0 ? -x : x  ->  abs(x)
def select_is_abs : LibraryRule<
  (match (G_SELECT $out, (G_ICMP GIIntPred<"slt">, $x, 0):$is_negative, (G_SUB 0, $x):$minus, $x),
         (GIHasOneUse $is_negative), (GIHasOneUse $minus)),
  (apply (G_ABS $out, $x))>;

def library_comparisons : GICombineGroup<[
  xor_is_zero, xor_is_not_zero, sum_is_constant, ctpop_is_zero, complements_compared, less_or_equal,
  either_negative, select_of_equals, select_in_select, select_on_complement, select_is_abs]>;
