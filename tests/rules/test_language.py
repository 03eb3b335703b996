"""What a later LLVM adds to its rule classes is understood, or is an error that names it.

Each test makes a mock Combine.td by editing the prelude.
"""

import re
from pathlib import Path

import pytest

import gicomb

PRELUDE = Path(gicomb.include_dir(), "gicomb/Prelude.td").read_text()
EVERY_CLASS = """
def frag : GICombinePatFrag<(outs root:$r), (ins $x), [(pattern (G_ABS $r, $x))]>;
def patterns : GICombineRule<(defs root:$d),
  (match (G_ADD $d, (frag $x), GITypeOf<"$x">:$y, (MIFlags (not NoSWrap)))),
  (apply (GIReplaceReg $d, $y))>;
def with_code : GICombineRule<(defs root:$d, unsigned_matchinfo:$n),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$lanes)), (apply "go(${n});")>;
def group : GICombineGroup<[patterns, with_code]>;
def C : GICombiner<"CImpl", [group]>;
"""
ONE_USE = "def GIHasOneUse : GIBuiltinInst;"
BUILDERS = "def GIReplaceRegWithConstant : GIBuiltinInst;\n"
BUILDERS += "def GIReplaceRegWithFConstant : GIBuiltinInst;"


@pytest.fixture
def rule_file(tmp_path):
    def write(rules, added="", classes=PRELUDE, extensions=True):
        mock = tmp_path / "llvm/Target/GlobalISel/Combine.td"
        mock.parent.mkdir(parents=True, exist_ok=True)
        mock.write_text(f"{classes}\n{added}\n")
        header = f'include "{mock}"\n' + 'include "gicomb/Extensions.td"\n' * extensions
        (tmp_path / "rules.td").write_text(header + rules)
        return tmp_path / "rules.td"

    return write


def rule(match, apply="(G_CONSTANT $d, 0)", defs="root:$d"):
    return f"""
def pair : GICombinePatFrag<(outs root:$r), (ins $x), [(pattern (G_ADD $r, $x, $x))]>;
def r : GICombineRule<(defs {defs}), (match {match}), (apply {apply})>;
def C : GICombiner<"CImpl", [r]>;"""


def errors(path):
    with pytest.raises(gicomb.InputError) as raised:
        gicomb.compile(path)
    return [(each.code, each.message, each.span.text) for each in raised.value.diagnostics]


def matcher(path):
    """The C++, without the comments that repeat the rule's patterns."""
    return re.sub(r"\n *//.*", "", gicomb.compile(path).matchers[0].text)


def with_field(name):
    """The prelude, with one more field in a class."""
    text, count = re.subn(
        rf"^(class {name}\b[^{{;]*)(?:;|\{{(.*?)\}}$)",
        r"\1 { int Benefit = 0; \2 }",
        PRELUDE,
        flags=re.M | re.S,
    )
    assert count == 1
    return text


@pytest.mark.parametrize(
    "name",
    [
        *("GICombine", "GICombineGroup", "GICombiner", "GICombineRule", "GICombinePatFrag"),
        *("GIDefKind", "GIDefMatchData", "GIBuiltinInst", "GISpecialType", "GITypeOf"),
        *("GIVariadic", "MIFlagEnum"),
    ],
)
def test_a_new_field_is_one_error(rule_file, name):
    message = f"gicomb does not know the field 'Benefit' of the class '{name}'"
    path = rule_file(EVERY_CLASS, classes=with_field(name))
    assert errors(path) == [("unknown-construct", message, "Benefit")]
    assert "unknown-construct" in [each.code for each in gicomb.check(path).diagnostics]


def test_a_new_field_of_a_class_that_no_rule_uses_does_no_harm(rule_file):
    plain = rule("(G_SUB $d, $x, $x)")
    assert matcher(rule_file(plain, classes=with_field("GIVariadic"))) == matcher(rule_file(plain))


