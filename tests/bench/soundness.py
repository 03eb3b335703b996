"""Runs the soundness campaign of `docs/soundness.md`, and then plants faults for it to find.

The status is 1 if it finds a disagreement, or misses a planted fault.
"""

import argparse
import json
import sys
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from pathlib import Path

from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.smt.opcodes import SEMANTICS
from gicomb.workers import cores
from tests.soundness.faults import FAULTS, hunt
from tests.soundness.shard import DRAWS, JUDGES, run_apart


def shard_result(args, seed):
    path = args.out / f"seed-{seed}.json"
    if not (args.resume and path.exists()):
        path.write_text(json.dumps(run_apart(seed, DRAWS, args.only)))
    result = json.loads(path.read_text())
    found = len(result["disagreements"])
    print(f"seed {seed}: {len(result['proved'])} proved, {found} disagreements", file=sys.stderr)
    return result


def campaign(args, pool):
    """Runs the shards of one seed after another, until they have proved enough distinct rules."""
    seeds, running, results, distinct = count(args.seed), set(), [], set()
    while running or len(distinct) < args.rules:
        each = len(distinct) / len(results) if results else DRAWS
        while len(running) < args.jobs and len(distinct) + len(running) * each < args.rules:
            running.add(pool.submit(shard_result, args, next(seeds)))
        done, running = wait(running, return_when=FIRST_COMPLETED)
        results += [future.result() for future in done]
        if not (distinct := {rule for result in results for rule in result["proved"]}):
            sys.exit("no candidate was proved")
    return results


def row(heading, counts):
    ordered = sorted(counts.items(), key=lambda each: -each[1])
    print(f"{heading:18}", ", ".join(f"{number:,.0f} {name}" for name, number in ordered))


def report(results):
    def total(field):
        return sum((Counter(result[field]) for result in results), Counter())

    proved = {rule for result in results for rule in result["proved"]}
    fired = {rule for result in results for rule, fires in result["proved"].items() if fires}
    row("candidates", total("verdicts"))
    row("distinct rules", {"proved": len(proved), "fired": len(fired)})
    row("runs", total("counts"))
    row("rewritten inputs", total("settings"))
    for judge in JUDGES:
        parts = [(*key.split(": "), number) for key, number in total("judged").items()]
        row(judge, {verdict: number for name, verdict, number in parts if name == judge})
    unused = {*SEMANTICS, *BUILTINS, *CONSTANT_OPERATORS} - {*total("features"), "GIEraseRoot"}
    print(f"{'in no fired rule':18}", ", ".join(sorted(unused)) or "nothing that has a model")
    row("processor seconds", total("seconds"))


def save(disagreement, folder):
    """Writes files for `gicomb try`. The input starts with what the judges said."""
    stem = folder / "-".join(
        [*disagreement["rules"], *(j.split()[0] for j in disagreement["judges"])]
    )
    said = "".join(f"{judge}: {text}\n" for judge, text in disagreement["judges"].items())
    comment = "".join(f"# {line}\n" for line in (said + disagreement["after"]).splitlines())
    stem.with_suffix(".td").write_text(disagreement["file"])
    stem.with_suffix(".mir").write_text(comment + disagreement["input"])
    print(f"  {stem}.td and .mir: {said.splitlines()[0][:80]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rules", type=int, default=3000, help="the distinct proved rules to test")
    add("--seed", type=int, default=1, help="the seed of the first shard; the next has one more")
    add("--only", default="", metavar="REGEX", help="test only the rules whose text has this")
    add("--faults", nargs="*", choices=FAULTS, default=FAULTS, help="the faults to plant")
    add("--out", type=Path, default=Path("build/soundness"), help="the folder for results")
    add("--resume", action="store_true", help="take the shards that are in that folder as done")
    add("-j", "--jobs", type=int, default=cores())
    args, start = parser.parse_args(), time.monotonic()
    for name in args.faults:
        FAULTS[name].planted_text()  # A fault that no longer applies stops the run at once.
    args.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        results = campaign(args, pool)
        found = [each for result in results for each in result["disagreements"]]
        if results:
            report(results)
            print(f"{'disagreements':18} {len(found)}")
        for each in found:
            save(each, args.out)
        # A rule that is wrong with no fault planted is no evidence that a fault was found.
        wrong = {name for each in found for name in each["rules"]}
        seeds = range(args.seed, args.seed + (len(results) or 10))
        hunts = pool.map(partial(hunt, seeds=seeds, ignored=wrong), map(FAULTS.get, args.faults))
        missed = 0
        for name, caught in zip(args.faults, hunts, strict=True):
            missed += not caught
            outcome = f"found in seed {caught[0]} by {', '.join(caught[1])}" if caught else "MISSED"
            print(f"planted {name:22} {outcome}", flush=True)
    print(f"{time.monotonic() - start:.0f} s with {args.jobs} jobs")
    return int(bool(found or missed))


if __name__ == "__main__":
    sys.exit(main())
