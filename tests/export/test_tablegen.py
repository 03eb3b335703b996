"""The text of `gicomb export --to tablegen`, and whether each release's llvm-tblgen takes it.

To renew the golden file: `gicomb export golden/layout.td --to tablegen -o golden/layout.stock.td`.
"""

import re
import tomllib
from pathlib import Path

import pytest

import gicomb
from gicomb.diff.rule_sets import rule_set
from gicomb.export.tablegen.writer import exported_names, write_tablegen
from gicomb.rules.load import open_in_project
from gicomb.source.diagnostics import InputError
from gicomb.target.releases import name_in
from tests.export.exported import export_set, stock_matcher
from tests.support.matchers import PREAMBLE, rule_file
from tests.support.table import table_matcher

HERE = Path(__file__).parent
LIBRARY = HERE.parents[1] / "examples/library/Library.td"
HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


def rule(name, match, apply, mixins=""):
    return (
        f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>{mixins};\n"
    )


@pytest.fixture
def read(tmp_path):
    """`read(text)` gives the rules of the text's combiner, and its book."""

    def read(text, header=HEADER, **options):
        (path := tmp_path / "rules.td").write_text(rule_file(header + text), "utf-8")
        rules = rule_set(open_in_project(path, **options), None)
        return rules.combiner.rules, rules.file.book

    return read


@pytest.fixture(scope="module")
def library():
    return gicomb.export_rules(LIBRARY, "tablegen")


def test_the_layout():
    text = gicomb.export_rules(HERE / "golden/layout.td", "tablegen").text
    assert text == (HERE / "golden/layout.stock.td").read_text("utf-8")


def test_the_example_in_the_manual_is_real(read):
    page = (HERE.parents[1] / "docs/export-tablegen.md").read_text("utf-8")
    source, exported = re.findall(r"(?s)```\w+\n(.*?)```", page)[:2]
    assert write_tablegen(*read(source), 22).text == exported


def test_the_library_is_plain_and_keeps_its_names(library):
    assert not library.diagnostics
    assert [line for line in library.text.split("\n") if len(line) > 80 or line[-1:] == " "] == []
    assert "gicomb" not in library.text
    assert "wip_match_opcode" not in library.text
    assert {*library.rules} <= {*re.findall(r"^def (\w+)", library.text, re.M)}


def patterns(text):
    """Leaves out the C++, whose lambdas the rules of one export share."""
    return re.sub(r"(?s)\s*(?:(?:!strconcat\([^)]*\)|\w+) # )?\[\{.*?\}\]", "", text)


def test_rules_share_their_lambdas(library):
    lambdas = re.findall(r"^  +auto (Get\w+) = \[&\]", library.text, re.M)
    assert "defvar Declare" in library.text and len(lambdas) == len({*lambdas})


def test_a_rule_is_written_alike_alone_and_with_others(library):
    """Two patches that are exported apart must be able to stand side by side."""
    rules = rule_set(open_in_project(LIBRARY), None)
    for each in rules.combiner.rules:
        text = write_tablegen([each], rules.file.book, 22).text
        assert "defvar" not in text
        assert patterns(text) in patterns(library.text)


@pytest.mark.parametrize("source", ["library", "layout", "rows"])
def test_each_release_accepts_the_export(each_llvm, source, tmp_path):
    path = {"library": LIBRARY, "layout": HERE / "golden/layout.td"}.get(source)
    if not path:
        rows = tomllib.loads((HERE / "tablegen_rows.toml").read_text("utf-8"))["row"]
        known = [row["rules"] for row in rows if each_llvm.major >= row.get("since", 0)]
        text = re.sub(r"G_\w+", lambda m: name_in(each_llvm.major, m[0]), "\n".join(known))
        (path := tmp_path / "rows.td").write_text(rule_file(text), "utf-8")
    rules = rule_set(open_in_project(path, llvm=each_llvm.prefix), None)
    exported = export_set(rules, each_llvm.major, tmp_path / "exported.td")
    assert not exported.written.diagnostics
    matcher, origins = stock_matcher(each_llvm, exported)
    assert {origins[name] for name in matcher.rule_names} == {r.name for r in exported.rules}


