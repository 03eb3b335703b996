"""Holds the tokenizer against known tokens, and all that skips text against the tokenizer."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.syntax import grammar, tokens, tree
from gicomb.tablegen.syntax.brackets import Brackets
from gicomb.tablegen.syntax.index import Index
from gicomb.tablegen.syntax.search import Search
from gicomb.tablegen.syntax.tokens import tokenize
from tests.tablegen.test_index import nested

EXAMPLES = {
    "word": [*sorted(tokens.STATEMENT_KEYWORDS), "in", "then", "else", "a", "_b1", "8bit", "undef"],
    "number": ["0", "-12", "+3", "0x1F", "0b10"],
    "variable": ["$in", "$def"],
    "operator": ["!if", "!foreach"],
    "symbol": [*"{}{};;()<>[],:=#.?", "..."],
    "string": ['""', '"; def a {"', r'"\" // /* [{"', r'"\\"'],
    "code": ["[{}]", '[{ "; } // /* in }]', "[{\nlet x;\n[{ }]"],
    "comment": ['// " [{ /* def a;\n', "/**/", '/* "\ndef a; /* [{ */ // */'],
}
PIECES = st.lists(
    st.sampled_from(
        [(kind, text) for kind, texts in EXAMPLES.items() for text in texts],
    ),
    max_size=40,
)
GAPS = st.lists(st.sampled_from([" ", "\n", "\t", " \n "]), min_size=40, max_size=40)
SOUP = st.builds(
    lambda pieces, gaps: "".join(g + t for (_, t), g in zip(pieces, gaps, strict=False)),
    PIECES,
    GAPS,
)


@given(PIECES)
def test_tokens_that_are_joined_come_apart_again(pieces):
    found = tokenize(" ".join(text for _, text in pieces))
    assert [token[:2] for token in found] == [(kind, text.rstrip("\n")) for kind, text in pieces]


@given(st.lists(st.sampled_from([*'ab1 \n"\\$!#/*[{}]é\0', "[{", "}]", "\ndef a:"])).map("".join))
def test_the_tokens_of_any_text_cover_all_but_its_blanks(text):
    at = 0
    for _, written, start, end in tokenize(text):
        assert not text[at:start].strip(" \n") and written == text[start:end] != ""
        at = end
    assert not text[at:].strip(" \n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a "open\nb', ["a", '"open', "b"]),
        ("a /* /* */ b", ["a", "/* /* */ b"]),
        ("(op $", ["(", "op", "$"]),
        ("[{ f();\ndef b : C", ["[{ f();", "def", "b", ":", "C"]),
    ],
)
def test_unfinished_text(text, expected):
    assert [token.text for token in tokenize(text)] == expected


@settings(max_examples=300)
@given(SOUP, st.randoms())
def test_skipping_agrees_with_the_tokenizer(text, random):
    found = list(tokenize(text))
    for index, token in enumerate(found):
        following = (each.start for each in found[index + 1 :] if each.kind != "comment")
        assert tokens.skip(text, token.end) == next(following, len(text))
        assert tokens.reach(text, 0, token.start) == token.start
        if token.kind in ("string", "code", "comment"):
            for word in re.finditer(r"\w+", token.text):
                assert tokens.reach(text, 0, token.start + word.start()) == token.end
    some = [(random.randrange(t.start, t.end), t.kind) for t in found if random.random() < 0.3]
    assert list(tokens.kinds_at(text, [at for at, _ in some])) == [kind for _, kind in some]
    assert tokens.find_tokens(text, "def") == [t.end for t in found if t.text == "def"]


@settings(max_examples=500)
@given(SOUP)
def test_the_index_cuts_statements_only_between_tokens(text):
    found = [token for token in tokenize(text) if token.kind != "comment"]
    starts = {token.start for token in found}
    inside = {at for token in tokenize(text) for at in range(token.start + 1, token.end)}
    entries = list(nested(Index(text).entries()))
    for entry in entries:
        assert entry.start in starts and not inside & {entry.head_end, entry.end}
        own = [t.text for t in found if entry.start <= t.start < entry.head_end]
        if entry.kind in ("let", "foreach", "if"):
            assert not {"then" if entry.kind == "if" else "in", ";"} & {*own[:-1]}
    for token in found:
        covered = any(entry.start <= token.start < entry.head_end for entry in entries)
        assert covered or token.text in ("{", "}", "else")


@given(SOUP)
def test_the_search_misses_no_name_that_follows_its_keyword(text):
    found, search = list(tokenize(text)), Search(text)
    for keyword, name, after in zip(found, found[1:], found[2:], strict=False):
        if name.kind == "word" and keyword.text in ("def", "defvar") and after.text != "#":
            assert keyword.start in search.names[name.text] and name.text in search.ordinary_names
        elif name.kind == "word" and keyword.text == "class":
            assert keyword.start in search.classes[name.text]


def test_only_real_code_blocks_count_as_left_open():
    text = "// [{\ndef a : C<[{ f();\ndef b : C<[{ g();\nclass D : C<[{ h(); }]>;"
    blocks = [text[block.start : block.stop] for block in tokens.open_code_blocks(text)]
    assert blocks == ["[{ f();", "[{ g();"]


def test_a_conditional_in_cxx_is_not_one_of_tablegen():
    assert tokens.has_conditional("def a : C<\n#ifdef X\n1\n#endif\n>;")
    assert not tokens.has_conditional("def a : C<[{\n#ifdef X\n#endif\n}]>;\n#define Y\n")


def test_brackets_find_the_dags_that_the_grammar_does(llvm):
    paths = [*Path(__file__).parent.glob("language/*.td")]
    paths.append(Path(llvm.include_dir, "llvm/Target/GlobalISel/Combine.td"))
    count = 0
    for text in map(Path.read_text, paths):
        file = SourceFile("main.td", text)
        for entry in nested(Index(text).entries()):
            parsed = grammar.parse(entry.kind, text[entry.start : entry.head_end])
            if not isinstance(parsed, tree.Definition):
                continue
            brackets = Brackets(Span(file, entry.start, entry.head_end), text)
            values = [item.value for item in parsed.items if isinstance(item, tree.Binding)]
            nodes = [*parsed.parents, *filter(None, values)]
            for node in nodes:
                nodes += tree.children(node)
                if isinstance(node, tree.DagLiteral) and isinstance(node.operator, tree.Name):
                    group = brackets.group_at(entry.start + node.start + 1)
                    assert group.is_dag and group.head == node.operator.text
                    assert group.end == entry.start + node.end - 1
                    assert len(group.commas) == max(0, len(node.arguments) - 1)
                    count += 1
    assert count > 1000
