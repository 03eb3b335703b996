"""The type checker, the lints and the settings, with and without extended types."""

import pytest

import gicomb
from tests.lint.conftest import HEADER


def rule(name, match, apply):
    return f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>;\n"


def combiner(*rules):
    names = ", ".join(each.split()[1] for each in rules)
    return "".join(rules) + f'def C : GICombiner<"CImpl", [{names}]>;\n'


def one(match, apply):
    return combiner(rule("r", match, apply))


TWICE = "(G_FREEZE {}:$d, (G_FREEZE $x))"
ONCE = "(G_FREEZE $d, $x)"
CASES = {
    "a cast of kind": (
        one("(G_FNEG f32:$d, $x)", "(G_BITCAST i32:$i, $x), (G_BITCAST $d, $i)"),
        ["type-conflict"],
        [],
    ),
    "two formats in a match": (
        one("(G_FADD f16:$d, bf16:$x, $y)", "(G_FSUB $d, $x, $y)"),
        [],
        ["never-fires"],
    ),
    "two formats in an apply": (
        one("(G_FNEG bf16:$d, $x)", '(G_FMUL $d, $x, (f16 GIFloat<"-1.0">))'),
        [],
        ["type-conflict"],
    ),
    "a lane of another kind": (
        one("(G_FNEG v2f16:$d, $x)", "(G_BUILD_VECTOR $d, (i16 0), (i16 0))"),
        [],
        ["type-conflict"],
    ),
    "a rule for each kind": (
        combiner(rule("a", TWICE.format("f16"), ONCE), rule("b", TWICE.format("bf16"), ONCE)),
        ["shadowed-rule"],
        [],
    ),
    "a rule for every kind": (
        combiner(rule("a", TWICE.format("f16"), ONCE), rule("b", TWICE.format("f16"), ONCE)),
        ["shadowed-rule"],
        ["shadowed-rule"],
    ),
    "opposite rules for two formats": (
        combiner(
            rule("a", "(G_FCEIL f16:$d, $x)", "(G_FFLOOR $d, $x)"),
            rule("b", "(G_FFLOOR bf16:$d, $x)", "(G_FCEIL $d, $x)"),
        ),
        ["rewrite-cycle"],
        [],
    ),
    "an integer opcode on floats": (
        one("(G_ADD f32:$d, $x, $x)", "(G_SUB $d, $x, $x)"),
        [],
        ["wrong-kind"],
    ),
    "a float in a wider register": (
        one("(G_ANYEXT $d, f16:$x)", "(G_ZEXT $d, $x)"),
        [],
        [],
    ),
}


@pytest.mark.parametrize(("text", "without", "extended"), CASES.values(), ids=CASES)
def test_findings(text, without, extended, findings):
    assert [d.code for d in findings(text)] == without
    assert [d.code for d in findings(text, extended_llt=True)] == extended


def test_an_example_has_kinds(findings):
    forth = rule("a", "(G_SITOFP $d, $x)", "(G_UITOFP $d, $x)")
    back = rule("b", "(G_UITOFP $d, $x)", "(G_SITOFP $d, $x)")
    [cycle] = findings(combiner(forth, back), extended_llt=True)
    assert "%v0:_(f32) = G_SITOFP %v1(i32)" in str(cycle)


def test_types_are_named_as_in_mir(write):
    names = ["i1", "bf16", "f80", "f128", "ppcf128", "v4bf16", "nxv2f64", "v1f16"]
    rules = [rule(f"on_{name}", TWICE.format(name), ONCE) for name in names]
    tree = gicomb.dump(write("r.td", HEADER + combiner(*rules)), "tree", extended_llt=True)
    for spelt in *names[:5], "<4 x bf16>", "<vscale x 2 x f64>", "f16":
        assert f" {spelt}" in tree
    assert "s16" not in tree and "s16" in gicomb.dump("r.td", "tree")


def test_the_setting_of_a_project(write, command):
    write("r.td", HEADER + CASES["a cast of kind"][0])
    assert [command("check", "r.td", *more)[0] for more in ([], ["--extended-llt"])] == [1, 0]
    write("gicomb.toml", "extended-llt = true\n")
    assert [command("check", "r.td", *more)[0] for more in ([], ["--no-extended-llt"])] == [0, 1]
    write("gicomb.toml", 'extended-llt = "yes"\n')
    assert "'extended-llt' is either true or false" in "".join(command("check", "r.td")[1:])


@pytest.mark.parametrize("setting", ["true", "false"])
def test_a_build_keeps_to_its_command_line(setting, write, command):
    write("r.td", HEADER + one(TWICE.format("i32"), ONCE))
    write("gicomb.toml", f"extended-llt = {setting}\n")
    for is_on in True, False:
        status, matcher, warning = command("compile", "r.td", *["--extended-llt"] * is_on)
        assert status == 0 and ("== LLT::integer(32)" in matcher) == is_on
        assert ("[extended-llt-mismatch]" in warning) == (is_on != (setting == "true"))
