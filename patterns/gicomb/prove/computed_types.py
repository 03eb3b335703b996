"""The types that a rule computes.

One that the target chooses, or whose size an expression gives, is a type of its own in each
assignment. Its `TypeExists` check then keeps the expression to that size.
"""

from collections.abc import Collection, Iterator, Sequence

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate, Mask
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, ComputedType, Constant, Measure, Operand, Type, TypeFrom
from gicomb.prove.claim import Claim, Node, Types, Variable
from gicomb.prove.forms import all_in
from gicomb.prove.palettes import LONG_VECTOR, WIDEST
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.smt.builtins import COUNTS_LANES
from gicomb.smt.machine import Unsupported
from gicomb.target.llt import LLT, Kind

MOST_BITS = 1 << 16
"""No type has this many bits in a lane, or this many lanes."""
_INDEX_WIDTHS = (64, 32)


def expressions_of(built: Sequence[Node]) -> Iterator[object]:
    return (use.value for node in built for use in node.uses if isinstance(use, Immediate | Mask))


def needed_types(checks: Sequence[c.Check], built: object) -> tuple[ComputedType, ...]:
    """Finds the computed types that the new code, an expression or a test of types reads.

    Those that only hooks read need no value. Nor does one that exists only inside logic get one.
    """
    existing = {check.type for check in checks if isinstance(check, c.TypeExists)}
    conditions = (k for k in all_in(tuple(checks), c.Condition) if k.row.asks is not Asks.TARGET)
    amounts = (type.amount for type in existing)
    tested = all_in((*conditions, *amounts), ComputedType)
    needed = all_in(built, ComputedType)

    def exists(type: ComputedType) -> bool:
        within = all_in(type, ComputedType)
        return all(
            each in existing or (each.amount is None and each.row.compute) for each in within
        )

    if missing := [type for type in needed if not exists(type)]:
        raise Unsupported(f"no check establishes that there is a type {missing[0]}")
    found = dict.fromkeys((*needed, *filter(exists, tested)))
    return tuple(sorted(found, key=lambda type: len(parts_of(type))))


def type_names(computed: Sequence[ComputedType]) -> dict[Variable, str]:
    """Names each type after its operator. No name in a rule has a dot."""
    operators = [type.operator for type in computed]
    return {
        type: f"{type.operator}.{operators[:index].count(type.operator) + 1}"
        for index, type in enumerate(computed)
    }


def is_chosen(type: ComputedType) -> bool:
    """Whether the types of its operands leave more than one possibility."""
    return type.row.compute is None or not isinstance(type.amount, int | None)


def is_index(type: ComputedType) -> bool:
    return type.source is None


def has_any_width(type: ComputedType) -> bool:
    return is_chosen(type) and not is_index(type) and type.operator not in COUNTS_LANES


def size_of(type: ComputedType, found: LLT) -> int:
    """Gives the number that tells one possibility from the others: the lanes, or else the width."""
    return (found.lanes or 1) if type.operator in COUNTS_LANES else found.bits


def at_size(claim: Claim, type: ComputedType, types: Types, size: int) -> LLT | None:
    """Computes a type, given those before it. `size` counts only if the type `is_chosen`."""
    source = LLT(1) if type.source is None else claim.type_of(type.source, types)
    if type.row.compute is None:
        found: LLT | None = LLT(size, source.lanes)
    elif type.amount is None:
        found = type.row.compute(source)
    else:
        found = type.row.compute(source, size if is_chosen(type) else type.amount)
    if found and claim.extended_llt and found.kind is Kind.ANY and found.address_space is None:
        return found._replace(kind=Kind.INTEGER)
    return found


def with_computed(
    claim: Claim, types: Types, widths: Collection[int], done: int = 0
) -> list[Types]:
    """Lists the ways to add the computed types to those of the matched variables."""
    if done == len(claim.computed):
        return [types]
    type = claim.computed[done]
    found = {at_size(claim, type, types, size) for size in _sizes(claim, type, types, widths)}
    if not is_chosen(type) and isinstance(type.amount, int) and type.amount > WIDEST:
        raise Unsupported(f"a type with a size of {type.amount} has no model")
    return [
        whole
        for each in sorted(filter(None, found), key=lambda each: each.size)
        for whole in with_computed(claim, types | {type: each}, widths, done + 1)
    ]


def _sizes(
    claim: Claim, type: ComputedType, types: Types, widths: Collection[int]
) -> Iterator[int]:
    if not is_chosen(type):
        yield 0
    elif type.source is None:
        yield from _INDEX_WIDTHS
    else:
        yield (own := size_of(type, claim.type_of(type.source, types)))
        yield from (1, 2, 3, 4, LONG_VECTOR) if type.operator in COUNTS_LANES else widths
        if type.amount is not None:
            yield from (own - 1, own + 1)
            if (guess := _guess(claim, type.amount, types)) and guess <= WIDEST:
                yield guess


def _guess(claim: Claim, amount: Constant, types: Types) -> int | None:
    """Computes at 64 bits an expression that reads only types."""

    def measured(type: Type, reads: Reads) -> LLT | int:
        found = claim.type_of(type, types)
        return found.bits if reads is Reads.NAMED_WIDTH else found

    of_types = Reads.NAMED_WIDTH, Reads.NAMED_TYPE
    match amount:
        case int():
            return amount % (1 << 64)
        case Measure(_, type) if claim.has_type(type):
            return amount.row.compute(measured(type, amount.row.reads))
        case Computed(name, [Operand() as at]) if amount.row.reads in of_types:
            return _guess(claim, Measure(name, TypeFrom(at)), types)
        case Computed(_, args) if amount.row.reads in (Reads.VALUES, Reads.OWN_WIDTH):
            values = [_guess(claim, arg, types) for arg in args]
            return None if None in values else amount.row.compute(64, *values) % (1 << 64)
    return None
