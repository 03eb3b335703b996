"""Seeded random rules that overlap heavily, and MIR for them to compete over.

The rules keep clear of the shapes on which llvm-tblgen's matcher is wrong, so the two matchers
must agree exactly. Every piece of C++ logs its call, and tosses a coin whose outcome depends on
all calls before it, so one call too many, too few or out of order shows.
"""

from tests.support.mir import function

HELPERS = """
#include "llvm/IR/IntrinsicsAArch64.h"
static bool toss(const char *Who, const MachineInstr &MI, Register Seen = Register()) {
  static uint32_t Seed = 1;
  static const unsigned Percent = std::atoi(std::getenv("HEADS_PERCENT"));
  errs() << Who << ' ' << printReg(MI.getOperand(0).getReg()) << ' ' << printReg(Seen) << '\\n';
  Seed = Seed * 1664525 + 1013904223;
  return (Seed >> 16) % 100 < Percent;
}
static void forget(MachineInstr &MI, MachineIRBuilder &B) {
  B.setInstrAndDebugLoc(MI);
  B.buildUndef(MI.getOperand(0).getReg());
  MI.eraseFromParent();
}
"""

ARITY = {"G_ADD": 2, "G_SUB": 2, "G_AND": 2, "G_ABS": 1, "G_FREEZE": 1, "G_FSHL": 3}
OPCODES = ["G_ADD", "G_ADD", "G_ADD", "G_SUB", "G_SUB", "G_AND", "G_ABS", "G_FREEZE", "G_FSHL"]
INTRINSICS = {f"int_aarch64_{name}": f"llvm.aarch64.{name}" for name in ("crc32b", "crc32w")}
"""Each takes two 32-bit values and gives one."""
LITERALS = [0, 0, 1, 1, -1, 2, 255]
FLAGS = {"FmNsz": "nsz", "FmArcp": "arcp"}
"""Flags that are not poison, which both matchers hand on."""


class _Match:
    """One tree of instruction patterns, in which all values have one type."""

    def __init__(self, rng, prefix="", in_fragment=False):
        self.rng = rng
        self.prefix = prefix
        self.in_fragment = in_fragment
        self.type = None if in_fragment else rng.choice([None, None, None, "i32", "i64", "v2i32"])
        self.may_call = not in_fragment and self.type in (None, "i32")
        self.patterns = []
        self.leaves = []
        self.inner = []
        self.loads = 0
        self.root_repeats_nested = False

    def instruction(self, result, depth):
        """Adds the pattern that defines `result`, after those it uses, and gives its opcode."""
        rng = self.rng
        opcode = rng.choice(OPCODES + [*INTRINSICS] * self.may_call)
        # llvm-tblgen's matcher takes any intrinsic for the second one of a rule.
        self.may_call &= opcode not in INTRINSICS
        operands = [self._typed(result)]
        own = []
        for _ in range(ARITY.get(opcode, 2)):
            operands.append(self._operand(depth, own))
        if rng.random() < 0.15:
            flags = [
                rng.choice([f, f, f"(not {f})"]) for f in rng.sample([*FLAGS], rng.randint(1, 2))
            ]
            operands.append(f"(MIFlags {', '.join(flags)})")
        self.patterns.append(f"({opcode} {', '.join(operands)})")
        return "G_INTRINSIC" if opcode in INTRINSICS else opcode

    def _operand(self, depth, own):
        rng, roll = self.rng, self.rng.random()
        if roll < (0.4, 0.15, 0)[depth]:
            name = self._fresh(self.inner, "t")
            self._definition(name, depth + 1)
            return f"${name}"
        if roll > 0.82:
            value = rng.choice(LITERALS)
            return f"({self.type} {value})" if self.type and rng.random() < 0.3 else str(value)
        if roll > 0.67 and (known := own if self.in_fragment and not depth else self.leaves):
            name = rng.choice(known)
            self.root_repeats_nested |= depth == 0 and name not in own
            return f"${name}"
        own.append(self._fresh(self.leaves, "x"))
        return self._typed(own[-1])

    def _definition(self, name, depth):
        roll = self.rng.random()
        if roll < 0.08 and self.type != "v2i32":
            self.patterns.append(f"(G_CONSTANT ${name}, {self.rng.choice([f'${name}_k', 0, 1])})")
        elif roll < 0.14 and not self.loads:
            # With two that are unsafe to fold, llvm-tblgen's matcher skips the next rule.
            self.loads += 1
            self.patterns.append(f"(G_LOAD ${name}, ${name}_p)")
        else:
            self.instruction(name, depth)

    def _fresh(self, names, letter):
        names.append(f"{self.prefix}{letter}{len(names)}")
        return names[-1]

    def _typed(self, name):
        return f"{self.type}:${name}" if self.type and self.rng.random() < 0.3 else f"${name}"


