// Shifts and rotates. An amount may have any type of its own.

// (x << n) >> n  ->  x, if no set bit was shifted out
def shl_nuw_undone : LibraryRule<
  (match (G_LSHR $out, (G_SHL $x, $n, (MIFlags NoUWrap)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x << n) >> n  ->  x, signed, if the sign never changed
def shl_nsw_undone : LibraryRule<
  (match (G_ASHR $out, (G_SHL $x, $n, (MIFlags NoSWrap)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >> n) << n  ->  x, if no set bit was shifted out
def exact_lshr_undone : LibraryRule<
  (match (G_SHL $out, (G_LSHR $x, $n, (MIFlags IsExact)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >> c) << c  ->  x & (-1 << c)
def low_bits_cleared : LibraryRule<
  (match (G_SHL $out, (G_LSHR $x, GIConstant:$c):$down, $c), (GIHasOneUse $down)),
  (apply (G_AND $out, $x, (GIShl -1, $c)))>;

// rotr(rotl(x, n), n)  ->  x
def rotate_undone : LibraryRule<
  (match (G_ROTR $out, (G_ROTL $x, $n), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >>s n) >> (width - 1)  ->  x >> (width - 1)
def sign_survives_ashr : LibraryRule<
  (match (G_LSHR $out, (G_ASHR $x, GITypeOf<"$top">:$n), GIConstant:$top),
         (GIEq $top, (GISub (GIWidthOf $x), 1))),
  (apply (G_LSHR $out, $x, $top))>;

def library_shifts : GICombineGroup<[
  shl_nuw_undone, shl_nsw_undone, exact_lshr_undone, low_bits_cleared, rotate_undone,
  sign_survives_ashr]>;
