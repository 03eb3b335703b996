"""`check` and `compile` say the same of a rule that a combiner reaches twice."""

import random

import pytest

import gicomb
from gicomb.source.render import render
from tests.lint.conftest import HEADER

RULE = "def {} : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)), (apply [{{ go(); }}])>;\n"
COMMENT = "// gicomb: ignore[listed-twice]\n"
GROUP = "def group : GICombineGroup<[r]>;\n"
COMBINER = 'def C : GICombiner<"CImpl", [r, group]>;\n'


def checked(*paths):
    return [d for d in gicomb.check(paths).diagnostics if d.code == "listed-twice"]


@pytest.mark.parametrize("seed", range(12))
def test_random_lists_in_three_files(write, seed):
    rng, names, texts = random.Random(seed), [], {}
    for file in "inner", "outer", "top":
        names += [f"{file}_rule{n}" for n in range(2)]
        texts[file] = "".join(map(RULE.format, names[-2:]))
        for group in f"{file}_a", f"{file}_b":
            members = ", ".join(rng.choices(names, k=2))
            texts[file] += f"def {group} : GICombineGroup<[{members}]>;\n"
            names.append(group)
    members = ", ".join([*rng.choices(names, k=2), "top_b", "top_a"])
    write("inner.td", texts["inner"])
    write("outer.td", 'include "inner.td"\n' + texts["outer"])
    top = f'{HEADER}include "outer.td"\n{texts["top"]}def C : GICombiner<"CImpl", [{members}]>;\n'
    warnings = gicomb.compile(write("top.td", top)).warnings
    assert warnings and sorted(map(render, checked("top.td"))) == sorted(map(render, warnings))


@pytest.mark.parametrize(
    ("at_group", "at_combiner", "settings"),
    [("", "", ""), (COMMENT, "", ""), ("", COMMENT, ""), ("", "", 'ignore = ["listed-twice"]')],
)
def test_comments_and_settings_silence_only_check(write, at_group, at_combiner, settings):
    write("gicomb.toml", settings)
    write("library.td", RULE.format("r") + at_group + GROUP)
    write("top.td", f'{HEADER}include "library.td"\n{at_combiner}{COMBINER}')
    (warning,) = gicomb.compile("top.td").warnings
    assert warning.span.file.path == "library.td"
    assert [note.span.text for note in warning.notes] == ["r", "group"]
    for paths in ["top.td"], ["library.td"], ["top.td", "library.td"]:
        assert len(checked(*paths)) == (not (at_group or at_combiner or settings))
