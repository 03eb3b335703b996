"""Each builtin that no constant decides holds in llc where it should, and only there."""

import re
from typing import NamedTuple

from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, TYPE_OPERATORS
from tests.support.mir import function


class Where(NamedTuple):
    """An instruction `%v = ...` on `%x` and `%y`, in a function of a target."""

    value: str = "%v:_(s32) = G_FADD %x, %y"
    flags: str = "-mtriple=aarch64"
    fields: str = ""


def of(type_, **more):
    return Where(f"%v:_({type_}) = G_FADD %x({type_}), %y({type_})", **more)


def loading(access):
    return Where(f"%v:_(s32) = G_LOAD %x(p0) :: ({access})")


PLAIN, LATE = Where(), Where(fields="legalized: true")
RISCV, GPU = "-mtriple=riscv64", "-mtriple=amdgcn -mcpu=gfx906"
FLUSHING = (
    "machineFunctionInfo: {mode: {fp32-input-denormals: false, fp32-output-denormals: false}}"
)
EARLY_GPU = Where(flags=GPU, fields=FLUSHING)
LATE_GPU = Where(flags=GPU, fields=f"legalized: true\n{FLUSHING}")
FUSED = Where("%v:_(s32) = contract G_FADD %x, %y")
SHARED = Where("%v:_(s32) = G_FADD %x, %x")
SUM, LOAD = "(G_FADD $x, $y):$v", "(G_LOAD $x):$v"
BYTE, HALF = "(GIWithWidth $v, 8)", "(GIWithWidth $v, 16)"
WORD, LONG = "(GIWithWidth $v, 32)", "(GIWithWidth $v, 64)"

EXAMPLES = [
    # A pattern, a condition on it, where that holds, and where it does not.
    (SUM, "(GIIsLegal G_ADD, $v)", [PLAIN, of("<2 x s32>")], [of("s16"), of("s128")]),
    (SUM, "(GIIsLegal G_CTPOP, $v, $v)", [of("<8 x s8>")], [PLAIN]),
    (SUM, "(GIIsLegalOrCustom G_CTPOP, $v, $v)", [of("<8 x s8>"), PLAIN], [of("s16")]),
    (SUM, "(GIIsLegalized)", [LATE], [PLAIN]),
    (SUM, "(GIIsLittleEndian)", [PLAIN], [Where(flags="-mtriple=aarch64_be")]),
    (SUM, "(GIIsIntegral $v)", [of("p1", flags=GPU)], [of("p8", flags=GPU)]),
    (SUM, f"(GITruncIsFree $v, {WORD})", [of("s64")], [of("<2 x s64>")]),
    (SUM, f"(GIZExtIsFree $v, {LONG})", [PLAIN], [of("s16")]),
    (SUM, f"(GISExtIsCheaper $v, {LONG})", [Where(flags=RISCV)], [PLAIN, of("s7", flags=RISCV)]),
    (SUM, "(GIPrefersLaneSources $v)", [of("<3 x s7>")], [of("<2 x s32>", flags=RISCV)]),
    (SUM, "(GIMayReassociate $x, $y)", [PLAIN], [SHARED]),
    (SUM, "(GIMayDistributeShift $v)", [PLAIN], []),
    (SUM, "(GIMayShiftBeforeExtending $v)", [Where(flags=RISCV)], [PLAIN]),
    (SUM, "(GIFusesTo G_FMA, $v)", [of("s64", flags=GPU)], [PLAIN, LATE_GPU]),
    (SUM, "(GIFusesTo G_FMAD, $v)", [LATE_GPU], [LATE, EARLY_GPU]),
    (SUM, "(GIFusesAggressively $v)", [Where(flags=GPU)], [PLAIN]),
    (SUM, f"(GIFPExtIsFoldable G_FMA, $v, {HALF})", [EARLY_GPU], [PLAIN, Where(flags=GPU)]),
    (
        SUM,
        "(GIMayContract $v)",
        [FUSED, Where(flags="-mtriple=aarch64 -fp-contract=fast")],
        [PLAIN],
    ),
    (SUM, "(GIMayFuse G_FMA, $v)", [FUSED], [PLAIN]),
    (SUM, "(GIMayFuse G_FMAD, $v)", [PLAIN], []),
    (SUM, "(GIEq GITrue, 1)", [PLAIN], []),
    (SUM, "(GIMaskIsZero $v, (GINot GIFloatTrue))", [of("<2 x s32>")], [PLAIN]),
    (SUM, "(GIEq (GIWidthOf (GIShiftType $v)), 32)", [of("s64", flags=GPU)], [of("s64")]),
    (SUM, "(GIEq (GIWidthOf (GIIndexType)), 32)", [Where(flags=GPU)], [PLAIN]),
    (SUM, "(GISameType (GIElementOf $v), (GIWithLanes $v, 1))", [PLAIN, of("<2 x p0>")], []),
    (SUM, f"(GISameType $v, (GIWithLanes {BYTE}, 4))", [of("<4 x s8>")], [PLAIN, of("<2 x s8>")]),
    (SUM, "(GIIsScalable $v)", [of("<vscale x 2 x s32>")], [of("<2 x s32>"), PLAIN]),
    (SUM, "(GIEq (GILanesOf $v), 2)", [of("<2 x s32>")], [PLAIN, of("<vscale x 2 x s32>")]),
    (SUM, "(GIEq (GISizeOf $v), 64)", [of("<2 x s32>")], [PLAIN, of("<vscale x 2 x s32>")]),
    (LOAD, "(GIIsSimple $v)", [loading("load (s32)")], [loading("load monotonic (s32)")]),
    (LOAD, "(GIEq (GIAccessBits $v), 8)", [loading("load (s8)")], [loading("load (s32)")]),
    (LOAD, "(GIEq (GIAlignOf $v), 2)", [loading("load (s32), align 2")], [loading("load (s32)")]),
]


