"""Writes the actions of a rewrite."""

from collections.abc import Sequence
from typing import assert_never

from gicomb.export.cxx import flags, memory, numbers, operands, text, types
from gicomb.export.cxx.new_constants import NewConstants
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import actions as a
from gicomb.matcher.values import (
    ROOT,
    Constant,
    Element,
    Operand,
    Pack,
    PredicateFrom,
    Temp,
    TempPack,
)
from gicomb.rules.operands import ComparePredicate
from gicomb.target.instructions import SlotKind
from gicomb.target.rows import Trait


class Builder(NewConstants):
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
            return text.integer(value)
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
            steps.append(f".setMemRefs({memory.accesses(scope, build.memory)})")
        if build.access:
            value = (*build.defs, *build.uses)[0]
            assert isinstance(value, Operand | Temp)
            steps.append(f".addMemOperand({memory.part(scope, build.access, self._type(value))})")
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
