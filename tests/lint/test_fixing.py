"""`--fix` makes the fixes that do no harm, and no others."""

import os
import re
from pathlib import Path

import pytest

import gicomb

HEAD = 'include "gicomb/Prelude.td"\n'
INCLUDE = 'include "gicomb/Extensions.td"\n'
SLIP = "def slip : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)), (apply [{ go($x); }])>;\n"
FIXED = SLIP.replace("go($x)", "go(${x})")
ONE_ORDER = (
    "def one : GICombineRule<(defs root:$d),\n"
    "  (match (G_OR $d, (G_ABS $x), $y)), (apply (COPY $d, $x))>;\n"
)
BOTH_ORDERS = ONE_ORDER.replace(">;", ">, GICommutative;")
HARMFUL = {
    "a class that another rule needs as it is": """
        class Go<dag m> : GICombineRule<(defs root:$d), m, (apply [{ go($x); }])>;
        def has_x : Go<(match (G_CTPOP $d, $x))>;
        def lacks_x : Go<(match (G_CTLZ $d, $z))>;""",
    "defs that another rule borrows": """
        def a : GICombineRule<(defs root:$d, register_matchinfo:$m),
          (match (G_CTLZ $d, $x)), (apply [{ go(); }])>;
        def b : GICombineRule<a.Defs, (match (G_CTPOP $d, $x)), (apply [{ go(${m}); }])>;""",
    "match data that another build uses": """
        def a : GICombineRule<(defs root:$d, register_matchinfo:$m), (match (G_CTLZ $d, $x)),
        #ifdef NEW
          (apply [{ go(${m}); }])
        #else
          (apply [{ go(); }])
        #endif
        >;""",
    "an include that would define a name again": "def GIScalar;\n" + ONE_ORDER,
    "an order that would shadow another rule": ONE_ORDER
    + """
        def other : GICombineRule<(defs root:$d),
          (match (G_OR $d, 1, (G_ABS $x))), (apply (COPY $d, $x))>;
        def G : GICombineGroup<[one, other]>;""",
}


@pytest.mark.parametrize("name", HARMFUL)
def test_a_harmful_fix_is_left_out_and_the_others_are_made(write, command, name):
    path = write("r.td", f"{HEAD}{HARMFUL[name]}\n{SLIP}")
    status, _, summary = command("check", path, "--fix", "--order=listed")
    assert Path(path).read_text() == f"{HEAD}{HARMFUL[name]}\n{FIXED}"
    assert status == 0 and summary.endswith("fixed 1 in 1 file\n")


def test_an_include_is_not_put_where_a_macro_may_hide_it(write, command):
    text = f"{HEAD}#ifndef OLD\n{HEAD}{FIXED}#endif\n{ONE_ORDER}"
    assert command("check", write("r.td", text), "--fix")[2] == "found 1 hint\n"
    assert Path("r.td").read_text() == text


def test_an_include_is_not_put_in_a_comment(write, command):
    head = f"{HEAD.strip()} /* two\nlines */\n"
    command("check", write("r.td", head + ONE_ORDER), "--fix")
    assert Path("r.td").read_text() == head + INCLUDE + BOTH_ORDERS


def test_neighbouring_fixes(write, command):
    data = "(defs register_matchinfo:$a, register_matchinfo:$b, root:$d, register_matchinfo:$c)"
    path = write("r.td", HEAD + SLIP.replace("(defs root:$d)", data))
    assert command("check", path, "--fix") == (0, "", "fixed 4 in 1 file\n")
    assert Path(path).read_text() == HEAD + FIXED


def test_a_read_only_file_stays_and_the_others_are_fixed(write, command):
    os.chmod(write("locked.td", HEAD + SLIP), 0o444)
    status, out, _ = command("check", "locked.td", write("open.td", HEAD + SLIP), "--fix")
    assert status == 1 and "cannot fix 'locked.td': it is read-only [io]" in out
    assert Path("locked.td").read_text() == HEAD + SLIP
    assert Path("open.td").read_text() == HEAD + FIXED


CASES = Path(__file__).parent.parent / "cases" / "edits"
DATA = "def a : GICombineRule<(defs root:$d, register_matchinfo:$m), (match (G_CTLZ $d, $x)), "
UNUSED = DATA + "(apply [{ go(); }])>;\n"
BORROWER = "def b : GICombineRule<a.Defs, (match (G_CTPOP $d, $x)), (apply [{ go(${m}); }])>;\n"


