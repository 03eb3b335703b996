assert !eq(!add(1, 2, 3), 6), "add";
assert !eq(!add(0x7fffffffffffffff, 1), -9223372036854775808), "a sum wraps";
assert !eq(0xffffffffffffffff, -1), "a literal wraps";
assert !eq(!div(-7, 2), -3), "a quotient rounds to zero";
assert !eq(!srl(-1, 60), 15), "srl";
assert !eq(!sra(-16, 2), -4), "sra";
assert !eq(!shl(1, 63), -9223372036854775808), "shl";
assert !eq(!logtwo(1023), 9), "logtwo";
assert !eq(!xor(!or(1, 4), !and(7, 6), !mul(2, 4), !sub(+1, 1)), 11), "logic";
assert !and(!lt(1, 2), !le(2, 2), !gt("b", "a"), !ge(0b11, 3), !ne(true, false), !not(0)), "order";

class Word<bits<4> high, bit sign = 0> {
  bits<8> Bits;
  let Bits{7...4} = high;
  let Bits{3-1} = {sign, 0b10};
  let Bits{0} = !eq(Bits{7}, 1);
  bits<4> Reversed = high{0...3};
}
def 8bit : Word<0b1100, sign = 1>;
assert !eq(8bit.Bits, 0xcd), "bits set in parts";
assert !eq(8bit.Reversed, 3), "a range that counts up reverses";

// Bits that wait for an operand keep its name.
def encoded {
  bits<2> Register;
  bit Flag;
  field bits<4> Encoding = {Register, Flag, ?};
  bits<3> Negative = -2;
}
