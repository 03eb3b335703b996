"""What must hold for any text and any cursor. These call the features directly, to try many."""

import gc
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from gicomb.lsp.completion import complete
from gicomb.lsp.hover import hover
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.operand_types import inferred
from gicomb.lsp.operands import all_namespaces, follow
from gicomb.lsp.report import check
from gicomb.lsp.signatures import signature_named
from gicomb.lsp.view import open_view
from gicomb.lsp.wire import Positions
from gicomb.rules.builtins import CONSTANT_OPERATORS
from gicomb.source.files import SourceFile
from gicomb.tablegen.navigation import flattened
from tests.lsp.editor import CODECS, HEADER, offset_in, rule
from tests.lsp.test_navigation import SOUND, plain

TEXTS = [HEADER + plain(text).replace("‸", "") for text in SOUND.values()]
SLIPS = ["", "(", ")", "[{", "}]", "<", ">", "$", "${", '"', "/*", ",", ":", ";", "\n", "def ", "é"]


@pytest.fixture(scope="module")
def view_of():
    texts = Texts()

    def view(path, text=None):
        if text is not None:
            texts.unsaved[texts.real(str(path))] = text
        context = Settings().finder(texts).find(str(path))
        return open_view(str(path), context, texts, lambda: None, exhaustive=False)

    return view


@settings(max_examples=200)
@given(st.sampled_from(TEXTS), st.sampled_from(SLIPS), st.integers(0, 12), st.randoms())
def test_every_feature_answers_in_any_broken_text(view_of, text, slip, cut, random):
    at = random.randrange(len(HEADER), len(text))
    text = text[:at] + slip + text[at + cut**3 // 20 :]
    view = view_of(Path(__file__).with_name("unsaved") / "rules.td", text)
    for cursor in at, at + len(slip), random.randrange(len(text) + 1):
        replaced, _ = complete(view, cursor)
        assert replaced.start <= cursor <= replaced.end
        assert "\n" not in replaced.text
        if found := hover(view, cursor, {}):
            assert found[0].start <= cursor <= found[0].end
        assert all(0 < each <= len(text) for each in inferred(view.rules(view.records_at(cursor))))
    assert all(item.extent.contains(item.name) for item in flattened(view.outline()))


def test_the_scanner_finds_every_name_that_evaluation_does(view_of, llvm):
    view = view_of(llvm.include_dir / "llvm/Target/GlobalISel/Combine.td")
    spaces = all_namespaces(view)
    assert len(spaces) > 200
    for space in spaces:
        for name, span in {each.name: each.span for each in space.names}.items():
            operand = follow(view, name, [span], [space])
            assert not operand.computed
            written = {mention.written for mention in operand.mentions}
            assert written >= {each.span for each in space.names if each.name == name}


def test_an_operators_signature_comes_from_its_row(view_of, tmp_path, monkeypatch):
    row = CONSTANT_OPERATORS["GIAdd"]._replace(name="GIPick", arity=3, summary="b or c")
    monkeypatch.setitem(CONSTANT_OPERATORS, row.name, row)
    found = signature_named(view_of(tmp_path / "rules.td", HEADER), row.name)
    assert (found.label, found.summary) == ("(GIPick $a, $b, $c)", "b or c")


_TEXT = st.lists(st.sampled_from([*"a \té漢😀\f\u2028\x85\n", "\r\n"]), max_size=12).map("".join)


@given(_TEXT, _TEXT, st.sampled_from(list(CODECS)), st.randoms())
def test_an_edit_gives_the_editors_own_text(text, new, encoding, random):
    positions = Positions(encoding)
    file = SourceFile("", positions.normalise(text))
    start, end = sorted(random.randrange(len(file.text) + 1) for _ in range(2))
    range_ = types.Range(positions.position(file, start), positions.position(file, end))
    first, last = (offset_in(text, each, encoding) for each in (range_.start, range_.end))
    changed = positions.apply(file, types.TextDocumentContentChangePartial(range_, new))
    assert changed.text == re.sub("\r\n", "\n", text[:first] + new + text[last:])
    assert changed.text == file.text[:start] + positions.normalise(new) + file.text[end:]


def test_a_position_past_an_end_is_that_end():
    file = SourceFile("", "ab\ncd")
    assert [Positions().offset(file, types.Position(line, 99)) for line in (0, 1, 9)] == [2, 5, 5]


def test_edits_leave_nothing_behind(tmp_path):
    path, texts, snapshot, counts = str(tmp_path / "rules.td"), Texts(), None, []
    context = Settings().finder(texts).find(path)
    for number in range(1, 81):
        texts.unsaved[texts.real(path)] = HEADER + rule(f"(G_SHL $d, $a, {number})")
        snapshot = check(path, context, snapshot, False, texts, lambda: None).snapshot
        if number % 40 == 0:
            gc.collect()
            counts.append(len(gc.get_objects()))
    assert counts[1] - counts[0] < 40
