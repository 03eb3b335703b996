"""Evaluates both sides of a claim at the inputs that the solver found, and writes them down."""

from collections.abc import Iterator, Sequence

from gicomb.mir import builder
from gicomb.mir import operands as mir
from gicomb.mir.function import Function, Instruction
from gicomb.mir.layout import DataLayout
from gicomb.prove import memory_report
from gicomb.prove.assignments import assumed_of_target
from gicomb.prove.circumstances import Circumstances
from gicomb.prove.claim import Variable
from gicomb.prove.obligations import Failure
from gicomb.prove.verdicts import Assignment, Counterexample, Fault, Shown
from gicomb.prove.write_nodes import Writer, lanes_as_mir
from gicomb.smt.machine import Value
from gicomb.smt.terms import any_of
from gicomb.target.llt import LLT
from gicomb.target.rows import Role

_MESSAGES: dict[Fault, str] = {
    "undefined-behaviour": "the new code has undefined behaviour",
    "poison": "the new code gives poison",
    "value": "the new code gives another value",
}


def counterexample(failure: Failure, types: Assignment) -> Counterexample:
    """If the old code is nondeterministic, no run of it gives the new result; one run is shown."""
    case = _Case(failure)
    code, claim = case.code, case.code.claim
    views = failure.obligations.views or [(code.before[v],) * 2 for v in claim.results]
    results = claim.results * (len(views) // max(1, len(claim.results)))
    before = [case.shown(v, old) for v, (old, _) in zip(results, views, strict=True)]
    after: list[Shown] = []
    fault: Fault = "invalid-mir"
    message = failure.invalid and f"it builds invalid MIR: {failure.invalid}"
    if not failure.invalid:
        message = memory_report.misuse(code.memory, case)
        fault = "memory" if message else "undefined-behaviour"
        assert not case.holds(any_of(code.old_faults)), "the old code is undefined here"
        if not case.holds(any_of(code.new_faults)):
            after = [case.shown(v, new) for v, (_, new) in zip(results, views, strict=True)]
            fault = _difference(before, after)

    inputs = case.inputs
    literals = {v for v in inputs if v in code.constants.single and v in claim.unnamed}
    inner = [variable for node in claim.matched[:-1] if not node.within for variable in node.defs]
    matched = [*case.constants(), *case.instructions(claim.matched)]
    pinned = [n.defs[0] for n in code.common if n.opcode == "G_FREEZE" and n not in claim.kept]
    notes = [
        f"other uses of ${claim.names[v]} see what was chosen for it; GIHasOneUse rules them out"
        for v in pinned
        if fault != "invalid-mir" and v not in claim.used_once
    ]
    notes += [
        f"${name} is undefined, so each read of it may see any of its values;"
        f" use one (G_FREEZE ${name}) for all the new reads"
        for name in (claim.names[v] for v, values in inputs.items() if len(values) > 1)
    ]
    notes += case.around.notes()
    if len(results) > len(claim.results):
        notes.append("each use of an undefined result may see another value; two uses are shown")
    facts = [name for name, fact in code.facts.items() if case.holds(fact)]
    return Counterexample(
        fault,
        message or _MESSAGES[fault],
        claim.variant,
        types,
        tuple(matched),
        tuple(case.instructions(claim.built)),
        (
            *(each for v, values in inputs.items() if v not in literals for each in values),
            *(case.shown(v, code.before[v]) for v in inner),
        ),
        tuple(before),
        tuple(after),
        (*facts, *case.around.answers(), *assumed_of_target(claim, code.types)),
        tuple(notes),
        case.function(matched, [*case.around.read_later(), *(pinned if notes else ())]),
    )


def _difference(before: Sequence[Shown], after: Sequence[Shown]) -> Fault:
    changed = [
        now
        for old, new in zip(before, after, strict=True)
        for was, now in zip(old.lanes, new.lanes, strict=True)
        if was not in (None, now)
    ]
    assert changed, "both sides agree here"
    return "poison" if None in changed else "value"


def _input(
    made: builder.Builder, type: LLT, name: str, values: Sequence[Shown], are_constants: bool
) -> mir.Register:
    """Defines a register of which each read sees one of as many values, or of just these."""
    if len(values) == 1 and not are_constants:
        return made.input(type, name)
    if len(values) == 1:
        lanes = [bits or 0 for bits in values[0].lanes]
        made.add(*lanes_as_mir(builder.define(name, type), lanes, values[0].is_float))
        return builder.define(name, type)
    one = _input(made, type, f"{name}__one", values[:1], are_constants)
    rest = _input(made, type, f"{name}__rest", values[1:], are_constants)
    which = builder.define(f"{name}__which", type.derive("mask"))
    result = builder.define(name, type)
    uses = tuple(map(builder.use, (which, one, rest)))
    made.add(Instruction((which,), "G_IMPLICIT_DEF"), Instruction((result,), "G_SELECT", uses))
    return result


class _Case(Writer):
    """The values that the solver's model gives to one claim."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.solution.model, failure.obligations.encoding)
        self.floats = {at for node in self.code.claim.nodes for at in node.with_role(Role.FLOAT)}
        self.inputs = {
            variable: list(dict.fromkeys(self.shown(variable, value) for value in values))
            for variable, values in self.code.inputs.items()
        }
        """The different values that a read of each input may see."""
        self.around = Circumstances(self, self.code)

    def shown(self, variable: Variable, value: Value) -> Shown:
        name, type = self.code.claim.names[variable], self.code.types[variable]
        if value.lanes[0].bits.size() != type.bits:  # What a store leaves has whole bytes.
            type = LLT(value.lanes[0].bits.size())
        return Shown(name, type, self.lanes(value), variable in self.floats)

    def constants(self) -> Iterator[Instruction]:
        """Yields the definitions of the inputs that must be constants."""
        for variable, is_float in self.around.constants.items():
            lanes = [bits or 0 for bits in self.inputs[variable][0].lanes]
            yield from lanes_as_mir(self.register(variable), lanes, is_float)

    def function(self, matched: Sequence[Instruction], results: Sequence[Variable]) -> Function:
        """Gives the matched code its inputs, and masks the bits of them that must be known."""
        code = self.code
        names = [f"%{name}" for name in code.claim.names.values()]
        made = builder.Builder(DataLayout().pointer(), reserved=names)
        known_bits = self.around.known_bits
        for variable in (each for each in code.inputs if each not in self.around.constants):
            known, masks = known_bits.get(variable), []
            if known and known.zeros:
                masks.append(("G_AND", ~known.zeros))
            if known and known.ones:
                masks.append(("G_OR", known.ones))
            name, type = self.register(variable).name, code.types[variable]
            stages = [*(f"{name}__{n}" for n in range(len(masks))), name]
            is_spelt = variable in self.around.spelt_out
            value = _input(made, type, stages[0], self.inputs[variable], is_spelt)
            for (opcode, bits), result in zip(masks, stages[1:], strict=True):
                mask = builder.define(f"{value.name}__mask", type)
                uses = builder.use(value), builder.use(mask)
                value = builder.define(result, type)
                made.add(*builder.constant(mask, bits), Instruction((value,), opcode, uses))
        made.add(*matched)
        return made.finish("counterexample", map(self.register, results))
