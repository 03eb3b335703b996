"""Makes candidate rules: seeds, changed in ways that keep them right and in ways that may not.

Each mutation takes a rule and a `Random`. One that finds nothing to change raises `IndexError`,
as `Random.choice` does.
"""

from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from math import isqrt

from gicomb.rules.builtin_rows import Reads
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.flags import (
    FLAG_WORDS,
    FLOAT_PREDICATES,
    INT_PREDICATES,
    POISON_FLAGS,
    REWRITE_FLAGS,
)
from gicomb.target.opcodes import OPCODES
from gicomb.target.releases import name_in
from gicomb.target.rows import Role
from tests.soundness.choose_types import choose_types, classes, with_written_types
from tests.soundness.rules import ANY_CONSTANT, REPLACE, ROOT, Pattern, names_in
from tests.soundness.seeds import seed_families
from tests.soundness.synthesis import synthesised_rule
from tests.support.installs import NEWEST

_LITERALS = (0, 1, -1, 2, 3, 4, 7, -2, -8)
_OPERATORS = [
    row
    for row in CONSTANT_OPERATORS.values()
    if row.reads in (Reads.VALUES, Reads.OWN_WIDTH, Reads.NAMED_VALUE, Reads.NAMED_WIDTH)
]
"""The operators that `Constants` computes. The others are in the rules of `written.txt`."""
_CHEAP = ("G_ADD", "G_SUB", "G_AND", "G_OR", "G_XOR", "G_UMIN", "G_SMAX", "G_SHL", "G_LSHR")
_UNARY = ("G_FREEZE", "G_FREEZE", "G_ABS", "G_BITREVERSE", "G_ZEXT", "G_ANYEXT", "G_TRUNC")


def candidates(rng):
    """Gives rules without end. Some are followed by one that should fire on what they build."""
    while True:
        is_new = rng.random() < 0.1
        seed = synthesised_rule(rng) if is_new else rng.choice(rng.choice(_weighted_families()))
        if rule := _mutant(seed, rng.choice((0, 1, 1, 2, 3)), rng):
            yield rule
            if rng.random() < 0.4 and (follower := _follower(rule, rng)):
                yield follower


@cache
def _weighted_families():
    """Large families come more often, as do seeds that stop poison: for them, it matters most
    whether what a proof assumes is true."""
    weighted = []
    for family in seed_families():
        stops_poison = any(each.opcode in ("G_FREEZE", "G_SELECT") for each in family[0].match)
        weighted += [family] * (isqrt(len(family)) + 2 * stops_poison)
    return weighted


def _mutant(rule, safe_changes, rng):
    changes = rng.choices(_KEEP_IT_RIGHT, k=safe_changes)
    changes += rng.choices(_MAY_BREAK_IT, k=rng.choice((0, 0, 0, 1, 1)))
    for change in changes + [_offer_alternative] * (rng.random() < 0.12):
        with suppress(IndexError):
            rule = _without_dead_code(change(rule, rng))
    odds = {"GICommutative": 0.12, "GIOnlyIfLegal": 0.2}
    rule = rule._replace(mixins=tuple(name for name in odds if rng.random() < odds[name]))
    return with_written_types(rule, rng) if _is_whole(rule) else None


def _follower(rule, rng):
    """Gives the rule's reverse, with which it loops, or a seed that starts where it ends."""
    if rng.random() < 0.3 and (reverse := _reversed(rule)) and _is_whole(reverse):
        return reverse
    built = [pattern.opcode for pattern in rule.apply]
    seeds = [
        seed
        for seed in _seeds_by_root().get(built[-1], ())
        if all(pattern.opcode in built[:-1] for pattern in seed.match[:-1])
    ]
    if not seeds or not (types := choose_types(rule, rule.match + rule.apply, rng)):
        return None
    seed = rng.choice(seeds)
    return _mutant(seed._replace(types=seed.types | {ROOT: types[ROOT]}), 0, rng)


@cache
def _seeds_by_root():
    """Takes the seeds that ask only for opcodes, and would not fire again on their own root."""
    found = {}
    for seed in (seed for family in seed_families() for seed in family):
        operands = [name for pattern in seed.match for name in pattern.operands]
        is_choosy = seed.conditions or seed.types or any(each.flags for each in seed.match)
        is_choosy = is_choosy or len({*operands} - {*seed.values}) < len(operands)
        if not is_choosy and seed.match[-1].opcode != seed.apply[-1].opcode:
            found.setdefault(seed.match[-1].opcode, []).append(seed)
    return found


