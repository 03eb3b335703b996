// Casts between pointers and integers, and sums of addresses.

// A pointer comes back unchanged from an integer that holds all of it.
def pointer_through_integer : GCRule<
  (match (G_INTTOPTR $out, (G_PTRTOINT GITypeOf<"$out">:$p):$address),
         (not (GIWiderThan $p, $address))),
  (apply (COPY $out, $p))>, GIListed;

// An integer is only resized by way of a pointer, if that drops no bit that the result keeps.
def integer_through_pointer : GCRule<
  (match (G_PTRTOINT $out, (G_INTTOPTR $x):$p),
         (GIUle (GIUMin (GIWidthOf $x), (GIWidthOf $out)), (GIWidthOf $p))),
  (apply (GIResize<G_ZEXT> $out, $x))>;

// int(p) + offset = int(p + offset)
def address_plus_offset : GCRule<
  (match (G_ADD $out, (G_PTRTOINT $p), $offset), (GIEq (GIWidthOf $p), (GIWidthOf $out))),
  (apply (G_PTRTOINT $out, (G_PTR_ADD $p, $offset)))>, GICommutative, GIListed;

// pointer(c1) + c2 = the constant pointer c1 + c2
def offset_from_fixed_address : GCRule<
  (match (G_PTR_ADD GIPointer:$out, (G_INTTOPTR GISplat:$base), GISplat:$offset)),
  (apply (G_CONSTANT $out, (GIAdd $base, (GISExt $offset))))>, GIListed;

// null + offset = pointer(offset), where a pointer is no more than its address
def offset_from_null : GCRule<
  (match (G_PTR_ADD $out, 0, $offset), (GIIsIntegral $out)),
  (apply (G_INTTOPTR $out, $offset))>, GIListed;
