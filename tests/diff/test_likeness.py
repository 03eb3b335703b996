"""Two functions are the same whatever their register numbers and dead code, and only then."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.diff.likeness import Level, first_difference
from gicomb.mir.layout import DataLayout
from gicomb.mir.reader import read_body

OPCODES = ("G_ADD", "G_SUB")
PURE = {*OPCODES, "G_CONSTANT"}


def level(old, new):
    bodies = ("bb.0:\n" + text.replace(";", "\n") for text in (old, new))
    return first_difference(*(read_body(body, DataLayout(), {}) for body in bodies), PURE)


LOAD = "%v:_(s32) = G_LOAD %p :: (load (s32))"
STORE = "G_STORE %x, %p :: (store (s32))"
ONE, AGAIN = "%a:_(s32) = G_CONSTANT i32 1", "%b:_(s32) = G_CONSTANT i32 1"
ADD = "%r:_(s32) = G_ADD %x, %a"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f"{LOAD}; RET", "RET", None),
        (f"{LOAD.replace('(load', '(volatile load')}; RET", "RET", Level.CODE),
        (f"{LOAD}; {STORE}; RET %v", f"{STORE}; {LOAD}; RET %v", Level.CODE),
        ("%v:_(s32) = COPY $w0; BL; RET %v", "BL; %v:_(s32) = COPY $w0; RET %v", Level.CODE),
        ("$w0 = COPY %x; RET", "RET", Level.CODE),
        (f"{ONE}; DBG_VALUE %a; RET killed %x, debug-location !7", "RET %x", None),
        ("%i:_(s32) = G_PHI %r, %bb.0; %r:_(s32) = G_ADD %i, %i; RET", "RET", None),
        (f"{ONE}; RET %a", f"{ONE.replace('i32 1', 'i32 2')}; RET %a", Level.CODE),
        (f"{ADD}; RET %r", f"{ADD.replace('s32', 's64')}; RET %r", Level.CODE),
        (f"{ADD}; RET %r", f"{ADD.replace('G_', 'nsw G_')}; RET %r", Level.FLAGS),
        (f"{ONE}; RET %a, %a", f"{ONE}; {AGAIN}; RET %a, %b", Level.CONSTANTS),
        (f"{ONE}; {STORE}; RET %a", f"{STORE}; {ONE}; RET %a", Level.ORDER),
        (f"{ADD}; bb.1:; RET %r", f"bb.1:; {ADD}; RET %r", Level.CODE),
    ],
)
def test_levels(old, new, expected):
    assert level(old, new) == level(new, old) == expected


@st.composite
def graphs(draw):
    """Values 0 and 1 are inputs, each later one has an opcode and two earlier values."""
    earlier = [st.integers(0, number - 1) for number in range(2, draw(st.integers(3, 7)))]
    return [(draw(st.sampled_from(OPCODES)), draw(each), draw(each)) for each in earlier]


def text(graph, names, order=None):
    lines = [f"%{names[n]}:_(s32) = G_VAARG" for n in (0, 1)]
    for n in order or range(len(graph)):
        opcode, left, right = graph[n]
        lines.append(f"%{names[n + 2]}:_(s32) = {opcode} %{names[left]}, %{names[right]}")
    return ";".join([*lines, f"RET %{names[len(graph) + 1]}"])


def tree(graph, value):
    return (
        value
        if value < 2
        else (graph[value - 2][0], *(tree(graph, v) for v in graph[value - 2][1:]))
    )


def live(graph, value):
    return (
        set() if value < 2 else {value - 2}.union(*(live(graph, v) for v in graph[value - 2][1:]))
    )


@settings(max_examples=60)
@given(graphs(), st.permutations(range(8)), st.data())
def test_names_and_dead_code_never_count_and_order_is_told_apart(graph, names, data):
    alive = sorted(live(graph, len(graph) + 1))
    order = data.draw(st.permutations(alive))
    expected = None if order == alive else Level.ORDER
    assert level(text(graph, range(8)), text(graph, names, order)) == expected


@settings(max_examples=60)
@given(graphs(), graphs())
def test_functions_that_compute_other_expressions_differ_in_code(old, new):
    if tree(old, len(old) + 1) != tree(new, len(new) + 1):
        assert level(text(old, range(8)), text(new, range(8))) is Level.CODE
