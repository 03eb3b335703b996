// Floating-point signs and roundings. None needs a fast-math flag.

// |x| * |x|  ->  x * x
def square_of_fabs : LibraryRule<
  (match (G_FMUL $out, (G_FABS $x):$size, $size)),
  (apply (G_FMUL $out, $x, $x))>;

// |copysign(x, y)|  ->  |x|
def fabs_of_copysign : LibraryRule<
  (match (G_FABS $out, (G_FCOPYSIGN $x, $y))),
  (apply (G_FABS $out, $x))>;

// -a < -b  ->  a > b
def negations_compared : LibraryRule<
  (match (G_FCMP $out, GIFloatPred<"olt">, (G_FNEG $a), (G_FNEG $b))),
  (apply (G_FCMP $out, GIFloatPred<"ogt">, $a, $b))>;

// |x| == 0.0  ->  x == 0.0
def fabs_is_zero : LibraryRule<
  (match (G_FCMP $out, GIFloatPred<"oeq">, (G_FABS $x), GIFloat<"0.0">:$zero)),
  (apply (G_FCMP $out, GIFloatPred<"oeq">, $x, $zero))>;

def library_floats : GICombineGroup<[
  square_of_fabs, fabs_of_copysign, negations_compared, fabs_is_zero]>;
