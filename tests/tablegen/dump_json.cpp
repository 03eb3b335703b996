// Does what `llvm-tblgen -dump-json` does, for an LLVM that has its libraries and not that program.

#include "llvm/Support/CommandLine.h"
#include "llvm/TableGen/Main.h"
#include "llvm/TableGen/Record.h"

using namespace llvm;

static cl::opt<bool> DumpJson("dump-json");

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  return TableGenMain(argv[0], [](raw_ostream &Out, const RecordKeeper &Records) {
    EmitJSON(Records, Out);
    return false;
  });
}
