"""Finds what matters in the report that llc prints as it dies."""

import re
from pathlib import Path

_BOILERPLATE = re.compile(r"^(PLEASE submit a bug report|Stack dump).*", re.M | re.S)
_FRAME_PLACE = re.compile(r"^ *#\d+ 0x[0-9a-f]+ .*? (/.*:[1-9]\d*):\d+$", re.M)


def without_stack(stderr: str) -> str:
    """What llc said before its stack dump."""
    return _BOILERPLATE.sub("", stderr)


def verifier_report(stderr: str) -> str:
    """The machine verifier's complaints, without its print of the whole function."""
    complaints = re.findall(
        r"^\*\*\* Bad machine code: .*\n(?:(?!\*\*\*|LLVM ).+\n)*", stderr, re.M
    )
    return "".join(complaints)


def user_frame(stderr: str, generated: Path) -> str | None:
    """The `file:line` of the innermost call that the user wrote, if the stack has symbols.

    A frame with a line is the plugin's or a debug build's. Of those, the user's are the ones
    outside of `generated`, the host's header, LLVM and the system's libraries.
    """
    foreign = re.compile(r"/(include|llvm/(lib|tools))/|/host\.h:|\.[cS]:\d+$")
    places = _FRAME_PLACE.findall(stderr)
    own = (p for p in places if not foreign.search(p) and not Path(p).is_relative_to(generated))
    return next(own, None)
