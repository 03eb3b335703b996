import pytest

from gicomb.source.files import SourceFile
from gicomb.tablegen.navigation import (
    Navigator,
    definitions,
    flattened,
    reference_at,
    references,
    uses,
)
from tests.tablegen.loading import Loaded

LIBRARY = "class Base<int n> { int Size = n; }\ndef op;\ndef x : Base<1>;\n"


def at(text):
    """Loads `text`, in which `|` is the cursor."""
    records = Loaded('include "lib.td"\n' + text.replace("|", ""), {"lib.td": LIBRARY}).records
    return records, reference_at(records, records.root, len('include "lib.td"\n') + text.index("|"))


@pytest.mark.parametrize(
    ("text", "kind", "place"),
    [
        ("def a { dag D = (op |x); }", "def", "lib.td:3:5"),
        ("def a : Ba|se<1>;", "class", "lib.td:1:7"),
        ("class A { list<|Base> L; }", "class", "lib.td:1:7"),
        ("def a : Base<|n = 1>;", "parameter", "lib.td:1:16"),
        ("class A<int x> : Base<|x>;", "parameter", "main.td:2:13"),
        ("def a : Base<1> { let |Size = 2; }", "field", "lib.td:1:25"),
        ("let |Size = 2 in def a : Base<1>;", "field", "lib.td:1:25"),
        ("def a : Base<1> { let append |Size = 2; }", "field", "lib.td:1:25"),
        ("let prepend |Size = 2 in def a : Base<1>;", "field", "lib.td:1:25"),
        ("defvar v = !sort(x, [1], |x);", "variable", "main.td:2:18"),
        ("defvar v = !switch(op, |x: 1, 2);", "def", "lib.td:3:5"),
        ("class A<Base b> { int N = b.|Size; }", "field", "lib.td:1:25"),
        ("class A<int Size> : Base<0> { int N = |Size; }", "field", "lib.td:1:25"),
        ("foreach x = [1] in def a#|x;", "variable", "main.td:2:9"),
        ("defvar v = !foreach(x, [1], |x);", "variable", "main.td:2:21"),
        ("defvar v = !foreach(x, [|x], x);", "def", "lib.td:3:5"),
        ("defvar v = 1; def a : Base<|v>;", "defvar", "main.td:2:8"),
        ("multiclass M<int x> { def a : Base<|x>; }", "parameter", "main.td:2:18"),
        ("multiclass M { def a; } defm b : |M;", "multiclass", "main.td:2:12"),
        ("deftype T = int; def a { |T N; }", "deftype", "main.td:2:9"),
    ],
)
def test_an_identifier_leads_to_its_definition(text, kind, place):
    symbol = at(text)[1].symbol
    assert (symbol.kind, str(symbol.span), symbol.computed) == (kind, place, False)


def test_a_pasted_name_is_computed_and_an_unknown_one_has_no_symbol():
    symbol = at("foreach i = [1] in def r#i; def a { dag D = (|r1); }")[1].symbol
    assert (symbol.name, symbol.span.text, symbol.computed) == ("r1", "r#i", True)
    assert at("def a { dag D = (|absent); }")[1].symbol is None


def test_uses_are_apart_from_namesakes_and_from_doubts():
    records, reference = at(
        "def a { dag D = (op |x, $x); code C = [{ x }]; } // x\n"
        "class A<int x> : Base<x>;\n"
        'def b { Base B = !cast<Base>("x"); }\n'
        "#ifdef NEVER\ndef c { dag D = (x); }\n#endif\n"
        "def d : x<;"
    )
    found = uses(records, reference.symbol)
    assert sorted(map(str, found.spans)) == ["lib.td:3:5", "main.td:2:21"]
    assert [span.line for span in found.doubtful] == [4, 6, 8]


def test_a_file_lists_its_definitions_and_references():
    records, _ = at("|class A; let Size = 1 in def a : Base<0>, A; def : A;")
    found = [
        (each.kind, each.name, whole.text) for each, whole in definitions(records, records.root)
    ]
    assert found == [("class", "A", "class A;"), ("def", "a", "def a : Base<0>, A;")]
    words = [each.span.text for each in references(records, records.root)]
    assert words == ["A", "Size", "a", "Base", "A", "A"]


def test_statements_say_where_they_are_and_what_they_make():
    records, _ = at("|multiclass M<int n = 1> { def a; }\nforeach i = [1, 2] in def b#i : Base<i>;")
    navigator = Navigator(records.root, records)
    include, multiclass, inner, _, looped = navigator.statements()
    assert include.included.path == "lib.td" and navigator.includes() == set(records.files)
    assert multiclass.parameters() == ["int n = 1"] and inner.records() == []
    assert (looped.top.kind, looped.stands_alone) == ("foreach", False)
    assert [record.name for record in looped.records()] == ["b1", "b2"]
    assert [span.text for span in looped.parents()] == ["Base<i>"]
    assert navigator.class_named("Base").symbol().span.file is include.included


def test_an_outline_needs_neither_records_nor_sound_statements():
    text = "def a /* x */ : B<(;\ndefset list<B> s = {\ndef b # i : C\n}\nclass [{ f();\ndef : D;"
    outline = flattened(Navigator(SourceFile("main.td", text), None).outline())
    assert [(each.name.text, each.parent) for each in outline] == [
        ("a", "B"),
        ("s", ""),
        ("b # i", "C"),
    ]


def test_a_suggestion_is_a_name_that_is_in_scope():
    """The fields of a class are not in scope in the arguments that are given to it."""
    loaded = Loaded("class C<dag d> { dag Defs = d; } def defs; def a : C<(efs)>;")
    loaded["a"].get("Defs")
    assert [each.help for each in loaded.diagnostics] == ["did you mean 'defs'?"]


def test_a_loop_over_the_word_multiclass_is_no_defm():
    loaded = Loaded('multiclass M { def a; } foreach s = ["multiclass"] in { def s; defm b : M; }')
    assert loaded["multiclass"].defm_spans == []
    assert [span.text for span in loaded["ba"].defm_spans] == ["M"]


def test_an_anonymous_record_has_no_symbol():
    records, _ = at("|def : Base<1>; def a { Base B = anonymous_0; }")
    assert records.derived_from("Base")[-1].name == "anonymous_0"
    assert references(records, records.root)[-1].symbol is None
