"""What an editor relies on: the quick pass, cancelling, and work that grows with the input."""

import pickle
import random
import sys
from pathlib import Path

import pytest

from gicomb.lint.analyse import analyse
from gicomb.lint.fixes.edits import apply_edits
from gicomb.lint.incremental import slow_codes
from gicomb.lint.suppress import suppression
from gicomb.project.finder import ContextFinder
from gicomb.source.files import read_text
from gicomb.tablegen.records import ParseCache
from tests.bench.generator_inputs import synthetic

HEAD = 'include "gicomb/Prelude.td"\n'
RULES = """\
class Fold<Instruction op> : GICombineRule<(defs root:$d), (match (op $d, $x, $x)),
  (apply [{ go($x); }])>;
def frag : GICombinePatFrag<(outs root:$r), (ins $v, gi_imm:$n), [(pattern (G_ABS $r, $v))]>;
def a : GICombineRule<(defs root:$d), (match (frag $d, $x, 0)), (apply (COPY $d, $x))>;
def b : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)), (apply (COPY $d, $x))>;
let MaxPermutations = 2 in {
def c : Fold<G_ADD>;
def d : GICombineRule<(defs root:$d), (match (G_SUB $d, $x)), (apply (COPY $d, $y))>;
}
def group : GICombineGroup<[a, b]>;
def C : GICombiner<"CImpl", [group, c, d]>;
"""
CACHE = ParseCache()
CONTEXT = ContextFinder(reader=lambda path: "").find("/unsaved/rules.td")


def analysed(text, **options):
    def reader(path):
        return HEAD + text if path == CONTEXT.root else read_text(path)

    return analyse([CONTEXT.root], CONTEXT, reader=reader, cache=CACHE, **options)


def places(analysis, wanted=lambda code: True):
    found = (d for d in analysis.diagnostics if wanted(d.code))
    return sorted((d.span.start, d.span.end, d.code, d.message) for d in found)


TYPED = ["", "", "x", "$", " ", "\n", ")", "// ", "/*", "[{", '"', ";", "def ", ", $q"]


def is_quick(code):
    return code not in slow_codes()


@pytest.mark.parametrize("seed", range(40))
def test_the_quick_pass_agrees_with_a_complete_one(seed):
    rng = random.Random(seed)
    start = rng.randrange(len(RULES))
    edited = RULES[:start] + rng.choice(TYPED) + RULES[start + rng.choice([0, 1, 1, 4, 90]) :]
    original = analysed(RULES)
    snapshot = original.snapshot
    for text, complete in (edited, analysed(edited)), (RULES, original):
        quick = analysed(text, previous=snapshot)
        assert not quick.complete
        assert places(quick, is_quick) == places(complete, is_quick), text
        snapshot = quick.snapshot


def test_slow_findings_move_with_their_text_and_go_with_it():
    snapshot = pickle.loads(pickle.dumps(analysed(RULES).snapshot))
    moved = "// A new line.\n" + RULES.replace("def c :", "def c  :")
    assert places(analysed(moved, previous=snapshot)) == places(analysed(moved))
    assert "shadowed-rule" in {d.code for d in analysed(moved, previous=snapshot).diagnostics}
    mended = analysed(RULES.replace("(G_ABS $d, $x)", "(G_CTPOP $d, $x)"), previous=snapshot)
    assert "shadowed-rule" not in {d.code for d in mended.diagnostics}


def test_the_quick_pass_reads_only_the_edited_rule():
    quick = analysed(
        RULES.replace("(G_SUB $d, $x)", "(G_SUB $d)"), previous=analysed(RULES).snapshot
    )
    assert [record.name for record in quick.book._rules] == ["d"]


def test_it_can_be_cancelled():
    def cancel():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        analysed(RULES, checkpoint=cancel)


