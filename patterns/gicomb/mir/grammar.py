"""The grammar of one line of a function's body, in pyparsing. Each operand is one token.

In `a - b`, `b` must follow once `a` has matched, so an error is reported where it is.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import pyparsing as pp

from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.mir.layout import DataLayout
from gicomb.target.flags import FLAG_WORDS, FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import FORMATS, LLT, Kind, float_type

MAX_BITS = 1 << 23
"""The width of LLVM's widest integer."""
_REMEMBERED = 4096
"""How many operands of each kind are kept for reuse."""

_STRING = r'"[^"]*"'
_NAME = rf"(?:[-\w.$]+|{_STRING})"
_BLOCK = r"%bb\.(\d{1,9})(?:\.[-\w.$]+)?"
_ELEMENT = rf"(?:[sip]\d{{1,9}}|{'|'.join(FORMATS)})"
_TYPE = rf"{_ELEMENT}|<(?:vscale x )?\d{{1,9}} x {_ELEMENT}>"
_FORMATS_BY_NAME = {format.ir_name: format for format in FORMATS.values()}
_OFFSET = r"(?: ([-+]) (\d{1,20}))?"
_REGISTER_FLAGS = (
    "(?:implicit-def|implicit|def|dead|killed|undef|internal|early-clobber|debug-use|renamable) +"
)
_NO_REGISTER = r"(?:bb|stack|fixed-stack|const|jump-table|ir|ir-block|subreg)\."
_REGISTER = (
    rf"((?:{_REGISTER_FLAGS})*)(%(?!{_NO_REGISTER})[-\w$]+|\$\w+)"
    rf"(?:\.(\w+))?(?::(\w+))?(?:\(tied-def (\d{{1,9}})\))?(?: ?\(({_TYPE})\))?(?![-\w$(:])"
)
_OPCODE = rf"((?:(?:{'|'.join(FLAG_WORDS.values())}) +)*)([A-Za-z]\w*)(?![-\w])"
_ORDERING = rf"(?:syncscope\({_STRING}\)|unordered|monotonic|acquire|release|acq_rel|seq_cst)"
_ATTACHMENT = re.compile(
    "(?:(?:pre|post)-instr-symbol|heap-alloc-marker|pcsections|mmra|cfi-type|deactivation-symbol"
    "|debug-instr-number|debug-location) "
)


def _balanced(depth: int, stop: str) -> str:
    """The pattern of text up to a character of `stop`, outside strings and parentheses."""
    nested = rf"|\((?:{_balanced(depth - 1, '')})?\)" if depth else ""
    return rf'(?>[^"()\n{stop}]+|{_STRING}|`[^`]*`{nested})+'


_ITEM = _balanced(4, ",`")


def _element(name: str, pattern: str, as_match: bool = False) -> pp.ParserElement:
    """A terminal, which takes the blanks after it."""
    element = pp.Regex(rf"(?:{pattern})[ \t\r\f]*", re.ASCII, as_match=as_match)
    return element.set_name(name).leave_whitespace()


def _token(name: str, pattern: str, build: Callable[..., Any]) -> pp.ParserElement:
    """A terminal whose value `build` makes of the groups. It refuses with `ValueError`."""
    build = lru_cache(_REMEMBERED)(build)

    def action(text: str, start: int, found: pp.ParseResults) -> list[Any]:
        try:
            return [build(*found[0].groups())]
        except ValueError:
            message = f"'{found[0][0].rstrip()}' is not valid as {name}"
            raise pp.ParseFatalException(text, start, message) from None

    return _element(name, pattern, as_match=True).set_parse_action(action)


def _symbol(text: str) -> pp.ParserElement:
    return _element(f"'{text}'", re.escape(text)).suppress()


def _commas(item: pp.ParserElement) -> pp.ParserElement:
    return item + pp.ZeroOrMore(_symbol(",") - item)


