"""Proves that a check of a rule follows from its other checks, whatever the types.

A search that finds no input proves nothing, so this starts afresh. It asks the simulator, which
reasons on open types, and then Z3, at each width in turn.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import attrs

from gicomb.export.cases.choosing import GaveUp, Solutions
from gicomb.export.cases.deciding import site_of
from gicomb.export.cases.draft import Draft, Taste, Word, holder
from gicomb.export.cases.formulas import Formulas
from gicomb.export.cases.problem import Form, Problem, Test
from gicomb.export.cases.shapes import Shaper
from gicomb.export.cases.variations import denial
from gicomb.fuzz.trial import Known
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.instances import instances
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, Operand, leaves_of
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import AT_LEAST
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Node, Type, Value
from gicomb.simulate.implication import Given
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import in_order
from gicomb.smt.terms import FALSE, all_of
from gicomb.target.llt import LLT
from gicomb.target.relations import WIDER
from gicomb.target.requirements import bind

_WIDTHS = (*range(1, 129), 256)
"""Up to 128, these are the widths of a proof by `gicomb verify`."""
_LARGE = 64
"""A literal this large, beside a width or a count of bits, may matter only in wider types."""
_OF_SIZE = (Reads.NAMED_WIDTH, Reads.OWN_WIDTH)
_IN_ONE_LANE = (Reads.VALUES, Reads.NAMED_VALUE, Reads.KNOWN_BITS, *_OF_SIZE)
_OF_SHAPE = (
    c.FindsOpcode | c.OperandCount | c.SameOperand | c.IsConstant | c.AreConstants | c.SameType
)
_NO_REWRITE = Rewrite((), (), (), (), True)


def is_implied(
    problem: Problem, form: Form, candidate: Candidate, position: int, gone: Collection[int]
) -> bool:
    """Whether the check at a position follows from the others, less those that are `gone`."""
    checks = [*candidate.checks]
    check = checks[position]
    others = [each for at, each in enumerate(checks) if at != position and at not in gone]
    with suppress(Conflict, GaveUp, Undecided):
        return _by_simulator(candidate, check, others) or _by_solver(problem, form, check, others)
    return False


def _by_simulator(candidate: Candidate, check: c.Check, others: Sequence[c.Check]) -> bool:
    kept = {each: candidate.checks[each] for each in others}
    rest = attrs.evolve(candidate, checks=kept, guards=[], rewrite=_NO_REWRITE)
    graphs = [*map(sketch, instances(rest))]
    if isinstance(check, c.Condition) and check.row.wider:
        ends = ([v.type for v in values_of(check, graph.root)] for graph in graphs)
        return all(map(_is_wider, (graph.root for graph in graphs), ends)) and bool(graphs)
    return bool(graphs) and all(Given.of(graph).implies(check) for graph in graphs)


def _is_wider(root: Node, ends: Sequence[Type]) -> bool:
    """Whether the verifier's demands on some casts lead from one type down to the other."""
    steps = []
    for node in in_order(root):
        if node.instruction and node.instruction.checked:
            types = {slot.type_index: v.type for v, slot in zip(node, node.slots, strict=True)}
            required = bind(node.instruction.row.required, types)
            steps += [(each.a, each.b) for each in required if each.relation is WIDER]
    narrower = {b for a, b in steps if a is ends[0]}
    for _ in steps:
        narrower |= {b for a, b in steps if a in narrower}
    return len(ends) == 2 and ends[1] in narrower


