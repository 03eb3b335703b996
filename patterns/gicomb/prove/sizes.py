"""The widths and numbers of lanes that are usually tried, and those that a claim calls for.

An index that is out of range gives poison, which anything may replace. So a proof says something
of a rule with a large literal index only at a size that holds it.
"""

from gicomb.matcher import checks as c
from gicomb.matcher.values import leaves_of
from gicomb.prove.claim import Claim
from gicomb.prove.validity import with_role
from gicomb.rules.integers import SIGNED_ABOVE, UNSIGNED_ABOVE
from gicomb.target.rows import Role

WIDTHS = (1, 8, 16, 32, 64, 128)
WIDEST = 1024
LANES = 4
_MOST_LANES = 64


def widths_reached(claim: Claim) -> set[int]:
    return _holding(claim, Role.AMOUNT, max(WIDTHS), WIDEST)


def lanes_reached(claim: Claim) -> set[int]:
    return _holding(claim, Role.LANE, LANES, _MOST_LANES)


def literals_of(condition: c.Condition) -> list[int]:
    return [n for each in condition.constants for n in leaves_of(each) if isinstance(n, int)]


def _holding(claim: Claim, role: Role, usual: int, most: int) -> set[int]:
    """Finds powers of two above the literals that have this role, where `usual` is too small."""
    indices = {use for node in claim.matched for use in with_role(node, role)}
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
                literals += [n + step for n in literals_of(check)]
    return {1 << n.bit_length() for n in literals if usual <= n < most}
