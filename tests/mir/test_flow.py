"""Dominance, loops and conditionals."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gicomb.mir.flow import ENTRY, EXIT, ControlFlow
from gicomb.mir.function import Block, Function, Successor
from gicomb.mir.reader import read_module
from gicomb.mir.regions import nesting
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile


def flow(*blocks):
    """Each block is its instructions, with `;` between them. Successors are inferred."""
    lines = (f"  bb.{n}:\n    " + block.replace("; ", "\n    ") for n, block in enumerate(blocks))
    text = "name: f\nbody: |\n" + "\n".join(lines) + "\n"
    return ControlFlow(read_module(SourceFile("in.mir", text)).functions[0])


def branch(then, otherwise):
    return f"G_BRCOND $w0, %bb.{then}; G_BR %bb.{otherwise}"


def places(*blocks):
    found = nesting(flow(*blocks))
    return [" > ".join(map(str, found[number])) for number in range(len(blocks))]


@pytest.mark.parametrize(
    ("blocks", "code", "line", "message"),
    [
        (["G_BR %bb.4"], "mir-block", 4, "there is no block bb.4"),
        (["successors: %bb.1"], "mir-block", 3, "there is no block bb.1"),
        (["%a = G_PHI %b"], "mir-block", 4, "each value of a phi needs a block after it"),
        (["%a, %a = OP"], "mir-dominance", 4, "%a is defined twice"),
        (["RET %a"], "mir-dominance", 4, "nothing defines %a"),
        (["%a = OP; %a = OP"], "mir-dominance", 5, "%a is defined twice"),
        (["%a = OP %a"], "mir-dominance", 4, "the definition of %a does not dominate this use"),
        (
            [branch(1, 2), "%a = OP", "RET %a"],
            "mir-dominance",
            9,
            "the definition of %a does not dominate this use",
        ),
        (
            [branch(1, 2), "%a = OP", "%b = G_PHI %a, %bb.0, %a, %bb.1"],
            "mir-dominance",
            9,
            "the definition of %a does not dominate this use",
        ),
    ],
)
def test_refused(blocks, code, line, message):
    with pytest.raises(InputError) as raised:
        flow(*blocks)
    [found] = raised.value.diagnostics
    assert (found.code, found.span.line, found.message) == (code, line, message)


def test_an_unreachable_predecessor_does_not_spoil_dominance():
    found = flow("%a = OP; G_BR %bb.2", "G_BR %bb.2", "RET %a")
    assert found.dominators.dominates(0, 2)


def test_loops_and_conditionals_nest():
    blocks = ["G_BR %bb.1", branch(2, 7), branch(3, 5), branch(3, 4), "G_BR %bb.6", "G_BR %bb.6"]
    assert places(*blocks, "G_BR %bb.1", "RET") == [
        "",
        "loop at bb.1",
        "loop at bb.1",
        "loop at bb.1 > then of bb.2 > loop at bb.3",
        "loop at bb.1 > then of bb.2",
        "loop at bb.1 > else of bb.2",
        "loop at bb.1",
        "",
    ]


def test_several_exits_and_an_unreachable_cycle():
    assert places(branch(1, 2), "RET", "RET", "G_BR %bb.4", "G_BR %bb.3") == [
        "",
        "then of bb.0",
        "else of bb.0",
        *["unreachable code > loop at bb.3"] * 2,
    ]


def test_a_loop_with_two_entries():
    [loop] = flow(branch(1, 2), "G_BR %bb.2", "G_BR %bb.1").loops
    assert loop.entries == loop.blocks == {1, 2}


@given(st.lists(st.sets(st.integers(0, 6), max_size=3), min_size=7, max_size=7))
def test_any_graph(successors):
    blocks = [Block(n, successors=[*map(Successor, sorted(s))]) for n, s in enumerate(successors)]
    found = ControlFlow(Function("f", blocks))
    assert nx.descendants(found.graph, ENTRY) >= set(range(7)) <= nx.ancestors(found.graph, EXIT)
    regions = nesting(found)
    for block in range(7):
        around = {region.block for region in regions[block] if region.kind == "loop"}
        assert around == {loop.header for loop in found.loops if block in loop.blocks}
        assert bool(around) == any(nx.has_path(found.graph, s, block) for s in successors[block])
