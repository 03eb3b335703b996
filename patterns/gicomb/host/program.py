"""The input of a run: MIR, or IR that llc takes to the point at which the rules run."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.host.errors import BuildError, ProgramError
from gicomb.host.input_files import InputFile, read_input, scratch_file
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.pipeline import GLOBAL_ISEL, Pipeline
from gicomb.host.process import QUICK_CRASHES, Finished, execute
from gicomb.host.runner import Runner
from gicomb.host.stages import STAGES, Place, point_of_function
from gicomb.host.stock_pass import StockPass
from gicomb.host.toolchain import Llvm
from gicomb.host.unnamed import with_names
from gicomb.mir.split import FunctionText, split_functions, triple_of, without_failed_bodies
from gicomb.source.files import ERRORS
from gicomb.source.render import printable

_TRANSLATOR = STAGES["before-legalizer"].first_pass


class Program(NamedTuple):
    """MIR that llc has read and verified."""

    path: Path
    flags: tuple[str, ...]
    text: str
    """The whole file, as llc prints it."""
    functions: tuple[FunctionText, ...]
    stdin: str | None = None
    """The text that llc is given on its standard input, where `path` is `-`."""
    ir: Path | None = None
    """The file of IR that it was made from, if any."""
    last_pass: str | None = None
    """The pass that it was taken through last, for a `Place`."""


def read_program(
    plugin: Runner,
    path: Path,
    flags: Sequence[str] = (),
    place: Place | None = None,
    move_mir: bool = False,
) -> Program:
    """Has llc read MIR, or translate any other input as IR. Raises `ProgramError`.

    IR is then taken through the target's passes up to the `place`, if there is one, and so is MIR
    with `move_mir`. IR for a `StockPass` is taken up to that pass.

    A plugin is loaded, since `flags` may hold its options, and a translation is kept in its
    folder. The program may then be run with any plugin for the same LLVM that knows the flags.
    """
    given = read_input(path)
    if given.is_mir:
        program = _read_text(plugin, given, flags)
        if isinstance(plugin, StockPass):
            pipeline = Pipeline.of(plugin, flags, triple_of(program.text))
            return program._replace(flags=pipeline.flags)
        return _advanced(plugin, program, given.name, place) if place and move_mir else program

    ir, last_pass = given.on_disk(plugin.folder), None
    text = _llc(plugin, ir, given.name, [*flags, *GLOBAL_ISEL, f"-stop-after={_TRANSLATOR}"])
    if place or isinstance(plugin, StockPass):
        pipeline = Pipeline.of(plugin, flags, triple_of(text))
        if isinstance(plugin, StockPass) or not place:
            flags, stop, environment = pipeline.flags, f"-stop-before={plugin.pass_name}", {}
        else:
            last_pass, environment = pipeline.last_pass(place.point), place.environment(False)
            stop = f"-stop-after={last_pass}"
        text = _llc(plugin, ir, given.name, [*flags, *GLOBAL_ISEL, stop], None, environment)
    return _read_printed(plugin, text, given.name, flags)._replace(ir=ir, last_pass=last_pass)


def _advanced(plugin: Runner, program: Program, name: str, place: Place) -> Program:
    """Takes MIR from the start of the stage that it is in to a place."""
    points = {point_of_function(each.document) for each in program.functions if not each.has_failed}
    if len(points) > 1:
        raise ProgramError(f"the functions of '{name}' are at different points of the pipeline")
    order, point = list(STAGES), next(iter(points), place.point)
    if order.index(point) > order.index(place.point):
        raise ProgramError(f"'{name}' is already past the point {place.point}: it is {point}")
    pipeline = Pipeline.of(plugin, program.flags, triple_of(program.text))
    first, last = STAGES[point].first_pass, pipeline.last_pass(place.point)
    if first != last:
        flags = [*program.flags, *GLOBAL_ISEL, f"-start-after={first}", f"-stop-after={last}"]
        text = _llc(plugin, program.path, name, flags, None, place.environment(False))
        program = _read_printed(plugin, text, name, program.flags)
    return program._replace(last_pass=last)


def _read_printed(plugin: Runner, text: str, name: str, flags: Sequence[str]) -> Program:
    mir = with_readable_floats(without_failed_bodies(with_names(text))).encode("utf-8", ERRORS)
    path = scratch_file(plugin.folder, "translated.mir", mir)
    return read_mir(plugin, path, f"{name} (as MIR)", flags)


def _read_text(plugin: Runner, given: InputFile, flags: Sequence[str]) -> Program:
    text = with_readable_floats(with_names(given.data.decode("utf-8", ERRORS)))
    path = given.with_data(text.encode("utf-8", ERRORS)).on_disk(plugin.folder)
    return read_mir(plugin, path, given.name, flags)


def read_mir(
    plugin: Runner,
    path: Path,
    name: str,
    flags: Sequence[str],
    stdin: str | None = None,
    after: str = "none",
) -> Program:
    """Has llc read and verify MIR, and print it `after` a pass. Errors refer to it by `name`."""
    text = _llc(plugin, path, name, [*flags, f"-run-pass={after}", "-verify-machineinstrs"], stdin)
    return Program(path, tuple(flags), text, split_functions(text), stdin)


def printed_ir(llvm: Llvm, path: Path, name: str, triple: str | None) -> str:
    """Gives IR or bitcode as LLVM prints it, with no debug information. Raises `ProgramError`."""
    # The target gives the data layout, which decides the alignments that the IR leaves out.
    aim = [f"-mtriple={triple}"] if triple else []
    command = [str(llvm.needed_tool("opt")), *aim, "-S", "-strip-debug", "--", str(path)]
    done = execute(command, environment=QUICK_CRASHES)
    if done.status:
        raise ProgramError(f"LLVM rejects '{name}'", done.complaint.replace(str(path), name))
    return done.stdout


def names_target(flags: Sequence[str]) -> bool:
    return any(re.match("--?m(triple|arch)", flag) for flag in flags)


def as_valid_yaml(printed: str) -> str:
    """llc puts its input's path in a comment, even if YAML does not allow the path's bytes."""
    return re.sub(r"(?m)^ *; ModuleID = .*", lambda line: printable(line[0]), printed, count=1)


def _llc(
    plugin: Runner,
    path: Path,
    name: str,
    flags: list[str],
    stdin: str | None = None,
    environment: Mapping[str, str] = {},
) -> str:
    """Gives what llc prints for `path`. Errors call it `name`, as a scratch file is soon gone."""
    command = [*plugin.llc, *flags, "-o", "-", "--", str(path)]
    done = execute(command, stdin=stdin, environment={**QUICK_CRASHES, **environment})
    _require_loaded(done)
    if done.status:
        note = "no triple was given, so llc took the one in the file, or else this machine's"
        detail = done.complaint.replace("<stdin>" if stdin else str(path), name)
        raise ProgramError(f"llc rejects '{name}'", detail, () if names_target(flags) else (note,))
    return as_valid_yaml(done.stdout)


def require_loads(plugin: Runner) -> None:
    """Raises `BuildError` if llc cannot load a plugin."""
    _require_loaded(execute([*plugin.llc, "--version"]))


def _require_loaded(llc: Finished) -> None:
    """Raises `BuildError` if llc has gone on without the plugin that it was to load."""
    if "-load request ignored" not in llc.stderr:
        return
    missing = re.search(r"undefined symbol: (\w+)", llc.stderr)
    if not missing:
        raise BuildError("llc cannot load the matcher", llc.stderr)
    name = missing[1]
    if demangler := shutil.which("c++filt") or shutil.which("llvm-cxxfilt"):
        name = execute([demangler, name]).stdout.strip()
    raise BuildError(f"the rules use '{name}', which neither the helpers nor llc define")
