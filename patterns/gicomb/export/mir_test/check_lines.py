"""The `CHECK` lines of one function, in the format of LLVM's update_mir_test_checks.py."""

import re
from collections import Counter
from typing import NamedTuple

_FLAGS_SINCE = dict.fromkeys(("unpredictable", "noconvergent", "nneg", "nusw"), 22)
_FLAGS_SINCE |= dict.fromkeys(("samesign", "inbounds"), 22)
"""The script of an earlier release leaves the results of an instruction with such a flag alone."""

_SHORT_NAMES = {
    "CONSTANT": "C",
    "EXTRACT_VECTOR_ELT": "EVEC",
    "FCONSTANT": "C",
    "GLOBAL_VALUE": "GV",
    "IMPLICIT_DEF": "DEF",
    "INSERT_VECTOR_ELT": "IVEC",
    "INTRINSIC": "INT",
    "INTRINSIC_W_SIDE_EFFECTS": "INT",
    "MERGE_VALUES": "MV",
    "SHUFFLE_VECTOR": "SHUF",
    "UNMERGE_VALUES": "UV",
}
_PSEUDO = "_PSEUDO"

_NUMBERED = re.compile(r"%\d+\b")
_RESULT = re.compile(r"(?:dead |undef )*(%\d+)[.:a-z\d_]*(?:\([<>a-z\d ]+\))?")
_DEFINITION = re.compile(r" *(?P<results>[^=]+) = (?P<flags>(?:[a-z-]+ )*)(?P<opcode>[A-Zt]\w+)")
_LABEL = re.compile(r" *bb\.\d+.*:")


class CheckLines(NamedTuple):
    lines: list[str]
    """The comments, indented as they stand in the test."""
    in_block: bool
    """Whether they go before the first instruction, and not before the first block's label."""


def check_lines(name: str, body: str, in_block: bool, release: int) -> CheckLines:
    """Gives the lines that require all of `body`, which is a function's as llc printed it.

    They go `in_block` if the input has one block, and then leave out its label.
    """
    lines = with_variables(body, release)[in_block:]
    margin = re.match(" *", lines[0] if lines else "")[0]  # type: ignore[index]
    checks = [f"CHECK-LABEL: name: {name}"] if lines else []
    directive = "CHECK"
    for line in lines:
        if line.strip():
            checks.append(f"{directive}: {line[len(margin) :]}".rstrip())
            directive = "CHECK-NEXT"
        else:  # llc indents its empty lines, which is too much for CHECK-EMPTY.
            checks.append(f"CHECK-NEXT: {{{{{line}$}}}}")
    return CheckLines([f"{margin}; {check}" for check in checks], in_block)


def is_label(line: str) -> bool:
    return _LABEL.fullmatch(line) is not None


def with_variables(body: str, release: int) -> list[str]:
    """Gives the lines of a body, with a variable of FileCheck for each numbered register.

    A use above the register's def keeps its number, as does a def beside a named one.
    """
    variables: dict[str, str] = {}
    counts = Counter[str]()
    lines = []
    for line in body.removesuffix("\n").splitlines():
        opcode, defined = _definition(line, release)
        for register in defined:
            if register not in variables:
                stem = _stem(opcode)
                variables[register] = f"{stem}{counts[stem] or ''}"
                counts[stem] += 1

        def variable(found: re.Match[str], unbound: list[str] = defined) -> str:
            if (register := found[0]) in unbound:
                unbound.remove(register)
                return f"[[{variables[register]}:%[0-9]+]]"
            return f"[[{variables[register]}]]" if register in variables else register

        lines.append(_NUMBERED.sub(variable, line))
    return lines


def _definition(line: str, release: int) -> tuple[str, list[str]]:
    """Gives an instruction's opcode, and the registers for which the line binds variables."""
    if not (found := _DEFINITION.match(line)):
        return "", []
    results = [_RESULT.fullmatch(each) for each in found["results"].split(", ")]
    is_known = all(_FLAGS_SINCE.get(flag, 0) <= release for flag in found["flags"].split())
    return found["opcode"], [each[1] for each in results if each and is_known and all(results)]


def _stem(opcode: str) -> str:
    """Gives the name of the first variable for an opcode. Later ones have a number after it."""
    stem = opcode.removeprefix("G_")
    if stem.endswith(_PSEUDO):  # The format keeps as many letters as this ending has.
        stem = stem[: len(_PSEUDO)]
    stem = _SHORT_NAMES.get(stem, stem)
    return f"{stem}_" if stem[-1].isdigit() else stem
