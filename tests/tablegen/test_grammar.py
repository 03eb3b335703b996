"""The grammar: its errors, its limits, and that its coarse terminals change nothing."""

import re
import subprocess
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from unittest import mock

import pyparsing as pp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.source.files import read_text
from gicomb.tablegen import limits, syntax
from gicomb.tablegen.syntax import grammar, terminals, tree
from gicomb.tablegen.syntax.index import Index


def copy_of(name):
    module = module_from_spec(find_spec(f"gicomb.tablegen.syntax.{name}"))
    module.__loader__.exec_module(module)
    return module


@pytest.fixture(scope="module")
def fine():
    """The grammar, built with coarse terminals that never match."""
    with mock.patch.object(terminals, "token", lambda *_: pp.NoMatch()):
        phrases = copy_of("phrases")
    with mock.patch.object(syntax, "phrases", phrases):
        made = copy_of("grammar")
    assert made.phrases is phrases
    return made


def plain(node):
    """A tree as lists and dictionaries, which can be compared."""
    if isinstance(node, dict):
        return plain(list(node.items()))
    if isinstance(node, list | tuple):
        return [plain(each) for each in node]
    if type(node).__module__ != tree.__name__:
        return repr(node)
    slots = [slot for base in type(node).__mro__ for slot in getattr(base, "__slots__", ())]
    names = [*slots, *getattr(node, "__dict__", ())]
    return {"class": type(node), **{name: plain(getattr(node, name)) for name in names}}


def parse(text, using=grammar):
    return using.parse(re.match(r"\w*", text)[0], text)


def statements(text, entries):
    for entry in entries:
        yield text[entry.start : entry.head_end]
        yield from statements(text, [*entry.body, *entry.orelse])


def check_files(paths, fine):
    texts = [read_text(str(path)) for path in paths]
    found = [each for text in texts for each in statements(text, Index(text).entries())]
    assert len(found) > 100
    for each in found:
        assert plain(parse(each)) == plain(parse(each, fine)), each


def test_coarse_terminals_on_the_language_tests(fine):
    check_files(Path(__file__).parent.glob("language/*.td"), fine)


def test_coarse_terminals_on_llvms_rules(fine, llvm):
    folder = Path(llvm.include_dir, "llvm/Target")
    check_files([folder / "GlobalISel/Combine.td", folder / "GenericOpcodes.td"], fine)


ATOMS = ["a", "G_ADD", "1x", "0", "-1", "0b10", "0xF", "?", "true", '"s"', r'"\n,)"', "[{ ),$x }]"]
ODD = [
    "",
    *'()[]{}<>,:;=.#"$-',
    "$x",
    "def",
    "NAME",
    "true",
    "[{",
    "1" * 30,
    r'"\q"',
    "/* , */",
    "// )\n",
]


def joined(items, opening, closing):
    separated = st.lists(items, max_size=3).map(lambda lists: [t for i in lists for t in [",", *i]])
    return separated.map(lambda tokens: [*opening, *tokens[1:], *closing])


def compound(value):
    operand = st.one_of(st.just(["$x"]), value, value.map(lambda tokens: [*tokens, ":", "$y"]))
    return st.one_of(
        joined(operand, ["(", "op", " "], [")"]),
        joined(operand, ["(", "match", " "], [")"]),
        joined(operand, ["(", 'T<"$x">', " "], [")"]),
        joined(operand, ["(", "T<", "[", "a", ",", "b", "]", ">", " "], [")"]),
        joined(operand, ["C<"], [">"]),
        joined(operand, ["!con("], [")"]),
        joined(value, ["!cond("], [")"]),
        joined(value, ["["], [",", "]"]),
        joined(value, ["["], ["]"]),
        joined(value, ["{"], ["}"]),
        joined(value, ["C", "<"], [">"]),
        joined(value, ["!op", "("], [")"]),
        value.map(lambda tokens: [*tokens, "#", "b"]),
    )


VALUES = st.recursive(st.sampled_from(ATOMS).map(lambda atom: [atom]), compound, max_leaves=8)
STATEMENTS = st.one_of(
    joined(VALUES, ["def ", "r", ":", "C", "<"], [">", ";"]),
    joined(VALUES, ["defm ", "r", ":", "M", "<"], [">", ";"]),
    joined(VALUES, ["def ", ":", "C", "<"], [">", ",", "D", "{", "}"]),
    joined(VALUES, ["def ", ":", "C<"], [">", ",", "D", ",", "E<", "1", ">", ";"]),
    joined(VALUES, ["class ", "D", ":", "C<"], [">", ",", "E", "{", "int ", "x", ";", "}"]),
    joined(VALUES, ["def ", "r", ":"], [";"]),
    joined(VALUES, ["class ", "D", "<", "int ", "a", ",", "dag ", "b", "="], [">", ":", "C", ";"]),
    joined(VALUES, ["defm ", "r", ":", "M<"], [">", "{", "}"]),
    joined(VALUES, ["def ", "r", ":", "C", "{", "let ", "x", "="], [";", "}"]),
    joined(VALUES, ["class ", "C", "{", "int ", "x", "="], [";", "}"]),
)
EDITS = st.lists(st.tuples(st.integers(1, 99), st.integers(0, 1), st.sampled_from(ODD)), max_size=2)


