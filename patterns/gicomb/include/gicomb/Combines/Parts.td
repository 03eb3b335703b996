// Values that are split into parts, or joined from them. The first part is the lowest.

//===- Splitting what was joined --------------------------------------------------------------===//
// If there are as many parts as pieces, each part is one piece.

// These put pieces side by side, and drop no bit of them.
def GC_JOIN : GIOneOf<[G_MERGE_VALUES, G_BUILD_VECTOR, G_CONCAT_VECTORS]>;

// split(join(x0, x1, ...)) = x0, x1, ...
def split_of_join : GICombineRule<
  (defs root:$split),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts, (GC_JOIN GIVariadic<2>:$pieces)):$split,
         (GIEach GITypeOf<"$parts">:$pieces)),
  (apply (GIEach (GIReplaceReg $parts, $pieces)))>, GIReusing, GIListed;

// On a little-endian target, a bitcast in between moves no bit.
def split_of_cast_join : GICombineRule<
  (defs root:$split),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts,
                           (G_BITCAST (GC_JOIN GIVariadic<2>:$pieces))):$split,
         (GIEach GITypeOf<"$parts">:$pieces), (GIIsLittleEndian)),
  (apply (GIEach (GIReplaceReg $parts, $pieces)))>, GIReusing, GIListed;

// Where `whole` is made of $pieces of another type than the parts, each piece is cast.
class GCSplitIntoOtherType<dag whole> : GICombineRule<
  (defs root:$split),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts, whole):$split,
         (GIAllOf GINumbers:$parts, GINumbers:$pieces, (not GITypeOf<"$parts">:$pieces)),
         (GIIsLittleEndian)),
  (apply (GIEach (G_BITCAST $parts, $pieces)))>, GIReusing, GIListed;

// split(concat(v0, v1, ...)) = bitcast(v0), bitcast(v1), ...
def retyped_split_of_join : GCSplitIntoOtherType<(G_CONCAT_VECTORS GIVariadic<2>:$pieces)>;

// split(bitcast(join(x0, x1, ...))) = bitcast(x0), bitcast(x1), ...
def retyped_split_of_cast_join
    : GCSplitIntoOtherType<(G_BITCAST (GC_JOIN GIVariadic<2>:$pieces))>;

//===- Other splits ---------------------------------------------------------------------------===//

// The parts of a constant are constants.
def split_of_constant : GICombineRule<
  (defs root:$split),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts,
                           (GIOneOf<[G_CONSTANT, G_FCONSTANT]> $value):$c):$split),
  (apply (GIFold (G_UNMERGE_VALUES $parts, $c)))>, GIReusing, GIListed;

// The parts of an undefined value are undefined.
def split_of_undef : GICombineRule<
  (defs root:$split),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts, (G_IMPLICIT_DEF)):$split),
  (apply (GIEach (G_IMPLICIT_DEF $parts)))>, GIReusing, GIListed;

// A split that is wanted only for its lowest part is a truncation.
def split_for_lowest_part : GICombineRule<
  (defs root:$low),
  (match (G_UNMERGE_VALUES GIScalar:$low, GIVariadic<>:$rest, GIScalar:$x),
         (GIEach (GIUnused $rest))),
  (apply (G_TRUNC $low, $x))>, GIReusing, GIListed;

// split(zext(x)) = zext(x), 0, 0, ..., if x fits in the lowest part
def split_of_zext : GICombineRule<
  (defs root:$low),
  (match (G_UNMERGE_VALUES GIScalar:$low, GIVariadic<>:$rest, (G_ZEXT GIScalar:$x)),
         (not (GIWiderThan $x, $low))),
  (apply (GIResize<G_ZEXT> $low, $x),
         (G_CONSTANT GITypeOf<"$low">:$zero, 0),
         (GIEach (GIReplaceReg $rest, $zero)))>, GIReusing, GIListed;

//===- Joins ----------------------------------------------------------------------------------===//

// join(split(x)) = x
def join_of_split : GCRule<
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts, GITypeOf<"$out">:$x),
         (G_MERGE_VALUES $out, $parts)),
  (apply (GIReplaceReg $out, $x))>, GIListed;

// join(x, undef) = anyext(x)
def join_with_undef : GCRule<
  (match (G_MERGE_VALUES GIScalar:$out, GIScalar:$x, (G_IMPLICIT_DEF))),
  (apply (G_ANYEXT $out, $x))>, GIOnlyIfLegal;

// join(x, 0) = zext(x)
def join_with_zero : GCRule<
  (match (G_MERGE_VALUES GIScalar:$out, GIScalar:$x, (G_CONSTANT 0))),
  (apply (G_ZEXT $out, $x))>, GIOnlyIfLegal;