def test_odd_names_and_text_stay_what_they_are(llvm, tmp_path):
    code = "int A[] = {1}; return A[int{0}];"
    text = "// A tree:\n//   / \\\n" + rule(
        '"if"', f'(G_ABS $d, $root), "{code}"', "(COPY $d, $root)"
    )
    text += (
        "class R : GICombineRule<(defs root:$d), (match (G_OR $d, $x, $x)), (apply (COPY $d, $x))>;"
    )
    text += 'def G : GICombineGroup<[!cast<GICombine>("if"), R<>]>;\n'
    (path := tmp_path / "rules.td").write_text(PREAMBLE + text)
    exported = gicomb.export_rules(path, "tablegen", "G", llvm=llvm.prefix).text
    assert "// A tree:\n//   / \\\n" in exported
    path.write_text(PREAMBLE + exported + 'def C : GICombiner<"CImpl", [G]>;\n')
    matcher = table_matcher(llvm, path)
    assert code in matcher.text and len(matcher.rule_names) == 2


def test_a_comment_that_ends_in_a_backslash_hides_nothing(read):
    text = rule("r", r'(G_ABS $d, $x), "return true; // \\"', "(GIReplaceReg $d, $x)")
    assert re.search(r"\\\n *//\n *;\n", write_tablegen(*read(text), 22).text)


def test_comments_for_gicombs_lints_are_left_out(read):
    ignore = "// gicomb: ignore[rule-order]\n"
    own = rule("r", f"(G_ABS $d, $x) // Inside. {ignore}", "(GIReplaceReg $d, $x)")
    text = write_tablegen(*read(f"// Above.\n//\n{ignore}{own.rstrip()} {ignore}"), 22).text
    assert text.startswith("// Above.\n//\n// Inside.\ndef r ")


def test_rules_with_the_same_initials_repeat_different_names(read):
    text = "".join(
        rule(f"fold_sub_{name}", f"(G_SUB $d, (G_{name.upper()} $x, $y), $x)", "(COPY $d, $y)")
        for name in ("add", "and")
    )
    rules, book = read(text)
    for each in rules:
        assert f", $x_{each.name})" in write_tablegen([each], book, 22).text


@pytest.mark.parametrize(
    ("release", "match", "apply", "message", "at"),
    [
        (19, "(G_ABDS $d, $x, $x)", "(COPY $d, $x)", "LLVM 19 has no G_ABDS", "G_ABDS"),
        (19, "(G_SMAX $d, $x, $y)", "(G_ABDU $d, $x, $y)", "LLVM 19 has no G_ABDU", "G_ABDU"),
        (
            19,
            "(G_SMAX $d, $x, $y)",
            "(G_ADD $d, (G_ABDU $x, $y), $x)",
            "LLVM 19 has no G_ABDU",
            "G_ABDU",
        ),
        (
            21,
            "(G_PTR_ADD $d, $x, 0, (MIFlags InBounds))",
            "(COPY $d, $x)",
            "LLVM 21 has no flag InBounds",
            "InBounds",
        ),
    ],
)
def test_what_a_release_lacks_is_an_error_at_its_place(read, release, match, apply, message, at):
    rules, book = read(
        rule("new", match, apply) + rule("old", "(G_OR $d, $x, $x)", "(COPY $d, $x)")
    )
    text, [error] = write_tablegen(rules, book, release)
    assert (error.code, error.severity, error.rule) == ("cannot-export", "error", "new")
    assert error.message == message
    assert at in error.span.text and "apply" not in error.span.text and "new" not in error.span.text
    assert re.findall(r"^def (\w+)", text, re.M) == ["old"]


