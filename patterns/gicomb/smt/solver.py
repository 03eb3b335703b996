"""Puts one formula to Z3.

Limits are on processor time, so that a busy machine gives the verdicts of an idle one.
"""

import time
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import z3

from gicomb.smt.as_integers import DIVISIONS, Translation
from gicomb.smt.engines import CIRCUITS, CORE, GENERAL, Engine, ask
from gicomb.smt.one_bit import SHIFTS, at_one_bit, is_mask
from gicomb.smt.related_bits import at_related_bits
from gicomb.smt.terms import Bits, Bool, Term, all_of, any_of, both, either, join, number, resize
from gicomb.tablegen.records import deep_stack

Model: TypeAlias = Any

_MOST_PRODUCTS = 16
_GLANCE = 0.05
"""The seconds for a first, plain attempt at a formula that has shifts, products or quotients."""
_WIDE, _SMALL = 16, 3
"""A variable of at least so many bits is wide, and a value of at most so many is small."""


class Timeout(Exception):
    """The solver gave no answer in the time that it had."""


@deep_stack  # The other forms of a formula are made by recursion over its terms.
def satisfy(formula: Bool, timeout: float) -> Model | None:
    """Returns a model of a formula, or None if it is unsatisfiable. Raises `Timeout`."""
    deadline = time.process_time() + timeout
    formula = _with_fixed_values(formula)
    if z3.is_false(formula):
        return None
    for engine, form, most, keeps_all in _attempts(formula, timeout):
        if time.process_time() >= deadline:
            break
        answer, model = ask(engine, form, min(deadline, time.process_time() + most))
        if answer == z3.unsat and keeps_all:
            return None
        if answer == z3.sat and not z3.is_false(model.eval(formula, True)):
            return model
    raise Timeout


def is_satisfiable(formula: Bool, timeout: float) -> bool:
    """Tries 0 and 1 for all variables before the solver, as most rules' conditions hold there."""
    guess = z3.Model()
    if z3.is_true(guess.eval(formula, model_completion=True)):
        return True
    words = filter(z3.is_bv, variables_in(formula).values())
    ones = z3.substitute(formula, *((word, number(1, word.size())) for word in words))
    return z3.is_true(guess.eval(ones, True)) or satisfy(formula, timeout) is not None


class _Attempt(NamedTuple):
    engine: Engine
    form: Bool
    seconds: float
    keeps_all: bool = True
    """Whether the form is satisfiable if the formula is, so that `unsat` carries over."""


def _attempts(formula: Bool, timeout: float) -> Iterator[_Attempt]:
    """Yields solvers to try in turn, each on a form of the formula. A model must be checked."""
    goal = z3.Goal()
    z3.Z3_goal_assert(goal.ctx.ref(), goal.goal, formula.ast)
    if not z3.Probe("is-qfbv")(goal):
        yield _Attempt(GENERAL, formula, timeout)
        return
    operators = _operators(formula)
    multiplies = operators & {z3.Z3_OP_BMUL, *DIVISIONS}
    shifts = operators & {*SHIFTS} and _shifts(formula)
    for_bits = _with_any_remainders(formula) if shifts else None
    narrowed = at_one_bit(for_bits) if shifts else None
    for_one_bit = max(timeout / 10, min(timeout / 2, 1))
    # A shift that chooses between two words is still whole at one bit, so other forms come first.
    is_whole = narrowed is not None and not all(z3.is_bv_value(s.arg(0)) for s in _shifts(narrowed))
    if narrowed is not None:
        yield _Attempt(CIRCUITS, narrowed, _GLANCE if is_whole else for_one_bit)
    if multiplies and (loose := _with_any_products(formula)) is not None:
        yield _Attempt(CIRCUITS, loose, timeout / 20)
    if multiplies or shifts:
        yield _Attempt(CIRCUITS, formula, _GLANCE)
    if shifts and (related := at_related_bits(for_bits)) is not None:
        yield _Attempt(CIRCUITS, related, timeout / 4)
    if is_whole:
        yield _Attempt(CIRCUITS, narrowed, for_one_bit)
    if shifts and (cases := _by_amount(formula)) is not None:
        yield _Attempt(CIRCUITS, cases, timeout / 3)
    if multiplies:
        # Circuits settle products and quotients only when narrow. As integers, width is no matter.
        yield _Attempt(CORE, Translation(formula).formula, timeout / 5)
        small = _at_small_values(formula)
        yield _Attempt(CIRCUITS, small, timeout / 5, keeps_all=False)
    yield _Attempt(CIRCUITS, formula, timeout)


def _with_fixed_values(formula: Bool) -> Bool:
    """Simplifies a formula, and puts in the value of each word that it requires to have one.

    The equations stay, so the result equals the formula.
    """
    kept: list[Bool] = []
    while z3.is_and(formula := z3.simplify(formula)):
        equations = (each.children() for each in formula.children() if z3.is_eq(each))
        fixed = [
            (word, value)
            for sides in equations
            for word, value in (sides, sides[::-1])
            if z3.is_bv_value(value) and z3.is_const(word)
        ]
        if not fixed:
            break
        kept += [word == value for word, value in fixed]
        formula = z3.substitute(formula, *fixed)
    return z3.simplify(both(formula, *kept)) if kept else formula


