"""The differences between targets that change what a generic instruction computes."""

from enum import StrEnum


class Fact(StrEnum):
    """Something that differs between targets. Each value is how messages word it."""

    BIG_ENDIAN = "the target is big-endian"
    TESTS_LOWEST_BIT = "a wide condition is tested by its lowest bit"
    SCALAR_MASKS = "true is -1 in a scalar"
    VECTOR_MASKS = "true is -1 in a vector"
    FCMP_MASKS = "true is -1 from a scalar G_FCMP"


MASK_FACTS = frozenset((Fact.SCALAR_MASKS, Fact.VECTOR_MASKS, Fact.FCMP_MASKS))
"""The facts that say what a comparison gives for true."""
