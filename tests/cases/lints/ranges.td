// Comparisons of a constant with literals.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_> : GICombineRule<(defs root:$d), match_, (apply (COPY $d, $x))>;

def below_32 : Rule<(match (G_UDIV i32:$d, $x, GIConstant:$c), (GIUlt $c, 32))>;
def below_8 : Rule< // <- shadowed-rule: 'below_32'
  (match (G_UDIV i32:$d, $x, GIConstant:$c), (GIUlt $c, 8))>;
def mirrored : Rule< // <- shadowed-rule: 'below_32'
  (match (G_UDIV i32:$d, $x, GIConstant:$c), (GIUge 31, $c))>;
def below_33 : Rule<(match (G_UDIV i32:$d, $x, GIConstant:$c), (GIUlt $c, 33))>;
def negative_too : Rule<(match (G_UDIV i32:$d, $x, GIConstant:$c), (GISlt $c, 8))>;

// The first needs 6 bits, so the second has the narrower types to itself.
def any_32 : Rule<(match (G_SDIV $d, $x, GIConstant:$c), (GIUlt $c, 32))>;
def any_8 : Rule<(match (G_SDIV $d, $x, GIConstant:$c), (GIUlt $c, 8))>;

def apart : Rule<
  (match (G_SHL $d, $x, GIConstant:$c), (GIUlt $c, 4), (GIUgt $c, 8))>; // <- never-fires
def under_zero : Rule<(match (G_LSHR $d, $x, GIConstant:$c), (GIUlt $c, 0))>; // <- never-fires
def two_values : Rule<
  (match (G_ASHR $d, $x, GIConstant:$c), (GIEq $c, 4), (GIEq $c, 8))>; // <- never-fires
def too_narrow : Rule<(match (G_UREM i8:$d, $x, GIConstant:$c), (GIUlt $c, 256))>; // <- never-fires
def one_left : Rule<(match (G_SREM $d, $x, GIConstant:$c), (GIUgt $c, 6), (GIUlt $c, 8))>;
def sign_bit : Rule<(match (G_ROTL $d, $x, GIConstant:$c), (GIUgt $c, 8), (GISlt $c, 4))>;
def only_wide : Rule<(match (G_ROTR $d, $x, GIConstant:$c), (GIUgt (GIWidthOf $c), 500))>;

def C : GICombiner<"CImpl", [below_32, below_8, mirrored, below_33, negative_too, any_32, any_8,
  apart, under_zero, two_values, too_narrow, one_left, sign_bit, only_wide]>;
