"""Asks an llc what its target's MIR may hold. This needs none of the optional packages."""

from gicomb.fuzz.banks import find_banks
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.target_kinds import has_kinds
from gicomb.host import Llc, Program
from gicomb.mir.builder import Builder, use
from gicomb.mir.function import Function, Instruction
from gicomb.mir.split import layout_of, triple_of
from gicomb.target.releases import name_in
from gicomb.target.target import Target
from gicomb.validate.environment import generic_instructions


def find_vocabulary(llc: Llc, sample: Program, target: Target) -> Vocabulary:
    """`sample` is any program that this llc has printed, which shows its triple and layout."""
    triple, release = triple_of(sample.text), llc.plugin.llvm.major
    layout = layout_of(sample.text)
    known = {n: each for n, each in generic_instructions(target).items() if name_in(release, n)}
    banks = tuple(find_banks(llc, triple))
    vocabulary = Vocabulary(known, layout, release, banks, has_kinds(llc, triple))
    for option in vocabulary, vocabulary._replace(lane_bits=32):
        if any(llc.read_valid([_extraction(option)], triple)):
            return option
    return vocabulary


def _extraction(vocabulary: Vocabulary) -> Function:
    """llc refuses this function unless its index has the type that the target has chosen."""
    writer = Builder(vocabulary.layout.pointer())
    operands = writer.input(vocabulary.integer(32, 2)), writer.input(vocabulary.lane_index)
    lane = writer.result(vocabulary.integer(32))
    writer.add(Instruction((lane,), "G_EXTRACT_VECTOR_ELT", tuple(map(use, operands))))
    return writer.finish("f", [lane])
