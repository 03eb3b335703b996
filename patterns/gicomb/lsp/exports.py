"""Exports rules for an editor. Each function is a job, which runs in a worker process."""

import os
import signal
from collections.abc import Sequence
from threading import Thread
from typing import TYPE_CHECKING

from gicomb.cleanup import release_for_good
from gicomb.compare.roots import Roots
from gicomb.lint.fixes.vet import Surroundings, refusals
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.view import View, open_view
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.project.context import Context
from gicomb.rules.load import RuleFile
from gicomb.source.diagnostics import Diagnostic, Fix, InputError

if TYPE_CHECKING:
    from gicomb.export.driver import Format


def replacement(
    path: str, context: Context, settings: Settings, name: str, texts: Texts, checkpoint: Checkpoint
) -> Fix:
    """Gives the edit that replaces a rule by its export for llvm-tblgen, if that is right."""
    from gicomb.lint.fixes.exported import export_fixes

    view = open_view(path, context, texts, checkpoint)
    rule = view.rule_named(name)
    assert view.book
    roots = Roots(settings.finder(texts), texts.read, texts.cache)
    around = Surroundings(context, roots, checkpoint)
    fix = export_fixes([rule], view.book, around)[rule]
    if isinstance(fix, Fix):
        found = Diagnostic("not-upstream", "", None, fix=fix, severity="warning", rule=name)
        fix = refusals([found], around).get(found, fix)
    if isinstance(fix, str):
        raise Refusal(f"'{name}' cannot be replaced by its export: {fix}")
    return fix


def file_text(
    path: str,
    context: Context,
    to: "Format",
    names: Sequence[str],
    texts: Texts,
    checkpoint: Checkpoint,
) -> tuple[str, list[str]]:
    """Gives what `gicomb export` would write for some rules, and any warnings."""
    # llc and the C++ compiler must end with this process, and leave no scratch files.
    signal.signal(signal.SIGTERM, lambda *_: Thread(target=_end).start())
    view = open_view(path, context, texts, checkpoint)
    try:
        text, diagnostics = _exported(view, to, names)
    except InputError as error:
        text, diagnostics = "", error.diagnostics
    except ModuleNotFoundError as error:
        message = f"this export needs gicomb's extras: there is no module '{error.name}'"
        raise Refusal(message) from None
    if errors := [each for each in diagnostics if each.severity == "error"]:
        raise Refusal("\n".join(map(_message, errors)))
    return text, [*map(_message, diagnostics)]


def _exported(view: View, to: "Format", names: Sequence[str]) -> tuple[str, Sequence[Diagnostic]]:
    from gicomb.export.driver import export_chosen
    from gicomb.export.mir_test.options import TestOptions
    from gicomb.host import HostError

    rules, llvm = [*map(view.rule_named, names)], view.context.llvm
    assert view.book
    if to == "test" and not llvm:
        raise Refusal("a MIR test needs llc: set 'llvm' in gicomb.toml, or give the server --llvm")
    test = TestOptions(llvm, jobs=1) if llvm else None
    try:
        return export_chosen(rules, RuleFile(view.book, view.file, view.context), to, test)
    except HostError as error:
        raise Refusal(str(error)) from None


def _message(found: Diagnostic) -> str:
    place = f"{os.path.basename(found.span.file.path)}:{found.span.line}: " if found.span else ""
    return place + found.message + (f"; {found.help}" if found.help else "")


def _end() -> None:
    """Stops the programs that this process started, removes its scratch files, and exits."""
    release_for_good()
    os._exit(128 + signal.SIGTERM)
