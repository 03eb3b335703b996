"""`gicomb compile`: writes the matchers of one or more combiners, from one read."""

import argparse

import gicomb
from gicomb.cli import options
from gicomb.cli.console import UsageError, report
from gicomb.cli.depfile import depfile
from gicomb.cli.output import STDOUT, write_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    help = "the GICombiner, where the file has several; repeat NAME=OUT to write several at once"
    options.add_list(parser, "--combiner", "NAME[=OUT]", help, dest="combiners")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write the matcher to OUT, not to standard output"
    )
    options.add_order_option(parser)
    parser.add_argument(
        "--subtarget-class",
        metavar="CLASS",
        help="the C++ class that predicates are asked of, if not <Target>Subtarget",
    )
    parser.add_argument(
        "--depfile", metavar="PATH", help="list the files read in PATH, for Make or Ninja"
    )
    parser.add_argument(
        "--write-if-changed",
        action="store_true",
        help="leave an output and its time stamp alone if its text would be the same",
    )


def run(args: argparse.Namespace) -> int:
    wanted = _destinations(args.combiners, args.output)
    paths = [path for _, path in wanted]
    if args.depfile is not None and STDOUT in paths:
        raise UsageError("--depfile needs an output file: give -o OUT")
    compilation = gicomb.compile(
        args.file,
        list(dict.fromkeys(name for name, _ in wanted if name)) or None,
        order=args.order or "llvm",
        subtarget_class=args.subtarget_class,
        **options.input_keywords(args),
    )
    report(compilation.warnings)
    texts = {matcher.name: matcher.text for matcher in compilation.matchers}
    outputs = [(path, texts[name or compilation.matchers[0].name]) for name, path in wanted]
    if args.depfile is not None:
        # The depfile is written first, so that an interrupt never leaves it older than an output.
        outputs.insert(0, (args.depfile, depfile(paths, compilation.inputs, phony=True)))
    write_outputs(outputs, inputs=compilation.inputs, if_changed=args.write_if_changed)
    return 0


def _destinations(combiners: list[str], output: str | None) -> list[tuple[str | None, str]]:
    """Pairs each combiner's name, or None for the file's only one, with its output path."""
    default = STDOUT if output is None else output
    parts = [text.partition("=") for text in combiners]
    for name, equals, path in parts:
        if not name or (equals and not path):
            raise UsageError(f"--combiner takes NAME or NAME=OUT, not '{name}{equals}{path}'")
    bare = sum(not equals for _, equals, _ in parts)
    if bare > 1:
        raise UsageError("each combiner needs a file of its own: give --combiner NAME=OUT")
    if parts and not bare and output is not None:
        raise UsageError("-o has no use, as every --combiner names its own output")
    return [(name, path or default) for name, _, path in parts] or [(None, default)]
