"""Random rules that overlap heavily keep their order and their effect when they are exported."""

import os
import re
from random import Random

import pytest

from gicomb.diff.rule_sets import rule_set
from gicomb.rules.load import open_in_project
from tests.export.exported import export_set, is_same, stock_matcher
from tests.support.differential import describe
from tests.support.matchers import rule_file
from tests.support.random_rules import FLAGS, HELPERS, random_mir, random_rules

SEEDS = int(os.environ.get("GICOMB_EXPORT_SEEDS", "1"))
RULES = 40
PURE_HELPERS = re.sub(
    r"(?s)  static uint32_t Seed.*?\n}",
    """\
  size_t Place = std::distance(MI.getParent()->instr_begin(), MI.getIterator());
  uint64_t Hash = MD5Hash(std::string(Who) + std::to_string(Place));
  return int(Hash % 100) < std::atoi(std::getenv("HEADS_PERCENT"));
}""",
    '#include "llvm/Support/MD5.h"\n' + HELPERS,
    count=1,
)
"""The export may ask two predicates in another order if that changes no result. So here a coin
depends only on who tosses it, and where."""


def without_flags(rewrite):
    """The rules match fast-math flags on integers, which the export need not hand on."""
    return rewrite._replace(after=re.sub(rf"\b({'|'.join(FLAGS.values())}) ", "", rewrite.after))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_same_rule_fires_first(lab, llvm, seed, monkeypatch):
    rng = Random(seed)
    path = lab.file("rules.td", rule_file(random_rules(rng, RULES)))
    rules = rule_set(open_in_project(path, llvm=llvm.prefix), None)
    exported = export_set(rules, llvm.major, path.with_name("exported.td"))
    # A rule is refused if it would overtake one whose apply code may give up, as these all may.
    kept = [rule for rule in rules.combiner.rules if rule.name in exported.names]
    assert len(kept) >= RULES * 0.8
    rules = rules._replace(combiner=rules.combiner._replace(rules=kept))
    matcher, origins = stock_matcher(llvm, exported)
    built = [lab.build(each, PURE_HELPERS) for each in (rules.matcher(), matcher)]
    # The export finds no constant behind a cast.
    program, fired = built[0].read(random_mir(rng, 200, casts=0)), set()
    for heads in 5, 15, 40, 90:
        monkeypatch.setenv("HEADS_PERCENT", str(heads))
        runs = (each.run(program, stop_after=1).functions for each in built)
        for ours, theirs in zip(*runs, strict=True):
            found = f"{path}: {describe(ours.name, ours, theirs)}"
            assert ours.firings == tuple(origins[name] for name in theirs.firings), found
            assert is_same(without_flags(ours), without_flags(theirs)), found
            fired.update(ours.firings)
    assert len(fired) > RULES // 4
