// Bitwise logic, and bit counts.

// (a | b) & a  ->  a
def and_absorbs_or : LibraryRule<
  (match (G_AND $out, (G_OR $a, $b), $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (a & b) | a  ->  a
def or_absorbs_and : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// ~a & a  ->  0
def and_with_complement : LibraryRule<
  (match (G_AND $out, (G_XOR $a, -1), $a)),
  (apply (G_CONSTANT $out, 0))>, GICommutative;

// ~a | a  ->  -1
def or_with_complement : LibraryRule<
  (match (G_OR $out, (G_XOR $a, -1), $a)),
  (apply (G_CONSTANT $out, -1))>, GICommutative;

// (a ^ b) ^ b  ->  a
def xor_undone : LibraryRule<
  (match (G_XOR $out, (G_XOR $a, $b), $b)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// ~a & ~b  ->  ~(a | b)
def and_of_complements : LibraryRule<
  (match (G_AND $out, (G_XOR $a, -1):$not_a, (G_XOR $b, -1):$not_b),
         (GIHasOneUse $not_a), (GIHasOneUse $not_b)),
  (apply (G_XOR $out, (G_OR $a, $b), -1))>;

// ~a | ~b  ->  ~(a & b)
def or_of_complements : LibraryRule<
  (match (G_OR $out, (G_XOR $a, -1):$not_a, (G_XOR $b, -1):$not_b),
         (GIHasOneUse $not_a), (GIHasOneUse $not_b)),
  (apply (G_XOR $out, (G_AND $a, $b), -1))>;

// (a | b) ^ (a & b)  ->  a ^ b
def or_xor_and : LibraryRule<
  (match (G_XOR $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (a | b) ^ (a ^ b)  ->  a & b
def or_xor_xor : LibraryRule<
  (match (G_XOR $out, (G_OR $a, $b), (G_XOR $a, $b))),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (a & b) | (a ^ b)  ->  a | b
def and_or_xor : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), (G_XOR $a, $b))),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// (a | b) & ~(a & b)  ->  a ^ b
def either_but_not_both : LibraryRule<
  (match (G_AND $out, (G_OR $a, $b), (G_XOR (G_AND $a, $b), -1))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (~a | b) & a  ->  a & b
def and_drops_complement : LibraryRule<
  (match (G_AND $out, (G_OR (G_XOR $a, -1), $b), $a)),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (~a & b) | a  ->  a | b
def or_drops_complement : LibraryRule<
  (match (G_OR $out, (G_AND (G_XOR $a, -1), $b), $a)),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// (a & b) | (a & ~b)  ->  a
def both_halves : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), (G_AND $a, (G_XOR $b, -1)))),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (x + c) & m  ->  x & m, if m is a mask of low bits that c does not have
def masked_carry_free_add : LibraryRule<
  (match (G_AND $out, (G_ADD $x, GIConstant:$c), GIConstant:$m),
         (GIIsLowMask $m), (GIEq (GIAnd $c, $m), 0)),
  (apply (G_AND $out, $x, $m))>;

// bswap(bswap(x))  ->  x, and so for bitreverse
def reordered_twice : GICombinePatFrag<(outs root:$r), (ins $x),
  !foreach(op, [G_BSWAP, G_BITREVERSE], (pattern (op $r, (op $x))))>;
def order_restored : LibraryRule<
  (match (reordered_twice $out, $x)),
  (apply (GIReplaceReg $out, $x))>;

// ctpop(bswap(x))  ->  ctpop(x), and so for bitreverse
def reordered_bits : GICombinePatFrag<(outs root:$r), (ins $x),
  !foreach(op, [G_BSWAP, G_BITREVERSE], (pattern (op $r, $x)))>;
def ctpop_ignores_order : LibraryRule<
  (match (G_CTPOP $out, (reordered_bits $x))),
  (apply (G_CTPOP $out, $x))>;

// cttz(bitreverse(x))  ->  ctlz(x)
def cttz_of_reversed : LibraryRule<
  (match (G_CTTZ $out, (G_BITREVERSE $x))),
  (apply (G_CTLZ $out, $x))>;

def library_bitwise : GICombineGroup<[
  and_absorbs_or, or_absorbs_and, and_with_complement, or_with_complement, xor_undone,
  and_of_complements, or_of_complements, or_xor_and, or_xor_xor, and_or_xor, either_but_not_both,
  and_drops_complement, or_drops_complement, both_halves, masked_carry_free_add, order_restored,
  ctpop_ignores_order, cttz_of_reversed]>;
