"""`gicomb plugin`: builds a shared object that runs the rules inside a stock llc or clang."""

import argparse

from gicomb import host
from gicomb.cli import llc_options, options
from gicomb.cli.output import write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.host.plugin import require_pipeline
from gicomb.host.program import require_loads
from gicomb.rules.load import RuleFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    help = "the file for 'llc -load=OUT -global-isel' or 'clang -fplugin=OUT -fglobal-isel'"
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help=help)
    llc_options.add_rule_choice(parser)
    llc_options.add_place_arguments(parser)
    llc_options.add_build_arguments(parser)


@ending_cleanly()
def run(args: argparse.Namespace) -> int:
    return llc_options.with_rules(args, _build)


def _build(args: argparse.Namespace, rules: RuleFile) -> int:
    require_pipeline(host.Llvm.at(args.llvm))
    matcher = llc_options.compiled(rules, llc_options.chosen_combiner(args, rules, args.combiner))
    place = llc_options.place(args)
    with llc_options.built_plugin(args, matcher, llc_options.OPTIMIZED, place=place) as plugin:
        require_loads(plugin)
        data = plugin.path.read_bytes()
    write_output(args.output, data, inputs=llc_options.files_read(args, rules))
    return 0
