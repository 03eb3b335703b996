"""Gives match data the value that it starts with in gicomb's matcher. llvm-tblgen gives it none."""

import re

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Local
from gicomb.target.releases import FUSED_CODE

_HAS_CONSTRUCTOR = re.compile(
    r"(llvm::)?(Register|LLT|APInt|BuildFnTy|(Small\w+|std::(?!array\b)\w+)\s*<.*>)"
)
_INTEGER = re.compile(r"((unsigned|signed|long|short|int|char|size_t|u?int\d+_t)\s*)+")
_ASSIGNS = re.compile(r"\s*=[^=]")


def initializers(candidate: Candidate, release: int) -> list[str]:
    """Gives a statement for each variable that needs one.

    Until a rule's match and apply became one function, a variable kept its value between matches.
    """
    return [
        f"${{{name}}} = {_no_value(name, type.strip())};"
        for name, type, _ in candidate.rule.match_data
        if not (release >= FUSED_CODE and _HAS_CONSTRUCTOR.fullmatch(type.strip()))
        and not _is_assigned_first(candidate, Local("data", name))
    ]


def _no_value(name: str, type: str) -> str:
    """Braces would not do for a struct that has an `LLT`, whose constructor is explicit."""
    if type.endswith("*"):
        return "nullptr"
    if _INTEGER.fullmatch(type):
        return "0"
    return f"{type}()" if re.fullmatch(r"[\w:]+(<.*>)?", type) else f"decltype(${{{name}}})()"


def _is_assigned_first(candidate: Candidate, data: Local) -> bool:
    """Whether the code never names the variable, or starts with a statement that sets it."""
    codes = *candidate.rewrite.match_code, *candidate.rewrite.apply_code
    pieces = [p for code in codes for p in code.pieces if not isinstance(p, str) or p.strip()]
    if data not in pieces:
        return True
    first, *rest = pieces
    if first != data or not rest or not isinstance(rest[0], str) or not _ASSIGNS.match(rest[0]):
        return False
    ends = (at for at, piece in enumerate(rest) if isinstance(piece, str) and ";" in piece)
    return data not in rest[: next(ends, len(rest))]
