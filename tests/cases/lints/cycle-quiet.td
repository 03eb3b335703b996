// Rules that build their own opcode, and stop. Each combiner is a case of its own.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute, rule-order]

def shrinks : Rule<(match (G_ABS $d, (G_ABS $x))), (apply (G_ABS $d, $x))>;
def reassociates : Rule<
  (match (G_ADD $d, (G_ADD $x, $y), $z)), (apply (G_ADD $d, $x, (G_ADD $y, $z)))>;
def distributes : Rule<
  (match (G_MUL $d, $x, (G_ADD $y, $z))), (apply (G_ADD $d, (G_MUL $x, $y), (G_MUL $x, $z)))>;
def sinks : Rule<(match (G_ABS $d, (G_FREEZE $x))), (apply (G_FREEZE $d, (G_ABS $x)))>;
def deep : Rule<
  (match (G_CTPOP i32:$d, (G_FREEZE (G_FREEZE (G_FREEZE (G_FREEZE (G_FREEZE i32:$x))))))),
  (apply (G_ABS $d, (G_FREEZE (G_FREEZE (G_FREEZE (G_FREEZE (G_FREEZE $x)))))))>;
def Structure : GICombiner<"Impl", [shrinks, reassociates, distributes, sinks, deep]>;

// A new instruction does not inherit nsw.
def drops_flag : Rule<(match (G_ADD $d, $x, $y, (MIFlags NoSWrap))), (apply (G_ADD $d, $y, $x))>;
def adds_flag : Rule<
  (match (G_SUB $d, $x, $x, (MIFlags (not NoSWrap)))), (apply (G_SUB $d, $x, $x, (MIFlags NoSWrap)))>;
def Flags : GICombiner<"Impl", [drops_flag, adds_flag]>;

def counts_down : Rule<
  (match (G_ADD $d, $x, GIConstant:$c), (GIUgt $c, 1), (GIUlt $c, 1000), (GINe $c, 2)),
  (apply (G_ADD $d, (G_FREEZE $x), (GISub $c, 1)))>;
def guarded : Rule<(match (G_OR $d, $x, $y), [{ return ok(); }]), (apply (G_OR $d, $y, $x))>;
def other_type : Rule<(match (G_XOR i64:$d, $x, $y)), (apply (G_AND $d, $x, $y))>;
def and_back : Rule<(match (G_AND i32:$d, $x, $y)), (apply (G_XOR $d, $x, $y))>;
def Conditions : GICombiner<"Impl", [counts_down, guarded, other_type, and_back]>;

// A more specific rule always takes what the first one builds.
def there : Rule<(match (G_ADD $d, $x, $x)), (apply (G_MUL $d, $x, 2))>;
def escapes : Rule<(match (G_MUL $d, $x, 2)), (apply (G_SHL $d, $x, (GITypeOf<"$x"> 1)))>;
def back : Rule<(match (G_MUL $d, $x, $y)), (apply (G_ADD $d, $x, $x))>;
def Escapes : GICombiner<"Impl", [there, escapes, back]>;

// These undo each other, but are never in one combiner.
def forth : Rule<(match (G_SMIN $d, $x, $y)), (apply (G_UMIN $d, $x, $y))>;
def undone : Rule<(match (G_UMIN $d, $x, $y)), (apply (G_SMIN $d, $x, $y))>;
def Before : GICombiner<"Impl", [forth]>;
def After : GICombiner<"Impl", [undone]>;

// A literal does not match the splat of a scalable vector.
def doubles : Rule<(match (G_ADD nxv4i32:$d, $x, $x)), (apply (G_MUL $d, $x, 2))>;
def sums : Rule<(match (G_MUL $d, $x, 2)), (apply (G_ADD $d, $x, $x))>;
def Scalable : GICombiner<"Impl", [doubles, sums]>;