@settings(max_examples=600)
@given(STATEMENTS, EDITS, st.sampled_from(["", " ", "\n\t"]))
def test_coarse_terminals_change_no_tree_and_no_error(fine, tokens, edits, gap):
    for place, length, odd in edits:
        at = 1 + place % len(tokens)
        tokens[at : at + length] = [odd]
    text = gap.join(tokens)
    assert plain(parse(text)) == plain(parse(text, fine))


@pytest.mark.parametrize(
    ("before", "wrong", "after", "message"),
    [
        ("def a : C<(op $x ", "$y", ")>;", "expected ',' or ')', found '$y'"),
        ("def a : C<(op $x, ", ")", ">;", "expected a dag argument, found ')'"),
        ("def a : C<(op $x", "]", ">;", "expected ',' or ')', found ']'"),
        ("def a : C<1, /* 2 */ ", ">", ";", "expected a value, found '>'"),
        ("def a : C<[b", ":", "$x]>;", "expected ',' or ']', found ':'"),
        ("def a : C<[b, ", "let", "]>;", "expected a value, found 'let'"),
        ("def a : C<1>, ", ";", "", "expected a name, found ';'"),
        ("def a : C<", "!", ">;", "expected an operator, found '!'"),
        ("def a\t{ int ", "NAME", " = 1; }", "'NAME' is reserved for the record's name"),
        ("def a { let b = 1 ", "}", "", "expected ';', found '}'"),
        ("def a { ", "in", " }", "expected a field, 'let' or '}', found 'in'"),
        ("def a {}", ";", "", "no ';' follows a body in braces"),
        ("def a; ", "b", "", "expected the end of the statement, found 'b'"),
        ("def a ", ":", " // nothing", "expected a name after this"),
        ("def a ", "/*", " /* */ ;", "this comment has no closing '*/'"),
        ("def a : C<", "[{", " x >;", "this code block has no closing '}]'"),
        ("def a : C<", '"', "x>;", "this string is not closed on its line"),
        ("def a : C<(op ", "1" * 30, ")>;", "this number does not fit in 64 bits"),
        ("class C<int a, bit ", "a", ">;", "there is already a template parameter 'a'"),
        ("", "deff", " a;", "expected a statement, such as 'def' or 'class', found 'deff'"),
    ],
)
def test_error(before, wrong, after, message):
    fault = parse(before + wrong + after)
    assert fault[:3] == (message, len(before), len(before + wrong))
    assert fault.trailing == (before == "def a; ")


NESTS = [("(op ", ")"), ("(op $x, ", "):$y"), ("[", "]"), ("C<", ">"), ("!not(", ")"), ("a[", "]")]


@pytest.mark.parametrize(("opening", "closing"), NESTS)
def test_nesting_reaches_its_limit_with_linear_work(opening, closing):
    def nest(depth, middle="0"):
        return parse(f"def a : C<(op {opening * (depth - 2)}{middle}{closing * (depth - 2)})>;")

    choose = grammar.Choice.parseImpl
    with mock.patch.object(grammar.Choice, "parseImpl", autospec=True, side_effect=choose) as spy:
        assert nest(50, "0 0").message.startswith("expected")
    assert spy.call_count < 10 * 50
    assert isinstance(nest(limits.NESTING), tree.Definition)
    assert nest(limits.NESTING + 1).code == "limit"


def test_a_long_comment_before_a_bracket():
    """Work that grew with the square of the comment's length would take an hour."""
    [parent] = parse("def a : C<1 /*" + " " * 1_000_000 + "*/>;").parents
    assert [value.value for value, _ in parent.arguments] == [1]


def test_pyparsings_settings_are_neither_changed_nor_obeyed():
    program = """if True:
        import pyparsing as pp
        pp.ParserElement.set_default_whitespace_chars(" ")
        pp.ParserElement.enable_packrat()
        import gicomb
        print(gicomb.dump("examples/first.td", "records"), end="")
        assert pp.ParserElement.DEFAULT_WHITE_CHARS == " "
    """
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True)
    usual = re.sub(r"(?m)^ *(pp\.|assert).*", "", program)
    assert printed == subprocess.check_output([sys.executable, "-c", usual], cwd=root, text=True)


@pytest.mark.parametrize(
    "name", ["", "a", '""', 'a # "b:" # c', r'"\":"', "a /* : */ # b", "!cond(a: b)", "a // :\n# b"]
)
def test_a_name_alone_is_read_as_in_its_statement(name):
    for rest in ': M<"x:">;', ": N;":
        text = f"defm {name} {rest}"
        assert plain(grammar.parse_record_name(text)) == plain(parse(text).name)