def only_with(macro, text, otherwise=""):
    return f"#ifdef {macro}\n{text}\n#else\n{otherwise}\n#endif\n"


@pytest.mark.parametrize("name", ["fix-ifdef-data", "data-through-fragment"])
def test_match_data_that_is_used_out_of_sight_is_not_reported(write, command, name):
    text = (CASES / f"{name}.td").read_text()
    assert command("check", write("r.td", text), "--fix") == (0, "", "")
    assert Path("r.td").read_text() == text


def test_a_targets_instruction_is_not_commuted(write, command):
    write(
        "AMDGPUGISel.td",
        f"""{HEAD}{INCLUDE}
        let Namespace = "AMDGPU", isCommutable = 1, OutOperandList = (outs type0:$d),
            InOperandList = (ins type0:$a, type0:$b) in {{
          def V_ADD_U32_e32 : Instruction;
          def V_SUB_U32_e32 : Instruction;
        }}""",
    )
    text = (CASES / "fix-commutes-sub.td").read_text()
    assert command("check", write("r.td", text), "--fix") == (0, "", "")
    tree = gicomb.dump("r.td", "tree")
    write("r.td", text.replace("$a))>;", "$a))>, GICommutative;"))
    assert gicomb.dump("r.td", "tree") == tree
    for found in gicomb.compile("r.td").warnings, gicomb.check("r.td").diagnostics:
        told = sorted((d.code, d.span.text) for d in found)
        assert told == [("not-commuted", "V_ADD_U32_e32"), ("not-commuted", "V_SUB_U32_e32")]


@pytest.mark.parametrize(
    ("match", "orders", "is_told"),
    [
        ("(G_TOY_AVG $d, (G_ABS $x), $y)", 2, False),
        ("(G_TOY_CMP $d, (G_ABS $x), $y)", 1, True),
        ("(ADDrr $d, (G_ABS $x), $y)", 1, True),
        ("(G_OR $d, (ADDrr $x, $y), $z)", 2, True),
        ("(ADDrr $d, $x, $x)", 1, False),
        ("(G_ABS $t, $x), (either $d, $t, $y)", 2, False),
        ("(either_nested $d, $x)", 2, False),
        ("(one_way $d, $x)", 2, True),
    ],
)
def test_an_order_is_matched_or_its_author_is_told(write, match, orders, is_told):
    text = f"""{HEAD}{INCLUDE}
        let Namespace = "Toy", isCommutable = 1, OutOperandList = (outs type0:$d) in {{
          def ADDrr : Instruction {{ let InOperandList = (ins unknown:$a, unknown:$b); }}
          def G_TOY_AVG : GenericInstruction {{ let InOperandList = (ins type0:$a, type0:$b); }}
          def G_TOY_CMP : GenericInstruction {{ let InOperandList = (ins type0:$a, type1:$b); }}
        }}
        def either : GICombinePatFrag<(outs root:$d), (ins $a, $b),
          [(pattern (ADDrr $d, $a, $b)), (pattern (ADDrr $d, $b, $a))]>;
        def either_nested : GICombinePatFrag<(outs root:$d), (ins $a),
          [(pattern (ADDrr $d, $a, (G_ABS $b))), (pattern (ADDrr $d, (G_ABS $b), $a))]>;
        def one_way : GICombinePatFrag<(outs root:$d), (ins $a),
          [(pattern (ADDrr $d, $a, 0)), (pattern (ADDrr $d, $a, 1))]>;
        def r : GICombineRule<(defs root:$d), (match {match}), (apply [{{ go(); }}])>,
          GICommutative;
        def C : GICombiner<"C", [r]>;"""
    assert gicomb.dump(write("r.td", text), "tree").count("rule 0") == orders
    assert {d.code for d in gicomb.compile("r.td").warnings} == (
        {"not-commuted"} if is_told else set()
    )


