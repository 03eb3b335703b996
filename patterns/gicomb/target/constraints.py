"""What valid MIR requires of a generic opcode's types, beyond those that must be equal.

The records of the opcodes do not say this; LLVM's machine verifier enforces it.
"""

from collections.abc import Callable
from typing import NamedTuple

from gicomb.target.llt import LLT, NUMBERS, POINTER, POINTERS, SCALAR, SINGLES, VECTORS


class Relation(NamedTuple):
    """A requirement on two types, `a` and `b`."""

    wording: str
    """Completes "a must ...", with `{}` for b."""
    holds: Callable[[LLT, LLT, int | None], bool]
    """Takes a, b, and how often the opcode's repeating operand occurs, if that is known."""
    strict: bool = False
    """Whether it orders types by size, so that no chain of them can return to its start."""


def _same_lanes(a: LLT, b: LLT) -> bool:
    return (a.lanes, a.scalable) == (b.lanes, b.scalable)


def _is_multiple(whole: int, part: int, count: int | None) -> bool:
    return whole % part == 0 if count is None else whole == part * count


def _splits(whole: LLT, part: LLT, count: int | None) -> bool:
    vectors_agree = not part.lanes or (whole.lanes > 0 and whole.scalable == part.scalable)
    return vectors_agree and _is_multiple(whole.size, part.size, count)


LANES = Relation("have as many lanes as {}", lambda a, b, _: _same_lanes(a, b))
WIDER = Relation("be wider than {}", lambda a, b, _: a.bits > b.bits, strict=True)
LARGER = Relation("be larger than {}", lambda a, b, _: a.size > b.size)
ELEMENT = Relation(
    "be a vector whose lanes have the type of {}", lambda a, b, _: a.lanes > 0 and a.element == b
)
BITCAST = Relation(
    "be another type of the same size as {}",
    lambda a, b, _: (
        a != b
        and (a.size, a.scalable) == (b.size, b.scalable)
        and (a.shape == POINTER) == (b.shape == POINTER)
    ),
)
_VECTOR_ALIKE = Relation(
    "be a vector if and only if {} is one", lambda a, b, _: (not a.lanes) == (not b.lanes)
)
_CONDITION = Relation(
    "be a scalar, or have as many lanes as {}", lambda a, b, _: not a.lanes or _same_lanes(a, b)
)
_PARTS = Relation("be as large as all its parts together, such as {}", _splits)
_LANE_EACH = Relation(
    "have one lane for each operand", lambda a, _, count: count in (None, a.lanes)
)
_SAME_ELEMENT = Relation("have the element type of {}", lambda a, b, _: a.element == b.element)
_NARROWER_LANES = Relation("have lanes narrower than {}", lambda a, b, _: a.bits < b.bits)
_OTHER_SPACE = Relation(
    "be in another address space than {}", lambda a, b, _: a.address_space != b.address_space
)
_TWO_BITS = Relation("have at least 2 bits", lambda a, *_: a.bits >= 2)
_WHOLE_PAIRS = Relation("have an even number of bytes", lambda a, *_: a.bits % 16 == 0)


class Constraints(NamedTuple):
    shapes: tuple[tuple[int, int], ...] = ()
    """A type index, and the shapes that it may have."""
    relations: tuple[tuple[int, Relation, int], ...] = ()
    """Relations between type indices."""
    fewest: int = 1
    """How often the repeating operand of a variadic opcode must occur."""

    def allow(self, types: dict[int, LLT], count: int | None = None) -> bool:
        """Whether an instruction is valid with these types for all of its type indices."""
        return (
            (count is None or count >= self.fewest)
            and all(types[index].shape & shapes for index, shapes in self.shapes)
            and all(relation.holds(types[a], types[b], count) for a, relation, b in self.relations)
        )


def _needs(
    *shapes: int,
    forward: tuple[Relation, ...] = (),
    back: tuple[Relation, ...] = (),
    fewest: int = 1,
) -> Constraints:
    """Shapes for type indices 0, 1, ...; relations `forward` from index 0 to 1, or `back`."""
    return Constraints(
        tuple((index, shape) for index, shape in enumerate(shapes) if shape),
        (
            *((0, relation, 1) for relation in forward),
            *((1, relation, 0) for relation in back),
        ),
        fewest,
    )


_GROUPS = {
    "ANYEXT SEXT ZEXT FPEXT": _needs(NUMBERS, NUMBERS, forward=(WIDER, LANES)),
    "TRUNC TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U FPTRUNC": _needs(
        NUMBERS, NUMBERS, back=(WIDER, LANES)
    ),
    "BITCAST": _needs(forward=(BITCAST,)),
    "INTTOPTR": _needs(POINTERS, NUMBERS, forward=(LANES,)),
    "PTRTOINT": _needs(NUMBERS, POINTERS, forward=(LANES,)),
    "ADDRSPACE_CAST": _needs(POINTERS, POINTERS, forward=(LANES, _OTHER_SPACE)),
    "PTR_ADD": _needs(POINTERS, NUMBERS),
    "PTRMASK": _needs(POINTERS, NUMBERS, forward=(LANES,)),
    "LOAD SEXTLOAD ZEXTLOAD STORE": _needs(0, POINTER),
    "ICMP FCMP": _needs(forward=(LANES,)),
    "SCMP UCMP": _needs(NUMBERS, NUMBERS, forward=(LANES, _TWO_BITS)),
    "IS_FPCLASS LROUND LLROUND": _needs(NUMBERS, NUMBERS, forward=(LANES,)),
    "SELECT": _needs(back=(_CONDITION,)),
    "SHL LSHR ASHR ROTL ROTR": _needs(forward=(_VECTOR_ALIKE,)),
    "SBFX UBFX": _needs(SINGLES),
    "BSWAP": Constraints(relations=((0, _WHOLE_PAIRS, 0),)),
    "MERGE_VALUES": _needs(SINGLES, SINGLES, forward=(_PARTS,)),
    "UNMERGE_VALUES": _needs(back=(_PARTS,)),
    "BUILD_VECTOR": _needs(VECTORS, SINGLES, forward=(ELEMENT, _LANE_EACH), fewest=2),
    "BUILD_VECTOR_TRUNC": _needs(VECTORS, SINGLES, forward=(_NARROWER_LANES,), fewest=2),
    "CONCAT_VECTORS": _needs(VECTORS, VECTORS, forward=(LARGER, _PARTS), fewest=2),
    "SPLAT_VECTOR": _needs(VECTORS, SINGLES),
    "EXTRACT_VECTOR_ELT": _needs(SINGLES, VECTORS, SCALAR, back=(ELEMENT,)),
    "INSERT_VECTOR_ELT": _needs(VECTORS, SINGLES, SCALAR, forward=(ELEMENT,)),
    "SHUFFLE_VECTOR": _needs(forward=(_SAME_ELEMENT,)),
    "EXTRACT": _needs(back=(LARGER,)),
    "INSERT": _needs(forward=(LARGER,)),
    "VECREDUCE_ADD VECREDUCE_MUL VECREDUCE_AND VECREDUCE_OR VECREDUCE_XOR VECREDUCE_SMAX"
    " VECREDUCE_SMIN VECREDUCE_UMAX VECREDUCE_UMIN VECREDUCE_FADD VECREDUCE_FMUL VECREDUCE_FMAX"
    " VECREDUCE_FMIN VECREDUCE_FMAXIMUM VECREDUCE_FMINIMUM": _needs(SCALAR),
}

CONSTRAINTS = {f"G_{name}": needs for names, needs in _GROUPS.items() for name in names.split()}
"""By opcode. One that is not here accepts any types."""
