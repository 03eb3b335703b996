"""`gicomb try --why` explains logic, sets, lanes, packs, types, hooks and folds."""

import json
import subprocess
import sys

from tests.support.mir import function

RULES = """\
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def shift : GIOneOf<[G_SHL, G_LSHR]>;
def shapes : GICombinePatFrag<(outs root:$d), (ins $x), [
  (pattern (G_ABS $d, (shift (shift $x, $m), GIConstants:$n)), (GIUlt $n, 8)),
  (pattern (G_BSWAP $d, $x), (not (G_FREEZE (G_FREEZE $y)):$x), (GIAnyOf (G_ABS $z):$x, i16:$x)),
  (pattern (G_ICMP $d, GIIntPred<"eq|ne">, $x, $x)),
  (pattern (G_FMINNUM $d, $x, GINaN:$k)),
  (pattern (G_MERGE_VALUES $d, $x, GIVariadic<>:$xs), (GIEach (G_FREEZE 0):$xs)),
  (pattern (G_ROTL $d, $x, GISplat:$n), (GIIsLegal G_ADD, (GIWithWidth $x, $n))),
  (pattern (G_CTPOP $d, $x), (GINonZero $x))]>;
def r : GICombineRule<(defs root:$d), (match (shapes $d, $x)), (apply (G_IMPLICIT_DEF $d))>;
def fold : GICombineRule<(defs root:$d),
  (match (shift $d, GISplat:$a, GISplat:$b)), (apply (GIFold (shift $d, $a, $b)))>, GIReusing;
def C : GICombiner<"CImpl", [r, fold]>;
"""

K = "%k:_(s32) = G_CONSTANT i32 {}\n".format
CASES = [
    ("%r:_(s32) = G_ABS %a", "wanted G_SHL or G_LSHR, found %a"),
    (
        "%s:_(s32) = G_SHL %a, %b\n%t:_(s32) = G_LSHR %s, %b\n%r:_(s32) = G_ABS %t",
        "wanted the opcode that this set has elsewhere, found %s:_(s32) = G_SHL",
    ),
    (
        "%s:_(s32) = G_SHL %a, %b\n%t:_(s32) = G_SHL %s, %b\n%r:_(s32) = G_ABS %t",
        "wanted a constant in every lane, found %b",
    ),
    (
        K(9) + "%s:_(s32) = G_SHL %a, %b\n%t:_(s32) = G_SHL %s, %k\n%r:_(s32) = G_ABS %t",
        "this does not hold for %k = 9",
    ),
    (
        "%f:_(s32) = G_FREEZE %a\n%g:_(s32) = G_FREEZE %f\n%r:_(s32) = G_BSWAP %g",
        "what this rules out is so for %g:_(s32) = G_FREEZE %f",
    ),
    ("%r:_(s32) = G_BSWAP %a", "none of these holds for %a"),
    ("%r:_(s1) = G_ICMP intpred(ult), %a, %a", "wanted eq or ne, found intpred(ult)"),
    ("%r:_(s32) = G_FMINNUM %a, %b", "wanted a NaN, found %b"),
    ("%r:_(s64) = G_MERGE_VALUES %a, %b", "this fails for some element in %r:_(s64) = G_MERGE"),
    (K(0) + "%r:_(s32) = G_ROTL %a, %k", "there is no such type for"),
    (K(7) + "%r:_(s32) = G_ROTL %a, %k", "the target or the pass says no for"),
    ("%r:_(s32) = G_CTPOP %a", "no analysis shows this for %a"),
]


def reasons(llvm, folder, rule, bodies):
    (folder / "r.td").write_text(RULES)
    (folder / "f.mir").write_text("".join(function(b, f"f{n}") for n, b in enumerate(bodies)))
    command = [sys.executable, "-m", "gicomb", "try", "r.td", "f.mir", "--triple=aarch64"]
    command += [f"--llvm={llvm.prefix}", "--why", rule, "--format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {
        group["instructions"][0]["function"]: group["checks"][0]["found"]
        for group in json.loads(done.stdout)["missed"]
    }


def test_each_form_has_its_reason(llvm, tmp_path):
    found = reasons(llvm, tmp_path, "r", [body for body, _ in CASES])
    pairs = [(wanted, found.get(f"f{n}", "")) for n, (_, wanted) in enumerate(CASES)]
    assert [(wanted, reason) for wanted, reason in pairs if wanted not in reason] == []


def test_a_fold_that_would_be_poison(llvm, tmp_path):
    bodies = [K(n) + "%r:_(s32) = G_LSHR %k, %k" for n in (32, 31)]
    wanted = "this is poison, undefined behaviour or cannot be folded for %k = 32; %k = 32"
    assert reasons(llvm, tmp_path, "fold", bodies) == {"f0": wanted}
