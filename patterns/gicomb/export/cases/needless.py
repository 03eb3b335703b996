"""Proves that a check of a rule follows from its other checks, whatever the types.

A search that finds no input proves nothing, so this starts afresh. It asks the simulator, which
reasons on open types, and then Z3, at each width in turn.

Widths beyond those need no query if the checks only compare constants and combine their bits. Above
its literals, an input that fails such checks has all but a few columns of bits to spare: one or two
for each condition, and the sign. Without the spare ones it is narrow, and fails them still. Sums,
shifts and counts have no such bound, so for those the answer holds only up to the widest query.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from enum import IntEnum, auto

import attrs

from gicomb.export.cases.builtins import BY_COLUMN
from gicomb.export.cases.deciding import site_of
from gicomb.export.cases.draft import Draft, Taste, Word, holder
from gicomb.export.cases.formulas import Formulas
from gicomb.export.cases.problem import Form, Problem, Test
from gicomb.export.cases.shapes import Shaper
from gicomb.export.cases.solutions import GaveUp, Workspace
from gicomb.export.cases.variations import denial
from gicomb.fuzz.trial import Known
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.instances import instances
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, Operand
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import AT_LEAST, MAXIMUM
from gicomb.rules.rule import Alternative
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Node, Type, Value
from gicomb.simulate.implication import Given
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import in_order
from gicomb.smt.terms import FALSE, all_of
from gicomb.source.files import Span
from gicomb.target.llt import LLT
from gicomb.target.relations import WIDER
from gicomb.target.requirements import bind

WIDEST = 128
"""Every width up to this is tried, as in a proof by `gicomb verify`."""
_LITERAL_BITS, _MOST_CONDITIONS = 64, 24
"""The columns for such literals, and two for each condition, are fewer than `WIDEST`."""
_OF_SIZE = (Reads.NAMED_WIDTH, Reads.OWN_WIDTH)
_IN_ONE_LANE = (Reads.VALUES, Reads.NAMED_VALUE, Reads.KNOWN_BITS, *_OF_SIZE)
_OF_SHAPE = (
    c.FindsOpcode | c.OperandCount | c.SameOperand | c.IsConstant | c.AreConstants | c.SameType
)
_NO_REWRITE = Rewrite((), (), (), (), True)


class Implied(IntEnum):
    """How much is proved. A greater member says more."""

    UNPROVED = auto()
    WHEN_NARROW = auto()
    """It holds if no lane has more than `WIDEST` bits."""
    ALWAYS = auto()


def implied(
    problem: Problem, form: Form, candidate: Candidate, place: int, gone: Collection[int]
) -> Implied:
    """Whether all the checks at a place follow from the others, less those at places `gone`."""
    placed = [*zip(candidate.checks, form.places, strict=False)]
    others = [check for check, at in placed if at != place and at not in gone]
    result, workspace = Implied.ALWAYS, Workspace()
    for check in (check for check, at in placed if at == place):
        found = Implied.UNPROVED
        with suppress(Conflict, GaveUp, Undecided):
            if _by_simulator(candidate, check, others):
                found = Implied.ALWAYS
            else:
                found = _by_solver(workspace, problem, form, check, others)
        if (result := min(result, found)) is Implied.UNPROVED:
            break
        others.append(check)
    return result


def takes_other_checks_along(alternative: Alternative, spans: Collection[Span]) -> bool:
    """Whether removing the tests at some spans would also remove a check that is written elsewhere.

    That is so if only they read a `GILet` or a PatFrag whose value exists at only some types.
    """
    without = copy(alternative)
    without.tests = [each for each in alternative.tests if each.span not in spans]
    left = MatchLowering(without).checks()
    return any(
        check not in left and not any(each.contains(span) for each in spans)
        for check, span in MatchLowering(alternative).checks().items()
    )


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


def _by_solver(
    workspace: Workspace, problem: Problem, form: Form, check: c.Check, others: Sequence[c.Check]
) -> Implied:
    """Takes the lane in which the check would fail as a scalar, of one open type at most."""
    if (goal := _for_one_lane(check)) is None:
        return Implied.UNPROVED
    shape = [each for each in others if isinstance(each, _OF_SHAPE | c.TypeIs)]
    draft = Shaper(problem, form, shape, Taste.PLAIN, ()).draft()
    if not (read := _values(goal, draft)):
        return Implied.UNPROVED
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
        return Implied.UNPROVED
    for each in types:
        each.llt = each.llt and LLT(each.llt.bits)
    is_narrow = all(each.llt.bits <= _LITERAL_BITS for each in types if each.llt)

    def follows(given: Sequence[Test]) -> bool:
        tests = (*given, denial(*goal))
        return not any(_can_hold(workspace, draft, read, tests) for _ in _each_width(is_open))

    simple = [each for each in premises if _is_by_column(each)]
    count = sum(isinstance(part, c.Check) for part in parts_of((*simple, *goal)))
    if is_open and is_narrow and all(map(_is_by_column, goal)) and count <= _MOST_CONDITIONS:
        if follows(simple):
            return Implied.ALWAYS
        if simple == premises:
            return Implied.UNPROVED
    if not follows(premises):
        return Implied.UNPROVED
    return Implied.WHEN_NARROW if is_open else Implied.ALWAYS


def _each_width(types: Sequence[Type]) -> Iterator[None]:
    for bits in range(1, (WIDEST if types else 1) + 1):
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


def _is_by_column(test: Test) -> bool:
    """Whether a test only combines and compares bits, or asks for a modest least width."""
    match test:
        case c.Either(cases):
            return all(_is_by_column(each) for case in cases for each in case)
        case c.Condition(AT_LEAST.name, (), (Computed() as size, int(least)), ()):
            rows = (part.row for part in parts_of(size) if isinstance(part, Computed))
            is_width = all(row is MAXIMUM or row.reads is Reads.NAMED_WIDTH for row in rows)
            return is_width and 0 <= least <= _LITERAL_BITS
    return all(part.row.name in BY_COLUMN for part in parts_of(test) if isinstance(part, Computed))


def _can_hold(
    workspace: Workspace, draft: Draft, read: Sequence[Value], tests: Sequence[Test]
) -> bool:
    draft.is_choosing = True
    for value in read:
        if value.is_register and value.literal is None:
            draft.known[value] = Known(0, 0)
        elif value.type.llt:
            value.literal, draft.words[value] = SOME_CONSTANT, Word(value.type.llt.bits)
    formulas = Formulas(draft)
    formula = formulas.all_hold(tests, site_of(draft))
    return formula is not FALSE and bool(workspace.solutions(all_of([formula, *formulas.valid])))
