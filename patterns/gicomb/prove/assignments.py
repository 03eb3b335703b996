"""The assignments of types at which a claim is tried: the usual ones, and those it calls for."""

from collections.abc import Iterable, Iterator, Sequence

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.lowered import first_of_class
from gicomb.matcher.values import Operand, Type, leaves_of
from gicomb.prove.claim import TYPED_KINDS, Claim, Types, Variable
from gicomb.rules.builtins import Asks, RegisterFacts
from gicomb.rules.integers import SIGNED_ABOVE, UNSIGNED_ABOVE, fits
from gicomb.smt.machine import Unsupported
from gicomb.target import relations
from gicomb.target.llt import LLT
from gicomb.target.requirements import Relation, Requirement, SearchTooLong, bind, valid_types
from gicomb.target.rows import Role

WIDTHS = (1, 8, 16, 32, 64, 128)
WIDEST = 1024
_LANES, _MOST_LANES = 4, 64
MOST_ASSIGNMENTS = 20_000
_MOST_STEPS = 40 * MOST_ASSIGNMENTS
_POINTER = LLT(64, address_space=0)
_FITS_LITERAL = Relation("have at most 64 bits", lambda a, *_: a.bits <= 64)


def _named(claim: Claim) -> list[LLT]:
    tested = [check.type for check in claim.checks if isinstance(check, c.TypeIs)]
    return tested + [type for type in claim.temps.values() if isinstance(type, LLT)]


def universe(claim: Claim, widths: Sequence[int], more_lanes: Iterable[int] = ()) -> list[LLT]:
    """Lists scalars of these widths, a pointer, short vectors, and the types the claim needs."""
    named = _named(claim)
    for type in named:
        if type.scalable or type.bits == 80 or type.size > WIDEST:
            raise Unsupported(f"the type {type} has no model")
    # A pointer's offsets are as wide as it is.
    singles = [each for type in named for each in (type.element, LLT(type.bits))]
    singles += map(LLT, [*widths, *_holding(claim, Role.AMOUNT, max(WIDTHS), WIDEST)])
    if not any(type.address_space == 0 for type in named):
        singles.append(_POINTER)
    counts = {_LANES, *more_lanes, *lanes_reached(claim), *(type.lanes for type in named)}
    counts.update(node.repeats for node in claim.nodes if node.repeats)
    pairs = [single._replace(lanes=2) for single in singles if single.bits <= 64]
    longer = [s._replace(lanes=n) for s in singles if s.bits <= 32 for n in counts if n > 2]
    return sorted({*singles, *pairs, *longer, *named}, key=_rank)


def unusual_universe(claim: Claim, widths: Sequence[int]) -> list[LLT]:
    """Lists more types, for a claim that matches at none of the usual ones."""
    conditions = (check for check in claim.checks if isinstance(check, c.Condition))
    written = [n for check in conditions for n in _literals_of(check)]
    near = (n + step for n in written for step in (0, 1) if 0 < n + step <= WIDEST)
    parts = (8 * node.repeats for node in claim.matched if node.repeats)
    each = {2, *(type.lanes for type in _named(claim))}
    lanes = (n * node.repeats for node in claim.matched if node.repeats for n in each)
    return universe(claim, [*widths, *WIDTHS, 2, 3, 24, 256, *near, *parts], lanes)


def lanes_reached(claim: Claim) -> set[int]:
    return _holding(claim, Role.LANE, _LANES, _MOST_LANES)


def _literals_of(condition: c.Condition) -> list[int]:
    return [n for each in condition.constants for n in leaves_of(each) if isinstance(n, int)]


def _holding(claim: Claim, role: Role, usual: int, most: int) -> set[int]:
    """Finds powers of two above the literals that have this role, where `usual` is too small.

    An index that is out of range gives poison, which anything may replace. So a proof says
    something of a rule with a large literal index only at a size that holds it.
    """
    indices = {use for node in claim.matched for use in node.with_role(role)}
    for node in reversed(claim.matched):
        if node.opcode == "G_CONSTANT" and node.defs[0] in indices:
            indices.update(node.inputs)
    literals = []
    for check in claim.checks:
        match check:
            case c.ConstantIs(at, value) | c.ImmediateIs(at, value):
                literals += [value] if claim.variables[at] in indices else []
            case c.Condition(width=named) if any(claim.variables[at] in indices for at in named):
                step = check.row.outcomes in (UNSIGNED_ABOVE, SIGNED_ABOVE)
                literals += [n + step for n in _literals_of(check)]
    return {1 << n.bit_length() for n in literals if usual <= n < most}


