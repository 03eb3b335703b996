"""The tokens of the grammar: names, numbers and strings."""

from gicomb.tablegen.syntax.elements import Token
from gicomb.tablegen.syntax.tokens import STRING, WORD_CHARACTERS
from gicomb.tablegen.syntax.tree import Literal, Name, Node, String, Type
from gicomb.tablegen.values import Bits, wrap

_SIMPLE_TYPES = frozenset({"bit", "int", "string", "code", "dag"})
KEYWORDS = _SIMPLE_TYPES | {
    *("assert", "bits", "class", "def", "defm", "defset", "deftype", "defvar", "dump", "else"),
    *("false", "field", "foreach", "if", "in", "include", "let", "list", "multiclass", "then"),
    "true",
}
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}


def _name(start: int, text: str, end: int) -> Name:
    if text in KEYWORDS:
        raise ValueError
    return Name(start, text, end)


def _word(start: int, text: str, end: int) -> Node:
    if text not in KEYWORDS:
        return Name(start, text, end)
    if text not in ("true", "false"):
        raise ValueError
    return Literal(start, int(text == "true"), end)


def _type(start: int, text: str, end: int) -> Type:
    if text in _SIMPLE_TYPES:
        return Type(start, "string" if text == "code" else text, end)
    return Type(start, "class", end, _name(start, text, end).text)


def _number(start: int, text: str, end: int) -> Literal:
    base = {"0x": 16, "0b": 2}.get(text[:2], 10)
    digits = text[2:] if base != 10 else text.lstrip("+-")
    significant = digits.lstrip("0") or "0"
    value = int(significant, base) if len(significant) <= 64 else 1 << 64
    if value > (1 << 63 if text[0] == "-" else (1 << 64) - 1):
        raise ValueError("this number does not fit in 64 bits", start)
    if base == 2:
        return Literal(start, Bits([int(digit) for digit in reversed(digits)]), end)
    return Literal(start, wrap(-value if text[0] == "-" else value), end)


def _string(start: int, text: str, end: int) -> String:
    if end - start == len(text):
        raise ValueError("this string is not closed on its line", start)
    parts, runs, length, at = [], [], 0, 1
    while True:
        escape = text.find("\\", at)
        stop = len(text) if escape < 0 else escape
        parts.append(text[at:stop])
        runs.append((length, length := length + stop - at, start + at, start + stop))
        if escape < 0:
            return String(start, "".join(parts), runs, end)
        if text[escape + 1] not in _ESCAPES:
            raise ValueError("a string's escapes are \\\\, \\', \\\", \\t and \\n", start + escape)
        at = escape + 2
        parts.append(_ESCAPES[text[escape + 1]])
        runs.append((length, length := length + 1, start + escape, start + at))


def _code(start: int, text: str, end: int) -> String:
    if end - start == len(text) + 2:
        raise ValueError("this code block has no closing '}]'", start)
    return String(start, text, (), end)


def join_strings(start: int, strings: list[String]) -> String:
    """Strings side by side are one."""
    if len(strings) == 1:
        return strings[0]
    runs, shift = [], 0
    for each in strings:
        runs += [(first + shift, last + shift, a, b) for first, last, a, b in each.runs]
        shift += len(each.text)
    return String(start, "".join(each.text for each in strings), runs, strings[-1].end)


_WORD = r"(\d*+[A-Za-z_]\w*+)"
_VARIABLE = r"\$([A-Za-z_]\w*+)"
identifier = Token("a name", WORD_CHARACTERS, _WORD, _name)
word = Token("a value", WORD_CHARACTERS, _WORD, _word)
named_type = Token("a type", WORD_CHARACTERS, _WORD, _type)
variable = Token("a '$name'", "$", _VARIABLE, Name)
bare_variable = Token("a '$name'", "$", _VARIABLE, lambda *parts: (None, Name(*parts)))
operator = Token("an operator", "!", r"!([A-Za-z]+)", Name)
number = Token("a number", "0123456789+-", r"(0x[\da-fA-F]+|0b[01]+|[-+]?\d+\b)", _number)
string = Token("a string", '"', f'({STRING})"?', _string)
code = Token("code", "[", r"\[\{([^}]*(?:\}(?!\])[^}]*)*)(?:\}\])?", _code)
