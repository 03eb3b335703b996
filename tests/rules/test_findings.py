"""Each file in `findings/` says what must be found in it, and nothing else may be.

A comment `//   ^ error[code] words` expects a finding that starts above its caret.
"""

import re
from pathlib import Path

import pytest

import gicomb
from gicomb.rules.load import open_rules
from gicomb.source.render import render

HERE = Path(__file__).parent
MARKER = re.compile(r"// *\^ (error|warning)\[([\w-]+)\] (.*)")


def findings(path, **options):
    book = open_rules(path, **options)
    for record in book.records.derived_from("GICombinePatFrag", [book.records.root]):
        book.fragment(record)
    for record in book.records.derived_from("GICombineRule", [book.records.root]):
        book.rule(record)
    return book.diagnostics.in_source_order()


def place(diagnostic):
    return diagnostic.span.file.position(diagnostic.span.start)


@pytest.mark.parametrize("path", sorted(HERE.glob("findings/*.td")), ids=lambda path: path.stem)
def test_findings(path):
    expected, words, above = [], [], 0
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if marker := MARKER.fullmatch(line):
            expected.append(((above, line.index("^") + 1), marker[1], marker[2]))
            words.append(marker[3])
        else:
            above = number
    found = findings(path)
    assert [(place(d), d.severity, d.code) for d in found] == expected, "".join(map(render, found))
    assert [(d.message, w) for d, w in zip(found, words, strict=True) if w not in d.message] == []


CASES = {
    "apply-uses-own-def": [("pattern-cycle", 9, 23)],
    "bad-type": [("bad-type", 8, 18)],
    "frag-empty": [("bad-fragment", 6, 49)],
    "icmp-predicate": [("operand-kind", 9, 27)],
    "imm-no-type": [("cannot-infer-type", 10, 27, '(GITypeOf<"$v"> 1)')],
    "imm-overflow": [("literal-range", 8, 34), ("literal-range", 9, 31)],
    "inst-name-as-operand": [("operand-kind", 9, 25, "names an instruction")],
    "match-cycle": [("pattern-cycle", 8, 43)],
    "misspelt-opcode": [("unknown-name", 8, 11, "did you mean 'G_UMIN'?")],
    "nbsp": [("syntax", 7, 8, "no-break space")],
    "raw-intrinsic": [("bad-operand", 9, 29, "(int_ssa_copy $")],
    "replace-other-type": [("type-conflict", 9, 30, "i64", "i32")],
    "replace-other-type-temp": [("type-conflict", 9, 52, "i64", "i16")],
    "replace-self": [("pattern-cycle", 9, 30)],
    "sdag-opcode": [("bad-pattern", 8, 11, "did you mean 'G_UMIN'?")],
    "two-errors": [("operand-count", 8, 10), ("operand-count", 8, 29), ("operand-count", 12, 10)],
    "unbound-cxx": [("unknown-operand", 9, 23, "did you mean '${v}'?")],
    "unnamed-operand": [("bad-operand", 8, 24)],
    "unterminated-expansion": [("bad-expansion", 9, 16)],
    "wrong-temp-type": [("type-conflict", 12, 16, ":9:22: note: $p is i32")],
}


@pytest.mark.parametrize(
    "path", sorted(HERE.parent.glob("cases/errors/*.td")), ids=lambda p: p.stem
)
def test_error_cases(llvm, path):
    with pytest.raises(gicomb.InputError) as raised:
        gicomb.compile(path, llvm=llvm.prefix)
    found, expected = raised.value.diagnostics, CASES[path.stem]
    assert [(d.code, *place(d)) for d in found] == [case[:3] for case in expected]
    for diagnostic, case in zip(found, expected, strict=True):
        assert [words for words in case[3:] if words not in render(diagnostic)] == []


def test_an_error_in_a_class_names_the_def_that_used_it():
    (found,) = [d for d in findings(HERE / "findings/code.td") if d.rule == "ternary"]
    assert [note.span.text for note in found.notes] == ["ternary"]


def test_a_misspelt_operand_has_a_fix():
    (found,) = [d for d in findings(HERE / "findings/roots.td") if d.rule == "misspelt"]
    assert [(span.text, text) for span, text in found.fix.edits] == [("$dst", "$dest")]
