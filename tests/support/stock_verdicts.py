"""Asks llvm-tblgen and the lint which rules are refused, and makes random rules to ask about."""

import re
import subprocess
from itertools import accumulate, pairwise

import gicomb
from tests.support.matchers import PREAMBLE


def _lint(llvm, path, **options):
    return gicomb.check(path, llvm=llvm.prefix, select=["not-upstream"], **options)


def _write(rules, path, head=PREAMBLE, tail=""):
    """Writes a map from the names of rules to their text. Gives the rule that has each line."""
    path.write_text(head + "".join(f"{text}\n" for text in rules.values()) + tail)
    owners = [name for name, text in rules.items() for _ in range(text.count("\n") + 1)]
    return dict(enumerate(owners, head.count("\n") + 1))


def sound_rules(llvm, rules, path):
    """Leaves out the rules in which gicomb finds an error."""
    owners = _write(rules, path)
    found = gicomb.check(path, llvm=llvm.prefix, select=[]).diagnostics
    faulty = {owners[each.span.line] for each in found}
    return {name: text for name, text in rules.items() if name not in faulty}


def refused_by_lint(llvm, rules, path, head=PREAMBLE):
    _write(rules, path, head)
    found = _lint(llvm, path, costly_fixes=False).diagnostics
    return {each.rule: each.message for each in found if " would refuse " in each.message}


def with_every_fix(llvm, path):
    """Applies the lint's fixes, safe or not. Gives the remaining findings."""
    report = _lint(llvm, path, fix=True, unsafe_fixes=True)
    for text in report.fixed.values():
        path.write_text(text)
    assert not any(each.fix for each in report.diagnostics), "the fixes do not come to an end"
    return report.diagnostics


def fixed_rules(llvm, rules, path):
    """Gives the text of each rule that the lint is quiet about after its fixes.

    It also counts the findings before and after them.
    """
    cut = "// A rule ends here."
    _write({name: f"{text}\n{cut}" for name, text in rules.items()}, path)
    before = _lint(llvm, path, costly_fixes=False).diagnostics
    left = with_every_fix(llvm, path)
    texts = path.read_text().removeprefix(PREAMBLE).split(cut)[:-1]
    starts = accumulate((text.count("\n") for text in texts), initial=PREAMBLE.count("\n") + 1)
    quiet = {
        name: text
        for name, text, (start, end) in zip(rules, texts, pairwise(starts), strict=True)
        if not any(start <= each.span.line < end for each in left)
    }
    return quiet, len(before), len(left)


def refused_by_tblgen(llvm, rules, path):
    """Gives the error for each rule that is refused.

    One run can blame many rules. Those are taken out, until llvm-tblgen accepts the rest.
    """
    owners = _write(rules, path, tail=f'def C : GICombiner<"CImpl", [{", ".join(rules)}]>;\n')
    command = [llvm.tblgen, "-gen-global-isel-combiner", "-combiners=C", "-I", llvm.include_dir]
    done = subprocess.run([*command, path], capture_output=True, text=True)
    if done.returncode == 0 and "error:" not in done.stderr:
        return {}
    errors = re.findall(rf"{re.escape(path.name)}:(\d+):\d+: error: (.*)", done.stderr)
    blamed = {owners.get(int(line)): why for line, why in reversed(errors)}
    blamed.pop(None, None)
    if blamed:
        parts = [[name for name in rules if name not in blamed]]
    elif len(rules) == 1:
        return dict.fromkeys(rules, done.stderr[:200] or "it crashed")
    else:
        parts = [*rules][::2], [*rules][1::2]
    for part in filter(None, parts):
        blamed |= refused_by_tblgen(llvm, {name: rules[name] for name in part}, path)
    return blamed


_SHAPES = {
    "G_ADD": "d u u",
    "G_SUB": "d u u",
    "G_SHL": "d u u",
    "G_ABS": "d u",
    "G_ZEXT": "d u",
    "G_TRUNC": "d u",
    "COPY": "d u",
    "G_FREEZE": "d u",
    "G_SELECT": "d u u u",
    "G_UADDO": "d d u u",
    "G_UNMERGE_VALUES": "d d u",
    "G_BUILD_VECTOR": "d u u",
    "G_SEXT_INREG": "d u i",
    "G_CONSTANT": "d i",
    "G_IMPLICIT_DEF": "d",
    "int_aarch64_crc32b": "d u u",
}
"""Each letter is a def, a use or an immediate."""
_OPCODES = [*_SHAPES, "G_ADD", "G_ADD", "G_SUB", "G_SUB", "G_ABS"]
_FLAGS = ["FmNsz", "(not FmArcp)", "FmReassoc, (not FmNsz)"]


