"""The tests of LLVM's own combiner generator."""

import re

import pytest

import gicomb
from gicomb.rules.load import open_rules

SUPPORTED_ON_PURPOSE = {
    "builtinpat_immop": "GIReplaceReg takes a literal",
    "output_imm_must_be_typed": "the literal takes the type of the result",
    "untyped_new_reg_in_apply": "a COPY gives its result the type of its source",
}

ONLY_INVALID_MIR = {
    "match-table-miflags.td": {"MIFlagsTest"},  # Multiplies a value into a wider one.
    "match-table-variadics.td": {"VariadicTypeTestReuse"},  # G_MERGE_VALUES into a vector.
    "match-table.td": {"InOutInstTest1"},  # Truncates an immediate.
    "operand-types.td": {"TypeOfProp"},  # Extends a value to its own type.
    "pattern-parsing.td": {
        "InOutInstTest0",  # Truncates a value to a wider type.
        "VariadicsInTest",  # Copies a scalar into a vector.
        "TypeOfTest",  # Multiplies a value into a wider one.
        "MIFlagsTest",  # The same.
        "InstTest1",  # Has an unreachable pattern. llvm-tblgen only parses this file.
    },
    "type-inference.td": {"infer_complex_tempreg"},  # Negates a vector into a scalar.
    "redundant-combine-in-list.td": {"Foo", "Bar"},  # Each swaps an extension and a truncation.
}


def search_path(corpus):
    return [corpus / "combiner", corpus / "combiner/Inputs"]


@pytest.mark.parametrize(
    "name",
    ["pattern", "patfrag", "typeof", "variadic", "builtins/builtin-pattern"],
)
def test_what_llvm_rejects(llvm, corpus, name):
    path = corpus / f"combiner/{name}-errors.td"
    book = open_rules(path, search_path(corpus), llvm=llvm.prefix)
    # Each def that must fail comes after a line that expects an error.
    rejected = re.findall(
        r"error: (?:(?!\ndef \w+ ?: ?GICombine).)*\ndef (\w+)", path.read_text(), re.S
    )
    records = [r for r in map(book.records.lookup, rejected) if r.is_a("GICombineRule")]
    fragments = book.records.derived_from("GICombinePatFrag", [book.records.root])
    assert len(records) >= 8
    for record in records:
        if record.name in SUPPORTED_ON_PURPOSE:
            assert book.rule(record)
            continue
        assert book.rule(record) is None, record.name
        errors = [d.span for d in book.diagnostics if d.severity == "error"]
        # An error in a PatFrag is reported there, and not again in each rule that uses it.
        used = [f for f in fragments if f"({f.name}" in record.extent.text]
        assert any(map(record.extent.contains, errors)) or None in map(book.fragment, used)


def test_what_llvm_accepts(llvm, corpus):
    refused = {}
    for path in sorted((corpus / "combiner").rglob("*.td")):
        if "error" not in path.name and path.parent.name != "Inputs":
            try:
                compiled = gicomb.compile(path, include_dirs=search_path(corpus), llvm=llvm.prefix)
                assert compiled.matchers[0].rule_names
            except gicomb.InputError as error:
                refused[path.name] = {d.rule for d in error.diagnostics if d.severity == "error"}
    assert refused == ONLY_INVALID_MIR
