// What the files of rules share.
//
// TableGen has one namespace, so each helper has a prefix: GC_NAME is a set of opcodes, gc_name is
// a PatFrag, and GCName is a class. Every other def in these files is a rule.

// A rule whose root is $out. It builds as LLVM's helpers do, and so may reuse an instruction.
class GCRule<dag pattern, dag rewrite>
    : GICombineRule<(defs root:$out), pattern, rewrite>, GIReusing;

def GC_BITWISE : GIOneOf<[G_AND, G_OR, G_XOR]>;
def GC_SHIFT : GIOneOf<[G_SHL, G_LSHR, G_ASHR]>;
def GC_SHR : GIOneOf<[G_LSHR, G_ASHR]>;
def GC_EXT : GIOneOf<[G_ZEXT, G_SEXT, G_ANYEXT]>;
def GC_INT_TO_FLOAT : GIOneOf<[G_SITOFP, G_UITOFP]>;

// The low bits of each of these results depend only on the low bits of the operands.
def GC_MODULAR : GIOneOf<[G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR]>;

// With either operand of these fixed, the other can still give any result.
def GC_INVERTIBLE : GIOneOf<[G_ADD, G_SUB, G_XOR]>;

// These compute x * y + z. G_FMAD rounds the product, and G_FMA does not.
def GC_MULADD : GIOneOf<[G_FMAD, G_FMA]>;

// $a and $b are one register, or are equal constants.
def gc_one_value : GICombinePatFrag<(outs), (ins $a, $b), [
  (pattern (GIAnyOf (GISame $a, $b), (GIAllOf GISplat:$a, GISplat:$b, (GIEq $a, $b))))]>;
