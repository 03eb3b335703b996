"""Writes the records of one rule: its defs, and the PatFrags, classes and group that they need."""

import re
from collections.abc import Iterable, Sequence

from gicomb.export.tablegen import stock
from gicomb.export.tablegen.comments import as_comment
from gicomb.export.tablegen.dags import (
    WIDTH,
    Arg,
    Block,
    Item,
    Line,
    filled,
    item_lines,
    list_lines,
)
from gicomb.export.tablegen.forms import Form
from gicomb.export.tablegen.names import FORM, FRAGMENT, Pool, camel_case, identifier
from gicomb.export.tablegen.records import Declarations, def_name, record_name
from gicomb.export.tablegen.sharing import Unit, lines_of, moves_operands, parameters, units_of
from gicomb.matcher.values import ROOT, Path
from gicomb.rules.rule import Rule
from gicomb.target.releases import FUSED_CODE


class RuleWriter:
    def __init__(self, rule: Rule, forms: Sequence[Form], declarations: Declarations) -> None:
        self.rule, self.forms, self.declarations = rule, forms, declarations
        self.stem, self.pool = identifier(def_name(rule.record)), declarations.pool
        self.lines: list[str] = []
        self._explained: set[str] = set()
        self.units = units_of(forms)
        stems = [f"{self.stem}{FORM}{number}" for number, _ in enumerate(self.units, 1)]
        self.names = [*map(self.pool.fresh, stems)] if len(stems) > 1 else [def_name(rule.record)]
        """The `GICombineRule` defs that the rule becomes."""

    def text(self) -> list[str]:
        """Gives the rule's records, with an empty line after each but the last."""
        units, names, self.lines = self.units, self.names, []
        if len(units) == 1:
            self._def(record_name(self.rule.record), units[0].forms)
            return self.lines[:-1]
        for unit, name in zip(units, names, strict=True):
            if len(unit.forms) == len(unit.kin):
                self._def(name, unit.forms)
            elif unit.forms[0] is unit.kin[0]:
                self._class(
                    unit, [n for n, u in zip(names, units, strict=True) if u.kin is unit.kin]
                )
        return [*self.lines, *group_lines(record_name(self.rule.record), names)]

    def _remarks(self, forms: Sequence[Form], lines: Iterable[Line]) -> list[str]:
        """Explains, once for the rule, a name that a reader might otherwise tidy away."""
        said = {arg.name for line in lines for arg in line.operands}
        names = [n for n in forms[0].match.short_names if n in said and n not in self._explained]
        self._explained.update(names)
        why = "or llvm-tblgen may share a check with another rule."
        listed = " and ".join(f"${name}" for name in names)
        return as_comment([f"Keep {listed} unique, {why}"]) if names else []

    def _def(self, name: str, forms: list[Form]) -> None:
        form, fields = forms[0], []
        lines = _in_written_order(form)
        if not form.match.opcodes:
            opcodes = dict.fromkeys(arg for each in forms for arg in each.match.lines[ROOT].args)
            lines[ROOT] = lines[ROOT]._replace(args=tuple(opcodes))
        elif len(forms) > 1:
            lines = {ROOT: self._fragment(forms)}
            fields = [f"MaxPermutations = {len(forms)}"] * (len(forms) > stock.MAX_PERMUTATIONS)
        root, lines = self._rooted(form, lines, is_fragment=len(forms) > 1)
        match: list[Item] = [*lines.values(), *self._match_code(forms, name)]
        body = self._body(form, root, match, [*(form.apply or ())], fields)
        self.lines += self._remarks(forms, lines.values())
        self.lines += [*_heading(f"def {name}", "GICombineRule<"), *body, ""]

    def _fragment(self, forms: list[Form]) -> Line:
        """Writes a PatFrag, and gives its use. llvm-tblgen checks a parameter's type only there."""
        name, given = self.pool.fresh(self.stem + FRAGMENT), parameters(forms[0])
        passed, label = {arg.name for arg in given}, lines_of(forms[0])[ROOT].label

        def inside(arg: Arg | str) -> Arg | str:
            """llvm-tblgen goes by a parameter's argument, and makes other names unique itself."""
            if not isinstance(arg, Arg) or (arg.name not in passed and label):
                return arg
            short = forms[0].match.short_names.get(arg.name or "", arg.name)
            return arg._replace(name=short, type=None if arg.name in passed else arg.type)

        root, *results = (str(inside(arg)) for arg in given if arg.is_def)
        outs = Line("outs", (f"root:{root}", *results))
        ins = Line("ins", tuple(inside(arg) for arg in given if not arg.is_def))
        self.lines += _heading(f"def {name}", "GICombinePatFrag<")
        self.lines += filled("  ", map(str, (outs, ins)), ", [")
        for form in forms:
            patterns = _in_written_order(form).values()
            bare = [Line(each.operator, tuple(map(inside, each.args))) for each in patterns]
            self.lines += list_lines(4, "pattern", bare, "]>;" if form is forms[-1] else ",")
        self.lines.append("")
        return Line(name, tuple(given), label)

    def _class(self, unit: Unit, names: list[str]) -> None:
        """Writes the forms that have one C++ as a class, whose arguments are what differs."""
        form, name = unit.kin[0], self.pool.fresh(camel_case(self.stem + FORM))
        rooted = [self._rooted(each, _in_written_order(each), False) for each in unit.kin]
        matches = [
            {each.match.labels[path]: line for path, line in lines.items()}
            for each, (_, lines) in zip(unit.kin, rooted, strict=True)
        ]
        if len({root for root, _ in rooted}) > 1:
            for each, own_name in zip(unit.kin, names, strict=True):
                self._def(own_name, [each])
            return
        template, code = _Template(), self._match_code(unit.kin, name, is_shared=True)
        match: list[Item] | str
        if all(each.keys() == matches[0].keys() for each in matches):
            match = [template.item(key, [each[key] for each in matches]) for key in matches[0]]
            match += code
        else:
            whole = [Line("match", tuple(map(str, each.values()))) for each in matches]
            match = template.parameter("dag", "Patterns", whole)
        applies = zip(*(each.apply or () for each in unit.kin), strict=True)
        apply = [template.item("new", lines) for lines in applies]
        heading = filled(f"class {name}<", template.declarations, ">", 4)
        self.lines += self._remarks(unit.kin, matches[0].values())
        if moves_operands(unit.kin):
            self.lines.append(
                "// Not a PatFrag: C++ would get the operands of its first alternative only."
            )
        self.lines += [*heading[:-1], *_heading(heading[-1], "GICombineRule<")]
        self.lines += self._body(form, rooted[0][0], match, apply, [], code)
        for position, own_name in enumerate(names):
            self.lines += _instance(own_name, name, template.arguments(position))
        self.lines.append("")

    def _rooted(
        self, form: Form, lines: dict[Path, Line], is_fragment: bool
    ) -> tuple[str, dict[Path, Line]]:
        """Names the root by a result if the rule does, and otherwise by a label."""
        results = [arg.name or "" for arg in lines[ROOT].operands if arg.is_def]
        written, label = self.rule.root_name.name, form.match.labels[ROOT]
        if results and (is_fragment or written != label):
            return written if written in results else results[0], lines
        return label, lines | {ROOT: lines[ROOT]._replace(label=label)}

    def _match_code(self, forms: list[Form], name: str, is_shared: bool = False) -> list[Item]:
        """llvm-tblgen shares equal predicates, so one that must not run early names its def."""
        code, prefix = block = self.declarations.block(forms[0].code)
        if not any(form.needs_patterns_first for form in forms):
            return [block] if code else []
        why = "keeps this predicate from being shared and run early."
        if is_shared and forms[0].match.release < FUSED_CODE:
            return [Block(f"// The name above {why}\n{code}", f'{prefix}"// " # NAME # ')]
        remark = as_comment([f"Naming {identifier(name)} here {why}"], WIDTH - 4)
        return [Block("\n".join([*remark, code]), prefix)]

    def _body(
        self,
        form: Form,
        root: str,
        match: list[Item] | str,
        apply: list[Item],
        fields: list[str],
        code: Sequence[Item] = (),
    ) -> list[str]:
        """`match` may be the name of a dag, to which the `code` is then added."""
        defs = [f"root:${root}", *self.declarations.match_data(self.rule)]
        defs += [f"build_fn_matchinfo:${form.data}"] * form.code.has_data
        lines = item_lines("  ", Line("defs", tuple(defs)), ",")
        if not isinstance(match, str):
            lines += list_lines(2, "match", match, ",")
        elif code:
            lines += [f"  !con({match},", *list_lines(4, "match", code, "),")]
        else:
            lines += [f"  {match},"]
        body = [f"  let {each};" for each in fields]
        if predicates := self.declarations.predicates(self.rule):
            body += filled("  let Predicates = [", predicates, "];")
        lines += list_lines(2, "apply", apply or [Block(form.code.apply)], "> {" if body else ">;")
        return [*lines, *body, "}"] if body else lines


