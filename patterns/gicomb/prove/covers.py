"""Finds, for an assignment of types, another whose proof is also a proof of it."""

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.values import Operand, Temp, operands_in
from gicomb.prove.claim import Claim, Types, Variable
from gicomb.prove.kinds import read_as_floats
from gicomb.rules.builtins import Asks
from gicomb.smt.opcodes import LANEWISE
from gicomb.smt.widths import least, most
from gicomb.target.instructions import SlotKind
from gicomb.target.rows import Role


class Covers:
    """Maps an assignment of types to one that covers it, by four arguments.

    - If every instruction works lane by lane, a proof for one lane is a proof for any vector.
    - An operand that is only ever a shift amount may be widened: its zero extension means the same.
    - A pointer means what an integer of its width does, except to the flags of a select.
    - A kind means nothing, unless it gives a float another format than the usual one of its width.
    """

    def __init__(self, claim: Claim) -> None:
        self.is_lanewise = all(node.opcode in LANEWISE for node in claim.nodes)
        self.amounts = _amounts(claim)
        selects = [node for node in claim.nodes if node.opcode == "G_SELECT"]
        self.address_space = 0 if any(node.flags.set for node in selects) else None
        self.conditions = [each for node in selects for each in node.with_role(Role.BOOL)]
        self.sees_formats = bool(selects or read_as_floats(claim))

    def of(self, types: Types) -> Types:
        # A wide condition may be a bit mask only in a vector, so its lane must remain a vector.
        lanes = int(
            any(types[each].lanes and most(types[each].bits) > 1 for each in self.conditions)
        )
        cover = {
            variable: type if self.sees_formats and type.needs_kind else type.plain
            for variable, type in types.items()
        }
        for variable, type in types.items():
            if self.is_lanewise and type.lanes:
                cover[variable] = cover[variable]._replace(lanes=lanes)
            if type.address_space is not None:
                cover[variable] = cover[variable]._replace(address_space=self.address_space)
        for variable, literal in self.amounts.items():
            if not literal >> least((type := cover[variable]).bits):
                cover[variable] = type._replace(bits=max(128, most(type.bits)))
        return cover


def _amounts(claim: Claim) -> dict[Variable, int]:
    """Maps each variable that may be widened to its literal value, or to 0 if it has none."""
    registers = (v for v, kind in claim.kinds.items() if kind is SlotKind.REGISTER)
    amounts: dict[Variable, int] = dict.fromkeys((*registers, *claim.temps), 0)
    others: set[Variable] = set()
    read: list[Operand] = []
    for node in claim.nodes:
        row = node.row
        for index, use in enumerate(node.uses):
            if isinstance(use, Operand | Temp) and row.port(False, index).role is not Role.AMOUNT:
                others.add(use)
            elif isinstance(use, Immediate):
                read += operands_in(use.value)
        match node.opcode, node.defs, node.uses:
            case "G_CONSTANT", [Temp() as temp], [Immediate(int(literal))]:
                amounts[temp] = literal
            case _:
                others.update(node.defs)
    for check in claim.checks:
        match check:
            case c.ConstantIs(at, literal) if not amounts[claim.variables[at]] and literal:
                amounts[claim.variables[at]] = literal
            case c.ConstantIs(at, literal) if literal != amounts[claim.variables[at]]:
                read.append(at)
            case c.FloatIs(at):
                read.append(at)
            case c.Condition(_, registers_asked, constants) if check.row.asks is not Asks.USES:
                read += [*registers_asked, *(at for each in constants for at in operands_in(each))]
    others.update(claim.variables[at] for at in read)
    return {variable: literal for variable, literal in amounts.items() if variable not in others}
