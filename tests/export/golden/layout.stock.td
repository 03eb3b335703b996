def HasLanes_pred : Predicate<"STI.getCPU() != \"none\"">;

// Nesting is flattened:
// a - (a - b)  ->  b
// Wrapping does no harm.
def flattened : GICombineRule<
  (defs root:$d),
  (match (G_SUB $sub, $a, $b),
         (G_SUB $d, $a, $sub)),
  (apply (GIReplaceReg $d, $b))>;

// Operand orders become a PatFrag. This comment is longer than a line of LLVM's
// files may be, so it is filled again.
def smin_absorbs_forms : GICombinePatFrag<
  (outs root:$d), (ins $x), [
    (pattern (G_SMAX $smax, $x, $y),
             (G_SMIN $d, $smax, $x)),
    (pattern (G_SMAX $smax, $x, $y),
             (G_SMIN $d, $x, $smax)),
    (pattern (G_SMAX $smax, $y, $x),
             (G_SMIN $d, $smax, $x)),
    (pattern (G_SMAX $smax, $y, $x),
             (G_SMIN $d, $x, $smax))]>;

// Keep $x_sa unique, or llvm-tblgen may share a check with another rule.
def smin_absorbs : GICombineRule<
  (defs root:$d),
  (match (smin_absorbs_forms $d, $x_sa)),
  (apply (GIReplaceReg $d, $x_sa))>;

// So does a set of opcodes, and GIReplaceReg compares the types itself.
def cut_again_forms : GICombinePatFrag<
  (outs root:$d), (ins $x), [
    (pattern (G_ZEXT $ext, $x),
             (G_TRUNC $d, $ext)),
    (pattern (G_SEXT $ext, $x),
             (G_TRUNC $d, $ext)),
    (pattern (G_ANYEXT $ext, $x),
             (G_TRUNC $d, $ext))]>;

def cut_again : GICombineRule<
  (defs root:$d),
  (match (cut_again_forms $d, $x)),
  (apply (GIReplaceReg $d, $x))>;

// Each def of a loop has its comment.
def sign_first_i16 : GICombineRule<
  (defs root:$d),
  (match (G_SUB $sub, 0:$zero, $x),
         (G_ABS i16:$d, $sub), [{
    // Naming sign_first_i16 here keeps this predicate from being shared and run
    // early.
    auto IsZero = [](auto *Lane) { return Lane->isNullValue(); };
    return matchUnaryPredicate(MRI, ${zero}.getReg(), IsZero) &&
           !MF.getProperties().hasRegBankSelected();
  }]),
  (apply (G_ABS $d, $x))>;

// Each def of a loop has its comment.
def sign_first_i32 : GICombineRule<
  (defs root:$d),
  (match (G_SUB $sub, 0:$zero, $x),
         (G_ABS i32:$d, $sub), [{
    // Naming sign_first_i32 here keeps this predicate from being shared and run
    // early.
    auto IsZero = [](auto *Lane) { return Lane->isNullValue(); };
    return matchUnaryPredicate(MRI, ${zero}.getReg(), IsZero) &&
           !MF.getProperties().hasRegBankSelected();
  }]),
  (apply (G_ABS $d, $x))>;

def packed : GICombineRule<
  (defs root:$d),
  (match (G_BUILD_VECTOR $build_vector, GIVariadic<2, 8>:$lanes),
         (G_FREEZE $d, $build_vector),
         [{ return !MF.getProperties().hasRegBankSelected(); }]),
  (apply (G_BUILD_VECTOR $d, $lanes))> {
  let Predicates = [HasLanes_pred];
}

// The rules that need no feature.
def plain : GICombineGroup<[flattened, smin_absorbs, cut_again]>;
