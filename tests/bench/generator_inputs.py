"""What the generator benchmark compiles."""

import random
import re
import shutil
from pathlib import Path
from typing import NamedTuple

HEADER = """\
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
def BenchISA : InstrInfo;
def Bench : Target { let InstructionSet = BenchISA; }
"""
OPCODES = ("ADD", "SUB", "MUL", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX", "SDIV", "UDIV")
GENERIC = "no target"
MISSPELT = "G_UMNI"
COMBINE = "llvm/Target/GlobalISel/Combine.td"


class Input(NamedTuple):
    target: str
    path: Path
    include_dirs: list[Path]
    combiners: list[str]

    def includes(self):
        return [f"-I{folder}" for folder in self.include_dirs]


def back_ends(source):
    """Every combiner that the source tree's own build generates, found in its CMake files."""
    command = r'LLVM_TARGET_DEFINITIONS (\S+)\)|-combiners="?(\w+)'
    for build_file in sorted(source.glob("lib/Target/*/CMakeLists.txt")):
        folder, combiners, current = build_file.parent, {}, None
        for definitions, combiner in re.findall(command, build_file.read_text()):
            current = definitions or current
            if combiner:
                combiners.setdefault(current, []).append(combiner)
        for name, names in combiners.items():
            yield Input(
                folder.name, folder / name, [folder, source / "include", folder.parent], names
            )


def generic(folder, include_dir):
    path = folder / "generic.td"
    path.write_text(HEADER + 'def Generic : GICombiner<"GenericImpl", [all_combines]>;\n')
    return Input(GENERIC, path, [include_dir], ["Generic"])


def with_gicomb_combines(stock, folder, include_dir):
    """`stock` with `gicomb_combines` in place of `all_combines`, in a copy of its rule file.

    That group lists records of LLVM 22, so the generic rules and opcodes come from `include_dir`.
    A generic rule that the back end lists, and that LLVM 22 no longer has, is left out.
    """
    shadow, name = folder / f"{stock.target} with gicomb_combines", f"{stock.target}Combine.td"
    (shadow / COMBINE).parent.mkdir(parents=True)
    for header in COMBINE, "llvm/Target/GenericOpcodes.td":
        shutil.copy(Path(include_dir, header), shadow / header)
    text, line = (stock.path.parent / name).read_text(), f'include "{COMBINE}"\n'
    assert line in text and "all_combines" in text, f"{name} does not list all_combines"
    text = text.replace(line, line + 'include "gicomb/Combines.td"\n')
    older = next(path for each in stock.include_dirs if (path := each / COMBINE).is_file())
    for gone in _defined_in(older) - _defined_in(shadow / COMBINE):
        text = re.sub(rf"\b{gone},", "", text)
    (shadow / name).write_text(re.sub(r"\ball_combines\b", "gicomb_combines", text))
    return stock._replace(include_dirs=[shadow, *stock.include_dirs])


def _defined_in(path):
    return set(re.findall(r"(?m)^def +(\w+)", path.read_text()))


def misspelt(good, folder):
    """`good` with a misspelt opcode, in a copy of its rule file that is first on the include path.

    A target whose rule file has no patterns gets a faulty rule after all else.
    """
    first_opcode = re.compile(r"(?m)^( *\(match \((?:wip_match_opcode )?)G_\w+")
    name = COMBINE if good.target == GENERIC else f"{good.target}Combine.td"
    shadow = folder / f"misspelt {good.target}"
    (shadow / name).parent.mkdir(parents=True)
    for path in (directory / name for directory in good.include_dirs):
        if path.is_file() and first_opcode.search(text := path.read_text()):
            (shadow / name).write_text(first_opcode.sub(rf"\1{MISSPELT}", text, count=1))
            return good._replace(include_dirs=[shadow, *good.include_dirs])
    (shadow / "faulty.td").write_text(
        f'include "{good.path.name}"\n'
        "def faulty : GICombineRule<(defs root:$d),\n"
        f"  (match ({MISSPELT} $d, $x, $x)), (apply (COPY $d, $x))>;\n"
        'def Faulty : GICombiner<"FaultyImpl", [faulty]>;\n'
    )
    return good._replace(path=shadow / "faulty.td", combiners=["Faulty"])


def synthetic(folder, include_dir, count):
    """Distinct rules that each match three instructions and a constant, and build two."""
    choose = random.Random(count).choice
    rules = [
        f"def rule{n} : GICombineRule<(defs root:$out),\n"
        f"  (match (G_{choose(OPCODES)} $p, $a, {n + 2}), (G_{choose(OPCODES)} $q, $b, $c),\n"
        f"         (G_{choose(OPCODES)} $out, $p, $q)),\n"
        f"  (apply (G_{choose(OPCODES)} $t, $a, $b), (G_{choose(OPCODES)} $out, $t, $c))>;\n"
        for n in range(count)
    ]
    names = ", ".join(f"rule{n}" for n in range(count))
    path = folder / f"synthetic{count}.td"
    path.write_text(HEADER + "".join(rules) + f'def Many : GICombiner<"ManyImpl", [{names}]>;\n')
    return Input(f"{count:,} rules", path, [include_dir], ["Many"])
