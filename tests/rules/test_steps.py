"""A combiner's rules are read together, and that changes neither them nor their findings."""

from gicomb.rules.load import open_rules
from tests.support.installs import find_llvm

BODIES = [
    "(match (G_ADD $d, $x, 0)), (apply (GIReplaceReg $d, $x))",
    "(match (G_ADD i32:$d, i64:$x, $y)), (apply (G_SUB $d, $x, $y))",
    "(match (G_ADD $d, $x, $y)), (apply (G_SUB $d, $x, $z))",
    "(match (G_ADD $d, $x)), (apply (COPY $d, $x))",
    "(match (G_ADD $d, GIVariadic<2, 1>:$x, $y)), (apply (G_SUB $d, $x, $y))",
]


def test_rules_read_together_are_as_if_read_in_turn(tmp_path):
    names = [f"r{number}" for number in range(150)]
    lines = ['include "gicomb/Prelude.td"']
    for number, name in enumerate(names):
        lines.append(f"def {name} : GICombineRule<(defs root:$d), {BODIES[number % len(BODIES)]}>;")
    lines.append(f'def C : GICombiner<"CImpl", [{", ".join(names)}]>;')
    path = tmp_path / "rules.td"
    path.write_text("\n".join(lines))

    together, in_turn = (open_rules(path, [find_llvm().include_dir]) for _ in range(2))
    rules = together.combiner(together.records.lookup("C")).rules
    sound = [name for name in names if in_turn.rule(in_turn.records.lookup(name))]

    def findings(book):
        return [(each.rule, each.code, each.message, str(each.span)) for each in book.diagnostics]

    assert [rule.name for rule in rules] == sound
    assert len(sound) == 60
    assert findings(together) == findings(in_turn)
    assert len({code for _, code, _, _ in findings(together)}) == 4
