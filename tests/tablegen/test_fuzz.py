"""No input gives a traceback."""

import contextlib
import re
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.source.diagnostics import InputError
from gicomb.tablegen import navigation
from gicomb.tablegen.records import dump_json
from tests.tablegen.loading import Loaded
from tests.tablegen.programs import Program
from tests.tablegen.timed_programs import TimedProgram

SEEDS = [path.read_text() for path in sorted(Path(__file__).parent.glob("language/*.td"))]
TOKEN = re.compile(r'[!$#]?\w+|"[^"\n]*"|\s+|.', re.DOTALL)
ODD = [
    *'{}[]()<>;:,.#"?=-\\\0\xa0\udce9',
    "[{",
    "}]",
    "/*",
    "*/",
    "//",
    "...",
    "\n#endif\n",
    "NAME",
]
ODD += ["0", "-1", "64", "0x7fffffffffffffff", '""', "[]", "{}", "!cast", " in ", " else ", "defm "]


def kind(token):
    return "a" if token[0].isalpha() else "0" if token[0].isdigit() else token[0]


def mutated(random):
    """Half of the edits swap like for like, which gets past the parser to the evaluator."""
    tokens = TOKEN.findall(
        random.choice([*SEEDS, *SEEDS, Program(random).text, TimedProgram(random).text])
    )
    for _ in range(random.choice([1, 1, 2, 4, 10])):
        at = random.randrange(len(tokens))
        alike = [each for each in tokens if kind(each) == kind(tokens[at])]
        others = [[], [random.choice(ODD)], [random.choice(tokens), tokens[at]], ["?"]]
        tokens[at : at + 1] = random.choice(others + [[random.choice(alike)]] * 4)
    return "".join(tokens[: random.choice([None] * 9 + [random.randrange(len(tokens))])])


def exercise(text):
    """Gives the diagnostics of lookups, navigation and full evaluation."""
    try:
        lazy, full = Loaded(text), Loaded(text)
    except InputError as error:
        return error.diagnostics
    for name in ["absent", *lazy.records.names()]:
        record = lazy[name]
        for field in record.layout.fields if record else ():
            record.field_span(field)
            with contextlib.suppress(InputError):
                record.get(field)
    navigation.definitions(lazy.records, lazy.records.root)
    for reference in navigation.references(lazy.records, lazy.records.root)[:2]:
        if reference.symbol:
            navigation.uses(lazy.records, reference.symbol)
    with contextlib.suppress(InputError):
        dump_json(full.records)
    return [*lazy.diagnostics, *full.diagnostics]


@settings(max_examples=600)
@given(st.integers(0, 1 << 32).map(Random).map(mutated))
def test_every_fault_is_a_diagnostic_inside_the_file(text):
    for found in exercise(text):
        assert 0 <= found.span.start <= found.span.end <= len(text)
        assert str(InputError(found))
