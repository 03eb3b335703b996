// Rules that could only build invalid MIR, or never match.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def extend_to_same : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_ZEXT $d, $x))>;
//               ^ error[type-conflict] wider than $x

def extend_for_truncate : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, $x)),
  (apply (G_ZEXT $d, $x))>;
//               ^ error[type-conflict] must also be narrower

def lanes : GICombineRule<(defs root:$d),
  (match (G_BITCAST v2i32:$d, v4i16:$x)),
  (apply (G_ZEXT $d, $x))>;
//               ^ error[type-conflict] as many lanes

def pointer_arithmetic : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, $p, $n)),
  (apply (G_ADD $d, $p, $n))>;
//                      ^ error[type-conflict] have the type of $d

def lane_count : GICombineRule<(defs root:$d),
  (match (G_BITCAST v4i32:$d, i128:$x)),
  (apply (G_BUILD_VECTOR $d, (i32 0), (i32 0)))>;
//                       ^ error[type-conflict] one lane for each

def one_lane : GICombineRule<(defs root:$d),
  (match (G_BITCAST $d, $x)),
  (apply (G_BUILD_VECTOR $d, $x))>;
//       ^ error[operand-count] fewer than 3

def immediate_as_register : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, $n)),
  (apply (G_SHL $d, $x, $n))>;
//                      ^ error[operand-kind] is an immediate

def predicate_kinds : GICombineRule<(defs root:$d),
  (match (G_FCMP $d, $p, $a, $b)),
  (apply (G_ICMP $d, $p, $a, $b))>;
//                   ^ error[operand-kind] floating-point predicate

def no_bits : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_SEXT_INREG $d, $x, 0))>;
//                             ^ error[literal-range] at least 1 bit

def load_from_nothing : GICombineRule<(defs root:$d),
  (match (G_PTRTOINT $d, $p)),
  (apply (G_LOAD $d, $p))>;
//        ^ error[missing-memory-operand] memory operand

def temporary : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_ZEXT $t, $x), (G_TRUNC $d, $t))>;
//               ^ error[cannot-infer-type] $t

def written_twice : GICombineRule<(defs root:$d),
  (match (G_ADD $d, i32:$x, i64:$x)),
//                          ^ error[type-conflict] both i32 and i64
  (apply "go();")>;

def never : GICombineRule<(defs root:$d),
  (match (G_ADD i32:$d, i64:$x, $y)),
//                          ^ warning[never-fires] can never fire
  (apply "go();")>;

def never_by_type_of : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, GITypeOf<"$d">:$x)),
//               ^ error[type-conflict] one type
  (apply "go();")>;

def truncated : GICombineRule<(defs root:$d),
  (match (G_ADD i8:$d, $x, 256)),
//                         ^ warning[literal-truncated] low bits
  (apply (COPY $d, $x))>;

def int_narrow : Intrinsic<[llvm_i16_ty], [llvm_i32_ty, llvm_i32_ty], [ImmArg<ArgIndex<1>>]>;
def int_alike : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>]>;

def intrinsic_result : GICombineRule<(defs root:$d),
  (match (G_TRUNC i8:$d, $x)),
  (apply (int_narrow $d, $x, 1))>;
//                   ^ error[type-conflict] needs s16

def intrinsic_immediate : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, $x)),
  (apply (int_narrow $d, $x, $x))>;
//                           ^ error[operand-kind] holds an immediate

def intrinsic_overload : GICombineRule<(defs root:$d),
  (match (G_ZEXT i64:$d, i32:$x)),
  (apply (int_alike $d, $x))>;
//                      ^ error[type-conflict] have the type of $d

// These are valid, at least for some types.
def guarded_by_code : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, $a, $b), "return ok();"),
  (apply (G_XOR $d, $a, $b))>;

def inferred_lane : GICombineRule<(defs root:$d),
  (match (G_VECREDUCE_ADD $d, $v)),
  (apply (G_EXTRACT_VECTOR_ELT $t, $v, (i64 0)), (G_ANYEXT $d, $t))>;

def inferred_mask : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $a, $b)),
  (apply (G_SELECT $d, (G_ICMP GIIntPred<"ult">, $a, $b), $a, $b))>;

def two_accesses : GICombineRule<(defs root:$d), (match (G_STORE (G_LOAD $q), $p):$d),
  (apply (G_STORE $q, $p):$d)>;
//        ^ error[missing-memory-operand] it would get 2

def float_byte : GICombineRule<(defs root:$d), (match (G_FNEG i8:$d, $x)),
  (apply (G_FCONSTANT $d, 0))>;
//                        ^ error[type-conflict] no floating-point type has 8 bits

// The machine verifier accepts a lane of another width, which some targets use.
def wider_lane : GICombineRule<(defs root:$d),
  (match (G_INSERT_VECTOR_ELT v4i16:$d, $v, (G_TRUNC i32:$x), $i)),
  (apply (G_INSERT_VECTOR_ELT $d, $v, $x, $i))>;

def refused_by_newer_releases : GICombineRule<(defs root:$d), (match (G_ABS i32:$d, $x)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $x, (i64 0)))>;
//                                 ^ warning[type-conflict] needs a vector

def unmerge_to_other_lanes : GICombineRule<(defs root:$a),
  (match (G_UNMERGE_VALUES v4i8:$a, $b, (G_BITCAST v2i32:$x))),
  (apply (G_UNMERGE_VALUES $a, $b, $x))>;
//                                 ^ error[type-conflict] the element type of $a

def offset_past_the_end : GICombineRule<(defs root:$d), (match (G_TRUNC i8:$d, i32:$x)),
  (apply (G_EXTRACT $d, $x, 25))>;
//                          ^ error[literal-range] at most 24 bits

def no_offset_fits : GICombineRule<(defs root:$d), (match (G_ZEXT i64:$d, i32:$x)),
  (apply (G_EXTRACT $d, $x, 0))>;
//                      ^ error[type-conflict] larger than $d