def near_miss(rule, rng):
    """Gives a rule whose match differs in one place, for an input that should not be rewritten."""
    with suppress(IndexError):
        change = rng.choice((_other_opcode, _other_operand, _other_value, _swap, _drop_flag))
        return _without_dead_code(change(rule._replace(apply=(), alternative=None), rng))
    return rule


def _is_whole(rule):
    """Whether the rule reads only what it has matched or made."""
    made = [name for pattern in rule.apply for name in pattern.results]
    read = [name for pattern in rule.apply for name in pattern.operands]
    expressions = [rule.values[name] for name in read if isinstance(rule.values.get(name), tuple)]
    read = [name for name in read if rule.values.get(name, ANY_CONSTANT) == ANY_CONSTANT]
    ties = [type for type in rule.types.values() if type[0] == "GITypeOf"]
    asked = {name for each in [*expressions, *rule.conditions, *ties] for name in names_in(each)}
    return asked.union({*read} - {*made}) <= {*rule.names(rule.match)}


def _without_dead_code(rule):
    def live(patterns):
        needed, kept = set(rule.match[-1].results), []
        for pattern in reversed(patterns):
            if needed.intersection(pattern.results):
                needed.update(pattern.operands)
                kept.insert(0, pattern)
        return tuple(kept)

    return rule._replace(match=live(rule.match), apply=live(rule.apply))


def _replacing(rule, old, *new):
    def replaced(patterns):
        return tuple(each for one in patterns for each in (new if one is old else [one]))

    return rule._replace(match=replaced(rule.match), apply=replaced(rule.apply))


def _flags_of(pattern):
    return [flag for flag in pattern.row.flags if flag not in REWRITE_FLAGS]


def _instructions(patterns):
    return [pattern for pattern in patterns if pattern.opcode != REPLACE]


def _loose_input(rule, rng):
    """Picks an input that is in no pack, and of which no condition asks anything."""
    asked = {name for condition in rule.conditions for name in names_in(condition)}
    return rng.choice([name for name in rule.inputs if name not in asked and name[:2] != "xs"])


def _context(rule, rng, result, operand, role):
    """Gives the rule with any new constant, and a random instruction from `operand` to `result`."""
    if role is Role.FLOAT:
        return rule, Pattern(rng.choice(("G_FNEG", "G_FABS", "G_FREEZE")), (result,), (operand,))
    if rng.random() < 0.4:
        return rule, Pattern(rng.choice(_UNARY), (result,), (operand,))
    other = rule.fresh("z")
    if rng.random() < 0.5:
        rule = rule.with_value(other, rng.choice((ANY_CONSTANT, ANY_CONSTANT, 1, -1, 2)))
    return rule, Pattern(rng.choice(_CHEAP), (result,), (operand, other))


# These keep a right rule right.


def _make_input_constant(rule, rng):
    name = _loose_input(rule, rng)
    if rule.port_of(name).role is Role.FLOAT:
        return rule.with_value(name, rng.choice(('"1.0"', '"-0.0"', '"inf"', ANY_CONSTANT)))
    types = {each: type for each, type in rule.types.items() if each != name}
    value = ANY_CONSTANT if rng.random() < 0.7 else rng.choice(_LITERALS)
    return rule.with_value(name, value)._replace(types=types)


def _compute_input(rule, rng):
    name = _loose_input(rule, rng)
    rule, pattern = _context(rule, rng, name, rule.fresh(), rule.port_of(name).role)
    if rng.random() < 0.1:
        pattern = Pattern("G_IMPLICIT_DEF", (name,), ())
    return rule._replace(match=(pattern, *rule.match))


def _use_root(rule, rng):
    """Puts the same instruction after the root on both sides."""
    root = rng.choice([each for each in rule.match[-1:] if len(each.results) == 1])
    old, new = rule.fresh("old"), rule.fresh("new")
    rule, user = _context(rule, rng, ROOT, old, rule.port_of(ROOT).role)
    apply = [
        p.renamed({ROOT: new})._replace(copied=p.renamed({ROOT: old}).copied) for p in rule.apply
    ]
    if apply[-1].opcode == REPLACE:
        new = apply.pop().operands[0]

    def renamed(value):
        return (
            tuple(map(renamed, value)) if type(value) is tuple else old if value == ROOT else value
        )

    return rule._replace(
        match=(*rule.match[:-1], root.renamed({ROOT: old}), user),
        apply=(*apply, user.renamed({old: new})),
        conditions=renamed(rule.conditions),
        values={name: renamed(value) for name, value in rule.values.items()},
        types={renamed(name): renamed(type) for name, type in rule.types.items()},
    )


