"""Applies the safe fixes of some files in memory, and keeps those that do no harm."""

import os
import stat
from collections import Counter
from collections.abc import Callable

from gicomb.lint.analysis import Analysis
from gicomb.lint.fixes.edits import apply_edits, as_read, compatible, read_saved
from gicomb.lint.registry import lints
from gicomb.source.diagnostics import Diagnostic, Fix
from gicomb.source.files import Reader, SourceFile
from gicomb.source.wording import reason

_MOST_CHECKS = 40


class Texts:
    """Reads each file once, and then gives it as it has been fixed."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._read: dict[str, str] = {}
        self.fixed: dict[str, tuple[str, str]] = {}
        """Maps the real path of each fixed file to the user's path and the new content."""

    def read(self, path: str) -> str:
        if self.fixed and (changed := self.fixed.get(os.path.realpath(path))):
            return as_read(changed[1])
        if path not in self._read:
            self._read[path] = self._reader(path)
        return self._read[path]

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
            raise OSError(0, "it has changed since it was read")
        return saved


def fix_all(run: Callable[[], Analysis], texts: Texts) -> tuple[Analysis, int]:
    """Gives the analysis of the fixed files, and the number of fixes. `run` must read from `texts`.

    Fixes are tried together. If that does harm, half of them are, down to one, which is given up.
    """
    analysis, count, batch = run(), 0, None
    refused: set[object] = set()
    faults: dict[str, Diagnostic] = {}
    for _ in range(_MOST_CHECKS):
        saved = _saved(analysis, texts, faults)
        wanted = [
            (d, d.fix)
            for d in analysis.diagnostics
            if d.fix and _file_of(d.fix) in saved and _key(d) not in refused
        ][:batch]
        if not wanted:
            break
        before, made = dict(texts.fixed), 0
        for file, (path, text) in saved.items():
            edits, number = compatible(fix for _, fix in wanted if _file_of(fix) is file)
            if edits:
                texts.fixed[os.path.realpath(path)] = path, apply_edits(text, edits)
                made += number
        after = run()
        if not _harms(after) - _harms(analysis):
            analysis, count, batch = after, count + made, None
            continue
        texts.fixed, batch = before, len(wanted) // 2 or None
        if not batch:
            refused.add(_key(wanted[0][0]))
    left = [
        d._replace(fix=d.fix._replace(safe=False)) if d.fix and _key(d) in refused else d
        for d in analysis.diagnostics
    ]
    analysis.diagnostics = [*left, *faults.values()]
    return analysis, count


def _saved(
    analysis: Analysis, texts: Texts, faults: dict[str, Diagnostic]
) -> dict[SourceFile, tuple[str, str]]:
    """Gives the path and content of each checked file that has a safe fix and may be written."""
    fixable, saved = {_file_of(d.fix) for d in analysis.diagnostics if d.fix}, {}
    for path, file in analysis.files.items():
        if file in fixable:
            try:
                saved[file] = path, texts.saved(path, file)
            except OSError as error:
                message = f"cannot fix '{path}': {reason(error)}"
                faults[path] = Diagnostic("io", message, None)
    return saved


def _file_of(fix: Fix) -> SourceFile | None:
    """Gives the file that a fix changes, if the fix is safe and changes only one."""
    files = {edit.span.file for edit in fix.edits}
    return files.pop() if fix.safe and len(files) == 1 else None


def _key(diagnostic: Diagnostic) -> object:
    """Identifies a finding by the parts that stay the same when other fixes move it."""
    return diagnostic.code, diagnostic.rule, diagnostic.message


def _harms(analysis: Analysis) -> Counter[object]:
    """Counts the findings that no fix may add, including those that are suppressed."""
    harms = {entry.name for lint in lints() if lint.limits_fixes for entry in lint.entries}
    found = analysis.snapshot.findings if analysis.snapshot else analysis.diagnostics
    return Counter((d.code, d.rule) for d in found if d.severity == "error" or d.code in harms)
