"""The grammar of TableGen, in pyparsing.

`a + b` is a sequence. All that comes after a `-` in one must follow once the part before it has
matched, so an error is reported where it is and nested text is not parsed again. `rule` and
`enclosed` attach the `actions` that build the tree. An alternative that uses `phrases` is a
shortcut for those after it.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from string import digits
from typing import Any

import pyparsing as pp
from pyparsing import Opt, ParserElement

from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax import actions, errors, phrases, terminals, tree
from gicomb.tablegen.syntax.terminals import BLANKS, identifier, symbol, token
from gicomb.tablegen.syntax.tokens import BLANK, STRING
from gicomb.tablegen.syntax.tokens import WORD_CHARACTERS as WORD
from gicomb.tablegen.syntax.tree import Binding, Node, Slice

VALUE = WORD | set('+-"[{(!?')
"""The characters with which a value can start."""


class Choice(pp.MatchFirst):
    """A `MatchFirst` that tries only the alternatives that can start with the next character.

    Each alternative is paired with those characters. The last one to fail gives the error.
    """

    def __init__(self, name: str, *alternatives: tuple[Iterable[str], ParserElement]) -> None:
        super().__init__([element for _, element in alternatives])
        self.set_name(name).set_whitespace_chars(BLANKS)
        self.callPreparse = True  # pyparsing then skips blanks before it calls `parseImpl`.
        self.starting_with: dict[str, list[ParserElement]] = {}
        for characters, element in alternatives:
            for character in characters:
                self.starting_with.setdefault(character, []).append(element)

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Any:
        candidates = self.starting_with.get(text[at : at + 1], [])
        for element in candidates:
            try:
                return element._parse(text, at, do_actions, False)
            except pp.ParseException:
                if element is candidates[-1]:
                    raise
        raise pp.ParseException(text, at, self.errmsg, self)


def rule(pattern: ParserElement, build: Callable[..., Any]) -> ParserElement:
    """The value is `build(start, *parts)`. Symbols are left out of the parts."""
    return pattern.set_parse_action(
        lambda _, start, parts: [build(start, *[each for each in parts if type(each) is not str])]
    )


def enclosed(pattern: ParserElement, build: Callable[..., Any]) -> ParserElement:
    """For a pattern that ends in a closing bracket, the value is `build(start, parts, end)`."""
    return rule(pattern, lambda start, *parts: build(start, [*parts[:-1]], parts[-1].end()))


def commas(item: ParserElement) -> ParserElement:
    return item + pp.ZeroOrMore(comma - item)


def up_to(
    bracket: str,
    item: ParserElement,
    of_run: Callable[[list[Any]], list[Any]] | None = None,
    *,
    empty: bool = True,
    trailing_comma: bool = False,
) -> ParserElement:
    """Items, each with its comma, and then a closing bracket, which is the last value.

    With `of_run`, a run of plain items is read at once, and that function makes their values.
    """
    separator = pp.Regex(rf",|(?=\{bracket})").set_name(f"',' or '{bracket}'")
    entry = item - separator.set_whitespace_chars(BLANKS)
    if of_run:
        starts = VALUE | {"$"}
        entry = Choice(item.name, (starts, phrases.run_before(bracket, of_run)), (starts, entry))
    close = token(item.name, "(?<!,)" * (not trailing_comma) + rf"{BLANK}*\{bracket}")
    return (pp.ZeroOrMore if empty else pp.OneOrMore)(entry) - close.leave_whitespace()


comma, colon, semicolon, equals = map(symbol, ",:;=")
open_angle, open_paren, open_brace = map(symbol, "<({")
open_square, close_angle = symbol("[", unless="{"), token("'>'", ">")
type_, value = pp.Forward(), pp.Forward()
type_.set_name("a type").set_whitespace_chars(BLANKS)
value.set_name("a value").set_whitespace_chars(BLANKS)

# Types.

list_type = symbol("list") - open_angle + type_ + close_angle
bits_type = symbol("bits") - open_angle + terminals.number + close_angle
type_ <<= Choice(
    "a type",
    ("l", enclosed(list_type, lambda start, parts, end: tree.Type.list_of(start, parts[0], end))),
    ("b", enclosed(bits_type, actions.bits_type)),
    (WORD, terminals.named_type),
)

# Values.

dash = Choice("a range", (".", symbol("...")), ("-", symbol("-")))
span = rule(value + Opt(dash - value), actions.pair).set_name("a value")
tagged = rule(value + Opt(colon - terminals.variable), actions.pair)
operand = Choice("a dag argument", ("$", pp.Empty() - terminals.bare_variable), (VALUE, tagged))
operands = up_to(")", operand, list)

argument = rule(value + Opt(equals - value), actions.pair).set_name("a value")
arguments = up_to(">", argument, phrases.untagged)
instance = rule(terminals.template_opening - arguments, actions.instance)
type_argument = rule(open_angle - type_ + close_angle, actions.as_list)
list_ = (
    open_square - up_to("]", value, phrases.values, trailing_comma=True) + Opt(type_argument, None)
)
case = (value - colon + value).set_name("a value")
cond = symbol("!cond") - open_paren + up_to(")", case, empty=False, trailing_comma=True)
case_or_default = rule(value + Opt(colon - value), actions.pair).set_name("a value")
switch = symbol("!switch") - open_paren + value + comma + up_to(")", case_or_default, empty=False)
call = (
    terminals.operator - Opt(type_argument, None) + open_paren + up_to(")", value, phrases.values)
)
simple = Choice(
    "a value",
    (digits, terminals.number),
    ("+-", pp.Empty() - terminals.number),
    (WORD, instance),
    (WORD, terminals.word),
    ('"', rule(terminals.string[1, ...], actions.join_strings)),
    ("?", terminals.unset),
    ("(", enclosed(phrases.dag_opening - operands, actions.dag)),
    ("(", enclosed(open_paren - tagged + operands, actions.dag)),
    ("{", enclosed(open_brace - up_to("}", value, phrases.values), tree.BitList)),
    ("[", rule(list_, actions.list_)),
    ("[", terminals.code),
    ("!", enclosed(cond, lambda start, parts, end: tree.Call(start, "cond", None, parts, end))),
    ("!", enclosed(switch, actions.switch)),
    ("!", pp.Empty() - enclosed(call, actions.call)),
)


def suffixed(*suffixes: tuple[str, ParserElement]) -> ParserElement:
    """A value with any number of suffixes. A suffix's value is a function of what precedes it."""
    return rule(simple + Choice("a suffix", *suffixes)[...], actions.apply_suffixes)


