"""Intrinsics are found by the names that MIR gives them."""

import pytest

from gicomb.mir.intrinsics import Intrinsics
from gicomb.mir.operands import Intrinsic
from gicomb.rules.load import open_rules

RULES = """\
include "gicomb/Prelude.td"
def int_foo : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>]>;
def int_foo_bar : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, llvm_i32_ty]>;
def int_fixed : Intrinsic<[llvm_i32_ty], []>;
def int_renamed : Intrinsic<[llvm_anyint_ty], []> { string LLVMName = "llvm.foo.odd_name"; }
foreach n = [8, 16] in def int_foo_i#n : Intrinsic<[llvm_i32_ty], []>;
"""


@pytest.mark.parametrize(
    ("name", "record", "uses"),
    [
        ("llvm.foo", "int_foo", 1),
        ("llvm.foo.v4i32", "int_foo", 1),
        ("llvm.foo.bar.nxv2i64.p0", "int_foo_bar", 2),
        ("llvm.foo.s_struct.pairs", "int_foo", 1),
        ("llvm.foo.i16", "int_foo_i16", 0),
        ("llvm.foo.odd_name.i8", "int_renamed", 0),
        ("llvm.fixed", "int_fixed", 0),
        ("llvm.fixed.i32", None, None),
        ("llvm.renamed", None, None),
        ("foo", None, None),
    ],
)
def test_resolve(name, record, uses, tmp_path):
    (tmp_path / "rules.td").write_text(RULES)
    found = Intrinsics(open_rules(tmp_path / "rules.td").target).resolve(Intrinsic(name))
    assert (found and found.name, found and len(found.uses)) == (record, uses)
