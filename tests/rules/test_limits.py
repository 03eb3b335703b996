"""Rules past a limit are refused, and rules at one compile."""

import pytest

import gicomb
from gicomb.rules import limits
from gicomb.source.files import read_text

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


def compile_rule(match, before="", mixins=""):
    text = f"""{HEADER}{before}
        let MaxPermutations = -1 in
        def r : GICombineRule<(defs root:$d), (match {match}), (apply "go();")>{mixins};
        def C : GICombiner<"CImpl", [r]>;"""
    return gicomb.compile("r.td", reader=lambda path: text if path == "r.td" else read_text(path))


def chain(length, opcode="G_ABS", more=""):
    links = ["$d", *(f"$t{n}" for n in range(length))]
    return ", ".join(f"({opcode} {links[n]}, {links[n + 1]}{more})" for n in range(length))


def fragments(count, body):
    """PatFrags g0 to g<count>, each made of `body` with `f` for the one before it."""
    text = "def g0 : GICombinePatFrag<(outs root:$r), (ins), [(pattern (G_ABS $r, $x))]>;\n"
    for n in range(1, count + 1):
        inner = body.replace("(f", f"(g{n - 1}")
        text += f"def g{n} : GICombinePatFrag<(outs root:$r), (ins), [{inner}]>;\n"
    return text


def doubled(operator, seed, times):
    steps = (f"defvar v{n + 1} = ({operator} v{n}, v{n});" for n in range(times))
    return f"defvar v0 = {seed};" + "".join(steps)


TOO_LARGE = {
    "patterns": (chain(limits.MAX_PATTERNS + 1),),
    "operands": (f"(G_BUILD_VECTOR $d{', 0' * limits.MAX_OPERANDS})",),
    "nesting": (f"(G_ABS $d, {'(G_ABS ' * 34}$x{')' * 34})",),
    "shared dags": (
        "(G_ABS $d, GIConstant:$c), (GIEq $c, v30)",
        doubled("GIAdd", "(GINot $c)", 30),
    ),
    "nested fragments": ("(g40 $d)", fragments(40, "(pattern (f $r))")),
    "fragment size": ("(g30 $d)", fragments(30, "(pattern (G_ADD $r, (f), (f)))")),
    "alternatives": ("(g30 $d)", fragments(30, "(pattern (f $r)), (pattern (G_ABS $r, (f)))")),
    "expansion": (
        chain(12, "G_ADD", ", 1") + "".join(f", (G_ABS $t{n}, $t{n + 1})" for n in range(11, 99)),
        "",
        ", GICommutative",
    ),
    "operand orders": (chain(40, "G_ADD", ", 1"), "", ", GICommutative"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_a_limit(name):
    with pytest.raises(gicomb.InputError) as raised:
        compile_rule(*TOO_LARGE[name])
    assert [d.code for d in raised.value.diagnostics] == ["limit"]


def test_at_the_limits():
    text = compile_rule(chain(limits.MAX_PATTERNS)).matchers[0].text
    assert text.count("isObviouslySafeToFold(*gicDef") == limits.MAX_PATTERNS - 1
    text = compile_rule(f"(G_BUILD_VECTOR $d{', 0' * (limits.MAX_OPERANDS - 1)})").matchers[0].text
    assert text.count(".is(0)") == limits.MAX_OPERANDS - 1


@pytest.mark.parametrize(
    ("match", "orders"),
    [
        ("(G_ADD $d, $x, $x)", 1),
        ("(G_ADD $d, $x, $y)", 1),
        ("(G_SUB $d, $x, 0)", 1),
        ("(G_ADD $d, $x, 0)", 2),
        ("(G_AND $d, (G_XOR $x, -1), (G_XOR $y, -1))", 4),
        ("(G_AND $d, (G_OR $x, $y), $x)", 4),
        ('(G_ADD $d, $x, $y), "return ok(${x});"', 2),
    ],
)
def test_symmetric_orders_are_not_repeated(match, orders):
    text = compile_rule(match, mixins=", GICommutative").matchers[0].text
    assert text.count("// Rule 0:") == orders
