"""A file is checked in the context that builds it."""

import os

import pytest

import gicomb
from gicomb.project.finder import ContextFinder

PRELUDE = 'include "gicomb/Prelude.td"\n'


def rule(name, opcode="G_UMIN", result="$x"):
    parts = f"(match ({opcode} $d, $x, $x)), (apply (COPY $d, {result}))"
    return f"def {name} : GICombineRule<(defs root:$d), {parts}>;\n"


def combiner(*names):
    return f'def C : GICombiner<"CImpl", [{", ".join(names)}]>;\n'


def found(*paths, **options):
    return [(d.span.file.path, d.code, d.rule) for d in gicomb.check(paths, **options).diagnostics]


def test_a_root_beside_the_file_is_found_through_other_includes(write):
    write("Top.td", PRELUDE + 'include "Middle.td"\n' + combiner("a", "b"))
    write("Middle.td", 'include "sub/Rules.td"\n')
    write("sub/Rules.td", rule("a") + rule("b") + rule("spare", "G_UMAX"))
    write("Other.td", '// include "sub/Rules.td"\n')
    expected = [("sub/Rules.td", "shadowed-rule", "b"), ("sub/Rules.td", "unlisted-rule", "spare")]
    assert found("sub/Rules.td") == found(".") == expected
    assert found("Top.td") == []


def test_a_file_that_two_roots_include_is_a_library(write):
    write("Rules.td", rule("a") + rule("b", "G_UMAX"))
    for name in "ab":
        write(f"{name}.td", PRELUDE + 'include "Rules.td"\n' + combiner(name))
    assert found("Rules.td") == []


def test_a_complete_file_is_its_own_root(write):
    write("Rules.td", PRELUDE + rule("a") + combiner("a"))
    write("Wrapper.td", 'include "Rules.td"\n')
    assert ContextFinder().find("Rules.td").root == "Rules.td"


def test_only_the_errors_that_are_reached_are_shown(write):
    write("lib/Library.td", rule("used", result="$y") + rule("unused", result="$z"))
    write("Rules.td", PRELUDE + 'include "Library.td"\n' + combiner("used"))
    assert found("Rules.td", include_dirs=["lib"]) == [
        ("lib/Library.td", "unknown-operand", "used")
    ]


def test_errors_in_the_rest_of_the_root_are_shown_only_if_they_matter(write):
    write("Top.td", PRELUDE + 'include "Others.td"\ninclude "Rules.td"\n' + combiner("a", "bad"))
    write("Others.td", rule("bad", result="$y") + "def lost : GICombineGroup<[>;\n")
    write("Rules.td", rule("a", "G_UMAX"))
    assert found("Rules.td") == []
    write("Rules.td", rule("a", "G_UMAX") + 'def D : GICombiner<"DImpl", [lost]>;\n')
    assert found("Rules.td") == [("Others.td", "syntax", None)]


def test_a_rule_that_shadows_an_included_one_has_the_finding(write):
    write("lib/Library.td", rule("theirs"))
    write(
        "Rules.td", PRELUDE + 'include "Library.td"\n' + rule("ours") + combiner("ours", "theirs")
    )
    assert found("Rules.td", include_dirs=["lib"]) == [("Rules.td", "shadowed-rule", "ours")]


def test_settings(write):
    write(
        "gicomb.toml",
        'roots = ["a/b/Top.td"]\ninclude-dirs = ["x/y"]\ndefines = ["ON"]\nignore = ["GC4"]',
    )
    write("a/b/Top.td", PRELUDE + '#ifdef ON\ninclude "Rules.td"\n#endif\n' + combiner(*"aba"))
    path = write("x/y/Rules.td", rule("a") + rule("b") + rule("spare"))
    assert found(path) == [(path, "shadowed-rule", "b")]
    assert found(path, ignore=["shadowed-rule"]) == []
    assert found("a/b/Top.td") == []
    assert found("a/b/Top.td", select=["GC401"]) == [("a/b/Top.td", "listed-twice", "a")]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\nroots = [", 2, "invalid"),
        ('\n\nroots = "a.td"', 3, "list of strings"),
        ('roots = ["a.td"]', 1, "no file"),
        ("llvm = 22", 1, "must be a string"),
        ('order = "mine"', 1, "listed"),
        ('\nignore = ["shadow"]', 2, "unknown code"),
        ("[lint]", 1, "unknown setting"),
    ],
)
def test_bad_settings(write, text, line, words):
    write("gicomb.toml", text)
    (error,) = gicomb.check([write("r.td", PRELUDE), write("s.td", PRELUDE)]).diagnostics
    assert (error.code, error.span.line) == ("bad-config", line) and words in error.message


def test_compile_commands_in_a_build_folder(write):
    top = os.path.abspath(
        write("a/b/Top.td", PRELUDE + 'include "Rules.td"\n' + combiner("a", "b"))
    )
    path = write("x y/z/Rules.td", rule("a") + rule("b"))
    entry = '--- !FileInfo:\n  filepath: "{}"\n  includes: "{}"\n'
    folders = f"{os.path.dirname(top)};{os.path.abspath('x y/z')}"
    text = entry.format(os.path.abspath("gone.td"), folders) + entry.format(top, folders)
    write("build-debug/tablegen_compile_commands.yml", text)
    assert found(path) == [(path, "shadowed-rule", "b")]


@pytest.fixture
def tree(write):
    write("llvm/include/llvm/Target/Target.td", PRELUDE)
    write(
        "llvm/include/llvm/Target/GlobalISel/Combine.td",
        rule("generic") + rule("for_others", "G_SMAX"),
    )
    write(
        "llvm/lib/Target/Toy/Toy.td", 'include "llvm/Target/Target.td"\ninclude "ToyCombine.td"\n'
    )
    text = (
        'include "llvm/Target/GlobalISel/Combine.td"\n' + rule("own") + combiner("generic", "own")
    )
    return write("llvm/lib/Target/Toy/ToyCombine.td", text)


def test_an_llvm_tree_needs_no_settings(tree, monkeypatch):
    assert found("llvm/include/llvm/Target/GlobalISel/Combine.td") == []
    assert found(tree) == [(tree, "shadowed-rule", "own")]
    monkeypatch.chdir(os.path.dirname(tree))
    assert found("ToyCombine.td") == [("ToyCombine.td", "shadowed-rule", "own")]


def test_files_that_include_each_other(write):
    write("a.td", 'include "b.td"\n')
    write("b.td", 'include "a.td"\n')
    assert [code for _, code, _ in found("a.td")] == ["include"]


def test_llvms_own_rules(each_llvm):
    path = each_llvm.include_dir / "llvm/Target/GlobalISel/Combine.td"
    diagnostics = gicomb.check(path).diagnostics
    assert [d for d in diagnostics if d.severity == "error" or d.code == "rewrite-cycle"] == []
    if each_llvm.major == 22:
        assert [d.rule for d in diagnostics if d.code == "shadowed-rule"] == ["add_sub_reg"]
