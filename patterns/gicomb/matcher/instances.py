"""Turns a compact lowered form into its instances, which have no sets, loops or computed positions.

Together the instances fire on just the inputs that the compact form does, and build the same. No
input fires two of them. Some may fire on none, as when their types allow no truncation.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import TypeVar

import attrs

from gicomb.matcher.candidate import Candidate, Matched
from gicomb.matcher.choices import has_choices, with_choices_made
from gicomb.matcher.instance import Instance
from gicomb.matcher.lowered import Lowered, without_source
from gicomb.matcher.unrolling import has_loops, with_packs_unrolled
from gicomb.matcher.values import Path
from gicomb.target.instructions import Instruction

Form = TypeVar("Form", Candidate, Lowered)


def instances(form: Form) -> Iterator[Form]:
    """Yields an instance for each choice of opcodes and predicates, which its `variant` names."""
    lowered = _lowered(form)
    if not has_choices(lowered):
        yield form
        return
    for instance in with_choices_made(lowered):
        yield _like(form, instance)


def needs_unrolling(form: Candidate | Lowered) -> bool:
    """Whether the form loops over a pack, counts it or picks from it."""
    return has_loops(_lowered(form))


def unrolled(form: Form, counts: Mapping[Path, int]) -> Iterator[Form]:
    """Yields the instances for some operand counts: one for each index of each `Element`.

    Their checks fix those counts, so there are none if the form rules them out. Whatever reads the
    pack of an instruction that is not in `counts` stays as it is.
    """
    if not needs_unrolling(form):
        yield form
        return
    # A set within a loop is a choice for each element, so more may be left to choose afterwards.
    for chosen in instances(form):
        for instance in with_packs_unrolled(_lowered(chosen), counts):
            yield from instances(_like(chosen, instance))


def _lowered(form: Candidate | Lowered) -> Lowered:
    return without_source(form) if isinstance(form, Candidate) else form


def _like(form: Form, instance: Instance) -> Form:
    if isinstance(form, Lowered):
        named = {(each.opcode, each.intrinsic): each for each in instance.named}
        return form._replace(
            checks=tuple(dict.fromkeys(check for check, _ in instance.checks)),
            guards=tuple(guard for guard, _ in instance.guards),
            rewrite=instance.rewrite,
            signatures={**form.signatures, **named},
            variant=(*form.variant, *instance.variant),
        )
    return _as_candidate(form, instance)


def _as_candidate(form: Candidate, instance: Instance) -> Candidate:
    variant, opcodes = (*form.variant, *instance.variant), instance.opcodes
    origins = [*form.checks.values(), form.rule.record.span]
    return attrs.evolve(
        form,
        variant=variant,
        matched={at: _with_opcode(m, opcodes.get(at)) for at, m in form.matched.items()},
        checks={check: origins[origin] for check, origin in instance.checks},
        guards=[(guard, form.guards[origin][1]) for guard, origin in instance.guards],
        rewrite=instance.rewrite,
        tested=(*form.tested, *instance.named),
    )


def _with_opcode(matched: Matched, instruction: Instruction | None) -> Matched:
    if instruction is None or instruction is matched.pattern.instruction:
        return matched
    pattern = copy(matched.pattern)
    pattern.instruction, pattern.operator = instruction, instruction.name
    return matched._replace(pattern=pattern)