def _require_flag(rule, rng):
    pattern = rng.choice([each for each in rule.match if _flags_of(each)])
    flag = rng.choice([f for f in _flags_of(pattern) if f not in pattern.flags + pattern.cleared])
    field = rng.choice(("flags", "flags", "cleared"))
    return _replacing(rule, pattern, pattern._replace(**{field: (*getattr(pattern, field), flag)}))


def _with_condition(rule, *condition):
    return rule._replace(conditions=(*rule.conditions, condition))


def _require_one_use(rule, rng):
    return _with_condition(rule, "GIHasOneUse", rng.choice(rule.inner))


def _require_known_bits(rule, rng):
    name = _loose_input(rule, rng)
    if rng.random() < 0.5:
        return _with_condition(rule, "GINonNegative", name)
    return _with_condition(rule, "GIMaskIsZero", name, rng.choice((1, 3, -2, -4, 4)))


def _random_expression(names, rng):
    if rng.random() < 0.5:
        return rng.choice(names)
    row = rng.choice(_OPERATORS)
    return (row.name, rng.choice(names), rng.choice([*names, 1, 2]))[: 1 + row.arity]


def _restrict_constants(rule, rng):
    value = _random_expression(rule.constants, rng)
    row = rng.choice([row for row in BUILTINS.values() if row.outcomes or row.solutions])
    other = rng.choice([*(name for name in rule.constants if name != value), 1, 2, 3])
    return _with_condition(rule, row.name, *(value, other)[: len(row.signature)])


def _name_literal(rule, rng):
    names = [name for name in rule.names(rule.match) if isinstance(rule.values.get(name), int)]
    name = rng.choice([name for name in names if rule.port_of(name).type_index is not None])
    return _with_condition(rule.with_value(name, ANY_CONSTANT), "GIEq", name, rule.values[name])


def _freeze_new_operand(rule, rng):
    pattern = rng.choice(_instructions(rule.apply))
    name, frozen = rng.choice([n for n in pattern.operands if n in rule.inputs]), rule.fresh("f")
    freeze = Pattern("G_FREEZE", (frozen,), (name,))
    return _replacing(rule, pattern, freeze, pattern.renamed({name: frozen}))


def _copy_in_place_of_replacing(rule, rng):
    pattern = rng.choice([each for each in rule.apply if each.opcode == REPLACE])
    return _replacing(rule, pattern, pattern._replace(opcode=rng.choice(("COPY", "G_FREEZE"))))


def _offer_alternative(rule, rng):
    """Adds a PatFrag, whose other alternative has another order of operands, flag or opcode."""
    labelled = {name for pattern in rule.apply for name in pattern.copied}
    plain = [each for each in rule.match if len(each.results) == 1 and each.operands]
    plain = [each for each in plain if not {*each.operands} & {*rule.values, "xs0"}]
    pattern = rng.choice([each for each in plain if each.results[0] not in labelled])
    change = rng.choice((_swap, _swap, _require_flag, _require_flag, _other_opcode))
    [other] = change(rule._replace(match=(pattern,), apply=()), rng).match
    return rule._replace(alternative=other)


# These give near misses, of which a few are right all the same.


@cache
def kin(opcode):
    alike = [name for name in SEMANTICS if OPCODES[name].signature == OPCODES[opcode].signature]
    return sorted(name for name in alike if name != opcode and name_in(NEWEST, name) == name)


def _other_opcode(rule, rng):
    pattern = rng.choice(_instructions(rule.match + rule.apply))
    return _replacing(rule, pattern, pattern._replace(opcode=rng.choice(kin(pattern.opcode))))


def _confused_opcode(rule, rng):
    """Takes an opcode that is spelt almost alike, such as the one of the other signedness."""
    pattern = rng.choice(_instructions(rule.match + rule.apply))
    alike = get_close_matches(pattern.opcode, kin(pattern.opcode), cutoff=0.7)
    return _replacing(rule, pattern, pattern._replace(opcode=rng.choice(alike)))