class _Template:
    """The parameters of a class, each with its value in every def."""

    def __init__(self) -> None:
        self._columns: dict[tuple[Item, ...], tuple[str, str]] = {}
        self._pool = Pool()

    def parameter(self, type: str, stem: str, values: Sequence[Item]) -> str:
        column = tuple(values)
        if column not in self._columns:
            self._columns[column] = type, self._pool.fresh(stem)
        return self._columns[column][1]

    def item(self, key: str, lines: Sequence[Line]) -> Item:
        """Gives what stands in the class for a pattern that may differ from def to def."""
        first, stem = lines[0], camel_case(re.sub("_mi$", "", key))
        if all(line == first for line in lines):
            return first
        operators = [line.operator for line in lines]
        if all(line.args == first.args for line in lines) and all(map(_is_opcode, operators)):
            return first._replace(operator=self.parameter("Instruction", f"{stem}Opc", operators))
        name = self.parameter("dag", f"{stem}Pat", [line._replace(label=None) for line in lines])
        return f"{name}:${first.label}" if first.label else name

    @property
    def declarations(self) -> list[str]:
        return [f"{type} {name}" for type, name in self._columns.values()]

    def arguments(self, position: int) -> list[Item]:
        return [column[position] for column in self._columns]


def _is_opcode(operator: str) -> bool:
    return operator.startswith("G_")


