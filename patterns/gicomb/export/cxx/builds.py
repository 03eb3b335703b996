"""Writes the actions of a rewrite.

The pass's builder `B` folds instructions and reuses equal ones. Only literals and the rules that
ask for it go through that. All else is built just as written, by a plain builder.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import assert_never

from gicomb.codegen.environment import string_literal
from gicomb.codegen.forms import opcodes_of
from gicomb.export.cxx import constants, flags, folds, guards, numbers, operands, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.export.results import Unsayable
from gicomb.matcher import actions as a
from gicomb.matcher.values import (
    ROOT,
    Constant,
    Element,
    Local,
    Operand,
    Pack,
    PredicateFrom,
    Temp,
    TempPack,
    Type,
    TypeFrom,
)
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import VECTORS
from gicomb.target.releases import FUSED_CODE
from gicomb.target.rows import Trait

_LITERALS = {"0": "Zero", "1": "One", "-1": "AllOnes"}
_Result = Operand | Temp
_Way = Callable[[Scope, str], str]
"""Gives the call that builds a constant at a destination, and writes what must come before it."""
_Ways = list[tuple[str, _Way]]


class Builder:
    def __init__(self, scope: Scope, rewrite: a.Rewrite) -> None:
        self.body, self.rewrite = scope, rewrite
        self.is_phi = any(each.opcode == "G_PHI" for each in scope.facts.opcodes[ROOT])
        self.reuses = rewrite.reuses and not rewrite.apply_code and not self.is_phi
        made = (each for each in rewrite.single_actions if isinstance(each, a.NewRegister))
        self.types = {each.temp: each.type for each in made}
        self.start = scope.inner()
        """The statements that set up the builders, which come before all others."""
        self.uses_pass_builder = False
        self._plain = ""
        self._lists: dict[Temp, str] = {}
        self._built = 0

    def write(self) -> Scope:
        """Builds all, and only then replaces, so that no register has two defs while it is read."""
        for replacing in (False, True):
            self._actions(self.body, self.rewrite.actions, replacing)
        self.start.extend(self.body)
        return self.start

    def _actions(self, scope: Scope, actions: Sequence[a.Action], replacing: bool) -> None:
        for action in actions:
            match action:
                case a.ForEach():
                    self._for_each(scope, action, replacing)
                case a.Replace(old, new):
                    if replacing:
                        source = self._register(scope, new, is_fresh=True)
                        old_register = self._register(scope, old, is_fresh=True)
                        scope.say(f"Helper.replaceRegWith(MRI, {old_register}, {source});")
                case a.NewRegister():
                    pass  # The instruction that defines it makes it.
                case a.BuildConstant():
                    if not replacing:
                        self._constant(scope, action)
                case a.Build():
                    if not replacing:
                        (self._folded if action.folded else self._build)(scope, action)
                case _:
                    assert_never(action)

    def _for_each(self, scope: Scope, loop: a.ForEach, replacing: bool) -> None:
        if not replacing:
            for each in loop.actions:
                if isinstance(each, a.NewRegister):
                    self._lists[each.temp] = scope.declare("SmallVector<Register>", "NewRegs")
        elif not any(isinstance(each, a.Replace) for each in loop.actions):
            return
        if not replacing and all(isinstance(each, a.Replace) for each in loop.actions):
            return
        body, index = scope.loop(loop.packs)
        body.known.update({("made", t): f"{name}[{index}]" for t, name in self._lists.items()})
        self._actions(body, loop.actions, replacing)
        scope.end_loop(body, index, operands.length(scope, loop.packs[0]))

    def builder(self, is_shared: bool) -> str:
        """Gives the name of the pass's builder or of the plain one, and puts that at the root."""
        start = self.start
        if self.uses_pass_builder if is_shared else self._plain:
            return "B" if is_shared else self._plain
        root = operands.instruction(start, ROOT)
        if is_shared:
            name, self.uses_pass_builder = "B", True
            # From LLVM 19 on, the matcher puts it there. Only the user's C++ could move it again.
            if start.job.release < FUSED_CODE or start.job.users_words:
                start.say(f"B.setInstrAndDebugLoc(*{root});")
            if self._may_find_root():
                start.job.headers.add("llvm/CodeGen/GlobalISel/CSEInfo.h")
                forget = start.inner()
                forget.say(f"B.getCSEInfo()->erasingInstr(*{root});")
                start.block("if (B.getCSEInfo())", forget)
        else:
            name = self._plain = start.identifier("MIB")
            start.say(f"MachineIRBuilder {name}(*{root});")
        if self.is_phi:
            start.say(f"{name}.setInsertPt({name}.getMBB(), {name}.getMBB().getFirstNonPHI());")
        return name

    def _may_find_root(self) -> bool:
        """Whether the pass's builder could give the root, which is about to go, as a new value."""
        built = {"G_CONSTANT", "G_FCONSTANT", "G_BUILD_VECTOR"}
        for action in self.rewrite.single_actions if self.reuses else ():
            if isinstance(action, a.Build) and not (action.folded or self._is_unlike_root(action)):
                built.update(
                    each.opcode for each in opcodes_of(action.choice or action.instruction)
                )
        return any(each.opcode in built for each in self.body.facts.opcodes[ROOT])

    def _is_unlike_root(self, build: a.Build) -> bool:
        """Whether a source is one from which the root's source in that place is computed."""
        opcodes = self.body.facts.opcodes
        if any(each.opcode == "G_PHI" for known in opcodes.values() for each in known):
            return False
        for at, use in enumerate(build.uses, len(build.defs)):
            if isinstance(use, Operand) and use.instruction[:1] == (at,):
                known = opcodes.get(use.instruction, ())
                if known and all(
                    not o.variadic_defs and use.position >= len(o.defs) for o in known
                ):
                    return True
        return False

    def _type(self, result: _Result) -> Type:
        return self.types[result] if isinstance(result, Temp) else TypeFrom(result)

    def _destination(self, scope: Scope, result: _Result) -> str:
        if isinstance(result, Temp):
            return types.llt(scope, self.types[result])
        return operands.register(scope, result)

    def _new_register(self, scope: Scope, temp: Temp) -> str:
        return f"MRI.createGenericVirtualRegister({types.llt(scope, self.types[temp])})"

    def _register(self, scope: Scope, use: Operand | Element | Temp, is_fresh: bool = False) -> str:
        """A fresh read of a root's result sees the register that has replaced it."""
        if isinstance(use, Temp):
            return scope.find(("made", use)) or ""
        if isinstance(use, Element):
            return f"{guards.element(scope, use)}.getReg()"
        if is_fresh and use.instruction == ROOT and len(self.rewrite.single_actions) > 1:
            return f"{operands.operand(scope, use)}.getReg()"
        return operands.register(scope, use)

    def _keep(self, scope: Scope, result: _Result, title: str, register: str) -> None:
        if isinstance(result, Temp) and result in self._lists:
            scope.say(f"{self._lists[result]}.push_back({register});")
        else:
            scope.known["made", result] = scope.declare("Register", title, register, "Reg")

    def _define(self, scope: Scope, result: _Result, title: str, built: str) -> None:
        """Writes an expression that builds an instruction with one result."""
        if self.rewrite.apply_code:
            built = self._label(scope, built)
        if isinstance(result, Temp) and result in self._lists:
            self._keep(scope, result, title, text.fill("{:r}.getReg(0)", built))
        elif isinstance(result, Temp):
            name = built if self.rewrite.apply_code else scope.declare("auto", title, built)
            scope.known.update({("built", result): name, ("made", result): f"{name}.getReg(0)"})
        elif not self.rewrite.apply_code:
            scope.say(f"{built};")

    def _label(self, scope: Scope, built: str) -> str:
        """Keeps a new instruction where the user's C++ can name it."""
        name = scope.declare("[[maybe_unused]] MachineInstrBuilder", "NewMI", built)
        scope.known["made", Local("built", self._built)] = name
        return name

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
        self, scope: Scope, result: _Result, title: str, is_shared: bool, given: str, ways: _Ways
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
        self, scope: Scope, result: _Result, value: str, is_float: bool, is_shared: bool, given: str
    ) -> None:
        type, method = self._type(result), "buildFConstant" if is_float else "buildConstant"
        title = _LITERALS.get(value, "Cst")
        if len(value) > 30 or (len(value) > 12 and types.is_scalable(scope, type) != "false"):
            value = scope.declare("APFloat" if is_float else "auto", "Val", value)
        ways = self._splat_ways(scope, type, method, value, is_shared)
        self._define_constant(scope, result, title, is_shared, given, ways)

    def _by_lane(
        self, scope: Scope, result: _Result, values: str, is_shared: bool, given: str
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

    def _part(self, scope: Scope, build: a.Build, result: _Result, number: str) -> None:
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

    def _build(self, scope: Scope, build: a.Build) -> None:
        choice, given = build.choice or build.instruction, flags.of_build(scope, build)
        title = "New" if build.choice else operands.opcode_title(build.instruction)
        result = build.defs[0] if len(build.defs) == 1 else None
        if isinstance(result, Operand | Temp) and self._is_short(scope, build):
            sources = [self._source(scope, use) for use in build.uses]
            to, builder = self._destination(scope, result), self.builder(self._can_reuse(build))
            own = ""
            if Trait.HINT in build.instruction.row.traits and isinstance(result, Operand):
                own, to = to, self._hinted(scope, to, build)
            name = "" if build.choice else build.instruction.opcode
            methods = operands.BUILD_METHODS | ({} if given else operands.FLAGLESS_BUILD_METHODS)
            if method := methods.get(name):
                listed = (
                    [sources[0], to, *sources[1:]]
                    if name in ("G_ICMP", "G_FCMP")
                    else [to, *sources]
                )
            else:
                method = "buildInstr"
                listed = [
                    types.chosen_opcode(scope, choice),
                    f"{{{to}}}",
                    f"{{{', '.join(sources)}}}",
                ]
            listed += [given] if given else []
            self._define(scope, result, title, f"{builder}.{method}({', '.join(listed)})")
            if own:
                copy = scope.inner()
                copy.say(f"{builder}.buildCopy({own}, {to});")
                scope.block(f"if ({to} != {own})", copy)
        else:
            self._long(scope, build, given)
        self._built += 1

    def _hinted(self, scope: Scope, result: str, hint: a.Build) -> str:
        """A hint cannot change the bank or the class of its operand, so a copy after it does."""
        operand = hint.uses[0]
        assert isinstance(operand, Operand | Element | Temp)
        source = self._register(scope, operand)
        wanted = scope.declare("auto", "Bank", f"MRI.getRegClassOrRegBank({result})")
        differs = f"{wanted} && {wanted} != MRI.getRegClassOrRegBank({source})"
        fresh = text.chosen(differs, f"MRI.cloneVirtualRegister({source})", result)
        return scope.declare("Register", "Hinted", fresh)

    def _is_short(self, scope: Scope, build: a.Build) -> bool:
        """Whether each source can be a `SrcOp`, and there is nothing else to add."""
        if build.memory or build.access or not build.instruction.checked:
            return False
        if build.instruction.intrinsic or build.instruction.opcode == "G_PHI":
            return False
        kinds = (
            SlotKind.REGISTER,
            SlotKind.INT_PREDICATE,
            SlotKind.FLOAT_PREDICATE,
            SlotKind.IMMEDIATE,
        )
        for use in build.uses:
            if isinstance(use, Pack | TempPack | a.Mask) or (
                isinstance(use, a.Immediate) and use.type
            ):
                return False
            if isinstance(use, Operand) and scope.facts.kind(use) not in kinds:
                return False
        return True

    def _can_reuse(self, build: a.Build) -> bool:
        """The builder may fold a comparison or a conversion wrongly, or read a root's result."""
        instruction, release = build.instruction, self.body.job.release
        unsure = ("G_SITOFP", "G_UITOFP", *["G_ICMP"] * (release < 21))
        results = self.body.job.candidate.root.def_count(self.body.job.candidate.root.arity)
        if any(
            isinstance(u, Operand) and u.instruction == ROOT and 0 <= u.position < results
            for u in build.uses
        ):
            return False
        is_plain = instruction.opcode.startswith("G_") and Trait.HINT not in instruction.row.traits
        return (
            self.reuses and is_plain and not operands.may_give(build.choice or instruction, *unsure)
        )

    def _source(self, scope: Scope, use: a.Use) -> str:
        match use:
            case ComparePredicate() | PredicateFrom():
                return operands.predicate(scope, use)
            case a.Immediate(value):
                return f"int64_t({self._immediate(scope, value)})"
            case Operand() if scope.facts.kind(use) is SlotKind.IMMEDIATE:
                return f"{operands.operand(scope, use)}.getImm()"
            case Operand() if scope.facts.kind(use) is not SlotKind.REGISTER:
                return operands.predicate(scope, PredicateFrom(use, False))
        assert isinstance(use, Operand | Element | Temp)
        return scope.find(("built", use)) or self._register(scope, use)

    def _immediate(self, scope: Scope, value: Constant) -> str:
        if isinstance(value, int):
            return numbers.literal(value).text
        return numbers.count(scope, value, numbers.Place(types.WORD)).text

    def _long(self, scope: Scope, build: a.Build, given: str) -> None:
        """Builds an instruction one operand at a time."""
        steps: list[str | tuple[str, str]] = []
        for result in build.defs:
            if isinstance(result, Temp):
                self._keep(scope, result, "New", self._new_register(scope, result))
            if isinstance(result, Pack):
                steps.append(f".add({operands.operands(scope, result)})")
            elif isinstance(result, TempPack):
                steps.append((f"Register Op : {self._lists[result.temp]}", ".addDef(Op)"))
            else:
                steps.append(f".addDef({self._register(scope, result)})")
        if build.instruction.intrinsic:
            steps.append(f".addIntrinsicID(Intrinsic::{build.instruction.intrinsic})")
        steps += [self._added(scope, build, use) for use in build.uses]
        if build.memory:
            steps.append(f".setMemRefs({guards.accesses(scope, build.memory)})")
        if build.access:
            value = (*build.defs, *build.uses)[0]
            assert isinstance(value, Operand | Temp)
            steps.append(f".addMemOperand({guards.part(scope, build.access, self._type(value))})")
        steps += [f".setMIFlags({given})"] if given else []
        if self.is_phi and build.instruction.opcode == "G_PHI":
            builder = f"MachineIRBuilder(*{operands.instruction(scope, ROOT)})"
        else:
            builder = self.builder(False)
        built = (
            f"{builder}.buildInstr({types.chosen_opcode(scope, build.choice or build.instruction)})"
        )
        while steps and isinstance(step := steps[0], str):
            built += step
            del steps[0]
        if not steps and not self.rewrite.apply_code:
            return scope.say(f"{built};")
        name = (
            self._label(scope, built)
            if self.rewrite.apply_code
            else scope.declare("auto", "NewMI", built)
        )
        for each in steps:
            if isinstance(each, str):
                scope.say(f"{name}{each};")
            else:
                body = scope.inner()
                body.say(f"{name}{each[1]};")
                scope.block(f"for ({each[0]})", body)
        return None

    def _added(self, scope: Scope, build: a.Build, use: a.Use) -> str | tuple[str, str]:
        """Gives the call that adds a source, or the head of a loop and the call within it."""
        match use:
            case Pack(are_defs=True):
                return (
                    f"const MachineOperand &Op : {operands.operands(scope, use)}",
                    ".addUse(Op.getReg())",
                )
            case Pack():
                return f".add({operands.operands(scope, use)})"
            case TempPack(temp):
                return f"Register Op : {self._lists[temp]}", ".addUse(Op)"
            case ComparePredicate() | PredicateFrom():
                return f".addPredicate({operands.predicate(scope, use)})"
            case a.Immediate(value, None):
                return f".addImm({self._immediate(scope, value)})"
            case a.Immediate(value, type):
                assert type
                place = numbers.Place(types.width_of(scope, type), (type,))
                number = numbers.apint(scope, numbers.number(scope, value, place), place.width)
                return f".addCImm(ConstantInt::get(MF.getFunction().getContext(), {number}))"
            case a.Mask():
                return f".addShuffleMask(MF.allocateShuffleMask({self._mask(scope, build, use)}))"
            case Operand() if scope.facts.kind(use) is not SlotKind.REGISTER:
                return f".add({operands.operand(scope, use)})"
        return f".addUse({self._register(scope, use)})"

    def _mask(self, scope: Scope, build: a.Build, mask: a.Mask) -> str:
        result, source = build.defs[0], build.uses[0]
        assert isinstance(result, Operand | Temp) and isinstance(source, Operand | Temp)
        name = scope.declare("SmallVector<int>", "NewMask")
        body, index = scope.loop()
        entry = body.declare("uint64_t", "Idx", self._immediate(body, mask.value))
        limit = text.operand(types.lanes(body, self._type(source)))
        body.say(f"{name}.push_back({entry} < 2 * {limit} ? int({entry}) : -1);")
        scope.end_loop(body, index, types.lanes(scope, self._type(result)))
        return name


def _times(number: str, factor: str) -> str:
    return {"0": "0", "1": factor}.get(number, f"{text.operand(number)} * {factor}")


def _say(start: str, way: _Way, to: str, flagged: Callable[[str], str], scope: Scope) -> None:
    scope.say(f"{start}{flagged(way(scope, to))};")
