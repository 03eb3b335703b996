// The library as a combiner of its own. It needs no LLVM to compile or to prove:
//
//   gicomb verify -I examples/library examples/library/Combiner.td
//   gicomb try -I examples/library examples/library/Combiner.td input.ll --llvm /usr/lib/llvm-22

include "gicomb/Prelude.td"
include "Library.td"

def LibraryCombiner : GICombiner<"LibraryCombinerImpl", [library_combines]>;