def _swap(rule, rng):
    pattern = rng.choice([each for each in rule.match + rule.apply if len(each.operands) > 1])
    *first, (a, port), (b, other) = pattern.ports[len(pattern.results) :]
    operands = (*(name for name, _ in first), *rng.choice([(b, a)] * (port == other)))
    return _replacing(rule, pattern, pattern._replace(operands=operands))


def _other_operand(rule, rng):
    pattern, first = rng.choice(rule.match + rule.apply), classes(rule, rule.match + rule.apply)
    at = rng.choice([n for n, name in enumerate(pattern.operands) if name in first])
    old = pattern.operands[at]
    names = [name for name in rule.inputs + rule.constants if first.get(name) == first[old]]
    new = rng.choice([name for name in names if name != old] + [rule.fresh()] * (not rule.apply))
    operands = (*pattern.operands[:at], new, *pattern.operands[at + 1 :])
    return _replacing(rule, pattern, pattern._replace(operands=operands))


def _other_value(rule, rng):
    name = rng.choice([n for n in rule.names() if rule.values.get(n, ANY_CONSTANT) != ANY_CONSTANT])
    value = rule.values[name]
    if isinstance(value, tuple):
        rows = [row for row in _OPERATORS if row.arity == len(value) - 1]
        return rule.with_value(name, (rng.choice(rows).name, *value[1:]))
    if isinstance(value, int):
        return rule.with_value(name, rng.choice((value + 1, value - 1, *_LITERALS)))
    words = {Role.INT_PREDICATE: INT_PREDICATES, Role.FLOAT_PREDICATE: FLOAT_PREDICATES}
    word = rng.choice(words.get(rule.port_of(name).role, ("0.0", "-0.0", "1.0", "-1.0", "inf")))
    return rule.with_value(name, f'"{word}"')


def _set_flag(rule, rng):
    pattern = rng.choice(_instructions(rule.apply))
    flag = rng.choice(_flags_of(pattern) if rng.random() < 0.7 else [*POISON_FLAGS, *FLAG_WORDS])
    field = rng.choice(("flags", "flags", "flags", "cleared"))
    return _replacing(rule, pattern, pattern._replace(**{field: (flag,)}))


def _copy_flags(rule, rng):
    pattern = rng.choice(_instructions(rule.apply))
    return _replacing(rule, pattern, pattern._replace(copied=rng.choice(rule.match).results[:1]))


def _drop_flag(rule, rng):
    pattern = rng.choice([each for each in rule.match if each.flags + each.cleared])
    return _replacing(rule, pattern, pattern._replace(flags=pattern.cleared, cleared=()))


def _drop_condition(rule, rng):
    dropped = rng.choice(rule.conditions)
    return rule._replace(conditions=tuple(each for each in rule.conditions if each != dropped))


def _drop_freeze(rule, rng):
    freeze = rng.choice([each for each in rule.apply if each.opcode == "G_FREEZE"])
    return _replacing(rule, freeze, freeze._replace(opcode="COPY"))


def _reversed(rule):
    computes = any(isinstance(value, tuple) for value in rule.values.values())
    made = rule.names(rule.apply)
    if computes or rule.alternative or not all(name in made for name in rule.constants):
        return None
    if any(each.opcode in (REPLACE, "COPY") for each in rule.apply) or {*rule.inner} & {*made}:
        return None
    if any(rule.types.get(name) in ("GIScalar", "GIVector") for name in rule.inner):
        return None
    match = tuple(pattern._replace(copied=()) for pattern in rule.apply)
    return rule._replace(match=match, apply=rule.match)


def _reverse(rule, rng):
    return rng.choice([*filter(None, [_reversed(rule)])])


_KEEP_IT_RIGHT = (
    *(_make_input_constant, _make_input_constant, _compute_input, _compute_input, _use_root),
    *(_use_root, _require_flag, _require_one_use, _require_known_bits, _restrict_constants),
    *(_name_literal, _freeze_new_operand, _copy_in_place_of_replacing),
)
_MAY_BREAK_IT = (
    *(_other_opcode, _swap, _other_operand, _other_value, _set_flag, _set_flag, _copy_flags),
    *(_confused_opcode, _confused_opcode),
    *(_copy_flags, _copy_flags, _drop_flag, _drop_condition, _drop_freeze, _reverse),
)
