"""Includes, macros, and the cache that an editor keeps between loads."""

import pytest

from gicomb.source.diagnostics import Diagnostics, InputError
from gicomb.tablegen.records import ParseCache, load
from gicomb.tablegen.syntax import grammar
from gicomb.tablegen.values import text_span
from tests.tablegen.loading import Loaded


def refusal(*arguments, **options):
    with pytest.raises(InputError) as caught:
        Loaded(*arguments, **options)
    (error,) = caught.value.diagnostics
    return error


def test_the_working_directory_comes_first_and_then_each_folder():
    files = {"a.td": "", "one/a.td": "", "one/b.td": "", "two/b.td": "", "two/c.td": ""}
    text = 'include "a.td" include "b.td" include "c.td" include "a.td"'
    found = Loaded(text, files, include_dirs=["one", "two"]).records.files
    assert [each.path for each in found] == ["main.td", "a.td", "one/b.td", "two/c.td"]


def test_a_missing_llvm_file_says_how_to_supply_it():
    error = refusal('include "llvm/Target/Target.td"')
    assert error.code == "include" and "-I" in error.help and "--llvm" in error.help


def test_an_unreadable_root(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*: is a directory"):
        load(str(tmp_path), diagnostics=Diagnostics())


def test_a_cycle_is_an_error_unless_it_is_guarded():
    error = refusal('include "a.td"', {"a.td": 'include "main.td"'})
    assert (error.code, error.span.file.path) == ("include", "a.td")
    guarded = '#ifndef A\n#define A\ninclude "main.td"\ndef a;\n#endif'
    assert Loaded(guarded)["a"]


def test_macros_come_from_the_command_line_and_from_earlier_files():
    text = 'include "a.td"\n#ifdef A\ndef a;\n#endif\n#ifdef B\ndef b;\n#endif\n'
    loaded = Loaded(text, {"a.td": "#define A"})
    assert (bool(loaded["a"]), bool(loaded["b"])) == (True, False)
    assert Loaded(text, {"a.td": ""}, defines=["B"])["b"]
    assert refusal("", defines=["B=1"]).code == "syntax"


def test_a_file_that_is_included_in_a_loop_sees_its_variable():
    loaded = Loaded('foreach i = [1, 2] in { include "a.td" }', {"a.td": "def a#i { int N = i; }"})
    assert loaded["a2"].get("N") == 2


def test_an_edit_parses_only_what_it_changed(monkeypatch):
    cache, files = ParseCache(), {"a.td": "class C<int n> { int N = n; }"}
    text = 'include "a.td"\ndef a : C<1>;\ndef b : C<2>;'
    before = Loaded(text, files, cache=cache)
    assert before["b"].get("N") == 2
    parsed, parse = [], grammar.parse
    monkeypatch.setattr(grammar, "parse", lambda *given: parsed.append(given) or parse(*given))
    after = Loaded(text.replace("<1>", "<\n100>"), files, cache=cache)
    assert (after["a"].get("N"), after["b"].field_span("N").line) == (100, 4)
    assert [text for kind, text in parsed if kind != "include"] == ["def a : C<\n100>;"]
    assert after.records.files[1] is before.records.files[1]


def test_the_cache_forgets_old_versions_of_a_statement():
    cache = ParseCache()
    for edit in range(50):
        Loaded(f"def kept; def edited{edit};", cache=cache)
    (file,) = cache._files.values()
    assert {*file._trees, *file._older} == {"def kept;", "def edited48;", "def edited49;"}


def test_what_an_include_brings_into_a_statement_keeps_its_place():
    text = 'def op; def a { dag D = (op 1,\ninclude "a.td"\n, "after", late); }'
    loaded = Loaded(text, {"a.td": '// first\n"inside", missing'})
    dag = loaded["a"].get("D")
    assert [(each.span.file.path, each.span.text) for each in dag.args] == [
        *[("main.td", "1"), ("a.td", '"inside"'), ("a.td", "missing")],
        *[("main.td", '"after"'), ("main.td", "late")],
    ]
    assert str(text_span(dag.args[1].value, 2, 4)) == "a.td:2:4"
    assert dag.span.text == text[text.index("(") : text.index(")") + 1]
    assert sorted(loaded.errors) == [("unknown-name", "late"), ("unknown-name", "missing")]


def test_an_edit_to_an_included_part_of_a_statement_is_seen():
    cache, text = ParseCache(), 'def a { int N = include "a.td"; }'
    assert [Loaded(text, {"a.td": n}, cache=cache)["a"].get("N") for n in "12"] == [1, 2]


def test_a_syntax_error_in_an_included_part_is_shown_there():
    (error,) = Loaded('def a { include "a.td" }', {"a.td": "int N;\nint = 1;"}).diagnostics
    assert (error.code, str(error.span)) == ("syntax", "a.td:2:5")


def test_a_statement_left_open_does_not_swallow_an_included_file():
    loaded = Loaded('def half :\ninclude "a.td"\ndef b : C;', {"a.td": "class C { int N = 1; }"})
    assert (loaded["b"].get("N"), loaded.errors) == (1, [("syntax", "include")])


def test_a_statement_must_end_in_its_own_file():
    (error,) = Loaded('def a include "a.td"', {"a.td": "; def b;"}).diagnostics
    assert "must end in the file" in error.help