@pytest.mark.parametrize(
    ("types", "orders"), [("llvm_i32_ty, llvm_i32_ty", 2), ("llvm_i64_ty, llvm_i32_ty", 1)]
)
def test_an_intrinsic_is_commuted_only_if_its_operands_are_alike(write, types, orders):
    text = f"""{HEAD}{INCLUDE}
        def int_f : Intrinsic<[llvm_i32_ty], [{types}], [IntrNoMem, Commutative]>;
        def r : GICombineRule<(defs root:$d), (match (int_f $d, $x, 0)), (apply [{{ go(); }}])>,
          GICommutative;
        def C : GICombiner<"C", [r]>;"""
    assert gicomb.dump(write("r.td", text), "tree").count("rule 0") == orders


MACROS = [f"M{number}" for number in range(9)]
REFUSED = {
    "a hidden borrower": ({"r.td": HEAD + UNUSED + only_with("X", BORROWER)}, "with -DX"),
    "two macros at once": (
        {"r.td": HEAD + UNUSED + only_with("X", only_with("Y", BORROWER))},
        "with -DX -DY",
    ),
    "a macro that is given": (
        {"r.td": HEAD + UNUSED + only_with("GIVEN", "", BORROWER)},
        "without -DGIVEN",
    ),
    "a macro of a hidden include": (
        {
            "r.td": HEAD + UNUSED + only_with("X", 'include "i.td"'),
            "i.td": only_with("Y", BORROWER),
        },
        "with -DX -DY",
    ),
    "a hidden include that is missing": (
        {"r.td": HEAD + UNUSED + only_with("X", 'include "lost.td"')},
        "cannot be read with -DX",
    ),
    "a second root": (
        {
            "r.td": UNUSED,
            "one.td": HEAD + 'include "r.td"\n',
            "two.td": HEAD + only_with("X", 'include "r.td"\n' + BORROWER),
        },
        "in two.td with -DX",
    ),
    "too many macros": (
        {"r.td": HEAD + UNUSED + "".join(only_with(macro, "") for macro in MACROS)},
        "limit of 256 settings",
    ),
    "C++ that a new order would reach": (
        {
            "r.td": HEAD
            + INCLUDE
            + only_with("X", "defvar p = [{ return f(); }];", "defvar p = (GIHasOneUse $x);")
            + ONE_ORDER.replace("$y))", "$y), p)")
        },
        "'one' would match in more ways with -DX",
    ),
    "a name that is right in another build": (
        {"r.td": HEAD + only_with("X", "defvar G_ABZ = G_CTLZ;") + FIXED.replace("G_ABS", "G_ABZ")},
        "'slip' would match other instructions with -DX",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_fix_that_fails_in_some_build_is_not_offered(write, name):
    files, reason = REFUSED[name]
    for path, text in files.items():
        write(path, text)
    for fix in False, True:
        report = gicomb.check("r.td", defines=["GIVEN"], fix=fix, ignore=["unlisted-rule"])
        (found,) = report.diagnostics
        assert not report.fixed and not found.fix and reason in found.notes[-1].message


def test_include_guards_and_harmless_macros_stop_no_fix(write):
    for macro in MACROS:
        write(f"{macro}.td", f"// A header.\n#ifndef {macro}\n#define {macro}\n#endif // {macro}\n")
    rest = "".join(f'include "{macro}.td"\n' for macro in MACROS) + only_with("X", FIXED)
    report = gicomb.check(write("r.td", HEAD + UNUSED + rest), fix=True)
    assert report.fixed == {"r.td": HEAD + UNUSED.replace(", register_matchinfo:$m", "") + rest}


def test_many_refused_fixes_do_not_crowd_out_a_good_one(write):
    pairs = (UNUSED + BORROWER for _ in range(60))
    text = "".join(re.sub(r"\b([ab])\b", rf"\g<1>{n}", each) for n, each in enumerate(pairs))
    report = gicomb.check(write("r.td", HEAD + text + SLIP), fix=True)
    assert report.fixed == {"r.td": HEAD + text + FIXED}


def test_a_parameter_that_another_build_uses_is_not_reported(write):
    chosen = (f"defvar p = (pattern (G_SHL $d, $x, {amount}));" for amount in ("$n", "0"))
    fragment = "def f : GICombinePatFrag<(outs root:$d), (ins $x, gi_imm:$n, gi_imm:$k), [p]>;"
    write("r.td", HEAD + only_with("X", *chosen) + fragment)
    (found,) = gicomb.check("r.td", select=["unused-parameter"]).diagnostics
    assert found.message.endswith("$k")
