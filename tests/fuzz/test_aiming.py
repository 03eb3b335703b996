"""Generated inputs make rules with sets, tests, analyses, lanes and packs fire in llc."""

from collections import Counter
from random import Random

import pytest

from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.orders import Generator, Order
from gicomb.host import Llc, Settings
from gicomb.mir.builder import standalone
from gicomb.rules.load import open_rules, read_combiners

MATCHES = {
    "sets": "(GIOneOf<[G_AND, G_SHL]> $d, (GIOneOf<[G_ZEXT, G_CTPOP, G_PTRTOINT]> $x), $y)",
    "predicates": '(G_OR $d, (G_ICMP GIIntPred<"ult|sgt">:$p, $x, $y), '
    "(G_ICMP (GIInverse $p), $y, $x))",
    "cases": "(G_SUB $d, $x, $y), (GIAnyOf (G_BSWAP $z):$x, (G_BITREVERSE $w):$y), (not 0:$y)",
    "bounds": "(G_TRUNC $d, (G_SMIN (G_SMAX $x, GISplat:$low), GISplat:$high)), "
    "(GIEq $low, (GIShl -1, (GISub (GIWidthOf $d), 1))), (GIEq $high, (GINot $low))",
    "known_bits": "(G_ADD $d, $x, $y), (GIUgt (GIKnownOnes $x), (GINot (GIKnownOnes $y)))",
    "sign_bits": "(G_SEXT_INREG $d, $x, $n), (GIUgt (GISignBits $x), (GISub (GIWidthOf $x), $n))",
    "analysis": "(G_UREM $d, $x, $y), (GIKnownPowerOf2 $y), (not GIConstants:$y)",
    "lanes": "(G_MUL $d, $x, GIConstants:$c), (GIIsPowerOf2 $c), (not GISplat:$c)",
    "masks": "(G_SHUFFLE_VECTOR $d, $x, $y, $m), (GIUge $m, (GILanesOf $x))",
    "packs": "(G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEach (G_ABS $x):$xs), "
    "(GIEq (GILanesOf $xs), 3)",
    "types": "(G_AND $d, $x, GISplat:$c), (GIIsLowMask $c), "
    "(GITruncIsFree $d, (GIWithWidth $d, (GICtpop $c)))",
    "floats": "(G_FMINNUM $d, GINaN:$x, GIFloatConstant:$y)",
    "memory": "(G_ZEXTLOAD $d, $p), (GIEq (GIAccessBits $d), 16), (GIIsSimple $d)",
}
INPUTS = 60


@pytest.fixture(scope="module")
def fired(lab):
    """Gives the inputs of each rule on which it fired."""
    lines = ['include "gicomb/Prelude.td"', 'include "gicomb/Extensions.td"']
    lines += [
        f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply (G_IMPLICIT_DEF $d))>;"
        for name, match in MATCHES.items()
    ]
    text = "\n".join([*lines, f'def C : GICombiner<"CImpl", [{", ".join(MATCHES)}]>;\n'])
    book = open_rules(lab.file("aimed.td", text))
    [combiner] = read_combiners(book, None)
    llc, empty = Llc(lab.gicomb(text).plugin, ["-mtriple=aarch64"], Settings()).with_target()
    generator = Generator(combiner.rules, "", find_vocabulary(llc, empty, book.target))
    random, orders = (
        Random(0),
        [Order(name, INPUTS, 0, [], 1, ["any", "vector"]) for name in MATCHES],
    )
    made = [generator.make(order, f"f{n}", random) for n, order in enumerate(orders * INPUTS)]
    inputs = [each for each in made if each]
    program = llc.read(standalone([each.function for each in inputs], "aarch64"))
    rewrites = llc.alone([each.rule for each in inputs]).run(program, range(len(inputs)))
    hits = [each for each, rewrite in zip(inputs, rewrites, strict=True) if rewrite.firings]
    return {name: [each.function for each in hits if each.rule == name] for name in MATCHES}


@pytest.mark.parametrize("name", MATCHES)
def test_a_rule_fires_on_many_of_its_inputs(fired, name):
    assert len(fired[name]) >= (2 if name == "types" else INPUTS // 6)


@pytest.mark.parametrize("name", ["bounds", "known_bits", "lanes", "masks"])
def test_some_inputs_are_near_misses(fired, name):
    assert len(fired[name]) < INPUTS


@pytest.mark.parametrize(
    ("name", "opcodes"),
    [("sets", "G_AND G_SHL G_ZEXT G_CTPOP G_PTRTOINT"), ("cases", "G_BSWAP G_BITREVERSE")],
)
def test_each_member_and_each_case_fires(fired, name, opcodes):
    seen = Counter(op for each in fired[name] for op in {i.opcode for i in each.instructions})
    assert min(seen[opcode] for opcode in opcodes.split()) >= 5
