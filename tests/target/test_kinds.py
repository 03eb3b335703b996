"""The model of types with kinds, held against LLVM 23's machine verifier."""

from random import Random

from gicomb.target.llt import FORMATS, LLT, Kind
from gicomb.target.opcodes import OPCODES
from tests.target.samples import objection, samples
from tests.target.verifier import Case, complaints

SPELLABLE = (Kind.F16, Kind.BF16, Kind.F32, Kind.F64, Kind.F128)
"""LLVM 23's MIR parser reads no other float types."""
COMPARE_TYPES = "BITCAST BUILD_VECTOR CONCAT_VECTORS UNMERGE_VALUES MERGE_VALUES SHUFFLE_VECTOR"
COMPARE_TYPES += " EXTRACT_SUBVECTOR INSERT_SUBVECTOR EXTRACT_VECTOR_ELT INSERT_VECTOR_ELT"
HAVE_ROLES = "ADD FADD FPEXT TRUNC SITOFP FCMP SHL SELECT"


def with_some_kind(type, random):
    if type.address_space is not None:
        return type
    floats = [kind for kind in SPELLABLE if FORMATS[kind].bits == type.bits]
    return type._replace(kind=random.choice([Kind.ANY, Kind.INTEGER, *floats]))


def test_rows_agree_with_the_machine_verifier(llvm_release):
    random, llc = Random(23), llvm_release(23).llc
    opcodes = [f"G_{name}" for name in f"{COMPARE_TYPES} {HAVE_ROLES}".split()]
    assert set(opcodes) <= set(OPCODES)
    cases = [
        case._replace(types={i: with_some_kind(type, random) for i, type in case.types.items()})
        for opcode in opcodes
        for case in samples(opcode, 23, random, 1)
        if not any(type.scalable for type in case.types.values())
        for _ in range(3)
    ]
    same_width = [LLT(16, kind=kind) for kind in (Kind.ANY, Kind.INTEGER, Kind.F16, Kind.BF16)]
    cases += [Case("G_BITCAST", {0: a, 1: b}, None, 0) for a in same_width for b in same_width]
    found = dict(zip(map(repr, cases), complaints(llc, cases), strict=True))
    assert [c for c in cases if bool(objection(c, 23)) != bool(found[repr(c)])] == []

    def plain(case):
        return case._replace(types={i: type.plain for i, type in case.types.items()})

    decided_by_kind = [c for c in cases if bool(objection(c, 23)) != bool(objection(plain(c), 23))]
    assert {bool(objection(case, 23)) for case in decided_by_kind} == {True, False}


def test_only_the_usual_format_accepts_a_plain_scalar():
    kinds = Kind.ANY, Kind.INTEGER, Kind.F16, Kind.BF16
    types = [LLT(16, kind=kind) for kind in kinds]
    accepted = {str(a): [str(b) for b in types if a.accepts(b)] for a in types}
    assert accepted == {
        "s16": ["s16", "i16", "f16", "bf16"],
        "i16": ["s16", "i16"],
        "f16": ["s16", "f16"],
        "bf16": ["bf16"],
    }
