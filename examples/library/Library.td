// Folds that LLVM 22's all_combines misses. None has C++, and `gicomb verify` proves each one.
//
// Pass this folder with -I. Include the file after LLVM's Combine.td or gicomb's prelude:
//
//   include "Library.td"
//   def MyCombiner : GICombiner<"MyCombinerImpl", [all_combines, library_combines]>;
//
// No rule leaves more instructions than it found, constants apart. One that would, or that would
// trade a cheap instruction for a dearer one, if an inner instruction stayed alive, asks for
// GIHasOneUse. All have GIOnlyIfLegal, so the group can also run after the legalizer.

include "gicomb/Extensions.td"

// The root of every rule here is $out.
class LibraryRule<dag from, dag to> : GICombineRule<(defs root:$out), from, to>, GIOnlyIfLegal;

include "Arithmetic.td"
include "Bitwise.td"
include "Comparisons.td"
include "Floats.td"
include "Shifts.td"

def library_combines : GICombineGroup<[
  library_arithmetic, library_bitwise, library_comparisons, library_floats, library_shifts]>;