def test_a_field_from_a_new_superclass_is_an_error(rule_file):
    costed = "class Costed { int Cost = 1; }\nclass GICombine : Costed {"
    classes = PRELUDE.replace("class GICombine {", costed)
    [(code, message, _)] = errors(rule_file(EVERY_CLASS, classes=classes))
    assert code == "unknown-construct" and "'Cost'" in message


@pytest.mark.parametrize(
    ("added", "old", "new"),
    [
        ("class Late { bit RunsLast = 1; }", "$y))>;", "$y))>, Late;"),
        (
            "class Late<list<GICombine> all> : GICombineGroup<all> { bit RunsLast = 1; }",
            "group : GICombineGroup",
            "group : Late",
        ),
    ],
)
def test_a_class_with_fields_is_refused_only_if_llvm_declares_it(rule_file, added, old, new):
    rules = EVERY_CLASS.replace(old, new)
    message = "gicomb does not know the field 'RunsLast' of the class 'Late'"
    assert errors(rule_file(rules, added)) == [("unknown-construct", message, "RunsLast")]
    assert gicomb.compile(rule_file(added + rules)).matchers[0].rule_names == [
        "patterns",
        "with_code",
    ]


def test_a_def_may_have_fields_of_its_own(rule_file):
    rules = EVERY_CLASS.replace("$y))>;", '$y))> { string Owner = "me"; }')
    assert matcher(rule_file(rules)) == matcher(rule_file(EVERY_CLASS))


@pytest.mark.parametrize(
    ("added", "rules"),
    [
        ("def Novel : GIBuiltinInst;", rule("(G_ABS $d, $x)", "(Novel $d)")),
        ("def Novel : GIBuiltinInst;", rule("(G_ABS $d, $x), (Novel $x)")),
        ("def Novel : GIBuiltinInst;", rule("(Novel (G_ABS $d, $x))")),
        ("class Novel<int n> : GIBuiltinInst;", rule("(G_ABS $d, $x), (Novel<1> $x)")),
        ("def Novel : GISpecialType;", rule("(G_ABS $d, Novel:$x)")),
        ("class Novel<int n> : GISpecialType;", rule("(G_ABS $d, Novel<1>:$x)")),
        ("def Novel : GIDefKind;", rule("(G_ABS $d, $x)", defs="root:$d, Novel:$x")),
        ("def Novel;", rule("(G_ABS $d, $x)", defs="root:$d, Novel:$x")),
        ("def Novel;", rule("(Novel (G_ABS $d, $x), (G_FREEZE $d, $x))")),
        ("def Novel;", rule("(G_ABS $d, $x)").replace("(apply", "(Novel")),
        ("def Novel;", rule("(pair $d, $x)").replace("(pattern", "(Novel")),
        ("def Novel;", rule("(pair $d, $x)").replace("(ins $x)", "(ins Novel:$x)")),
    ],
)
def test_a_new_builtin_type_or_kind_of_pattern_is_named(rule_file, added, rules):
    assert "Novel" in errors(rule_file(rules, added))[0][1]


