"""Input past a limit is refused, and input well above real use is not."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gicomb.source.diagnostics import InputError
from gicomb.tablegen import limits
from gicomb.tablegen.records import dump_json
from tests.tablegen.loading import Loaded


def chain(first, step, count):
    return first + "".join(step.format(n + 1, n) for n in range(count))


def value(expression):
    return f"def op; def a {{ int N = !size({expression}); }}"


TOO_MUCH = {
    "brackets": value("[" * 100_000 + "]" * 100_000),
    "statements": "if 1 then " * 100_000 + "def a;",
    "suffixes": "class C { C X = ?; } def c : C; def a { C N = c" + ".X" * 100_000 + "; }",
    "range": value("!range(0x7fffffffffffffff)"),
    "splat": value("!listsplat(0, 1000000000000)"),
    "slice": value("[0][0...1000000000000]"),
    "loop range": "foreach i = 0...1000000000000 in def a#i;",
    "doubled list": value("!foldl([0], !range(99), list_, _, list_ # list_)"),
    "doubled string": value('!foldl("x", !range(99), text, _, text # text)'),
    "doubled dag": value("!foldl((op 1), !range(99), d, _, !con(d, d))"),
    "doubled bits": chain("defvar b0 = {1};", "defvar b{0} = {{b{1}, b{1}}};", 99) + value("[b99]"),
    "recursion": "class C<int n> { int N = C<!add(n, 1)>.N; } def a { int N = C<0>.N; }",
    "aliases": chain("deftype T0 = int;", "deftype T{} = list<T{}>;", 300)
    + "def a { T300 N = []; }",
    "variables": chain("defvar v0 = 0;", "defvar v{} = v{};", 3000) + value("[v3000]"),
    "classes": chain("class C0;", "class C{} : C{};", 3000) + "def a : C3000;",
}
TOO_LONG = {
    "nested loops": "foreach i = 0...9999 in foreach j = 0...9999 in def a#i#_#j;",
    "nested operators": value("!foreach(i, !range(9999), !foreach(j, !range(9999), j))"),
    "branching class": "class C<string s> { int N = !if(!gt(!size(s), 60), 1, "
    '!add(C<s # "a">.N, C<s # "b">.N)); } def a { int N = C<"">.N; }',
    "branching multiclass": chain(
        "multiclass M0 { def x; }", "multiclass M{0} {{ defm a : M{1}; defm b : M{1}; }}", 60
    )
    + "defm a : M60;",
    "shared dag": value("!foreach(x, !foldl((op), !range(60), d, _, (op d, d)), x)"),
    "shared list": "class C<dag d>; " + value("[C<!foldl((op), !range(60), d, _, (op d, d))>]"),
    "printed dag": value("!repr(!foldl((op), !range(60), d, _, (op d, d)))"),
    "wide bits": "def a { list<bits<65536>> N = !range(5000); }",
    "many big lists": value("!foreach(i, !range(9999), !listsplat(i, 999999))"),
}


def codes(text, files=None):
    """Of the errors in looking up `a` and reading its field."""
    try:
        loaded = Loaded(text, files)
        record = loaded["a"]
        if record and record.has("N"):
            record.get("N")
    except InputError as error:
        return {each.code for each in error.diagnostics}
    return {code for code, _ in loaded.errors}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_large(case):
    assert codes(TOO_MUCH[case]) == {"limit"}


@pytest.mark.parametrize("case", TOO_LONG)
def test_too_much_work(case, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 20_000)
    assert codes(TOO_LONG[case]) == {"limit"}


@pytest.mark.parametrize("more", ["C<!add(n, 1)>", "C<!mul(n, 2)>, C<!sub(!mul(n, 2), 1)>"])
def test_records_that_hold_records_without_end(more, monkeypatch):
    monkeypatch.setattr(limits, "INSTANCES", 3000)
    loaded = Loaded(f"class C<int n> {{ list<C> More = [{more}]; }} def a : C<2>;")
    with pytest.raises(InputError) as caught:
        dump_json(loaded.records)
    assert {each.code for each in caught.value.diagnostics} == {"limit"}


def test_includes_that_are_too_deep_or_too_many():
    deep = {f"{n}.td": f'include "{n + 1}.td"' for n in range(200)}
    many = {f"{n}.td": f'include "{n + 1}.td" ' * 2 for n in range(50)} | {"50.td": ""}
    assert codes('include "0.td"', deep) == codes('include "0.td"', many) == {"limit"}


def test_one_excess_ends_all_slow_work(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 20_000)
    turns = []
    text = "foreach n = 0...199 in " + TOO_LONG["nested operators"].replace(
        "def op; def a", "def a#n"
    )
    with pytest.raises(InputError) as caught:
        dump_json(Loaded(text, checkpoint=lambda: turns.append(1)).records)
    assert [each.code for each in caught.value.diagnostics] == ["limit"]
    assert len(turns) < 50


@pytest.mark.parametrize(
    "text",
    [
        value("(op " * 190 + ")" * 190),
        "if 1 then " * 190 + value("[]"),
        value("!range(1000000)"),
        value('"x"' + ' # "x"' * 20_000),
        value('"x" ' * 20_000),
        chain("defvar v0 = 0;", "defvar v{} = v{};", 1900) + value("[v1900]"),
        chain("def r0 { int N = 0; }", "def r{} {{ int N = !add(r{}.N, 1); }}", 1900)
        + value("[r1900.N]"),
        chain("class C0<int n> { int N = n; }", "class C{}<int n> : C{}<n>;", 1900)
        + "def a : C1900<1>;",
        "foreach i = 0...19999 in def r#i;" + value("[r19999]"),
    ],
    ids=range(9),
)
def test_large_input_within_the_limits(text):
    loaded = Loaded(text)
    assert loaded["a"].get("N") >= 0
    assert loaded.errors == []


def test_threads_have_room_for_deep_input_and_the_recursion_limit_is_put_back():
    text = chain("defvar v0 = 0;", "defvar v{} = v{};", 1900) + value("[v1900]")
    before = sys.getrecursionlimit()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(codes, [text, TOO_MUCH["variables"], text])) == [
            *(set(), {"limit"}, set())
        ]
    assert sys.getrecursionlimit() == before < 40_000
