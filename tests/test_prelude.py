"""The prelude states the same facts as LLVM's own .td files."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest

import gicomb
from gicomb.rules.load import open_rules
from gicomb.tablegen.values import UNSET, Dag
from gicomb.target.opcodes import OPCODES
from gicomb.target.releases import RENAMED, name_in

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
        if not (there := name_in(each_llvm.major, name)):
            continue
        stated, expected = facts(prelude[name], prelude[name]), facts(llvm[there], prelude[name])
        if each_llvm.major < POINTER_SINCE.get(name, 0):
            stated["OutOperandList"] = ["type0"]
        if (name, each_llvm.major) != ("G_EXTRACT_SUBVECTOR", 19):  # It had one type index.
            assert stated == expected, name


def test_opcodes_are_those_of_llvm_23(llvm, llvm_release, tmp_path):
    """That release comes without llvm-tblgen, so gicomb reads its files."""
    (tmp_path / "llvm.td").write_text(LLVM_FILES)
    found = open_rules(tmp_path / "llvm.td", llvm=llvm_release(23).prefix).records

    def simple(value):
        return [arg.value.name for arg in value.args] if isinstance(value, Dag) else value

    for name in members(ours(llvm), "Instruction"):
        stated, record = facts(ours(llvm)[name], ours(llvm)[name]), found.lookup(name_in(23, name))
        stated.pop("variadicOpsType", None)
        # LLVM leaves the bits that it would infer as `?`.
        given = {field: simple(record.get(field)) for field in stated}
        assert stated == {field: 0 if v is UNSET else v for field, v in given.items()}, name


def test_it_has_every_opcode_of_the_table(llvm):
    prelude = ours(llvm)
    assert members(prelude, "Instruction") == {*OPCODES} - {new for _, new in RENAMED.values()}
    assert members(prelude, "_Renamed") == {*RENAMED}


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


@pytest.mark.parametrize(
    "definition", ["def G_SCMP : Mine;", 'foreach sign = ["S", "U"] in def G_#sign#CMP : Mine;']
)
def test_a_file_may_define_an_opcode_that_came_after_llvm_18(tmp_path, definition):
    """The prelude of release 0.1.0 had none of them, so that is what users' files do."""
    path = tmp_path / "rules.td"
    text = f"""{PRELUDE}class Mine : GenericInstruction {{
          let OutOperandList = (outs type0:$dst);
          let InOperandList = (ins type1:$mine, type1:$other);
        }}
        {definition}
        def same : GICombineRule<(defs root:$d),
          (match (G_SCMP $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;
        def C : GICombiner<"Impl", [same]>;"""
    path.write_text(text)
    assert "TargetOpcode::G_SCMP" in gicomb.compile(path).matchers[0].text
    assert "Mine" in json.loads(gicomb.dump(path, "records"))["G_SCMP"]["!superclasses"]
    assert [each for each in gicomb.check([path]).diagnostics if each.severity == "error"] == []

    path.write_text(text + "def G_SCMP : Mine;")
    with pytest.raises(gicomb.InputError, match="already defined"):
        gicomb.compile(path)
