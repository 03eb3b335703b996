"""The plurals, the colours and the reasons for failure in all text that is shown to people."""

from typing import Literal

Style = Literal[
    "bold", "red", "green", "magenta", "cyan", "error", "warning", "hint", "note", "help"
]

_ANSI_CODES: dict[Style, str] = {
    "bold": "1",
    "red": "31",
    "green": "32",
    "magenta": "35",
    "cyan": "36",
    "error": "1;31",
    "warning": "1;35",
    "hint": "1;34",
    "note": "1;36",
    "help": "1;32",
}


def counted(number: int, noun: str) -> str:
    """Gives a number and its noun, such as `1 rule` or `2,000 rules`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def paint(text: str, style: Style | None, colour: bool) -> str:
    """Gives `text` in a style for a terminal, or unchanged if `colour` is off."""
    return f"\x1b[{_ANSI_CODES[style]}m{text}\x1b[0m" if colour and style else text


def reason(error: OSError) -> str:
    """Gives the system's words for a failure, starting in lower case as gicomb's messages do."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