def _by_solver(problem: Problem, form: Form, check: c.Check, others: Sequence[c.Check]) -> bool:
    """Takes the lane in which the check would fail as a scalar, of one open type at most."""
    if (goal := _for_one_lane(check)) is None:
        return False
    shape = [each for each in others if isinstance(each, _OF_SHAPE | c.TypeIs)]
    draft = Shaper(problem, form, shape, Taste.PLAIN, ()).draft()
    if not (read := _values(goal, draft)):
        return False
    types = {value.type for value in read}
    premises: list[Test] = []
    for tests in filter(None, map(_for_one_lane, others)):
        values = _values(tests, draft)
        # Operands of another type may have other lanes, so nothing is known of them in this one.
        if values and len({value.type for value in values} | types) == len(types):
            premises += tests
            read += values
    is_open = [each for each in types if each.llt is None]
    has_lanes = any(isinstance(each, c.InLanes) for each in (check, *others))
    if len(is_open) > 1 or (has_lanes and len(types) > 1):
        return False
    tests = (*premises, denial(*goal))
    if is_open and _may_turn_in_wider_types(tests):
        return False
    for each in types:
        each.llt = each.llt and LLT(each.llt.bits)
    return not any(_can_hold(draft, read, tests) for _ in _each_width(is_open))


def _each_width(types: Sequence[Type]) -> Iterator[None]:
    for bits in _WIDTHS if types else _WIDTHS[:1]:
        for each in types:
            each.llt = LLT(bits)
        yield


def _for_one_lane(check: c.Check) -> tuple[c.Check, ...] | None:
    """Gives what a check asks of each lane, if it reads only numbers, widths and known bits."""
    checks = check.checks if isinstance(check, c.InLanes) and not check.some else (check,)
    for part in parts_of(checks):
        match part:
            case c.Condition(types=(), subject=None) if part.row.asks in (None, Asks.KNOWN_BITS):
                pass
            case Computed() if part.row.reads in _IN_ONE_LANE:
                pass
            case c.Either() | c.ConstantIs() | c.ImmediateIs() | Operand():
                pass
            case _:
                return None
    return checks


def _values(checks: tuple[c.Check, ...], draft: Draft) -> list[Value]:
    """Gives the values that checks read, or none if they cannot be taken one lane at a time."""
    site, analysed = site_of(draft), list[object]()
    for part in parts_of(checks):
        analysed += part.registers if isinstance(part, c.Condition) else ()
        if isinstance(part, Computed) and part.row.reads is Reads.KNOWN_BITS:
            analysed += part.args
    # The known bits of a constant are those that all its lanes share.
    if any(isinstance(at, Operand) and holder(site.value(at)).literal for at in analysed):
        return []
    values = [holder(v) for each in checks for v in values_of(each, draft.root, draft)]
    masks = {node[-1] for node in draft.nodes if node.opcode == "G_SHUFFLE_VECTOR"}
    return values if masks.isdisjoint(values) else []


def _may_turn_in_wider_types(tests: Sequence[Test]) -> bool:
    parts = parts_of(tuple(tests))
    sized = [k for k in parts if isinstance(k, c.Condition) and any(map(_reads_size, k.constants))]
    numbers = (
        n for k in parts if isinstance(k, c.Condition) for x in k.constants for n in leaves_of(x)
    )
    is_large = any(isinstance(n, int) and abs(n) >= _LARGE for n in numbers)
    bounds = (k for k in sized if not k.width and k.name == AT_LEAST.name)
    # A least width that all of `_WIDTHS` from some point on meet hides nothing.
    modest = {k for k in bounds if isinstance(k.constants[1], int) and k.constants[1] <= _LARGE}
    return is_large and not modest.issuperset(sized)


def _reads_size(constant: object) -> bool:
    return any(isinstance(k, Computed) and k.row.reads in _OF_SIZE for k in parts_of(constant))


def _can_hold(draft: Draft, read: Sequence[Value], tests: Sequence[Test]) -> bool:
    draft.is_choosing = True
    for value in read:
        if value.is_register and value.literal is None:
            draft.known[value] = Known(0, 0)
        elif value.type.llt:
            value.literal, draft.words[value] = SOME_CONSTANT, Word(value.type.llt.bits)
    formulas = Formulas(draft)
    formula = formulas.all_hold(tests, site_of(draft))
    return formula is not FALSE and Solutions(all_of([formula, *formulas.valid])).exist
