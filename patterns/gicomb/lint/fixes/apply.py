"""Applies the fixes of some files in memory."""

import os
import stat
from collections.abc import Callable, Container

from gicomb.lint.analysis import Analysis
from gicomb.lint.fixes.edits import apply_edits, as_read, compatible, edits_of, read_saved
from gicomb.lint.fixes.vet import Surroundings, refusals, without_fix
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Reader, SourceFile
from gicomb.source.wording import reason

CHANGED = "it has changed since it was read"
_MOST_ROUNDS = 40


class Texts:
    """Reads each file once, and then gives it as it has been fixed."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._read: dict[str, str] = {}
        self.fixed: dict[str, tuple[str, str]] = {}
        """Maps the real path of each fixed file to the user's path and the new content."""
        self.originals: dict[str, str] = {}
        """Maps the real path of each fixed file to its content before any fix."""

    def read(self, path: str) -> str:
        if self.fixed and (changed := self.fixed.get(os.path.realpath(path))):
            return as_read(changed[1])
        if path not in self._read:
            self._read[path] = self._reader(path)
        return self._read[path]

    def fix(self, path: str, old: str, new: str) -> None:
        self.originals.setdefault(real := os.path.realpath(path), old)
        self.fixed[real] = path, new

    def saved(self, path: str, file: SourceFile) -> str:
        """Gives a file with its BOM and line endings. Raises `OSError` if it may not be changed."""
        if fixed := self.fixed.get(os.path.realpath(path)):
            return fixed[1]
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            raise OSError(0, "it is not a regular file")
        # Replacing a file needs no right to write it, so its mode must be respected here.
        if not mode & 0o222 or not os.access(path, os.W_OK):
            raise OSError(0, "it is read-only")
        if as_read(saved := read_saved(path)) != file.text:
            raise OSError(0, CHANGED)
        return saved


def fix_all(
    run: Callable[[], Analysis], texts: Texts, around: Surroundings, unsafe: Container[str] = ()
) -> tuple[Analysis, int]:
    """Gives the analysis of the fixed files, and the number of fixes. `run` must read from `texts`.

    It makes the safe fixes, and the others of the lints that `unsafe` names. Fixes that overlap, or
    that others bring to light, are made in later rounds.
    """
    analysis, count = run(), 0
    faults: dict[str, Diagnostic] = {}
    for _ in range(_MOST_ROUNDS):
        files = {d: file for d in analysis.diagnostics if (file := _file_to_fix(d, unsafe))}
        saved = _saved(analysis, {*files.values()}, texts, faults)
        made, refused = _next_round([d for d, file in files.items() if file in saved], around)
        if not made:
            left = (without_fix(d, refused[d]) if d in refused else d for d in analysis.diagnostics)
            analysis.diagnostics = list(left)
            break
        edits = edits_of(made)
        for file, (path, text) in saved.items():
            if own := [edit for edit in edits if edit.span.file is file]:
                texts.fix(path, text, apply_edits(text, own))
        analysis, count = run(), count + len(made)
    analysis.diagnostics += faults.values()
    return analysis, count


def _next_round(
    wanted: list[Diagnostic], around: Surroundings
) -> tuple[list[Diagnostic], dict[Diagnostic, str]]:
    """Gives the findings whose fixes hold together, and the reasons for those that are refused.

    Safe fixes come first and alone, so that what an unsafe fix may change excuses none of them.
    """
    refused: dict[Diagnostic, str] = {}
    for is_safe in True, False:
        alike = [d for d in wanted if d.fix and d.fix.safe == is_safe]
        refused |= refusals(alike, around) if alike else {}
        # Only the fixes of the first compatible set are known to hold when they are made together.
        made, later = ([d for d in part if d not in refused] for part in compatible(alike))
        if made or later:
            return made or later[:1], refused
    return [], refused


def _saved(
    analysis: Analysis, fixable: Container[SourceFile], texts: Texts, faults: dict[str, Diagnostic]
) -> dict[SourceFile, tuple[str, str]]:
    """Gives the path and content of each checked file that is `fixable` and may be written."""
    saved = {}
    for path, file in analysis.files.items():
        if file in fixable:
            try:
                saved[file] = path, texts.saved(path, file)
            except OSError as error:
                message = f"cannot fix '{path}': {reason(error)}"
                faults[path] = Diagnostic("io", message, None)
    return saved


def _file_to_fix(found: Diagnostic, unsafe: Container[str]) -> SourceFile | None:
    """Gives the file that a fix changes, if the fix is to be made and changes only one.

    An unsafe fix of an error is a guess, such as a spelling, and is never made.
    """
    is_asked_for = found.code in unsafe and found.severity != "error"
    if not found.fix or not (found.fix.safe or is_asked_for):
        return None
    files = {edit.span.file for edit in found.fix.edits}
    return files.pop() if len(files) == 1 else None
