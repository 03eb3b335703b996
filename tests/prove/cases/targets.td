// Rules that are right on the usual types and targets, and wrong on others that exist.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: refuted value at s3
def rotate_amount_masked : GICombineRule<(defs root:$d),
  (match (G_ROTL $d, $x, (G_AND GITypeOf<"$x">:$n, GIConstant:$m)),
         (GIEq $m, (GISub (GIWidthOf $x), 1))),
  (apply (G_ROTL $d, $x, $n))>;

// expect: refuted value at s256
def bit_count_fits_a_byte : GICombineRule<(defs root:$d),
  (match (G_AND $d, (G_CTPOP GITypeOf<"$d">:$x):$n, GIConstant:$m), (GIEq $m, 255)),
  (apply (GIReplaceReg $d, $n))>;

// expect: refuted value
def lanes_cancel : GICombineRule<(defs root:$d),
  (match (G_VECREDUCE_XOR $d, GIConstant:$c)),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value
def index_has_two_bits : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_AND $i, 3)))>;

// expect: refuted value
def pack_has_four_lanes : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $v, $a, GIVariadic<1>:$rest), (G_EXTRACT_VECTOR_ELT $d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_UMIN $i, 4)))>;

// expect: refuted value at s64
def pointer_holds_64_bits : GICombineRule<(defs root:$d),
  (match (G_INTTOPTR $p, i64:$x), (G_PTRTOINT i64:$d, $p)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s32
def pointer_holds_32_bits : GICombineRule<(defs root:$d),
  (match (G_INTTOPTR $p, i32:$x), (G_PTRTOINT i32:$d, $p)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted invalid-mir
def pointer_keeps_its_space : GICombineRule<(defs root:$d),
  (match (G_PTRTOINT i64:$i, $p), (G_INTTOPTR $d, $i)),
  (apply (COPY $d, $p))>;

// expect: proved at p0 p1 p270 p271
def pointer_restored : GICombineRule<(defs root:$d),
  (match (G_PTRTOINT i64:$i, $p), (G_INTTOPTR $d, $i)),
  (apply (GIReplaceReg $d, $p))>;

// expect: refuted invalid-mir
def index_narrowed : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, $v, (G_ZEXT i32:$i))),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, $i))>;

// expect: proved
def indices_have_one_type : GICombineRule<(defs root:$d),
  (match (G_INSERT_VECTOR_ELT $d, (G_INSERT_VECTOR_ELT v4i8:$v, $a, 0:$i), i8:$b, 0:$j)),
  (apply (G_INSERT_VECTOR_ELT $d, $v, $b, $i))>;

// expect: refuted value at <4 x s32>
def mask_of_ones : GICombineRule<(defs root:$d),
  (match (G_SELECT v4i32:$d, v4i1:$c, $a, $b)),
  (apply (G_ZEXT v4i32:$m, $c), (G_SELECT $d, $m, $a, $b))>;

// expect: proved at <4 x s32>
def mask_of_all_ones : GICombineRule<(defs root:$d),
  (match (G_SELECT v4i32:$d, v4i1:$c, $a, $b)),
  (apply (G_SEXT v4i32:$m, $c), (G_SELECT $d, $m, $a, $b))>;

// This is right for a scalar condition, so a proof for one lane must not stand for a vector.
// expect: refuted value
def condition_made_odd : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (G_OR $x, 1), $a, $b)),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def false_is_zero : GICombineRule<(defs root:$d),
  (match (G_CONSTANT i32:$zero, 0), (G_AND i32:$d, $x, $zero)),
  (apply (G_ICMP $d, GIIntPred<"ult">, $x, $zero))>;

// expect: refuted value
def true_is_small : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG i32:$d, (G_ICMP GIIntPred<"eq">, i32:$a, $b):$c, 8)),
  (apply (GIReplaceReg $d, $c))>;

// expect: proved
def low_bit_of_true : GICombineRule<(defs root:$d),
  (match (G_TRUNC i1:$d, (G_ICMP GIIntPred<"eq">, i32:$a, $b))),
  (apply (G_ICMP $d, GIIntPred<"eq">, $a, $b))>;

// expect: refuted value
def denormals_are_canonical : GICombineRule<(defs root:$d),
  (match (G_FCANONICALIZE $d, $x, (MIFlags FmNoNans))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def canonical_twice : GICombineRule<(defs root:$d),
  (match (G_FCANONICALIZE f32:$d, (G_FCANONICALIZE $x):$once)),
  (apply (GIReplaceReg $d, $once))>;

// expect: proved
def product_may_flush : GICombineRule<(defs root:$d),
  (match (G_FMUL f16:$d, $x, GIFloat<"1.0">)),
  (apply (G_FCANONICALIZE $d, $x))>;

// expect: refuted value
def index_has_four_bits : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_AND $i, 15)))>;

// expect: refuted value at s512
def shifted_past_every_usual_width : GICombineRule<(defs root:$d),
  (match (G_LSHR $d, $x, (G_OR i32:$n, 256))),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value at p0
def pointers_come_in_pairs : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT GIPointerType<0, 64>:$d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_AND $i, 1)))>;

// expect: refuted value at s128
def wide_lanes_come_in_pairs : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i128:$d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_AND $i, 1)))>;
