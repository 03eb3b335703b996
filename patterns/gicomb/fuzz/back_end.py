"""What the C++ of a back end suggests about its rules. That C++ is only ever read as text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path

from gicomb.fuzz.hints import code_of, with_callees
from gicomb.matcher.lower import lower
from gicomb.rules.rule import Rule
from gicomb.source.files import read_text
from gicomb.target.instructions import Instruction

_COMBINES = re.compile(rb"GET_GICOMBINER_IMPL|CombinerHelper::")
_NAME = re.compile(r"((?:getOpcodeDef\(|[=!]=|\bcase\b)\s*)?(?:\w+::)*(\w+)")


def combiner_sources(rule_file: Path) -> str:
    """Gives the `.cpp` files beside a rule file, or one folder down, that are about combiners."""
    texts = []
    for path in sorted([*rule_file.parent.glob("*.cpp"), *rule_file.parent.glob("*/*.cpp")]):
        with suppress(OSError):  # A file that cannot be read only gives no hints.
            if path.is_file() and _COMBINES.search(data := path.read_bytes()):
                texts.append(data.decode("utf-8", "replace"))
    return "\n".join(texts)


def helper_text(headers: Iterable[str | PathLike[str]], rule_file: Path | None) -> str:
    """Gives the C++ that rules may call: the headers, and the sources beside any `rule_file`."""
    own = [combiner_sources(rule_file)] if rule_file else []
    return "\n".join([*(read_text(fspath(header)) for header in headers), *own])


def names_in(texts: Sequence[str], in_tests: bool) -> set[str]:
    """Gives the names that C++ compares an opcode with, or else all the others that it has."""
    return {name for text in texts for test, name in _NAME.findall(text) if bool(test) == in_tests}


def find_makers(
    rules: Sequence[Rule], helpers: str, instructions: Mapping[str, Instruction]
) -> dict[str, dict[str, tuple[str, ...]]]:
    """Maps each opcode of the target to the rules that may build it from generic instructions.

    Those are the rules whose C++ names it, other than in a test. Each comes with its root opcodes.
    """
    own = {name for name, instruction in instructions.items() if not instruction.checked}
    makers: dict[str, dict[str, tuple[str, ...]]] = {}
    for rule in rules if own else ():
        texts = with_callees(code_of([*rule.match, *rule.apply]), helpers)
        for opcode in sorted(own & names_in(texts, in_tests=False)):
            if roots := sorted({each.root.opcode for each in lower(rule)} - own):
                makers.setdefault(opcode, {})[rule.name] = tuple(roots)
    return makers
