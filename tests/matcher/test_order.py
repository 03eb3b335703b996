"""The order of candidates, against the order of the rules in llvm-tblgen's table."""

import random
import re
import subprocess

import pytest

import gicomb
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.rules.load import open_rules, read_combiners
from tests.support.matchers import ALL_COMBINES, rule_file


def table_order(llvm, path, combiner="C", include_dirs=()):
    """Each leaf of the table as its rule's name, its PatFrag alternatives, and any wip opcode."""
    folders = [f"-I{folder}" for folder in (*include_dirs, llvm.include_dir)]
    command = [llvm.tblgen, "-gen-global-isel-combiner", f"-combiners={combiner}", *folders, path]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [
        "/".join([name, *re.findall(r"\[(\d+)\]", rest), *re.findall(r"'(\w+)'", rest)])
        for name, rest in re.findall(r"// Combiner Rule #\d+: (\w+)(.*)", table)
    ]


def assert_same_order(llvm, path, combiner="C", include_dirs=()):
    book = open_rules(path, include_dirs, llvm=llvm.prefix)
    rules = read_combiners(book, [combiner])[0].rules
    ours = [
        [
            "/".join([c.rule.name, *re.findall(r"\[(\d+)\]", c.title), *[opcode] * (not c.matched)])
            for c in candidates
        ]
        for opcode, candidates in order_candidates(map(lower, rules)).items()
    ]
    theirs = table_order(llvm, path, combiner, include_dirs)
    # The table has one run for each root opcode, in an order that does not matter.
    ours.sort(key=lambda run: min(map(theirs.index, run)))
    assert [leaf for run in ours for leaf in run] == theirs


def test_all_combines(each_llvm, tmp_path):
    path = tmp_path / "rules.td"
    path.write_text(rule_file(ALL_COMBINES))
    assert_same_order(each_llvm, path)


def random_rule(rng, number):
    """A rule that llvm-tblgen accepts, with all that bears on priority: nesting, literals, types,
    repeated names, flags, packs, C++ predicates, PatFrags, and types that the apply reads."""
    patterns, inputs = [], []

    def operand(depth):
        roll = rng.random()
        if roll < 0.15:
            return rng.choice(["0", "1", "(i32 2)"])
        if roll < 0.25 and inputs:
            return rng.choice(inputs)
        name = f"$v{len(inputs)}_{len(patterns)}_{rng.randrange(10**6)}"
        if roll < 0.5 and depth < 2:
            instruction(name, depth + 1)
        elif roll < 0.58:
            patterns.append(rng.choice([f"(G_CONSTANT {name}, 3)", f"(either {name})"]))
        else:
            inputs.append(name)
        return "i32:" * (rng.random() < 0.15) + name

    def instruction(result, depth):
        opcode = rng.choice(["G_ADD", "G_ADD", "G_MUL", "G_MERGE_VALUES"][: 4 - (depth == 0)])
        operands = [result, operand(depth), operand(depth)]
        if opcode == "G_MERGE_VALUES" and rng.random() < 0.5:
            operands.append(f"GIVariadic<1, {rng.choice([0, 3])}>:$pack{rng.randrange(10**6)}")
        if rng.random() < 0.25:
            flags = rng.choice(["NoSWrap", "(not NoUWrap)", "NoSWrap, (not NoUWrap)"])
            operands.append(f"(MIFlags {flags})")
        patterns.append(f"({opcode} {', '.join(operands)})")

    if rng.random() < 0.05:
        patterns.append("(wip_match_opcode G_ADD, G_MUL):$d")
        apply = "[{ go(); }]"
    else:
        instruction("$d", 0)
        x = rng.choice(inputs or ["5"])
        apply = rng.choice(
            [
                "[{ go(); }]",
                f"(G_SUB $d, {x}, {x})",
                f"(G_SUB $d, {x}, 7)",
                f"(G_XOR $t, {x}, {x}), (G_SUB $d, $t, {x})",
                f'(G_SHL $d, {x}, (GITypeOf<"{x if inputs else "$d"}"> 1))',
            ]
        )
    patterns += ["[{ return ok(); }]"] * rng.choice([0, 0, 0, 1, 2])
    return f"""let MaxPermutations = -1 in def r{number} : GICombineRule<
        (defs root:$d), (match {", ".join(patterns)}), (apply {apply})>;"""


EITHER = """def either : GICombinePatFrag<(outs root:$r), (ins),
    [(pattern (G_ABS $r, $x)), (pattern (G_ADD $r, $x, 1), [{ return ok(); }])]>;\n"""


@pytest.mark.parametrize("seed", range(4))
def test_random_rules(llvm, tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "rules.td"
    rules = [random_rule(rng, number) for number in range(rng.randrange(100, 300))]
    path.write_text(rule_file(EITHER + "\n".join(rules)))
    try:
        gicomb.compile(path, llvm=llvm.prefix)
    except gicomb.InputError as error:  # Chance makes some that could only build invalid MIR.
        refused = {d.rule for d in error.diagnostics if d.severity == "error"}
        assert len(refused) < len(rules) / 10
        kept = [rule for number, rule in enumerate(rules) if f"r{number}" not in refused]
        path.write_text(rule_file(EITHER + "\n".join(kept)))
    assert_same_order(llvm, path)


def test_listed_order(tmp_path):
    path = tmp_path / "rules.td"
    path.write_text(
        rule_file("""include "gicomb/Prelude.td"
        def general : GICombineRule<(defs root:$d), (match (G_ADD $d, $a, $b)), (apply "f();")>;
        def specific : GICombineRule<(defs root:$d), (match (G_ADD $d, $a, 0)), (apply "f();")>;
        def opcode : GICombineRule<(defs root:$d), (match (wip_match_opcode G_ADD):$d), (apply "")>;
        """)
    )

    def names(order):
        return re.findall(r"rule \d+: (\w+)", gicomb.dump(path, "order", order=order))

    assert names("llvm") == ["opcode", "specific", "general"]
    assert names("listed") == ["general", "specific", "opcode"]


def test_sets_rank_after_one_opcode_and_listed_rules_come_first(tmp_path):
    matches = {
        "plain": "$x, $y",
        "any_float": "$x, GIFloatConstant:$y",
        "one_float": '$x, GIFloat<"1.0">',
        "one_of_two": "(GIOneOf<[G_FABS, G_FNEG]> $x), $y",
        "one_opcode": "(G_FSQRT $x), $y",
        "listed_first": "$x, $y",
        "listed_second": "(G_FNEG $x), $y",
    }
    lines = ['include "gicomb/Prelude.td"', 'include "gicomb/Extensions.td"']
    lines += [
        f"def {name} : GICombineRule<(defs root:$d), (match (G_FMUL $d, {operands})), "
        f"(apply (G_IMPLICIT_DEF $d))>{', GIListed' * name.startswith('listed')};"
        for name, operands in matches.items()
    ]
    lines.append(f'def C : GICombiner<"CImpl", [{", ".join(matches)}]>;')
    (tmp_path / "rules.td").write_text("\n".join(lines))
    [combiner] = read_combiners(open_rules(tmp_path / "rules.td"), None)
    tried = order_candidates(map(lower, combiner.rules))["G_FMUL"]
    assert [each.rule.name for each in tried] == [
        *("listed_first", "listed_second", "one_opcode", "one_of_two"),
        *("one_float", "any_float", "plain"),
    ]
