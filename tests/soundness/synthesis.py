"""Makes rules from nothing: a random match, and an apply that agrees with it on a few values."""

from functools import cache
from itertools import product

from tests.prove import oracle
from tests.soundness.seeds import read_rule

_LEAVES = ("a", "b", 0, 1, -1, 2)
_POINTS = [
    (0, 1),
    (1, 1),
    (5, 2),
    (15, 3),
    (8, 15),
    (7, 1),
    (3, 3),
    (10, 2),
    (12, 7),
    (6, 0),
    (2, 9),
]


def _values(tree):
    """Gives the value at each point, or None where it is poison or undefined."""

    def value(a, b):
        try:
            [only] = oracle.outcomes(tree, {"a": {a}, "b": {b}})
        except oracle.Undefined:
            return None
        return only

    return [value(*point) for point in _POINTS]


@cache
def _small_trees():
    trees = ["a", "b", *((op, (), leaf) for op in oracle.UNARY for leaf in "ab")]
    pairs = [pair for pair in product(_LEAVES, _LEAVES) if {"a", "b"} & {*pair}]
    trees += [(op, (), *pair) for op in oracle.BINARY for pair in pairs]
    return [(tree, _values(tree)) for tree in trees]


def _random_tree(rng, depth):
    if not depth:
        return rng.choice(("a", "a", "b", *_LEAVES))
    opcode = rng.choice(oracle.BINARY + oracle.UNARY)
    flags = tuple(flag for flag in oracle.FLAGS.get(opcode, ()) if rng.random() < 0.3)
    depths = [depth - 1, rng.randrange(depth)][: 1 + (opcode in oracle.BINARY)]
    return (opcode, flags, *(_random_tree(rng, each) for each in rng.sample(depths, len(depths))))


def _text(tree, result=""):
    if not isinstance(tree, tuple):
        return str(tree)
    opcode, flags, *operands = tree
    return f"({opcode} {result} {' '.join(map(_text, operands))} (MIFlags {' '.join(flags)}))"


def synthesised_rule(rng):
    while True:
        match = _random_tree(rng, 2)
        wanted = [(n, value) for n, value in enumerate(_values(match)) if value is not None]
        if len({value for _, value in wanted}) < 3:
            continue
        agreeing = [tree for tree, got in _small_trees() if all(got[n] == v for n, v in wanted)]
        if agreeing:
            rule = read_rule(f"{_text(match, 'i4:o')} => {_text(rng.choice(agreeing), 'o')}")
            return rule if rng.random() < 0.6 else rule._replace(types={})
