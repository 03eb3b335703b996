"""Random edits of sound rules are refused with an error, or compile to C++ that builds."""

import random
import re
from pathlib import Path

from gicomb.codegen.generate import Generator
from gicomb.matcher.dump import dump_rules, dump_tree
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import build_trees
from gicomb.rules.load import open_rules
from gicomb.rules.rule import Combiner

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
DOCS = Path(__file__).parents[2] / "docs"

OPERANDS = [
    *("$out", "$x", "$a", "$c", "$n", "$parts", "$r", "$mi", "0", "-1", "300", "?", "i8:$x"),
    *("(i32 1)", "1:$x", "1:$n", "v2i32:$out", "GIConstant:$x", "GIConstant", "GIScalar:$t"),
    *('GITypeOf<"$x">:$a', '(GITypeOf<"$out"> 1)', '(GITypeOf<"$n"> (GINot $c))', "(GIAdd $c, 1)"),
    *("GIVariadic<>:$x", "GIVariadic<1, 2>:$parts", "GIVariadic<>:$out", '(f32 GIFloat<"1.0">)'),
    *('GIIntPred<"eq">', 'GIIntPred<"ne">:$x', 'GIFloat<"2">', "(GIWidthOf $x)", "(GISExt $n)"),
    *("(G_ABS $x)", "(G_CONSTANT 1)", "(G_CONSTANT $c)", "(G_FCONSTANT 1)", "(G_IMPLICIT_DEF)"),
    *("(COPY $a)", "(G_PHI $x, $a)", "(MIFlags $mi)", "(MIFlags NoSWrap)", "(GIVector 1)"),
    *("GIConstants:$c", "GIFloatConstant:$x", "GITrue", "GIIndex", "$mask", "$lanes", "$p", "i32"),
    *("(GIElement $mask, 0)", "(GIElement $lanes, $i)", "(GIInverse $p)", "(GILanesOf $a)"),
    *("(GIKnownOnes $x)", "(GIIf (GIEq $c, 0), 1, $c)", "(GIElementOf $x)", "(not GIScalar:$x)"),
    *("(GIFold (G_ABS $c))", "(GIResize<G_SEXT> $x)", "(GIAccess $out, 8, 0)", "GIScalable:$x"),
]
OPERATORS = [
    *("G_ADD", "G_ABS", "COPY", "G_CONSTANT", "G_FCONSTANT", "G_SEXT_INREG", "G_ICMP", "G_PHI"),
    *("G_BUILD_VECTOR", "G_UNMERGE_VALUES", "G_UADDO", "G_STORE", "G_LOAD", "G_INTRINSIC", "G_BR"),
    *("GIReplaceReg", "GIEraseRoot", "GIHasOneUse", "GIEq", "GIMaskIsZero", "GINeg", "GISExt"),
    *("i32", "wip_match_opcode", "TARGET_OP", "TARGET_LIST", "int_pair"),
    *("not", "GIAnyOf", "GIAllOf", "GIEach", "GIAny", "GISame", "GILet", "GIFold", "GIIsLegal"),
    *("GIOneOf<[G_ADD, G_SHL]>", "GIOneOf<[G_ZEXT, G_FREEZE]>", "GIResize<G_ZEXT>", "GIUnused"),
]
TARGET = """
let Namespace = "Toy" in {
  def TARGET_OP : Instruction {
    let OutOperandList = (outs type0:$d);
    let InOperandList = (ins type0:$a, unknown:$b);
    let isCommutable = 1;
  }
  def TARGET_LIST : Instruction {
    let OutOperandList = (outs type0:$d);
    let InOperandList = (ins variable_ops);
  }
}
def int_pair : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, llvm_i32_ty], [ImmArg<ArgIndex<1>>]>;
"""
HELPERS = """
namespace Toy { enum { TARGET_OP = 5000, TARGET_LIST }; }
namespace llvm::Intrinsic { constexpr ID pair = 50000; }
"""


def seeds():
    """Each rule of the manual that has no C++, with the PatFrags and sets of its block."""
    text = (DOCS / "extensions.md").read_text() + (DOCS / "rules.md").read_text()
    for block in re.findall(r"^```tablegen\n(.*?)^```", re.sub(r"//.*", "", text), re.M | re.S):
        defs = re.findall(
            r"def \w+ : GI(?:Combine(?:Rule|PatFrag)|OneOf|InStep)<.*?;\n", block, re.S
        )
        shared = "".join(d for d in defs if "GICombineRule" not in d)
        yield from (shared + d for d in defs if "GICombineRule" in d and "[{" not in d)


def mutate(rng, text):
    for _ in range(rng.choice([1, 1, 2, 3])):
        if rng.random() < 0.35:
            places, news = list(re.finditer(r"(?<=\()(?:G_\w+|GI[A-Z]\w+)(?= )", text)), OPERATORS
        else:
            operand = r"(?<=[ ])(?:\w+:)?\$\w+(?=[,)])|(?<=, )-?\d+(?=[,)])"
            places, news = list(re.finditer(operand, text)), OPERANDS
        if not places:
            continue
        place, new = rng.choice(places), rng.choice(news)
        new = f"{place[0]}, {new}" if news is OPERANDS and rng.random() < 0.15 else new
        text = text[: place.start()] + new + text[place.end() :]
    return text


def accepted(tmp_path, seed, count):
    """A combiner of those of `count` mutants that have no error."""
    rng, sound, texts = random.Random(seed), list(seeds()), []
    for number in range(count):
        text = mutate(rng, rng.choice(sound))
        names = "|".join(re.findall(r"def (\w+)", text))
        texts.append(re.sub(rf"\b({names})\b", rf"\1_{number}", text))
    path = tmp_path / "rules.td"
    path.write_text(HEADER + TARGET + "".join(texts))
    book = open_rules(path)
    rules = []
    for record in book.records.derived_from("GICombineRule"):
        errors = book.diagnostics.error_count
        rules.append(book.rule(record))
        assert rules[-1] or book.diagnostics.error_count > errors, record.extent.text
    assert all(found.span and found.span.file is book.records.root for found in book.diagnostics)
    return Combiner(record, "CImpl", "tryCombineAll", [rule for rule in rules if rule])


def generate(combiner):
    trees = build_trees(order_candidates(map(lower, combiner.rules)).values())
    return Generator().generate(combiner, trees, None)


def test_no_mutant_is_a_crash(tmp_path):
    combiner = accepted(tmp_path, 0, 4000)
    assert 200 < len(generate(combiner).rule_names) < 2000
    assert len([*dump_rules(combiner), *dump_tree(combiner, "llvm")]) > len(combiner.rules)


def test_what_is_accepted_builds(tmp_path, lab):
    built = lab.build(generate(accepted(tmp_path, 1, 1200)), HELPERS, flags=["-Wall", "-Wextra"])
    assert built.plugin.warnings == ""
