"""Makes the mutants of a rule: copies of its source, each with one small mistake.

The edits are made on the evaluated dags, so they reach what classes and PatFrags give a rule. They
know nothing of how a rule is lowered, or of how its test is made.
"""

import json
from itertools import combinations, count
from typing import NamedTuple

from gicomb.tablegen.values import UNSET, Dag, Record

_FAMILIES = """
    G_ADD G_SUB G_MUL, G_AND G_OR G_XOR, G_SHL G_LSHR G_ASHR, G_ROTL G_ROTR G_SHL,
    G_UDIV G_SDIV G_UREM G_SREM, G_UMIN G_UMAX G_SMIN G_SMAX, G_USUBSAT G_SSUBSAT G_UADDSAT,
    G_ZEXT G_SEXT G_ANYEXT G_TRUNC, G_BSWAP G_BITREVERSE G_ABS G_FREEZE, COPY G_FREEZE G_ABS,
    G_CTPOP G_CTLZ G_CTTZ, G_FADD G_FSUB G_FMUL G_FDIV, G_FCOPYSIGN G_FADD G_FMUL,
    G_FABS G_FNEG G_FSQRT, G_FSHL G_FSHR G_SELECT, G_ICMP G_FCMP, G_PTRTOINT G_INTTOPTR G_BITCAST,
    G_PTR_ADD G_PTRMASK, G_UMULH G_SMULH, G_FMA G_FMAD, G_FPEXT G_FPTRUNC, G_CONSTANT G_FCONSTANT,
    G_FCEIL G_FFLOOR G_INTRINSIC_TRUNC G_INTRINSIC_ROUND G_FRINT G_FNEARBYINT,
    GIAdd GISub GIMul, GIAnd GIOr GIXor, GIShl GILShr GIAShr, GINot GINeg, GICttz GICtlz GICtpop,
    GIEq GINe GIUle, GIUge GIUgt GIUle, GIIsLowMask GIIsPowerOf2 GIIsShiftedMask,
    GINonNegative GINonZero GINegative, GIMaskIsZero GIMaskIsOnes
"""
"""An operator is changed to each of the two that follow it in its first family."""
_PREDICATES = {
    "GIIntPred": "eq ne ule, ult ule slt ugt, ugt uge sgt ult, uge ugt sge ule, ne eq uge, "
    "ule ult sle uge, slt sle ult sgt, sle slt ule sge, sgt sge ugt slt, sge sgt uge sle",
    "GIFloatPred": "oeq ueq one, olt ult ole ogt, ogt ugt oge olt, ole ule olt oge, "
    "oge uge ogt ole, une one ueq, uge oge ugt ule, ule ole ult uge, ugt ogt uge ult, "
    "ult olt ule ugt",
}
"""The first predicate of each group is changed to each of the others."""
_FLAGS = "NoUWrap NoSWrap IsExact Disjoint, FmNoNans FmNoInfs FmNsz FmReassoc FmContract FmArcp"
_TYPES = "i1 i8, i16 i32 i64"
_MIXINS = ("GICommutative", "GIOnlyIfLegal")
_FIELDS = {"GIIntPred": "Name", "GIFloatPred": "Name", "GIFloat": "Text", "GITypeOf": "OpName"}
"""These classes take one string, which this field keeps."""


class Node(NamedTuple):
    """A dag if it has `args`, and otherwise a value. Either may have a name."""

    head: str | int | None
    name: str | None = None
    args: "tuple[Node, ...] | None" = None
    parameter: str | None = None
    defs: int = 0
    """How many of the first `args` are results."""

    def __str__(self):
        text = "" if self.head is None else str(self.head)
        text += "" if self.parameter is None else f"<{json.dumps(self.parameter)}>"
        if self.head == "[]":
            return f"[{', '.join(map(str, self.args))}]"
        if self.args is not None:
            text = f"({text} {', '.join(map(str, self.args))})"
        return ":".join(filter(None, [text, self.name and f"${self.name}"]))


class Mutant(NamedTuple):
    name: str
    rule: str
    kind: str
    change: str
    text: str
    """The defs of the mutant and of its own PatFrags."""


def mutants_of(record):
    """Gives a faithful copy of a rule, as a control, and then each different mutant once."""
    fragments = {}
    parts = [_node(record.get(field), fragments) for field in ("Defs", "Action0", "Action1")]
    mixins = [each for each in _MIXINS if record.is_a(each)]
    # The tree's branches are the match, the apply, and the alternatives of each PatFrag.
    whole = Node("[]", args=(*parts[1:], *(body for _, body in fragments.values())))
    edited = [(*edit, mixins) for edit in (("copy", "", whole), *_all_edits(whole))]
    for mixin in mixins:
        edited.append(("dropped check", f"no {mixin}", whole, [m for m in mixins if m != mixin]))
    seen, numbers = set(), count()
    for kind, change, tree, classes in edited:
        if (key := (tree, *classes)) not in seen:
            seen.add(key)
            name = f"{record.name}_m{next(numbers)}"
            match, apply, *bodies = _renamed(tree, {f: f"{name}_{f}" for f in fragments}).args
            text = "".join(
                f"def {name}_{fragment} : GICombinePatFrag<{signature}, {body}>;\n"
                for (fragment, (signature, _)), body in zip(fragments.items(), bodies, strict=True)
            )
            parents = ", ".join([f"GICombineRule<{parts[0]}, {match}, {apply}>", *classes])
            yield Mutant(name, record.name, kind, change, f"{text}def {name} : {parents};\n")


