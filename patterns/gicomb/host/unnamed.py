"""Names the unnamed functions of translated IR. llc prints MIR for them that it cannot read."""

import re

from gicomb.mir.ir_text import with_named_globals

_NO_NAME = re.compile(r"(?m)^(name: +)''(?=\r?$)")
_DEFINITION = re.compile(r"(?m)^ +define (?!available_externally )[^@\n]*@(\d+)\(")
"""llc makes no MIR for a function that is `available_externally`."""


def with_names(mir: str) -> str:
    """Calls `@0` `@__unnamed_0`, in MIR that llc printed, if it has a function with no name.

    All numbered globals are named, since their numbers would otherwise have gaps.
    """
    numbers = _DEFINITION.findall(mir)
    if not numbers or len(numbers) != len(_NO_NAME.findall(mir)):
        return mir
    mir, prefix = with_named_globals(mir)
    names = (prefix + number for number in numbers)
    return _NO_NAME.sub(lambda found: found[1] + next(names), mir)
