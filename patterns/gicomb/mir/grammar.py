"""The grammar of one line of a function's body. Each operand is one token."""

import re
import string
from collections.abc import Callable
from typing import Any, NamedTuple

from gicomb.mir.layout import DataLayout
from gicomb.mir.operands import (
    FLOAT_BITS,
    BlockRef,
    FloatConstant,
    Immediate,
    IntConstant,
    Intrinsic,
    MemoryOperand,
    Operand,
    Predicate,
    Register,
    ShuffleMask,
    StackSlot,
    Symbol,
    Verbatim,
)
from gicomb.tablegen.syntax.elements import Choice, Commas, Element, Opt, Token
from gicomb.tablegen.syntax.elements import Symbol as Mark
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import LLT

MAX_BITS = 1 << 23
"""The widest integer of LLVM."""

_STRING = r'"[^"]*"'
_NAME = rf"(?:[-\w.$]+|{_STRING})"
_BLOCK = r"%bb\.(\d{1,9})(?:\.[-\w.$]+)?"
_TYPE = r"[sp]\d{1,9}|<(?:vscale x )?\d{1,9} x [sp]\d{1,9}>"
_OFFSET = r"(?: ([-+]) (\d{1,20}))?"
_REGISTER_FLAGS = (
    "(?:implicit-def|implicit|def|dead|killed|undef|internal|early-clobber|debug-use|renamable) +"
)
_NO_REGISTER = r"(?:bb|stack|fixed-stack|const|jump-table|ir|ir-block|subreg)\."
_REGISTER = (
    rf"((?:{_REGISTER_FLAGS})*)(%(?!{_NO_REGISTER})[-\w$]+|\$\w+)"
    rf"(?:\.(\w+))?(?::(\w+))?(?:\(tied-def (\d{{1,9}})\))?(?: ?\(({_TYPE})\))?(?![-\w$(:])"
)
_ORDERING = rf"(?:syncscope\({_STRING}\)|unordered|monotonic|acquire|release|acq_rel|seq_cst)"
_ATTACHMENT = re.compile(
    "(?:(?:pre|post)-instr-symbol|heap-alloc-marker|pcsections|mmra|cfi-type|deactivation-symbol"
    "|debug-instr-number|debug-location) "
)


def _balanced(depth: int, stop: str) -> str:
    """Text up to one of the characters `stop`, outside of strings and parentheses."""
    nested = rf"|\((?:{_balanced(depth - 1, '')})?\)" if depth else ""
    return rf'(?>[^"()\n{stop}]+|{_STRING}|`[^`]*`{nested})+'


_CAPTURE = re.compile(r"(?<!\\)\((?![?)])")
"""Opens a group of one of the patterns here. A `Token` may have no groups of its own."""
_ITEM = _balanced(4, ",`")


class Line(NamedTuple):
    """The fields of an `Instruction`, which hold no position, so equal lines can share them."""

    defs: tuple[Register, ...]
    opcode: str
    operands: tuple[Operand, ...]
    flags: tuple[str, ...]
    attachments: tuple[str, ...]
    memory: tuple[MemoryOperand, ...]
    bundle: str


def _token(expected: str, first: str, pattern: str, build: Callable[..., Any]) -> Token:
    """A token whose `build` takes the groups of `pattern`, and refuses with `ValueError`."""
    groups = re.compile(pattern, re.ASCII).fullmatch
    known: dict[str, Any] = {}

    def value(start: int, text: str, _: int) -> Any:
        if text not in known:
            found = groups(text)
            assert found
            try:
                known[text] = build(*found.groups())
            except ValueError:
                raise ValueError(f"'{text}' is not valid as {expected}", start) from None
        return known[text]

    return Token(expected, first, f"({_CAPTURE.sub('(?:', pattern)})", value)


class _Results(Commas):
    """Registers, which a flag or an opcode may start like."""

    def __init__(self, register: Token) -> None:
        super().__init__(register)
        self.register = register

    def starts(self, text: str, at: int) -> bool:
        return text[at] in "%$" or self.register.starts(text, at)


