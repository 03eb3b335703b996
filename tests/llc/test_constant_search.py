"""The matcher's search for a constant, against an evaluation of random casts and splats."""

from random import Random

import pytest

from tests.llc.test_folding import results
from tests.support.mir import function

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def shown : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, GIConstant:$c)), (apply (G_CONSTANT $d, (GIAdd $c, 0)))>;
def C : GICombiner<"CImpl", [shown]>;
"""
WIDTHS = (1, 3, 8, 16, 33, 64, 65, 129)
POISON = "poison"


def cast(bits, opcode, flag, width):
    """Bits are a string with the lowest first, and `?` for one that is undefined."""
    if bits == POISON:
        return POISON
    if opcode == "G_TRUNC":
        allowed = {"": set("01?"), "nuw": {"0"}, "nsw": {bits[width - 1]} - {"?"}}[flag]
        return bits[:width] if set(bits[width:]) <= allowed else POISON
    if flag == "nneg" and bits[-1] != "0":
        return POISON
    return bits.ljust(width, {"G_ZEXT": "0", "G_SEXT": bits[-1], "G_ANYEXT": "?"}[opcode])


def scalar(rng, lines, value, last_width):
    """Appends a constant and some casts. Returns the last register, and its bits."""
    widths = [*rng.choices(WIDTHS, k=rng.randrange(4)), last_width]
    width = widths[0]
    bits = format(value % 2**width, f"0{width}b")[::-1]
    lines.append(f"%v{len(lines)}:_(s{width}) = G_CONSTANT i{width} {value % 2**width}")
    for new in widths[1:]:
        widening = [("G_ZEXT", ""), ("G_ZEXT", "nneg"), ("G_SEXT", ""), ("G_ANYEXT", "")]
        narrowing = [("G_TRUNC", flag) for flag in ("", "nuw", "nsw")]
        opcode, flag = rng.choice(widening if new > width else narrowing)
        if new == width:
            opcode, flag = "COPY", ""
        else:
            bits = cast(bits, opcode, flag, new)
        lines.append(f"%v{len(lines)}:_(s{new}) = {flag} {opcode} %v{len(lines) - 1}")
        width = new
    return f"%v{len(lines) - 1}", bits


def example(rng):
    """Returns instructions, and the value of each lane of their last operand, if all have one."""
    lines, width = [], rng.choice(WIDTHS[:-1])
    value = rng.choice([0, 1, 5, -1, -3, 200, 2**32, 2**64 + 1])
    opcode = rng.choice(["", "G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC"])
    source = WIDTHS[WIDTHS.index(width) + 1] if opcode.endswith("TRUNC") else width
    lanes = [scalar(rng, lines, value, source) for _ in range(2 if opcode else 1)]
    type_ = f"<2 x s{width}>" if opcode else f"s{width}"
    lines.append(f"%c:_({type_}) = {opcode or 'COPY'} {', '.join(name for name, _ in lanes)}")
    held = [bits if bits == POISON else bits[:width] for _, bits in lanes]
    is_known = set("".join(held)) <= set("01")
    text = "\n".join([*lines, f"%r:_({type_}) = G_FREEZE %c"])
    return text, [int(bits[::-1], 2) for bits in held] if is_known else None


@pytest.mark.parametrize("kind", ["GISplat", "GIConstants"])
def test_a_constant_is_found_only_if_each_lane_has_one_value(lab, kind):
    rng = Random(kind)
    examples = [example(rng) for _ in range(600)]
    text = "".join(function(each[0], f"f{n}") for n, each in enumerate(examples))
    rewrites = lab.gicomb(RULES.replace("GIConstant:", f"{kind}:")).run(text).functions
    for (code, lanes), rewrite in zip(examples, rewrites, strict=True):
        wanted = None if kind == "GISplat" and lanes and len({*lanes}) > 1 else lanes
        if rewrite.firings:
            assert results(rewrite.after) == [wanted], code
        else:
            assert wanted is None or "G_ANYEXT" in code, code
    assert 200 < sum(bool(rewrite.firings) for rewrite in rewrites) < 500


@pytest.mark.parametrize(
    ("literal", "constant"),
    [
        ("7)", "G_CONSTANT i32 7"),
        ('GIFloat<"1.5">)', "G_FCONSTANT float 1.5"),
        ("GIConstants:$c), (GIIsLowMask $c)", "G_CONSTANT i32 7"),
    ],
    ids=["integer", "float", "lanes"],
)
def test_a_shared_part_is_searched_once(lab, literal, constant):
    """Lane by lane, the search would follow the chain of copies 32,768 times for each root."""
    rules = RULES.replace("GIConstant:$c)", literal)
    rules = rules.replace("(G_CONSTANT $d, (GIAdd $c, 0))", "(G_IMPLICIT_DEF $d)")
    lines = [f"%c0:_(s32) = {constant}", *(f"%c{n + 1}:_(s32) = COPY %c{n}" for n in range(5000))]
    lines.append("%v1:_(<2 x s32>) = G_BUILD_VECTOR %c5000, %c5000")
    lines += [
        f"%v{n + 1}:_(<{2 << n} x s32>) = G_CONCAT_VECTORS %v{n}, %v{n}" for n in range(1, 15)
    ]
    lines += [f"%r{n}:_(<32768 x s32>) = G_FREEZE %v15" for n in range(100)]
    assert len(lab.gicomb(rules).on("\n".join(lines)).firings) == 100
