"""Checks that each operand is the kind of thing that its place needs: a register, a pack, ..."""

from gicomb.rules.builtins import Reads, Takes
from gicomb.rules.operands import AnyConstant, Expression, InstructionOperand, TypeOf, shown
from gicomb.rules.patterns import BuiltinPattern, CodeGenInstructionPattern
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, Rule
from gicomb.rules.signatures import check_value
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.source.files import Span
from gicomb.target.flags import NO_CONVERGENT
from gicomb.target.instructions import REGISTER_KINDS, SlotKind
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_IMMEDIATES = (SlotKind.IMMEDIATE, SlotKind.INT_CONSTANT)
_INTEGERS = int | AnyConstant
_NEED_MEMORY_OPERAND = opcodes_with(Trait.LOAD, Trait.STORE)


class KindChecker:
    def __init__(self, rule: Rule, alternative: Alternative, reporter: Reporter) -> None:
        self.rule = rule
        self.alternative = alternative
        self.reporter = reporter
        self.kinds: dict[str, tuple[SlotKind, Span]] = {}
        """What each name holds, where that is known, and the operand that says so."""
        self.constants: set[str] = set()
        """The matched names whose integer values can be read."""

    def check(self) -> None:
        for pattern in self.alternative.instructions:
            self._check_matched(pattern)
        for name, written in self.alternative.annotations.items():
            if pack := self.alternative.pack(name):
                self._check_pack_is_matched_once(name, pack.span)
            for of in written:
                self._check_type(of)
        for built in (*self.alternative.conditions, *self.rule.builds):
            if isinstance(built, CodeGenInstructionPattern):
                self._check_built(built)
            elif isinstance(built, BuiltinPattern):
                self._check_builtin(built)

    def _check_matched(self, pattern: CodeGenInstructionPattern) -> None:
        last_def = len(pattern.defs) - 1 if pattern.instruction.variadic_defs else None
        for position, (operand, slot) in enumerate(pattern.with_slots):
            name = operand.name
            if operand.value is not None:  # The value may have come in as a PatFrag's argument.
                check_value(pattern.operator, operand, slot, False, self.reporter)
            if name is None:
                self._check_type(operand.type)
                continue
            if self.alternative.pack(name) and self._takes_pack(pattern, operand):
                last_use = position == len(pattern.operands) - 1 and not operand.is_def
                if not last_use and position != last_def:
                    message = f"a pack must be the last {'result' if operand.is_def else 'operand'}"
                    self.reporter.error("bad-variadic", message, operand.span)
            is_immediate = slot.kind in _IMMEDIATES or pattern.operator == "G_CONSTANT"
            if is_immediate or isinstance(operand.value, _INTEGERS):
                self.constants.add(name)
            if slot.kind is not SlotKind.ANY:
                kind, first = self.kinds.setdefault(name, (slot.kind, operand.span))
                if kind is not slot.kind and not self.alternative.impossible:
                    message = f"{shown(name)} cannot be both {kind.value} and {slot.kind.value}"
                    note = Note(f"it is {kind.value} here", first)
                    self.alternative.impossible = Diagnostic(
                        "never-fires", message, operand.span, (note,), severity="warning"
                    )

    def _check_pack_is_matched_once(self, name: str, span: Span) -> None:
        """A pack of results may also be the sources of an instruction that it leads to."""
        table = self.alternative.table
        uses = [operand for _, operand in table.occurrences.get(name, ()) if not operand.is_def]
        if name not in table:
            self.reporter.error("bad-variadic", f"the pack {shown(name)} is not matched", span)
        elif len(uses) > 1:
            note = Note("it is also matched here", uses[0].span)
            message = f"the pack {shown(name)} can be matched only once"
            self.reporter.error("bad-variadic", message, uses[1].span, note)

    def _takes_pack(self, pattern: CodeGenInstructionPattern, operand: InstructionOperand) -> bool:
        instruction = pattern.instruction
        if instruction.variadic_defs if operand.is_def else instruction.extra:
            return True
        what = "results" if operand.is_def else "operands"
        message = f"'{pattern.operator}' has a fixed number of {what}, so it cannot take a pack"
        self.reporter.error("bad-variadic", message, operand.span)
        return False

    def _check_built(self, pattern: CodeGenInstructionPattern) -> None:
        packed = False
        for operand, slot in pattern.with_slots:
            if operand.value is not None:
                self._check_inputs(operand)
            self._check_type(operand.type)
            if operand.name is None:
                continue
            if self.alternative.pack(operand.name):
                packed = self._takes_pack(pattern, operand)
            kind, first = self.kinds.setdefault(operand.name, (slot.kind, operand.span))
            if kind is not slot.kind and SlotKind.ANY not in (kind, slot.kind):
                message = f"this operand of '{pattern.operator}' holds {slot.kind.value}"
                message += f", but {shown(operand.name)} is {kind.value}"
                note = Note("it is bound here", first)
                self.reporter.error("operand-kind", message, operand.span, note)

        fewest = pattern.instruction.fewest
        if len(pattern.operands) < fewest and not packed:
            message = f"no valid '{pattern.operator}' has fewer than {fewest} operands"
            self.reporter.error("operand-count", message, pattern.span)
        flags = pattern.flags
        if flags and NO_CONVERGENT in flags.set and not pattern.instruction.convergent:
            message = f"'{pattern.operator}' is not convergent, so it cannot have {NO_CONVERGENT}"
            self.reporter.error("bad-flags", message, flags.span)
        if pattern.operator in _NEED_MEMORY_OPERAND:
            self._check_memory_operands(pattern)

    def _check_memory_operands(self, pattern: CodeGenInstructionPattern) -> None:
        """A new load or store gets those of all matched instructions, and must have just one."""
        matched = self.alternative.instructions
        accesses = [p for p in matched if p.operator in _NEED_MEMORY_OPERAND]
        if len(accesses) > 1:
            found = f"it would get {len(accesses)}"
        elif not any(p.instruction.accesses_memory or p.instruction.intrinsic for p in matched):
            found = "no matched instruction has one"
        else:
            return
        notes = (Note("it gets that of this instruction", p.operator_span) for p in accesses)
        message = f"'{pattern.operator}' needs one memory operand, but {found}"
        self.reporter.error("missing-memory-operand", message, pattern.operator_span, *notes)

    def _check_builtin(self, pattern: BuiltinPattern) -> None:
        for operand, (_, takes) in zip(pattern.operands, pattern.builtin.signature, strict=True):
            self._check_inputs(operand)
            if operand.name and takes is Takes.CONSTANT:
                self._need_constant(operand.name, operand.span)
            elif operand.name:
                self._need_register(operand.name, operand.span, pattern.operator)
            elif takes is not Takes.CONSTANT or not isinstance(operand.value, int | Expression):
                message = f"'{pattern.operator}' cannot take '{operand.value}' here"
                self.reporter.error("operand-kind", message, operand.span)

    def _check_type(self, written: object) -> None:
        if isinstance(written, TypeOf):
            self._need_register(written.operand, written.operand_span, "GITypeOf")

    def _check_inputs(self, operand: InstructionOperand) -> None:
        for arg, operator in operand.named_arguments():
            if arg.name and operator.reads is not Reads.NAMED_WIDTH:
                self._need_constant(arg.name, arg.span)
            elif arg.name:
                self._need_register(arg.name, arg.span, operator.name)

    def _need_constant(self, name: str, span: Span) -> None:
        if name not in self.constants:
            help = f"match it as GIConstant:{shown(name)}"
            message = f"{shown(name)} is not known to be a constant"
            self.reporter.error("operand-kind", message, span, help=help)

    def _need_register(self, name: str, span: Span, user: str) -> None:
        kind = self.kinds[name][0] if name in self.kinds else SlotKind.ANY
        if self.alternative.pack(name):
            what = "a pack"
        elif kind not in REGISTER_KINDS:
            what = kind.value
        else:
            return
        message = f"{user} takes one register, but {shown(name)} is {what}"
        self.reporter.error("operand-kind", message, span)
