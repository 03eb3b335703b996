"""Draws candidates, and keeps those that `gicomb verify` proves."""

import random
import re
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

from gicomb.matcher.lower import lower
from gicomb.prove.prover import verify_one
from gicomb.rules.load import open_rules
from tests.soundness.inputs import hostile_input
from tests.soundness.mutations import candidates
from tests.soundness.planned_inputs import planned_input
from tests.soundness.tablegen import canonical, rule_file, rule_text
from tests.soundness.written import written_candidates

_SECONDS = 0.8
"""A candidate is dropped if its proof takes longer. All else about the proof is the default."""
_AT_A_TIME = 100


class Subject(NamedTuple):
    """A rule that was proved."""

    name: str
    key: str
    """Rules that have the same key count as one."""
    text: str
    make_input: Callable | None = None
    """This takes a heat and a `Random`. A rule that is only text gets it once it has been read."""


def is_written(seed):
    """Whether a seed's candidates come from `written.txt`, as every fourth seed's do."""
    return seed % 4 == 3


def drawn(seed):
    """Gives the seed's distinct candidates without end. A name says where in them a rule is."""
    seen, source = set(), written_candidates if is_written(seed) else candidates
    for number, rule in enumerate(source(random.Random(seed))):
        name, key = f"r{seed}_{number}", rule if is_written(seed) else canonical(rule)
        if key not in seen:
            seen.add(key)
            if is_written(seed):
                yield Subject(name, key, f"def {name} : {rule}")
            else:
                text = rule_text(rule, name, nest=number % 2)
                yield Subject(name, key, text, partial(hostile_input, rule))


def proved_rules(seed, draws, only, llvm, folder, counts):
    """Tries those of the first `draws` candidates whose text has the regular expression `only`."""
    chosen = (each for each in islice(drawn(seed), draws) if re.search(only, each.text, re.S))
    while batch := list(islice(chosen, _AT_A_TIME)):
        path = folder / "candidates.td"
        path.write_text(rule_file(each.text for each in batch))
        book = open_rules(path, llvm=llvm.prefix)
        for subject in batch:
            rule = book.rule(book.records.lookup(subject.name))
            verdict = verdict_of(rule) if rule else "refused"
            counts[verdict] += 1
            if verdict == "proved":
                make = subject.make_input or partial(planned_input, lower(rule), book.target)
                yield subject._replace(make_input=make)


def verdict_of(rule):
    """A proof that ran into the time limit, or has a warning, may have left something out."""
    start = time.process_time()
    result = verify_one(rule, seconds=_SECONDS)
    if result.verdict == "proved" and time.process_time() - start >= _SECONDS:
        return "timeout"
    return "warned" if result.warnings else result.verdict
