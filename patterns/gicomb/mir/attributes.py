"""Finds the attributes of each function in a module's IR, as llc prints that."""

import re

_GROUP = re.compile(r"^attributes (#\d+) = \{(.*)\}$", re.M)
_DEFINITION = re.compile(r'^define [^@\n]*@(?:"([^"]*)"|([^(\s]+))(\(.*)$', re.M)


def function_attributes(ir: str) -> dict[str, str]:
    """Maps the name of each defined function to a text that holds all of its attributes."""
    groups = dict(_GROUP.findall(ir))
    return {
        plain or _unescaped(quoted): re.sub(r"#\d+", lambda found: groups.get(found[0], ""), rest)
        for quoted, plain, rest in _DEFINITION.findall(ir)
    }


def _unescaped(name: str) -> str:
    data = re.sub(rb"\\([0-9A-Fa-f]{2})", lambda found: bytes([int(found[1], 16)]), name.encode())
    return data.decode(errors="replace")
