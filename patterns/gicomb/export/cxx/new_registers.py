"""Sets up the builders of a rewrite, and names the registers that it makes.

The pass's builder `B` folds instructions and reuses equal ones. Only literals and the rules that
ask for it go through that. All else is built just as written, by a plain builder.
"""

from gicomb.codegen.forms import opcodes_of
from gicomb.export.cxx import guards, operands, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import actions as a
from gicomb.matcher.values import (
    ROOT,
    Element,
    Local,
    Operand,
    Temp,
    Type,
    TypeFrom,
)
from gicomb.target.releases import FUSED_CODE

Result = Operand | Temp


class NewRegisters:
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

    def _type(self, result: Result) -> Type:
        return self.types[result] if isinstance(result, Temp) else TypeFrom(result)

    def _destination(self, scope: Scope, result: Result) -> str:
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

    def _keep(self, scope: Scope, result: Result, title: str, register: str) -> None:
        if isinstance(result, Temp) and result in self._lists:
            scope.say(f"{self._lists[result]}.push_back({register});")
        else:
            scope.known["made", result] = scope.declare("Register", title, register, "Reg")

    def _define(self, scope: Scope, result: Result, title: str, built: str) -> None:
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