class Grammar:
    """Pointer types take their widths from `layout`."""

    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        register = _token("a register", "%$idkuer", _REGISTER, self._register)
        operand = Choice("an operand", register, *_other_operands())
        memory = _token(
            "a memory operand",
            "(",
            rf"\(((?:(?:volatile|non-temporal|dereferenceable|invariant|{_STRING}) )*)"
            rf"(load store|load|store) ((?:{_ORDERING} )*)(?:\(({_TYPE})\)|unknown-size)"
            rf"(?: (?:from|into|on) ({_ITEM}))?((?:, {_ITEM})*)\)",
            self._memory,
        )
        opcode = _token("an opcode", string.ascii_letters, _OPCODE, lambda *words: words)
        operands = Opt(Commas(operand))
        accesses = Opt("::" + Commas(memory))
        self.instruction: Element = (
            Opt(_Results(register) + "=") + opcode + operands + accesses + Opt(Mark("{", True))
        ) >> _line

        self.label = _token(
            "a block label",
            "b",
            rf"bb\.(\d{{1,9}})(?:\.([-\w.$]+))?(?: \(({_balanced(2, '')})\))?:",
            lambda number, name, attributes: (int(number), name or "", attributes or ""),
        )
        successor = _token(
            "a block",
            "%",
            rf"{_BLOCK}(?:\((0x[0-9a-fA-F]+|\d{{1,10}})\))?",
            lambda number, weight: (int(number), weight and int(weight, 0)),
        )
        live_in = _token("a physical register", "$", r"(\$\w+(?::0x[0-9a-fA-F]+)?)", str)
        self.successors = "successors:" + Opt(Commas(successor))
        self.live_ins = "liveins:" + Opt(Commas(live_in))

    def _type(self, text: str | None) -> LLT | None:
        if text is None:
            return None
        *counts, element = text.strip("<>").split(" x ")
        number = int(element[1:])
        single = self.layout.pointer(number) if element[0] == "p" else LLT(number)
        lanes = int(counts[-1]) if counts else 0
        if single.bits > MAX_BITS or (counts and not 0 < lanes < 1 << 16):
            raise ValueError
        return single._replace(lanes=lanes, scalable=len(counts) == 2)

    def _register(
        self, flags: str, name: str, sub: str | None, bank: str | None, tied: str, type: str | None
    ) -> Register:
        tied_to = int(tied) if tied else None
        return Register(name, self._type(type), bank, tuple(flags.split()), sub, tied_to)

    def _memory(
        self, flags: str, access: Any, ordering: str, type: str, location: str, attributes: str
    ) -> MemoryOperand:
        if re.search(r", align (?![1-9]\d{0,9}(?:,|$))", attributes):
            raise ValueError
        return MemoryOperand(
            access,
            self._type(type),
            tuple(re.findall(rf"{_STRING}|\S+", flags)),
            tuple(re.findall(_ORDERING, ordering)),
            location,
            tuple(re.findall(rf", ({_ITEM})", attributes)),
        )


_FLAGS = (
    "frame-setup|frame-destroy|nnan|ninf|nsz|arcp|contract|afn|reassoc|nuw|nsw|exact|nofpexcept"
    "|nomerge|unpredictable|noconvergent|nneg|disjoint|nusw|samesign|inbounds"
)
_OPCODE = rf"((?:(?:{_FLAGS}) +)*)([A-Za-z]\w*)(?![-\w])"


def _other_operands() -> list[Token]:
    """In the order that they are tried."""
    floats = "|".join(FLOAT_BITS)
    return [
        _token("an immediate", "-0123456789", r"(-?\d{1,20})\b", lambda n: Immediate(int(n))),
        _token("a block", "%", _BLOCK, lambda number: BlockRef(int(number))),
        _token("an integer constant", "i", r"i(\d{1,7}) +(-?\w+)", _integer),
        _token("a float constant", "hbfdxp", rf"({floats}) +([-+.\w]+)", FloatConstant.read),
        _token("a predicate", "if", r"(int|float)pred\((\w*)\)", _predicate),
        _token("a shuffle mask", "s", r"shufflemask\(([^()]*)\)", _mask),
        _token("an intrinsic", "i", r"intrinsic\(@([\w.]+)\)", Intrinsic),
        _token(
            "a stack slot",
            "%",
            r"%(fixed-)?stack\.(\d{1,9})(?:\.([-\w.$]+))?(?! [-+])(?![-\w.$])",
            lambda fixed, number, name: StackSlot(bool(fixed), int(number), name or ""),
        ),
        _token(
            "a symbol",
            "t@&%",
            rf"(?:target-flags\(([^()]*)\) )?([@&]{_NAME}|%(?:const|jump-table)\.\d+){_OFFSET}",
            lambda flags, name, sign, offset: Symbol(
                name, int(sign + offset) if sign else 0, flags
            ),
        ),
        _token(
            "an operand",
            string.ascii_letters + "!<%_",
            rf"(?!(?:{_REGISTER_FLAGS})+[%$]|%(?!ir[-.]|subreg\.|(?:fixed-)?stack\.))"
            rf"((?:(?! ::| [{{])(?:[^\n,\"()]|{_STRING}|\((?:{_balanced(4, '')})?\)))+)",
            lambda text: Verbatim(text.rstrip()),
        ),
    ]


def _integer(width: str, text: str) -> IntConstant:
    if not 0 < int(width) <= MAX_BITS:
        raise ValueError
    return IntConstant.of(int(width), int({"true": "1", "false": "0"}.get(text, text)))


def _predicate(kind: str, name: str) -> Predicate:
    if name not in (FLOAT_PREDICATES if kind == "float" else INT_PREDICATES):
        raise ValueError
    return Predicate(kind == "float", name)


def _mask(text: str) -> ShuffleMask:
    lanes = (lane.strip() for lane in text.split(","))
    return ShuffleMask(tuple(None if lane in ("undef", "-1") else int(lane) for lane in lanes))


def _line(
    _: int,
    defs: list[Register] | None,
    words: tuple[str, str],
    items: list[Operand] | None,
    memory: list[MemoryOperand] | None,
    opens_bundle: int | None,
) -> Line:
    operands, attachments = list(items or ()), list[str]()
    while operands and type(last := operands[-1]) is Verbatim and _ATTACHMENT.match(last.text):
        attachments.insert(0, last.text)
        operands.pop()
    return Line(
        tuple(defs or ()),
        words[1],
        tuple(operands),
        tuple(words[0].split()),
        tuple(attachments),
        tuple(memory or ()),
        "{" if opens_bundle else "",
    )
