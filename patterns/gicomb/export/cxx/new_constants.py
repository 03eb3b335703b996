"""Writes the actions that build constants: scalars, splats, and vectors whose lanes differ."""

from collections.abc import Callable
from functools import partial

from gicomb.codegen.environment import string_literal
from gicomb.export.cxx import constants, flags, folds, numbers, operands, text, types
from gicomb.export.cxx.new_registers import NewRegisters, Result
from gicomb.export.cxx.scope import Scope
from gicomb.export.results import Unsayable
from gicomb.matcher import actions as a
from gicomb.matcher.values import (
    Operand,
    Pack,
    Temp,
    TempPack,
    Type,
)
from gicomb.rules.operands import FloatLiteral
from gicomb.target.llt import VECTORS

_LITERALS = {"0": "Zero", "1": "One", "-1": "AllOnes"}
_Way = Callable[[Scope, str], str]
"""Gives the call that builds a constant at a destination, and writes what must come before it."""
_Ways = list[tuple[str, _Way]]


class NewConstants(NewRegisters):
    def _constant(self, scope: Scope, action: a.BuildConstant) -> None:
        result, value, type = action.result, action.value, self._type(action.result)
        given = flags.of_new(scope, action.flags) if action.flags and not self.reuses else ""
        by_lane = action.by_lane and bool(scope.facts.shapes(type) & VECTORS)

        def lane(within: Scope) -> str:
            if isinstance(value, FloatLiteral):
                return f"APFloat({folds.float_format(within, type)}, {string_literal(value.text)})"
            place = numbers.Place(types.width_of(within, type), (type,))
            found = numbers.number(within, value, place)
            if action.is_float:
                bits = found._replace(least=0) if isinstance(found, numbers.Plain) else found
                whole = numbers.apint(within, bits, place.width)
                return f"APFloat({folds.float_format(within, type)}, {whole})"
            return numbers.apint(within, found, place.width) if by_lane else numbers.spelt(found)

        is_shared = action.flags is None
        if by_lane:
            values, (body, index) = scope.declare("SmallVector<APInt>", "Vals"), scope.loop()
            body.say(f"{values}.push_back({lane(body)});")
            varying = [each for each in action.lanes if constants.varies(scope, each)]
            count = constants.lane_count(scope, varying[0]) if varying else types.lanes(scope, type)
            scope.end_loop(body, index, count)
            self._by_lane(scope, result, values, is_shared, given)
        else:
            self._splat(scope, result, lane(scope), action.is_float, is_shared, given)
        self._built += not is_shared

    def _define_constant(
        self, scope: Scope, result: Result, title: str, is_shared: bool, given: str, ways: _Ways
    ) -> None:
        """Builds a constant in the first of some ways whose test holds.

        As in llvm-tblgen's matcher, a literal has a register of its own, even if that is a copy.
        """
        ways = [(test, way) for test, way in ways if test != "false"]
        is_one = ways[0][0] == "true"

        def flagged(built: str) -> str:
            return f"{built}.setMIFlags({given})" if given else built

        if isinstance(result, Operand) and not self.rewrite.apply_code:
            to = operands.register(scope, result)
        elif isinstance(result, Temp) and is_shared and not self.reuses:
            self._keep(scope, result, title, self._new_register(scope, result))
            to = (
                f"{self._lists[result]}.back()"
                if result in self._lists
                else self._register(scope, result)
            )
        elif is_one:
            built = flagged(ways[0][1](scope, self._destination(scope, result)))
            return self._define(scope, result, title, built)
        else:
            name, to = (
                scope.declare("MachineInstrBuilder", title, "", "MI"),
                self._destination(scope, result),
            )
            scope.branches(
                [(test, partial(_say, f"{name} = ", way, to, flagged)) for test, way in ways]
            )
            if (
                isinstance(result, Temp)
                and result not in self._lists
                and not self.rewrite.apply_code
            ):
                return scope.known.update(
                    {("built", result): name, ("made", result): f"{name}.getReg(0)"}
                )
            return self._define(scope, result, title, name)
        return scope.branches([(test, partial(_say, "", way, to, flagged)) for test, way in ways])

    def _splat_ways(
        self, scope: Scope, type: Type, method: str, value: str, is_shared: bool
    ) -> _Ways:
        builder = self.builder(is_shared or self.reuses)

        def of_lane(vector_method: str, within: Scope, to: str) -> str:
            lane = f"{self.builder(True)}.{method}({types.lane_type(within, type)}, {value})"
            return f"{builder}.{vector_method}({to}, {lane})"

        fixed = "buildSplatBuildVector" if scope.job.release >= 19 else "buildSplatVector"
        return [
            (types.is_scalable(scope, type), partial(of_lane, "buildSplatVector")),
            ("false" if builder == "B" else types.is_vector(scope, type), partial(of_lane, fixed)),
            ("true", lambda _, to: f"{builder}.{method}({to}, {value})"),
        ]

    def _splat(
        self, scope: Scope, result: Result, value: str, is_float: bool, is_shared: bool, given: str
    ) -> None:
        type, method = self._type(result), "buildFConstant" if is_float else "buildConstant"
        title = _LITERALS.get(value, "Cst")
        if len(value) > 30 or (len(value) > 12 and types.is_scalable(scope, type) != "false"):
            value = scope.declare("APFloat" if is_float else "auto", "Val", value)
        ways = self._splat_ways(scope, type, method, value, is_shared)
        self._define_constant(scope, result, title, is_shared, given, ways)

    def _by_lane(
        self, scope: Scope, result: Result, values: str, is_shared: bool, given: str
    ) -> None:
        """Builds a scalar, or a vector whose lanes may differ."""
        type = self._type(result)

        def joined(within: Scope, to: str) -> str:
            if self.reuses:
                return f"{self.builder(True)}.buildBuildVectorConstant({to}, {values})"
            parts, each = within.declare("SmallVector<Register>", "Elts"), within.inner()
            one = f"{self.builder(True)}.buildConstant({types.lane_type(within, type)}, Op)"
            each.say(f"{parts}.push_back({one}.getReg(0));")
            within.block(f"for (const APInt &Op : {values})", each)
            return f"{self.builder(False)}.buildBuildVector({to}, {parts})"

        ways = self._splat_ways(scope, type, "buildConstant", f"{values}[0]", is_shared)
        if is_shared or self.reuses:
            ways = [(f"!all_equal({values})", joined), *ways]
        else:
            ways[1] = ways[1][0], joined
        self._define_constant(scope, result, "Cst", is_shared, given, ways)

    def _folded(self, scope: Scope, build: a.Build) -> None:
        for position, result in enumerate(build.defs):
            if build.instruction.variadic_defs:
                self._folded_part(scope, build, position)
                continue
            assert isinstance(result, Operand | Temp)
            value, is_list = folds.result(scope, build, position)
            if is_list:
                self._by_lane(scope, result, value, False, "")
            else:
                self._splat(scope, result, value, folds.is_float(build), False, "")

    def _folded_part(self, scope: Scope, build: a.Build, position: int) -> None:
        """Builds one result of an unmerge, or each of a pack, from the bits of the whole."""
        result = build.defs[position]
        if isinstance(result, TempPack):
            raise Unsayable("a GIFold that gives a pack of new registers has no C++")
        if not isinstance(result, Pack):
            return self._part(scope, build, result, str(position))
        body, index = scope.loop((result,))
        self._part(body, build, result.first, operands.offset(index, position))
        return scope.end_loop(body, index, operands.length(scope, result))

    def _part(self, scope: Scope, build: a.Build, result: Result, number: str) -> None:
        whole, type = folds.result(scope, build, 0)[0], self._type(result)
        bits, count = types.bits(scope, types.width_of(scope, type)), types.lanes(scope, type)

        def lane(at: str) -> str:
            return f"{whole}.extractBits({bits}, {_times(at, bits)})"

        if count == "1":
            return self._splat(scope, result, lane(number), False, False, "")
        values, (body, index) = scope.declare("SmallVector<APInt>", "Vals"), scope.loop()
        at = index if number == "0" else f"{_times(number, count)} + {index}"
        body.say(f"{values}.push_back({lane(at)});")
        scope.end_loop(body, index, count)
        return self._by_lane(scope, result, values, False, "")


def _times(number: str, factor: str) -> str:
    return {"0": "0", "1": factor}.get(number, f"{text.operand(number)} * {factor}")


def _say(start: str, way: _Way, to: str, flagged: Callable[[str], str], scope: Scope) -> None:
    scope.say(f"{start}{flagged(way(scope, to))};")
