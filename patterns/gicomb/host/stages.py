"""The points of GlobalISel's pipeline at which rules can run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gicomb.codegen.generate import option_prefix

Point = Literal["before-legalizer", "after-legalizer", "after-regbank"]


class Stage(NamedTuple):
    """A part of the pipeline. LLVM's targets all name their combiners in one way."""

    first_pass: str
    combiner_ending: str
    mark: str = ""
    """The property that a function has in MIR once the first pass has run."""

    @property
    def option_ending(self) -> str:
        return f"{option_prefix_of_pass(self.combiner_ending)}-disable-rule"

    def last_pass(self, pipeline: Sequence[str]) -> str | None:
        """Gives the pass that rules follow: the target's combiner, or else the stage's first."""
        own = (name for name in pipeline if name.endswith(self.combiner_ending))
        return next(own, self.first_pass if self.first_pass in pipeline else None)


STAGES: dict[Point, Stage] = {
    "before-legalizer": Stage("irtranslator", "-prelegalizer-combiner"),
    "after-legalizer": Stage("legalizer", "-postlegalizer-combiner", "legalized"),
    "after-regbank": Stage("regbankselect", "-regbank-combiner", "regBankSelected"),
}


class Place(NamedTuple):
    """Where rules run in the pipeline."""

    point: Point = "before-legalizer"
    replace: bool = False
    """Whether the rules of the target's own combiner at that point are turned off."""

    def environment(self, with_rules: bool) -> dict[str, str]:
        """Gives the variables that tell a plugin this place, and whether to join the pipeline."""
        return {
            "GICOMB_HOST_AT": self.point if with_rules else "",
            "GICOMB_HOST_REPLACE": self.point if self.replace else "",
        }


def option_prefix_of_pass(name: str) -> str:
    """A combiner pass is named after its `GICombiner`, with dashes between the words."""
    return option_prefix(name.replace("-", ""))


def point_of_function(document: str) -> Point:
    """Gives the latest point that a function of MIR has reached."""
    words = (line.split() for line in document.partition("\nbody:")[0].splitlines())
    marks = {line[0] for line in words if line[1:] == ["true"]}
    return [p for p, stage in STAGES.items() if not stage.mark or f"{stage.mark}:" in marks][-1]


def point_of_pass(name: str, pipeline: Sequence[str]) -> Point:
    """Gives the stage that a pass of a pipeline is in."""
    earlier = pipeline[: pipeline.index(name)]
    later = (point for point, stage in STAGES.items() if stage.mark and stage.first_pass in earlier)
    if name.endswith(STAGES["after-regbank"].combiner_ending):
        return "after-regbank"  # A target may select banks with passes of its own.
    return [Place().point, *later][-1]
