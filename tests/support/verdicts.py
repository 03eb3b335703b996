"""Judges what a matcher does to each function of a program."""

from gicomb import host
from gicomb.mir.reader import read_body, read_module
from gicomb.source.files import SourceFile
from gicomb.validate.environment import DEFAULT_SECONDS, Environment
from gicomb.validate.refinement import check_refinement


def verdicts_on(llc, program, target):
    """Gives the verdict on each function in which a rule fired, or `failed` where llc did."""
    outcome = host.survey(llc.plugin, program, llc.settings)
    verdicts = {program.functions[each.function].name: "failed" for each in outcome.failures}
    fired = [(n, each) for n, each in enumerate(outcome.functions) if each.firings]
    if fired:
        module = read_module(SourceFile("input.mir", program.text))
        environment = Environment.of(module, program.flags, target, DEFAULT_SECONDS)
    for number, rewrite in fired:
        properties = module.functions[number].properties
        bodies = (read_body(b, module.layout, properties) for b in (rewrite.before, rewrite.after))
        result = check_refinement(*bodies, environment.of_function(rewrite.name))
        verdicts.setdefault(rewrite.name, result.verdict)
    return verdicts
