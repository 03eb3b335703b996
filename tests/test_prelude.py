"""The prelude states the same facts as LLVM's own .td files."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest

import gicomb
from gicomb.host.toolchain import RELEASES
from tests.support.installs import NEWEST

INCLUDE_DIR = Path(gicomb.__file__).parent / "include"
PRELUDE = 'include "gicomb/Prelude.td"\n'
LLVM_FILES = 'include "llvm/Target/Target.td"\ninclude "llvm/Target/GlobalISel/Combine.td"\n'

# LLVM marked these results as pointers only later; they always were.
POINTER_SINCE = {"G_FRAME_INDEX": 20, "G_GLOBAL_VALUE": 22}
ADDED_IN = {"NoUWrap": 19, "NoSWrap": 19, "IsExact": 19, "NonNeg": 19, "InBounds": 22}


@cache
def records(tblgen, include_dir, text):
    run = subprocess.run(
        [tblgen, "-dump-json", "-I", include_dir], input=text, text=True, capture_output=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    return json.loads(run.stdout)


def ours(llvm):
    """The prelude is included twice, which its guard must allow."""
    return records(llvm.tblgen, INCLUDE_DIR, PRELUDE * 2)


def theirs(llvm):
    return records(llvm.tblgen, llvm.include_dir, LLVM_FILES)


def members(found, class_name):
    return set(found["!instanceof"][class_name])


def plain(value):
    """A value without the names of dag arguments, which the prelude chooses for itself."""
    match value:
        case {"kind": "dag", "args": args}:
            return [plain(argument) for argument, _ in args]
        case {"kind": "def", "def": name}:
            return name
    return value


def facts(record, fields):
    return {field: plain(record.get(field)) for field in fields if not field.startswith("!")}


def test_opcodes_have_llvms_operands_and_properties(each_llvm):
    prelude, llvm = ours(each_llvm), theirs(each_llvm)
    for name in members(prelude, "Instruction"):
        stated, expected = facts(prelude[name], prelude[name]), facts(llvm[name], prelude[name])
        if each_llvm.major < POINTER_SINCE.get(name, 0):
            stated["OutOperandList"] = ["type0"]
        assert stated == expected, name


def test_it_has_every_opcode_that_the_releases_share(llvm_release):
    oldest, newest = llvm_release(min(RELEASES)), llvm_release(NEWEST)
    shared = [members(theirs(llvm), "GenericInstruction") for llvm in (oldest, newest)]
    assert members(ours(newest), "GenericInstruction") == set.intersection(*shared)


def test_flags_have_llvms_names(each_llvm):
    prelude, llvm = ours(each_llvm), theirs(each_llvm)
    flags = {f for f in members(prelude, "MIFlagEnum") if ADDED_IN.get(f, 0) <= each_llvm.major}
    assert flags == members(llvm, "MIFlagEnum")
    assert all(prelude[flag]["EnumName"] == llvm[flag]["EnumName"] for flag in flags)


def test_value_types_agree(llvm):
    prelude, expected = ours(llvm), theirs(llvm)
    shared = members(prelude, "ValueType") & members(expected, "ValueType")
    assert {"i1", "i128", "f80", "v4i32", "v2048i1", "nxv8bf16", "iAny"} <= shared
    for name in shared:
        assert facts(prelude[name], prelude[name]) == facts(expected[name], prelude[name]), name


@pytest.mark.parametrize("class_name", ["Operand", "GIDefMatchData", "LLVMType", "GIBuiltinInst"])
def test_other_records_agree(llvm, class_name):
    prelude, expected = ours(llvm), theirs(llvm)
    assert members(prelude, class_name) <= members(expected, class_name)
    for name in members(prelude, class_name):
        fields = prelude[name].keys() - {"AddrSpace"}
        assert facts(prelude[name], fields) == facts(expected[name], fields), name


def test_rule_classes_take_llvms_arguments_and_defaults(llvm):
    uses = """
        def frag : GICombinePatFrag<(outs root:$d), (ins gi_imm:$k), [(pattern (COPY $d, $k))]>;
        def two : GICombineRule<(defs root:$d), (match (frag $d, 1)), (apply (GIEraseRoot))>;
        def one : GICombineRule<(defs root:$d), (combine (wip_match_opcode G_ADD):$d)>;
        def group : GICombineGroup<[one]>;
        def C : GICombiner<"Impl", [two, group]>;
        def same : GITypeOf<"$x">;
        def rest : GIVariadic<>;
        def pointer : PtrValueType<i32, 5>;
        def fast : Predicate<"isFast()">;
        def immediate : ImmArg<ArgIndex<2>>;
        def first : LLVMMatchType<0>;
        def int_f : Intrinsic<[llvm_anyint_ty], [first, llvm_i1_ty], [IntrNoMem]>;
    """
    prelude = records(llvm.tblgen, INCLUDE_DIR, PRELUDE + uses)
    expected = records(llvm.tblgen, llvm.include_dir, LLVM_FILES + uses)
    for name in (line.split()[1] for line in uses.strip().splitlines()):
        stated = {field: value for field, value in prelude[name].items() if field[0] != "!"}
        assert stated == {field: expected[name][field] for field in stated}, name
