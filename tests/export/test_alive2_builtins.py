"""Each condition and operator has a form in IR, and `opt` computes of it what Python does."""

import re
import subprocess
from itertools import product

import pytest

from gicomb.export.alive2 import builtins as in_ir
from gicomb.export.alive2.body import Body
from gicomb.export.alive2.ir import Value, definition
from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.integers import truncated
from gicomb.target.llt import LLT
from tests.rules.test_builtins import ROWS, trait_of

BITS, RESIZED = 3, 5


def rows_with(*traits):
    return {name: row for name, row in ROWS.items() if trait_of(row) in traits}


@pytest.mark.parametrize(
    ("table", "traits"),
    [
        ("OPERATORS", [Reads.VALUES]),
        ("RESIZING", [Reads.OWN_WIDTH, Reads.NAMED_VALUE]),
        ("KNOWN_BITS", [Reads.KNOWN_BITS]),
        ("BOUNDS", [Reads.VALUE]),
        ("CONDITIONS", [None, Asks.KNOWN_BITS, Asks.VALUE]),
    ],
)
def test_ir_has_each_row_that_bears_on_values(table, traits):
    assert set(getattr(in_ir, table)) == set(rows_with(*traits))


def forms():
    """Yields the name of each form, its arity, a function that writes it, and one in Python."""
    for name, row in rows_with(Reads.VALUES).items():
        yield name, row.arity, in_ir.OPERATORS[name], row.compute
    for name, row in rows_with(Reads.OWN_WIDTH, Reads.NAMED_VALUE).items():
        yield name, 1, lambda body, a, n=name: in_ir.RESIZING[n](body, a, RESIZED), row.compute
    for name, row in rows_with(None).items():
        write, arity = in_ir.CONDITIONS[name], len(row.signature)
        yield name, arity, write, row.holds
        yield (
            f"not_{name}",
            arity,
            lambda body, *operands, write=write: body.negate(write(body, *operands)),
            lambda *operands, row=row: not row.holds(*operands),
        )


def test_opt_and_python_agree_on_every_small_input(llvm):
    text, declarations, expected = "", set(), {}
    for name, arity, write, compute in forms():
        body, parameters = Body(), [Value(LLT(BITS), f"p{n}") for n in range(arity)]
        type, code = body.finish([write(body, *parameters)])
        text += f"define internal {type} @{name}{definition(parameters, code, ' alwaysinline')}"
        declarations.update(each.declaration for each in code)
        for inputs in product(range(1 << BITS), repeat=arity):
            case = ".".join(map(str, (name, *inputs)))
            call = f"call {type} @{name}({', '.join(f'i{BITS} {each}' for each in inputs)})"
            text += f"define {type} @{case}() {{\n  %r = {call}\n  ret {type} %r\n}}\n"
            expected[case] = truncated(int(compute(BITS, *inputs)), int(type[1:]))
    command = [llvm.tool("opt"), "-passes=always-inline,instsimplify", "-S"]
    folded = subprocess.check_output(command, input=text + "\n".join(declarations), text=True)
    folded = folded.replace("true", "1").replace("false", "0")
    results = re.findall(r"@(\S+)\(\).*\{\n  ret i(\d+) (-?\d+)\n", folded)
    assert {case: truncated(int(n), int(bits)) for case, bits, n in results} == expected
