"""What a C++ compiler makes of gicomb's output."""

import re
import tomllib
from pathlib import Path
from random import Random

import pytest

import gicomb
from gicomb import host
from tests.llc import test_analyses, test_folding, test_hooks
from tests.support import random_rules
from tests.support.matchers import ALL_COMBINES, PREAMBLE, WARNINGS, Lab, rule_file


def many_kinds_of_rule():
    """Rules and helpers with every feature: LLVM's own, the cases', and random ones."""
    files = [
        tomllib.loads(path.read_text("utf-8"))
        for path in sorted(Path(__file__).with_name("cases").glob("keep-*.toml"))
    ]
    rules, helpers = random_rules.random_rules(Random(0), 30), {random_rules.HELPERS: None}
    for number, file in enumerate(files):
        text = file["rules"].partition("def inner : GICombineGroup")[0]
        rules += re.sub(r"def (\w+) : GICombineRule", rf"def \1_{number} : GICombineRule", text)
        helpers |= dict.fromkeys(re.split(r"\n(?=[a-z#])", file.get("helpers", "")))
    names = ", ".join(re.findall(r"def (\w+) : GICombineRule", rules))
    return f'{rules}def C : GICombiner<"CImpl", [all_combines, {names}]>;\n', "\n".join(helpers)


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("clang", ["-fsyntax-only"]),
        ("clang", ["-fsyntax-only", "-DNDEBUG"]),
        ("gcc", ["-g0"]),
        # Some of g++'s warnings come from its optimiser.
        ("gcc", ["-O2", "-g0", "-DNDEBUG"]),
    ],
    ids=["clang", "clang-NDEBUG", "gcc", "gcc-NDEBUG"],
)
def test_no_warnings(lab, compiler, flags, request):
    compiler = request.getfixturevalue(compiler)
    flags = [*WARNINGS, *flags, *["-Qunused-arguments"] * compiler.is_clang]
    options = {"compiler": compiler, "flags": flags, "name_rules": False, "cache": False}
    assert lab.gicomb(*many_kinds_of_rule(), **options).plugin.warnings == ""


@pytest.mark.parametrize("extended_llt", [False, True], ids=["llvm23-plain", "llvm23-extended"])
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_no_warnings_with_kinds_of_type(llvm_release, tmp_path, compiler, extended_llt, request):
    lab, compiler = Lab(llvm_release(23), tmp_path), request.getfixturevalue(compiler)
    flags = [
        *WARNINGS,
        *(["-fsyntax-only", "-Qunused-arguments"] if compiler.is_clang else ["-g0"]),
    ]
    options = {"compiler": compiler, "flags": flags, "extended_llt": extended_llt, "cache": False}
    assert lab.gicomb(*many_kinds_of_rule(), **options).plugin.warnings == ""


def every_form():
    """Rules that call every part of the runtime, and use only what LLVM 18 has."""
    folder = Path(__file__).with_name("cases")
    files = [folder / f"forms-{name}.toml" for name in ("lanes", "reusing")]
    texts = [tomllib.loads(path.read_text("utf-8"))["rules"] for path in files]
    texts += [test_folding.rules(", GIOnlyIfLegal"), test_analyses.RULES, test_hooks.rules()]
    return "".join(
        re.sub(r"def (\w+) : GICombineRule", rf"def \1_{number} : GICombineRule", text)
        for number, text in enumerate(texts)
    )


def test_no_warnings_about_the_forms_from_an_optimiser(lab, gcc):
    options = {"compiler": gcc, "flags": [*WARNINGS, "-O2", "-g0", "-DNDEBUG"], "cache": False}
    assert lab.gicomb(every_form(), **options).plugin.warnings == ""


@pytest.mark.parametrize(
    ("test", "parts"),
    [
        ("(not GISplat:$a)", []),
        ("(GIAnyOf GINaN:$a, i8:$a)", ["FLOATS"]),
        ("(GIHasOneUse $a)", ["EXTENSIONS"]),
        ("(GINonZero $a)", ["FLOATS", "EXTENSIONS", "ANALYSES"]),
        ("(GIIsLegalized)", ["LEGALITY", "EXTENSIONS", "HOOKS"]),
    ],
)
def test_a_part_of_the_runtime_is_written_only_if_it_is_used(tmp_path, test, parts):
    rules = f"""include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"
def r : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_AND, G_OR, G_SMIN]> $d, $a, $a), {test}), (apply (COPY $d, $a))>;"""
    (tmp_path / "r.td").write_text(rule_file(rules))
    text = gicomb.compile(tmp_path / "r.td").matchers[0].text
    assert re.findall(r"^#ifndef GICOMB_(\w+)", text, re.M) == ["RUNTIME", *parts]
    assert text.count("gicomb::same(") == 1, "the three root opcodes share their checks"


def test_no_warnings_on_any_release(each_lab, clang):
    flags = [*WARNINGS, "-fsyntax-only", "-Qunused-arguments"]
    for rules in ALL_COMBINES, every_form():
        built = each_lab.gicomb(rules, compiler=clang, flags=flags, cache=False)
        assert built.plugin.warnings == ""


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param("", id="no-rules"),
        pytest.param(
            "def r : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)),"
            " (apply [{ return true; }])>;",
            id="nothing-used",
        ),
    ],
)
def test_no_warnings_about_what_a_small_combiner_leaves_unused(lab, rules):
    assert lab.gicomb(rules, flags=WARNINGS).plugin.warnings == ""


def test_errors_point_into_the_rule_file(lab):
    rules = """\
def Feature : Predicate<"Subtarget->in_feature()">;
class Twice<Instruction op> : GICombineRule<(defs root:$d),
  (match (op $d, $x, $x), [{ return in_class(${x}); }]), (apply (COPY $d, $x))>;
def frag : GICombinePatFrag<(outs root:$d), (ins $x),
  [(pattern (G_ABS $d, $x), "return in_fragment(${x});")]>;
def a : Twice<G_UMIN> { let Predicates = [Feature]; }
def b : GICombineRule<(defs root:$d),
  (match (frag $d, $x), [{
    return ${x}.isReg() &&
           in_match(${x});
  }]),
  (apply [{

    // A comment, and a blank line before it.
    in_apply(${d});
  }])>;
def C : GICombiner<"CImpl", [a, b]>;
"""
    path = lab.file('odd "name\\.td', PREAMBLE + rules)
    with pytest.raises(host.BuildError) as raised:
        lab.gicomb(path)
    errors = re.findall(r"^(.*):(\d+):\d+: error: .*?'(in_\w+)'", raised.value.detail, re.M)
    found = {name: (file, int(line)) for file, line, name in errors}
    found.pop("in_feature")
    assert found == {
        name: (str(path), number)
        for number, line in enumerate(path.read_text().split("\n"), 1)
        for name in re.findall(r"\b(in_(?!feature)\w+)", line)
    }
