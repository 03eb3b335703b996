"""The operands of a candidate's matched instructions, for one choice of operand counts."""

from collections.abc import Iterable, Mapping

from gicomb.matcher.checks import Check, SameOperand
from gicomb.matcher.lowered import Outline
from gicomb.matcher.values import ROOT, Operand, Pack, Path
from gicomb.target.instructions import Slot


class Layout:
    def __init__(
        self, checks: Iterable[Check], outlines: Mapping[Path, Outline], counts: Mapping[Path, int]
    ) -> None:
        """An instruction that is not in `counts` has the fewest operands that it may."""
        self.instructions = {path: outline.instruction for path, outline in outlines.items()}
        self.counts = {path: counts.get(path, outline.fewest) for path, outline in outlines.items()}
        self.operands: dict[Path, list[Operand]] = {}
        """Each instruction's operands in order, without an intrinsic's ID."""
        self.slots: dict[Operand, Slot] = {}
        for path, instruction in self.instructions.items():
            places = self.operands[path] = [Operand(path, n) for n in range(self.counts[path])]
            if instruction.intrinsic:
                del places[len(instruction.defs)]
            self.slots.update(zip(places, instruction.slots(len(places)), strict=True))

        same = (check for check in checks if isinstance(check, SameOperand))
        ties = [(self.expand(check.operand), self.expand(check.other)) for check in same]
        self.packs_agree = all(len(one) == len(other) for one, other in ties)
        """Whether the packs that must be the same are equally long. If not, nothing matches."""
        pairs = [pair for one, other in ties for pair in zip(one, other, strict=False)]
        for path in self.operands:
            if path != ROOT and len(defs := self.defs(path)) == 1:
                pairs.append((defs[0], self.expand(Operand(path[:-1], path[-1]))[0]))
        self.first = first_of_class(self.slots, pairs)
        """Maps each operand to the first that holds the same register or value. An operand that
        can follow a pack of results is also a key under its negative position."""
        for path, position in self.slots:
            if self.instructions[path].variadic_defs:
                from_end = Operand(path, position - self.counts[path])
                self.first[from_end] = self.first[Operand(path, position)]

    def defs(self, path: Path) -> list[Operand]:
        places = self.operands[path]
        return places[: self.instructions[path].def_count(len(places))]

    def expand(self, place: Operand | Pack) -> list[Operand]:
        """Returns the operands of a pack, or the one operand, counted from the start."""
        path, count = place.instruction, self.counts[place.instruction]
        if isinstance(place, Operand):
            return [Operand(path, place.position % count)]
        end = len(self.defs(path)) if place.are_defs else count
        return [Operand(path, position) for position in range(place.start, end)]


def first_of_class(
    members: Iterable[Operand], pairs: Iterable[tuple[Operand, Operand]]
) -> dict[Operand, Operand]:
    """Maps each member to the first member that the pairs connect it to."""
    classes = {member: {member} for member in members}
    for one, other in pairs:
        merged = classes[one] | classes[other]
        classes.update(dict.fromkeys(merged, merged))
    first: dict[int, Operand] = {}
    return {member: first.setdefault(id(group), member) for member, group in classes.items()}
