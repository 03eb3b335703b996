"""Every operator and comparison on constants, in llc, against Python's integers."""

import operator
import random
import re

import pytest

from gicomb.rules.builtins import BUILTINS, OPERATORS, Takes
from tests.support.mir import function, returned

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


def signed(value, width):
    return value - (value >> width - 1 << width)


MEANINGS = {
    "GIAdd": lambda a, b, w: a + b,
    "GISub": lambda a, b, w: a - b,
    "GIMul": lambda a, b, w: a * b,
    "GIUDiv": lambda a, b, w: a // b if b else -1,
    "GIURem": lambda a, b, w: a % b if b else a,
    "GIAnd": lambda a, b, w: a & b,
    "GIOr": lambda a, b, w: a | b,
    "GIXor": lambda a, b, w: a ^ b,
    "GIShl": lambda a, b, w: a << min(b, w),
    "GILShr": lambda a, b, w: a >> min(b, w),
    "GIAShr": lambda a, b, w: signed(a, w) >> min(b, w),
    "GIUMin": lambda a, b, w: min(a, b),
    "GIUMax": lambda a, b, w: max(a, b),
    "GISMin": lambda a, b, w: min(signed(a, w), signed(b, w)),
    "GISMax": lambda a, b, w: max(signed(a, w), signed(b, w)),
    "GINot": lambda a, b, w: ~a,
    "GINeg": lambda a, b, w: -a,
    "GILog2": lambda a, b, w: a.bit_length() - 1,
    "GICtlz": lambda a, b, w: w - a.bit_length(),
    "GICttz": lambda a, b, w: (a & -a).bit_length() - 1 if a else w,
    "GICtpop": lambda a, b, w: a.bit_count(),
    "GISExt": lambda a, b, w: a,
    "GIWidthOf": lambda a, b, w: w,
    "GIIsPowerOf2": lambda a, b, w: a.bit_count() == 1,
    "GIIsAllOnes": lambda a, b, w: a.bit_count() == w,
    "GIIsLowMask": lambda a, b, w: a != 0 and a & (a + 1) == 0,
    "GIEq": lambda a, b, w: a == b,
    "GINe": lambda a, b, w: a != b,
}
for _name in ("lt", "le", "gt", "ge"):
    _holds = getattr(operator, _name)
    MEANINGS[f"GIU{_name}"] = lambda a, b, w, holds=_holds: holds(a, b)
    MEANINGS[f"GIS{_name}"] = lambda a, b, w, holds=_holds: holds(signed(a, w), signed(b, w))

CONDITIONS = {
    name: len(builtin.signature)
    for name, builtin in BUILTINS.items()
    if {takes for _, takes in builtin.signature} == {Takes.CONSTANT}
}


def test_every_operator_has_a_meaning():
    assert set(MEANINGS) == {*OPERATORS, *CONDITIONS}


def test_operators(lab):
    """The immediate of a G_SMULFIX selects the rule, which folds it to what that rule computes."""
    rules = []
    for number, (name, arity) in enumerate((OPERATORS | CONDITIONS).items()):
        call = f"({name} {', '.join(['$a', '$b'][:arity])})"
        match = f"(G_SMULFIX $d, GIConstant:$a, GIConstant:$b, {number})"
        if name in CONDITIONS:
            match, call = f"{match}, {call}", "1"
        rules.append(
            f"def r{number} : GICombineRule<(defs root:$d), (match {match}),"
            f" (apply (G_CONSTANT $d, {call}))>;"
        )

    rng, functions, expected = random.Random(0), [], []
    for number, name in enumerate(OPERATORS | CONDITIONS):
        for width in (1, 8, 64, 128) * 4:
            mask = (1 << width) - 1
            edges = [0, 1, 3, mask, mask >> 1, mask // 2 + 1, width, rng.getrandbits(width)]
            a, b = rng.choice(edges) & mask, rng.choice(edges) & mask
            body = f"""%a:_(s{width}) = G_CONSTANT i{width} {signed(a, width)}
                %b:_(s{width}) = G_CONSTANT i{width} {signed(b, width)}
                %r:_(s{width}) = G_SMULFIX %a, %b, {number}"""
            functions.append(function(body, f"f{len(functions)}"))
            value = MEANINGS[name](a, b, width)
            expected.append((name, a, b, width, None if value is False else value & mask))

    outcome = lab.gicomb(HEADER + "\n".join(rules)).run("".join(functions))
    found = [
        (*case[:4], returned_constant(rewrite.after, case[3]))
        for case, rewrite in zip(expected, outcome.functions, strict=True)
    ]
    assert found == expected


def returned_constant(body, width):
    found = re.search(rf"{returned(body)[0]}:\S+ = G_CONSTANT i\d+ (\S+)", body)
    return found and int({"true": 1, "false": 0}.get(found[1], found[1])) % (1 << width)


@pytest.mark.parametrize(
    ("legalized", "type_", "fires"),
    [(False, "s8", True), (True, "s8", False), (True, "s32", True), (True, "<2 x s32>", True)],
)
def test_only_if_legal(only_if_legal, legalized, type_, fires):
    """AArch64 cannot subtract bytes. llc holds a legalized function only to its legal types."""
    text = function(f"%r:_({type_}) = G_ASSERT_ZEXT %x({type_}), 4")
    text = text.replace("body:", f"legalized: {str(legalized).lower()}\nbody:")
    rewrite = only_if_legal.run(text, ["-mtriple=aarch64", "-disable-gisel-legality-check"])
    assert rewrite.functions[0].firings == ("r",) * fires


@pytest.fixture(scope="module")
def only_if_legal(each_lab):
    return each_lab.gicomb(
        HEADER + "def r : GICombineRule<(defs root:$d), (match (G_ASSERT_ZEXT $d, $x, 4)),"
        " (apply (G_SUB $d, $x, 0))>, GIOnlyIfLegal;"
    )
