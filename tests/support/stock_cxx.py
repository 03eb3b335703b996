"""Builds rules with llvm-tblgen, with all but the root's opcode left to exported C++."""

from textwrap import indent

from gicomb.diff.rule_sets import rule_set
from gicomb.export.cxx.writer import Names, write_rewrite
from gicomb.matcher.lower import lower_all
from gicomb.matcher.order import order_candidates
from gicomb.matcher.values import ROOT
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.support.matchers import PREAMBLE, WARNINGS

STRICT = [*WARNINGS, "-Wno-unused-parameter"]
"""LLVM's own build has these. The matcher that llvm-tblgen writes has unused parameters."""

_DEF = """\
def {name} : GICombineRule<(defs {data}),
  (match (wip_match_opcode {opcode}):$root, [{{
{match}
  }}]),
  (apply [{{
{apply}
  }}])>;
"""


def written(candidate, release):
    tests = [*candidate.checks, *(guard for guard, _ in candidate.guards)]
    return write_rewrite(candidate, tests, Names({}, {ROOT: "root"}), release)


def stock_rules(rules, release, order="llvm", start=""):
    """Gives a file with the combiner `C`, and the headers that its C++ needs.

    Each candidate is a def, whose name is that of its rule with `_` and a number. Its match
    begins with the C++ in `start`, in which `{}` is the rule's name.
    """
    lowered, defs, headers = lower_all(rules), {}, set()
    for candidates in order_candidates([lowered[rule] for rule in rules], order).values():
        for candidate in candidates:
            cxx, name = written(candidate, release), f"{candidate.rule.name}_{len(defs)}"
            headers.update(cxx.headers)
            data = [f'GIDefMatchData<"{t}">:${n}' for n, t, _ in candidate.rule.match_data]
            match = "\n".join([*(text for _, text in cxx.lambdas), cxx.match or "return true;"])
            defs[name] = _DEF.format(
                name=name,
                data=", ".join(["root:$root", *data, *["build_fn_matchinfo:$info"] * cxx.has_data]),
                opcode=candidate.root.opcode,
                match=indent(start.format(candidate.rule.name) + match, "    "),
                apply=indent(cxx.apply, "    "),
            )
    combiner = f'def C : GICombiner<"CImpl", [{", ".join(defs)}]>;\n'
    includes = "".join(f"#include <{header}>\n" for header in sorted(headers))
    return PREAMBLE + "\n".join(defs.values()) + combiner, includes


@deep_stack
def build_in_cxx(lab, rules, helpers="", order="llvm", **build):
    """Takes a whole file of rules, and gives llvm-tblgen's matcher for them as a `Built`."""
    file = open_in_project(lab.file("rules.td", rules), llvm=lab.llvm.prefix)
    text, includes = stock_rules(rule_set(file, None).combiner.rules, lab.llvm.major, order)
    return lab.table(lab.file("stock.td", text), includes + helpers, **build)


def rules_fired(rewrite):
    return tuple(name.rpartition("_")[0] for name in rewrite.firings)
