// Floating-point arithmetic. None of these rules changes how a result is rounded.

//===- Constants ------------------------------------------------------------------------------===//

def GC_FLOAT_UNARY : GIOneOf<[G_FNEG, G_FABS, G_FSQRT, G_FPTRUNC, G_FPEXT]>;
def GC_FLOAT_BINARY : GIOneOf<[G_FADD, G_FSUB, G_FMUL, G_FDIV]>;

// An operation on one constant is done now.
def float_of_one_constant : GCRule<
  (match (GC_FLOAT_UNARY GIScalar:$out, GIFloatConstant:$a)),
  (apply (GIFold (GC_FLOAT_UNARY $out, $a)))>;

// An operation on two constants is done now.
def float_of_two_constants : GCRule<
  (match (GC_FLOAT_BINARY GIScalar:$out, GIFloatConstant:$a, GIFloatConstant:$b)),
  (apply (GIFold (GC_FLOAT_BINARY $out, $a, $b)))>, GIListed;

// A multiply-add of constants is done now, with as many roundings as its opcode has.
def float_of_three_constants : GCRule<
  (match (GC_MULADD GIScalar:$out, GIFloatConstant:$a, GIFloatConstant:$b, GIFloatConstant:$c)),
  (apply (GIFold (GC_MULADD $out, $a, $b, $c)))>, GIListed;

// The integer 0 converts to +0.
def zero_as_float : GCRule<
  (match (GC_INT_TO_FLOAT $out, 0)),
  (apply (GIReplaceReg $out, GIFloat<"0.0">))>;

// These pass over a NaN.
def nan_passed_over : GCRule<
  (match (GIOneOf<[G_FMINNUM, G_FMAXNUM]> GIScalar:$out, GINaN:$nan, $x)),
  (apply (GIReplaceReg $out, $x))>, GIListed, GICommutative;

// These pass it on.
def nan_passed_on : GCRule<
  (match (GIOneOf<[G_FMINIMUM, G_FMAXIMUM]> GIScalar:$out, GINaN:$nan, $x)),
  (apply (GIReplaceReg $out, $nan))>, GIListed, GICommutative;

def GC_FLOAT_SYMMETRIC : GIOneOf<[
  G_FADD, G_FMUL, G_FMINNUM, G_FMAXNUM, G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FMINIMUM, G_FMAXIMUM]>;

// A lone constant goes on the right, where other rules look for it.
def float_constant_goes_right : GCRule<
  (match (GC_FLOAT_SYMMETRIC $out, GIFloatConstant:$k, $x):$root, (not GIFloatConstant:$x)),
  (apply (GC_FLOAT_SYMMETRIC $out, $x, $k, (MIFlags $root)))>, GIListed;

//===- Signs ----------------------------------------------------------------------------------===//

// x + -y is x - y.
def negation_added : GCRule<
  (match (G_FADD $out, $x, (G_FNEG $y)):$root),
  (apply (G_FSUB $out, $x, $y, (MIFlags $root)))>, GIListed, GICommutative, GIOnlyIfLegal;

// x - -y is x + y.
def negation_subtracted : GCRule<
  (match (G_FSUB $out, $x, (G_FNEG $y)):$root),
  (apply (G_FADD $out, $x, $y, (MIFlags $root)))>, GIListed, GIOnlyIfLegal;

def GC_FLOAT_SCALING : GIOneOf<[G_FMUL, G_FDIV]>;

// Two negations cancel in a product or a quotient.
def float_signs_cancel : GCRule<
  (match (GC_FLOAT_SCALING $out, (G_FNEG $x), (G_FNEG $y)):$root),
  (apply (GC_FLOAT_SCALING $out, $x, $y, (MIFlags $root)))>, GIListed;

// They also cancel in the product of a multiply-add.
def factor_signs_cancel : GCRule<
  (match (GC_MULADD $out, (G_FNEG $x), (G_FNEG $y), $z):$root),
  (apply (GC_MULADD $out, $x, $y, $z, (MIFlags $root)))>, GIListed;

// -0 - x is -x, quieted and flushed as by any arithmetic. Under nsz, +0 will do as well.
def subtracted_from_float_zero : GCRule<
  (match (G_FSUB $out, GIFloatConstant:$zero, $x):$root,
         (GIAnyOf GIFloat<"-0.0">:$zero, (GIAllOf GIFloat<"0.0">:$zero, (MIFlags FmNsz):$root))),
  (apply (G_FCANONICALIZE $out, (G_FNEG $x)))>, GIListed, GIInheritsNoFlags;

//===- Conversions ----------------------------------------------------------------------------===//

// A wider format holds the value exactly, so rounding it back loses nothing.
def float_widened_and_back : GCRule<
  (match (G_FPTRUNC $out, (G_FPEXT GITypeOf<"$out">:$x))),
  (apply (GIReplaceReg $out, $x))>;