def _or_nothing(name: str, items: pp.ParserElement, before: str) -> pp.ParserElement:
    """A group of the items. It is empty if the pattern `before` comes in their place."""
    return pp.Group((items | _element(name, f"(?={before})").suppress()).set_name(name))


def _whole(line: pp.ParserElement) -> pp.ParserElement:
    return (line - _element("',' or the end of the line", r"\Z").suppress()).parse_with_tabs()


class Grammar:
    """The kinds of line. Pointer types take their widths from `layout`."""

    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        register = _token("a register", _REGISTER, self._register)
        operand = pp.MatchFirst([register, *_other_operands()]).set_name("an operand")
        memory = _token(
            "a memory operand",
            rf"\(((?:(?:volatile|non-temporal|dereferenceable|invariant|{_STRING}) )*)"
            rf"(load store|load|store) ((?:{_ORDERING} )*)(?:\(({_TYPE})\)|unknown-size)"
            rf"(?: (?:from|into|on) ({_ITEM}))?((?:, {_ITEM})*)\)",
            self._memory,
        )
        instruction = _whole(
            _or_nothing("a register", _commas(register) - _symbol("="), before="[^%$]")
            - _token("an opcode", _OPCODE, lambda flags, opcode: (tuple(flags.split()), opcode))
            - _or_nothing("an operand", _commas(operand), before=r"::|\{|\Z")
            - pp.Group(pp.Opt(_symbol("::") - _commas(memory)))
            - pp.Opt(_token("'{'", r"(\{)", str), "")
        ).set_parse_action(_instruction)

        # Most lines have only registers. This shortcut reads such a line with one element.
        self._register_of = lru_cache(_REMEMBERED)(self._read_register)
        plain = rf"(?:([%$][^=]*) = |(?!{_REGISTER_FLAGS})){_OPCODE} ([%$].*)"
        shortcut = _element("an instruction", plain, as_match=True).set_parse_action(self._plain)
        self.instruction = (shortcut | instruction).set_name("a register").parse_with_tabs()

        label = _token(
            "a block label",
            rf"bb\.(\d{{1,9}})(?:\.([-\w.$]+))?(?: \(({_balanced(2, '')})\))?:",
            lambda number, name, attributes: (int(number), name or "", attributes or ""),
        )
        self.label = _whole(label)
        successor = _token(
            "a block",
            rf"{_BLOCK}(?:\((0x[0-9a-fA-F]+|\d{{1,10}})\))?",
            lambda number, weight: (int(number), weight and int(weight, 0)),
        )
        live_in = _token("a physical register", r"(\$\w+(?::0x[0-9a-fA-F]+)?)", str)
        self.successors, self.live_ins = (
            _whole(_symbol(key) - _or_nothing(item.name, _commas(item), before=r"\Z"))
            for key, item in (("successors:", successor), ("liveins:", live_in))
        )

    def _plain(self, found: pp.ParseResults) -> Instruction:
        results, flags, opcode, operands = found[0].groups()
        defs = tuple(map(self._register_of, results.split(", "))) if results else ()
        uses = tuple(map(self._register_of, operands.split(", ")))
        return Instruction(defs, opcode, uses, tuple(flags.split()))

    def _read_register(self, text: str) -> mir.Register:
        """Declines anything else, so that the full rule reads the line or reports its error."""
        with suppress(ValueError):
            if found := re.fullmatch(_REGISTER, text, re.ASCII):
                return self._register(*found.groups())
        raise pp.ParseException("")

    def _type(self, text: str | None) -> LLT | None:
        if text is None:
            return None
        *counts, element = text.strip("<>").split(" x ")
        if element in FORMATS:
            single = float_type(Kind(element))
        elif element[0] == "p":
            single = self.layout.pointer(int(element[1:]))
        else:
            single = LLT(int(element[1:]), kind=Kind(element[0]))
        lanes = int(counts[-1]) if counts else 0
        if single.bits > MAX_BITS or (counts and not 0 < lanes < 1 << 16):
            raise ValueError
        return single._replace(lanes=lanes, scalable=len(counts) == 2)

    def _register(
        self, flags: str, name: str, sub: str | None, bank: str | None, tied: str, type: str | None
    ) -> mir.Register:
        tied_to = int(tied) if tied else None
        return mir.Register(name, self._type(type), bank, tuple(flags.split()), sub, tied_to)

    def _memory(
        self, flags: str, access: Any, ordering: str, type: str, location: str, attributes: str
    ) -> mir.MemoryOperand:
        if re.search(r", align (?![1-9]\d{0,9}(?:,|$))", attributes):
            raise ValueError
        return mir.MemoryOperand(
            access,
            self._type(type),
            tuple(re.findall(rf"{_STRING}|\S+", flags)),
            tuple(re.findall(_ORDERING, ordering)),
            location,
            tuple(re.findall(rf", ({_ITEM})", attributes)),
        )


