"""A name for both an instruction and an operand is reported where C++ leaves it in doubt."""

import pytest

ROOT = "(G_ABS $n, $x):$n"
"""The name stands for the instruction."""
NESTED = "(G_ABS $n, $x):$n, (G_CTPOP $d, $n)"
"""The name stands for the operand, which is nearer to the root."""

INSTRUCTION = [
    "f(*${n});",
    "f(* ( ${n} ), ${x});",
    "${n}->eraseFromParent();",
    "f((${n})->getParent());",
    "f(cast<GAdd>(${n}));",
    "if (auto *A = dyn_cast_or_null<llvm::GAdd>(${n})) f(A);",
    "MachineInstr *I = ${n}; f(I);",
]
OPERAND = [
    "f(${n}.getReg());",
    "f(2 * ${n}.getImm());",
    "return (${n}).isReg();",
    "const MachineOperand &O = ${n}; f(O);",
]
EITHER = ["f(${n});", "f(${n})->g();", "f<int>(${n}).g();", "auto v = ${n};", "f(*p, ${n});"]
NEITHER = ["f(${x});", "f(); // ${n}", 'f("${n}");']


def doubts(findings, text):
    """Gives what is said of the C++ by default. If selected, the lint always finds the name."""
    assert len(findings(text, select=["ambiguous-name"])) == 1
    return [d.notes[1].message for d in findings(text) if d.code == "ambiguous-name"]


@pytest.mark.parametrize("code", INSTRUCTION + OPERAND + EITHER + NEITHER)
@pytest.mark.parametrize(
    ("root", "match", "right"), [("n", ROOT, INSTRUCTION), ("d", NESTED, OPERAND)]
)
def test_in_a_rule(findings, root, match, right, code):
    text = f"def r : GICombineRule<(defs root:${root}), (match {match}), (apply [{{ {code}\n}}])>;"
    found = doubts(findings, text)
    assert len(found) == (code not in right + NEITHER)
    assert all(("could mean either" in each) == (code in EITHER) for each in found)


@pytest.mark.parametrize(
    ("code", "count"), [("${n}.isReg()", 0), ("f(${n})", 1), ("f(*${n}, ${n}.getReg())", 1)]
)
def test_in_a_fragment(findings, code, count):
    patterns = f"(pattern {NESTED}, [{{ return {code}; }}])"
    text = f"def f : GICombinePatFrag<(outs root:$d), (ins), [{patterns}]>;"
    assert len(doubts(findings, text)) == count


def test_the_code_of_a_fragment_sees_the_name_of_its_user(findings):
    text = """
        def f : GICombinePatFrag<(outs root:$r), (ins),
          [(pattern (G_ABS $r, $x), [{ return ${r}.isReg(); }])]>;
        def r : GICombineRule<(defs root:$d), (match (f $d):$d), (apply [{ go(*${d}); }])>;"""
    assert doubts(findings, text) == [
        "here it is the instruction, but the C++ takes it for the operand"
    ]
