"""Draws candidates, and keeps those that `gicomb verify` proves."""

import random
import re
import time
from itertools import islice
from typing import NamedTuple

from gicomb.prove.prover import verify_one
from gicomb.rules.load import open_rules
from tests.soundness.mutations import candidates
from tests.soundness.rules import Rule
from tests.soundness.tablegen import canonical, rule_file, rule_text

_SECONDS = 0.8
"""A candidate is dropped if its proof takes longer. All else about the proof is the default."""
_AT_A_TIME = 100


class Subject(NamedTuple):
    """A rule that was proved."""

    name: str
    rule: Rule
    text: str


def drawn(seed):
    """Gives the seed's distinct candidates without end. A name says where in them a rule is."""
    seen = set()
    for number, rule in enumerate(candidates(random.Random(seed))):
        if (key := canonical(rule)) not in seen:
            seen.add(key)
            name = f"r{seed}_{number}"
            yield Subject(name, rule, rule_text(rule, name, nest=number % 2))


def proved_rules(seed, draws, only, llvm, folder, counts):
    """Tries those of the first `draws` candidates whose text has the regular expression `only`."""
    chosen = (each for each in islice(drawn(seed), draws) if re.search(only, each.text, re.S))
    while batch := list(islice(chosen, _AT_A_TIME)):
        path = folder / "candidates.td"
        path.write_text(rule_file(each.text for each in batch))
        book = open_rules(path, llvm=llvm.prefix)
        for subject in batch:
            rule = book.rule(book.records.lookup(subject.name))
            verdict = _verdict(rule) if rule else "refused"
            counts[verdict] += 1
            if verdict == "proved":
                yield subject


def _verdict(rule):
    """A proof that ran into the time limit, or has a warning, may have left something out."""
    start = time.process_time()
    result = verify_one(rule, seconds=_SECONDS)
    if result.verdict == "proved" and time.process_time() - start >= _SECONDS:
        return "timeout"
    return "warned" if result.warnings else result.verdict