def random_rules(rng, count):
    """The text of `count` rules, named `r0` onwards."""
    repeating = set()
    kinds = [_pattern_rule] * 13 + [_fragment_rule] * 3 + [_opcode_rule] * 2 + [_variadic_rule] * 2
    return "".join(rng.choice(kinds)(rng, f"r{n}", repeating) for n in range(count))


def _pattern_rule(rng, name, repeating):
    while True:
        match = _Match(rng)
        opcode = match.instruction("out", 0)
        # llvm-tblgen may share such a check between two rules, and then runs it too early.
        if not (match.root_repeats_nested and opcode in repeating):
            break
    if match.root_repeats_nested:
        repeating.add(opcode)
    patterns = [*match.patterns[:-1], match.patterns[-1] + ":$mi"]
    rng.shuffle(patterns)
    values = match.leaves + match.inner
    seen = f", ${{{rng.choice(values)}}}.getReg()" if values else ""
    plain = len(match.patterns) == 1 and len(match.leaves) == ARITY.get(opcode, 2)
    for number in range(max(plain, rng.choice([0, 1, 1, 1, 2]))):
        patterns.append(_predicate(f"{name}.{number}", "*${mi}" + seen))
    return _rule(name, "out", patterns, _apply(rng, name, values, "*${mi}"))


def _fragment_rule(rng, name, _):
    """C++ is given only the root: llvm-tblgen binds other names as in the first alternative."""
    alternatives = []
    for _ in range(rng.randint(2, 3)):
        match = _Match(rng, "f", in_fragment=True)
        while not match.leaves:
            match = _Match(rng, "f", in_fragment=True)
            match.loads = 1
            match.instruction("d", 0)
        text = ", ".join(match.patterns).replace(f"${rng.choice(match.leaves)}", "$v")
        alternatives.append(f"(pattern {text})")
    fragment = f"def {name}_f : GICombinePatFrag<(outs root:$d), (ins $v),\n"
    fragment += "  [" + ",\n   ".join(alternatives) + "]>;\n"
    root = "*${out}.getParent()"
    if rng.random() < 0.4:
        patterns = [f"({name}_f $out, $x)"]
    else:
        other = rng.choice(["$y", "$u", "0", "1"])
        operands = rng.choice([f"$t, {other}", f"{other}, $t"])
        patterns = [f"({name}_f $t, $x)", f"({rng.choice(['G_ADD', 'G_SUB'])} $out, {operands})"]
        if other == "$u":
            patterns.insert(rng.randint(0, 2), f"({name}_f $u, $y)")
    if rng.random() < 0.7:
        return fragment + _rule(name, "out", patterns, _cxx_apply(name, root))
    return fragment + _rule(name, "out", patterns, _pattern_apply(rng, ["x"]))


def _opcode_rule(rng, name, _):
    opcodes = ", ".join(rng.sample([*ARITY, "G_BUILD_VECTOR"], rng.randint(1, 3)))
    patterns = [f"(wip_match_opcode {opcodes}):$mi", _predicate(name, "*${mi}")]
    return _rule(name, "mi", patterns, _cxx_apply(name, "*${mi}"))


def _variadic_rule(rng, name, _):
    fixed = [rng.choice([f"$x{n}", f"$x{n}", "0", "1"]) for n in range(rng.randint(0, 3))]
    packs = ["GIVariadic<>", "GIVariadic<2>", "GIVariadic<1, 2>", "GIVariadic<2, 3>"]
    seen = ""
    if len(fixed) < 2 or rng.random() < 0.5:
        fixed.append(rng.choice(packs) + ":$rest")
        seen = ", ${rest}.back().getReg()"
    patterns = [f"(G_BUILD_VECTOR $out, {', '.join(fixed)}):$mi", _predicate(name, "*${mi}" + seen)]
    return _rule(name, "out", patterns, _apply(rng, name, [], "*${mi}"))


