// Opcodes of a target, most of them as AArch64 has them, and rules that match and build them.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

class Own<dag results, dag operands> : GenericInstruction {
  let Namespace = "AArch64";
  let OutOperandList = results;
  let InOperandList = operands;
  let hasSideEffects = 0;
}

def G_DUP : Own<(outs type0:$dst), (ins type1:$lane)>;
def G_VASHR : Own<(outs type0:$dst), (ins type0:$src, untyped_imm_0:$imm)>;
def G_BSP : Own<(outs type0:$dst), (ins type0:$mask, type0:$a, type0:$b)>;
def G_UMULL : Own<(outs type0:$dst), (ins type0:$a, type0:$b)>;
def G_FCMGT : Own<(outs type0:$dst), (ins type0:$a, type1:$b)>;
def G_ANDN : Own<(outs type0:$dst), (ins type0:$a, type0:$b)>;
def G_SUMS : Own<(outs type0:$sum, type0:$difference), (ins type0:$a, type0:$b)>;
def G_SIGNS : Own<(outs type0:$dst), (ins type0:$src, untyped_imm_0:$bits)>;
def G_FNMUL : Own<(outs type0:$dst), (ins type0:$a, type0:$b)>;
def G_NEXT : Own<(outs type0:$dst), (ins type1:$list)>;

def : GIMeaning<(G_DUP $d, $x),
  (apply (G_INSERT_VECTOR_ELT GITypeOf<"$d">:$first, (G_IMPLICIT_DEF), $x, (i64 0)),
         (G_SHUFFLE_VECTOR $d, $first, $first, 0))>;
def : GIMeaning<(G_VASHR GIVector:$d, $x, (i32 GIConstant):$n),
  (apply (G_ASHR $d, $x, (GITypeOf<"$d"> (GIZExt $n))))>;
def : GIMeaning<(G_BSP $d, $mask, $a, $b), (apply (G_OR $d, (G_AND $a, $mask), (G_ANDN $b, $mask)))>;
def : GIMeaning<(G_ANDN $d, $a, $b), (apply (G_AND $d, $a, (G_XOR $b, -1)))>;
def : GIMeaning<(G_UMULL $d, $a, GITypeOf<"$a">:$b), (apply (G_MUL $d, (G_ZEXT $a), (G_ZEXT $b)))>;
def : GIMeaning<(G_FCMGT $d, $a, $b), (apply (G_SEXT $d, (G_FCMP GIFloatPred<"ogt">, $a, $b)))>;
def : GIMeaning<(G_SUMS $s, $t, $a, $b), (apply (G_ADD $s, $a, $b), (G_SUB $t, $a, $b))>;
def : GIMeaning<(G_SIGNS $d, $x, $bits), (apply (G_SEXT_INREG $d, $x, $bits))>;
def : GIMeaning<(G_FNMUL $d, $a, $b), (apply (G_FNEG $d, (G_FMUL $a, $b)))>;
def : GIMeaning<(G_NEXT $d, $list), (apply (G_READCYCLECOUNTER $d))>;

// expect: proved at s1 s64 <4 x s32>
def forms_andn : GICombineRule<(defs root:$d),
  (match (G_AND $d, $a, (G_XOR $b, -1))), (apply (G_ANDN $d, $a, $b))>;

// expect: refuted value
def forms_andn_backwards : GICombineRule<(defs root:$d),
  (match (G_AND $d, $a, (G_XOR $b, -1))), (apply (G_ANDN $d, $b, $a))>;

// expect: proved at s8 <2 x s64>
def andn_of_itself : GICombineRule<(defs root:$d),
  (match (G_ANDN $d, $a, $a)), (apply (G_CONSTANT $d, 0))>;

// A constant in a meaning is a splat where that is needed, so vectors are tried.
// expect: refuted value
def andn_of_vectors : GICombineRule<(defs root:$d),
  (match (G_ANDN GIVector:$d, $a, $b)), (apply (G_AND $d, $a, $b))>;

// expect: proved at s32
def blend_with_zero : GICombineRule<(defs root:$d),
  (match (G_BSP $d, $mask, 0, $b)), (apply (G_ANDN $d, $b, $mask))>;