@pytest.mark.parametrize(
    ("around", "beside"),
    [
        ("(GIHasOneUse (G_MUL $t, $x, 3))", "(G_MUL $t, $x, 3)"),
        (
            "(GIHasOneUse (G_MUL $t, $x, 3, (MIFlags NoSWrap)))",
            "(G_MUL $t, $x, 3, (MIFlags NoSWrap))",
        ),
        ("(GIHasOneUse (G_MUL $t, (G_ABS $x), 3))", "(G_MUL $t, (G_ABS $x), 3)"),
        ("(GIHasOneUse (G_UADDO $t, $carry, $x, $y))", "(G_UADDO $t, $carry, $x, $y)"),
        ("(GIHasOneUse (G_MERGE_VALUES $t, $x, $y))", "(G_MERGE_VALUES $t, $x, $y)"),
        ("(GIHasOneUse (G_UNMERGE_VALUES $t, $x, $y):$mi)", "(G_UNMERGE_VALUES $t, $x, $y):$mi"),
        ("(GIHasOneUse (pair $t, $x))", "(pair $t, $x)"),
        # A nested pattern leaves out its result, and is named after it.
        ("(GIHasOneUse (G_MUL $x, 3):$t)", "(G_MUL $t, $x, 3)"),
        ("(GIHasOneUse (G_MERGE_VALUES $x, $y):$t)", "(G_MERGE_VALUES $t, $x, $y)"),
        ("(GIHasOneUse (pair $x):$t)", "(pair $t, $x)"),
    ],
)
def test_both_spellings_of_one_use_give_one_matcher(rule_file, around, beside):
    root = ", (G_SUB $d, $a, $t)"
    expected = matcher(rule_file(rule(f"{beside}, (GIHasOneUse $t){root}")))
    assert expected != matcher(rule_file(rule(beside + root)))
    assert matcher(rule_file(rule(around + root))) == expected


@pytest.mark.parametrize("extensions", [False, True])
@pytest.mark.parametrize(
    "match", ["(GIHasOneUse (G_ABS $t, $x)):$mi", "(GIHasOneUse (G_ABS $t, $x):$mi)"]
)
def test_llvm_may_define_one_use_and_a_label_names_the_instruction(rule_file, extensions, match):
    def rules(match):
        return rule(f"{match}, (G_ADD $d, $t, 1)", "(G_ADD $d, $x, $x, (MIFlags $mi))")

    expected = matcher(rule_file(rules("(G_ABS $t, $x):$mi, (GIHasOneUse $t)")))
    assert matcher(rule_file(rules(match), ONE_USE, extensions=extensions)) == expected


def test_one_use_may_wrap_a_pattern_of_a_patfrag(rule_file):
    def rules(pattern):
        return rule("(G_ABS $d, (pair $x))").replace("(G_ADD $r, $x, $x)", pattern)

    expected = matcher(rule_file(rules("(G_ADD $r, $x, $x), (GIHasOneUse $r)")))
    assert matcher(rule_file(rules("(GIHasOneUse (G_ADD $r, $x, $x))"))) == expected


@pytest.mark.parametrize(
    ("match", "apply", "code"),
    [
        ("(GIHasOneUse (G_STORE $x, $p)):$d", "(GIEraseRoot)", "bad-operand"),
        ("(GIHasOneUse (G_ABS $t)), (G_ABS $d, $t)", "(COPY $d, $t)", "operand-count"),
        ("(G_ABS $d, $x)", "(GIHasOneUse (G_FREEZE $d, $x))", "misplaced-pattern"),
        ("(G_ABS $d, $x)", "(GIReplaceRegWithConstant $d, $x)", "bad-operand"),
        ("(G_ABS $d, $x)", "(GIReplaceRegWithConstant $d)", "bad-operand"),
        ("(GIReplaceRegWithConstant $d, 0)", "(G_IMPLICIT_DEF $d)", "misplaced-pattern"),
        ("(G_FABS $d, $x)", "(GIReplaceRegWithFConstant $d, 1)", "unknown-construct"),
    ],
)
def test_misuse_of_the_builtins_of_later_releases(rule_file, match, apply, code):
    assert code in [code for code, *_ in errors(rule_file(rule(match, apply), BUILDERS))]


@pytest.mark.parametrize(
    ("builtin", "opcode", "value"),
    [("Constant", "G_CONSTANT", -1), ("FConstant", "G_FCONSTANT", 0)],
)
def test_replacing_with_a_constant_builds_it(rule_file, builtin, opcode, value):
    def built(operator):
        return matcher(
            rule_file(rule("(G_IMPLICIT_DEF $d)", f"({operator} $d, {value})"), BUILDERS)
        )

    assert built(f"GIReplaceRegWith{builtin}") == built(opcode)
