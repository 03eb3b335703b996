"""`gicomb export`: writes rules as plain TableGen, as a MIR test or as proofs for Alive2."""

import argparse
from pathlib import Path

from gicomb.cli import options
from gicomb.cli.console import UsageError, report
from gicomb.cli.output import STDOUT, require_writable, write_output
from gicomb.cli.signals import ending_cleanly
from gicomb.export.driver import FORMATS, Export, export_rules
from gicomb.export.mir_test.options import TestOptions
from gicomb.project.config import llvm_for

_FOR_TESTS = ("triple", "combiner", "llc_flag", "helpers", "cxx", "cxx_flag", "timeout")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rule_file(parser)
    help = "defs for the stock llvm-tblgen, a MIR test, or LLVM IR for Alive2"
    parser.add_argument("--to", choices=FORMATS, required=True, help=help)
    help = "export only this rule or group; may be repeated"
    options.add_list(parser, "--rule", "NAME", help, dest="rules")
    help = "write to OUT, in place of standard output"
    parser.add_argument("-o", "--output", metavar="OUT", default=STDOUT, help=help)
    help = "if some rules cannot be exported, still write the others"
    parser.add_argument("--keep-going", action="store_true", help=help)
    options.add_order_option(parser)
    options.add_jobs(parser)

    test = parser.add_argument_group("for --to test")
    test.add_argument("--triple", metavar="T", help="the target (default: the pass's, or AArch64)")
    help = "the pass for the RUN line (default: the target's pre-legalizer combiner)"
    test.add_argument("--pass", dest="pass_name", metavar="NAME", help=help)
    help = "the GICombiner of that pass, if the file has several"
    test.add_argument("--combiner", metavar="NAME", help=help)
    help = "pass a flag to llc, in the RUN line too, as in --llc-flag=-mattr=+sve"
    options.add_list(test, "--llc-flag", "FLAG", help)
    help = "a header that defines what the rules' C++ calls; may be repeated"
    options.add_list(test, "--helpers", "HEADER", help, type=Path)
    test.add_argument("--cxx", metavar="COMPILER", help="the C++ compiler, in place of $CXX")
    options.add_list(test, "--cxx-flag", "FLAG", "pass a flag to the compiler")
    help = f"stop llc after this long (default: {TestOptions('').timeout:g})"
    options.add_seconds(test, "--timeout", help=help)


@ending_cleanly()
def run(args: argparse.Namespace) -> int:
    headers = [*map(str, args.helpers)]
    require_writable(args.output, [args.file, *headers])
    if args.to == "test":
        from gicomb import host  # The other formats start nothing, and need not wait for this.
        from gicomb.cli.llc_options import report_failure

        try:
            exported = _export(args, _test_options(args))
        except host.HostError as error:
            report_failure(error)
            return 2 if isinstance(error, host.SetupError) else 1
    else:
        options.refuse_without("--to test", args, *_FOR_TESTS)
        if args.pass_name:
            raise UsageError("--pass needs --to test")
        exported = _export(args, None)
    report(exported.diagnostics)
    write_output(args.output, exported.text, inputs=[*exported.inputs, *headers])
    return int(any(each.severity == "error" for each in exported.diagnostics))


def _export(args: argparse.Namespace, test: TestOptions | None) -> Export:
    return export_rules(
        args.file,
        args.to,
        args.rules,
        test=test,
        keep_going=args.keep_going,
        jobs=args.jobs,
        order=args.order,
        **options.input_keywords(args),
    )


def _test_options(args: argparse.Namespace) -> TestOptions:
    llvm = llvm_for(args.file, args.llvm)
    if not llvm:
        raise UsageError("--llvm PREFIX is needed, to name the LLVM whose llc runs the test")
    for header in args.helpers:
        header.open("rb").close()
    test = TestOptions(
        llvm,
        triple=args.triple,
        pass_name=args.pass_name,
        llc_flags=args.llc_flag,
        helpers=args.helpers,
        cxx=args.cxx,
        cxx_flags=args.cxx_flag,
        combiner=args.combiner,
    )
    return test._replace(timeout=args.timeout or test.timeout)
