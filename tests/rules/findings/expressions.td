// GILet, computed types, lanes and parts of accesses.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def cyclic : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $a, (GINot $b)), (GILet $b, (GINeg $a))),
//                                                                             ^ error[pattern-cycle] in terms of itself
  (apply "go();")>;

def let_twice : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $a, 1), (GILet $a, 2)),
//                                                         ^ error[redefinition] two lets
  (apply "go();")>;

def let_of_an_operand : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $c, 1)),
//                                          ^ error[redefinition] something else
  (apply "go();")>;

def let_of_an_instruction : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $a, (G_ABS $x))),
//                                              ^ error[bad-operand] names an expression
  (apply "go();")>;

def let_unused_and_wrong : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $a, (GINot $z))),
//                                                     ^ error[unknown-operand] $z
  (apply "go();")>;

def let_as_a_test : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (not (GILet $a, 1))),
//                                        ^ error[misplaced-pattern] not a test
  (apply "go();")>;

def let_in_apply : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (GILet $a, 1), (COPY $d, $x))>;
//        ^ error[misplaced-pattern] only in a match

def type_as_a_number : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $t, (GIElementOf $x)), (GIEq $t, 0)),
//                                                                       ^ error[operand-kind] an integer or an expression
  (apply "go();")>;

def number_as_a_type : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $n, (GINot $c))),
  (apply (G_TRUNC $d, (GITypeOf<"$n"> (G_ZEXT $x))))>;
//                               ^ error[operand-kind] a name or a type

def type_as_an_operand : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $t, (GIElementOf $x))),
  (apply (G_ADD $d, $x, $t))>;
//                      ^ error[operand-kind] holds a register

def lanes_in_an_immediate : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstants:$c)),
  (apply (G_SEXT_INREG $d, $x, (GICtpop $c)))>;
//                                      ^ error[operand-kind] an immediate is one value

def lanes_in_a_type : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstants:$c), (GITruncIsFree $x, (GIWithWidth $x, $c))),
//                                                                           ^ error[operand-kind] a type is one value
  (apply "go();")>;

def lanes_in_an_index : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstants:$c), (GIEq (GIElement $c, $c), 0)),
//                                                            ^ error[operand-kind] an index is one value
  (apply "go();")>;

def index_of_nothing : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GIEq $c, GIIndex)),
//                                             ^ error[operand-kind] none is read
  (apply "go();")>;

def index_in_an_immediate : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstants:$c)),
  (apply (G_SEXT_INREG $d, $x, GIIndex))>;
//                             ^ error[operand-kind] no lane

def any_of_one_value : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GIAny (GIEq $c, 0))),
//                                   ^ error[operand-kind] reads no pack
  (apply "go();")>;

def element_of_a_register : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GIEq (GIElement $x, 0), 0)),
//                                                    ^ error[operand-kind] not a pack, a mask
  (apply "go();")>;

def choice_by_uses : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (G_ADD $d, $x, (GIIf (GIHasOneUse $x), 1, 2)))>;
//                             ^ error[misplaced-pattern] constants and types

def access_of_a_sum : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIEq (GIAccessBits $d), 8)),
//                                               ^ error[operand-kind] a load or a store
  (apply "go();")>;

def access_on_a_sum : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, $p)),
  (apply (G_ABS $d, $p, (GIAccess $d, 8, 0)))>;
//                      ^ error[bad-operand] only a load or a store

def access_in_match : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, $p, (GIAccess $d, 8, 0))),
//                        ^ error[misplaced-pattern] only in an apply
  (apply "go();")>;

def float_as_integer : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $x, GIFloatConstant:$c), (GIEq $c, 0)),
//                                                  ^ error[operand-kind] is a floating-point constant
  (apply "go();")>;

def class_as_type : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GISameType $x, GIScalar)),
//                                           ^ error[operand-kind] a name or one type
  (apply "go();")>;

def part_of_a_byte : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, $p)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $d, 7, 0)))>;
//                                         ^ error[literal-range] whole bytes

def part_before_the_start : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, $p)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $d, 8, -1)))>;
//                                            ^ error[literal-range] cannot start before
