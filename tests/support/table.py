"""llvm-tblgen's matcher, in the form that the host takes."""

import re
import subprocess

from gicomb.codegen.generate import Matcher


def table_matcher(llvm, path, combiner="C", name_rules=True):
    """Runs llvm-tblgen. With `name_rules`, the matcher also tells the host which rule fired."""
    command = [llvm.tblgen, "-gen-global-isel-combiner", f"-combiners={combiner}", path]
    done = subprocess.run([*command, "-I", llvm.include_dir], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    text = done.stdout
    class_name, method = re.search(r"bool (\w+)::(\w+)\(MachineInstr &I\) const", text).groups()
    subtarget = re.search(r"computeAvailableModuleFeatures\(const (\w+)", text)[1]
    names = {int(n): name for n, name in re.findall(r'return (\d+);\s+// "(\w+)"', text)}
    if name_rules:
        text = _reporting(text)
    return Matcher(combiner, class_name, method, subtarget, [*map(names.get, sorted(names))], text)


def _reporting(text):
    """The table asks whether a rule is enabled as it tries it, so the last one asked fired."""
    text, count = re.subn(
        r"return RuleConfig\.isRuleEnabled\((.*)\);", r"GICOMB_RULE_APPLIED(\1); \g<0>", text
    )
    assert count == 1
    return text
