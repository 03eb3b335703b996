"""Names for the generated functions."""

import re


class Identifiers:
    """Makes distinct C++ identifiers from records' names, which can be any text."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def make(self, text: str) -> str:
        if not (text.isascii() and text.isidentifier()) or "__" in text:
            text = re.sub(r"[^A-Za-z0-9]+", "_", text)
        name = stem = text.strip("_")[:200]
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name
