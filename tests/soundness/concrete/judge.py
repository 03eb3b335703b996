"""Compiles pairs of functions into one program, runs it, and reads its verdicts."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.soundness.concrete.kernel import Unmodelled
from tests.soundness.concrete.reading import read_function
from tests.soundness.concrete.translate import Module, constant_value

FAULTS = ("value", "poison", "trap")
_PAIR = "{ ptr, ptr, ptr, i64 }"


class Verdict(NamedTuple):
    kind: str
    """One of `FAULTS`, `agrees`, `undecided`, `vacuous` or `unmodelled`."""
    detail: str = ""


class Judge:
    """`llc` compiles for this machine, and `cxx` is the command of a C++ compiler."""

    def __init__(self, llc, cxx, folder):
        self.llc, self.cxx, self.folder = llc, cxx, Path(folder)
        _run(
            *cxx,
            "-O2",
            "-c",
            Path(__file__).with_name("runtime.cpp"),
            "-o",
            self.folder / "runtime.o",
        )

    def compare(self, pairs):
        """Gives a verdict for each pair of bodies: the old one, and the new one."""
        module, rows, constants, unmodelled = Module(), [], [], {}
        for index, bodies in enumerate(pairs):
            old, new = map(read_function, bodies)
            try:
                names = module.add(old, is_old=True), module.add(new, is_old=False)
            except Unmodelled as error:
                unmodelled[index] = Verdict("unmodelled", str(error))
                continue
            words = [f"i64 {value % 2**64}" for value in _constants(old)]
            constants.append(f"@c{index} = constant [{len(words)} x i64] [{', '.join(words)}]")
            rows.append(f"{{ ptr @{names[0]}, ptr @{names[1]}, ptr @c{index}, i64 {len(words)} }}")
        listed = ", ".join(f"{_PAIR} {row}" for row in [*rows, "zeroinitializer"])
        table = f"@pairs = constant [{len(rows) + 1} x {_PAIR}] [{listed}]"
        lines = iter(self._output(module.text(*constants, table)).splitlines())
        return [unmodelled.get(n) or Verdict(*next(lines).split(" ", 1)) for n in range(len(pairs))]

    def _output(self, module):
        source, code, program = (self.folder / name for name in ("pairs.ll", "pairs.o", "pairs"))
        source.write_text(module)
        _run(self.llc, "-O0", "-filetype=obj", "-relocation-model=pic", source, "-o", code)
        _run(*self.cxx, code, self.folder / "runtime.o", "-lm", "-o", program)
        return _run(program)


def _constants(function):
    instructions = [each for block in function.blocks.values() for each in block]
    return {0} | {constant_value(i.operands[0]) for i in instructions if i.opcode == "G_CONSTANT"}


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout
