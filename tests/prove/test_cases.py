"""Each rule in cases/ gets the verdict in the comment above it, and each counterexample runs.

// expect: proved at s1 s128        some of the types that are proved
// expect: refuted poison at s8     the fault, and the type of the root's result
// expect: unsupported is C++       words of the reason

The rules in cases/kinds.td are read with extended types, and run in LLVM 23.
"""

import re
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import pytest

import gicomb
from gicomb import host
from gicomb.prove.prover import verify_one
from gicomb.prove.report import as_mir, describe
from gicomb.rules.load import open_rules
from tests.support.matchers import Lab, rule_file
from tests.test_docs import examples

FILES = sorted(Path(__file__).parent.glob("cases/*.td"))
CASES = [
    pytest.param(path, name, expected, id=name)
    for path in FILES
    for expected, name in re.findall(r"// expect: (.*)\ndef (\w+)", path.read_text())
]
[KINDS] = (path for path in FILES if path.stem == "kinds")


@cache
def book_of(path):
    return open_rules(path, extended_llt=path == KINDS)


@cache
def rule_of(path, name):
    book = book_of(path)
    rule = book.rule(book.records.lookup(name))
    book.diagnostics.raise_errors()
    return rule


def verified(path, name):
    return verify_one(rule_of(path, name))


def verified_in_a_child(path, name):
    """One large formula slows all later queries of a process, so each rule has its own."""
    rule_of(path, name)  # The child inherits the rule, so each file is read once.
    with ProcessPoolExecutor(1, get_context("fork")) as child:
        return child.submit(verified, path, name).result()


@cache
def fresh_process():
    """Z3's search depends on the terms that a process has seen, such as those of other tests."""
    return ProcessPoolExecutor(1, get_context("spawn"))


@pytest.fixture(scope="module", autouse=True)
def end_the_fresh_process():
    yield
    fresh_process().shutdown()
    fresh_process.cache_clear()


@cache
def result_of(path, name):
    return fresh_process().submit(verified_in_a_child, path, name).result()


def test_every_rule_has_an_expectation():
    assert len(CASES) == sum(path.read_text().count("GICombineRule<") for path in FILES)


@pytest.mark.parametrize(("path", "name", "expected"), CASES)
@pytest.mark.solver_bound
def test_verdict(path, name, expected):
    result = result_of(path, name)
    words, _, types = expected.partition(" at ")
    verdict, _, detail = words.partition(" ")
    assert result.verdict == verdict, "\n".join(describe(result))
    if found := result.counterexample:
        assert found.fault == detail
        assert types in ("", str(found.types[0][1]))
    elif verdict == "proved":
        proved = {str(assignment[0][1]) for assignment in result.proved}
        assert set(re.findall(r"<.*?>|\w+", types)) <= proved
    else:
        assert detail in result.reason


def test_each_counterexample_fires_its_rule_in_llc(lab):
    unknown = invalid_only_here(lab, [path for path in FILES if path != KINDS])
    assert unknown == {
        "arithmetic_on_pointers",
        "fixed_point_has_no_sign_bit",
        "loads_from_another_space",
    }


def test_each_counterexample_with_kinds_fires_its_rule_in_llc(llvm_release, tmp_path):
    assert not invalid_only_here(Lab(llvm_release(23), tmp_path), [KINDS], extended_llt=True)


@pytest.mark.solver_bound
def test_a_proof_says_where_it_leaves_out_ppcf128():
    assert result_of(KINDS, "times_one_in_every_format").warnings == ("undecided at ppcf128",)
    assert result_of(KINDS, "negates_twice_in_every_format").warnings == ()


def test_a_counterexample_gives_the_format_of_an_input():
    assert "%x(f16) = 0x" in "".join(describe(result_of(KINDS, "widens_a_half_by_a_shift")))


def invalid_only_here(lab, files, **settings):
    """Runs each counterexample. Gives the rules whose invalid MIR LLVM's verifier lets pass."""
    results = [
        result_of(path, name)
        for path, name, expected in (case.values for case in CASES)
        if path in files and not expected.startswith("proved")
    ]
    refuted = [result for result in results if result.counterexample]
    rules = "".join(re.sub(r"^include .*", "", path.read_text(), flags=re.M) for path in files)
    names = ", ".join(result.rule for result in refuted)
    built = lab.gicomb(
        rule_file(
            f'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n{rules}'
            f'def C : GICombiner<"CImpl", [{names}]>;'
        ),
        **settings,
    )
    rejected = set()
    for result in refuted:
        flags = [f"-c-only-enable-rule={result.rule}"]
        try:
            outcome = built.run(as_mir([result]), flags, stop_after=1)
            assert outcome.functions[0].firings == (result.rule,)
        except host.RuleFailure as failure:
            assert failure.rules == (result.rule,)
            rejected.add(result.rule)
    invalid = {result.rule for result in refuted if result.counterexample.fault == "invalid-mir"}
    assert rejected <= invalid
    return invalid - rejected


@pytest.mark.parametrize("page", ["docs/rules.md", "docs/extensions.md"])
def test_the_rules_in_the_manual_are_right(page, tmp_path):
    """All but those that rest on their C++."""
    (tmp_path / "rules.td").write_text(examples(page))
    results = gicomb.verify_rules(tmp_path / "rules.td", widths=[1, 8, 32])
    unproved = [r for r in results if r.verdict not in ("proved", "guarded")]
    assert [(r.rule, r.reason) for r in unproved if r.reason != "its apply is C++"] == []
    assert any(result.verdict == "proved" for result in results)