def _predicate(who, arguments):
    return f'[{{ return toss("{who}", {arguments}); }}]'


def _apply(rng, name, values, root):
    return _cxx_apply(name, root) if rng.random() < 0.5 else _pattern_apply(rng, values)


def _cxx_apply(name, root):
    return f'[{{ if (!toss("{name}!", {root})) return false; forget({root}, B); }}]'


def _pattern_apply(rng, values):
    if not values:
        return "(G_IMPLICIT_DEF $out)"

    def value():
        if rng.random() < 0.25:
            return f'(GITypeOf<"$out"> {rng.choice(LITERALS)})'
        return f"${rng.choice(values)}"

    def built(result, *given):
        opcode = rng.choice(["G_SUB", "G_AND", "G_OR", "G_XOR", "G_MUL"])
        operands = [*given, value(), value()][:2]
        if rng.random() < 0.2:
            operands.append(f"(MIFlags {rng.choice([*FLAGS])})")
        return f"({opcode} {result}, {', '.join(operands)})"

    first, second = 'GITypeOf<"$out">:$n0', 'GITypeOf<"$out">:$n1'
    return rng.choice(
        [
            f"(GIReplaceReg $out, ${rng.choice(values)})",
            f"(COPY $out, ${rng.choice(values)})",
            built("$out"),
            f"{built(first)}, {built('$out', '$n0')}",
            f"{built('$out', '$n0', '$n1')}, {built(second)}, {built(first)}",
        ]
    )


def _rule(name, root, patterns, apply):
    match = ",\n         ".join(patterns)
    return (
        f"def {name} : GICombineRule<\n  (defs root:${root}),\n"
        f"  (match {match}),\n  (apply {apply})>;\n"
    )


def random_mir(rng, count, casts=0.2):
    """A file of `count` functions. `casts` is the chance that a scalar constant is behind one."""
    return "".join(function(_instructions(rng, casts), f"f{n}") for n in range(count))


def _instructions(rng, casts):
    bits, lanes = rng.choice([(32, 1), (32, 1), (64, 1), (8, 1), (32, 2), (32, 3), (16, 4)])
    scalar = f"s{bits}"
    type_ = scalar if lanes == 1 else f"<{lanes} x {scalar}>"
    lines, values = [], [f"%a({type_})", f"%b({type_})"]

    def define(text, of=type_):
        lines.append(f"%v{len(lines)}:_({of}) = {text}")
        return f"%v{len(lines) - 1}"

    def constant():
        value = rng.choice(LITERALS)
        # In a splat, llvm-tblgen's matcher takes the value from before the extension.
        if bits > 8 and lanes == 1 and rng.random() < casts:
            narrow = define(f"G_CONSTANT i8 {value}", "s8")
            return define(f"{rng.choice(['G_SEXT', 'G_ZEXT', 'G_ANYEXT'])} {narrow}", scalar)
        return define(f"G_CONSTANT i{bits} {value}", scalar)

    def operand():
        roll = rng.random()
        if roll < 0.25 and lanes == 1:
            return constant()
        if roll < 0.25:
            mixed = [rng.choice([constant, lambda: f"%e({scalar})"])() for _ in range(lanes)]
            return define("G_BUILD_VECTOR " + ", ".join(rng.choice([mixed, [constant()] * lanes])))
        if roll < 0.3:
            return define(f"G_LOAD %p(p0) :: (load ({type_}))")
        value = rng.choice(values[-3:] if roll < 0.8 else values)
        return define(f"COPY {value}") if rng.random() < 0.1 else value

    for _ in range(rng.randint(4, 14)):
        opcode = rng.choice(OPCODES + [*INTRINSICS] * (type_ == "s32"))
        flags = "".join(f"{flag} " for flag in FLAGS.values() if rng.random() < 0.3)
        operands = ", ".join(operand() for _ in range(ARITY.get(opcode, 2)))
        if opcode in INTRINSICS:
            opcode = f"G_INTRINSIC intrinsic(@{INTRINSICS[opcode]}),"
        values.append(define(f"{flags}{opcode} {operands}"))
    return "\n".join(lines)
