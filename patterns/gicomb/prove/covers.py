"""Finds, for an assignment of types, another whose proof is also a proof of it."""

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate, Mask
from gicomb.matcher.values import Computed, LaneOf, Measure, Operand, Temp, TypeFrom
from gicomb.prove import flags
from gicomb.prove.assignments import type_classes
from gicomb.prove.claim import Claim, Types, Variable
from gicomb.prove.forms import all_in
from gicomb.prove.kinds import read_as_floats
from gicomb.prove.undefined import rereads
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import LANES_OF
from gicomb.smt.builtins import COUNTS_LANES
from gicomb.smt.opcodes import LANEWISE
from gicomb.smt.widths import identity, least, most
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.rows import Role

_MOVES = frozenset(
    (
        *("COPY", "G_IMPLICIT_DEF", "G_FREEZE", "G_BUILD_VECTOR", "G_CONCAT_VECTORS"),
        *("G_UNMERGE_VALUES", "G_SHUFFLE_VECTOR", "G_EXTRACT_VECTOR_ELT", "G_INSERT_VECTOR_ELT"),
    )
)
"""Where all their lanes have one width, these opcodes move them whole and never look at them."""
_MOVED_BITS = 8


class Covers:
    """Maps an assignment of types to one that covers it, by five arguments.

    - If every instruction works lane by lane, a proof for one lane is a proof for any vector.
    - An operand that is only ever a shift amount may be widened: its zero extension means the same.
    - Where lanes are only moved, each of their bits is moved alike, so one width stands for all.
    - A pointer means what an integer of its width does, except to the flags of a select.
    - A kind means nothing, unless it gives a float another format than the usual one of its width.

    None of them may change what a check or an expression reads of the types.
    """

    def __init__(self, claim: Claim) -> None:
        self.is_exact = any(_reads_whole_type(form) for form in claim.forms) or _has_twins(claim)
        """Whether each assignment is its own cover."""
        self.is_lanewise = (
            all(node.opcode in LANEWISE for node in claim.nodes) and not self.is_exact
        )
        self.lanes = _lanes_to_keep(claim)
        self.amounts, self.moved = _amounts(claim), _only_moved(claim)
        selects = [node for node in claim.nodes if node.opcode == "G_SELECT"]
        has_flags = any(node.flags.set or flags.tested(claim) for node in selects)
        sees_shapes = any(isinstance(form, c.ShapeIs) for form in claim.forms)
        self.address_space = 0 if has_flags or sees_shapes or _asks_for_floats(claim) else None
        self.conditions = [each for node in selects for each in node.with_role(Role.BOOL)]
        self.sees_formats = bool(selects or read_as_floats(claim) or _asks_for_floats(claim))

    def of(self, types: Types) -> Types:
        if len({identity(types[each].bits) for each in self.moved}) == 1:
            return types | {each: LLT(_MOVED_BITS, types[each].lanes) for each in self.moved}
        if self.is_exact:
            return types
        # A wide condition may be a bit mask only in a vector, so its lane must remain a vector.
        is_wide = any(types[each].lanes and most(types[each].bits) > 1 for each in self.conditions)
        kept = max(self.lanes, int(is_wide))
        cover = {
            variable: type if self.sees_formats and type.needs_kind else type.plain
            for variable, type in types.items()
        }
        for variable, type in types.items():
            if self.is_lanewise and type.lanes:
                cover[variable] = cover[variable]._replace(lanes=min(type.lanes, kept))
            if type.address_space is not None:
                cover[variable] = cover[variable]._replace(address_space=self.address_space)
        for variable, literal in self.amounts.items():
            if not literal >> least((type := cover[variable]).bits):
                cover[variable] = type._replace(bits=max(128, most(type.bits)))
        return cover


def _reads_whole_type(form: object) -> bool:
    """Whether a form may tell apart two vectors' lengths, two address spaces or two kinds."""
    match form:
        case c.TypeIs() | c.SameType() | LaneOf():
            return True
        case c.Condition():
            return form.row.asks is Asks.TYPES and len(form.types) > 1
        case c.InLanes(_, checks):
            return bool(all_in(checks, c.InLanes))
        case c.TypeExists(type):
            return type.operator in COUNTS_LANES
        case Computed() | Measure():
            return form.row.reads in (Reads.NAMED_TYPE, Reads.LANE)
    return False


def _has_twins(claim: Claim) -> bool:
    """Whether two questions to the target are the same one at only some assignments."""
    classes = type_classes(claim)

    def named(condition: c.Condition) -> list[object]:
        return [
            (classes[claim.variables[type.operand]], type.how)
            if isinstance(type, TypeFrom)
            else type
            for type in condition.types
        ]

    return bool(claim.twin_types) or any(named(a) != named(b) for a, b in claim.twin_hooks)


def _asks_for_floats(claim: Claim) -> bool:
    """Whether an analysis may read bits as floats, or logic may ask if a register holds one."""
    return any(
        form.row.asks is Asks.VALUE
        if isinstance(form, c.Condition)
        else isinstance(form, c.FloatIs | c.IsFloatConstant) and form not in claim.checks
        for form in claim.forms
    )


def _lanes_to_keep(claim: Claim) -> int:
    """Counts the lanes that stand for any vector, or gives 0 if a scalar does.

    A failure needs one lane, and one more for each test of lanes that a single lane may decide.
    """
    tests = [form for form in claim.forms if isinstance(form, c.InLanes)]
    witnesses = sum(test.some or test not in claim.checks for test in tests)
    sees_vectors = any(
        form.row.reads is Reads.TARGET
        if isinstance(form, Computed)
        else isinstance(form, c.ShapeIs)
        for form in claim.forms
    )
    return witnesses + 1 if witnesses else int(sees_vectors)


def _only_moved(claim: Claim) -> set[Variable]:
    """Finds the values of a claim that only rearranges lanes, or none if it may do more.

    The old code must not choose which lane it moves, as it could then choose anew for each bit.
    """
    moving = [node for node in claim.nodes if node.opcode not in CONSTANT_OPCODES]
    if not all(node.opcode in _MOVES for node in moving) or all(
        n.opcode in LANEWISE for n in moving
    ):
        return set()
    moved = {each for node in moving for each in node.with_role(Role.ANY)}
    indices = {each for node in moving for each in node.with_role(Role.LANE)}
    constants = {each for node in claim.nodes if node not in moving for each in node.defs}

    def is_harmless(form: object) -> bool:
        return isinstance(form, c.OpcodeIs) or (isinstance(form, Measure) and form.row is LANES_OF)

    is_read = not moved.isdisjoint({*indices, *constants, *claim.inspected(is_harmless)})
    is_read |= bool(claim.computed) or any(node.memory for node in claim.nodes)
    return set() if is_read or rereads(claim) or _has_twins(claim) else moved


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
            elif isinstance(use, Immediate | Mask):
                read += all_in(use.value, Operand)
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
            case c.ConstantIs() | c.IsConstant() | c.AreConstants():
                pass
            case c.Condition() if check.row.asks in (Asks.USES, Asks.TARGET):
                pass
            case _ if not claim.narrows_types(check):
                read += all_in(check, Operand)
    others.update(claim.variables[at] for at in read if claim.covers(at))
    return {variable: literal for variable, literal in amounts.items() if variable not in others}
