"""Holds the cases of some rules against their compiled matcher, which shares no code with them."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import attrs
import pytest

from gicomb import host
from gicomb.export.cases.suite import cases_for
from gicomb.export.mir_test import options, writer
from gicomb.export.mir_test.passes import choose_pass
from gicomb.export.mir_test.runs import Runs
from gicomb.mir.printer import print_function
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_in_project
from tests.bench.mutants_edits import mutants_of

pytestmark = pytest.mark.solver_bound

RULES = Path(__file__).with_name("cases_rules.td")


class Built(NamedTuple):
    file: object
    rules: list
    looser: list
    """Each mutant that lacks one check of its rule."""
    runs: Runs
    suite: object

    def fires(self, rules, cases):
        """Runs each case with the rule beside it. None stands for MIR that llc rejects."""
        renamed = [
            case._replace(rule=rule, function=attrs.evolve(case.function, name=f"f{number}"))
            for number, (rule, case) in enumerate(zip(rules, cases, strict=True))
        ]
        return [
            result and (isinstance(result, host.RuleFailure) or rule in result.firings)
            for rule, result in zip(rules, self.runs.alone(renamed), strict=True)
        ]

    def cases_of(self, rule):
        return {case.name: case for case in self.suite.cases if case.rule == rule}


@pytest.fixture(scope="module")
def built(lab):
    book = open_in_project(RULES).book
    names = [rule.name for rule in chosen_rules(book, None)]
    made = (mutant for name in names for mutant in mutants_of(book.records.lookup(name)))
    dropped = (mutant for mutant in made if mutant.kind == "dropped check")
    # A rule that loses an alternative, an order of operands or a pack matches less, and not more.
    looser = [
        each
        for each in dropped
        if not re.search(r"\(pattern |GICommutative|GIVariadic", each.change)
    ]
    text = RULES.read_text() + "".join(mutant.text for mutant in looser)
    file = open_in_project(lab.file("rules.td", text))
    read = {
        n: file.book.rule(file.book.records.lookup(n)) for n in (*names, *(m.name for m in looser))
    }
    settings = options.TestOptions(lab.llvm.prefix, jobs=1)
    folder = lab.file("plugin", "").parent
    plugin = writer.build([*filter(None, read.values())], file, lab.llvm, folder, settings)
    target = choose_pass(lab.llvm, [], settings)
    runs = Runs(host.Llc(plugin, target.flags, target.settings(lab.llvm, 60)), target)
    rules = [read[name] for name in names]
    suite = writer.solved_cases(runs, rules, file, settings)
    return Built(file, rules, [mutant for mutant in looser if read[mutant.name]], runs, suite)


def test_llc_accepts_each_case_and_does_as_it_says(built):
    cases = built.suite.cases
    found = built.fires([case.rule for case in cases], cases)
    assert [c.name for c, fires in zip(cases, found, strict=True) if fires is not c.fires] == []
    assert {case.rule for case in cases if case.fires} == {rule.name for rule in built.rules}
    assert not built.suite.diagnostics


def test_a_rule_that_lacks_any_one_check_fires_where_it_must_not(built):
    pairs = [
        (mutant, case)
        for mutant in built.looser
        for case in built.cases_of(mutant.rule).values()
        if not case.fires
    ]
    found = built.fires([mutant.name for mutant, _ in pairs], [case for _, case in pairs])
    caught = {mutant for (mutant, _), fires in zip(pairs, found, strict=True) if fires}
    assert len(built.looser) > 2 * len(built.rules)
    assert [(m.rule, m.change) for m in built.looser if m not in caught] == []


def test_a_rule_gets_each_kind_of_case(built):
    cases = built.cases_of("flagged")
    assert {name.removeprefix("flagged"): case.fires for name, case in cases.items()} == {
        **dict.fromkeys(("", "_commuted_fadd", "_commuted_fmul", "_commuted_fadd_fmul"), True),
        **dict.fromkeys(("_vector", "_root_flags", "_inner_flags", "_all_flags"), True),
        **dict.fromkeys(("_not_fmul", "_other_value"), False),
        **dict.fromkeys(("_no_nsz", "_has_nnan", "_twice_multi_use"), False),
    }
    assert "<4 x s32>" in print_function(cases["flagged_vector"].function)
    assert cases["flagged_twice_multi_use"].purpose == "Must not fire: %twice has another use."
    assert built.cases_of("immediates")["immediates_multi_use"].fires


def test_the_cases_lie_on_both_sides_of_each_bound(built):
    texts = [(print_function(c.function), c.fires) for c in built.cases_of("window").values()]
    for number in 1000, 1001, 1002, 1003:
        own = {fires for text, fires in texts if f"%c:_(s32) = G_CONSTANT i32 {number}\n" in text}
        assert own == {number == 1002}


def test_comments_and_names_use_no_words_of_gicomb(built):
    suite = built.suite
    texts = [*(case.purpose for case in suite.cases), *(gap.what for gap in suite.gaps)]
    assert [text for text in texts if re.search(r"GI|root\.\d", text)] == []
    assert len({case.name for case in suite.cases}) == len(suite.cases)
    assert all(case.name.isidentifier() for case in suite.cases)


def test_after_the_legalizer_the_cases_have_types_at_which_the_rule_fires(built):
    rule = [rule for rule in built.rules if rule.name == "when_legal"]
    suite = cases_for(rule, built.file.book, legalized=True, ask=built.runs.ask, jobs=1)
    assert all(case.function.is_marked("legalized") for case in suite.cases)
    expected = [case.fires for case in suite.cases]
    assert built.runs.ask(suite.cases) == expected and {*expected} == {True, False}


_PRINT = """
import sys
from gicomb.export.cases.suite import cases_for
from gicomb.mir.printer import print_function
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_in_project
book = open_in_project(sys.argv[1]).book
for case in cases_for(chosen_rules(book, sys.argv[3:]), book, jobs=1).cases:
    if case.rule in sys.argv[2]:
        print(case.purpose, print_function(case.function))
"""


def test_the_cases_depend_on_neither_the_hash_seed_nor_the_other_rules():
    def printed(seed, *rules):
        command = [sys.executable, "-c", _PRINT, RULES, "analysed flagged", *rules]
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    alone = printed("1", "analysed", "flagged")
    assert b"G_FMUL" in alone and alone == printed("2", "inverse", "analysed", "flagged")
