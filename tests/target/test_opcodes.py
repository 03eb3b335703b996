"""The opcode table agrees with LLVM's records and machine verifier, and its readers miss no row."""

import re
import subprocess
from functools import cache
from random import Random

import pytest

from gicomb.fuzz import opcodes as fuzz
from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints
from gicomb.matcher.lower import lower
from gicomb.mir.builder import standalone
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_module
from gicomb.rules.load import open_rules
from gicomb.rules.unify import PROBES
from gicomb.simulate.sketch import sketch
from gicomb.simulate.witness import close
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.fields import is_set
from gicomb.target.flags import FLAG_WORDS
from gicomb.target.instructions import SlotKind
from gicomb.target.opcodes import OPCODES
from gicomb.target.releases import RENAMED, name_in
from gicomb.target.requirements import why_invalid
from gicomb.target.rows import Trait
from tests.support.matchers import PREAMBLE
from tests.target.samples import TYPES, objection, samples
from tests.target.verifier import complaints


@cache
def opcodes_of(llvm):
    listed = (llvm.include_dir / "llvm/Support/TargetOpcodes.def").read_text()
    return re.findall(r"HANDLE_TARGET_OPCODE\((G_\w+|COPY)\)", listed)


@pytest.fixture(scope="module")
def rules_of(tmp_path_factory):
    """Gives, for each opcode of a release, the candidate of a rule that matches all its forms."""

    @cache
    def read(llvm):
        rule = 'def on{0} : GICombineRule<(defs root:$r), (match (wip_match_opcode {0}):$r), (apply "f();")>;'  # noqa: E501
        path = tmp_path_factory.mktemp("opcodes") / "rules.td"
        path.write_text(PREAMBLE + "\n".join(map(rule.format, opcodes_of(llvm))))
        book = open_rules(path, llvm=llvm.prefix)
        return {n: lower(book.rule(book.records.lookup(f"on{n}")))[0] for n in opcodes_of(llvm)}

    return read


def test_every_opcode_of_a_release_has_a_row(each_llvm):
    assert set(opcodes_of(each_llvm)) - set(OPCODES) == set()


def test_a_release_has_the_opcodes_that_are_listed_for_it(each_llvm):
    assert {name_in(each_llvm.major, name) for name in OPCODES} - {None} == {*opcodes_of(each_llvm)}


def test_both_names_of_a_renamed_opcode_share_a_row():
    assert all(OPCODES[old] is OPCODES[new] for old, (_, new) in RENAMED.items())


def test_every_flag_of_a_release_has_its_word(each_llvm):
    header = (each_llvm.include_dir / "llvm/CodeGen/MachineInstr.h").read_text()
    listed = re.findall(r"(\w+) += 1 << \d", re.search(r"enum MIFlag .*?};", header, re.S)[0])
    assert {*listed} - {*FLAG_WORDS} == {"BundledPred", "BundledSucc"}


def test_whatever_names_an_opcode_names_a_row():
    assert {*SEMANTICS, *fuzz.GROWABLE} - set(OPCODES) == set()
    assert {flag for row in OPCODES.values() for flag in row.flags} <= set(FLAG_WORDS)


def test_rows_agree_with_the_records(each_llvm, rules_of):
    for name, candidate in rules_of(each_llvm).items():
        instruction, row = candidate.root, OPCODES[name]
        slots = instruction.defs + instruction.uses
        indices = [s.type_index if s.kind is SlotKind.REGISTER else None for s in slots]
        if (name, each_llvm.major) != ("G_EXTRACT_SUBVECTOR", 19):  # It had one type index.
            assert indices == [port.type_index for port in row.ports], name
        assert len(instruction.defs) == sum(port.is_result for port in row.ports), name
        assert bool(instruction.extra) == ("..." in row.signature), name
        is_jump = is_set(instruction.record, "isBranch") and name != "G_BRCOND"
        assert (Trait.JUMP in row.traits) == is_jump, name
        for trait, field in (Trait.LOAD, "mayLoad"), (Trait.STORE, "mayStore"):
            assert trait not in row.traits or is_set(instruction.record, field), name


def test_rows_agree_with_the_machine_verifier(each_llvm):
    """The cases include some that break only `beyond`, which the verifier must accept."""
    release = each_llvm.major
    cases = [
        case
        for opcode in opcodes_of(each_llvm)
        for case in samples(opcode, release, Random(f"{opcode} {release}"), 1 + (release >= 22))
        # The verifier of LLVM 18 aborts on many scalable vectors that later ones accept.
        if release > 18 or not any(type.scalable for type in case.types.values())
    ]
    found = [
        (case, objection(case, release), said)
        for case, said in zip(cases, complaints(each_llvm.llc, cases), strict=True)
    ]
    assert [each for each in found if bool(each[1]) != bool(each[2])] == []
    assert {case.opcode for case, _, said in found if not said} == set(opcodes_of(each_llvm))
    assert sum(bool(said) for *_, said in found) > 200


def test_the_type_checkers_probes_find_each_relation_that_a_type_has_with_itself():
    relations = {r.relation for row in OPCODES.values() for r in row.verifier if r.a != r.b}
    for relation in relations:
        for repeats in None, 1, 2, 3, 4:
            if any(relation.holds(type, type, repeats) for type in TYPES):
                probes = [*PROBES, PROBES[-1]._replace(lanes=repeats or 2)]
                assert any(relation.holds(t, t, repeats) for t in probes), relation.wording


def test_the_lints_find_meaningful_types_for_every_opcode(each_llvm, rules_of):
    for name, candidate in rules_of(each_llvm).items():
        graph = sketch(candidate)
        close(graph)
        node = graph.root
        types = {s.type_index: v.type.llt for s, v in zip(node.slots, node, strict=True)}
        repeats = candidate.root.repeats(len(node))
        # An open number of operands is closed at its fewest, and a merge of one part is only valid.
        column = OPCODES[name].required_by() if repeats == 1 else OPCODES[name].meaningful
        assert why_invalid(column, types, repeats) is None, name


def test_generated_inputs_are_valid_for_every_opcode(each_llvm, rules_of):
    candidates = rules_of(each_llvm)
    instructions = {name: candidate.root for name, candidate in candidates.items()}
    vocabulary = fuzz.Vocabulary(instructions, DataLayout(), each_llvm.major)
    made = [
        (
            name,
            generate(f"{name}_{seed}", candidate, vocabulary, Hints(), Random(f"{name}{seed}"), {}),
        )
        for name, candidate in candidates.items()
        for seed in range(2)
    ]
    assert {*fuzz.GROWABLE, *SEMANTICS} & {*candidates} <= {name for name, each in made if each}
    text = print_module(standalone([each.function for _, each in made if each], "aarch64"))
    command = [each_llvm.llc, "-mtriple=aarch64", "-run-pass=none", "-x=mir", "-o=-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
