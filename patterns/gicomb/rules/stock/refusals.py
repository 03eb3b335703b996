"""Answers whether llvm-tblgen would accept a rule, after LLVM's Combine.td and nothing else."""

from gicomb.rules.rule import Rule
from gicomb.rules.stock.graph import refused_graph
from gicomb.rules.stock.refusal import Cause, Refusal
from gicomb.rules.stock.types import refused_packs, refused_types
from gicomb.rules.stock.words import refused_words
from gicomb.target.releases import DEFAULT_RELEASE


def refusals(rule: Rule, release: int = DEFAULT_RELEASE) -> list[Refusal]:
    """Gives what the llvm-tblgen of a release would refuse in a rule and in its PatFrags.

    The graph and the types of a rule that uses an extension are not looked at, since llvm-tblgen
    gives those patterns no meaning.
    """
    found = list(refused_words(rule, release))
    if not _has_extension(found):
        found += refused_packs(rule)
    if not _has_extension(found):
        found += [*refused_types(rule), *refused_graph(rule)]
    return list(dict.fromkeys(found))


def uses_extension(rule: Rule) -> bool:
    return _has_extension(refusals(rule))


def _has_extension(found: list[Refusal]) -> bool:
    return any(each.cause is Cause.EXTENSION for each in found)
