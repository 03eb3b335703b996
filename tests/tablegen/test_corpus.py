"""LLVM's own tests of the language, and its own include files."""

import pytest

from gicomb.source.diagnostics import Diagnostics
from gicomb.tablegen.records import load
from tests.tablegen.agreement import differences
from tests.tablegen.loading import dump, reference_dump

GENERIC = 'include "llvm/Target/Target.td"\ninclude "llvm/Target/GlobalISel/Combine.td"\n'


@pytest.mark.parametrize("major", [21, 22])
def test_the_same_records_or_the_same_refusal(corpus, llvm_release, major):
    llvm, folder = llvm_release(major), corpus / "tablegen"
    paths, disagreeing = sorted(folder.glob("*.td")), {}
    for path in paths:
        include_dirs = [str(llvm.include_dir), str(folder)]
        ours, theirs = dump(path, include_dirs), reference_dump(llvm, path, include_dirs)
        if isinstance(ours, dict) and isinstance(theirs, dict):
            if found := list(differences(ours, theirs)):
                disagreeing[path.name] = found[0]
        elif isinstance(ours, dict) or isinstance(theirs, dict):
            disagreeing[path.name] = theirs if isinstance(ours, dict) else str(ours)
    assert len(paths) > 100
    removed = ["getsetop.td"] * (major > 21)  # It uses `!setop`, which older releases need.
    assert list(disagreeing) == removed, disagreeing


def test_all_generic_rules_are_read_and_little_else(each_llvm, tmp_path):
    path = tmp_path / "main.td"
    path.write_text(GENERIC)
    diagnostics = Diagnostics()
    records = load(str(path), include_dirs=[str(each_llvm.include_dir)], diagnostics=diagnostics)
    rules = records.derived_from("GICombineRule")
    assert len(rules) > 100
    for rule in rules:
        for field in rule.layout.fields:
            rule.get(field)
    assert records.lookup("G_UMNI") is None
    assert records.lookup("int_amdgcn_image_sample_2d").is_a("Intrinsic")
    assert list(diagnostics) == []
    assert len(records._world.finder.records) < 2000


@pytest.mark.parametrize("fixture", ["llvm", "reader_23"])
def test_every_named_record_of_llvms_own_files(fixture, request, uses_llvm, tmp_path):
    llvm = request.getfixturevalue(fixture)
    path = tmp_path / "main.td"
    path.write_text(GENERIC)
    options = [str(llvm.include_dir)], ["TEST_INTRINSICS_SUPPRESS_DEFS"]
    ours, theirs = dump(path, *options), reference_dump(llvm, path, *options)
    assert isinstance(ours, dict) and len(ours) > 2000, str(ours)
    assert [each for each in differences(ours, theirs) if each[0] != "anonymous"] == []