def _at_small_values(formula: Bool) -> Bool:
    """Keeps only solutions whose wide variables are small, where even wide products are easy."""
    wide = (v for v in variables_in(formula).values() if z3.is_bv(v) and v.size() >= _WIDE)
    changes = [(v, resize(z3.FreshConst(z3.BitVecSort(_SMALL)), v.size())) for v in wide]
    return all_of([z3.substitute(formula, *changes), *(old == new for old, new in changes)])


def _with_any_products(formula: Bool) -> Bool | None:
    """Keeps of each product, quotient and remainder only that equal operands give equal results.

    That loses no solution, and is all that a rule needs which only moves or folds the operation.
    """
    hard = applications(formula, (z3.Z3_OP_BMUL, *DIVISIONS))
    changes = [(t, z3.FreshConst(t.sort())) for t in hard if not z3.is_bv_value(t.arg(0))]
    if not 0 < len(changes) <= _MOST_PRODUCTS:
        return None
    facts = [
        either(a.arg(0) != b.arg(0), a.arg(1) != b.arg(1), x == y)
        for (a, x), (b, y) in combinations(changes, 2)
        if a.decl().eq(b.decl())
    ]
    return z3.substitute(both(formula, *facts), *changes)


def _with_any_remainders(formula: Bool) -> Bool:
    """Keeps of each unsigned remainder only that it is below a divisor that is not 0, and that it
    is the dividend if that is below the divisor too.

    That is true of real remainders, so no solution is lost. Most rules on rotates need to know
    no more of their amount, and a solver is slow to learn even that from a divider.
    """
    remainders = applications(formula, (z3.Z3_OP_BUREM, z3.Z3_OP_BUREM_I))
    if not (changes := [(each, z3.FreshConst(each.sort())) for each in remainders]):
        return formula
    facts = []
    for old, new in changes:
        a, b = old.children()
        facts += [either(b == 0, z3.ULT(new, b)), either(z3.UGE(a, b), new == a)]
    return z3.substitute(both(formula, *facts), *changes)


def _shifts(formula: Bool) -> list[Bits]:
    """Lists the shifts but the cheap ones: those by a literal, and of all ones to the left."""
    found = applications(formula, SHIFTS)
    return [shift for shift in found if not is_mask(shift) and not z3.is_bv_value(shift.arg(1))]


def _by_amount(formula: Bool) -> Bool | None:
    """Splits a formula whose shifts all depend on one variable into a case for each amount.

    The result equals the formula. There is a case for each value of the variable's low bits, and it
    puts that value in their place only where they have it. The high bits stay as they are.
    """
    amounts, width = {}, 0
    for shift in _shifts(formula):
        amounts.update(variables_in(shift.arg(1)))
        width = max(width, shift.size())
    if len(amounts) != 1 or not z3.is_bv(variable := amounts.popitem()[1]):
        return None
    size = variable.size()
    low = min(size, 7, max(1, (width - 1).bit_length()))
    high = [z3.Extract(size - 1, low, variable)] if size > low else []
    return any_of(
        both(
            resize(variable, low) == case,
            z3.simplify(z3.substitute(formula, (variable, join([number(case, low), *high])))),
        )
        for case in range(1 << low)
    )


def _operators(formula: Term) -> set[int]:
    """Returns the kinds of operator in a formula. A product with a literal does not count."""
    context, found = formula.ctx.ref(), set()
    for node, count in _nodes(formula):
        if count > 1:
            kind = z3.Z3_get_decl_kind(context, z3.Z3_get_app_decl(context, node))
            if kind != z3.Z3_OP_BMUL or not z3.is_bv_value(z3.BitVecRef(node, formula.ctx).arg(0)):
                found.add(kind)
    return found


def applications(formula: Term, kinds: Collection[int]) -> Iterator[Bits]:
    """Yields the terms in a formula that apply one of these binary operators."""
    context = formula.ctx.ref()
    for node, count in _nodes(formula):
        if count == 2 and z3.Z3_get_decl_kind(context, z3.Z3_get_app_decl(context, node)) in kinds:
            yield z3.BitVecRef(node, formula.ctx)


def variables_in(formula: Term) -> dict[int, Term]:
    """Returns the free variables of a formula, keyed by their Z3 IDs."""
    context, found = formula.ctx, {}
    for node, count in _nodes(formula):
        if not count and z3.is_app_of(term := z3.ExprRef(node, context), z3.Z3_OP_UNINTERPRETED):
            found[term.get_id()] = term.decl()()
    return found


def _nodes(formula: Term) -> Iterator[tuple[Any, int]]:
    """Yields each raw Z3 node with its number of arguments. Nodes are far cheaper than terms."""
    context, seen, pending = formula.ctx.ref(), set(), [formula.ast]
    while pending:
        node = pending.pop()
        if node.value not in seen:
            seen.add(node.value)
            count = z3.Z3_get_app_num_args(context, node)
            pending += [z3.Z3_get_app_arg(context, node, index) for index in range(count)]
            yield node, count
