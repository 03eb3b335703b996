"""Small rules as trees, and their meaning by plain evaluation. It shares no code with the prover.

A tree is a name, a literal, or `(opcode, flags, *operands)`. A value is an int, or None for poison.
An input is a set of values, of which each read sees any.
"""

from itertools import combinations, product

WRAP = ("NoUWrap", "NoSWrap")
FLAGS = {
    **dict.fromkeys(("ADD", "SUB", "MUL", "SHL"), WRAP),
    **dict.fromkeys(("LSHR", "ASHR", "UDIV", "SDIV"), ("IsExact",)),
    "OR": ("Disjoint",),
}
BINARY = (
    *FLAGS,
    *("AND", "XOR", "UREM", "SREM", "UMIN", "UMAX", "SMIN", "SMAX", "ROTL", "ROTR"),
    *("UADDSAT", "SADDSAT", "USUBSAT", "SSUBSAT", "UMULH", "SMULH"),
)
UNARY = ("ABS", "BITREVERSE", "CTPOP", "CTLZ", "CTTZ")
WIDTH = 4
SIZE = 1 << WIDTH


class Undefined(Exception):
    pass


def signed(x):
    return x - SIZE if x >= SIZE // 2 else x


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def apply(opcode, flags, a, b=0):
    if opcode[1:] in ("DIV", "REM") and (
        not b or (opcode[0] == "S" and b == SIZE - 1 and a in (None, SIZE // 2))
    ):
        raise Undefined
    if a is None or b is None or (opcode in ("SHL", "LSHR", "ASHR") and b >= WIDTH):
        return None
    s, t, text = signed(a), signed(b), f"{a:0{WIDTH}b}"
    low, high, turn = -SIZE // 2, SIZE // 2 - 1, b % WIDTH
    if FLAGS.get(opcode) == WRAP:
        plain, exact = {
            "ADD": (a + b, s + t),
            "SUB": (a - b, s - t),
            "MUL": (a * b, s * t),
            "SHL": (a << b, s << b),
        }[opcode]
        wraps = {"NoUWrap": not 0 <= plain < SIZE, "NoSWrap": not low <= exact <= high}
        return None if any(wraps[flag] for flag in flags) else plain % SIZE
    if flags and {"OR": a & b, "UDIV": b and a % b, "SDIV": t and s % t}.get(opcode, a % (1 << b)):
        return None
    return {
        "AND": lambda: a & b,
        "OR": lambda: a | b,
        "XOR": lambda: a ^ b,
        "LSHR": lambda: a >> b,
        "ASHR": lambda: s >> b,
        "UDIV": lambda: a // b,
        "UREM": lambda: a % b,
        "SDIV": lambda: quotient(s, t),
        "SREM": lambda: s - quotient(s, t) * t,
        "UMIN": lambda: min(a, b),
        "UMAX": lambda: max(a, b),
        "SMIN": lambda: min(s, t),
        "SMAX": lambda: max(s, t),
        "ROTL": lambda: int(text[turn:] + text[:turn], 2),
        "ROTR": lambda: int(text[WIDTH - turn :] + text[: WIDTH - turn], 2),
        "UADDSAT": lambda: min(a + b, SIZE - 1),
        "USUBSAT": lambda: max(a - b, 0),
        "SADDSAT": lambda: max(low, min(s + t, high)),
        "SSUBSAT": lambda: max(low, min(s - t, high)),
        "UMULH": lambda: a * b >> WIDTH,
        "SMULH": lambda: s * t >> WIDTH,
        "ABS": lambda: abs(s),
        "BITREVERSE": lambda: int(text[::-1], 2),
        "CTPOP": lambda: text.count("1"),
        "CTLZ": lambda: WIDTH - len(text.lstrip("0")),
        "CTTZ": lambda: WIDTH - len(text.rstrip("0")),
    }[opcode]() % SIZE


def outcomes(tree, inputs):
    """Every value that a tree may have. Raises `Undefined` if that is one of its behaviours."""
    if not isinstance(tree, tuple):
        return inputs[tree] if isinstance(tree, str) else {tree % SIZE}
    opcode, flags, *operands = tree
    values = [outcomes(operand, inputs) for operand in operands]
    if opcode == "FREEZE":
        return set(range(SIZE)) if None in values[0] else values[0]
    return {apply(opcode, flags, *each) for each in product(*values)}


def with_any_flags(tree):
    """The trees that a pattern matches."""
    if not isinstance(tree, tuple):
        return [tree]
    opcode, flags, *operands = tree
    free = [flag for flag in FLAGS.get(opcode, ()) if flag not in flags]
    more = [extra for n in range(len(free) + 1) for extra in combinations(free, n)]
    inner = list(product(*map(with_any_flags, operands)))
    return [(opcode, (*flags, *extra), *each) for extra in more for each in inner]


def is_wrong_at(matched, built, inputs, inherit):
    try:
        allowed = outcomes(matched, inputs)
    except Undefined:
        return False
    try:
        found = outcomes(inheriting(built, matched[1]) if inherit else built, inputs)
    except Undefined:
        return True
    return None not in allowed and not found <= allowed


def inheriting(tree, inherited):
    if not isinstance(tree, tuple):
        return tree
    opcode, flags, *operands = tree
    own = tuple(flag for flag in FLAGS.get(opcode, ()) if flag in (*flags, *inherited))
    return (opcode, own, *(inheriting(operand, inherited) for operand in operands))


def is_right(match, built, inherit):
    """An input that the new code reads twice is also tried with each set of two values."""
    values = [*range(SIZE), None]
    sizes = ((1, 2) if repr(built).count(f"'{name}'") > 1 else (1,) for name in "ab")
    sets = [[{*each} for n in most for each in combinations(values, n)] for most in sizes]
    return not any(
        is_wrong_at(matched, built, {"a": a, "b": b}, inherit)
        for matched in with_any_flags(match)
        for a, b in product(*sets)
    )