def _heading(start: str, parent: str) -> list[str]:
    line = f"{start} : {parent}".replace("<> :", " :")
    return [line] if len(line) <= WIDTH else [start, f"    : {parent}"]


def _instance(name: str, parent: str, arguments: list[Item]) -> list[str]:
    line = f"def {name} : {parent}<{', '.join(map(str, arguments))}>;".replace("<>;", ";")
    if len(line) <= WIDTH or not arguments:
        return [line]
    lines = _heading(f"def {name}", f"{parent}<")
    if all(len(str(each)) <= WIDTH - len("  >;") for each in arguments):
        return lines + filled("  ", map(str, arguments), ">;")
    for position, each in enumerate(arguments, 1):
        lines += item_lines("  ", each, ">;" if position == len(arguments) else ",")
    return lines


def group_lines(name: str, members: Sequence[str]) -> list[str]:
    line = f"def {name} : GICombineGroup<[{', '.join(members)}]>;"
    if len(line) <= WIDTH:
        return [line]
    return [*_heading(f"def {name}", "GICombineGroup<["), *filled("  ", members, "]>;")]


def _in_written_order(form: Form) -> dict[Path, Line]:
    """Puts the patterns in the author's order, or if a PatFrag had some, each before its user."""
    lines, written = lines_of(form), [pattern.span for pattern in form.candidate.rule.match]
    spans = {path: form.candidate.matched[path].pattern.span for path in form.match.opcodes}
    if not spans or not all(span in written for span in spans.values()):
        return lines
    return dict(sorted(lines.items(), key=lambda item: written.index(spans[item[0]])))
