"""Lists the ways to give types to a draft, those that a reader expects first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice

from gicomb.export.cases.deciding import decide, site_of
from gicomb.export.cases.draft import Draft, Taste
from gicomb.export.cases.problem import Fails, Test
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, Length, Measure, leaves_of
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import Type
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import float_types, requirements, with_kinds
from gicomb.target import relations
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.requirements import Relation, Requirement, SearchTooLong, valid_types
from gicomb.target.rows import Role

ODD_TYPE = LLT(24)
"""No target has instructions for this type."""
_POOL = (
    *(LLT(bits) for bits in (32, 64, 16, 8)),
    *(LLT(bits, lanes) for bits, lanes in ((32, 4), (32, 2), (64, 2), (16, 4), (16, 8), (8, 8))),
    *(LLT(bits, lanes) for bits, lanes in ((128, 0), (1, 0), (16, 2), (64, 4), (8, 4), (32, 8))),
    *(LLT(1, lanes) for lanes in (4, 2, 8)),
    *(ODD_TYPE, LLT(4), LLT(2), LLT(8, 2), LLT(32, 3), LLT(24, 4), LLT(24, 2), LLT(96), LLT(256)),
    *(LLT(bits, lanes, scalable=True) for bits, lanes in ((32, 4), (64, 4), (1, 4), (32, 2))),
)
_LEADS = (*map(LLT, (16, 8)), LLT(32, 4), LLT(64, 2), LLT(128), ODD_TYPE, LLT(1), LLT(16, 4))
"""After the usual types, each of these in turn is given to all that can have it."""
_HUGE = LLT(256)
"""This is slow to solve, so it leads only where a condition has a literal that may need it."""
_STEPS = 4000
_MOST_OTHERS = 24
_ALL_WIDTHS, _ALL_LANES, _LARGEST = range(1, 130), range(2, 18), 1024
_DIFFERENT = Relation("differ from {}", lambda a, b, _: a != b)
_OF_TYPES = (None, Asks.WIDTH, Asks.TYPES)


def types_of(draft: Draft) -> list[Type]:
    """Lists the types to choose, from the root down. Equal drafts list theirs in the same order."""
    return [*dict.fromkeys(v.type for n in reversed(draft.nodes) for v in n if v.is_register)]


def typings(
    draft: Draft, tests: Sequence[Test], lead: LLT | None, is_odd: bool, like: Sequence[LLT]
) -> Iterator[tuple[LLT, ...]]:
    """Yields types for `types_of(draft)` at which it is valid, and no test of types alone fails.

    With `is_odd`, they need only pass the verifier, and may have no meaning. The first typing is
    as near as it can be to `like`, which is that of a similar draft.
    """
    types = types_of(draft)
    tested = [each for test in tests for each in _restated(test, draft, types)]
    if draft.taste is Taste.MIXED_TYPES:
        tested += [_DIFFERENT(a, b) for a, b in combinations(types, 2) if not (a.llt and b.llt)]
    pools = _pools(draft, types, ())
    required = [each for node in draft.nodes for each in requirements(node, not is_odd)]
    required = [each for each in required if each.a in pools and each.b in pools]
    required += [*_of_constants(draft), *tested]
    plain = next(_search(required, pools, None, 1), None)
    if plain is None and draft.taste is Taste.PLAIN and (unusual := _unusual_types(tests)):
        pools = _pools(draft, types, unusual)
        plain = next(_search(required, pools, None, 1), None)
    if plain is None:
        return
    usual = [plain, *_search(required, pools, LLT(64), 1)]
    usual.sort(key=lambda chosen: (len({*chosen}), sum(map(list.index, pools.values(), chosen))))
    seen = set()

    def in_order() -> Iterator[tuple[LLT, ...]]:
        if wanted := dict(zip(pools, like, strict=False)):
            near = {k: sorted(v, key=lambda llt: llt != wanted.get(k)) for k, v in pools.items()}
            yield from _search(required, near, None, 1)
        yield from (chosen for chosen in usual if chosen[:1] == (lead,))
        led = [*_search(required, pools, lead, 1)] if lead else []
        yield from (chosen for chosen in led if any(llt.plain == lead for llt in chosen))
        yield from (*usual, *led)
        for each in (*_LEADS, *[_HUGE] * any(n >= _HUGE.bits // 4 for n in sizes_named(tests))):
            yield from _search(required, pools, each, 1)
        yield from _search(required, pools, None, _MOST_OTHERS)

    for chosen in in_order():
        if chosen not in seen:
            seen.add(chosen)
            yield chosen


def _unusual_types(tests: Sequence[Test]) -> list[LLT]:
    """Lists more types to try, if a condition may want a width or a number of lanes of its own."""
    reads = {k.row.reads for k in parts_of(tuple(tests)) if isinstance(k, Computed | Measure)}
    named = [n + step for n in sizes_named(tests) if n > 2 for step in (0, 1, -1)]
    found = []
    if not reads.isdisjoint((Reads.NAMED_WIDTH, Reads.NAMED_TYPE)):
        found += [*map(LLT, (*named, *_ALL_WIDTHS))]
    if Reads.NAMED_TYPE in reads:
        found += [LLT(bits, lanes) for bits in (32, 8) for lanes in (*named, *_ALL_LANES)]
        found += [LLT(n // lanes, lanes) for n in named for lanes in (2, 3, 4) if n % lanes == 0]
    return found


def sizes_named(tests: Sequence[Test]) -> list[int]:
    """Lists the literals that conditions may compare with a width, a length or a count."""
    conditions = (part for part in parts_of(tuple(tests)) if isinstance(part, c.Condition))
    counting = (k for k in conditions if any(map(_is_count, parts_of(k.constants))))
    leaves = (leaf for each in counting for k in each.constants for leaf in leaves_of(k))
    return [leaf for leaf in leaves if isinstance(leaf, int) and leaf <= _LARGEST]


def _is_count(part: object) -> bool:
    if isinstance(part, Computed | Measure):
        return part.row.reads is not Reads.VALUES
    return isinstance(part, Length)


def _search(
    required: list[Requirement], pools: dict[Type, list[LLT]], lead: LLT | None, most: int
) -> Iterator[tuple[LLT, ...]]:
    def is_led(llt: LLT) -> tuple[bool, bool]:
        return llt.plain != lead, lead is None or llt.bits != lead.bits

    options = {
        each: pool if lead is None or pool[0].bits == 1 else sorted(pool, key=is_led)
        for each, pool in pools.items()
        if pool
    }
    with suppress(SearchTooLong):
        found = valid_types(required, options, _STEPS) if len(options) == len(pools) else ()
        yield from (tuple(each.values()) for each in islice(found, most))


def _pools(draft: Draft, types: list[Type], more: Sequence[LLT]) -> dict[Type, list[LLT]]:
    pointers = [draft.layout.pointer(space) for space in (0, 1)]
    pool = [*_POOL[:4], *pointers, *_POOL[4:], *(pointers[0]._replace(lanes=n) for n in (4, 2))]
    for llt in filter(None, (each.llt for each in types)):
        pool += [llt.plain, llt.element.plain, *(LLT(n, *llt[1:3]) for n in (llt.bits * 2, 1))]
        pool += [llt.plain._replace(lanes=n) for n in (llt.lanes // 2, llt.lanes * 2) if n > 1]
    roles: dict[Type, Role] = {}
    for node in draft.nodes:
        for value, slot in zip(node, node.slots, strict=True):
            if (role := row_of(node.opcode).roles.get(slot.type_index)) in (Role.BOOL, Role.LANE):
                roles[value.type] = role or Role.ANY
        if repeats := node.instruction and node.instruction.repeats(len(node)):
            pool += [LLT(32 * repeats), LLT(32, 2 * repeats), *[LLT(32, repeats)] * (repeats > 1)]
    pool = [*dict.fromkeys((*pool, *more))]
    floats = float_types(draft.nodes)
    has_bits = not draft.problem.is_legalized or draft.problem.convention.keeps_booleans

    def options(each: Type) -> list[LLT]:
        own = [llt for llt in pool if llt.shape & each.shapes]
        if roles.get(each) is Role.LANE:
            own = [llt for llt in own if llt == draft.vocabulary.lane_index.plain]
        elif roles.get(each) is Role.BOOL and has_bits:
            own.sort(key=lambda llt: llt.bits != 1)
        return with_kinds(own, each in floats) if draft.extended_llt else own

    return {each: [each.llt] if each.llt else options(each) for each in types}


def _of_constants(draft: Draft) -> Iterator[Requirement]:
    for value in (value for node in draft.nodes for value in node if value.is_register):
        if isinstance(value.literal, FloatLiteral):
            yield from (relations.NUMBERS(value.type), relations.FLOAT_WIDTH(value.type))
        elif value.literal is not None:
            yield _NO_POINTER_VECTOR(value.type)


_NO_POINTER_VECTOR = Relation(
    "not be a vector of pointers", lambda a, *_: not a.lanes or a.address_space is None
)


def _restated(test: Test, draft: Draft, types: list[Type]) -> list[Requirement]:
    """Makes a requirement of a test that one or two open types may be enough to fail."""
    if isinstance(test, Fails) and isinstance(test.guard, c.CanReplace):
        return []
    whole = test.guard if isinstance(test, Fails) else test
    parts = parts_of(whole)
    is_typed = any(
        isinstance(part, c.TypeIs | c.ShapeIs | c.SameType | c.TypeExists | c.HoldsFloats)
        or (isinstance(part, c.Condition) and part.row.asks in _OF_TYPES)
        for part in parts
    )
    if not is_typed or isinstance(test, c.TypeIs | c.ShapeIs | c.SameType):
        return []
    values = values_of(whole, draft.root, draft)
    masks = (
        v for n in draft.nodes for v, s in zip(n, n.slots, strict=True) if s.kind is SlotKind.OTHER
    )
    ends = [*dict.fromkeys(v.type for v in values if v.type.llt is None and v.type in types)]
    if not 0 < len(ends) <= 2 or any(mask in values for mask in masks):
        return []
    site, a, b = site_of(draft), ends[0], ends[-1]
    shapes, answers = (a.shapes, b.shapes), dict[tuple[LLT, LLT], bool]()

    def may_pass(one: LLT, other: LLT, _: object) -> bool:
        if (one, other) not in answers:
            a.llt, a.shapes, b.llt, b.shapes = one, one.shape, other, other.shape
            draft.is_choosing = True
            try:
                answers[one, other] = decide(test, site)
            except Undecided:
                answers[one, other] = True
            a.llt, b.llt, (a.shapes, b.shapes) = None, None, shapes
        return answers[one, other]

    return [Relation("pass a test with {}", may_pass)(a, b)]
