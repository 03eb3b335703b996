"""Each kind of change to some rules is found, and a change of spelling is not."""

import pytest

from gicomb.compare.behaviour import behaviour_of
from gicomb.compare.conditionals import conditionals
from gicomb.compare.differences import differences
from gicomb.rules.load import open_rules

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def data : GIDefMatchData<"int">;
def fast : Predicate<"isFast()">;
let Predicates = [fast] in
def a : GICombineRule<(defs root:$d), (match (G_OR $d, $x, 0)), (apply (COPY $d, $x))>;
def b : GICombineRule<(defs root:$d, data:$m), (match (G_OR $d, $y, 1)), (apply [{ f(${m}); }])>;
def C : GICombiner<"CImpl", [a, b]>;
"""


def behaviour(path, text):
    path.write_text(text)
    return behaviour_of(open_rules(path), "llvm")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("$x", "$other", []),
        ("(G_OR $d, $x, 0)", "(G_OR $d, $x, 2)", ["TESTS a"]),
        ("isFast", "isSlow", ["TESTS a"]),
        ("COPY", "G_FREEZE", ["ACTIONS a"]),
        ("f(${m})", "g(${m})", ["CODE b"]),
        ('"int"', '"long"', ["CODE b"]),
        ("CImpl", "Other", ["CODE C"]),
        ("$x))>", "$x))>, GICommutative", ["WIDENED a"]),
        ("[a, b]", "[b, a]", ["TRIED_EARLIER b a", "NUMBERED_EARLIER b a"]),
        ("[a, b]", "[b]", ["UNLISTED a C"]),
    ],
)
def test_changes(tmp_path, old, new, expected):
    before, after = (behaviour(tmp_path / "r.td", t) for t in (RULES, RULES.replace(old, new)))
    found = [f"{d.change.name} {d.name} {d.detail}".strip() for d in differences(before, after)]
    assert found == expected


@pytest.mark.parametrize(
    ("text", "macros"),
    [
        ("// a\n#ifndef G\n#define G\n#ifdef X\n#else\n#endif\n#endif // G\n", "X"),
        ("#ifndef G\n#define G\n#else\n#endif\n", "G"),
        ("#ifndef G\n#define G\n#endif\ndef a;\n", "G"),
        ("#ifndef G\n#define G\n#endif\n#ifdef X\n#endif\n", "GX"),
        ("/* a */ #ifdef X\n#endif\n// #ifdef Y\n", "X"),
    ],
)
def test_the_macros_that_a_file_tests(text, macros):
    assert conditionals(text).macros == set(macros)
