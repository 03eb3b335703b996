"""Wraps each candidate as a stock rule that has only a root opcode and exported C++."""

from textwrap import indent

from gicomb.export.cxx.writer import Names, write_rewrite
from gicomb.matcher.lower import lower_all
from gicomb.matcher.order import order_candidates
from gicomb.matcher.values import ROOT
from tests.support.matchers import PREAMBLE


def written(candidate, release):
    tests = [*candidate.checks, *(guard for guard, _ in candidate.guards)]
    return write_rewrite(candidate, tests, Names({}, {ROOT: "root"}), release)


def stock_rules(rules, release):
    """Gives a file with the combiner `C`, and the headers that its C++ needs."""
    lowered = lower_all(rules)
    defs, names, headers = [], [], set()
    for candidates in order_candidates([lowered[rule] for rule in rules], "llvm").values():
        for candidate in candidates:
            cxx = written(candidate, release)
            headers.update(cxx.headers)
            names.append(f"{candidate.rule.name}_{len(names)}")
            data = [f'GIDefMatchData<"{t}">:${name}' for name, t, _ in candidate.rule.match_data]
            data += ["build_fn_matchinfo:$info"] * cxx.has_data
            match, apply = (
                indent(code, "    ") for code in (cxx.match or "return true;", cxx.apply)
            )
            defs.append(
                f"def {names[-1]} : GICombineRule<(defs {', '.join(['root:$root', *data])}),\n"
                f"  (match (wip_match_opcode {candidate.root.opcode}):$root, [{{\n{match}\n  }}]),\n"
                f"  (apply [{{\n{apply}\n  }}])>;\n"
            )
    combiner = f'def C : GICombiner<"CImpl", [{", ".join(names)}]>;\n'
    includes = "".join(f"#include <{header}>\n" for header in sorted(headers))
    return PREAMBLE + "\n".join(defs) + combiner, includes
