"""Replaces parts of a check, a guard or an action."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gicomb.matcher.reads import ATOMS, PATH_FIELDS, PATHS_FIELD, fields_of
from gicomb.matcher.values import Operand, Path

T = TypeVar("T")


def substituted(
    whole: T, replace: Callable[[Any], Any], move: Callable[[Path], Path] = lambda path: path
) -> T:
    """Rebuilds a step, a value or a tuple of those from the outside in.

    `replace` gets each part but the atoms. It gives what takes its place, or None to have the
    part's own parts replaced. `move` gives the new path for each path, those of operands included.
    """

    def rebuilt(part: Any, field: str = "") -> Any:
        if isinstance(part, ATOMS):
            return part
        if type(part) is tuple:
            if field in PATH_FIELDS:
                return move(part)
            return tuple(map(move if field == PATHS_FIELD else rebuilt, part))
        new = replace(part)
        return within(part, rebuilt) if new is None else new

    result: T = rebuilt(whole)
    return result


def within(part: T, change: Callable[[Any, str], Any]) -> T:
    """Makes a part again, with what `change` gives for the value and the name of each field."""
    return type(part)(*(change(value, name) for name, value in fields_of(part)))


def with_operands(whole: T, places: Mapping[Operand, Operand]) -> T:
    """Puts some operands in the place of others, in the paths that lead through them too."""

    def move(path: Path) -> Path:
        for old, new in places.items():
            if path[: len(old.definition)] == old.definition:
                return new.definition + path[len(old.definition) :]
        return path

    return substituted(whole, lambda p: places.get(p) if isinstance(p, Operand) else None, move)
