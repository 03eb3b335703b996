"""The kinds that each operand of a claim is tried with, where types are extended."""

from collections.abc import Iterator, Mapping

from gicomb.matcher.checks import FloatIs, IsFloatConstant
from gicomb.matcher.values import Operand, TypeFrom
from gicomb.prove.claim import Claim, Variable
from gicomb.target.flags import FAST_MATH_FLAGS
from gicomb.target.llt import FORMATS, LLT, Kind
from gicomb.target.rows import Role


def with_each_kind(type: LLT) -> Iterator[LLT]:
    """Yields a type as an integer, and then in each format of its width. A pointer has no kind."""
    if type.address_space is not None:
        yield type
        return
    yield type._replace(kind=Kind.INTEGER)
    yield from (type._replace(kind=k) for k, format in FORMATS.items() if format.bits == type.bits)


def read_as_floats(claim: Claim) -> set[Variable]:
    """Finds the variables whose format may matter to the match or to the new code."""
    tests = (form for form in claim.forms if isinstance(form, FloatIs | IsFloatConstant))
    found: set[Variable] = {claim.variables[k.operand] for k in tests if claim.covers(k)}
    for node in claim.nodes:
        found.update(node.with_role(Role.FLOAT))
        if node.opcode == "G_SELECT" and any(flag in FAST_MATH_FLAGS for flag in node.flags.set):
            found.update(node.defs)
    derived = (type for temp, type in claim.temps.items() if temp in found)
    return found | {claim.variables[type.operand] for type in derived if isinstance(type, TypeFrom)}


def usual_kinds(claim: Claim, classes: Mapping[Variable, Operand]) -> dict[Operand, set[Kind]]:
    """Gives the kinds that each class of types has in code that was translated from IR.

    What an instruction only moves may be a float, but that matters only beside other floats.
    """
    floats = {classes[each] for each in read_as_floats(claim) if each in classes}
    roles: dict[Operand, set[Role]] = {first: set() for first in classes.values()}
    for node in claim.matched:
        for index, at in node.indexed():
            roles[classes[at]].add(node.row.roles[index])
    kinds = {}
    for first, held in roles.items():
        may_be_float = first in floats or (floats and held <= {Role.ANY})
        kinds[first] = {Kind.ANY, *(FORMATS if may_be_float else ())}
        if held - {Role.FLOAT, Role.ANY} or Role.FLOAT not in held:
            kinds[first].add(Kind.INTEGER)
    return kinds