def test_an_opcode_has_its_name_in_the_release(read):
    rules, book = read(rule("r", "(G_CTLZ_ZERO_UNDEF $d, $x)", "(G_CTLZ $d, $x)"))
    assert "(G_CTLZ_ZERO_POISON $d" in write_tablegen(rules, book, 23).text
    assert "(G_CTLZ_ZERO_UNDEF $d" in write_tablegen(rules, book, 22).text


def test_rules_that_cannot_keep_their_order_are_refused(tmp_path):
    """Each of three would have to overtake the last, and none can tell whether another fires."""
    apply = "[{ return tryTo(${d}); }]"
    text = rule("any", "(G_ADD $d, $x, $y)", apply)
    text += rule("constant", "(G_ADD $d, $x, GIConstant:$y)", apply)
    text += rule("both", "(G_ADD $d, GIConstant:$x, GIConstant:$y)", apply)
    text += rule("listed", "(G_ADD $d, $x, $y)", apply, ", GIListed")
    (path := tmp_path / "rules.td").write_text(rule_file(HEADER + text))
    with pytest.raises(InputError, match=r"llvm-tblgen would try '.*' before '.*', and both may"):
        gicomb.export_rules(path, "tablegen")


def test_a_rule_that_loses_its_place_to_one_that_stays_gets_a_warning(read):
    text = rule("stays", "(G_MUL $d, $x, 1)", "(COPY $d, $x)")
    text += rule("first", "(G_ABS $t, $x), (G_MUL $d, $t, $y)", "[{ return tryTo(${d}); }]")
    # The type that the apply reads counts as a test on $c, which no stock pattern can stand for.
    apply = '(G_CONSTANT GITypeOf<"$c">:$n, (GICttz $c)), (G_SHL $d, $x, $n)'
    text += rule("moves", "(G_MUL $d, $x, GIConstant:$c)", apply)
    rules, book = read(text)
    [warning] = write_tablegen(rules[2:], book, 22).diagnostics
    assert (warning.severity, warning.rule) == ("warning", "moves")
    assert warning.message.startswith("llvm-tblgen would try 'stays' before 'moves'")


def test_new_records_take_no_name_that_the_file_has(read):
    text = rule("r", "(G_SUB $d, (G_OR $x, $y), $y)", "(G_AND $d, $x, $y)", ", GICommutative")
    rules, book = read(text + "def r_form1;\nclass RForm;\n")
    names = exported_names(rules, book, 22)["r"]
    assert len({*names}) == 2 and "r_form1" not in names
    assert "class RForm<" not in write_tablegen(rules, book, 22).text


def test_in_place_it_refers_to_the_records_of_its_file(read):
    text = 'def Fast : Predicate<"true">;\n// Its comment.\nlet Predicates = [Fast] in\n'
    rules, book = read(text + rule("r", "(G_OR $d, $x, $x)", "(GIReplaceReg $d, $x)"))
    apart, in_place = (write_tablegen(rules, book, 22, in_place=k).text for k in (False, True))
    assert "Predicate<" in apart and "// Its comment." in apart
    assert in_place.startswith("def r :") and "let Predicates = [Fast];" in in_place


@pytest.mark.parametrize(
    ("type", "code", "value"),
    [
        ("long", "return ${n}++ == 0;", ["0"]),
        ("long", "${n} = ${n} + 1; return true;", ["0"]),
        ("long", "${n} = 1; return ${n} == 1;", []),
        ("SmallVector<Register>", "return find(${n});", []),
        ("Found", "return find(${n});", ["Found()"]),
        ("const MachineInstr *", "return find(${n});", ["nullptr"]),
        ("long double", "return find(${n});", ["decltype(${n})()"]),
    ],
)
def test_match_data_is_reset_only_where_it_could_be_read_first(read, type, code, value):
    text = rule("r", f"(G_ABS $d, $x), [{{ {code} }}]", "[{ use(${n}); }]")
    rules, book = read(text.replace("root:$d", f'root:$d, GIDefMatchData<"{type}">:$n'))
    text = write_tablegen(rules, book, 22).text.replace(code, "")
    assert re.findall(r"\$\{n\} = (.*);", text) == value
