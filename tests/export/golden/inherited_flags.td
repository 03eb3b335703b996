include "gicomb/Prelude.td"

// 0 - (a - b)  ->  b - a. The new G_SUB must not inherit the root's nsw.
def neg_sub : GICombineRule<
  (defs root:$d),
  (match (G_SUB $t, $a, $b), (G_SUB $d, 0, $t)),
  (apply (G_SUB $d, $b, $a))>;

def C : GICombiner<"CImpl", [neg_sub]>;
