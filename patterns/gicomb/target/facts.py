"""The differences between targets that change what a generic instruction computes."""

from enum import StrEnum


class Fact(StrEnum):
    """Something that differs between targets. Each value is how messages word it."""

    BIG_ENDIAN = "the target is big-endian"
    TESTS_LOWEST_BIT = "a wide condition is tested by its lowest bit"
    SCALAR_MASKS = "true is -1 in a scalar"
    VECTOR_MASKS = "true is -1 in a vector"
    FCMP_MASKS = "true is -1 from a scalar G_FCMP"
    SCALAR_BIT_0 = "only bit 0 of a scalar comparison is defined"
    VECTOR_BIT_0 = "only bit 0 of each lane of a vector comparison is defined"
    FCMP_BIT_0 = "only bit 0 of a scalar G_FCMP is defined"
    SELECTS_BY_MASK = "a wide vector condition selects each bit on its own"
    CONTRACTS = "the options let every product be fused"
    FLUSHES_DENORMALS = "denormals are flushed to zero"
    FLUSHES_TO_PLUS_ZERO = "a flushed denormal loses its sign"


MASK_FACTS = frozenset((Fact.SCALAR_MASKS, Fact.VECTOR_MASKS, Fact.FCMP_MASKS))
"""The facts that say what a comparison gives for true."""

BIT_0_FACTS = frozenset((Fact.SCALAR_BIT_0, Fact.VECTOR_BIT_0, Fact.FCMP_BIT_0))
"""The facts that leave the high bits of a comparison undefined. They need `TESTS_LOWEST_BIT`."""


def boolean_facts(is_vector: bool, from_floats: bool) -> tuple[Fact, Fact]:
    """Returns the one of `MASK_FACTS` and the one of `BIT_0_FACTS` for a kind of comparison."""
    if is_vector:
        return Fact.VECTOR_MASKS, Fact.VECTOR_BIT_0
    if from_floats:
        return Fact.FCMP_MASKS, Fact.FCMP_BIT_0
    return Fact.SCALAR_MASKS, Fact.SCALAR_BIT_0
