"""`gicomb lsp`: the language server, on standard input and output."""

import argparse
import gc
import os
import sys

from gicomb.cli.options import add_input_options
from gicomb.lsp.worker import Worker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")


def run(args: argparse.Namespace) -> int:
    # The worker loads the compiler while this process loads pygls. `serve` turns the collector on.
    gc.disable()
    worker = Worker()
    worker.start("gicomb.lsp.report")
    try:
        from gicomb.lsp.inputs import Settings
        from gicomb.lsp.server import serve

        folders = tuple(map(os.path.abspath, args.include_dirs))
        llvm = args.llvm and os.path.abspath(args.llvm)
        # pygls closes the stream that it writes to.
        with open(os.dup(sys.stdout.fileno()), "wb") as replies:
            return serve(Settings(folders, tuple(args.defines), llvm), worker, replies)
    finally:
        worker.stop()