def _other_operands() -> list[pp.ParserElement]:
    """The operands that are not registers, in the order in which they are tried."""
    floats = "|".join(_FORMATS_BY_NAME)
    return [
        _token("an integer constant", r"i(\d{1,7}) +(-?\w+)", _integer),
        _token("an immediate", r"(-?\d{1,20})\b", lambda n: mir.Immediate(int(n))),
        _token("a block", _BLOCK, lambda number: mir.BlockRef(int(number))),
        _token("a predicate", r"(int|float)pred\((\w*)\)", _predicate),
        _token(
            "a float constant",
            rf"({floats}) +([-+.\w]+(?:\(\w*\))?)",
            lambda name, text: mir.FloatConstant.read(_FORMATS_BY_NAME[name], text),
        ),
        _token("a shuffle mask", r"shufflemask\(([^()]*)\)", _mask),
        _token("an intrinsic", r"intrinsic\(@([\w.]+)\)", mir.Intrinsic),
        _token(
            "a stack slot",
            r"%(fixed-)?stack\.(\d{1,9})(?:\.([-\w.$]+))?(?! [-+])(?![-\w.$])",
            lambda fixed, number, name: mir.StackSlot(bool(fixed), int(number), name or ""),
        ),
        _token(
            "a symbol",
            rf"(?:target-flags\(([^()]*)\) )?([@&]{_NAME}|%(?:const|jump-table)\.\d+){_OFFSET}",
            lambda flags, name, sign, offset: mir.Symbol(
                name, int(sign + offset) if sign else 0, flags
            ),
        ),
        _token(
            "an operand",
            rf"(?!(?:{_REGISTER_FLAGS})+[%$])(?=[A-Za-z!<_]|%(?:ir[-.]|subreg\.|(?:fixed-)?stack\.))"
            rf"((?:(?! ::| [{{])(?:[^\n,\"()]|{_STRING}|\((?:{_balanced(4, '')})?\)))+)",
            lambda text: mir.Verbatim(text.rstrip()),
        ),
    ]


def _integer(width: str, text: str) -> mir.IntConstant:
    if not 0 < int(width) <= MAX_BITS:
        raise ValueError
    return mir.IntConstant.of(int(width), int({"true": "1", "false": "0"}.get(text, text)))


def _predicate(kind: str, name: str) -> mir.Predicate:
    if name not in (FLOAT_PREDICATES if kind == "float" else INT_PREDICATES):
        raise ValueError
    return mir.Predicate(kind == "float", name)


def _mask(text: str) -> mir.ShuffleMask:
    lanes = (lane.strip() for lane in text.split(","))
    return mir.ShuffleMask(tuple(None if lane in ("undef", "-1") else int(lane) for lane in lanes))


def _instruction(parts: pp.ParseResults) -> Instruction:
    defs, (flags, opcode), items, memory, bundle = parts
    operands, attachments = list(items), list[str]()
    while operands and type(last := operands[-1]) is mir.Verbatim and _ATTACHMENT.match(last.text):
        attachments.insert(0, last.text)
        operands.pop()
    return Instruction(
        tuple(defs), opcode, tuple(operands), flags, tuple(attachments), tuple(memory), bundle
    )