def _rank(type: LLT) -> tuple[int, ...]:
    return type.lanes, type.bits, -1 if type.address_space is None else type.address_space


def type_classes(claim: Claim) -> dict[Operand, Operand]:
    """Maps each matched variable that has a type to the first that must have the same type."""
    pairs = [(k.operand, k.other) for k in claim.checks if isinstance(k, c.SameType)]
    for node in claim.matched:
        first: dict[int, Operand] = {}
        for index, at in node.indexed():
            assert isinstance(at, Operand)
            pairs.append((first.setdefault(index, at), at))
    typed = [variable for variable, kind in claim.kinds.items() if kind in TYPED_KINDS]
    return first_of_class(typed, ((claim.variables[a], claim.variables[b]) for a, b in pairs))


def assignments(claim: Claim, types: Sequence[LLT]) -> list[Types]:
    """Lists the assignments at which the match is valid and passes its checks, smallest first."""
    classes = dict[Variable, Operand](type_classes(claim).items())
    order = list(dict.fromkeys(classes.values()))
    typed = {at: classes[each] for at, each in claim.variables.items() if each in classes}
    requirements = bind(_checked(claim), typed)
    for node in claim.matched:
        by_index = {index: classes[at] for index, at in node.indexed()}
        requirements += bind(node.row.meaningful, by_index, node.repeats)

    found: list[Types] = []
    try:
        for chosen in valid_types(requirements, dict.fromkeys(order, types), _MOST_STEPS):
            each = {variable: chosen[first] for variable, first in classes.items()}
            if _widths_pass(claim, each):
                found.append(each | {t: _derive(claim, of, each) for t, of in claim.temps.items()})
            if len(found) > MOST_ASSIGNMENTS:
                raise SearchTooLong
    except SearchTooLong:
        raise Unsupported(f"it has more than {MOST_ASSIGNMENTS:,} assignments of types") from None
    indices = [index for node in claim.matched for index in node.with_role(Role.LANE)]

    def size(each: Types) -> tuple[object, ...]:
        # Most targets index with 64 bits, so a counterexample that does can be run as it is.
        ranks = sorted((_rank(each[first]) for first in order), reverse=True)
        return any(each[index].bits != 64 for index in indices), ranks

    return sorted(found, key=size)


def _derive(claim: Claim, type: Type, types: Types) -> LLT:
    if isinstance(type, LLT):
        return type
    return types[claim.variables[type.operand]].derive(type.how)


def _checked(claim: Claim) -> Iterator[Requirement]:
    """Restates the checks on types as requirements on operands."""
    for check in claim.checks:
        match check:
            case c.TypeIs(at, wanted):
                yield relations.has_type(wanted)(at)
            case c.ShapeIs(at, shapes):
                yield relations.has_shape(shapes)(at)
            case c.ConstantIs(at):
                yield _FITS_LITERAL(at)
            case c.FloatIs(at):
                yield from (relations.NUMBERS(at), relations.FLOAT_WIDTH(at))
            case c.Condition(_, registers) if check.row.wider:
                yield relations.WIDER(*registers[:2])


def _widths_pass(claim: Claim, types: Types) -> bool:
    """Tests the conditions on widths. Nothing else in the prover reads them."""
    return all(
        k.row.holds(64, *(RegisterFacts(types[claim.variables[at]].bits) for at in k.registers))
        for k in claim.checks
        if isinstance(k, c.Condition) and k.row.asks is Asks.WIDTH
    )


def misfit(claim: Claim, types: Types) -> str | None:
    """Says which literal is too large for its type, both signed and unsigned, if one is."""
    literals = [
        (check.value, types[claim.variables[check.operand]])
        for check in claim.checks
        if isinstance(check, c.ConstantIs)
    ]
    for node in claim.built:
        if node.is_splat and isinstance(use := node.uses[0], Immediate):
            literals += [(use.value, types[node.defs[0]])] if isinstance(use.value, int) else []
    for value, type in literals:
        if not fits(value, type.bits):
            return f"{value} does not fit {type}"
    return None
