"""Applies every offered fix and rename to random rule files, and compiles them before and after.

The judge is the generated C++ and the printed decision tree, with each setting of the macros.
"""

import os
import re
from collections import Counter
from itertools import combinations
from random import Random

import pytest

import gicomb
from gicomb.codegen.generate import Generator
from gicomb.lint.fixes.edits import apply_edits
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.rename import rename
from gicomb.lsp.search import Query
from gicomb.lsp.worker import Refusal
from gicomb.matcher.dump import dump_tree
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import build_trees
from gicomb.project.context import Context, search_path
from gicomb.rules.load import open_book, read_combiners
from gicomb.tablegen.records import ParseCache

GENERATOR, CACHE = Generator(), ParseCache()
HEAD = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
MACROS = ("A", "B")
SETTINGS = [each for size in range(3) for each in combinations(MACROS, size)]
LINTS = ["unused-match-data", "dollar-without-braces", "uncovered-commute", "prefer-pattern"]
MATCHES = [
    "(G_OR $d, (G_ABS $x), $y)",
    "(G_OR $d, $x, (G_CTLZ $y))",
    "(G_SUB $d, $x, $y)",
    "(frag $d, $x)",
]
ANY_SUB = "(match (wip_match_opcode G_SUB):$d)"
PLAIN, WITH_DATA = "(defs root:$d)", "(defs root:$d, register_matchinfo:$m)"


def random_file(random):
    pick = random.choice

    def either(make):
        """One text, or two that a macro chooses from."""
        if random.random() < 0.6:
            return f"{make()}\n"
        test = f"{pick(['#ifdef', '#ifndef'])} {pick(MACROS)}"
        return f"\n{test}\n{make()}\n#else\n{make()}\n#endif\n"

    def code(*more):
        return f"[{{ user{random.randrange(1000)}({pick(['', '${x}', '$x', *more])}); }}]"

    def definition(name):
        match = f"(match {pick(MATCHES)})"
        return pick(
            [
                f"GICombineRule<{PLAIN}, {match}, (apply (COPY $d, $x))>",
                f"GICombineRule<{WITH_DATA}, {match}, (apply {either(lambda: code('${m}'))})>",
                f"GICombineRule<{WITH_DATA}, {match}, (apply chosen)>",
                f"GICombineRule<first.Defs, {match}, (apply {code('${m}')})>",
                f"GICombineRule<{PLAIN}, {ANY_SUB}, (apply [{{ user(); }}])>",
                f"Shared<{match}>",
                f"Named<{match}>",
            ]
        ).join([f"def {name} : ", ";"])

    names = [f"rule{letter}" for letter in "abc"]
    lists = ["!instances<GICombineRule>()", f"[{', '.join(random.sample(names, 3))}, first]"]
    return "".join(
        [
            HEAD,
            "def frag : GICombinePatFrag<(outs root:$r), (ins $v),\n"
            "  [(pattern (G_CTPOP $r, $v))]>;\n",
            either(lambda: f"defvar chosen = {code('${m}')};"),
            f"class Shared<dag p> : GICombineRule<{WITH_DATA}, p, (apply {code('${m}')})>;\n",
            f'class Named<dag p> : GICombineRule<{PLAIN}, p, (apply "user_" # NAME # "();")>;\n',
            f"def first : GICombineRule<{WITH_DATA}, (match (G_CTTZ $d, $x)), (apply {code()})>;\n",
            *(either(lambda name=name: definition(name)) for name in names),
            either(lambda: f'def C : GICombiner<"C", {pick(lists)}>;'),
        ]
    )


def matchers(path, text):
    """For each setting: the rules by number, the lines of the tree, and the user's C++."""
    path.write_text(text)
    found = []
    for defines in SETTINGS:
        book = open_book(Context(str(path), search_path([], None), defines), cache=CACHE)
        (combiner,) = read_combiners(book, None)
        trees = build_trees(order_candidates(map(lower, combiner.rules)).values())
        matcher = GENERATOR.generate(combiner, trees, None)
        tree = re.sub(r" at \S+", "", "\n".join(dump_tree(combiner, "llvm")))
        numbered = re.sub(r"(rule \d+): \w+| \(frag.*?\)| \(fresh.*?\)", r"\1", tree)
        calls = re.findall(r"\buser\w*\(.*\);", re.sub(r"gicData_\w+", "DATA", matcher.text))
        # Rules share a function if their C++ is spelt alike, so repeats do not count.
        found.append((matcher.rule_names, numbered.splitlines(), list(dict.fromkeys(calls))))
    return found


def tried(tree, apart_from):
    """The rules in the order that they are tried, under each opcode."""
    heads = (re.match(r"G_\w+$| *(rule \d+)", line) for line in tree)
    return [head[0].strip() for head in heads if head and head[1] != apart_from]


def check_fix(found, old, new):
    (names, tree, calls), (new_names, new_tree, new_calls) = old, new
    assert new_names == names
    own = f"rule {names.index(found.rule)}" if found.rule in names else None
    if found.code == "dollar-without-braces":
        assert new_tree == tree
        gone, came = set(calls) - set(new_calls), set(new_calls) - set(calls)
        assert all("$x" in call for call in gone) and all("getOperand" in call for call in came)
        assert {c.split("(")[0] for c in gone} == {c.split("(")[0] for c in came}
    elif found.code == "uncovered-commute":
        assert tried(new_tree, own) == tried(tree, own) and set(new_calls) >= set(calls)
        assert not Counter(tried(tree, None)) - Counter(tried(new_tree, None))
        assert new_calls == calls or not found.fix.safe
    elif found.code == "prefer-pattern":
        assert tried(new_tree, own) == tried(tree, own) and Counter(new_calls) == Counter(calls)
    else:
        assert new == old


def renames(path, text):
    """Gives each name, with the edits that rename it or None, from each line that has it."""
    settings, pattern = Settings(), r"(?:def|defvar|class) (\w+)|\$([xmv])\b"
    seen = set()
    for found in re.finditer(pattern, text):
        if found.start() not in seen:
            texts, offset = Texts(), found.start(found.lastindex)
            texts.cache = CACHE
            query = Query(str(path), offset, settings.finder(texts).find(str(path)), settings, [])
            path.write_text(text)
            try:
                edits = rename(query, "fresh", texts, lambda: None)
            except Refusal:
                edits = None
            seen |= {edit.span.start - 1 for edit in edits or ()}
            yield found[found.lastindex], edits


@pytest.mark.parametrize("seed", range(int(os.environ.get("GICOMB_EDIT_SEEDS", "6"))))
def test_an_edit_changes_only_what_it_says(tmp_path, seed):
    path, text, made = tmp_path / "rules.td", random_file(Random(seed)), Counter()
    before = matchers(path, text)
    for found in gicomb.check(path, select=LINTS).diagnostics:
        if found.fix:
            made["fixes"] += 1
            after = matchers(path, apply_edits(text, found.fix.edits))
            for old, new in zip(before, after, strict=True):
                check_fix(found, old, new)
    for name, edits in renames(path, text):
        made["renames" if edits else "refusals"] += 1
        after = matchers(path, apply_edits(text, edits)) if edits else before
        for old, new in zip(before, after, strict=True):
            assert [name if each == "fresh" else each for each in new[0]] == old[0]
            assert new[1:] == old[1:]
    assert made["renames"] and made["refusals"]
