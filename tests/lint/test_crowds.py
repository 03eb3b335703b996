"""A fault is found among many innocent rules on its opcode, wherever it is listed."""

import pytest

CLASS = "class R<dag m, dag a> : GICombineRule<(defs root:$d), m, a>;\n"
SIZE = 120
CROWDS = {
    "literals": "(G_SUB $d, $x, {n})",
    "equalities": "(G_SUB $d, $x, GIConstant:$c), (GIEq $c, {n})",
    "masks": "(G_SUB $d, $x, GIConstant:$c), (GIEq (GIAnd $c, 255), {n})",
    "ranges": "(G_SUB i32:$d, $x, GIConstant:$c), (GIUgt $c, {n}0), (GIUlt $c, {n}5)",
    "code": "(G_SUB $d, $x, GIConstant:$c), [{{ return is({n}); }}]",
}


def crowded(crowd, built, before, after):
    members = [f"(match {CROWDS[crowd].format(n=n)}), (apply {built})" for n in range(1, SIZE)]
    rules = {**before, **{f"r{n}": text for n, text in enumerate(members)}, **after}
    defs = "".join(f"def {name} : R<{text}>;\n" for name, text in rules.items())
    return f'{CLASS}{defs}def C : GICombiner<"CImpl", [{", ".join(rules)}]>;'


@pytest.mark.parametrize("crowd", ["literals", "equalities", "masks", "ranges"])
def test_a_shadowed_rule(findings, crowd):
    copy = f"(match {CROWDS[crowd].format(n=SIZE - 1)}), (apply (G_ABS $d, $x))"
    found = findings(crowded(crowd, "(COPY $d, $x)", {}, {"again": copy}))
    assert [(d.code, d.rule) for d in found] == [("shadowed-rule", "again")]
    assert f"'r{SIZE - 2}' always fires first" in found[0].message


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_cycle_that_needs_a_special_input(findings, crowd):
    """Neither rule's most general input goes round, and each of the crowd might come next."""
    there = "(match (G_ABS $t, $x), (G_XOR $d, $t, $y)), (apply (G_SUB $d, $t, $y))"
    back = "(match (G_CTPOP $t, $y), (G_SUB $d, $x, $t)), (apply (G_XOR $d, $x, $t))"
    text = crowded(crowd, "(G_XOR $d, (G_FREEZE $x), $x)", {"there": there}, {"back": back})
    (found,) = findings(text, select=["rewrite-cycle"])
    assert found.message.endswith("there -> back -> there")


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_cycle_on_the_constants_that_the_crowd_leaves(findings, crowd):
    there = "(match (G_XOR $d, $x, GIConstant:$c)), (apply (G_SUB $d, $x, $c))"
    back = "(match (G_SUB $d, $x, GIConstant:$c)), (apply (G_XOR $d, $x, $c))"
    text = crowded(crowd, "(COPY $d, $x)", {"there": there}, {"back": back})
    (found,) = findings(text, select=["rewrite-cycle"], order="listed")
    assert found.message.endswith("there -> back -> there")


def test_an_overtaken_rule(findings):
    last = (
        "(match (G_SUB i32:$d, (G_ABS $x), GIConstant:$c), (GIEq $c, 1192)), (apply (COPY $d, $x))"
    )
    (found,) = findings(crowded("ranges", "(COPY $d, $x)", {}, {"last": last}))
    assert found.message.startswith(f"'last' is tried before 'r{SIZE - 2}'")
