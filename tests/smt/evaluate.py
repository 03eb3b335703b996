"""Evaluates Z3 terms in plain Python, by SMT-LIB's definitions. Z3 only takes the terms apart."""

import operator
from functools import reduce
from itertools import product
from math import prod

import z3


def signed(x, n):
    return x - (x >> n - 1 << n)


def quotient(a, b):
    if b == 0:
        return 1 if a < 0 else -1
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


PLAIN = {
    "true": lambda: True,
    "false": lambda: False,
    "and": lambda *all_: all(all_),
    "or": lambda *any_: any(any_),
    "not": operator.not_,
    "xor": operator.ne,
    "if": lambda condition, a, b: a if condition else b,
    "=": operator.eq,
    "distinct": operator.ne,
    **dict.fromkeys(("bvadd", "+"), lambda *terms: sum(terms)),
    **dict.fromkeys(("bvmul", "*"), lambda *factors: prod(factors)),
    **dict.fromkeys(("bvsub", "-"), operator.sub),
    **dict.fromkeys(("bvule", "<="), operator.le),
    **dict.fromkeys(("bvuge", ">="), operator.ge),
    "bvult": operator.lt,
    "bvugt": operator.gt,
    "bvneg": operator.neg,
    "bvnot": operator.invert,
    "bvand": lambda *words: reduce(operator.and_, words),
    "bvor": lambda *words: reduce(operator.or_, words),
    "bvxor": lambda *words: reduce(operator.xor, words),
    "bvlshr": operator.rshift,
    **dict.fromkeys(("bvudiv", "div"), quotient),
    **dict.fromkeys(("bvurem", "mod"), lambda a, b: a % b if b else a),
    "zero_extend": lambda a: a,
}
SIGNED = {
    "bvsle": operator.le,
    "bvslt": operator.lt,
    "bvsge": operator.ge,
    "bvsgt": operator.gt,
    "bvsdiv": quotient,
    "bvsrem": lambda a, b: a - quotient(a, b) * b,
    "sign_extend": lambda a: a,
}


def meaning(term):
    name = term.decl().name().removesuffix("_i")
    if name in PLAIN:
        return PLAIN[name]
    sizes = [child.size() for child in term.children()]
    if name in SIGNED:
        return lambda *words: SIGNED[name](*map(signed, words, sizes))
    starts = [sum(sizes[n + 1 :]) for n in range(len(sizes))]
    low = term.params()[1] if name == "extract" else 0
    return {
        "bvshl": lambda a, b: a << min(b, sizes[0]),
        "bvashr": lambda a, b: signed(a, sizes[0]) >> b,
        "extract": lambda a: a >> low,
        "concat": lambda *parts: sum(map(operator.lshift, parts, starts)),
    }[name]


def evaluator(root):
    """Gives a function from the values of variables and functions, by name, to the term's value."""
    steps, places = [], {}

    def place(term):
        if term.get_id() not in places:
            args = [place(child) for child in term.children()]
            name = op = None
            if z3.is_bv_value(term) or z3.is_int_value(term):
                op = term.as_long().__int__
            elif term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                name = term.decl().name()
            else:
                op = meaning(term)
            places[term.get_id()] = len(steps)
            steps.append((name, op, args, (1 << term.size()) - 1 if z3.is_bv(term) else -1))
        return places[term.get_id()]

    def value(known):
        values = []
        for name, op, args, mask in steps:
            if name and not args:
                values.append(known[name] & mask)
            else:
                values.append((op or known[name])(*[values[n] for n in args]) & mask)
        return values[-1]

    place(root)
    return value


def settings_of(*variables):
    """Lists all the ways to give values to these words and truth values."""
    ranges = [range(1 << each.size() if z3.is_bv(each) else 2) for each in variables]
    names = [each.decl().name() for each in variables]
    return (dict(zip(names, values, strict=True)) for values in product(*ranges))
