"""What the lints say of seeded random rules is what happens in llc."""

import random
import re
from contextlib import suppress
from itertools import combinations, product
from pathlib import Path

import pytest

import gicomb
from gicomb.lint.analyse import analyse
from gicomb.lint.checks.rewrite_cycle import find_cycles
from gicomb.lint.overtaking import common_input, known_to_matter, overlapping
from gicomb.lint.rule_set import rule_sets
from gicomb.project.finder import ContextFinder
from gicomb.simulate.budget import for_checks
from gicomb.simulate.example import as_mir
from gicomb.simulate.graph import Conflict
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import close
from gicomb.simulate.worklist import run_from
from tests.support.matchers import PREAMBLE, rule_file
from tests.support.mir import function, instructions, returned

ARITY = {"G_ADD": 2, "G_SUB": 2, "G_AND": 2, "G_MUL": 2, "G_ABS": 1, "G_FREEZE": 1, "G_OR": 2}
APART = ["G_ADD", "G_SUB", "G_MUL"], ["G_AND", "G_ABS"]
"""Opcodes for roots and for nested instructions, so that only the root of an input is rewritten."""
ENDLESS = 600
"""Firings in a function of a few instructions that count as no end."""


def random_rule(rng, name, matched, built):
    leaves, constants, conditions = [], [], []

    def operand(depth):
        roll = rng.random()
        if roll < 0.3 / depth**2:
            return instruction([], depth + 1)
        if roll > 0.87:
            return str(rng.choice([0, 1, -1]))
        if roll > 0.8:
            constants.append(f"$c{len(constants)}")
            condition = rng.choice(["", "(GIIsPowerOf2 {})", "(GIUlt {}, 4)", "(GINe {}, 0)"])
            conditions.extend([condition.format(constants[-1])] if condition else [])
            return f"GIConstant:{constants[-1]}"
        if roll > 0.68 and leaves:
            return rng.choice(leaves)
        leaves.append(f"$x{len(leaves)}")
        return leaves[-1]

    def instruction(results, depth):
        opcode = rng.choice(matched[depth > 1])
        operands = [*results, *(operand(depth) for _ in range(ARITY[opcode]))]
        if rng.random() < 0.12:
            flag = rng.choice(["NoSWrap", "FmNsz"])
            operands.append(f"(MIFlags {rng.choice([flag, f'(not {flag})'])})")
        return f"({opcode} {', '.join(operands)})"

    def value(depth):
        roll = rng.random()
        if roll < 0.25 / depth:
            return new([], depth + 1)
        if roll > 0.8 and constants:
            form = rng.choice(["{}", "(GINeg {})", "(GISub {}, 1)", "(GILShr {}, 1)"])
            return form.format(rng.choice(constants))
        return rng.choice(leaves) if leaves and roll < 0.88 else str(rng.choice([0, 1, -1]))

    def new(results, depth):
        opcode = rng.choice(built)
        operands = [*results, *(value(depth) for _ in range(ARITY[opcode]))]
        flags = ", (MIFlags NoSWrap)" if rng.random() < 0.1 else ""
        return f"({opcode} {', '.join(operands)}{flags})"

    root = instruction([rng.choice(["$d"] * 8 + ["i32:$d", "i64:$d"])], 1)
    apply = new(["$d"], 1)
    if leaves and rng.random() < 0.2:
        apply = rng.choice(["(GIReplaceReg $d, {})", "(COPY $d, {})"]).format(rng.choice(leaves))
    mixin = ", GICommutative" if rng.random() < 0.1 else ""
    match = ", ".join([root, *conditions])
    return f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>{mixin};\n"


def prepare(lab, seed, count, matched, built):
    rng = random.Random(seed)
    rules = "".join(random_rule(rng, f"r{n}", matched, built) for n in range(count))
    path = lab.file("rules.td", rule_file(f'{PREAMBLE}include "gicomb/Extensions.td"\n{rules}'))
    analysis = analyse([str(path)], ContextFinder(llvm=lab.llvm.prefix).find(str(path)))
    assert [d for d in analysis.diagnostics if d.severity == "error"] == []
    (listing,) = rule_sets(analysis)
    return rng, listing, analysis, lab.gicomb(path)


def run(matcher, inputs, **settings):
    text = "".join(function("\n".join(map(str, code)), f"f{n}") for n, code in enumerate(inputs))
    return [f.firings for f in matcher.run(text, **settings).functions]


def candidates_of(listing):
    return [candidate for candidates in listing.ordered.values() for candidate in candidates]


def own_input(candidate):
    with suppress(Conflict, Undecided):
        graph = sketch(candidate)
        close(graph)
        return graph
    return None