dot = symbol(".", unless=".")
member = rule(dot - identifier, lambda _, field: lambda base: tree.Member(base, field))
more_spans = token("','", ",") - up_to("]", span, trailing_comma=True)
subscript = enclosed(
    open_square - span + Choice("']'", ("]", token("']'", "]")), (",", more_spans)),
    actions.subscript,
)
spans = up_to("}", span, empty=False)
bit_range = enclosed(
    open_brace - spans, lambda _, ranges, end: lambda base: Slice(base, "bits", ranges, end)
)
# In a record's name and after a `#`, a `{` opens the record's body.
selectors = (".", member), ("[", subscript)
paste = rule(
    symbol("#") - Opt(Choice("a value", (VALUE - {"{"}, suffixed(*selectors)))), actions.paste
)
name = Choice("a value", (VALUE - {"{"}, suffixed(*selectors, ("#", paste))))
value <<= suffixed(*selectors, ("#", paste), ("{", bit_range))

# Record bodies.

declarator = type_ - identifier + Opt(equals - value)
declaration = Choice(
    "a type",
    ("f", rule(symbol("field") - declarator, partial(actions.declaration, "field"))),
    (WORD, rule(pp.And([declarator]), partial(actions.declaration, "declare"))),
)
braced_spans = enclosed(open_brace - spans, actions.inside)
assigned = Opt(terminals.let_mode, None) + identifier
assignment = symbol("let") - assigned + Opt(braced_spans, None) + equals + value + semicolon
defvar = rule(
    symbol("defvar") - identifier + equals + value + semicolon,
    lambda _, name, value: Binding("defvar", None, name, value),
)
assert_ = rule(
    symbol("assert") - value + comma + value + semicolon, lambda _, *parts: tree.Check(*parts)
)
dump = rule(symbol("dump") - value + semicolon, lambda _, message: tree.Check(None, message))
item = Choice(
    "a field, 'let' or '}'",
    (WORD, phrases.plain_fields),
    ("l", rule(assignment, actions.let)),
    ("d", defvar),
    ("a", assert_),
    ("d", dump),
    (WORD, declaration - semicolon),
)
items = open_brace - item[...] + symbol("}").set_name(item.name)
body = Choice("'{' or ';'", (";", semicolon), ("{", items))

