"""Laziness must not change an answer."""

import json
from random import Random
from unittest import mock

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gicomb.source.diagnostics import InputError
from gicomb.tablegen.evaluate.dump import record_json
from gicomb.tablegen.navigation import Navigator
from gicomb.tablegen.records import dump_json
from tests.tablegen.agreement import differences
from tests.tablegen.loading import Loaded, reference_dump
from tests.tablegen.programs import Program
from tests.tablegen.programs_23 import Program23, TimedProgram23
from tests.tablegen.timed_programs import TimedProgram

randoms = st.integers(0, 1 << 32).map(Random)


@pytest.fixture(scope="session", params=[22, 23])
def dialect(request, llvm_release):
    """An LLVM, and the two kinds of random program in the language that it reads."""
    if request.param == 23:
        return request.getfixturevalue("reader_23"), Program23, TimedProgram23
    return llvm_release(22), Program, TimedProgram


def in_full(program):
    return json.loads(dump_json(Loaded(program.text, program.files).records))


@settings(max_examples=200)
@given(randoms)
def test_lookups_in_any_order_agree_with_full_evaluation(random):
    program = random.choice([Program] * 7 + [Program23])(random)
    full = in_full(program)
    names = sorted(program.wanted)
    random.shuffle(names)
    lazy = Loaded(program.text, program.files)
    for index, name in enumerate(names):
        alone = Loaded(program.text, program.files) if index < 4 else lazy
        record = alone[name]
        assert (record and record_json(record)) == full.get(name), name
        assert alone.errors == []


@settings(max_examples=60)
@given(randoms)
def test_derived_records_agree_with_full_evaluation(random):
    program = Program(random)
    full = in_full(program)
    for name in [*program.classes, "Late"]:
        found = Loaded(program.text, program.files).records.derived_from(name)
        assert sorted(each.name for each in found) == full["!instanceof"][name]


@settings(max_examples=120)
@given(random=randoms)
def test_full_evaluation_agrees_with_llvm(dialect, tmp_path_factory, random):
    llvm, kind, _ = dialect
    program, folder = kind(random), tmp_path_factory.mktemp("program")
    for name, text in {"main.td": program.text, **program.files}.items():
        (folder / name).write_text(text)
    theirs = reference_dump(llvm, folder / "main.td", [folder])
    assert isinstance(theirs, dict), theirs
    assert list(differences(in_full(program), theirs)) == []


@settings(max_examples=100)
@given(random=randoms)
def test_values_that_depend_on_time_or_folding_agree_with_llvm(dialect, tmp_path_factory, random):
    llvm, _, kind = dialect
    program, path = kind(random), tmp_path_factory.mktemp("program") / "main.td"
    path.write_text(program.text)
    theirs = reference_dump(llvm, path)
    assume(isinstance(theirs, dict))
    try:
        full = in_full(program)
    except InputError as error:
        # llvm-tblgen misses a second definition of a name that waits for an `!exists`.
        assume({each.code for each in error.diagnostics} != {"redefinition"})
        raise
    assert [each for each in differences(full, theirs) if each[0] != "anonymous"] == []
    names = [name for name in full if not name.startswith(("!", "anonymous"))]
    random.shuffle(names)
    lazy = Loaded(program.text)
    for index, name in enumerate(names):
        alone = Loaded(program.text) if index < 3 else lazy
        assert (record_json(alone[name]), alone.errors) == (full[name], [])


def test_a_cast_in_an_instance_is_made_as_of_its_first_use():
    loaded = Loaded(
        "class C { int N = 1; } class Get<string s> { int N = !cast<C>(s).N; }"
        'def early { int N = Get<"x">.N; } def x : C; def late { int N = Get<"x">.N; }'
    )
    loaded["late"].get("N")
    assert loaded.errors == [("unknown-name", '"x"')]


def test_a_loop_operator_that_waits_for_a_record_keeps_its_variable():
    text = """
        class Mark; class Id<int n> { int V = n; }
        defvar v = !head(!foreach(e, !filter(e, [1, 2], !exists<Mark>("m")) # [3], e));
        def a { int N = Id<v>.V; }
        def b { int N = !size(!instances<Id>()); }"""
    loaded = Loaded(text)
    assert (loaded["b"].get("N"), loaded["a"].get("N"), loaded.errors) == (1, 3, [])


