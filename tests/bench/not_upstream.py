"""Holds the `not-upstream` lint against real llvm-tblgens, on random rules.

python -m tests.bench.not_upstream --releases 19 21 22

It counts the rules that only one of the two refuses. Then it applies the fixes of some of the
rules, and counts those that the lint is quiet about and llvm-tblgen still refuses.
"""

import argparse
import random
import sys
from itertools import islice

from gicomb.cleanup import scratch_folder
from gicomb.host.toolchain import Llvm
from tests.support.installs import find_llvm
from tests.support.stock_verdicts import (
    edgy_rules,
    fixed_rules,
    refused_by_lint,
    refused_by_tblgen,
    sound_rules,
)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--releases", type=int, nargs="+", default=[22])
    parser.add_argument("--rules", type=int, default=2000, help="how many to make")
    parser.add_argument("--fixed", type=int, default=300, help="how many of those to fix")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with scratch_folder() as folder:
        return sum(_faults(major, args, folder / "rules.td") for major in args.releases) > 0


def _faults(major, args, path):
    llvm = Llvm(*find_llvm(major))
    rules = sound_rules(llvm, edgy_rules(random.Random(args.seed), args.rules), path)
    ours, theirs = refused_by_lint(llvm, rules, path), refused_by_tblgen(llvm, rules, path)
    disputed = sorted(ours.keys() ^ theirs.keys())
    print(f"LLVM {major}: {len(rules)} rules, {len(theirs)} refused, {len(disputed)} disputed")
    for name in disputed:
        print(ours.get(name) or theirs[name], rules[name], sep="\n")

    some = dict(islice(rules.items(), args.fixed))
    fixed, reported, left = fixed_rules(llvm, some, path)
    refused = refused_by_tblgen(llvm, fixed, path)
    print(f"  of {len(some)}: {reported} reported, {left} with no fix, {len(refused)} then refused")
    for name, why in refused.items():
        print(why, fixed[name], sep="\n")
    return len(disputed) + len(refused)


if __name__ == "__main__":
    sys.exit(main())
