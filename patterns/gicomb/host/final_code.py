"""Compiles the functions that rules changed to assembly, without the rules and with them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gicomb.host.assembly import code_of, functions_in
from gicomb.host.blame import unlogged_failure
from gicomb.host.errors import ProgramError
from gicomb.host.isolation import Part, in_parts
from gicomb.host.monitor import logged
from gicomb.host.outcome import Outcome
from gicomb.host.pipeline import GLOBAL_ISEL, Pipeline, fallbacks
from gicomb.host.process import Finished
from gicomb.host.program import Program, printed_ir
from gicomb.host.runner import Runner, disabling
from gicomb.host.settings import Settings
from gicomb.host.stages import Place, point_of_function
from gicomb.host.stock_pass import StockPass
from gicomb.mir.ir_text import IrText, with_named_globals
from gicomb.mir.split import MirText, triple_of


class Code(NamedTuple):
    lines: list[str]
    falls_back: bool
    """Whether GlobalISel gave up on the function, so that these lines are SelectionDAG's."""


def before_and_after(
    runner: Runner, program: Program, outcome: Outcome, place: Place, settings: Settings
) -> tuple[Outcome, dict[str, tuple[Code, Code]]]:
    """Gives the assembly of each function in which a rule fired.

    A function on which a later pass fails has none, and joins the outcome's failures.
    """
    fired = {each.name: index for index, each in enumerate(outcome.functions) if each.firings}
    compiler = _Compiler(runner, program, outcome, place, settings)
    sides: tuple[dict[str, Code], dict[str, Code]] = {}, {}
    functions, failures = list(outcome.functions), list(outcome.failures)
    for with_rules, found in zip((False, True), sides, strict=True):
        for names, llc in compiler.parts([*fired], with_rules) if fired else ():
            if not llc.status:
                found |= _code(names, llc)
                continue
            index = fired.pop(name := names[0])
            rules = ", ".join(f"'{rule}'" for rule in dict.fromkeys(functions[index].firings))
            failure = unlogged_failure(llc, index, name, None)
            side = f"after {rules} fired" if with_rules else "without the rules"
            failure.notes += (f"this was in the compile to assembly, {side}",)
            failures.append(failure)
            functions[index] = functions[index]._replace(after=functions[index].before, firings=())
    if missing := [name for name in fired if any(name not in found for found in sides)]:
        raise ProgramError(f"llc printed no assembly under the name '{missing[0]}'")
    failures.sort(key=lambda failure: failure.function)
    outcome = outcome._replace(functions=tuple(functions), failures=tuple(failures))
    return outcome, {name: (sides[0][name], sides[1][name]) for name in fired}


def _code(names: Sequence[str], llc: Finished) -> dict[str, Code]:
    printed, given_up = functions_in(llc.stdout), set(fallbacks(llc))
    found = ((name, code_of(printed, name)) for name in names)
    return {name: Code(lines, name in given_up) for name, lines in found if lines is not None}


class _Compiler:
    """IR goes through the whole pipeline again, as llc cannot always go on from its own MIR."""

    def __init__(
        self, runner: Runner, program: Program, outcome: Outcome, place: Place, settings: Settings
    ) -> None:
        self._runner, self._program, self._outcome = runner, program, outcome
        self._place, self._settings = place, settings

    def parts(self, names: Sequence[str], with_rules: bool) -> Iterator[Part]:
        """IR is compiled whole, unless llc fails on it or some function has no name in it."""
        runner, program = self._runner, self._program
        if not program.ir:
            mir = MirText(self._outcome.text if with_rules else program.text)
            start = ["-x=mir", f"-start-after={self._last_pass(names[0])}"]
            return in_parts(names, lambda some: self._llc([*start, "-"], {}, mir.only(some)))
        is_stock = isinstance(runner, StockPass)
        flags = disabling(runner, None) if is_stock and not with_rules else []
        where = self._place.environment(with_rules)
        failed = self._settings._replace(skip={each.function for each in self._outcome.failures})
        whole = self._llc([*flags, "--", str(program.ir)], {**failed.environment, **where})
        if not whole.status and len(_code(names, whole)) == len(names):
            return iter([Part(names, whole)])
        return in_parts(names, lambda some: self._llc([*flags, "-"], where, self._ir.only(some)[0]))

    @cached_property
    def _ir(self) -> IrText:
        path, triple = self._program.ir, triple_of(self._program.text)
        assert path
        return IrText(with_named_globals(printed_ir(self._runner.llvm, path, str(path), triple))[0])

    def _llc(
        self, flags: Sequence[str], environment: Mapping[str, str], stdin: str | None = None
    ) -> Finished:
        command = [*self._runner.llc, *self._program.flags, *GLOBAL_ISEL, "-o", "-", *flags]
        return logged(self._runner, command, self._settings, environment, stdin).llc

    def _last_pass(self, name: str) -> str:
        """Gives the pass that MIR is taken to have been through."""
        runner, program = self._runner, self._program
        if isinstance(runner, StockPass):
            return runner.pass_name
        [document] = (each.document for each in program.functions if each.name == name)
        pipeline = Pipeline.of(runner, program.flags, triple_of(program.text))
        return program.last_pass or pipeline.last_pass(point_of_function(document))
