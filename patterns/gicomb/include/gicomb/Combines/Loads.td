// Loads of which only the low bytes are wanted. Those come first on a little-endian target.

// The root extends the low `count` bits of $load, which `narrow` can load by itself.
class GCLoadsLowBytes<dag extension, dag count, Instruction narrow> : GCRule<
  !con(extension,
       (match (GIHasOneUse $load), (GILet $bits, count), (GIUge $bits, 8), (GIIsPowerOf2 $bits),
              (GIUlt $bits, (GIWidthOf $out)), (GIIsLittleEndian))),
  (apply (narrow $out, $p, (GIAccess $load, $bits, 0)))>, GIOnlyIfLegal, GIListed;

def GC_LOAD : GIOneOf<[G_LOAD, G_SEXTLOAD, G_ZEXTLOAD]>;

// A mask of the low bytes is a load that extends them with zeros.
def masked_while_loading : GCLoadsLowBytes<
  (match (G_AND GIScalar:$out, (GC_LOAD $p):$load, GISplat:$mask), (GIIsLowMask $mask)),
  (GICtpop $mask), G_ZEXTLOAD>;

// The sign is spread by the load. If that has fewer bytes, the bits above them could be anything.
def sign_spread_while_loading : GCLoadsLowBytes<
  (match (G_SEXT_INREG GIScalar:$out, (G_LOAD $p):$load, $length)),
  (GIUMin $length, (GIAccessBits $load)), G_SEXTLOAD>;
