"""Finds inputs for a rule whose C++ has refused all those that were solved for.

No solver can read C++, so these come from the fuzzer of `verify --run`. Each is then cut down to
what the rule needs, and given the target's registers.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeAlias

from attrs import evolve

from gicomb.export.cases.boundary import Boundary
from gicomb.export.cases.case import Case, Suite
from gicomb.export.cases.conventions import Convention, convention_of
from gicomb.export.cases.naming import FreshNames, function_name
from gicomb.export.mir_test.runs import Runs
from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.hints import code_of
from gicomb.fuzz.orders import Generator, Order
from gicomb.fuzz.palette import Style
from gicomb.mir.builder import INPUT, RETURN, is_scaffolding
from gicomb.mir.function import Function
from gicomb.mir.operands import Register
from gicomb.mir.printer import print_body
from gicomb.rules.rule import Rule
from gicomb.target.llt import LLT
from gicomb.target.target import Target
from gicomb.validate import smaller_functions as smaller

_ROUNDS = (40, 160)
"""A rule gets this many inputs in each round, until it has fired on some."""
_KEPT = 3
"""The test gets at most this many of them."""
_STYLES: Sequence[Style] = ("native", "native", "native", "vector", "any")
_PURPOSE = "The rule's C++ accepts this input, which was found by trying random ones."

_Input: TypeAlias = tuple[str, Function]
"""A rule's name, and a function for it."""


def has_code(rule: Rule) -> bool:
    predicates = (each for alternative in rule.alternatives for each in alternative.predicates)
    return bool(code_of([*rule.match, *rule.apply, *predicates]))


def with_samples(
    suite: Suite, runs: Runs, rules: Sequence[Rule], target: Target, helpers: str
) -> Suite:
    """Adds cases for each rule that has C++ and fires in none. `helpers` is C++ that it calls."""
    firing = {case.rule for case in suite.cases if case.fires}
    if not (wanting := [rule for rule in rules if rule.name not in firing and has_code(rule)]):
        return suite
    vocabulary = find_vocabulary(*runs.llc.with_target(), target)
    inputs = _search(runs, Generator(wanting, helpers, vocabulary))
    found = [(rule, _reduced(runs, rule, f, vocabulary.layout.pointer())) for rule, f in inputs]
    convention = convention_of(runs.target.triple, vocabulary.layout)
    dressed = [(rule, _with_registers(function, convention)) for rule, function in found]
    found = [
        new if fires else old
        for old, new, fires in zip(found, dressed, _fires(runs, dressed), strict=True)
    ]
    names, cases = {case.name for case in suite.cases}, []
    for rule, function in {(rule, print_body(f)): (rule, f) for rule, f in found}.values():
        name = function_name(f"{rule}_fires", names)
        cases.append(Case(rule, evolve(function, name=name), _PURPOSE, True))
    places, helped = {rule.name: n for n, rule in enumerate(rules)}, {rule for rule, _ in found}
    return suite._replace(
        cases=sorted([*cases, *suite.cases], key=lambda case: places[case.rule]),
        diagnostics=[d for d in suite.diagnostics if d.severity != "error" or d.rule not in helped],
    )


def _fires(runs: Runs, inputs: Sequence[_Input]) -> list[bool | None]:
    named = ((rule, evolve(function, name=f"f{n}")) for n, (rule, function) in enumerate(inputs))
    return runs.ask([Case(rule, function, "", None) for rule, function in named])


def _firing(runs: Runs, inputs: Sequence[_Input]) -> list[_Input]:
    """Keeps the inputs on which their rules fire, the smallest first."""
    kept = (each for each, fires in zip(inputs, _fires(runs, inputs), strict=True) if fires)
    return sorted(kept, key=lambda each: (smaller.size(each[1]), len(print_body(each[1]))))


def _search(runs: Runs, generator: Generator) -> Iterator[_Input]:
    for rule in generator.shapes:
        random, order = Random(rule), Order(rule, 0, 0, (), 1, _STYLES)
        for size in _ROUNDS:
            made = (generator.make(order, "f", random) for _ in range(size))
            if found := _firing(runs, [(rule, each.function) for each in made if each]):
                yield from found[:_KEPT]
                break


def _reduced(runs: Runs, rule: str, function: Function, pointer: LLT) -> Function:
    while True:
        edits = {print_body(each): each for each in smaller.edits(function, pointer)}.values()
        less = [(rule, each) for each in edits if smaller.size(each) < smaller.size(function)]
        if not (better := _firing(runs, less)):
            return function
        function = better[0][1]


def _with_registers(function: Function, convention: Convention) -> Function:
    """Takes the arguments from the target's registers, and leaves the results there."""
    boundary, blocks = Boundary(convention, FreshNames(function.types), ()), []
    for block in function.blocks:
        code = []
        for each in block.instructions:
            if each.opcode == RETURN:
                typed = (Register(r.name, function.types[r.name]) for r in each.read)
                code += boundary.leave([(register, False) for register in typed])
            elif not is_scaffolding(each):
                code.append(each)
            elif each.opcode == INPUT:
                boundary.bring_in(each.defs[0])
        blocks.append(evolve(block, instructions=code))
    blocks[0].instructions[:0] = boundary.entry
    blocks[0].live_ins = boundary.live_ins
    return evolve(function, blocks=blocks)
