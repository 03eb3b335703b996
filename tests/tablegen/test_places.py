"""Values remember where they were written, and errors say what was meant."""

import pytest

from gicomb.source.diagnostics import InputError
from gicomb.tablegen.values import INVALID, UNSET, element_span, text_span
from tests.tablegen.loading import Loaded

PRELUDE = "def op; def i32; def i64; class Holds<dag d> { dag D = d; }\n"


def dag(expression):
    return Loaded(f"{PRELUDE}def a : Holds<{expression}>;")["a"].get("D")


def places(dag):
    return [(each.span.text, each.name_span and each.name_span.text) for each in dag.args]


def test_the_parts_of_a_dag():
    found = dag("(op:$top i32:$a, $b, (op 1))")
    assert (found.span.text, found.operator_span.text) == ("(op:$top i32:$a, $b, (op 1))", "op")
    assert (found.operator_name, found.args[1].value) == ("top", UNSET)
    assert places(found) == [("i32", "$a"), ("$b", "$b"), ("(op 1)", None)]


@pytest.mark.parametrize(
    "expression",
    [
        "!con((op i32:$a), (op i64))",
        "!foreach(x, (op i32:$a, i64), !subst(i32, i64, x))",
        "!setdagop((i32 i32:$a, i64), op)",
        "Holds<(op i32:$a, i64)>.D",
    ],
)
def test_arguments_keep_their_places(expression):
    assert places(dag(expression)) == [("i32", "$a"), ("i64", None)]


def test_a_built_dag_points_at_its_ingredients():
    assert places(dag('!dag(op, [i32, ?], ["a", "b"])')) == [("i32", '"a"'), ('"b"', '"b"')]


def test_elements_keep_their_places():
    loaded = Loaded(
        "class C<list<int> more> { list<bits<4>> L = !tail(!listconcat([0, 1], more) # [0x4]); }"
        "def a : C<!filter(n, [2, 9, 0b11], !lt(n, 5))>;"
    )
    found = loaded["a"].get("L")
    assert [element_span(found, index).text for index in range(4)] == ["1", "2", "0b11", "0x4"]


def test_characters_keep_their_places():
    loaded = Loaded(
        r'class C<code c> { code S = !strconcat("a\tb" "cd", c) # 7; } def a : C<[{ef}]>;'
    )
    text = loaded["a"].get("S")
    assert text == "a\tbcdef7"
    found = [text_span(text, start, end) for start, end in [(0, 3), (1, 2), (3, 7), (6, 7), (7, 8)]]
    assert [span and span.text for span in found] == [r"a\tb", r"\t", "cd", "f", None]


def test_a_field_points_at_what_gave_its_value():
    loaded = Loaded(
        "class A<int n, int d = 4> { int N = n; int D = d; int Sum = !add(n, 1); int Unset; }"
        "class B<int m> : A<m>; multiclass M<int k> { def _x : B<k>; } defm a : M<12>;"
    )
    found = [loaded["a_x"].field_span(name).text for name in ("N", "D", "Sum", "Unset")]
    assert found == ["12", "4", "!add(n, 1)", "Unset"]


def test_a_record_knows_what_made_it():
    loaded = Loaded(
        'multiclass M { def _x { int N = !div(1, 0); } } foreach s = ["a"] in defm s : M;'
    )
    record = loaded["a_x"]
    assert (record.span.text, record.extent.text) == ("_x", "def _x { int N = !div(1, 0); }")
    notes = ["in this use of the multiclass 'M'", "where 's' is \"a\""]
    assert [note.message for note in record.origin] == notes
    with pytest.raises(InputError) as caught:
        record.get("N")
    assert [note.message for note in caught.value.diagnostics[0].notes] == notes


def test_an_unknown_name_has_a_fix_and_spoils_nothing_else():
    loaded = Loaded(
        f"{PRELUDE}// def G_UMIX\ndef G_UMIN; def a : Holds<!con((op (G_UMNI $x)), (op i32))>;"
    )
    first, second = loaded["a"].get("D").args
    assert (first.value.operator, second.value.name) == (INVALID, "i32")
    (error,) = loaded.diagnostics
    assert (error.code, error.help) == ("unknown-name", "did you mean 'G_UMIN'?")
    assert [(edit.span.text, edit.text) for edit in error.fix.edits] == [("G_UMNI", "G_UMIN")]
