"""The grammar of TableGen.

`a + b` is a sequence, `rule <<= a` adds an alternative, and `a >> build` is a parse action: `build`
takes the offset where `a` starts, and then the value of each part that has one.
"""

from collections.abc import Callable

import pyparsing as pp

from gicomb.tablegen import limits
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax import terminals
from gicomb.tablegen.syntax.elements import (
    END,
    Choice,
    Commas,
    Element,
    Many,
    Opt,
    Suffixed,
    Symbol,
)
from gicomb.tablegen.syntax.terminals import code, identifier, number, string, variable, word
from gicomb.tablegen.syntax.tokens import WORD_CHARACTERS
from gicomb.tablegen.syntax.tree import (
    Binding,
    BitList,
    Call,
    Check,
    DagLiteral,
    Definition,
    Fault,
    Foreach,
    Instance,
    List,
    Literal,
    Member,
    Name,
    Node,
    Pair,
    Paste,
    Slice,
    Statement,
    Type,
)
from gicomb.tablegen.values import UNSET

Suffix = Callable[[Node], Node | None]
_SHALLOW = 50
"""This many brackets cannot be past the limit, or fill Python's usual stack."""


def _list_type(start: int, element: Type, end: int) -> Type:
    made = Type(start, "list", end)
    made.element = element
    return made


def _bits_type(start: int, width: Literal, end: int) -> Type:
    if not isinstance(width.value, int) or not 0 <= width.value <= limits.BITS_WIDTH:
        message = f"the width of a 'bits' is from 0 to the limit of {limits.BITS_WIDTH:,}"
        raise pp.ParseFatalException("", width.start, message)
    return Type(start, "bits", end, width=width.value)


def _list(start: int, items: list[Node], end: int, typed: tuple[Type, int] | None) -> List:
    return List(start, items, *(typed or (None, end)))


def _call(start: int, name: Name, type: Type | None, arguments: list[Node], end: int) -> Call:
    return Call(start, name.text, type, arguments, end)


def _cond(start: int, cases: list[tuple[Node, Node]], end: int) -> Call:
    return Call(start, "cond", None, [part for case in cases for part in case], end)


def _instantiate(_: int, arguments: list[Pair], end: int) -> Suffix:
    return lambda base: Instance(base, arguments, end) if isinstance(base, Name) else None


def _member(_: int, field: Name) -> Suffix:
    return lambda base: Member(base, field)


def _bit_range(_: int, ranges: list[Pair], end: int) -> Suffix:
    return lambda base: Slice(base, "bits", ranges, end)


def _pair(_: int, first: Node, last: Node | None) -> Pair:
    return first, last


def _index(_: int, first: Pair, more: list[Pair] | None, end: int) -> Suffix:
    kind = "element" if more is None and first[1] is None else "list"
    return lambda base: Slice(base, kind, [first, *(more or ())], end)


def _paste(start: int, operand: Node | None) -> Suffix:
    def paste(base: Node) -> Node:
        pasted = base if isinstance(base, Paste) else Paste(base)
        pasted.parts += [operand] if operand else []
        pasted.end = operand.end if operand else start + 1
        return pasted

    return paste


def _parent(_: int, name: Name, arguments: tuple[list[Pair], int] | None) -> Instance:
    return Instance(name, *(arguments or ((), name.end)))


def _parameters(_: int, parameters: list[Binding]) -> list[Binding]:
    seen = set()
    for each in parameters:
        if each.name.text in seen:
            message = f"there is already a template parameter '{each.name.text}'"
            raise pp.ParseFatalException("", each.name.start, message)
        seen.add(each.name.text)
    return parameters


def _declaration(_: int, field: int | None, type: Type, name: Name, value: Node | None) -> Binding:
    if name.text == "NAME":
        raise pp.ParseFatalException("", name.start, "'NAME' is reserved for the record's name")
    return Binding("field" if field else "declare", type, name, value)


def _record_name(_: int, name: Node | None) -> Node | None:
    return None if isinstance(name, Literal) and name.value is UNSET else name


def _let(_: int, name: Name, bits: list[Pair] | None, value: Node) -> Binding:
    return Binding("let", None, name, value, bits)


def close(bracket: str) -> Symbol:
    """A symbol whose value is the offset of its end."""
    return Symbol(bracket, valued=True)


# Types.

type_ = Choice("a type", first=WORD_CHARACTERS)
type_ <<= Symbol("list") + "<" + type_ + close(">") >> _list_type
type_ <<= Symbol("bits") + "<" + number + close(">") >> _bits_type
type_ <<= terminals.named_type

# Values. In a record's name and after `#`, a `{` opens the body, so it is no suffix there.

simple = Choice("a value", first=WORD_CHARACTERS | set('+-"[{(!?'))
suffix, name_suffix, operand_suffix = Choice("a suffix"), Choice("a suffix"), Choice("a suffix")
value = Suffixed(simple, suffix)
name = Suffixed(simple, name_suffix)
operand = Suffixed(simple, operand_suffix)
name.first = operand.first = simple.first - {"{"}

span = value + Opt((Symbol("...") | Symbol("-")) + value >> (lambda _, __, last: last))
arguments = "<" + Commas(value + Opt("=" + value), ">", empty=True) + close(">")
tagged = value + Opt(":" + variable)
dag_argument = Choice("a dag argument", terminals.bare_variable, tagged)
strings = Many(string) >> terminals.join_strings

