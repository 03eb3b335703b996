"""Makes the choices of a compact form in every way: opcodes, predicates, and how to resize."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.actions import Build, CopiedFlags, ForEach, Resized
from gicomb.matcher.instance import ADDED, NEVER, Instance, either
from gicomb.matcher.lowered import Lowered, outlines
from gicomb.matcher.reads import parts_of
from gicomb.matcher.substitution import substituted, within
from gicomb.matcher.values import ROOT, Chosen, Operand, Path, PredicateFrom
from gicomb.rules.builtins import BELOW, BUILTINS, EQUALS, WIDTH_OF
from gicomb.rules.operands import ComparePredicate
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES, VALUE_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role

T = TypeVar("T")

_WIDER = next(row for row in BUILTINS.values() if row.wider)
_CHOICES = Chosen | Resized | PredicateFrom
_SETS = c.OpcodeIn | c.PredicateIn
_Placed = tuple[tuple[c.Check, int], ...]


class _Known(NamedTuple):
    """What the checks so far have fixed. A path that holds a set which is still open has None."""

    opcodes: dict[Path, str | None]
    predicates: dict[Operand, ComparePredicate]
    resizes: dict[Resized, Instruction]
    variant: tuple[str, ...] = ()


def has_choices(lowered: Lowered) -> bool:
    """Whether anything is left to choose, or a nested check asks what an outer one has fixed."""
    outer = {ROOT, *(k.instruction for k in lowered.checks if isinstance(k, c.FindsOpcode))}
    if any(isinstance(check, _SETS) for check in lowered.checks):
        return True
    simple = c.OpcodeIs | c.PredicateIs
    for part in parts_of(tuple(step for step in lowered.steps if not isinstance(step, simple))):
        match part:
            case c.OpcodeIs(path) | c.OpcodeIn(path) if path in outer:
                return True
            case c.PredicateIs(at) | c.PredicateIn(at) if at.instruction in outer:
                return True
            case _ if isinstance(part, _CHOICES):
                return True
    return False


def with_choices_made(lowered: Lowered) -> Iterator[Instance]:
    members = {each.opcode: each for each in _members(lowered)}
    rest = lowered.guards, lowered.rewrite.actions
    resizes = _resizes(lowered)
    start = _Known({ROOT: lowered.root}, {}, {})
    for checks, known in _decide(lowered.checks, 0, start, rest):
        sets = (k.instruction for k in lowered.checks if isinstance(k, c.FindsOpcode))
        opcodes = {p: members[name] for p in (ROOT, *sets) if (name := known.opcodes[p]) in members}
        for ways in product(*(_ways_to_resize(each, known) for each in resizes)):
            chosen = {each: opcode for each, (opcode, _) in zip(resizes, ways, strict=True)}
            final = known._replace(resizes=chosen)
            guards = [(_resolved(guard, final), n) for n, guard in enumerate(lowered.guards)]
            yield Instance(
                (*checks, *((_resolved(k, known), ADDED) for _, tests in ways for k in tests)),
                [(g, n) for g, n in guards if not (isinstance(g, c.Legal) and g.opcode == "COPY")],
                lowered.rewrite._replace(actions=_resolved(lowered.rewrite.actions, final)),
                (*known.variant, *(f"resized by {opcode.name}" for opcode, _ in ways)),
                opcodes,
                tuple(members.values()),
            )


def _members(lowered: Lowered) -> Iterator[Instruction]:
    if root := lowered.signatures.get((lowered.root, None)):
        yield root
    for part in parts_of(lowered.checks):
        if isinstance(part, c.OpcodeIn):
            yield from part.opcodes
        elif isinstance(part, c.OpcodeFollows):
            yield from (result for _, result in part.opcode.table)


def _decide(
    checks: Sequence[c.Check], start: int, known: _Known, rest: object = None
) -> Iterator[tuple[_Placed, _Known]]:
    """Yields each way to decide the checks from `start` on. The outermost have the `rest` of the
    steps after them, and leave no set open."""
    done: _Placed = ()
    for position in range(start, len(checks) + 1):
        step = checks[position] if position < len(checks) else rest
        if ways := _predicate_to_choose(step, known):
            origin, following = position if position < len(checks) else ADDED, position
        elif position < len(checks):
            later = None if rest is not None else tuple(checks[position + 1 :])
            ways = _ways_to_pass(checks[position], known, later)
            origin, following = position, position + 1
        else:
            break
        if len(ways) == 1 and following > position:
            made, known = ways[0]
            done += tuple((check, origin) for check in made)
            continue
        for made, then in ways:
            for more, last in _decide(checks, following, then, rest):
                yield (*done, *((check, origin) for check in made), *more), last
        return
    yield done, known


_Ways = list[tuple[tuple[c.Check, ...], _Known]]


def _predicate_to_choose(step: object, known: _Known) -> _Ways:
    """Tries each value of a predicate that a step transforms, or that its nested checks test."""
    for part in parts_of(step):
        match part:
            case PredicateFrom(at, is_float):
                pass
            case c.PredicateIs(at) | c.PredicateIn(at) if part is not step:
                ports = row_of(known.opcodes.get(at.instruction) or "").ports
                role = ports[at.position].role if 0 <= at.position < len(ports) else None
                if role not in (Role.INT_PREDICATE, Role.FLOAT_PREDICATE):
                    continue
                is_float = role is Role.FLOAT_PREDICATE
            case _:
                continue
        if at.instruction in known.opcodes and at not in known.predicates:
            names = FLOAT_PREDICATES if is_float else INT_PREDICATES
            return _predicates(at, [ComparePredicate(is_float, name) for name in names], known)
    return []


def _ways_to_pass(check: c.Check, known: _Known, later: tuple[c.Check, ...] | None) -> _Ways:
    """`later` has the rest of a nested list. A set in one stays open unless those read it."""
    match check:
        case c.OpcodeIs(path, opcode):
            if fixed := known.opcodes.get(path):
                return [((), known)] * (fixed == opcode)
            return [((check,), known._replace(opcodes=known.opcodes | {path: opcode}))]
        case c.OpcodeIn(path, opcodes):
            read = (part.source for part in parts_of(later) if isinstance(part, Chosen))
            if later is None or known.opcodes.get(path) or path in read:
                return _opcodes(path, opcodes, known)
            return [((check,), known._replace(opcodes=known.opcodes | {path: None}))]
        case c.OpcodeFollows(path, chosen):
            return _opcodes(path, [_resolved(chosen, known)], known)
        case c.PredicateIs(at, predicate):
            return _predicates(at, [predicate], known)
        case c.PredicateFollows(at, source):
            return _predicates(at, [_resolved(source, known)], known)
        case c.PredicateIn(at, predicates) if later is None or at in known.predicates:
            return _predicates(at, predicates, known)
        case c.Either(cases, negated):
            made = either((each for case in cases for each in _cases(case, known)), negated)
        case _:
            made = (_resolved(check, known),)
    return [] if NEVER in made else [(made, known)]


def _cases(checks: Sequence[c.Check], known: _Known) -> list[tuple[c.Check, ...]]:
    return [tuple(check for check, _ in made) for made, _ in _decide(checks, 0, known)]


def _opcodes(path: Path, options: Sequence[Any], known: _Known) -> _Ways:
    if fixed := known.opcodes.get(path):
        return [((), known)] * any(each.opcode == fixed for each in options)
    return [
        (
            (c.OpcodeIs(path, each.opcode, each.namespace),),
            known._replace(
                opcodes=known.opcodes | {path: each.opcode},
                variant=known.variant + (each.name,) * (len(options) > 1),
            ),
        )
        for each in dict.fromkeys(options)
    ]


def _predicates(at: Operand, options: Sequence[Any], known: _Known) -> _Ways:
    if at in known.predicates:
        return [((), known)] * (known.predicates[at] in options)
    return [
        (
            (c.PredicateIs(at, each),),
            known._replace(
                predicates=known.predicates | {at: each},
                variant=known.variant + (each.name,) * (len(options) > 1),
            ),
        )
        for each in dict.fromkeys(options)
    ]


def _resolved(whole: T, known: _Known) -> T:
    """Puts the opcodes and predicates that are known in the place of what follows from them."""

    def replace(part: Any) -> object:
        match part:
            case Chosen(source, table):
                return next(new for old, new in table if old.opcode == known.opcodes[source])
            case PredicateFrom(at):
                return part.applied_to(known.predicates[at])
            case Build(choice=choice) | c.Legal(choice=choice) if choice is not None:
                if isinstance(choice, Resized) and choice not in known.resizes:
                    return None
                opcode = known.resizes[choice] if isinstance(choice, Resized) else replace(choice)
                return _resolved(_with_opcode(part, opcode), known)
            case c.InElements() | c.InLanes() | v.Choice():
                cases = _cases(part.checks, known)
                checks = cases[0] if len(cases) == 1 else either(cases)
                return within(part, lambda x, name: checks if name == "checks" else again(x))
        return None

    def again(part: T) -> T:
        return substituted(part, replace)

    return again(whole)


def _with_opcode(step: Build | c.Legal, opcode: Any) -> Build | c.Legal:
    if isinstance(step, c.Legal):
        return attrs.evolve(step, opcode=opcode.name, choice=None)
    flags = step.flags
    if isinstance(step.choice, Resized):
        meant = (f for f in flags.set if f in opcode.value_flags or f not in VALUE_FLAGS)
        flags = flags._replace(
            set=tuple(meant),
            copied=_kept_on(opcode, flags.copied),
            shared=tuple(_kept_on(opcode, group) for group in flags.shared),
        )
    return attrs.evolve(step, instruction=opcode, flags=flags, choice=None)


def _kept_on(opcode: Instruction, copies: Sequence[CopiedFlags]) -> tuple[CopiedFlags, ...]:
    return tuple(
        CopiedFlags(source, tuple(flag for flag in kept if flag in opcode.value_flags))
        for source, kept in copies
    )


def _resizes(lowered: Lowered) -> list[Resized]:
    """Lists the resizes to choose. One in a loop waits if the elements' types may differ."""
    waiting: list[object] = []
    for loop in (each for each in lowered.rewrite.actions if isinstance(each, ForEach)):
        matched = [outlines(lowered)[pack.instruction].instruction for pack in loop.packs]
        if any(each.extra is None or each.extra.type_index is None for each in matched):
            waiting += parts_of(loop)
    found = (part for part in parts_of(lowered.steps) if isinstance(part, Resized))
    return [each for each in dict.fromkeys(found) if each not in waiting]


