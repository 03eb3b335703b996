"""A file that is only ever included is verified in its root."""

import json
import subprocess
import sys

RULE = "def {} : GICombineRule<(defs root:$d), (match (G_OR $d, $x, $x)), (apply (COPY $d, $x))>;\n"


def verdicts(*arguments):
    command = [sys.executable, "-m", "gicomb", "verify", "--format=json", *arguments]
    return [(r["rule"], r["verdict"]) for r in json.loads(subprocess.check_output(command))]


def test_only_its_own_rules_are_taken(tmp_path):
    (tmp_path / "part.td").write_text(RULE.format("inner"))
    root = 'include "gicomb/Prelude.td"\ninclude "part.td"\n' + RULE.format("outer")
    (tmp_path / "root.td").write_text(root)
    (tmp_path / "gicomb.toml").write_text('roots = ["root.td"]\n')
    assert verdicts(tmp_path / "part.td") == [("inner", "proved")]


def test_llvm_s_own_rules(llvm):
    path = llvm.include_dir / "llvm/Target/GlobalISel/Combine.td"
    assert verdicts(path, "--rule=mul_by_neg_one") == [("mul_by_neg_one", "proved")]