@pytest.mark.parametrize("seed", range(2))
def test_a_shadowed_rule_never_fires(lab, seed):
    rng, listing, analysis, matcher = prepare(lab, seed, 90, APART, ["G_OR"])
    reported = {d.rule for d in analysis.diagnostics if d.code == "shadowed-rule"}
    shadows, candidates = listing.shadows, candidates_of(listing)
    alive = {c.rule.name for c in candidates if c not in shadows}
    assert reported == {c.rule.name for c in candidates} - alive
    assert len(reported) > 10 and len(alive) > 10

    pairs = [(a, b) for a, b in combinations(candidates, 2) if a.root is b.root and b in shadows]
    graphs = [*map(own_input, candidates), *(common_input(*p) for p in rng.sample(pairs, 300))]
    fired = {name for names in run(matcher, map(as_mir, filter(None, graphs))) for name in names}
    assert fired & reported == set()
    assert len(fired) > 10


def test_an_overtaken_rule_does_not_fire_on_the_common_input(lab):
    _, listing, _, matcher = prepare(lab, 2, 90, APART, ["G_OR"])
    found = list(overlapping(listing, set()))
    assert len(found) > 10
    outcomes = run(matcher, (as_mir(each.input) for each in found))
    for (first, second, *_), firings in zip(found, outcomes, strict=True):
        assert listing.numbers[first.rule] > listing.numbers[second.rule]
        assert len(firings) == 1 and firings[0] != second.rule.name


def expression(body):
    """What a function returns, as a tree without copies and with commutative operands sorted."""
    defs = {line.split(":")[0]: line.split(" = ")[1] for line in instructions(body)}

    def tree(register):
        if register not in defs:
            return register
        operands = [tree(each) for each in re.findall(r"%\w+", defs[register])]
        head = defs[register].split(" %")[0]
        operands = operands if "G_SUB" in head else sorted(operands)
        return operands[0] if head == "COPY" else f"({head} {' '.join(operands)})"

    return [*map(tree, returned(body))]


@pytest.mark.parametrize(("seed", "built"), [(3, ["G_OR"]), (4, ["G_OR", "G_AND", "G_ABS"])])
def test_an_order_that_is_said_to_matter_changes_the_code(lab, seed, built):
    _, listing, analysis, matcher = prepare(lab, seed, 50, APART, built)
    found = list(known_to_matter(listing))
    assert len(found) > 5
    as_listed = lab.gicomb(Path(analysis.context.root), order="listed")
    inputs = ("\n".join(map(str, as_mir(each.input))) for each in found)
    text = "".join(function(code, f"f{n}") for n, code in enumerate(inputs))
    runs = matcher.run(text).functions, as_listed.run(text).functions
    for each, ours, theirs in zip(found, *runs, strict=True):
        assert each.first.rule.name in ours.firings and each.second.rule.name in theirs.firings
        assert expression(ours.after) != expression(theirs.after)


BEHIND = {
    "hinted_constant": "%k:_(s32) = G_CONSTANT i32 2\n%h:_(s32) = G_ASSERT_ZEXT %k, 8\n"
    "%d:_(s32) = G_MUL %x, %h",
    "hinted_any_constant": "%k:_(s32) = G_CONSTANT i32 2\n%h:_(s32) = G_ASSERT_SEXT %k, 8\n"
    "%d:_(s32) = G_ADD %x, %h",
    "hinted_repeat": "%k:_(s32) = G_CONSTANT i32 2\n%h:_(s32) = G_ASSERT_ZEXT %k, 8\n"
    "%d:_(s32) = G_SUB %k, %h",
    "hinted_float": "%k:_(s32) = G_FCONSTANT float 2.0\n%h:_(s32) = G_ASSERT_ALIGN %k, 4\n"
    "%d:_(s32) = G_FADD %k, %h",
    "hinted_bits": "%h:_(s32) = G_ASSERT_ZEXT %x, 8\n%d:_(s32) = G_AND %h, %x",
    "copied_use": "%a:_(s32), %b:_(s32) = G_UNMERGE_VALUES %x(s64)\n%c:_(s32) = COPY %b\n"
    "%d:_(s32) = G_OR %a, %c\n%e:_(s32) = G_ABS %c",
}
"""For each rule of shadow-behind.td that comes second, an input that gets past the first."""


def test_a_rule_fires_where_a_copy_or_hint_stops_an_earlier_one(lab):
    path = Path(__file__).parents[1] / "cases/lints/shadow-behind.td"
    matcher = lab.gicomb(path, order="listed")
    fired = run(matcher, (code.splitlines() for code in BEHIND.values()))
    assert [tuple(names) for names in fired] == [(name,) for name in BEHIND]
    found = gicomb.check(path, order="listed").diagnostics
    assert [d.rule for d in found] == ["same_place"]


ROUTES = {
    "k": "",
    "x": "",
    "hint": "%hint:_(s32) = G_ASSERT_ZEXT %k, 8",
    "copy": "%copy:_(s32) = COPY %k",
    "cast": "%byte:_(s8) = G_CONSTANT i8 2\n%cast:_(s32) = G_ZEXT %byte",
    "known": "%known:_(s32) = G_ASSERT_ZEXT %x, 8",
}
"""Ways in which the constant `%k` and the input `%x` can reach an operand."""


