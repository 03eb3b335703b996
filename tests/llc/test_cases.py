"""Runs each file of `cases/` in llc. A new test is a new file, or a new `[[case]]` in one.

At the top of a file:

    rules        the rules; by default, those of `tests/cases/matcher/<same name>.td`
    helpers      C++ to put before the matcher
    order        gicomb's `--order`
    extended_llt true for gicomb's `--extended-llt`, which needs `since = 23`
    llvm_tblgen  true if llvm-tblgen's matcher must give the same results
    any_kind     true if a new `sN` may be an `iN`, as it is where LLVM 23 has kinds turned on
    since        the first release to run on; by default 22

In a `[[case]]`:

    before       the instructions of a `tests.support.mir.function`
    fires        the rules that fire, in order
    after        the instructions afterwards, if they change; new registers count from `%0`
    returns      the registers that are returned afterwards
    prints       what the C++ writes to standard error
    flags        more flags for llc
    stop_after   a number of firings, for rules that would not stop
"""

import re
import tomllib
from itertools import groupby
from pathlib import Path

import pytest

from gicomb.host.toolchain import RELEASES
from tests.support.installs import NEWEST
from tests.support.matchers import Lab
from tests.support.mir import AARCH64, function, instructions, returned

BUILD_OPTIONS = ("helpers", "order", "extended_llt")
HEX_FLOAT = r"\(\w+\) = G_FCONSTANT \w+ 0x\w+"
SHARED_RULES = Path(__file__).parent.parent / "cases/matcher"
FILES = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
}
RUNS = [
    (name, generator, release)
    for name, file in FILES.items()
    for generator in ("gicomb", "table")
    for release in range(file.get("since", NEWEST), RELEASES.stop)
    if generator == "gicomb" or (file.get("llvm_tblgen") and release == NEWEST)
]


def test_every_shared_rule_file_has_cases():
    assert {path.stem for path in SHARED_RULES.glob("*.td")} <= set(FILES)


@pytest.mark.parametrize(("name", "generator", "release"), RUNS)
def test_cases(name, generator, release, llvm_release, tmp_path):
    file = FILES[name]
    assert set(file) <= {"rules", *BUILD_OPTIONS, "llvm_tblgen", "any_kind", "since", "case"}
    build = getattr(Lab(llvm_release(release), tmp_path), generator)
    options = {key: file[key] for key in BUILD_OPTIONS if key in file}
    built = build(file.get("rules", SHARED_RULES / f"{name}.td"), **options)
    found, wanted = {}, {}
    for _, batch in groupby(enumerate(file["case"]), key=batch_key):
        batch = dict(batch)
        first = next(iter(batch.values()))
        outcome = built.run(
            "".join(function(case["before"], f"case{n}") for n, case in batch.items()),
            [*AARCH64, *first.get("flags", [])],
            stop_after=first.get("stop_after"),
        )
        for case, rewrite in zip(batch.values(), outcome.functions, strict=True):
            title = f"{rewrite.name}: {lines(case['before'])[-1]}"
            if file.get("any_kind"):
                rewrite = rewrite._replace(after=re.sub(r"\bi(\d+>?\))", r"s\1", rewrite.after))
            wanted[title] = expectation(case, rewrite, built)
            found[title] = {key: result(rewrite, outcome)[key] for key in wanted[title]}
    wrong = [title for title in wanted if found[title] != wanted[title]]
    assert not wrong, "\n".join(f"{t}\n  wanted {wanted[t]}\n  found  {found[t]}" for t in wrong)


def batch_key(numbered):
    """Neighbours share a run of llc, unless they need their own settings or standard error."""
    number, case = numbered
    return case.get("flags"), case.get("stop_after"), "prints" in case and [number]


def expectation(case, rewrite, built):
    checks = {key: case[key] for key in case.keys() - {"before", "flags", "stop_after"}}
    after = lines(case["after"]) if "after" in case else instructions(rewrite.before)
    after = [re.sub(HEX_FLOAT, lambda found: respelt(found, built), line) for line in after]
    return {"fires": [], "prints": "", **checks, "after": after}


def respelt(constant, built):
    """LLVM 23 reads a float in the older hexadecimal forms, but prints it in another."""
    if built.lab.llvm.major < 23:
        return constant[0]
    [read] = built.read(function(f"%k:_{constant[0]}")).functions
    return instructions(read.body)[0].removeprefix("%k:_")


def result(rewrite, outcome):
    inputs = len(set(re.findall(r"%(\w+):", rewrite.before)))
    after = re.sub(r"%(\d+)", lambda number: f"%{int(number[1]) - inputs}", rewrite.after)
    return {
        "fires": list(rewrite.firings),
        "after": instructions(after),
        "returns": returned(after),
        "prints": outcome.messages,
    }


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