def _node(value, fragments, name=None, depth=0):
    """Reads a value. `fragments` gets each PatFrag that it uses, after those that that one uses."""
    if isinstance(value, Dag):
        operator, defs = value.operator, 0
        if operator.is_a("GICombinePatFrag") and operator.name not in fragments:
            bodies = tuple(_node(each, fragments) for each in operator.get("Alternatives"))
            lists = (_node(operator.get(f), fragments) for f in ("OutOperands", "InOperands"))
            fragments[operator.name] = ", ".join(map(str, lists)), Node("[]", args=bodies)
        if depth == 1 and operator.has("OutOperandList"):
            defs = len(operator.get("OutOperandList").args)
        elif depth == 1 and operator.is_a("GICombinePatFrag"):
            defs = len(operator.get("OutOperands").args)
        args = tuple(_node(arg.value, fragments, arg.name, depth + 1) for arg in value.args)
        return Node(operator.name, name, args, defs=defs)
    if isinstance(value, Record) and value.anonymous:
        for kind in filter(value.is_a, _FIELDS):
            return Node(kind, name, parameter=str(value.get(_FIELDS[kind])))
        return Node(value.span.text, name)
    if isinstance(value, Record):
        return Node(value.name, name)
    return Node(None if value is UNSET else int(value), name)


def _renamed(node, names):
    if node.args is None:
        return node
    args = tuple(_renamed(arg, names) for arg in node.args)
    return node._replace(head=names.get(node.head, node.head), args=args)


def _walk(node, path=()):
    yield path, node
    for index, arg in enumerate(node.args or ()):
        yield from _walk(arg, (*path, index))


def _replaced(node, path, new):
    """Gives the tree with the node at `path` replaced by the nodes in `new`."""
    index, args = path[0], node.args
    middle = [_replaced(args[index], path[1:], new)] if path[1:] else new
    return node._replace(args=(*args[:index], *middle, *args[index + 1 :]))


def _all_edits(whole):
    nodes = dict(_walk(whole))
    for path, node in nodes.items():
        if len(path) > 1:
            parent, is_match = nodes[path[:-1]], path[0] != 1
            scope = nodes[path[:2] if path[0] > 1 else path[:1]]
            edits = [*_changes(node, parent, is_match)]
            if is_match:
                edits += _drops(node, parent, path[-1], scope)
            for kind, new in edits:
                side, after = "match" if is_match else "apply", str(new[0]) if new else "nothing"
                change = f"{side}: {node} -> {after}, in {parent.head}"
                yield kind, change, _replaced(whole, path, new)


def _drops(node, parent, position, scope):
    """Gives the ways to ask for less at a node of a match."""
    kind, anything = "dropped check", Node(None, "anything")
    if parent.head in ("match", "pattern", "[]", "MIFlags") or node.head == "MIFlags":
        if len(parent.args) > 1:
            yield kind, []
    elif not str(parent.head).startswith("GI") and parent.head != "not":
        if node.head is not None:  # This is a type, a literal, a predicate or an instruction.
            yield kind, [Node(None, node.name) if node.name else anything]
        uses = sum(each.name == node.name for _, each in _walk(scope))
        if node.name and uses > 1 and position >= parent.defs:
            yield kind, [node._replace(name=anything.name)]


def _changes(node, parent, is_match):
    if isinstance(node.head, int):
        for step in 1, -1:
            yield "constant", [node._replace(head=node.head + step)]
    elif node.head == "GIFloat":
        for text in f"-{node.parameter}".removeprefix("--"), str(float(node.parameter) + 1):
            yield "constant", [node._replace(parameter=text)]
    elif node.head in _PREDICATES:
        for first, *others in map(str.split, _PREDICATES[node.head].split(",")):
            for other in others if first == node.parameter else ():
                yield "predicate", [node._replace(parameter=other)]
    elif node.args is None and parent.head in ("MIFlags", "not"):
        for flag in _following(node.head, _FLAGS):
            yield "flag", [node._replace(head=flag)]
        if parent.head == "MIFlags" and node.head:
            yield "flag", [Node("not", args=(node,))]
    elif node.args is None:
        for other in _following(node.head, _TYPES):
            yield "constant", [node._replace(head=other)]
    elif node.head == "not":
        yield "flag", [*node.args]
    elif node.head == "MIFlags" and not is_match:
        yield "flag", []
    elif node.head not in ("MIFlags", "pattern"):
        for other in _following(node.head, _FAMILIES):
            yield "opcode", [node._replace(head=other)]
        places = range(node.defs, len(node.args))
        places = [n for n in places if node.args[n].head not in ("MIFlags", *_PREDICATES)]
        for one, other in combinations(places, 2):
            args = [*node.args]
            args[one], args[other] = args[other], args[one]
            yield "swapped operands", [node._replace(args=tuple(args))]


def _following(word, families):
    for family in map(str.split, families.split(",")):
        if word in family:
            start = family.index(word)
            return [*family[start + 1 :], *family[:start]][:2]
    return []
