"""`gicomb lsp`: the language server, on standard input and output."""

import argparse
import gc
import os
import sys

from gicomb.cli.options import add_input_options
from gicomb.lint.registry import lints
from gicomb.lsp.inputs import Settings
from gicomb.lsp.worker import Worker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")


def run(args: argparse.Namespace) -> int:
    # The protocol gets a descriptor that no child inherits, and all other output goes to stderr.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(2, sys.stdout.fileno())
    # A worker starts as `python -c`, which would otherwise import from the user's folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    # multiprocessing frees the workers' semaphores once the server has gone, and would warn of it.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"

    gc.disable()  # Imports make no garbage, and no later collection need look at the modules.
    worker = Worker()
    worker.start(lints)  # The worker loads the compiler while this process loads pygls.
    try:
        from gicomb.lsp.server import serve

        gc.freeze()
        gc.enable()
        folders = tuple(map(os.path.abspath, args.include_dirs))
        llvm = args.llvm and os.path.abspath(args.llvm)
        settings = Settings(folders, tuple(args.defines), llvm, args.extended_llt)
        with replies:
            return serve(settings, worker, replies)
    finally:
        worker.stop()
