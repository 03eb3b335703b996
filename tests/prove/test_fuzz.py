"""Whatever the rule checker accepts gets a verdict, and each report of it can be written."""

import os
from collections import Counter

from gicomb.prove import report
from gicomb.prove.check_claims import Settings
from gicomb.prove.prover import verify_one
from tests.rules.test_fuzz import accepted

MUTANTS = int(os.environ.get("GICOMB_PROVER_MUTANTS", "600"))


def test_no_accepted_rule_is_a_crash(tmp_path):
    rules = accepted(tmp_path, 1, MUTANTS).rules
    results = [verify_one(rule, Settings(widths=(1, 8, 16)), seconds=0.3) for rule in rules]
    for write in (report.as_text, report.as_json, report.as_mir):
        assert write(results)
    verdicts = Counter(result.verdict for result in results)
    assert min(verdicts[verdict] for verdict in ("proved", "refuted", "unsupported")) >= 3
