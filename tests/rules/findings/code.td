// C++, flags and rules that classes make.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def flags_in_match : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b, (MIFlags $d)):$d),
//                                   ^ error[bad-flags] only an apply
  (apply "go();")>;

def flags_of_operand : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b)),
  (apply (G_SUB $d, $a, $b, (MIFlags $a)))>;
//                                   ^ error[unknown-operand] no matched instruction

def not_a_flag : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $a, $b, (MIFlags (not i32)))),
//                                        ^ error[bad-flags] not an instruction flag
  (apply "go();")>;

def dollars : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), [{ ok(${x}); }]),
//                         ^ warning[missing-return] no 'return'
  (apply [{ go($x, "$5", \$x); }])>;
//             ^ warning[dollar-without-braces] $x

class Binary<Instruction opcode> : GICombineRule<(defs root:$d),
  (match (opcode $d, $a, $b)), (apply "go();")>;
//       ^ error[operand-count] 'G_FMA' takes 4
def fine : Binary<G_ADD>;
def ternary : Binary<G_FMA>;

def pasted : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)),
  (apply !strconcat("first(${x});", " second(${y});"))>;
//                                           ^ error[unknown-operand] $y
