"""Asks the legalizer about the instructions that a rule would build."""

from collections.abc import Sequence

from gicomb.export.cxx import memory, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Resized
from gicomb.matcher.values import Type
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES
from gicomb.target.llt import VECTORS


def require(scope: Scope, guards: Sequence[c.Legal]) -> None:
    """The legalizer is the subtarget's, since some passes give their helper none."""
    is_late, body = operands.has_property(scope, "Legalized"), scope.inner()
    for guard in guards:
        body.require(_is_legal(body, guard))
    match body.tests():
        case [*tests] if len(tests) < 3 and not any(" || " in text.outside(each) for each in tests):
            scope.require(text.any_of((f"!{is_late}", text.all_of(tests))))
        case _:
            scope.block(f"if ({is_late})", body)


def _query(scope: Scope, method: str, opcode: str, given: Sequence[str], accesses: str = "") -> str:
    fields = ", ".join(filter(None, (opcode, f"{{{', '.join(given)}}}", accesses)))
    return f"{tables.filled(scope, '{LI}')}->{method}({{{fields}}})"


def _is_legal(scope: Scope, guard: c.Legal) -> str:
    if guard.opcode in CONSTANT_OPCODES:
        return _is_constant_legal(scope, guard.opcode, guard.types[0])
    choice = guard.choice
    opcode = types.chosen_opcode(scope, choice) if choice else operands.generic(scope, guard.opcode)
    accesses = _described_accesses(scope, guard)
    given = [types.llt(scope, each) for each in guard.types]
    legal = _query(scope, "isLegal", opcode, given, accesses)
    if isinstance(guard.choice, Resized):
        return text.any_of((f"{text.operand(opcode)} == TargetOpcode::COPY", legal))
    return legal


def _described_accesses(scope: Scope, guard: c.Legal) -> str:
    """Gives the list of `MemDesc` for a query, or nothing if the instruction has no access."""
    if guard.access:
        return f"{{LegalityQuery::MemDesc(*{memory.part(scope, guard.access, guard.types[0])})}}"
    if not guard.memory:
        return ""
    name, body = scope.declare("SmallVector<LegalityQuery::MemDesc, 2>", "Mem"), scope.inner()
    body.say(f"{name}.emplace_back(*Access);")
    scope.block(f"for (MachineMemOperand *Access : {memory.accesses(scope, guard.memory)})", body)
    return name


def _is_constant_legal(scope: Scope, opcode: str, type: Type) -> str:
    """A target whose integer constants are custom can still select them all."""
    method = "isLegal" if opcode == CONSTANT_OPCODES[True] else "isLegalOrCustom"
    lane = _query(scope, method, operands.generic(scope, opcode), [types.lane_type(scope, type)])
    if not scope.facts.shapes(type) & VECTORS:
        return lane
    fixed, scalable = (f"TargetOpcode::{name}" for name in SPLAT_OPCODES)
    choice = text.chosen(types.is_scalable(scope, type), scalable, fixed)
    splat = scope.local(choice, "unsigned", "SplatOpc", lambda _: choice)
    whole = _query(scope, "isLegal", splat, [types.llt(scope, type), types.lane_type(scope, type)])
    return text.all_of((lane, text.any_of((text.negated(types.is_vector(scope, type)), whole))))
