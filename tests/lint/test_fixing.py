"""`--fix` makes the fixes that do no harm, and no others."""

import os
from pathlib import Path

import pytest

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
