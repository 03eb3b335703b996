"""What to say about the thing under the cursor, as Markdown."""

import re
import textwrap
from collections.abc import Sequence

from gicomb.lsp.forms import Place
from gicomb.lsp.mentions import DECLARATIONS, Mention, section
from gicomb.lsp.operand_types import types_of
from gicomb.lsp.operands import declared_as, defines, definition, is_root, nested_named, operand_at
from gicomb.lsp.report import Standings
from gicomb.lsp.signatures import argument_at, signature_named
from gicomb.lsp.view import View
from gicomb.rules.read_values import is_type
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Group, Symbol
from gicomb.target.fields import field

_MOST_LINES = 24
_MOST_RULES = 8


def hover(view: View, offset: int, standings: Standings) -> tuple[Span, str] | None:
    if mention := view.mention_at(offset):
        return mention.written, _operand(view, mention)
    found = view.reference(offset)
    if found and found.symbol:
        return found.span, describe(view, found.symbol, standings)
    return None


def describe(view: View, symbol: Symbol, standings: Standings) -> str:
    record = view.record(symbol.name) if symbol.kind == "def" else None
    form = signature_named(view, symbol.name) if record else None
    if form and record:
        source = _code(record.extent.text) if record.is_a("GICombinePatFrag") else ""
        listed = "\n".join(f"- `{a.label}`: {a.about}" for a in form.arguments if a.about)
        return _join([_code(form.label), form.summary, listed, _comment(view, symbol.span), source])
    parts = [_code(_source(view, symbol)), _comment(view, symbol.span)]
    if view.book and record and record.is_a("ValueType") and (llt := view.book.target.type(record)):
        parts.insert(1, f"`{llt}` in MIR")
    if record:
        parts[1:1] = standings.get(record.name, ())
    return _join(parts)


def _operand(view: View, mention: Mention) -> str:
    operand, name = operand_at(view, mention), mention.name
    source = definition(view, operand.mentions)
    rules = view.rules([*dict.fromkeys(space.record for space in operand.namespaces)][:_MOST_RULES])
    root = ", the root" if any(map(is_root, operand.mentions)) else ""
    spaces = (each for space in operand.namespaces for each in space.names)
    is_local = any(each.scope for each in spaces if each.span == mention.written)
    root += ", local to its test" * is_local
    role, shown = _role(view, source)
    types = types_of(rules, name) if source.form == "operand" and not is_local else []
    if not types and source.group.head not in DECLARATIONS:
        written = (declared_as(m) for m in operand.mentions if m.group.head != "defs")
        types = [f"`{text}`" for text in written if _is_type(view, text)][:1]
    pattern = source.span.file.text[shown.start : shown.end + 1] if shown else ""
    typed = f"Type: {'; or '.join(types)}" if types else ""
    return _join([f"`${name}`{root}: {role}", pattern and _code(" ".join(pattern.split())), typed])


def _is_type(view: View, text: str) -> bool:
    record = view.record(text)
    return is_type(record) if record else text.startswith(("GITypeOf<", "GIVariadic<"))


def _role(view: View, source: Mention) -> tuple[str, Group | None]:
    """Says what the defining mention makes a `$name`, and gives the pattern to show with it."""
    group, kind = source.group, declared_as(source)
    if source.form == "label":
        return "an instruction, and in C++ a `MachineInstr *`", group
    if source.form != "operand" or (group.head == "defs" and kind == "root"):
        return "nothing defines it", None
    if group.head == "defs":
        data = view.record(kind)
        held = field(data, "Type", str).strip() if data and data.is_a("GIDefMatchData") else ""
        return f"match data of type `{held}`" if held else f"match data, `{kind}`", None
    if group.head in ("outs", "ins"):
        return f"a parameter in `{group.head}`, of kind `{kind or 'gi_mo'}`", None
    in_apply = section(group) == "apply"
    argument = argument_at(view, group, source.span.start)
    if argument and argument.place is Place.NEW_NAME:
        return "a name for an expression or a type", group
    if defines(view, source):
        role = "a new register, defined by" if in_apply else "defined by"
        return role, nested_named(source) or group
    if in_apply:
        return "nothing defines it", None
    slot = f"`{argument.label}` of " if argument and argument.label != "..." else ""
    what = "a constant" if view.is_a(kind, "GIOperandValue") else "an input"
    what = "a predicate" if argument and argument.place is Place.PREDICATE else what
    return f"{what}, bound by {slot}".rstrip(), group


def _source(view: View, symbol: Symbol) -> str:
    file, start, _ = symbol.span
    if symbol.kind in ("parameter", "field", "variable"):
        return file.line_text(symbol.span.line).strip()
    statement = view.of(file).brackets(start).span
    indent = " " * (file.position(statement.start)[1] - 1)
    return textwrap.dedent(indent + statement.text)


def _comment(view: View, name: Span) -> str:
    """Gives the `//` lines right above a statement, as a block of Markdown."""
    file, lines = name.file, []
    line = view.of(file).brackets(name.start).span.line - 1
    while line and (found := re.fullmatch(r"\s*//+ ?(.*)", file.line_text(line))):
        lines.append(found[1])
        line -= 1
    text = "\n".join(each for each in reversed(lines) if not re.match(r"[=-]{3}", each))
    return _code(text, "text") if text.strip() else ""


def _code(text: str, language: str = "tablegen") -> str:
    lines = text.strip("\n").rstrip().split("\n")
    shown = "\n".join(lines[:_MOST_LINES] + ["..."] * (len(lines) > _MOST_LINES))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    return f"{fence}{language}\n{shown}\n{fence}"


def _join(parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, parts))
