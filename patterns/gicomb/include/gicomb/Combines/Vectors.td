// Single lanes of vectors, vectors that are built from lanes, and multiples of vscale.

//===- Reading and writing one lane -----------------------------------------------------------===//

// There is nothing to read past the last lane.
def read_past_last_lane : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, $v, GISplat:$i), (GIUge $i, (GILanesOf $v))),
  (apply (G_IMPLICIT_DEF $out))>, GIOnlyIfLegal, GIListed;

// A write past the last lane spoils the whole vector.
def write_past_last_lane : GCRule<
  (match (G_INSERT_VECTOR_ELT $out, $v, $x, GISplat:$i), (GIUge $i, (GILanesOf $v))),
  (apply (G_IMPLICIT_DEF $out))>, GIOnlyIfLegal, GIListed;

// A write to one lane leaves the others as they were.
def read_unwritten_lane : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (G_INSERT_VECTOR_ELT $v, $x, GISplat:$j), GISplat:$i),
         (GINe $i, $j)),
  (apply (G_EXTRACT_VECTOR_ELT $out, $v, $i))>;

// These make a vector from one operand for each lane.
def GC_FROM_LANES : GIOneOf<[G_BUILD_VECTOR, G_BUILD_VECTOR_TRUNC]>;

// <x0, x1, ...>[i] = xi, cut to the width of a lane
def lane_of_built_vector : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (GC_FROM_LANES GIVariadic<>:$lanes):$v, GISplat:$i),
         (GIAnyOf (GIHasOneUse $v), (GIPrefersLaneSources $v))),
  (apply (GIResize<G_ANYEXT> $out, (GIElement $lanes, $i)))>, GIListed;

// trunc(<x0, x1, ...>)[i] = trunc(xi)
def lane_of_narrowed_vector : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (G_TRUNC (GC_FROM_LANES GIVariadic<>:$lanes)):$v, GISplat:$i),
         (GIAnyOf (GIHasOneUse $v), (GIPrefersLaneSources $v))),
  (apply (G_TRUNC $out, (GIElement $lanes, $i)))>, GIListed;

// trunc(<x0, x1, ...>) = <trunc(x0), trunc(x1), ...>, where those cost nothing
def narrow_each_lane : GCRule<
  (match (G_TRUNC $out, (G_BUILD_VECTOR GIVariadic<>:$lanes):$v),
         (GIHasOneUse $v), (GITruncIsFree $lanes, (GIElementOf $out))),
  (apply (GIEach (G_TRUNC $narrow, $lanes)), (G_BUILD_VECTOR $out, $narrow))>, GIOnlyIfLegal;

//===- Two lanes seen as one integer ----------------------------------------------------------===//
// On a little-endian target, the first lane is the low half.

// The lanes of $v are the low bits of $x, and the bits of $x from $n up.
def gc_halves_as_lanes : GICombinePatFrag<(outs root:$v), (ins $x, $n), [
  (pattern (G_BUILD_VECTOR $v, (G_TRUNC (G_BITCAST $x)),
                               (G_TRUNC (G_LSHR (G_BITCAST $x), GISplat:$n)))),
  (pattern (G_BUILD_VECTOR_TRUNC $v, (G_BITCAST $x), (G_LSHR (G_BITCAST $x), GISplat:$n)))]>;

// <low half of x, high half of x> = x
def pair_from_own_halves : GCRule<
  (match (gc_halves_as_lanes $out, GITypeOf<"$out">:$x, $n),
         (GIEq $n, (GIWidthOf $out)), (GIIsLittleEndian)),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// <low half of x, undef> = x, unless that could put poison in the second lane
def pair_from_own_low_half : GCRule<
  (match (G_BUILD_VECTOR $out, (G_TRUNC (G_BITCAST GITypeOf<"$out">:$x)), (G_IMPLICIT_DEF)),
         (GIIsLittleEndian), (GINeverPoison $x)),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// The low half of <a, b> = a
def low_half_of_pair : GCRule<
  (match (G_TRUNC $out, (G_BITCAST (G_BUILD_VECTOR GITypeOf<"$out">:$a, $b))), (GIIsLittleEndian)),
  (apply (GIReplaceReg $out, $a))>, GIListed;

// The high half of <a, b> = b
def high_half_of_pair : GCRule<
  (match (G_BITCAST $pair, (G_BUILD_VECTOR $a, GITypeOf<"$out">:$b)),
         (G_TRUNC $out, (G_LSHR $pair, GISplat:$n)),
         (GIEq $n, (GIWidthOf $out)), (GIIsLittleEndian)),
  (apply (GIReplaceReg $out, $b))>, GIListed;

//===- Multiples of vscale --------------------------------------------------------------------===//
// The factor of a G_VSCALE may not be 0.

// vscale * a + vscale * b = vscale * (a + b)
def sum_of_vscales : GCRule<
  (match (G_ADD $out, (G_VSCALE $a):$left, (G_VSCALE $b):$right, (MIFlags NoSWrap)),
         (GIHasOneUse $left), (GIHasOneUse $right), (GINe (GIAdd $a, $b), 0)),
  (apply (G_VSCALE $out, (GIAdd $a, $b)))>;

// (vscale * a) * c = vscale * (a * c)
def vscale_times_constant : GCRule<
  (match (G_MUL $out, (G_VSCALE $a):$size, GISplat:$c, (MIFlags NoSWrap)),
         (GIHasOneUse $size), (GINe (GIMul $a, $c), 0)),
  (apply (G_VSCALE $out, (GIMul $a, $c)))>;

// (vscale * a) << n = vscale * (a << n), if the lowest set bit of a is not shifted out
def vscale_shifted_left : GCRule<
  (match (G_SHL $out, (G_VSCALE $a):$size, GISplat:$n, (MIFlags NoSWrap)),
         (GIHasOneUse $size), (GIUlt $n, (GISub (GIWidthOf $out), (GICttz $a)))),
  (apply (G_VSCALE $out, (GIShl $a, $n)))>, GIOnlyIfLegal;

// x - vscale * a = x + vscale * -a, which may wrap where the difference did not
def minus_vscale : GCRule<
  (match (G_SUB $out, $x, (G_VSCALE $a):$size, (MIFlags NoSWrap)), (GIHasOneUse $size)),
  (apply (G_ADD $out, $x, (G_VSCALE (GINeg $a))))>, GIOnlyIfLegal;
