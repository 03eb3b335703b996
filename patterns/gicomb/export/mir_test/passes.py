"""Chooses the pass and the target that a test is for, and knows how that pass runs its rules."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gicomb.codegen.generate import option_prefix
from gicomb.export.cases.suite import DEFAULT_TRIPLE
from gicomb.export.mir_test.layout import can_be_in_run_line
from gicomb.export.mir_test.options import TestOptions
from gicomb.host import Llvm, ProgramError, Settings
from gicomb.host.pipeline import listed_passes
from gicomb.host.plugin import PASS_NAME
from gicomb.host.program import names_target
from gicomb.host.stages import STAGES, Point, option_prefix_of_pass, point_of_pass
from gicomb.host.stock_pass import has_combiner
from gicomb.host.subtargets import likely_targets
from gicomb.rules.rule import Combiner
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.spelling import closest

_FIRST: Point = "before-legalizer"

_TO_FIXED_POINT = {"mips-postlegalizer-combiner", "riscv-postlegalizer-combiner"}
"""These passes go over a function until nothing changes. Most go over it once."""
_UNOPTIMIZED = {"aarch64-O0-prelegalizer-combiner", "riscv-O0-prelegalizer-combiner"}
"""These go over it once, and neither erase what a rule leaves dead nor try its users again."""
WITHOUT_CSE = {
    *_UNOPTIMIZED,
    "aarch64-postlegalizer-lowering",
    "amdgpu-postlegalizer-combiner",
    "amdgpu-regbank-combiner",
    "mips-postlegalizer-combiner",
    "spirv-prelegalizer-combiner",
}
"""These build a new constant even where the block has an equal one."""


class Pass(NamedTuple):
    name: str
    triple: str
    flags: tuple[str, ...]
    """llc's flags, the triple included."""
    point: Point
    is_in_llc: bool
    combiner: Combiner | None
    """The file's combiner that the pass is built from, if the file has it."""

    @property
    def option_prefix(self) -> str:
        combiner = self.combiner
        return option_prefix(combiner.name) if combiner else option_prefix_of_pass(self.name)

    def settings(self, llvm: Llvm, timeout: float) -> Settings:
        """Gives the settings with which a plugin works as this pass does."""
        plain = Settings(timeout)
        if self.name == PASS_NAME:
            return plain
        real = plain if self.name in _TO_FIXED_POINT else plain.as_in_real_passes(llvm)
        return real._replace(
            single_pass=real.single_pass and self.name not in _UNOPTIMIZED,
            cse=self.name not in WITHOUT_CSE,
            before_legalizer=self.point == _FIRST,
        )


def choose_pass(llvm: Llvm, combiners: Sequence[Combiner], options: TestOptions) -> Pass:
    """`combiners` are those of the file that list every rule to test. Raises `ProgramError`."""
    _require_plain(options)
    name, triple = options.pass_name, options.triple
    own = {option_prefix(each.name): each for each in combiners}
    if name is None:
        # A back end's file stands for its own pass. The one for -O0 is the last resort.
        prefixes = sorted(own, key=lambda prefix: -len(own[prefix].rules))
        for prefix in (each for each in prefixes if has_combiner(llvm, each)):
            if found := _find(llvm, prefix, options):
                return found._replace(combiner=own[prefix])
        triple = triple or DEFAULT_TRIPLE
        name = _first_combiner(llvm, triple, options.llc_flags)
        options = options._replace(triple=triple)
    prefix = option_prefix_of_pass(name)
    is_built_in = has_combiner(llvm, prefix)
    if is_built_in and (found := _find(llvm, prefix, options)) and found.name == name:
        return found._replace(combiner=own.get(prefix))

    triple = triple or DEFAULT_TRIPLE
    passes = listed_passes([str(llvm.llc)], options.llc_flags, triple)
    if is_built_in:
        note = "--triple names the target"
        raise ProgramError(f"llc does not run the pass '{name}' for '{triple}'", notes=(note,))
    if name in passes:
        raise ProgramError(f"the pass '{name}' is not a combiner that is made from rules")
    points = (point for point, stage in STAGES.items() if name.endswith(stage.combiner_ending))
    combiner = own.get(prefix) or (combiners[0] if len(combiners) == 1 else None)
    flags = (f"-mtriple={triple}", *options.llc_flags)
    return Pass(name, triple, flags, next(points, _FIRST), False, combiner)


def unknown_pass(llvm: Llvm, target: Pass) -> Diagnostic:
    """Gives the warning for a pass that llc lacks. It may be the user's own, or a slip."""
    passes = listed_passes([str(llvm.llc)], target.flags, "")
    guess = closest(target.name, passes)
    message = f"llc has no pass '{target.name}', so it is taken to work as most combiners do"
    help = f"did you mean '{guess}'?" if guess else None
    return Diagnostic("cannot-export", message, None, help=help, severity="warning")


def _require_plain(options: TestOptions) -> None:
    for word in filter(None, (options.pass_name, options.triple, *options.llc_flags)):
        if not can_be_in_run_line(word):
            note = "lit or update_mir_test_checks.py would read a part of it as their own"
            raise ProgramError(f"a RUN line cannot hold {word!r}", notes=(note,))
    for kind, name in ("pass", options.pass_name), ("target", options.triple):
        if name is not None and not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
            raise ProgramError(f"{name!r} cannot be the name of a {kind}")
    if names_target(options.llc_flags):
        raise ProgramError("a flag for llc names the target", notes=("--triple does that",))


def _first_combiner(llvm: Llvm, triple: str, flags: Sequence[str]) -> str:
    passes = listed_passes([str(llvm.llc)], flags, triple)
    for stage in STAGES.values():
        for name in (name for name in passes if name.endswith(stage.combiner_ending)):
            if has_combiner(llvm, option_prefix_of_pass(name)):
                return name
    note = "--pass names the one that will run the rules"
    raise ProgramError(f"llc has no combiner pass for '{triple}'", notes=(note,))


def _find(llvm: Llvm, prefix: str, options: TestOptions) -> Pass | None:
    """Finds llc's pass whose options start so, for the given target or else the likeliest."""
    llc = [str(llvm.llc)]
    for triple in [options.triple] if options.triple else likely_targets(llc, prefix):
        with suppress(*([] if options.triple else [ProgramError])):
            for flags in options.llc_flags, (*options.llc_flags, "-O0"):
                passes = listed_passes(llc, flags, triple)
                for name in (name for name in passes if option_prefix_of_pass(name) == prefix):
                    point = point_of_pass(name, passes)
                    return Pass(name, triple, (f"-mtriple={triple}", *flags), point, True, None)
    return None