class _Rule:
    """A rule with no extension that needs an include. Many have errors, and are of no use."""

    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.count = 0
        self.fragments, self.labels = [], []

    def fresh(self):
        self.count += 1
        return f"$v{self.count}"

    def sometimes(self, chance, *choices):
        return self.rng.choice(choices) if self.rng.random() < chance else ""

    def typed(self, name):
        return self.sometimes(0.1, "i32:", "i32:", "i32:", "i64:", "f32:") + name

    def literal(self):
        return self.rng.choice(["0", "1", "-1", "(i32 2)"])

    def instruction(self, result, use, names):
        opcode = self.rng.choice(_OPCODES)
        kinds = _SHAPES[opcode].split()
        defs = [result, *(self.fresh() for _ in range(kinds.count("d") - 1))]
        self.rng.shuffle(defs)
        operands = [*map(self.typed, defs)]
        operands += (use() if kind == "u" else self.literal() for kind in kinds[len(defs) :])
        operands += filter(None, [self.sometimes(0.1, *(f"(MIFlags {f})" for f in _FLAGS))])
        names += (each for each in defs if each != result)
        return f"({opcode} {', '.join(operands)})"

    def match(self, result, depth, patterns, names, in_fragment=False):
        def use():
            roll = self.rng.random()
            if roll < 0.15:
                return self.literal() + self.sometimes(0.15, f":{self.fresh()}")
            if roll < 0.4 and names:
                return self.typed(self.rng.choice(names))
            name = self.fresh()
            if roll < 0.7 and depth:
                self.match(name, depth - 1, patterns, names, in_fragment)
            names.append(name)
            return self.typed(name)

        if not in_fragment and self.rng.random() < 0.2:
            pattern = f"({self.fragment()} {self.typed(result)}, {use()})"
        else:
            pattern = self.instruction(result, use, names)
        if not in_fragment and self.rng.random() < 0.25:
            self.labels.append(self.fresh())
            pattern += f":{self.labels[-1]}"
        patterns.insert(self.rng.choice([0, len(patterns)]), pattern)

    def fragment(self):
        alternatives = []
        for _ in range(self.rng.randint(1, 2)):
            for _ in range(5):
                self.match("$out", 1, patterns := [], ["$in"], in_fragment=True)
                if "$in" in "".join(patterns):
                    break
            alternatives.append(f"(pattern {', '.join(patterns)})")
        name = f"{self.name}_f{len(self.fragments)}"
        parts = f"(outs root:$out), (ins $in), [{', '.join(alternatives)}]"
        self.fragments.append(f"def {name} : GICombinePatFrag<{parts}>;")
        return name

    def build(self, result, depth, patterns, names):
        def use():
            roll = self.rng.random()
            if roll < 0.2 or not names:
                return self.literal()
            if roll < 0.45 and depth:
                name = self.fresh()
                like = self.sometimes(0.3, f'GITypeOf<"{self.rng.choice(names)}">:')
                self.build(like + name if like else name, depth - 1, patterns, names)
                return name
            return self.rng.choice(names)

        pattern = self.instruction(result, use, [])
        if self.labels and "MIFlags" not in pattern and self.rng.random() < 0.1:
            pattern = f"{pattern[:-1]}, (MIFlags {self.rng.choice(self.labels)}))"
        patterns.append(re.sub(r"\w+:(GITypeOf)", r"\1", pattern))

    def text(self):
        self.match("$d", 2, match := [], names := [])
        roll, apply = self.rng.random(), []
        seen = self.rng.choice([*names, *self.labels, "$d"])[1:]
        if self.rng.random() < 0.15:
            match.append(f"[{{ return ok(${{{seen}}}); }}]")
        if roll < 0.25:
            apply = [f"[{{ go(${{{seen}}}); }}]"]
        elif roll < 0.4 and names:
            apply = [f"(GIReplaceReg $d, {self.rng.choice(names)})"]
        elif roll < 0.5:
            self.build("$new", 1, apply, names)
            apply.append("(GIReplaceReg $d, $new)")
        else:
            self.build("$d", 2, apply, names)
        parts = f"(defs root:$d), (match {', '.join(match)}), (apply {', '.join(apply)})"
        return "\n".join([*self.fragments, f"def {self.name} : GICombineRule<{parts}>;"])


def edgy_rules(rng, count):
    """Gives a map from the names of random rules to their text, with their PatFrags."""
    return {f"r{n}": _Rule(rng, f"r{n}").text() for n in range(count)}