def test_statements_that_share_a_stem_are_not_visited_again_for_each_name():
    loaded = Loaded("".join(f"foreach i = [{n}] in def r#i;\n" for n in range(200)))
    statements = loaded.records._world.statements
    with mock.patch.object(statements, "starting_at", wraps=statements.starting_at) as spy:
        assert [loaded[f"r{n}"].name for n in range(200)] == [f"r{n}" for n in range(200)]
    assert spy.call_count <= 2 * 200


def test_only_what_is_read_is_evaluated():
    loaded = Loaded("def a { int Good = 1; int Bad = !div(1, 0); }  def b : Missing;")
    assert loaded["a"].get("Good") == 1
    assert loaded.errors == []
    with pytest.raises(InputError, match="division by zero"):
        loaded["a"].get("Bad")


@pytest.mark.parametrize(
    "again",
    [
        "def r1;",
        "foreach i = 0...2 in def r#i;",
        'multiclass M { def "1"; } defm r : M;',
        "defvar r1 = 0;",
        'foreach s = ["r1"] in def s;',
        'def !strconcat("r", "1");',
        "def r /* pasted */ # 1;",
        'multiclass M { def r # NAME; } defm "1" : M;',
    ],
)
def test_a_needed_name_defined_again_in_a_file_with_rules_is_an_error(again):
    loaded = Loaded('def r1; include "other.td"', {"other.td": f"{again} // GICombine"})
    assert loaded["r1"].span.file.path == "main.td"
    assert [code for code, _ in loaded.errors] == ["redefinition"]


@pytest.mark.parametrize(
    "again", ["foreach i = 0...2 in def r#i;", 'multiclass M { def "1"; } defm r : M;', 'def "r1";']
)
def test_a_needed_name_made_again_from_its_stem_in_a_small_file_is_an_error(again):
    loaded = Loaded('def r1; include "other.td"', {"other.td": again})
    assert loaded["r1"].span.file.path == "main.td"
    assert [code for code, _ in loaded.errors] == ["redefinition"]


@pytest.mark.parametrize(("values", "errors"), [('"2", "3"', []), ('"2", "1"', ["redefinition"])])
def test_a_loop_over_strings_is_run_only_if_it_may_make_the_name(values, errors):
    files = {"other.td": f'foreach s = [{values}] in {{ def r#s; dump "run"; }}'}
    loaded = Loaded('include "other.td" def r1;', files)
    assert loaded["r1"]
    assert [code for code, _ in loaded.errors] == errors
    assert any(each.code == "dump" for each in loaded.diagnostics) == bool(errors)
    assert loaded["r2"].span.file.path == "other.td"


@pytest.mark.parametrize(
    "before", ['def s { string S = "//"; }', "/* // */", "def c { code C = [{\n// }]; }"]
)
def test_slashes_that_start_no_comment_hide_no_class(before):
    assert Loaded(f"\n// class C {{ int N = 0; }}\n{before} class C; def a : C;")["a"].is_a("C")


@pytest.mark.parametrize("others", [0, 100])
def test_exists_needs_no_proof_for_a_class_with_few_records(others):
    files = {"a.td": 'class C; foreach s = ["made"] in def s : C;' + "def : C;" * others}
    text = 'include "a.td" def a { list<bit> N = [!exists<C>("made"), !exists<C>("absent")]; }'
    assert Loaded(text, files)["a"].get("N") == [1, 0]
    quick = Loaded(text, files, exhaustive=False)
    quick["a"].get("N")
    assert quick.records.skipped_proof == bool(others)


def test_exists_needs_no_proof_beside_many_records_that_spell_out_their_names():
    plain = "".join(f"def r{each} : C;" for each in range(200))
    asked = ", ".join(f'!exists<C>("{name}")' for name in ("r7", "made", "absent", "late"))
    files = {"a.td": f'class C; {plain} foreach s = ["made"] in def s : C;'}
    text = f'include "a.td" def a {{ list<bit> N = [{asked}]; }} def late : C;' + "def : C;" * 100
    quick = Loaded(text, files, exhaustive=False)
    assert quick["a"].get("N") == [1, 1, 0, 0]
    assert not quick.records.skipped_proof


