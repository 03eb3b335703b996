"""Each meaning covers the types and flags that its row of the opcode table gives it."""

from random import Random

import pytest

from gicomb.smt.machine import Machine, Unsupported, unknown
from gicomb.smt.opcodes import LANEWISE, SEMANTICS, execute, predicate
from gicomb.target.flags import REWRITE_FLAGS
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import NEWEST, bind, valid_types, why_invalid
from gicomb.target.rows import Role
from tests.target.samples import TYPES, objection, samples
from tests.target.verifier import Case, ports_of

SMALL = [type for type in TYPES if type.size <= 64 and not type.scalable]


class Consulted(dict):
    """Flags that are all clear, and that remember which of them were asked for."""

    def __bool__(self):
        return True

    def get(self, name, default=None):
        return self.setdefault(name, False)


def run(case, flags=None):
    results, operands = [], []
    for position, port in enumerate(ports_of(case)):
        if port.is_result:
            results.append(case.types[port.type_index])
        elif port.type_index is not None:
            operands.append(unknown(case.types[port.type_index], f"x{position}"))
        elif port.role in (Role.INT_PREDICATE, Role.FLOAT_PREDICATE):
            operands.append(predicate("ugt", port.role is Role.FLOAT_PREDICATE))
        else:
            operands.append((0,) * case.immediate if port.role is Role.OTHER else case.immediate)
    for type, value in zip(
        results, execute(Machine(), case.opcode, results, operands, flags).values, strict=True
    ):
        assert [lane.bits.size() for lane in value.lanes] == [type.bits] * (type.lanes or 1)


@pytest.mark.parametrize("opcode", SEMANTICS)
def test_a_meaning_covers_its_row(opcode):
    row, random, flags = OPCODES[opcode], Random(opcode), Consulted()
    blank = Case(opcode, row.roles, 2 if "..." in row.signature else None, 0)
    options = {index: random.sample(SMALL, len(SMALL)) for index in row.roles}
    listed = list(
        valid_types(bind(row.meaningful, {i: i for i in options}, blank.repeats), options)
    )
    for types in random.sample(listed, min(4, len(listed))):
        run(blank._replace(types=types, immediate=types[0].lanes or 1), flags)
        if opcode in LANEWISE:
            assert {type.lanes for type in types.values()} <= {0, types[0].lanes}
    assert listed
    assert set(flags) <= set(row.flags)
    # `nsz` cannot change a comparison or an absolute value. A select heeds flags only on floats.
    if opcode != "G_SELECT":
        assert set(row.flags) - set(flags) <= {*REWRITE_FLAGS, "FmNsz"}

    # At other types that the verifier accepts, a meaning is well formed or is `Unsupported`.
    for case in samples(opcode, NEWEST, random, 1):
        if not objection(case, NEWEST) and max(type.size for type in case.types.values()) <= 128:
            try:
                run(case)
            except Unsupported:
                is_scalable = any(type.scalable for type in case.types.values())
                assert is_scalable or why_invalid(row.meaningful, case.types, case.repeats)


def test_a_shuffle_chooses_again_only_for_the_lanes_that_it_takes():
    machine, type = Machine(), LLT(8, 16)
    [value] = execute(machine, "G_IMPLICIT_DEF", [type], []).values
    operands = [value, value, tuple(range(15, -1, -1))]
    assert len(execute(machine, "G_SHUFFLE_VECTOR", [type], operands).values[0].undefs) == 3 * 16
