"""Tells whether a rule's own C++ may make a test that llvm-tblgen's matcher leaves out.

The C++ is not understood. It is trusted with a test if it names what the test has to look at.
"""

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Operand, Pack, Path
from gicomb.rules.patterns import CXXPattern


def may_test_instruction(candidate: Candidate, path: Path) -> bool:
    pattern, labels = candidate.matched[path].pattern, candidate.alternative.labels
    return any(labels.get(name) is pattern for name in _names(candidate))


def may_test_operand(candidate: Candidate, operand: Operand | Pack) -> bool:
    return any(candidate.bindings.get(name) == operand for name in _names(candidate))


def may_test_offsets(candidate: Candidate) -> bool:
    """Only the data layout knows how wide the offsets of a pointer are."""
    pieces = (piece for code in _match_code(candidate) for piece in code.pieces)
    return any(isinstance(piece, str) and "DataLayout" in piece for piece in pieces)


def _names(candidate: Candidate) -> list[str]:
    return [name for code in _match_code(candidate) for name, _ in code.references]


def _match_code(candidate: Candidate) -> list[CXXPattern]:
    """Match code that runs together with an apply's C++ is not among the predicates."""
    own = (each for each in candidate.rule.match if isinstance(each, CXXPattern))
    return [*candidate.alternative.predicates, *own]