def test_exists_sees_a_record_from_a_later_file_of_an_earlier_turn():
    files = {
        "a.td": 'class C; foreach s = ["x", "y"] in { include "b.td" } def last;',
        "b.td": 'def seen # s { bit N = !exists<C>("x"); } include "c.td"',
        "c.td": "def s : C;",
    }
    loaded = Loaded('include "a.td"', files)
    assert [loaded[name].get("N") for name in ("seenx", "seeny")] == [0, 1]


def test_a_needed_name_written_twice_is_an_error_in_any_file():
    loaded = Loaded('include "a.td" include "b.td"', {"a.td": "def r;", "b.td": "def r;"})
    assert loaded["r"].span.file.path == "a.td"
    assert [(each.code, each.span.file.path) for each in loaded.diagnostics] == [
        ("redefinition", "b.td")
    ]


def test_an_instance_that_two_statements_wait_for_is_no_cycle():
    loaded = Loaded(
        "class C { int N = 1; } class Get<string s> { int N = !cast<C>(s).N; } def x : C;"
        "multiclass M<string s> { if Get<NAME>.N then def s; }"
        'defm x : M<"_a">; defm x : M<"_b">; def last { int N = Get<"x">.N; }'
    )
    assert loaded["last"].get("N") == 1
    assert loaded["x_a"] and loaded["x_b"] and loaded.errors == []


def test_a_record_takes_no_fields_from_a_class_that_is_only_declared():
    loaded = Loaded("class C; def early : C; class C { int X = 1; } def late : C;")
    assert (loaded["early"].has("X"), loaded["late"].get("X")) == (False, 1)
    assert [each.name for each in loaded.records.derived_from("C")] == ["early", "late"]


def test_derived_records_can_be_limited_to_files():
    loaded = Loaded('class C; include "a.td" def mine : C;', {"a.td": "def theirs : C;"})
    found = loaded.records.derived_from("C", [loaded.records.root])
    assert [each.name for each in found] == ["mine"]


def test_the_proof_can_be_skipped():
    text, files = 'include "a.td" def plain;', {"a.td": 'foreach s = ["made"] in def s;'}
    quick = Loaded(text, files, exhaustive=False)
    assert quick["plain"] and not quick.records.skipped_proof
    assert quick["made"] is None and quick.records.skipped_proof
    assert Loaded(text, files)["made"].name == "made"


def test_slow_work_can_be_cancelled():
    class Cancelled(Exception):
        pass

    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        Loaded("foreach i = 0...9999 in def r#i;", checkpoint=cancel)["r9999"]
    with pytest.raises(Cancelled):
        Loaded("".join(f"def r{each};" for each in range(200)), checkpoint=cancel)


def test_a_record_that_is_read_has_its_assertions_checked():
    loaded = Loaded('class C<int n> { int N = 0; assert n, "n is " # n; } def a : C<0>;')
    assert loaded["a"].get("N") == 0
    assert [each.message for each in loaded.diagnostics] == ["assertion failed: n is 0"]


def test_the_records_of_each_statement_of_a_file():
    records = Loaded("class C; foreach i = [1, 2] in def a#i; def b : Missing; def c;").records
    outermost = [s for s in Navigator(records.root, records).statements() if s.stands_alone]
    made = [[each.name for each in statement.records()] for statement in outermost]
    assert made == [[], ["a1", "a2"], [], ["c"]]


@pytest.mark.parametrize(("mode", "name"), [("append", "ab"), ("prepend", "ba")])
def test_a_name_may_come_from_a_field_that_a_let_adds_to(mode, name):
    named = f'class N<string s> {{ string V = s; let {mode} V = "b"; }}'
    files = {"a.td": named + 'def !strconcat(N<"a">.V, "c");'}
    assert Loaded('include "a.td"', files)[f"{name}c"]
