"""The little that is known of `ppc_fp128`, which is the sum of two doubles.

Its arithmetic does not round as IEEE's does, and the target decides which double is in which half
of an integer. So each meaning is left as any function. What is proved then holds of the real ones,
and no counterexample is trusted.
"""

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Step, Unsupported
from gicomb.smt.terms import FALSE, TRUE, Bits, Term
from gicomb.target.flags import POISON_FLAGS
from gicomb.target.opcodes import OPCODES
from gicomb.target.rows import Role

NO_MODEL = "the values of ppcf128 have no model"

_SIGNS = 1 << 127 | 1 << 63
_CHOICE_BITS = 16
"""These are more than enough to number the NaNs and the zeros that one instruction may pick."""


def any_result(step: Step, *operands: Bits) -> Bits:
    """Gives the result of an opcode on floats. Only a negation is known: it negates both parts."""
    if step.opcode == "G_FCONSTANT":
        raise Unsupported(NO_MODEL)
    if step.opcode == "G_FNEG":
        return under_flags(step, operands[0] ^ _SIGNS)
    choices, role = [], OPCODES[step.opcode].roles[0]
    if role is Role.FLOAT:
        choices.append(step.machine.choose(_CHOICE_BITS))
    elif role is Role.BOOL and step.width > 1:  # The target may define only the lowest bit.
        choices.append(step.undefined(step.width))
    else:
        step.poison.append(_unknown(step, "poison", z3.BoolSort(), *operands))
    result = _unknown(step, "result", z3.BitVecSort(step.width), *operands, *choices)
    return under_flags(step, result, *operands)


def under_flags(step: Step, result: Bits, *operands: Bits) -> Bits:
    """Adds what an instruction's flags may do to its result."""
    step.machine.inexact.append((TRUE, NO_MODEL))
    flags = OPCODES[step.opcode].flags
    for flag in (each for each in flags if each in POISON_FLAGS):
        is_broken = _unknown(step, flag, z3.BoolSort(), result, *operands)
        step.poison.append(terms.both(step.flag(flag), is_broken))
    if "FmNsz" not in flags or step.flag("FmNsz") is FALSE:
        return result
    choice = step.machine.choose(_CHOICE_BITS)
    other = _unknown(step, "FmNsz", result.sort(), result, *operands, choice)
    return terms.pick(terms.both(step.flag("FmNsz"), step.machine.toss()), other, result)


def _unknown(step: Step, what: str, sort: Term, *arguments: Bits) -> Term:
    """Applies a function that all instructions of one opcode and the same types share."""
    name = " ".join([what, step.opcode, *map(str, (*step.types, *step.operand_types))])
    return z3.Function(name, *(each.sort() for each in arguments), sort)(*arguments)
