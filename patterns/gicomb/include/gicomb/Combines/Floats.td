// Floating-point arithmetic. None of these rules changes how a result is rounded.

//===- Constants ------------------------------------------------------------------------------===//

def float_unary_op : GIOneOf<[G_FNEG, G_FABS, G_FSQRT, G_FPTRUNC, G_FPEXT]>;
def float_binary_op : GIOneOf<[G_FADD, G_FSUB, G_FMUL, G_FDIV]>;
def multiply_add_op : GIOneOf<[G_FMA, G_FMAD]>;

// An operation on one constant is done now.
def float_of_one_constant : GicombRule<
  (match (float_unary_op GIScalar:$out, GIFloatConstant:$a)),
  (apply (GIFold (float_unary_op $out, $a)))>;

// An operation on two constants is done now.
def float_of_two_constants : GicombRule<
  (match (float_binary_op GIScalar:$out, GIFloatConstant:$a, GIFloatConstant:$b)),
  (apply (GIFold (float_binary_op $out, $a, $b)))>, GIListed;

// A multiply-add of constants is done now, with as many roundings as its opcode has.
def float_of_three_constants : GicombRule<
  (match (multiply_add_op GIScalar:$out, GIFloatConstant:$a, GIFloatConstant:$b,
                          GIFloatConstant:$c)),
  (apply (GIFold (multiply_add_op $out, $a, $b, $c)))>, GIListed;

// The integer 0 converts to +0.
def zero_as_float : GicombRule<
  (match (GIOneOf<[G_SITOFP, G_UITOFP]> $out, 0)),
  (apply (GIReplaceReg $out, GIFloat<"0.0">))>;

// These pass over a NaN.
def nan_passed_over : GicombRule<
  (match (GIOneOf<[G_FMINNUM, G_FMAXNUM]> GIScalar:$out, GINaN:$nan, $x)),
  (apply (GIReplaceReg $out, $x))>, GIListed, GICommutative;

// These pass it on.
def nan_passed_on : GicombRule<
  (match (GIOneOf<[G_FMINIMUM, G_FMAXIMUM]> GIScalar:$out, GINaN:$nan, $x)),
  (apply (GIReplaceReg $out, $nan))>, GIListed, GICommutative;

def symmetric_float_op : GIOneOf<[
  G_FADD, G_FMUL, G_FMINNUM, G_FMAXNUM, G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FMINIMUM, G_FMAXIMUM]>;

// A lone constant goes on the right, where other rules look for it.
def float_constant_goes_right : GicombRule<
  (match (symmetric_float_op $out, GIFloatConstant:$k, $x):$root, (not GIFloatConstant:$x)),
  (apply (symmetric_float_op $out, $x, $k, (MIFlags $root)))>, GIListed;

//===- Signs ----------------------------------------------------------------------------------===//

// x + -y is x - y.
def negation_added : GicombRule<
  (match (G_FADD $out, $x, (G_FNEG $y)):$root),
  (apply (G_FSUB $out, $x, $y, (MIFlags $root)))>, GIListed, GICommutative, GIOnlyIfLegal;

// x - -y is x + y.
def negation_subtracted : GicombRule<
  (match (G_FSUB $out, $x, (G_FNEG $y)):$root),
  (apply (G_FADD $out, $x, $y, (MIFlags $root)))>, GIListed, GIOnlyIfLegal;

def float_scaling_op : GIOneOf<[G_FMUL, G_FDIV]>;

// Two negations cancel in a product or a quotient.
def float_signs_cancel : GicombRule<
  (match (float_scaling_op $out, (G_FNEG $x), (G_FNEG $y)):$root),
  (apply (float_scaling_op $out, $x, $y, (MIFlags $root)))>, GIListed;

// They also cancel in the product of a multiply-add.
def factor_signs_cancel : GicombRule<
  (match (multiply_add_op $out, (G_FNEG $x), (G_FNEG $y), $z):$root),
  (apply (multiply_add_op $out, $x, $y, $z, (MIFlags $root)))>, GIListed;

// -0 - x is -x, quieted and flushed as by any arithmetic. Under nsz, +0 will do as well.
def subtracted_from_float_zero : GicombRule<
  (match (G_FSUB $out, GIFloatConstant:$zero, $x):$root,
         (GIAnyOf GIFloat<"-0.0">:$zero, (GIAllOf GIFloat<"0.0">:$zero, (MIFlags FmNsz):$root))),
  (apply (G_FNEG $out, (G_FCANONICALIZE $x)))>, GIListed, GIInheritsNoFlags;

//===- Conversions ----------------------------------------------------------------------------===//

// A wider format holds the value exactly, so rounding it back loses nothing.
def float_widened_and_back : GicombRule<
  (match (G_FPTRUNC $out, (G_FPEXT GITypeOf<"$out">:$x))),
  (apply (GIReplaceReg $out, $x))>;
