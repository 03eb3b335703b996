// Rules whose export needs no C++ but their own. layout.stock.td is that export, for LLVM 22.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

/* Nesting is flattened:
 * a - (a - b)  ->  b */
def flattened : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $a, (G_SUB $a, $b))),  // Wrapping does no harm.
  (apply (GIReplaceReg $d, $b))>;

// Operand orders become a PatFrag. This comment is longer than a line of LLVM's files may be, so it
// is filled again.
multiclass Absorbs<Instruction outer, Instruction inner> {
  def _absorbs : GICombineRule<(defs root:$d),
    (match (outer $d, (inner $x, $y), $x)), (apply (GIReplaceReg $d, $x))>, GICommutative;
}
defm smin : Absorbs<G_SMIN, G_SMAX>;

// So does a set of opcodes, and GIReplaceReg compares the types itself.
def EXT : GIOneOf<[G_ZEXT, G_SEXT, G_ANYEXT]>;
def cut_again : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (EXT GITypeOf<"$d">:$x))), (apply (GIReplaceReg $d, $x))>;

// Each def of a loop has its comment.
foreach type = [i16, i32] in
def sign_first_#type : GICombineRule<(defs root:$d),
  (match (G_ABS type:$d, (G_SUB 0, $x))), (apply (G_ABS $d, $x))>;

def HasLanes : Predicate<"STI.getCPU() != \"none\"">;
let Predicates = [HasLanes] in
def packed : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_BUILD_VECTOR GIVariadic<2, 8>:$lanes))),
  (apply (G_BUILD_VECTOR $d, $lanes))>;

// The rules that need no feature.
def plain : GICombineGroup<[flattened, smin_absorbs, cut_again]>;