def test_each_warning_can_be_suppressed():
    before = analysed(RULES).diagnostics
    for found in (d for d in before if d.severity != "error"):
        text = apply_edits(HEAD + RULES, suppression(found).edits).removeprefix(HEAD)
        left = [d.message for d in analysed(text).diagnostics]
        assert left == [d.message for d in before if d is not found]


@pytest.mark.parametrize(
    ("code", "is_offered"),
    [("go(\n$x);", True), ("#define GO \\\n  go($x)\n", False), ('go(R"(\n)", $x);', False)],
)
def test_no_comment_is_put_where_it_would_change_the_cxx(code, is_offered):
    rule = f"def r : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)), (apply [{{ {code} }}])>;"
    (found,) = analysed(rule).diagnostics
    assert found.code == "dollar-without-braces" and bool(suppression(found)) == is_offered


def test_listed_order(findings):
    text = """
        def first : GICombineRule<(defs root:$d),
          (match (G_SUB $d, $x, (G_ABS $y))), (apply (COPY $d, $x))>;
        def same : GICombineRule<(defs root:$d),
          (match (G_ABS $t, $y), (G_SUB $d, $t, $t)), (apply (COPY $d, $y))>;
        def any : GICombineRule<(defs root:$d),
          (match (G_SHL $d, $x, $y)), (apply (COPY $d, $x))>;
        def opcodes : GICombineRule<(defs root:$m),
          (match (wip_match_opcode G_SHL, G_OR):$m), (apply [{ go(); }])>;
        def C : GICombiner<"CImpl", [first, same, any, opcodes]>;"""
    assert [(d.code, d.span.text) for d in findings(text, order="listed")] == [
        ("shadowed-rule", "same"),
        ("shadowed-rule", "G_SHL"),
    ]
    assert [d.code for d in findings(text)] == ["rule-order", "rule-order"]


def test_work_is_linear_in_the_number_of_rules(tmp_path, llvm):
    def calls(count):
        path, made = str(synthetic(tmp_path, llvm.include_dir, count).path), 0
        # With one root opcode, every rule competes with every other.
        text = Path(path).read_text()
        for opcode in {word for word in text.split() if word.startswith("(G_")}:
            text = text.replace(f"{opcode} $out", "(G_SUB $out")
        Path(path).write_text(text)

        def count_call(frame, event, _):
            nonlocal made
            made += event == "call" and "lint" in frame.f_code.co_filename

        context = ContextFinder(llvm=llvm.prefix).find(path)
        sys.setprofile(count_call)
        try:
            analyse([path], context)
        finally:
            sys.setprofile(None)
        return made

    assert calls(240) < 5 * calls(60)


def test_a_huge_pack_is_not_drawn(findings):
    text = """def r : GICombineRule<(defs root:$d),
      (match (G_BUILD_VECTOR $d, GIVariadic<16000000>:$p)), (apply (G_BUILD_VECTOR $d, $p))>;"""
    assert findings(text) == []


def test_a_rule_that_rewrites_its_input_away(findings):
    text = """
        def grow : GICombineRule<(defs root:$d),
          (match (G_ABS $d, $x)), (apply (G_FREEZE $d, (G_ABS $x)))>;
        def drop : GICombineRule<(defs root:$d),
          (match (G_ABS $d, $x), (GIHasOneUse $x)), (apply (GIReplaceReg $d, $x))>;
        def C : GICombiner<"CImpl", [drop, grow]>;"""
    assert [d.code for d in findings(text, order="listed")] == []


def test_a_pack_is_as_long_where_it_is_defined_as_where_it_is_used(findings):
    """A `G_BUILD_VECTOR` needs two lanes, although one part is enough for a `G_UNMERGE_VALUES`."""
    found = findings("""\
def r : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES GIVariadic<>:$lanes, $x), (G_BUILD_VECTOR $d, $lanes)),
  (apply (G_BUILD_VECTOR $d, $lanes))>;
""")
    assert [d.code for d in found] == ["rewrite-cycle"]
