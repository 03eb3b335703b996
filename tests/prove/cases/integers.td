// Values, poison, undefined behaviour and flags.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s1 s128 <2 x s64>
def add_commutes : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b)),
  (apply (G_ADD $d, $b, $a))>;

// expect: refuted value at s8
def sub_commutes : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $a, $b)),
  (apply (G_SUB $d, $b, $a))>;

// expect: refuted poison at s1
def flag_invented : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b)),
  (apply (G_ADD $d, $b, $a, (MIFlags NoUWrap)))>;

// expect: proved
def flag_copied : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b):$mi),
  (apply (G_ADD $d, $b, $a, (MIFlags $mi)))>;

// expect: refuted poison
def flag_copied_from_inner : GICombineRule<(defs root:$d),
  (match (G_SUB $t, $a, $b):$mi, (G_SUB $d, 0, $t)),
  (apply (G_SUB $d, $b, $a, (MIFlags $mi)))>;

// expect: proved
def copied_flags_cleared : GICombineRule<(defs root:$d),
  (match (G_SUB $t, $a, $b):$mi, (G_SUB $d, 0, $t)),
  (apply (G_SUB $d, $b, $a, (MIFlags $mi, (not NoUWrap, NoSWrap))))>;

// expect: proved
def disjoint_or_adds : GICombineRule<(defs root:$d),
  (match (G_OR $d, $a, $b, (MIFlags Disjoint))),
  (apply (G_ADD $d, $a, $b, (MIFlags NoUWrap, NoSWrap)))>;

// expect: refuted value
def or_adds : GICombineRule<(defs root:$d),
  (match (G_OR $d, $a, $b)),
  (apply (G_ADD $d, $a, $b))>;

// expect: refuted poison
def select_is_and : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, i1:$a, 0)),
  (apply (G_AND $d, $c, $a))>;

// expect: proved
def select_is_and_of_frozen : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, i1:$a, 0)),
  (apply (G_AND $d, $c, (G_FREEZE $a)))>;

// expect: refuted poison
def inner_flag_escapes : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (i1 (G_ICMP GIIntPred<"eq">, $x, -1)), 0, (G_ADD $x, 1):$t)),
  (apply (GIReplaceReg $d, $t))>;

// expect: proved
def inner_flag_excluded : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (i1 (G_ICMP GIIntPred<"eq">, $x, -1)), 0, (G_ADD $x, 1, (MIFlags (not
         NoUWrap, NoSWrap))):$t)),
  (apply (GIReplaceReg $d, $t))>;

// expect: refuted undefined-behaviour
def division_invented : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $a, 0)),
  (apply (G_UREM $d, $a, $a))>;

// expect: proved
def division_already_ran : GICombineRule<(defs root:$d),
  (match (G_MUL $d, (G_UDIV $a, $b), 0)),
  (apply (G_UREM $d, 0, $b))>;

// expect: refuted undefined-behaviour
def negation_divides : GICombineRule<(defs root:$d),
  (match (G_SUB $d, 0, $a)),
  (apply (G_SDIV $d, $a, -1))>;

// expect: proved
def division_negates : GICombineRule<(defs root:$d),
  (match (G_SDIV $d, $a, -1)),
  (apply (G_SUB $d, 0, $a, (MIFlags NoSWrap)))>;

// expect: refuted poison at s1
def doubling_shifts : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $a)),
  (apply (G_SHL $d, $a, (GITypeOf<"$a"> 1)))>;

// expect: refuted value at s128
def wrong_only_when_widest : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, GIConstant:$c), (GIEq $c, (GISub (GIShl 1, (GIUMin (GIWidthOf $x), 64)),
         1)), (GISgt (GIWidthOf $x), 0)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def both_results : GICombineRule<(defs root:$d),
  (match (G_UADDO $d, $o, $a, 0)),
  (apply (GIReplaceReg $d, $a), (G_CONSTANT $o, 0))>;

// expect: refuted value
def second_result_wrong : GICombineRule<(defs root:$d),
  (match (G_UADDO $d, i1:$o, $a, $b)),
  (apply (G_SADDO $d, $o, $a, $b))>;

// expect: proved
def inner_second_result : GICombineRule<(defs root:$d),
  (match (G_USUBO $t, i1:$o, $a, $b), (G_FREEZE $d, $o)),
  (apply (G_FREEZE $d, (i1 (G_ICMP GIIntPred<"ult">, $a, $b))))>;

// expect: proved at s128
def product_divided : GICombineRule<(defs root:$d),
  (match (G_UDIV $d, (G_MUL $a, $b, (MIFlags NoUWrap)), $b)),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def wrapped_product_divided : GICombineRule<(defs root:$d),
  (match (G_UDIV $d, (G_MUL $a, $b), $b)),
  (apply (GIReplaceReg $d, $a))>;

// expect: proved
def same_immediate : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, (G_SEXT_INREG $x, $n):$t, $n)),
  (apply (GIReplaceReg $d, $t))>;

// expect: refuted value
def other_immediate : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, (G_SEXT_INREG $x, $m):$t, $n)),
  (apply (GIReplaceReg $d, $t))>;

// expect: proved
def any_predicate : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, (G_SEXT i8:$a), (G_SEXT i8:$b))),
  (apply (G_ICMP $d, $p, $a, $b))>;

// expect: refuted value
def not_any_predicate : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, (G_ZEXT i8:$a), (G_ZEXT i8:$b))),
  (apply (G_ICMP $d, $p, $a, $b))>;
