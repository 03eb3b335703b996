"""Right rules, changed in one place each, get the verdict that trying every input gives."""

import ast
import random
import re
from collections import Counter

import pytest

import gicomb
from tests.prove import oracle

SEEDS = """
    SUB(OR(a, b), AND(a, b)) > XOR(a, b)
    ADD(XOR(a, -1), 1) > SUB(0, a)
    ADD(SUB(0, a), b) > SUB(b, a)
    MUL(a, -1) > SUB(0, a)
    MUL_NoUWrap(a, 2) > SHL_NoUWrap(a, 1)
    LSHR(SHL_NoUWrap(a, b), b) > a
    SHL(ASHR_IsExact(a, b), b) > a
    UDIV(MUL_NoUWrap(a, b), b) > a
    SDIV_IsExact(a, 4) > ASHR_IsExact(a, 2)
    SUB(a, MUL(UDIV(a, b), b)) > UREM(a, b)
    SUB(a, SREM(a, 3)) > MUL_NoSWrap(SDIV(a, 3), 3)
    ADD(a, SHL(a, 1)) > ADD(SHL(a, 1), a)
    XOR(a, AND(a, b)) > XOR(AND(b, a), a)
    OR(a, 0) > UMIN(a, a)
    OR_Disjoint(a, b) > ADD_NoUWrap_NoSWrap(a, b)
    SUB(UMAX(a, b), b) > USUBSAT(a, b)
    ADD(SMAX(a, b), SMIN(a, b)) > ADD(a, b)
    ADD(UMIN(a, XOR(b, -1)), b) > UADDSAT(a, b)
    SMAX(a, SUB(0, a)) > ABS(a)
    ROTL(a, SUB(0, b)) > ROTR(a, b)
    UMULH(a, 4) > LSHR(a, 2)
    CTLZ(BITREVERSE(a)) > CTTZ(a)
    ADD(CTPOP(a), CTPOP(XOR(a, -1))) > OR(4, 0)
    FREEZE(ADD_NoSWrap(a, 1)) > ADD(FREEZE(a), 1)
    AND(a, 0) > AND(FREEZE(a), 0)
"""
MUTANTS_OF_EACH = 12


def parse(text):
    def tree(node):
        if isinstance(node, ast.Call):
            opcode, *flags = node.func.id.split("_")
            return (opcode, tuple(flags), *map(tree, node.args))
        return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)

    return tree(ast.parse(text.strip(), mode="eval").body)


def changes(tree, names):
    """Each tree that differs in one opcode, operand, literal or flag, with which it is."""
    if not isinstance(tree, tuple):
        yield from (("operand", name) for name in names if name != tree)
        yield from (("literal", n) for n in (-8, -1, 0, 1, 2, 3, 4, 7) if n != tree)
        return
    opcode, flags, *operands = tree
    for other in oracle.BINARY if len(operands) == 2 else oracle.UNARY:
        kept = tuple(flag for flag in flags if flag in oracle.FLAGS.get(other, ()))
        yield "opcode", (other, kept, *operands)
    for flag in oracle.FLAGS.get(opcode, ()):
        yield "flag", (opcode, tuple(sorted({flag} ^ set(flags))), *operands)
    yield "operand", (opcode, flags, *reversed(operands))
    for index, operand in enumerate(operands):
        for kind, changed in changes(operand, names):
            yield kind, (opcode, flags, *operands[:index], changed, *operands[index + 1 :])


def names_in(tree):
    return set(re.findall(r"'([ab])'", repr(tree)))


def mutants(match, built, rng):
    names = sorted(names_in(match))
    by_kind = {}
    for kind, changed in changes(match, names):
        by_kind.setdefault(kind, []).append((changed, built))
    for kind, changed in changes(built, names):
        by_kind.setdefault(kind, []).append((match, changed))
    for _ in range(MUTANTS_OF_EACH):
        mutant = rng.choice(by_kind[rng.choice(sorted(by_kind))])
        if names_in(mutant[1]) <= names_in(mutant[0]) and not isinstance(mutant[1], int):
            yield mutant


def pattern(tree, result=None):
    if not isinstance(tree, tuple):
        return f"i4:${tree}" if isinstance(tree, str) else f"(i4 {tree})"
    opcode, flags, *operands = tree
    parts = [*filter(None, [result]), *map(pattern, operands)]
    parts += [f"(MIFlags {', '.join(flags)})"] if flags else []
    text = f"(G_{opcode} {', '.join(parts)})"
    return text if result else f"(i4 {text})"


def rule_text(name, match, built):
    apply = f"(GIReplaceReg $d, ${built})" if isinstance(built, str) else pattern(built, "$d")
    match = pattern(match, "i4:$d")
    return f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>;\n"


@pytest.mark.parametrize("inherit", [False, True])
@pytest.mark.solver_bound
def test_no_false_proof_and_no_false_refutation(inherit, tmp_path):
    rng = random.Random(inherit)
    seeds = [tuple(map(parse, line.split(">"))) for line in SEEDS.strip().splitlines()]
    rules = [*dict.fromkeys([*seeds, *(each for seed in seeds for each in mutants(*seed, rng))])]
    path = tmp_path / "mutants.td"
    path.write_text(
        'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
        + "".join(rule_text(f"r{index}", *rule) for index, rule in enumerate(rules))
    )
    names = [f"r{index}" for index in range(len(rules))]
    results = gicomb.verify_rules(path, names, inherit_flags=inherit, widths=[4], jobs=1)

    for rule, result in zip(rules, results, strict=True):
        expected = "proved" if oracle.is_right(*rule, inherit) else "refuted"
        assert result.verdict == expected, rule_text(result.rule, *rule)
        if found := result.counterexample:
            inputs = {n: {s.lanes[0] for s in found.operands if s.name == n} for n in "ab"}
            flagged = oracle.with_any_flags(rule[0])
            assert any(oracle.is_wrong_at(each, rule[1], inputs, inherit) for each in flagged)
    verdicts = Counter(result.verdict for result in results[len(seeds) :])
    print(verdicts)
    assert inherit or {result.verdict for result in results[: len(seeds)]} == {"proved"}
    assert verdicts["proved"] >= 20
    assert verdicts["refuted"] >= 100
