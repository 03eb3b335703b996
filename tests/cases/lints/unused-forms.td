// Sets, lets, PatFrags and parameters that nothing uses, and uses that are easy to miss.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>, GIListed;

def spare : GIOneOf<[G_AND, G_OR]>; // <- unused-set: 'spare'
def shift : GIOneOf<[G_LSHR, G_ASHR]>;
def only_asked : GIInStep<shift, [G_UDIV, G_SDIV]>;

def negated : GICombinePatFrag<(outs root:$r), (ins), [(pattern (G_SUB $r, 0, $v))]>;
def tested : GICombinePatFrag<(outs), (ins $a, $b), [
  (pattern (GIAnyOf (G_ABS $b):$a, (GIHasOneUse $a)),
           (GILet $bits, (GIWidthOf $a)))]>; // <- unused-let: $bits

class Bounded<dag test> : Rule<
  (match (G_UDIV $d, $x, GISplat:$c), (GILet $top, (GILShr -1, 1)), test), (apply (COPY $d, $x))>;
def of_a_class : Bounded<(GIEq $c, 7)>;

def lets : Rule<
  (match (shift $d, $x, GISplat:$n), (not (negated):$x), (tested $x, $n), (GIIsLegal only_asked, $d),
         (GILet $bits, (GIWidthOf $x)), (GILet $t, (GIWithWidth $x, (GIAdd $bits, 1))),
         (GILet $rest, (GISub $bits, $n))), // <- unused-let: $rest
  (apply (G_ANYEXT GITypeOf<"$t">:$wide, $x), (G_TRUNC $d, $wide))>;

// A hook takes the label, which is then no operand's name.
def labelled : Rule<(match (G_SHL $d, $x, $n):$root, (GIMayDistributeShift $root)), (apply (COPY $d, $x))>;

def C : GICombiner<"CImpl", [of_a_class, lets, labelled]>;
