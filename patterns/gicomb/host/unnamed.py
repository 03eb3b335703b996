"""Names the unnamed functions of translated IR. llc prints MIR for them that it cannot read."""

import re

_NO_NAME = re.compile(rb"(?m)^(name: +)''(?=\r?$)")
_DEFINITION = re.compile(rb"(?m)^ +define (?!available_externally )[^@\n]*@(\d+)\(")
"""llc makes no MIR for a function that is `available_externally`."""
_STRING_OR_NUMBERED = re.compile(rb'"[^"\n]*"|@(\d+)\b')


def with_names(mir: bytes) -> bytes:
    """Calls `@0` `@__unnamed_0`, in MIR that llc printed, if it has a function with no name.

    All numbered globals are named, since their numbers would otherwise have gaps.
    """
    numbers = _DEFINITION.findall(mir)
    if not numbers or len(numbers) != len(_NO_NAME.findall(mir)):
        return mir
    prefix = b"__unnamed_"
    while prefix in mir:
        prefix += b"_"
    names = (prefix + number for number in numbers)
    mir = _NO_NAME.sub(lambda found: found[1] + next(names), mir)
    return _STRING_OR_NUMBERED.sub(lambda f: b"@" + prefix + f[1] if f[1] else f[0], mir)
