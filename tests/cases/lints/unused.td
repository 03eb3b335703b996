// What counts as a use.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

class Same<Instruction op> : Rule<(match (op $d, $x, $x)), (apply (COPY $d, $x))>;

def commented_out : Same<G_ADD>; // <- unlisted-rule
def behind_macro : Same<G_SUB>;
def in_lost_group : Same<G_MUL>;
def lost_group : GICombineGroup<[in_lost_group]>; // <- unlisted-rule: the group
foreach op = [G_AND, G_OR] in
  def same_#op : Same<op>; // <- unlisted-rule: 'same_G_OR'
multiclass Pair { def _min : Same<G_SMIN>; def _max : Same<G_SMAX>; }
defm signed : Pair; // <- unlisted-rule: 'signed_max'

def inner : GICombinePatFrag<(outs root:$r), (ins $v), [(pattern (G_ABS $r, $v))]>;
def outer : GICombinePatFrag<(outs root:$r), (ins $v), [(pattern (inner $r, $v))]>;
def spare : GICombinePatFrag<(outs root:$r), (ins $v), [(pattern (G_ABS $r, $v))]>; // <- unused-fragment
def nested : Rule<(match (outer $d, $spare)), (apply (COPY $d, $spare))>;

def C : GICombiner<"CImpl", [
  // commented_out,
#ifdef MORE
  behind_macro,
#endif
  !cast<GICombineRule>("same_G_AND"), signed_min, nested, Same<G_XOR>]>;