# Statements, by their keyword. One that holds other statements ends where its body starts.

parameter = Choice("a type", (WORD, phrases.flat_parameter), (WORD, declaration))
parameters = Opt(enclosed(open_angle - up_to(">", parameter, empty=False), actions.distinct), None)
parent = Choice("a name", (WORD, instance), (WORD, rule(pp.And([identifier]), actions.instance)))
parents = Choice("':'", (":", phrases.plain_parents), (":", colon - commas(parent)))
heading = identifier - parameters + Opt(parents)
record_name = rule(Opt(name), actions.record_name)
angled_spans = enclosed(open_angle - up_to(">", span, empty=False), actions.inside)
let_bits = Choice("a range", ("<", angled_spans), ("{", braced_spans))
let_item = rule(assigned - Opt(let_bits, None) + equals + value, actions.let)
iterated = Choice(
    "a list or a range", ("{", braced_spans), (VALUE, rule(pp.And([span]), actions.as_list))
)
end = pp.StringEnd().set_name("the end of the statement").set_whitespace_chars(BLANKS)

STATEMENTS: dict[str, ParserElement] = {
    "class": rule(symbol("class") - heading + body + end, actions.definition),
    "def": rule(symbol("def") - record_name + Opt(parents) + body + end, actions.record),
    "defm": rule(symbol("defm") - record_name + parents + semicolon + end, actions.record),
    "multiclass": rule(symbol("multiclass") - heading + Opt(semicolon) + end, actions.definition),
    "defvar": defvar + end,
    "deftype": rule(
        symbol("deftype") - identifier + equals + type_ + semicolon + end,
        lambda _, name, type: Binding("deftype", type, name),
    ),
    "defset": rule(
        symbol("defset") - type_ + identifier + equals + end,
        lambda _, type, name: Binding("defset", type, name),
    ),
    "let": rule(symbol("let") - commas(let_item) + symbol("in") + end, actions.as_list),
    "foreach": rule(
        symbol("foreach") - identifier + equals + iterated + symbol("in") + end,
        lambda _, variable, ranges: tree.Foreach(variable, ranges),
    ),
    "if": symbol("if").suppress() - value + symbol("then") + end,
    "assert": assert_ + end,
    "dump": dump + end,
    "include": symbol("include").suppress() - terminals.string + end,
}
SHORTCUTS = dict.fromkeys(("class", "def", "defm"), phrases.plain_record)
"""What is tried before the rule of each kind of statement."""
no_statement = pp.NoMatch().set_name("a statement, such as 'def' or 'class'")
named_record = token("'def'", r"defm?\b") - record_name


def _run(element: ParserElement, text: str) -> Any:
    return deep_stack.call(element.parse_with_tabs().parse_string, text)


def _run_statement(kind: str, text: str) -> Any:
    if kind in SHORTCUTS:
        try:
            return _run(SHORTCUTS[kind], text)
        except pp.ParseException:
            pass
    return _run(STATEMENTS.get(kind, no_statement), text)


def parse(kind: str, text: str) -> tree.Statement:
    """Parses the statement that is all of `text`, whose first word is `kind`."""
    text = terminals.blank_comments(text)
    if fault := errors.too_deep(text):
        return fault
    try:
        made: tree.Statement = _run_statement(kind, text)[0]
    except pp.ParseBaseException as error:
        return errors.describe(text, error, trailing=error.parser_element is end)
    return made


def parse_record_name(text: str) -> Node | tree.Fault | None:
    """Parses only the name of the `def` or `defm` with which `text` starts."""
    # Thousands of statements start alike, as `defm "" :` does. A name with no brackets or comments
    # ends at its colon, and is parsed once without what follows.
    head = re.match(rf'(?>[\w\s#]+|{STRING}")*:', text)
    return _record_name(head[0] if head else text)


@lru_cache(1024)
def _record_name(text: str) -> Node | tree.Fault | None:
    try:
        name: Node | None = _run(named_record, terminals.blank_comments(text))[1]
    except (pp.ParseBaseException, RecursionError):
        return tree.Fault("", 0, 0)
    return name
