"""`gicomb export` and `export_rules`: which rules they choose, their statuses and their output."""

import re

import pytest

import gicomb

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
HALVED = """\
// Half of a doubled value.
def halved : GICombineRule<
\t(defs root:$d), (match (G_LSHR $d, (G_SHL $x, GISplat:$n), $n)),
\t(apply (G_AND $d, $x, (GILShr -1, $n)))>;
"""
NO_COUNTERPART = """\
def twice : GICombineRule<
  (defs root:$d), (match (G_CONSTANT_FOLD_BARRIER $d, (G_READCYCLECOUNTER))), (apply [{ f(); }])>;
"""


def defs(text):
    return re.findall(r"^def (\w+) : GICombineRule", text, re.M)


@pytest.mark.parametrize(
    ("options", "expected"),
    [("", ["one", "two"]), ("--rule two", ["two"]), ("--rule two --rule two", ["two"])],
)
def test_the_rules_that_are_written(gicomb_, options, expected):
    status, out, err = gicomb_(f"export top.td -I inc --to tablegen {options}")
    assert (status, defs(out), err) == (0, expected, "")


def test_llvms_own_rules_are_left_out_unless_named(llvm, folder):
    (folder / "mine.td").write_text(
        'include "llvm/Target/Target.td"\ninclude "llvm/Target/GlobalISel/Combine.td"\n'
        f'include "gicomb/Extensions.td"\n{HALVED}'
        'def C : GICombiner<"CImpl", [copy_prop, halved]>;\n'
    )
    for names, expected in (None, ["halved"]), (["C"], ["halved"]), ("copy_prop", ["copy_prop"]):
        assert gicomb.export_rules("mine.td", "tablegen", names, llvm=llvm.prefix).rules == expected


@pytest.mark.parametrize("to", ["tablegen", "alive2"])
def test_a_file_as_people_save_it_gives_the_same_text(gicomb_, folder, to):
    (folder / "clean.td").write_text(HEADER + HALVED)
    (folder / "saved.td").write_text(HEADER + HALVED, encoding="utf-8-sig", newline="\r\n")
    clean, saved = (gicomb_(f"export {name}.td --to {to}") for name in ("clean", "saved"))
    assert clean == saved and clean.status == 0 and "halved" in clean.out


def test_a_rule_that_cannot_be_said_leaves_earlier_output_whole(gicomb_, folder):
    (folder / "two.td").write_text(HEADER + HALVED + NO_COUNTERPART)
    (folder / "out.ll").write_text("earlier")
    status, _, err = gicomb_("export two.td --to alive2 -o out.ll")
    assert (status, (folder / "out.ll").read_text()) == (1, "earlier")
    assert re.search(r"two\.td:8:\d+: error: .*\[cannot-export\]", err)

    assert gicomb_("export two.td --to alive2 -o out.ll --keep-going -j1") == (1, "", err)
    assert (folder / "out.ll").read_text().count("define ") == 2
    kept = gicomb.export_rules("two.td", "alive2", keep_going=True)
    assert (kept.rules, [each.rule for each in kept.diagnostics]) == (["halved"], ["twice"])
    with pytest.raises(gicomb.InputError):
        gicomb.export_rules("two.td", "alive2", ["twice"], keep_going=True)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--to tablegen --rule onw", 1, "did you mean 'one'?"),
        ("--to tablegen -o inc/rules.td", 1, "it is also an input"),
        ("--to tablegen --triple riscv64", 2, "--triple needs --to test"),
        ("--to alive2 --pass some-combiner", 2, "--pass needs --to test"),
        ("--to test", 2, "--llvm PREFIX is needed"),
        ("--to html", 2, "invalid choice"),
    ],
)
def test_refusals(gicomb_, folder, options, status, message):
    before = (folder / "inc/rules.td").read_text()
    result = gicomb_(f"export top.td -I inc {options}")
    assert (result.status, result.out) == (status, "") and message in result.err
    assert (folder / "inc/rules.td").read_text() == before


def test_an_unknown_format_is_a_value_error(folder):
    with pytest.raises(ValueError, match="tablegen, test, alive2"):
        gicomb.export_rules("top.td", "html")
