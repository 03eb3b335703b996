"""`gicomb check`: reports errors and lints, and applies their fixes."""

import argparse
import os
import sys
from collections import Counter
from contextlib import suppress

import gicomb
from gicomb.cli.console import CommandError, UsageError, report
from gicomb.cli.options import add_input_options, add_order_option, input_keywords
from gicomb.cli.stdin import input_path
from gicomb.lint.driver import Report, may_have_rules
from gicomb.lint.registry import CODES
from gicomb.source.catalogue import DEFAULT, UnknownCode
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import ERRORS, Reader, read_text
from gicomb.source.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a rule file, a folder, or - for standard input"
    )
    add_input_options(parser)
    add_order_option(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", "sarif", "github"),
        default="text",
        help="write the findings for people (the default), or for a program",
    )
    for name, effect in (
        ("select", "report all findings of these lints alone, or with 'default' the usual too"),
        ("ignore", "leave out these lints"),
    ):
        parser.add_argument(
            f"--{name}",
            action="extend",
            type=lambda text: text.replace(",", " ").split(),
            metavar="CODES",
            help=f"{effect}: names, codes or starts of codes, with commas between",
        )
    parser.add_argument("--fix", action="store_true", help="apply the fixes that are safe")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="with --fix, also apply the other fixes of the lints that --select names",
    )
    parser.add_argument(
        "--only-rule-files",
        action="store_true",
        help="skip a FILE that has no combiner rules, as is done in a folder",
    )
    parser.add_argument("--werror", action="store_true", help="treat warnings as errors")


def run(args: argparse.Namespace) -> int:
    if args.only_rule_files:
        args.files = [f for f in args.files if f == "-" or may_have_rules(f, read_text)]
    if args.fix and "-" in args.files:
        raise UsageError("--fix cannot change standard input")
    if args.unsafe_fixes and not (args.fix and {*(args.select or ())} - {DEFAULT}):
        raise UsageError("--unsafe-fixes needs --fix, and --select with the names of its lints")
    keywords, texts = input_keywords(args), dict[str, str]()
    reader = keywords["reader"]
    if args.fix:
        keywords["reader"] = lambda path: texts.setdefault(path, reader(path))
    try:
        result = gicomb.check(
            map(input_path, args.files),
            order=args.order,
            select=args.select,
            ignore=args.ignore or (),
            fix=args.fix,
            unsafe_fixes=args.unsafe_fixes,
            costly_fixes=args.format in ("json", "sarif"),  # The other formats show no fix.
            **keywords,
        )
    except UnknownCode as error:
        raise UsageError(
            f"--{error.option}: {error}" + f"; {error.help}" * bool(error.help)
        ) from None
    if result.fixed:
        _write_fixes(result, texts, reader)

    found = result.diagnostics
    if args.werror:
        found = [d._replace(severity="error") if d.severity == "warning" else d for d in found]
    if args.format == "text":
        report(found, sys.stdout)
        sys.stdout.flush()
        sys.stderr.write(_summary(found, result))
    else:
        sys.stdout.write(_formatted(found, args.format))
    return int(any(d.severity == "error" for d in found))


def _write_fixes(result: Report, texts: dict[str, str], reader: Reader) -> None:
    """A fix is known to hold only while every file that was read for it has the same text."""
    from gicomb.cli.rewrite import Rewrite, rewrite_files

    for path, text in texts.items():
        with suppress(OSError):
            if not os.path.isfile(path) and os.path.exists(path):
                continue  # A pipe cannot be read twice.
            if reader(path) == text:
                continue
        message = f"no fix was made, because '{path}' has changed since it was read"
        raise CommandError(message, help="run the command again", code="io")
    rewrite_files(
        Rewrite(path, result.originals[path].encode(errors=ERRORS), text.encode(errors=ERRORS))
        for path, text in result.fixed.items()
    )


def _formatted(found: list[Diagnostic], name: str) -> str:
    from gicomb.source.formats import render_github, render_json, render_sarif

    if name == "sarif":
        return render_sarif(found, CODES, gicomb.__version__)
    return render_json(found, CODES) if name == "json" else render_github(found, CODES)


def _summary(found: list[Diagnostic], result: Report) -> str:
    """Counts the findings and the fixes in one line, which is empty for a clean run."""
    counts = Counter(d.severity for d in found)
    parts = [counted(counts[kind], kind) for kind in ("error", "warning", "hint") if counts[kind]]
    lines = [f"found {', '.join(parts)}"] if parts else []
    if result.fixed:
        lines.append(f"fixed {result.fix_count} in {counted(len(result.fixed), 'file')}")
    elif fixable := sum(bool(d.fix and d.fix.safe) for d in found):
        lines.append(f"--fix can fix {fixable}")
    return "; ".join(lines) + "\n" * bool(lines)
