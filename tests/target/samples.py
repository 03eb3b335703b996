"""Random generic instructions on both sides of each requirement of the opcode table."""

from collections import Counter

from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import bind, valid_types, why_invalid
from gicomb.target.rows import Role
from tests.target.verifier import FLOATS, Case

INDEX = LLT(64)
"""The type of AArch64's lane indices and address offsets."""
SINGLES = [
    *map(LLT, (1, 2, 7, 8, 16, 24, 32, 48, 64, 128)),
    *(LLT(64, 0, False, n) for n in (0, 1)),
]
LANES = [(0, False)] * 4 + [(n, False) for n in (2, 3, 4, 6)] + [(n, True) for n in (1, 2, 4)]
TYPES = [s._replace(lanes=n, scalable=k) for s in SINGLES for n, k in dict.fromkeys(LANES)]


def _spellable(opcode, role, type):
    """The table cannot know a width that the target fixes, nor a constant's float format."""
    if role is Role.LANE:
        return INDEX
    if opcode == "G_FCONSTANT" and type.bits not in FLOATS:
        return type._replace(bits=32)
    return type._replace(bits=INDEX.bits) if (opcode, role) == ("G_PTR_ADD", Role.OFFSET) else type


def _repeats(row):
    return [1, 2, 3, 4] if "1..." in row.signature or "0..." in row.signature else [None]


def _aimed_cases(opcode, release, random):
    """Breaks each of the verifier's requirements alone, unless it follows from the others."""
    row = OPCODES[opcode]
    required = row.required_by(release)
    for aim in required:
        opposite = aim.relation._replace(holds=lambda *a, r=aim.relation: not r.holds(*a))
        wanted = [each._replace(relation=opposite) if each is aim else each for each in required]
        options = {
            index: [_spellable(opcode, role, type) for type in random.sample(TYPES, len(TYPES))]
            for index, role in row.roles.items()
        }
        for repeats in _repeats(row):
            bound = bind(wanted, {index: index for index in options}, repeats)
            found = valid_types(bound, options)
            if types := next((t for t in found if not row.most or row.most(t) >= row.least), None):
                lanes = max(types[0].lanes, 2 if release >= 22 else 1)
                immediate = lanes if opcode == "G_SHUFFLE_VECTOR" else row.least
                yield Case(opcode, types, repeats, immediate)
                break


def _random_case(opcode, release, random):
    """Types often share their element or their lanes, since most requirements ask for that."""
    row, types = OPCODES[opcode], {}
    single, lanes = random.choice(SINGLES), random.choice(LANES)
    for index, role in row.roles.items():
        single = random.choice([single, random.choice(SINGLES)])
        lanes = random.choice([lanes, random.choice(LANES), random.choice(LANES)])
        types[index] = _spellable(opcode, role, single._replace(lanes=lanes[0], scalable=lanes[1]))
    repeats = random.choice(_repeats(row))
    immediate = 0
    if row.most:
        edges = [row.least, row.least, row.least - 1, row.most(types), row.most(types) + 1]
        immediate = min(max(0, random.choice(edges)), 1 << 62)
    elif opcode == "G_SHUFFLE_VECTOR":  # LLVM 22 cannot parse a mask of one lane.
        immediate = max(types[0].lanes, 2 if release >= 22 else 1)
    return Case(opcode, types, repeats, immediate)


def objection(case, release):
    """Why the table says that a release's verifier refuses the case, or None."""
    row = OPCODES[case.opcode]
    if found := why_invalid(row.required_by(release), case.types, case.repeats):
        return found
    if row.most and not row.least <= case.immediate <= row.most(case.types):
        return "an immediate in range"
    return None


def samples(opcode, release, random, most):
    """Keeps a few cases for each set of broken requirements, and for each combination of shapes
    that breaks none. Their number grows with `most`."""
    row, seen, kept, valid = OPCODES[opcode], Counter(), {}, 0
    requirements = row.required_by(release) + list(row.beyond)
    tries = most * (8 + 40 * len(requirements) * len(row.roles))
    for attempt in range(20 * tries):
        if attempt >= tries and valid >= 12 * most:
            break
        case = _random_case(opcode, release, random)
        broken = tuple(r for r in requirements if why_invalid([r], case.types, case.repeats))
        sort = broken or objection(case, release) or tuple(t.shape for t in case.types.values())
        valid += not broken and not objection(case, release)
        if seen[sort] < (5 * most, most, 1)[min(2, len(broken))] and repr(case) not in kept:
            seen[sort] += 1
            kept[repr(case)] = case
    return [*kept.values(), *_aimed_cases(opcode, release, random)]