def _ways_to_resize(resize: Resized, known: _Known) -> list[tuple[Any, tuple[c.Check, ...]]]:
    """Gives each opcode that a resize may be, with the checks under which it is that."""
    new, old = _width(resize.result), _width(resize.source)
    extension = _resolved(resize.extension, known)
    if new == old:
        return [(resize.copy, ())]
    if isinstance(new, int) and isinstance(old, int):
        return [(extension if new > old else resize.truncation, ())]
    ways = (extension, _wider(new, old)), (resize.truncation, _wider(old, new))
    equal = c.Condition(EQUALS.name, (), (new, old), ())
    return [(opcode, (check,)) for opcode, check in (*ways, (resize.copy, equal))]


def _width(type: v.Type) -> v.Constant:
    match type:
        case LLT(bits):
            return bits
        case v.TypeFrom(operand, how):
            return 1 if how == "mask" else v.Computed(WIDTH_OF.name, (operand,))
    return v.Measure(WIDTH_OF.name, type)


def _wider(one: v.Constant, other: v.Constant) -> c.Check:
    if isinstance(one, v.Computed) and isinstance(other, v.Computed):
        return c.Condition(_WIDER.name, (*v.operands_in(one), *v.operands_in(other)), (), ())
    return c.Condition(BELOW.name, (), (other, one), ())
