"""The signatures of intrinsics are read alike from each release's way of declaring them."""

import re
import subprocess
from pathlib import Path

import pytest

import gicomb
from gicomb.host import Compiler
from gicomb.mir.intrinsics import llvm_name
from gicomb.rules.load import open_rules
from gicomb.target import llt
from gicomb.target.instructions import SlotKind

SHAPES = {
    llt.ANY_SHAPE: "anys",
    llt.SINGLES: "any",
    llt.NUMBERS: "numbers",
    llt.SCALAR: "number",
    llt.POINTERS: "pointers",
    llt.POINTER: "pointer",
}

# This mock has the classes and fields of LLVM 23 that a signature is read from.
MOCK = """
class ValueType;
def iAny : ValueType; def pAny : ValueType; def vAny : ValueType; def OtherVT : ValueType;
class LLVMType<ValueType vt> { ValueType VT = vt; list<int> Sig = []; }
class LLVMAnyType<ValueType vt, int limits> : LLVMType<vt> { let Sig = [15, 256, limits]; }
class LLVMDependentType<int index> : LLVMType<OtherVT> { int OverloadIndex = index; }
class LLVMPartiallyDependentType<int index> : LLVMDependentType<index>;
class LLVMMatchType<int index> : LLVMDependentType<index>;
class LLVMExtendedType<int index> : LLVMDependentType<index>;
class Intrinsic<list<LLVMType> results, list<LLVMType> parameters> {
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<int> IntrProperties = [];
}
def int_f : Intrinsic<[LLVMMatchType<2>, LLVMAnyType<iAny, 0x01>],
  [LLVMExtendedType<0>, LLVMPartiallyDependentType<0>, LLVMAnyType<iAny, 0x22>,
   LLVMAnyType<pAny, 0x23>, LLVMAnyType<pAny, 0x13>, LLVMAnyType<vAny, 0x10>, LLVMMatchType<5>]>;
"""


def word(slot):
    if slot.kind is not SlotKind.REGISTER:
        return "immediate" if slot.kind is SlotKind.IMMEDIATE else "other"
    if slot.type:
        return str(slot.type).replace(" ", "")
    return f"{slot.type_index}:" * (slot.type_index is not None) + SHAPES[slot.shapes]


def signature(book, record):
    found = book.target.instruction(book.records.lookup(record) if type(record) is str else record)
    return " ".join([found.opcode, str(len(found.defs)), *map(word, found.defs + found.uses)])


def book_of(text, folder, **options):
    (folder / "intrinsics.td").write_text(text)
    return open_rules(folder / "intrinsics.td", **options)


def test_each_kind_of_type_in_a_mock_of_llvm_23(tmp_path):
    assert signature(book_of(MOCK, tmp_path), "int_f") == (
        "G_INTRINSIC_W_SIDE_EFFECTS 2 2:anys 0:numbers"
        " anys 1:anys 2:number 3:pointer 4:pointers 5:anys 5:anys"
    )


def test_every_release_gives_the_same_signatures(each_llvm, tmp_path):
    text = """include "llvm/IR/Intrinsics.td"
    def int_f : Intrinsic<[llvm_anyvector_ty],
      [LLVMVectorOfAnyPointersToElt<0>, llvm_anyint_ty, LLVMMatchType<2>, llvm_anyptr_ty,
       LLVMExtendedType<2>, LLVMTruncatedType<2>, LLVMScalarOrSameVectorWidth<0, llvm_i1_ty>,
       LLVMVectorElementType<0>, LLVMSubdivide2VectorType<0>, LLVMSubdivide4VectorType<0>,
       LLVMVectorOfBitcastsToInt<0>, llvm_v4i32_ty, llvm_i32_ty],
      [IntrNoMem, ImmArg<ArgIndex<12>>]>;"""
    assert signature(book_of(text, tmp_path, llvm=each_llvm.prefix), "int_f") == (
        "G_INTRINSIC 1 0:anys 1:anys 2:numbers 2:anys 3:pointer"
        " anys anys anys anys anys anys anys <4xs32> immediate"
    )


@pytest.mark.parametrize("release", [22, 23])
def test_a_rule_on_an_overloaded_intrinsic_compiles(llvm_release, release):
    path = Path(__file__).parents[1] / "cases/llvm23/intrinsic.td"
    compilation = gicomb.compile(path, llvm=llvm_release(release).prefix)
    assert "Intrinsic::amdgcn_fract" in compilation.matchers[0].text


def test_every_intrinsic_of_llvm_23_is_as_its_libraries_have_it(llvm_release, tmp_path):
    llvm, program = llvm_release(23), tmp_path / "signatures"
    ask = [llvm.tool("llvm-config"), "--ldflags", "--libs", "core", "--system-libs"]
    libraries = subprocess.check_output(ask, text=True).split()
    source = Path(__file__).with_name("signatures.cpp")
    built = Compiler.find(llvm).run([*llvm.cxx_flags(), source, "-o", program, *libraries])
    assert built.status == 0, built.stderr
    lines = subprocess.check_output([program], text=True).splitlines()
    expected = dict(line.split(" ", 1) for line in lines)

    text = 'include "llvm/IR/Intrinsics.td"'
    book = book_of(text, tmp_path, llvm=llvm.prefix, extended_llt=True)
    read = {llvm_name(r): signature(book, r) for r in book.records.derived_from("Intrinsic")}
    assert list(book.diagnostics) == []
    assert read.keys() == expected.keys()
    # LLVM's tables have no code for the type exnref, so they lose an operand of that type.
    names = [name for name in read if not re.match(r"llvm\.wasm\..*\.exn", name)]
    assert [(n, read[n], expected[n]) for n in names if read[n] != expected[n]] == []
