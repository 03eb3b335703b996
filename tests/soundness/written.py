"""Makes candidates from the lines of `written.txt`, by changing their words."""

import re
from functools import cache
from pathlib import Path

from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.flags import INT_PREDICATES
from tests.soundness.mutations import kin
from tests.soundness.seeds import members

_SCALARS = ("w1", "w3", "w4", "w4", "w5", "w8", "w8", "w16", "w32", "w33", "w64", "w65")
_VECTORS = ("v2w4", "v2w4", "v3w4", "v2w8", "v4w4", "v2w1", "v2w32")
_WORD = re.compile(r"(?<![\w$])(?:[A-Za-z]\w*|-?\d+)")
_CONDITION = re.compile(r", \((?:GI\w+|not)\b(?=.* =>)")
_MIXINS = {"GIReusing": 0.5, "GICommutative": 0.1, "GIOnlyIfLegal": 0.1, "GIInheritsNoFlags": 0.1}


@cache
def written_families():
    text = re.sub("//.*", "", Path(__file__).with_name("written.txt").read_text())
    return [members(line, [r"\{(.*?)\}"]) for line in text.split("\n") if line.strip()]


def written_candidates(rng):
    """Gives the text of one rule after another, each from its class on."""
    while True:
        line = rng.choice(rng.choice(written_families()))
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            change = _other_word if rng.random() < 0.75 else _without_condition
            line = change(line, rng)
        mixins = [name for name, odds in _MIXINS.items() if rng.random() < odds]
        yield written_rule(line, rng.choice(_SCALARS + _VECTORS), rng.choice(_VECTORS), mixins)


def written_rule(line, type, vector, mixins=()):
    line = re.sub(r"\bV:", f"{vector}:", re.sub(r"\bT:", f"{type}:", line)).replace("/", "|")
    if first := re.search(r"GIOneOf<.*?>", line):
        line = line.replace("@", first[0])
    match, apply = line.split(" => ")
    body = f"GICombineRule<(defs root:$o),\n  (match {match}),\n  (apply {apply})>"
    return ", ".join([body, *mixins]) + ";\n"


@cache
def _confusable():
    """Gives the groups of words that can stand in each other's places."""
    groups = {}
    for row in BUILTINS.values():
        groups.setdefault(tuple(takes for _, takes in row.signature), []).append(row.name)
    for row in CONSTANT_OPERATORS.values():
        groups.setdefault((row.arity, row.takes_name), []).append(row.name)
    return [
        *groups.values(),
        INT_PREDICATES,
        ("GIConstant", "GIConstants", "GISplat"),
        ("GIAnyOf", "GIAllOf"),
        ("GIAny", "GIEach"),
        ("GIInverse", "GISwapped"),
        ("NoUWrap", "NoSWrap"),
        ("0", "1", "-1", "2"),
    ]


def _others(word):
    if word in SEMANTICS:
        return kin(word)
    return [other for group in _confusable() if word in group for other in group if other != word]


def _other_word(line, rng):
    """Changes a word in one place, or in all, which is likelier to keep the rule right."""
    if not (words := [each for each in _WORD.finditer(line) if _others(each[0])]):
        return line
    found = rng.choice(words)
    other = rng.choice(_others(found[0]))
    if rng.random() < 0.4:
        return _WORD.sub(lambda each: other if each[0] == found[0] else each[0], line)
    return line[: found.start()] + other + line[found.end() :]


def _without_condition(line, rng):
    def depth(end):
        return line.count("(", 0, end) - line.count(")", 0, end)

    if not (starts := [at.start() for at in _CONDITION.finditer(line) if not depth(at.start())]):
        return line
    start = rng.choice(starts)
    end = next(at for at in range(start + 3, len(line)) if not depth(at))
    return line[:start] + line[end:]