def test_each_row_has_an_example():
    rows = [name for name, row in BUILTINS.items() if row.asks in (Asks.TARGET, Asks.ACCESS)]
    outside = (Reads.TARGET, Reads.ACCESS, Reads.NAMED_TYPE)
    rows += [name for name, row in CONSTANT_OPERATORS.items() if row.reads in outside]
    named = set(re.findall(r"GI\w+", " ".join(condition for _, condition, _, _ in EXAMPLES)))
    assert {*rows, *TYPE_OPERATORS} <= named


def text_of(number, where, name):
    """The immediate of a G_ASSERT_ALIGN selects the rule. The frame suits every target."""
    type_ = re.match(r"%v:_\((.*?)\) =", where.value)[1]
    text = function(f"{where.value}\n%d:_({type_}) = G_ASSERT_ALIGN %v, {number + 1}", name)
    text = re.sub(r"G_LOAD %inputs.*|COPY \$x0", "G_IMPLICIT_DEF", text)
    text = text.replace("RET_ReallyLR", 'INLINEASM &"", 1,')
    return text.replace("body:", f"{where.fields}\nbody:")


def rules():
    return 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n' + "".join(
        f"def r{n} : GICombineRule<(defs root:$d),"
        f" (match (G_ASSERT_ALIGN $d, {pattern}, {n + 1}), {condition}), (apply (COPY $d, $v))>;\n"
        for n, (pattern, condition, _, _) in enumerate(EXAMPLES)
    )


def wrong_examples(matcher):
    """Gives the examples on which a matcher that has the `rules` gives the wrong answer."""
    by_flags, wrong = {}, []
    for n, (_, _, yes, no) in enumerate(EXAMPLES):
        for where in yes + no:
            by_flags.setdefault(where.flags, []).append((n, where, where in yes))
    for flags, cases in by_flags.items():
        text = "".join(text_of(n, where, f"f{k}") for k, (n, where, _) in enumerate(cases))
        outcome = matcher.run(text, [*flags.split(), "-disable-gisel-legality-check"])
        for (n, where, holds), rewrite in zip(cases, outcome.functions, strict=True):
            wrong += [(EXAMPLES[n][1], where)] * (bool(rewrite.firings) != holds)
    return wrong


def test_the_examples(lab):
    assert wrong_examples(lab.gicomb(rules())) == []
