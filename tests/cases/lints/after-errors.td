// Checking goes on after errors, and an error causes no further finding.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

def broken : Rule<(match (G_ADD $d, $x, $x)), (apply (COPY $d, $x)>; // <- syntax
def misspelt : GICombineRul<(defs root:$d), (match (G_ABS $d, $x)), (apply (COPY $d, $x))>; // <- unknown-name
def frag : GICombinePatFrag<(outs root:$r), (ins $v), [(pattern (G_ABS $r, $v))]>;
def uses_frag : Rule<(match (frag $d, $x)), (apply (COPY $d, $y))>; // <- unknown-operand
def only_in_broken_group : Rule<(match (G_SUB $d, $x, $x)), (apply (COPY $d, $x))>;
def group : GICombineGroup<[only_in_broken_group,]]>; // <- syntax
def swaps : Rule<(match (G_OR $d, $x, $y)), (apply (G_OR $d, $y, $x))>; // <- rewrite-cycle
def C : GICombiner<"CImpl", [broken, uses_frag, group, swaps]>;
