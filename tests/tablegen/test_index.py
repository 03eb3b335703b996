"""The index finds statements without parsing, so its boundaries are held against the parser."""

import re
from pathlib import Path
from random import Random

import pytest

from gicomb.source.files import read_text
from gicomb.tablegen.syntax import grammar
from gicomb.tablegen.syntax.cache import ParseCache
from gicomb.tablegen.syntax.index import Index
from gicomb.tablegen.syntax.preprocess import Preprocessor
from gicomb.tablegen.syntax.tokens import reach, skip
from gicomb.tablegen.syntax.tree import Fault
from tests.tablegen.loading import Loaded
from tests.tablegen.programs import Program

OPAQUE = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*|/\*|\[\{(?s:.*?)\}\]')


def without_opaque(text):
    """A plain scan, token by token, that shares nothing with the index."""
    parts, at = [], 0
    while found := OPAQUE.search(text, at):
        end, depth = found.end(), found[0] == "/*"
        while depth:
            edge = re.compile(r"/\*|\*/").search(text, end)
            end, depth = edge.end(), depth + (1 if edge[0] == "/*" else -1)
        parts += [text[at : found.start()], " " * (end - found.start())]
        at = end
    return "".join([*parts, text[at:]])


def nested(entries):
    for entry in entries:
        yield entry
        yield from nested([*entry.body, *entry.orelse])


def check_boundaries(index):
    """Each statement is exactly one parse, and only braces and `else` lie between them."""
    text, at = index.text, 0
    plain = without_opaque(text)
    entries = list(nested(index.entries()))
    for entry in entries:
        assert re.fullmatch(r"(?:[\s{}]|else)*", plain[at : entry.start]), text[at : entry.start]
        tree = grammar.parse(entry.kind, text[entry.start : entry.head_end])
        assert not isinstance(tree, Fault) and not entry.fault, text[entry.start : entry.end]
        at = entry.head_end
        if entry.braced and not entry.orelse:
            block = plain[entry.head_end : entry.end]
            assert block.count("{") == block.count("}") and block.endswith("}")
    assert re.fullmatch(r"[\s}]*", plain[at:])
    keywords = [found.start() for found in re.finditer(r"(?<![\w$])defm?\b", plain)]
    assert keywords == [entry.start for entry in entries if entry.kind in ("def", "defm")]


def indexes(path, include_dirs):
    preprocessor = Preprocessor(include_dirs, (), read_text, ParseCache())
    preprocessor.run(str(path))
    return [unit.index for unit in preprocessor.units]


def test_boundaries_in_llvms_files(llvm):
    paths = sorted(Path(llvm.include_dir, "llvm").rglob("*.td"))
    assert len(paths) > 40
    found = {index.text: index for path in paths for index in indexes(path, [llvm.include_dir])}
    for index in found.values():
        check_boundaries(index)


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("language/*.td")), ids=str)
def test_boundaries_in_our_files(path):
    check_boundaries(*indexes(path, []))


@pytest.mark.parametrize(
    "text",
    [
        "def a : C<{1, 0}> { let B{0} = x{1}; } def b : C<x{1}{0}, (op {1}:$in)>;",
        "foreach i = {0-3} in let B = {1, 0}, D = (op $in, $then) in def a#i; def b;",
        "if x{0} then if y then def a; else def b; else { def c; } def d;",
        "multiclass M<bits<2> b = {0, 1}> : N<b{0}> { def a; } multiclass O : M; def b;",
        'let S = "in; {", C = [{ in } ; }] /* in */ in // in\n def a; def b;',
        "defset list<C> s = {} class\nC\n{\nlet\nX = 1;\ndefvar y = 2;\n}\ndef\nb\n;",
    ],
)
def test_boundaries_where_braces_and_keywords_mislead(text):
    check_boundaries(Index(text))


def outline(entries):
    return [(entry.kind, entry.start, entry.end) for entry in entries]


def test_the_order_of_questions_changes_no_answer(llvm, monkeypatch):
    """A statement near the end of a file is found without reading what is before it."""
    monkeypatch.setattr("gicomb.tablegen.syntax.index._WORTH_SKIPPING", 0)
    programs = [Program(Random(seed)) for seed in range(60)]
    loaded = [Loaded(program.text, program.files).records for program in programs]
    texts = [records._world.statements.units[0].index.text for records in loaded]
    texts += [each.text for each in indexes(f"{llvm.include_dir}/llvm/IR/IntrinsicsNVVM.td", [])]
    for text in texts:
        whole, backwards = Index(text), Index(text)
        whole.entries()
        for found in reversed(
            list(re.finditer(r"\b(?:def|let|class|include)", without_opaque(text)))
        ):
            at = found.start()
            assert outline(backwards.enclosing(at)) == outline(whole.enclosing(at))
        assert outline(backwards.entries()) == outline(whole.entries())


def test_reach_agrees_with_a_plain_scan():
    text = 'a "b [{ \\" /*" c //* [{ d\n e /* f /* g */ " */ h [{ i // " }] j /**/k // /* l\n m'
    plain = without_opaque(text)
    for offset in (index for index, character in enumerate(text) if character.isalpha()):
        assert (reach(text, 0, offset) == offset) == (plain[offset] != " "), text[offset]
    assert text[skip(text, text.index("/* f"))] == "h"


@pytest.mark.parametrize(
    "half_typed",
    [
        "def half : C<(op (op $a,",
        "def half : C<[1, 2",
        'def half : C<"open',
        "def half : C<(op (op [{ return f(); ",
        "def half : C<(op)> { let D = ",
        "def half : C<(op f(); g(); }])>;",
        "def half :",
        "\xa0def half : C<(op)>;",
    ],
)
def test_a_broken_statement_spoils_only_itself(half_typed):
    loaded = Loaded(
        f"def op; class C<dag d> {{ dag D = d; }}\n{half_typed}\n"
        "def next : C<(op [{ code }])>;\ndef user : C<(op half, next)>;\n"
    )
    first, second = loaded["user"].get("D").args
    assert (repr(first.value), second.value.get("D").args[0].value) == ("<invalid>", " code ")
    assert [(code, span.line) for code, _, span, *_ in loaded.diagnostics] == [("syntax", 2)]


def test_a_name_that_legal_code_swallows_points_at_that_code():
    loaded = Loaded(
        "class C<code c>;\ndef half : C<[{ f();\ndef next : C<[{ g(); }]>;\ndef a { C N = next; }"
    )
    loaded["a"].get("N")
    (error,) = loaded.diagnostics
    assert (error.code, [str(n.span) for n in error.notes]) == ("unknown-name", ["main.td:2:14"])


def test_syntax_errors_are_reported_in_the_root_and_in_files_with_rules():
    files = {"rules.td": "// GICombineRule\ndef b : ;", "other.td": "def c : ;"}
    loaded = Loaded('def a : ; include "rules.td" include "other.td"', files)
    assert [each.span.file.path for each in loaded.diagnostics] == ["main.td", "rules.td"]
    loaded.records.check_syntax(loaded.records.files[2])
    assert [each.span.file.path for each in loaded.diagnostics][2:] == ["other.td"]


def test_an_invisible_character_is_named():
    (error,) = Loaded("def a :\xa0C;").diagnostics
    assert "no-break space (U+00A0)" in error.message
    assert error.span.start == 7