simple <<= number
simple <<= word
simple <<= strings
simple <<= close("?") >> (lambda start, end: Literal(start, UNSET, end))
simple <<= "(" + tagged + Commas(dag_argument, ")", empty=True) + close(")") >> DagLiteral
simple <<= "{" + Commas(value, "}", empty=True) + close("}") >> BitList
simple <<= (
    Symbol("[", unless="{")
    + Commas(value, "]", empty=True, trailing=True)
    + close("]")
    + Opt("<" + type_ + close(">"))
) >> _list
simple <<= code
simple <<= (
    Symbol("!cond") + "(" + Commas(value + ":" + value, ")", trailing=True) + close(")") >> _cond
)
simple <<= (
    terminals.operator + Opt("<" + type_ + ">") + "(" + Commas(value, ")", empty=True) + close(")")
) >> _call

instantiation = arguments >> _instantiate
member = Symbol(".", unless=".") + identifier >> _member
more_spans = "," + Commas(span, "]", empty=True, trailing=True)
subscript = Symbol("[", unless="{") + (span >> _pair) + Opt(more_spans) + close("]") >> _index
pasted = "#" + Opt(operand) >> _paste
bit_range = "{" + Commas(span, "}") + close("}") >> _bit_range

for shared in instantiation, member, subscript:
    suffix <<= shared
    name_suffix <<= shared
    operand_suffix <<= shared
name_suffix <<= pasted
suffix <<= pasted
suffix <<= bit_range

# Record bodies.

declaration = Opt(close("field")) + type_ + identifier + Opt("=" + value) >> _declaration
defvar = "defvar" + identifier + "=" + value + ";" >> (
    lambda _, name, value: Binding("defvar", None, name, value)
)
assert_ = "assert" + value + "," + value + ";" >> (lambda _, test, message: Check(test, message))
dump = "dump" + value + ";" >> (lambda _, message: Check(None, message))
assignment = "let" + identifier + Opt("{" + Commas(span, "}") + "}") + "=" + value + ";" >> _let
item = Choice("a field, 'let' or '}'", assignment, defvar, assert_, dump, declaration + ";")
body = Choice("'{' or ';'", Symbol(";") >> (lambda _: ()), "{" + Many(item, "}") + "}")
parameters = Opt("<" + Commas(declaration, ">") + ">" >> _parameters)
record_name = Opt(name >> _record_name)
parents = ":" + Commas(identifier + Opt(arguments) >> _parent)
let_item = identifier + Opt("<" + Commas(span, ">") + ">") + "=" + value >> _let
iterated = Choice(
    "a list or a range",
    "{" + Commas(span, "}") + "}",
    span >> (lambda _, first, last: [(first, last)]),
)

# Statements, by their keyword. Those that hold others end where their body starts.

STATEMENTS: dict[str, Element] = {
    "class": "class" + identifier + parameters + Opt(parents) + body
    >> (lambda _, *parts: Definition(*parts)),
    "def": "def" + record_name + Opt(parents) + body
    >> (lambda _, name, parents, items: Definition(name, None, parents, items)),
    "defm": "defm" + record_name + parents + ";"
    >> (lambda _, name, parents: Definition(name, None, parents)),
    "multiclass": "multiclass" + identifier + parameters + Opt(parents) + Opt(Symbol(";"))
    >> (lambda _, name, parameters, parents, __: Definition(name, parameters, parents)),
    "defvar": defvar,
    "deftype": "deftype" + identifier + "=" + type_ + ";"
    >> (lambda _, name, type: Binding("deftype", type, name)),
    "defset": "defset" + type_ + identifier + "="
    >> (lambda _, type, name: Binding("defset", type, name)),
    "let": "let" + Commas(let_item) + "in",
    "foreach": "foreach" + identifier + "=" + iterated + "in"
    >> (lambda _, variable, ranges: Foreach(variable, ranges)),
    "if": "if" + value + "then",
    "assert": assert_,
    "dump": dump,
    "include": "include" + string,
}
RECORD_NAME = (Symbol("def") | Symbol("defm")) + record_name >> (lambda _, __, name: name)


def parse(kind: str, text: str) -> Statement:
    """The tree of the statement that is all of `text`, whose first word is `kind`."""
    rule = STATEMENTS.get(kind)
    try:
        if rule is None:
            raise pp.ParseException(text, 0, "expected a statement, such as 'def' or 'class'")
        shallow = len(text) <= _SHALLOW or sum(map(text.count, "([{<")) <= _SHALLOW
        if not shallow and (deep := _too_deep(text)):
            return deep
        at, tree = (rule.parseImpl if shallow else deep_stack(rule.parseImpl))(text + END, 0)
        if at < len(text):
            from gicomb.tablegen.syntax.errors import trailing_text

            return trailing_text(text, at)
    except pp.ParseBaseException as error:
        from gicomb.tablegen.syntax.errors import describe

        return describe(text, error.loc, error.msg, isinstance(error, pp.ParseFatalException))
    except RecursionError:
        return Fault("this statement is too long a chain of operations", 0, len(kind), "limit")
    return tree  # type: ignore[no-any-return]


def parse_record_name(text: str) -> Node | Fault | None:
    """Only the name of the `def` or `defm` that is `text`."""
    try:
        return RECORD_NAME.parseImpl(text + END, 0)[1]  # type: ignore[no-any-return]
    except (pp.ParseBaseException, RecursionError):
        return Fault("", 0, 0)


def _too_deep(text: str) -> Fault | None:
    if sum(map(text.count, "([{<")) <= limits.NESTING:
        return None
    from gicomb.tablegen.syntax.errors import too_deep

    return too_deep(text)
