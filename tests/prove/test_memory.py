"""Proofs on memory use no more than the guards give, and hold when the rules run in llc."""

import json
import re
from pathlib import Path

import attrs
import pytest

from gicomb.cli.main import main
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import without_source
from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.read_claims import read_claims
from gicomb.rules.load import open_rules

pytestmark = pytest.mark.solver_bound
FILES = [Path(__file__).with_name("cases") / f"{name}.td" for name in ("memory", "memory-parts")]


def lowered(name):
    book = open_rules(next(path for path in FILES if f"def {name} " in path.read_text()))
    [candidate] = lower(book.rule(book.records.lookup(name)))
    return without_source(candidate)


def decided(form):
    return decide(read_claims(form), Settings(widths=[16, 32, 64]))


@pytest.mark.parametrize(
    ("name", "guard", "words"),
    [
        ("load_extends_itself", c.SafeToFold, "may have changed"),
        ("load_extends_itself", c.SimpleAccess, "repeats a volatile"),
        ("narrowed", c.SuitsMemory, "size in memory that is invalid"),
        ("store_of_undef", c.SimpleAccess, "drops or repeats a volatile"),
        ("loads_halves", c.SimpleAccess, "narrows a volatile"),
        ("stores_what_is_there", c.SafeToFold, "may overlap"),
    ],
)
def test_a_dropped_guard_loses_the_proof(name, guard, words):
    form = lowered(name)
    kept = tuple(each for each in form.guards if not isinstance(each, guard))
    assert kept != form.guards
    assert words in decided(form._replace(guards=kept)).reason


@pytest.mark.parametrize(
    ("bits", "offset", "words"),
    [(8, 1 << 61, "reaches outside"), (12, 0, "part of a byte")],
)
def test_a_part_is_not_taken_to_be_in_range(bits, offset, words):
    form = lowered("stores_one_half")
    [build] = (each for each in form.rewrite.actions if isinstance(each, Build))
    moved = attrs.evolve(build, access=attrs.evolve(build.access, bits=bits, offset=offset))
    changed = form._replace(rewrite=form.rewrite._replace(actions=(moved,)))
    assert words in decided(changed).reason


RUN = [
    *("masked_load", "high_half_loaded", "high_half_comes_first", "first_lane_loaded"),
    *("truncating_store", "stores_what_changes", "loads_halves", "load_extends_itself"),
    *("masked_load_in_either_order", "store_drops_a_mask"),
]


@pytest.mark.parametrize("triple", ["aarch64", "aarch64_be"])
def test_the_verdicts_agree_with_runs_in_llc(triple, llvm, tmp_path, capfd):
    """What checks the runs has a model of its own, in which memory is a map of bytes."""
    texts = (re.sub(r"^include .*", "", path.read_text(), flags=re.M) for path in FILES)
    (path := tmp_path / "rules.td").write_text(
        'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
        f'{"".join(texts)}def C : GICombiner<"CImpl", [{", ".join(RUN)}]>;'
    )
    options = f"--triple={triple}", f"--llvm={llvm.prefix}", "--firings=6", "--format=json", "-j1"
    main(["verify", "--run", str(path), *options])
    verdicts = {each["rule"]: each["verdict"] for each in json.loads(capfd.readouterr().out)}
    others = {"store_drops_a_mask": "refuted"}
    if triple == "aarch64":
        others["high_half_comes_first"] = "unfired"
    else:
        others["masked_load_in_either_order"] = "refuted"
        only_little = "masked_load", "high_half_loaded", "stores_what_changes", "loads_halves"
        others |= dict.fromkeys(only_little, "unfired")
    assert verdicts == dict.fromkeys(RUN, "tested") | others
