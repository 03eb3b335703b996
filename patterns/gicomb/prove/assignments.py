"""The ways to give types to the variables of a claim, at which its match is valid MIR."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any, TypeAlias, TypeGuard

from gicomb.matcher import checks as c
from gicomb.matcher.lowered import first_of_class
from gicomb.matcher.values import Operand, Type, TypeFrom
from gicomb.prove.claim import TYPED_KINDS, Claim, Demand, Node, Types, Variable
from gicomb.prove.computed_types import is_index, with_computed
from gicomb.prove.kinds import usual_kinds
from gicomb.prove.palettes import Palette, named_types, rank, unusual_pointers
from gicomb.prove.type_tests import SAME_TYPE, can_be
from gicomb.smt.machine import Unsupported
from gicomb.target import relations
from gicomb.target.llt import LLT, Kind
from gicomb.target.requirements import Relation, Requirement, SearchTooLong, bind, valid_types
from gicomb.target.rows import Role

MOST_ASSIGNMENTS = 20_000
_MOST_STEPS = 40 * MOST_ASSIGNMENTS
_USUAL_INDEX = 64
_CAST_OR_COPY = Relation(
    "be as large as {}", lambda a, b, n: a == b or relations.SAME_SIZE.holds(a, b, n)
)
"""With extended types, the matcher builds a `COPY` for a `G_BITCAST` that would change nothing."""


Classes: TypeAlias = dict[Variable, Operand]


def type_classes(claim: Claim) -> Classes:
    """Maps each matched variable that has a type to the first that must have the same type."""
    pairs = [(k.operand, k.other) for k in claim.checks if isinstance(k, c.SameType)]
    for node in claim.matched:
        first: dict[int, Operand] = {}
        for index, at in node.indexed():
            assert isinstance(at, Operand)
            pairs.append((first.setdefault(index, at), at))
    typed = [variable for variable, kind in claim.kinds.items() if kind in TYPED_KINDS]
    firsts = first_of_class(typed, ((claim.variables[a], claim.variables[b]) for a, b in pairs))
    return dict(firsts.items())


def all_assignments(claim: Claim, palettes: Sequence[Palette]) -> tuple[list[Types], list[Types]]:
    """Lists the assignments from the first palette, and then the new ones from the others.

    Conditions and shift amounts keep to the widths of the first palette, unless they must have the
    type of another operand. No target has others, and each would multiply the work.
    """
    if not claim.covers(claim.computed):
        raise Unsupported("it computes a type from an instruction that has no model")
    first, *others = palettes
    widths, minor = {type.bits for type in first.types(claim)}, conditions_and_amounts(claim)
    usual = assignments(claim, _options(claim, first), widths)
    found = {tuple(types.values()): types for types in usual}
    count = len(found)
    for palette in others:
        options = _options(claim, palette)
        options |= {each: [type for type in options[each] if type.bits in widths] for each in minor}
        for types in assignments(claim, options, widths):
            found.setdefault(tuple(types.values()), types)
    listed = list(found.values())
    return listed[:count], listed[count:]


def conditions_and_amounts(claim: Claim) -> set[Operand]:
    """Finds the classes that hold a condition, or that hold an amount but not what it shifts."""
    classes = type_classes(claim)
    minor, shifted = set[Operand](), set[Operand]()
    for node in claim.matched:
        amounts = node.with_role(Role.AMOUNT)
        minor.update(classes[each] for each in (*node.with_role(Role.BOOL), *amounts))
        shifted.update(classes[each] for each in node.defs if amounts)
    return minor - shifted


def _options(claim: Claim, palette: Palette) -> dict[Operand, list[LLT]]:
    """Gives the types of a palette that each class takes."""
    classes, types = type_classes(claim), palette.types(claim)
    options = _of_usual_kinds(claim, palette, classes, types)
    # A lane index has no narrow type, so a list of narrow widths would leave nothing to try.
    if not any(relations.INDEX_WIDTH.holds(LLT(n), LLT(n), None) for n in palette.widths):
        usual = LLT(_USUAL_INDEX, kind=Kind.INTEGER if claim.extended_llt else Kind.ANY)
        for first in {classes[index] for index in lane_indices(claim.matched)}:
            options[first] = [*dict.fromkeys((*options[first], usual))]
    return options


def _of_usual_kinds(
    claim: Claim, palette: Palette, classes: Classes, types: list[LLT]
) -> dict[Operand, list[LLT]]:
    if not claim.extended_llt:
        return dict.fromkeys(classes.values(), types)
    named, kinds = named_types(claim), usual_kinds(claim, classes)
    free = kinds.keys() - conditions_and_amounts(claim) if palette.any_kind else set()
    own = {each for type in named for each in (type, type.element)}
    # Where ppcf128 is unusual, it would show no more than f128 does, and it has no model.
    kinds |= {first: kinds[first] | (set(Kind) - {Kind.PPCF128}) for first in free}
    return {
        first: [type for type in types if type.kind in allowed or type in own]
        for first, allowed in kinds.items()
    }


def assignments(
    claim: Claim, options: Mapping[Operand, Sequence[LLT]], widths: Collection[int] = ()
) -> list[Types]:
    """Lists the assignments at which the match is valid and passes its checks, smallest first.

    A computed type that may have any width is tried at `widths`, and near that of its source.
    """
    classes = type_classes(claim)
    requirements = _requirements(claim, classes)
    found: list[Types] = []
    try:
        for chosen in _valid(tuple(requirements), tuple((v, tuple(t)) for v, t in options.items())):
            for given in with_computed(claim, matched_types(classes, chosen), widths):
                each = with_temps(claim, given)
                if all(relation.holds(a, b, n) for relation, a, b, n, _ in _to_suit(claim, each)):
                    found.append(each)
            if len(found) > MOST_ASSIGNMENTS:
                raise SearchTooLong
    except SearchTooLong:
        raise Unsupported(f"it has more than {MOST_ASSIGNMENTS:,} assignments of types") from None

    varied: list[Variable] = [*options, *claim.computed]

    def size(each: Types) -> tuple[object, ...]:
        # A counterexample that assumes nothing of the target can be run as it is.
        ranks = sorted((rank(each[first]) for first in varied), reverse=True)
        return bool(assumed_of_target(claim, each)), ranks

    return sorted(found, key=size)


@lru_cache(64)
def _valid(
    requirements: tuple[Requirement, ...], options: tuple[tuple[Operand, tuple[LLT, ...]], ...]
) -> list[dict[Operand, LLT]]:
    """The instances of a rule mostly have the same requirements, and so share this search."""
    found = valid_types(requirements, dict(options), _MOST_STEPS)
    if len(listed := list(islice(found, MOST_ASSIGNMENTS + 1))) > MOST_ASSIGNMENTS:
        raise SearchTooLong
    return listed


def _requirements(claim: Claim, classes: Classes) -> list[Requirement]:
    """Lists what the match needs of the types of the classes."""
    typed = {at: classes[each] for at, each in claim.variables.items() if each in classes}
    requirements = bind(_checked(claim), typed)
    for node in claim.matched:
        by_index = {index: classes[at] for index, at in node.indexed()}
        waived = relations.SINGLE if node.is_splat else None  # A meaning may have such a constant.
        needed = (each for each in node.row.meaningful if each.relation is not waived)
        requirements += bind(needed, by_index, node.repeats)
    indices = [classes[index] for index in lane_indices(claim.matched)]
    return requirements + [relations.AS_WIDE(index, indices[0]) for index in indices]


def matched_types(classes: Classes, chosen: Mapping[Any, LLT]) -> Types:
    """Gives the types of the matched variables, from one for each class."""
    return {variable: chosen[first] for variable, first in classes.items()}


def with_temps(claim: Claim, types: Types) -> Types:
    """Adds the types of the new registers to the matched and the computed ones."""
    return types | {temp: claim.type_of(type, types) for temp, type in claim.temps.items()}


def to_match(claim: Claim, classes: Classes, types: Types) -> list[Demand]:
    needed = (Demand(r, types[a], types[b], n) for r, a, b, n, _ in _requirements(claim, classes))
    return [*needed, *_to_suit(claim, types)]


def _to_suit(claim: Claim, types: Types) -> list[Demand]:
    """Lists what the match needs of the types that follow from those of the classes."""
    needed = []
    for relation, a, b in claim.type_tests:
        if not (_is_matched(a) and _is_matched(b)):
            needed.append(Demand(relation, claim.type_of(a, types), claim.type_of(b, types)))
    for type in filter(is_index, claim.computed):
        indices = lane_indices(claim.matched)
        needed += [Demand(relations.AS_WIDE, types[type], types[index]) for index in indices]
    return needed


def lane_indices(nodes: Sequence[Node]) -> list[Variable]:
    return [index for node in nodes for index in node.with_role(Role.LANE)]


def assumed_of_target(claim: Claim, types: Types) -> list[str]:
    """Words the widths in an assignment that most targets do not have."""
    assumed = [f"{pointer} has {pointer.bits} bits" for pointer in unusual_pointers(types.values())]
    indices = (*lane_indices(claim.matched), *filter(is_index, claim.computed))
    widths = {types[index].bits for index in indices} - {_USUAL_INDEX}
    return [*assumed, *(f"a lane index has {width} bits" for width in widths)]


def to_build(claim: Claim, types: Types) -> Iterator[Demand]:
    """Lists what the new code needs of these types to be valid and to have a meaning."""
    for node in claim.built:
        for demand in node.demands(types):
            may_copy = claim.extended_llt and demand.relation is relations.SAME_SIZE
            yield demand._replace(relation=_CAST_OR_COPY) if may_copy else demand
    complaint = "a target has one type for lane indices, not both {0} and {1}"
    for one, other in pairwise(lane_indices(claim.nodes)):
        yield Demand(SAME_TYPE, types[one], types[other], None, complaint)


def flaw(claim: Claim, types: Types) -> str | None:
    """Says why the new code is invalid or meaningless at these types, if it is."""
    for relation, a, b, repeats, complaint in to_build(claim, types):
        if not relation.holds(a, b, repeats):
            return complaint.format(a, b)
    return None


def _is_matched(type: Type) -> TypeGuard[TypeFrom]:
    return isinstance(type, TypeFrom) and type.how == "same"


def _checked(claim: Claim) -> Iterator[Requirement]:
    """Restates the checks on the types of matched operands as requirements on them."""
    for relation, a, b in claim.type_tests:
        if _is_matched(a) and _is_matched(b):
            yield relation(a.operand, b.operand)
    for check in claim.checks:
        match check:
            case c.ConstantIs(at, literal):
                yield can_be(literal)(at)
            case c.FloatIs(at) | c.IsFloatConstant(at):
                yield from (relations.NUMBERS(at), relations.FLOAT_WIDTH(at))
