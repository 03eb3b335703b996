"""Turns made-up functions into ones that a pass of llc can really be given.

A pass may take for granted what the legalizer and bank selection have done, so each function goes
through those of them that come before it. The target's other combiners are turned off for that.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import evolve

from gicomb.host import Llc, StockPass
from gicomb.host.isolation import in_parts
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.pipeline import GLOBAL_ISEL, Pipeline
from gicomb.host.process import QUICK_CRASHES, Finished, execute
from gicomb.host.stages import STAGES, option_prefix_of_pass
from gicomb.host.stock_pass import has_combiner
from gicomb.host.trials import Trials
from gicomb.mir.builder import OUTPUT, Builder, properties, standalone, use
from gicomb.mir.function import Function, Instruction
from gicomb.mir.operands import MemoryOperand
from gicomb.mir.printer import print_module
from gicomb.mir.reader import read_body
from gicomb.mir.split import split_functions
from gicomb.target.llt import LLT, Kind
from gicomb.validate.environment import Environment
from gicomb.validate.smaller_functions import detached
from gicomb.validate.whole_registers import Registers, in_whole_registers, with_returns

_WIDTHS = (8, 16, 32, 64, 128)
_SECONDS, _SECONDS_EACH = 0.5, 0.005
"""A legalizer may never finish on unusual types, so a run of the earlier passes is soon stopped."""
_MOST_GROWTH = 6
"""A function that gets this many times longer was split into many like parts, and is left out."""


class _Trip(NamedTuple):
    """The passes that take a function from before the legalizer to the pass under test."""

    flags: tuple[str, ...]
    marks: tuple[str, ...]
    """The properties that they give a function. With none, there are no such passes."""


def reachable(
    functions: Sequence[Function], llc: Llc, environment: Environment, first: Collection[str] = ()
) -> list[Function]:
    """Gives each function as llc's own pass would get it, once the rules in `first` have run.

    A function is left out if an earlier pass gives up or crashes on it, or if the pass fails on it
    with no rules. Names are kept. A plugin has no place in the pipeline, and takes any function.
    """
    if not isinstance(stock := llc.plugin, StockPass):
        return list(functions)
    trip = _trip(stock, tuple(llc.flags), environment.triple)
    if trip.marks:
        registers = _registers(llc._replace(flags=()), trip, environment, functions)
        functions = [in_whole_registers(each, registers) for each in functions]
        functions = _read(_travel(functions, llc, trip, environment), trip, environment)
    else:
        functions = [evolve(each, properties=properties()) for each in functions]
    if first:
        functions = _read(_combined(functions, llc, first, environment), trip, environment)
    survivors = _combined(functions, llc, (), environment)
    return [each for each in functions if each.name in survivors]


@lru_cache(maxsize=16)
def _trip(stock: StockPass, flags: tuple[str, ...], triple: str) -> _Trip:
    pipeline = Pipeline.of(stock, flags, triple)
    stages = list(STAGES.values())[1 : list(STAGES).index(pipeline.point_of(stock.pass_name)) + 1]
    if not stages:
        return _Trip((), ())
    start, stop = stages[0].first_pass, stock.pass_name
    between = pipeline.passes[pipeline.passes.index(start) : pipeline.passes.index(stop)]
    endings = tuple(stage.combiner_ending for stage in stages)
    prefixes = (option_prefix_of_pass(name) for name in between if name.endswith(endings))
    off = [f"-{prefix}-disable-rule=*" for prefix in prefixes if has_combiner(stock.llvm, prefix)]
    route = (*GLOBAL_ISEL, *off, f"-start-before={start}", f"-stop-before={stop}")
    return _Trip((*pipeline.flags, *route), tuple(stage.mark for stage in stages))


def _travel(
    functions: Sequence[Function], llc: Llc, trip: _Trip, environment: Environment
) -> dict[str, str]:
    """Gives the body of each function that comes through the earlier passes."""
    named = {function.name: function for function in functions}

    def run(names: Sequence[str]) -> Finished:
        text = print_module(standalone([named[name] for name in names], environment.triple))
        command = [*llc.plugin.llc, *trip.flags, "-x=mir", "-o", "-"]
        seconds = min(llc.settings.timeout, _SECONDS + _SECONDS_EACH * len(names))
        return execute(command, stdin=text, timeout=seconds, environment=QUICK_CRASHES)

    printed = (part.llc.stdout for part in in_parts([*named], run) if not part.llc.status)
    after = (each for text in printed for each in split_functions(with_readable_floats(text)))
    return {
        each.name: each.body
        for each in after
        if not each.has_failed
        if each.body.count("\n") <= _MOST_GROWTH * len([*named[each.name].instructions])
    }


def _read(bodies: Mapping[str, str], trip: _Trip, environment: Environment) -> list[Function]:
    """Gives functions their usual inputs again. Leaves out those that now call a library."""
    layout, marks = environment.layout, properties(*trip.marks)
    functions = (
        evolve(detached(with_returns(read_body(body, layout, marks)), layout.pointer()), name=name)
        for name, body in bodies.items()
    )
    return [each for each in functions if all(i.opcode != OUTPUT for i in each.instructions)]


def _combined(
    functions: Sequence[Function], llc: Llc, rules: Collection[str], environment: Environment
) -> dict[str, str]:
    """Gives the body of each function on which the pass succeeds with only these rules."""
    stock, found = llc.plugin, dict[str, str]()
    assert isinstance(stock, StockPass)
    off = [number for number, name in enumerate(stock.rule_names) if name not in rules]
    for program, _ in llc.read_valid(functions, environment.triple):
        names = [function.name for function in program.functions]
        bodies = Trials(stock, program, llc.settings.timeout).bodies(names, off, verify=True)
        found |= {name: with_readable_floats(body) for name, body in bodies.items() if body}
    return found


def _registers(
    llc: Llc, trip: _Trip, environment: Environment, functions: Sequence[Function]
) -> Registers:
    """Finds out which types fit one register: those that the target loads and stores as such."""
    types = {type for function in functions for type in function.types.values()}
    kinds = {Kind.INTEGER if any(type.kind is not Kind.ANY for type in types) else Kind.ANY}
    types |= {LLT(bits, kind=kind) for bits in _WIDTHS for kind in kinds}
    types |= {part for type in types for part in (type.element, *_halves(type))}
    whole = [type for type in types if type.bits in _WIDTHS and type.size in _WIDTHS]
    probes = {f"f{number}": type for number, type in enumerate(whole)}
    copies = [_copy(name, type, environment.layout.pointer()) for name, type in probes.items()]
    found = {}
    for name, body in _travel(copies, llc, trip, environment).items():
        code = [*read_body(body, environment.layout, {}).instructions]
        accessed = [(i.defs or i.read)[0] for i in code if i.memory]
        if [register.name for register in accessed] == ["%v1"] * 2:
            found[probes[name]] = accessed[0].bank or "_"
    return found


def _halves(type: LLT) -> list[LLT]:
    counts = (type.lanes // parts for parts in (2, 4, 8) if type.lanes % parts == 0)
    return [type._replace(lanes=lanes) for lanes in counts if lanes > 1]


def _copy(name: str, type: LLT, pointer: LLT) -> Function:
    """Makes a function that loads `%v1` and stores it."""
    writer = Builder(pointer)
    address, value = writer.input(pointer), writer.result(type)
    load, store = MemoryOperand("load", type), MemoryOperand("store", type)
    writer.add(Instruction((value,), "G_LOAD", (use(address),), memory=(load,)))
    writer.add(Instruction((), "G_STORE", (use(value), use(address)), memory=(store,)))
    return in_whole_registers(writer.finish(name, []), {pointer: "_"})
