"""Chooses types for a rule: for an input that it should match, and to write into the rule."""

import re
from itertools import islice

from gicomb.target.llt import LLT
from gicomb.target.requirements import SearchTooLong, bind, valid_types
from gicomb.target.rows import Role
from tests.soundness.rules import ROOT

# Narrow widths come often: they are quick to prove, and their choices can all be tried.
_WIDTHS = (1, 3, 4, 4, 4, 4, 5, 8, 8, 8, 8, 12, 16, 16, 24, 32, 32, 32, 33, 64, 64, 65, 128)
_LANES = (0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 3, 4, 8)
_ELEMENTS = [LLT(bits) for bits in sorted({*_WIDTHS, 2, 48, 96})]
_ELEMENTS += [LLT(64, address_space=0), LLT(64, address_space=1), LLT(32, address_space=270)]
_TYPES = [
    element._replace(lanes=lanes)
    for element in _ELEMENTS
    for lanes in (0, 2, 3, 4, 6, 8)
    if element.bits * lanes <= 256
]
_SHAPES = {
    "GIScalar": lambda type: not type.lanes and type.address_space is None,
    "GIPointer": lambda type: not type.lanes and type.address_space is not None,
    "GIVector": lambda type: type.lanes > 0,
}


def classes(rule, patterns):
    """Gives each register of the patterns the first name that must have its type."""
    groups = [
        [name for name, port in pattern.ports if port.type_index == index]
        for pattern in patterns
        for index in pattern.row.roles
    ]
    order = [name for name in rule.names(patterns) if any(name in group for group in groups)]
    first = {name: name for name in order}
    ties = [[name, type[1]] for name, type in rule.types.items() if type[0] == "GITypeOf"]
    for group in groups + ties:
        merged = {first[name] for name in group if name in first}
        least = min(merged, key=order.index, default=None)
        first = {name: least if leader in merged else leader for name, leader in first.items()}
    return first


def choose_types(rule, patterns, rng, legal=False):
    """Gives a type for each register, or None. `legal` prefers the types that AArch64 has."""
    first, requirements = classes(rule, patterns), []
    for pattern in patterns:
        variables = {port.type_index: first[n] for n, port in pattern.ports if n in first}
        repeats = max(len(pattern.results), len(pattern.operands))
        requirements += bind(pattern.row.meaningful, variables, repeats)
    bits, lanes = rng.choice((32, 64) if legal else _WIDTHS), rng.choice(_LANES)
    options = {}
    for leader in sorted(set(first.values()), key=lambda name: (name != first.get(ROOT), name)):
        names = [name for name in first if first[name] == leader]
        allowed = _TYPES
        for written in filter(None, map(rule.types.get, names)):
            allowed = [type for type in allowed if _allows(written, type)]
        roles = {rule.port_of(name).role for name in names}
        if Role.LANE in roles and len(allowed) > 1:  # This is the lane index of AArch64.
            allowed = [type for type in allowed if type == LLT(64)]
        if any(each.row.least and each.results[0] in names for each in patterns):
            allowed = [type for type in allowed if type.bits > 1]  # Its immediate needs room.
        wanted = 1 if Role.BOOL in roles and rng.random() < 0.7 else bits
        literals = [rule.values[name] for name in names if isinstance(rule.values.get(name), int)]
        least = max((n.bit_length() for n in literals), default=1)
        options[leader] = sorted(allowed, key=lambda t: _cost(t, wanted, least, lanes, rng))
    try:
        for chosen in islice(valid_types(requirements, options, 400), 1):
            return {name: chosen[leader] for name, leader in first.items()}
    except SearchTooLong:
        pass
    return None


def _cost(type, bits, least_bits, lanes, rng):
    rare = type.bits not in (4, 8, 16, 32, 64), type.bits > 32, type.lanes > 3
    far = 3 * (type.lanes != lanes) + (type.bits != bits) + 9 * (type.bits < least_bits)
    return far + 0.2 * sum(rare) + 0.4 * (type.address_space is not None) + rng.random()


def _allows(written, type):
    if isinstance(written, LLT):
        return type == written
    if written[0] == "GITypeOf":
        return True
    if sized := re.fullmatch(r"[if](\d+)", written):
        return type == LLT(int(sized[1]))
    return _SHAPES[written](type)


def with_written_types(rule, rng):
    """Writes types at which both sides are valid, or gives None if it finds none.

    Most rules get one type for every register, as a proof for all types takes far longer. In the
    others, a register may get only a shape, the type of another, or nothing.
    """
    patterns = rule.match + rule.apply
    if not (chosen := choose_types(rule, patterns, rng)):
        return None
    matched = classes(rule, rule.match)
    leaders = matched | {
        n: first for n, first in classes(rule, patterns).items() if first not in matched
    }
    types, is_exact, seen = dict(rule.types), rng.random() < 0.6, []
    for leader in dict.fromkeys(leaders.values()):
        names = [name for name in leaders if leaders[name] == leader]
        # GIConstant and expressions leave no room for a type.
        free = [name for name in names if isinstance(rule.values.get(name, 0), int)]
        if not free or any(name in types for name in names):
            seen += names[:1]
            continue
        name, type = free[0], chosen[free[0]]
        alike = [other for other in seen if chosen[other] == type and other in matched]
        stays_open = not is_exact and leader in matched and (not seen or rng.random() < 0.35)
        if not stays_open and (is_exact or not alike):
            types[name] = type
        elif not stays_open:
            types[name] = ("GITypeOf", alike[0])
        elif rng.random() < 0.6:
            types[name] = next(shape for shape, test in _SHAPES.items() if test(type))
        seen.append(name)
    return rule._replace(types=types)
