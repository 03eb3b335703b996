"""Writes the input that llvm-tblgen's other generators read, so that no rule edit runs them again.

    OUT               includes the root, and has a digest of all that the generators could notice
    OUT.copies/       the rule files without their rules; it must be first on the search path

`OUT` alone tells a build tool of a change. The copies all have one early time stamp, since a copy
is also written anew when its lines have only moved.
"""

import os
from collections.abc import Mapping, Sequence

from gicomb.cli.depfile import depfile
from gicomb.cli.output import write_outputs, writing
from gicomb.rules.other_generators import without_rules
from gicomb.tablegen.prune.copies import ROOT

_YEAR_2000 = 946_684_800


def write(
    root: str,
    include_dirs: Sequence[str],
    defines: Sequence[str],
    output: str,
    depfiles: Mapping[str, str],
) -> None:
    """`depfiles` maps the path of each depfile to write to the target that it names."""
    pruned = without_rules(root, include_dirs, defines)
    folder, included = os.path.abspath(output + ".copies"), os.path.abspath(root)
    if ROOT in pruned.copies:
        included = "gicomb-root/" + os.path.basename(root)
    copies = {
        os.path.normpath(os.path.join(folder, name or included)): text
        for name, text in pruned.copies.items()
    }
    with writing(folder):
        for path in folder, *map(os.path.dirname, copies):
            os.makedirs(path, exist_ok=True)
        write_outputs(list(copies.items()), inputs=pruned.inputs, if_changed=True)
        for parent, _, names in os.walk(folder):
            for path in [os.path.join(parent, name) for name in names]:
                # A copy that is no longer wanted would hide the real file.
                (_settle if path in copies else os.unlink)(path)
    # A copy is among the dependencies so that one which has been deleted is made again.
    inputs = [*pruned.inputs, *copies]
    outputs = [(path, depfile([target], inputs, phony=False)) for path, target in depfiles.items()]
    quoted = included.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    text = f'include "{quoted}"\n// Written by gicomb. The digest is {pruned.digest}.\n'
    write_outputs(outputs, inputs=pruned.inputs)
    write_outputs([(output, text)], inputs=pruned.inputs, if_changed=True)


def _settle(copy: str) -> None:
    os.utime(copy, (_YEAR_2000, _YEAR_2000))
    if os.name == "posix":
        # An edit to a copy would be lost. Windows could not replace a file that is read-only.
        os.chmod(copy, 0o444)
