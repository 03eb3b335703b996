"""Builds rules and runs them in llc, through gicomb or through llvm-tblgen.

    def test_it(lab):
        rules = lab.gicomb('def r : GICombineRule<...>;', helpers="bool ok() { return true; }")
        f = rules.on("%r:_(s32) = G_ADD %a, %b")
        assert f.firings == ("r",) and instructions(f.after) == ["%r:_(s32) = G_SUB %a, %b"]

A build takes about a second and a run a tenth of that, so give one build many rules.
"""

import re
from pathlib import Path
from tempfile import mkdtemp

import gicomb
from gicomb import host
from tests.support.mir import AARCH64, function
from tests.support.table import table_matcher

PREAMBLE = """\
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
def ToyISA : InstrInfo;
def Toy : Target { let InstructionSet = ToyISA; }
"""

WARNINGS = ["-Wall", "-Wextra", "-Wsuggest-override", "-Werror"]
"""LLVM's own build turns these on."""

ALL_COMBINES = 'def C : GICombiner<"CImpl", [all_combines]>;\n'
GICOMB_COMBINES = (
    PREAMBLE + 'include "gicomb/Combines.td"\ndef C : GICombiner<"CImpl", [gicomb_combines]>;\n'
)


def rule_file(rules):
    """Adds what `rules` lacks: LLVM's includes and a target, and a combiner `C` of every rule."""
    if not re.search(r"^include ", rules, re.M):
        rules = PREAMBLE + rules
    if "GICombiner<" not in rules:
        names = ", ".join(re.findall(r"def (\w+)\s*:\s*GICombineRule\b", rules))
        rules += f'\ndef C : GICombiner<"CImpl", [{names}]>;\n'
    return rules


class Lab:
    """An LLVM, and a folder to work in. Wherever text is taken, so is a `Path`."""

    def __init__(self, llvm, folder):
        self.llvm = llvm
        self.folder = folder

    def gicomb(self, rules, helpers="", order="llvm", extended_llt=False, **build):
        """gicomb's matcher. Other keywords go to `host.build_plugin`."""
        options = {"llvm": self.llvm.prefix, "order": order, "extended_llt": extended_llt}
        compilation = gicomb.compile(self._rules(rules), **options)
        return self.build(compilation.matchers[0], helpers, **build)

    def table(self, rules, helpers="", **build):
        """llvm-tblgen's matcher. The combiner must be named `C`."""
        name_rules = build.get("name_rules", True)
        matcher = table_matcher(self.llvm, self._rules(rules), name_rules=name_rules)
        return self.build(matcher, helpers, **build)

    def build(self, matcher, helpers="", **build):
        headers = [self.file("helpers.h", helpers)] if helpers else []
        folder = Path(mkdtemp(dir=self.folder))
        plugin = host.build_plugin(matcher, self.llvm, folder, helpers=headers, **build)
        return Built(self, matcher, plugin)

    def file(self, name, content):
        if isinstance(content, Path):
            return content
        path = Path(mkdtemp(dir=self.folder), name)
        path.write_text(content, "utf-8")
        return path

    def _rules(self, rules):
        return str(self.file("rules.td", rules if isinstance(rules, Path) else rule_file(rules)))


class Built:
    """A matcher that is ready to run. Keywords are those of `host.Settings`."""

    def __init__(self, lab, matcher, plugin):
        self.lab = lab
        self.matcher = matcher
        self.plugin = plugin

    def read(self, mir, flags=AARCH64):
        """A whole file as a `host.Program`, which any matcher for this LLVM can `run`."""
        if isinstance(mir, host.Program):
            return mir
        return host.read_program(self.plugin, self.lab.file("input.mir", mir), flags)

    def run(self, mir, flags=AARCH64, **settings):
        """The `host.Outcome` for a whole file."""
        return host.run(self.plugin, self.read(mir, flags), host.Settings(**settings))

    def survey(self, mir, flags=AARCH64, **settings):
        """Like `run`, but goes on past a function that fails. Also gives the failures, by index."""
        outcome = host.survey(self.plugin, self.read(mir, flags), host.Settings(**settings))
        return outcome, {failure.function: failure for failure in outcome.failures}

    def on(self, instructions, flags=AARCH64, **settings):
        """The `host.Rewrite` of one `mir.function`."""
        return self.run(function(instructions), flags, **settings).functions[0]
