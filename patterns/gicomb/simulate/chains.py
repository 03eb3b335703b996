"""Proposes inputs on which rules might go round: a rule's most general one, and that narrowed so
that a second rule matches what it builds, a third what the second builds, and so on."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from gicomb.matcher.actions import Build, BuildConstant, Resized
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Chosen
from gicomb.simulate.budget import Budget
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import Conflict, Graph, Node, Test, unify
from gicomb.simulate.holds import has_code
from gicomb.simulate.index import Index
from gicomb.simulate.rewriting import Rewriting
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import in_order
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES, Instruction

_LONGEST = 4
_DETOURS = 4
"""The most rules that are tried next, of those that do not lead back to the first rule."""
_BRIEF = 3
"""The most chains of a brief search."""
_CROWD = 16
"""Once a search has more chains than this, it makes none of them longer."""
_VARIANTS = 2
"""The most variants of one candidate that are tried next."""


class Link(NamedTuple):
    place: int
    """The index of an instruction that the previous rule builds."""
    candidate: Candidate
    variant: Candidate
    """The variant of the candidate that may match that instruction."""
    closes: bool
    """Whether the first rule may match what it builds."""


Chain: TypeAlias = tuple[Link, ...]
"""The rules that fire after the first rule, in order."""


def suspects_of(ordered: Mapping[str, list[Candidate]]) -> dict[Candidate, None]:
    """Finds the candidates with no C++ whose new opcodes can lead back to their root opcode.

    Each firing erases its root, so an endless run must keep building roots of this kind.
    """
    builds = {
        candidate: opcodes_built(candidate)
        for candidates in ordered.values()
        for candidate in candidates
        if not has_code(candidate) and not candidate.alternative.impossible
    }
    leads_to: dict[str, set[str]] = {}
    for candidate, opcodes in builds.items():
        leads_to.setdefault(candidate.root.opcode, set()).update(opcodes)
    reached = {}
    for opcode in leads_to:
        pending, seen = [opcode], {opcode}
        for each in pending:
            new = leads_to.get(each, seen) - seen
            seen |= new
            pending += new
        reached[opcode] = seen
    return {
        candidate: None
        for candidate, opcodes in builds.items()
        if any(candidate.root.opcode in reached.get(opcode, ()) for opcode in opcodes)
    }


def opcodes_built(candidate: Candidate) -> set[str]:
    opcodes: set[str] = set()
    for action in candidate.rewrite.single_actions:
        match action:
            case Build(folded=True):
                opcodes |= {*CONSTANT_OPCODES, *SPLAT_OPCODES}
            case Build(instruction, choice=choice):
                opcodes.update(_choices(choice or instruction, candidate.root))
            case BuildConstant(is_float=is_float):
                opcodes |= {CONSTANT_OPCODES[is_float], *SPLAT_OPCODES}
    return opcodes


def _choices(choice: Instruction | Chosen | Resized, root: Instruction) -> list[str]:
    match choice:
        case Chosen(source, table):
            return [new.opcode for old, new in table if source or old.opcode == root.opcode]
        case Resized(extension, truncation, copy):
            return [*_choices(extension, root), truncation.opcode, copy.opcode]
    return [choice.opcode]


class Chains:
    def __init__(self, indexes: Mapping[str, Index], suspects: Collection[Candidate]) -> None:
        self._indexes = indexes
        self._suspects = {
            o: i.where(c in suspects for c in i.candidates) for o, i in indexes.items()
        }
        self._bits = {c: bit for i in indexes.values() for bit, c in enumerate(i.candidates)}
        self._followers: dict[Candidate, dict[str, int]] = {}
        self._variants: dict[Candidate, Index] = {}
        self._tries, self._looks = Budget(8, 1_500), Budget(32, 500_000)

    def starting_at(
        self, first: Candidate, variant: Candidate, is_brief: bool = False
    ) -> Iterator[tuple[Chain, Graph]]:
        """The chains that are worth a run from a variant, with their inputs, the shortest first.

        A brief search has only the variant alone, or with one rule that leads back to it.
        """
        chains: list[Chain] = [()]
        for count, chain in enumerate(
            islice(chains, _BRIEF) if is_brief else self._tries.limit(chains)
        ):
            with suppress(Conflict, Undecided):
                graph, built = input_of(variant, chain)
                # Some rule of a cycle leaves as much as it matches, so the search may start there.
                may_start = chain or len(in_order(*built)) >= len(in_order(graph.root))
                if is_brief and not may_start:
                    return
                longest = 1 if is_brief or len(chains) > _CROWD else _LONGEST
                if may_start and len(chain) < longest:
                    links = self._links(first, chain, graph, built, 0 if is_brief else _DETOURS)
                    chains += [(*chain, link) for link in links]
                # A detour is seldom a cycle itself, so only the first few and the longest are run.
                is_likely = count < _BRIEF or chain[-1].closes or len(chain) == _LONGEST
                if is_likely and any(self._may_fire_on(graph, node) for node in built):
                    yield chain, graph

    def _may_fire_on(self, graph: Graph, node: Node) -> bool:
        index = self._indexes.get(node.opcode)
        return node.opcode == "COPY" or (index is not None and index.fits(graph, node))

    def _links(
        self, first: Candidate, chain: Chain, graph: Graph, built: list[Node], most_detours: int
    ) -> list[Link]:
        """Lists the rules that may fire next, starting with those that lead back to `first`."""
        closing: list[tuple[int, Candidate]] = []
        detours: list[tuple[int, Candidate]] = []
        used = {first, *(link.candidate for link in chain)}
        for place, node in reversed(list(enumerate(built))):
            if index := self._indexes.get(node.opcode):
                for other in self._looks.limit(index.each(self._possible(graph, node))):
                    followers = self._followers_of(other)
                    if other is first and not chain:
                        closing.append((place, other))
                    elif other not in used and any(followers.values()):
                        closes = followers.get(first.root.opcode, 0) >> self._bits[first] & 1
                        (closing if closes else detours).append((place, other))
        return [
            Link(place, other, variant, links is closing)
            for links in (closing, detours[:most_detours])
            for place, other in links
            for variant in self._variants_for(other, graph, built[place])[: 1 if chain else None]
        ]

    def _variants_for(self, candidate: Candidate, graph: Graph, node: Node) -> list[Candidate]:
        if len(variants := examples(candidate)) < 2:
            return variants
        if candidate not in self._variants:
            self._variants[candidate] = Index(variants)
        index = self._variants[candidate]
        return [*islice(index.each(index.possible(graph, node, index.everything)), _VARIANTS)]

    def _possible(self, graph: Graph, node: Node) -> int:
        return self._indexes[node.opcode].possible(graph, node, self._suspects[node.opcode])

    def _followers_of(self, candidate: Candidate) -> dict[str, int]:
        """Maps each opcode to the mask of suspects that may match what a candidate builds."""
        if candidate not in self._followers:
            found = self._followers[candidate] = {}
            for variant in examples(candidate):
                with suppress(Conflict, Undecided):
                    graph, built = input_of(variant, ())
                    for node in (node for node in built if node.opcode in self._indexes):
                        found[node.opcode] = found.get(node.opcode, 0) | self._possible(graph, node)
        return self._followers[candidate]


def input_of(first: Candidate, chain: Chain) -> tuple[Graph, list[Node]]:
    """Gives the input on which a variant and a chain fire, and what the last rule builds.

    Raises `Conflict` or `Undecided` if there is no such input.
    """
    graph = sketch(first)
    built, later = Rewriting(first, graph, graph.root).built, []
    for place, _, other, _ in chain:
        wanted = sketch(other)
        unify(built[place].find(), wanted.root)
        later.append(wanted)
        built = Rewriting(other, graph, built[place].find()).built
    if chain:
        # A condition on a constant that a rule computes cannot steer the choice of the input.
        ours = {value for node in in_order(graph.root) for value in node}
        for check, root in (test for wanted in later for test in wanted.tests):
            if ours.issuperset(values_of(check, root.find())):
                graph.tests.append(Test(check, root.find()))
    return graph, built
