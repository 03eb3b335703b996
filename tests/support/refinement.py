"""Asks the prover of `try --verify` about one function that llc has rewritten."""

from gicomb.mir.reader import read_body
from gicomb.validate.environment import Environment
from gicomb.validate.refinement import check_refinement

_AARCH64 = Environment(triple="aarch64", seconds=20)


def verdict_on(rewrite):
    sides = (read_body(body, _AARCH64.layout, {}) for body in (rewrite.before, rewrite.after))
    return check_refinement(*sides, _AARCH64).verdict