def test_a_shadowed_rule_never_fires_by_any_route(lab):
    rng, rules = random.Random(5), ""
    opcodes = ["G_SUB", "G_UDIV", "G_SDIV", "G_UREM", "G_SREM", "G_ADD", "G_AND", "G_OR"]
    for number, opcode in enumerate(opcodes * 6):
        names = rng.choice([("$a", "$b"), ("$a", "$a")])
        forms = [rng.choice(["", "", "2:", "GIConstant:"]) for _ in names]
        match = [f"({opcode} i32:$d, {', '.join(map(str.__add__, forms, names))})"]
        name = rng.choice(names)
        more = ["(GINonNegative {})", "(GIHasOneUse {})"]
        if not any(form for form, each in zip(forms, names, strict=True) if each == name):
            more += ["(G_CONSTANT {}, 2)"] * 2
        match += [rng.choice(more).format(name)] * (rng.random() < 0.6)
        parts = f"(defs root:$d), (match {', '.join(match)}), (apply (G_IMPLICIT_DEF $d))"
        rules += f"def r{number} : GICombineRule<{parts}>;\n"
    path = lab.file("rules.td", rule_file(f'{PREAMBLE}include "gicomb/Extensions.td"\n{rules}'))
    found = gicomb.check(path, llvm=lab.llvm.prefix, order="listed", select="GC301").diagnostics
    inputs = (
        [
            "%k:_(s32) = G_CONSTANT i32 2",
            *(ROUTES[name] for name in dict.fromkeys(pair) if ROUTES[name]),
            f"%d:_(s32) = {opcode} %{pair[0]}, %{pair[1]}",
        ]
        for opcode, pair in product(opcodes, product(ROUTES, repeat=2))
    )
    fired = {name for names in run(lab.gicomb(path, order="listed"), inputs) for name in names}
    assert len(found) > 5 and len(fired) > 15
    assert fired.isdisjoint(d.rule for d in found)


@pytest.mark.parametrize("seed", range(3))
def test_cycles_never_end(lab, seed):
    _, listing, _, matcher = prepare(lab, seed, 22, ([*ARITY], [*ARITY]), [*ARITY])
    cycles = list(find_cycles(listing))
    possible = [candidate for candidate in candidates_of(listing) if own_input(candidate)]
    inputs = [cycle.start for cycle in cycles] + [as_mir(own_input(c)) for c in possible]
    for single_pass in False, True:
        mode = {"single_pass": single_pass, "max_iterations": int(single_pass)}
        outcomes = run(matcher, inputs, stop_after=ENDLESS, **mode)
        for cycle, firings in zip(cycles, outcomes, strict=False):
            if cycle.single_pass == single_pass:
                assert set(firings[-100:]) == {step.candidate.rule.name for step in cycle.steps}
            if cycle.single_pass == single_pass or cycle.in_both_modes:
                assert len(firings) == ENDLESS, cycle.start
        runs = [
            run_from(each, sketch(each), listing.indexes, for_checks(), single_pass=single_pass)
            for each in possible
        ]
        assert sum(bool(steps) for _, steps in runs) > 15
        for (cycle, steps), firings in zip(runs, outcomes[len(cycles) :], strict=True):
            assert list(firings[: len(steps)]) == [step.candidate.rule.name for step in steps]
            assert len(firings) == ENDLESS or not cycle


REBUILDS = """\
def widen : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)),
  (apply (G_BSWAP $t, $x), (G_BITREVERSE $d, $t))>;
def narrow : GICombineRule<(defs root:$d),
  (match (G_BSWAP $t, $x), (G_BITREVERSE $d, $t)), (apply (G_ABS $d, $x))>;
"""
THROUGH_DEAD_CODE = f"""{PREAMBLE}include "gicomb/Extensions.td"
def hide : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)),
  (apply (G_BSWAP $t, $x), (G_BITREVERSE $d, $t))>;
def drop : GICombineRule<(defs root:$d), (match (G_BITREVERSE $d, $x)),
  (apply (G_IMPLICIT_DEF $d))>;
def stop : GICombineRule<(defs root:$d), (match (G_BSWAP $d, $x), (GIHasOneUse $d)),
  (apply (G_IMPLICIT_DEF $d))>;
def revive : GICombineRule<(defs root:$d), (match (G_BSWAP $d, $x)), (apply (G_ABS $d, $x))>;
"""


@pytest.mark.parametrize(
    ("rules", "said", "endless"),
    [
        (REBUILDS, "it happens with both worklists", [True, True]),
        (THROUGH_DEAD_CODE, "it happens with the worklist fixed-point", [True, False]),
    ],
    ids=["both", "through dead code"],
)
def test_a_cycle_names_its_worklist(lab, rules, said, endless):
    path = lab.file("rules.td", rule_file(rules))
    [found] = gicomb.check(path, llvm=lab.llvm.prefix, select="rewrite-cycle").diagnostics
    assert sum(note.message.startswith(said) for note in found.notes) == 1
    [start] = (
        note.message.partition(" is ")[2] for note in found.notes if "settles" in note.message
    )
    matcher, modes = lab.gicomb(path), [{}, {"single_pass": True, "max_iterations": 1}]
    runs = [run(matcher, [start.split("; ")], stop_after=ENDLESS, **mode)[0] for mode in modes]
    assert [len(firings) == ENDLESS for firings in runs] == endless