// The meaning reads its mask twice.
// expect: refuted value
def blends_with_itself : GICombineRule<(defs root:$d),
  (match (G_OR i8:$d, $a, (G_AND $a, $mask))), (apply (G_BSP $d, $mask, $a, $a))>;

// expect: proved at s8 s64
def lane_of_dup : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_DUP GITypeOf<"$d">:$x), $index)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at <2 x s64>
def forms_dup : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIScalar:$x, $x)), (apply (G_DUP $d, $x))>;

// expect: refuted value
def forms_dup_of_any_pair : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, i32:$x, $y)), (apply (G_DUP $d, $x))>;

// expect: proved at <4 x s32>
def forms_vashr : GICombineRule<(defs root:$d),
  (match (G_ASHR v4i32:$d, $x, GISplat:$n), (GIUlt $n, 32)),
  (apply (G_VASHR $d, $x, (i32 (GIZExt $n))))>;

// expect: refuted value
def forms_vashr_of_a_logical_shift : GICombineRule<(defs root:$d),
  (match (G_LSHR v4i32:$d, $x, 3)), (apply (G_VASHR $d, $x, (i32 3)))>;

// expect: refuted invalid-mir
def forms_vashr_of_a_scalar : GICombineRule<(defs root:$d),
  (match (G_ASHR i32:$d, $x, 3)), (apply (G_VASHR $d, $x, (i32 3)))>;

// expect: unsupported known to be a constant
def forms_vashr_by_a_variable : GICombineRule<(defs root:$d),
  (match (G_ASHR v2i32:$d, $x, (G_BUILD_VECTOR $n, $n))), (apply (G_VASHR $d, $x, $n))>;

// expect: proved at <4 x s32>
def vashr_twice : GICombineRule<(defs root:$d),
  (match (G_VASHR v4i32:$d, (G_VASHR $x, GISplat:$a), GISplat:$b),
         (GIUlt $a, 16), (GIUlt $b, 16)),
  (apply (G_VASHR $d, $x, (i32 (GIAdd $a, $b))))>;

// expect: proved at <2 x s64>
def forms_umull : GICombineRule<(defs root:$d),
  (match (G_MUL v2i64:$d, (G_ZEXT v2i32:$a), (G_ZEXT v2i32:$b))), (apply (G_UMULL $d, $a, $b))>;

// expect: proved at <4 x s32>
def greater_than_itself : GICombineRule<(defs root:$d),
  (match (G_FCMGT v4i32:$d, v4f32:$a, $a)), (apply (G_CONSTANT $d, 0))>;

// expect: proved at s16
def splits_sums : GICombineRule<(defs root:$s),
  (match (G_SUMS $s, $t, $a, $b)), (apply (G_ADD $s, $b, $a), (G_SUB $t, $a, $b))>;

// expect: refuted value
def splits_sums_backwards : GICombineRule<(defs root:$s),
  (match (G_SUMS $s, $t, $a, $b)), (apply (G_ADD $s, $b, $a), (G_SUB $t, $b, $a))>;

// expect: proved at s32
def signs_twice : GICombineRule<(defs root:$d),
  (match (G_SIGNS i32:$d, (G_SEXT_INREG $x, $bits), $bits)), (apply (G_SIGNS $d, $x, $bits))>;

// A new instruction inherits `nsz`, and so do those of the meaning.
// expect: proved at s32
def splits_fnmul : GICombineRule<(defs root:$d),
  (match (G_FNMUL f32:$d, $a, $b)), (apply (G_FNEG $d, (G_FMUL $b, $a)))>;

// The opcode's other flags promise nothing.
// expect: refuted poison
def trusts_a_flag : GICombineRule<(defs root:$s),
  (match (G_SUMS i8:$s, $t, $a, $b):$sums),
  (apply (G_ADD $s, $a, $b, (MIFlags $sums)), (G_SUB $t, $a, $b))>;

// expect: unsupported the meaning of G_NEXT has no model
def drops_next : GICombineRule<(defs root:$d),
  (match (G_NEXT $d, $list)), (apply (G_CONSTANT $d, 0))>;
