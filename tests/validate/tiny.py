"""Functions on two-bit numbers, and an interpreter that shares nothing with the checker.

A function is three runs of instructions: before a branch, in its one arm, and after the arm.
"""

from itertools import product
from typing import NamedTuple

POISON, FAILS = None, "undefined behaviour"
INPUTS = ("x", "y")
OPCODES = (
    "ADD",
    "nuw ADD",
    "SUB",
    "AND",
    "OR",
    "MUL",
    "SHL",
    "UDIV",
    "FREEZE",
    "FREEZE",
    "CONSTANT",
)


class Tiny(NamedTuple):
    parts: tuple
    """Each instruction is a name, an opcode and two operands."""
    test: str
    phi: tuple
    results: tuple


def visible(parts, part, position=None):
    own = parts[part][:position]
    before = [*INPUTS, *(name for name, *_ in parts[0])] if part else [*INPUTS]
    return before + ["phi"] * (part == 2) + [name for name, *_ in own]


def instruction(name, names, random):
    opcode = random.choice(OPCODES)
    if opcode == "CONSTANT":
        return name, opcode, random.randrange(4), None
    return name, opcode, random.choice(names[-3:]), random.choice(names)


def function(random):
    parts = [[], [], []]
    for part, count in enumerate((3, 1, 2)):
        for number in range(count):
            parts[part].append(instruction(f"v{part}{number}", visible(parts, part), random))
    phi = random.choice(visible(parts, 0)), random.choice(visible(parts, 1)[-2:])
    results = parts[2][-1][0], random.choice(visible(parts, 2))
    return Tiny(tuple(parts), random.choice(visible(parts, 0)), phi, results)


def variant(tiny, random):
    parts = [list(part) for part in tiny.parts]
    for _ in range(random.choice((1, 1, 2))):
        part = random.choice([index for index in range(3) if parts[index]])
        position = random.randrange(len(parts[part]))
        name, opcode, a, b = parts[part][position]
        names = visible(parts, part, position)
        if part == 1 and random.random() < 0.3:
            parts[0].append(parts[1].pop())
        elif opcode == "CONSTANT" or random.random() < 0.3:
            parts[part][position] = instruction(name, names, random)
        else:
            ways = [(opcode, b, a), (opcode, a, random.choice(names)), ("FREEZE", a, b)]
            parts[part][position] = name, *random.choice([*ways, (opcode.split()[-1], a, b)])
    test = tiny.test if random.random() < 0.9 else random.choice(visible(parts, 0))
    return tiny._replace(parts=tuple(parts), test=test)


def lines(tiny):
    def text(name, opcode, a, b):
        flags, _, opcode = opcode.rpartition(" ")
        uses = {"CONSTANT": f"i2 {a}", "FREEZE": f"%{a}(s2)"}.get(opcode, f"%{a}(s2), %{b}(s2)")
        return f"%{name}:_(s2) = {flags} G_{opcode} {uses}"

    first, arm, last = ([text(*each) for each in part] for part in tiny.parts)
    return [
        *first,
        *(f"%c:_(s1) = G_TRUNC %{tiny.test}(s2)", "G_BRCOND %c, %bb.1", "G_BR %bb.2", "bb.1:"),
        *arm,
        *("G_BR %bb.2", "bb.2:"),
        f"%phi:_(s2) = G_PHI %{tiny.phi[0]}(s2), %bb.0, %{tiny.phi[1]}(s2), %bb.1",
        *last,
        f"RET {', '.join(f'%{name}(s2)' for name in tiny.results)}",
    ]


def outcomes(opcode, a, b):
    if opcode == "FREEZE":
        return range(4) if a is POISON else [a]
    if opcode == "UDIV" and not b:
        return [FAILS]
    if POISON in (a, b) or (opcode == "SHL" and b > 1) or (opcode == "nuw ADD" and a + b > 3):
        return [POISON]
    exact = {"SUB": a - b, "AND": a & b, "OR": a | b, "MUL": a * b, "SHL": a << b}
    return [(a // b if opcode == "UDIV" else exact.get(opcode, a + b)) % 4]


def run(code, states):
    for name, opcode, a, b in code:
        states = [
            FAILS if value is FAILS else {**state, name: value}
            for state in states
            for value in (
                [FAILS]
                if state is FAILS
                else [a]
                if opcode == "CONSTANT"
                else outcomes(opcode, state[a], state[b])
            )
        ]
    return states


def behaviours(tiny, inputs):
    merged = []
    for state in run(tiny.parts[0], [inputs]):
        if state is FAILS or state[tiny.test] is POISON:
            return {FAILS}
        taken = state[tiny.test] & 1
        for end in run(tiny.parts[1] * taken, [state]):
            merged.append(end if end is FAILS else {**end, "phi": end[tiny.phi[taken]]})
    ends = run(tiny.parts[2], merged)
    return {end if end is FAILS else tuple(end[name] for name in tiny.results) for end in ends}


def refines(new, old):
    def allows(was, now):
        return now is not FAILS and all(a in (POISON, b) for a, b in zip(was, now, strict=True))

    for values in product([POISON, *range(4)], repeat=len(INPUTS)):
        olds, news = (behaviours(f, dict(zip(INPUTS, values, strict=True))) for f in (old, new))
        if FAILS not in olds and not all(any(allows(was, now) for was in olds) for now in news):
            return False
    return True
