"""Finds the files that a user gives for a comparison, and has llc read them."""

from collections.abc import Iterable
from pathlib import Path

from gicomb import host
from gicomb.diff.comparison import Compared, Pair
from gicomb.diff.options import RunOptions
from gicomb.measure.sources import DATABASE, Source, find_sources
from gicomb.measure.units import make_unit
from gicomb.project.context import StrPath
from gicomb.source.diagnostics import InputError


def find_inputs(paths: Iterable[StrPath]) -> list[Source]:
    """Gives what `gicomb measure` would find, and MIR too. Raises `InputError` or `OSError`."""
    found: list[Source] = []
    for path in map(Path, paths):
        files = filter(Path.is_file, path.glob("**/*.mir"))
        mir = [] if (path / DATABASE).is_file() else sorted(files)
        found += [Source(str(file), file, None) for file in mir]
        try:
            found += find_sources([path])
        except InputError:
            if not mir:
                raise
    return list(dict.fromkeys(found))


def llc_flags(options: RunOptions) -> list[str]:
    return [*([f"-mtriple={options.triple}"] if options.triple else []), *options.llc_flags]


def compare_input(pair: Pair, options: RunOptions, source: Source) -> Compared | str:
    """Gives the reason in place of a result, for a faulty file that the user did not name."""
    plugin, path = pair.old.plugin, source.path
    try:
        if source.clang_flags is not None:
            flags = options.clang_flags
            path = make_unit(source, plugin.llvm, options.triple, flags, plugin.folder).path
        place, moves = options.place or host.Place(), options.place is not None
        program = host.read_program(plugin, path, llc_flags(options), place, move_mir=moves)
    except host.ProgramError as error:
        if source.is_named:
            raise
        return error.message
    return pair.compare(source.name, program)
