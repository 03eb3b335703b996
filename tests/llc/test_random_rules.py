"""Random overlapping rules fire in the same order, and do the same, as with llvm-tblgen."""

import os
from itertools import zip_longest
from random import Random

import pytest

from tests.support.differential import describe
from tests.support.mir import AARCH64
from tests.support.random_rules import HELPERS, random_mir, random_rules

SEEDS = int(os.environ.get("GICOMB_RANDOM_SEEDS", "10"))
RULES = 80
FIRINGS = 40
"""Random rules may undo each other, so both matchers are stopped after this many."""


@pytest.mark.parametrize("seed", range(SEEDS))
def test_agrees_with_llvm_tblgen(lab, seed, monkeypatch):
    rng = Random(seed)
    rules = random_rules(rng, RULES)
    matchers = lab.gicomb(rules, HELPERS), lab.table(rules, HELPERS)
    program = matchers[1].read(random_mir(rng, 80))
    fired = set()
    # Where no coin comes up heads, the log is the whole order of rules. Turning some rules off
    # uncovers those that they hide.
    for heads, off in (0, 0), (30, 0), (70, 0), (10, 40), (50, 60):
        monkeypatch.setenv("HEADS_PERCENT", str(heads))
        disabled = [f"-c-disable-rule={number}" for number in rng.sample(range(RULES), off)]
        flagged = program._replace(flags=(*AARCH64, *disabled))
        ours, table = (matcher.run(flagged, stop_after=FIRINGS) for matcher in matchers)
        assert not (found := first_difference(ours, table)), f"{found}\n{rules}"
        fired.update(ours.counts)
    assert len(fired) > RULES // 3


def first_difference(ours, table):
    pairs = zip(ours.functions, table.functions, strict=True)
    found = next(([describe(a.name, a, b)] for a, b in pairs if a != b), [])
    calls = zip_longest(ours.messages.split("\n"), table.messages.split("\n"))
    for number, (a, b) in enumerate(calls):
        if a != b:
            return "\n".join([f"C++ call {number} is '{a}', but '{b}' with llvm-tblgen", *found])
    return "".join(found)
