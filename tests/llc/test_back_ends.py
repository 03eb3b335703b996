"""LLVM 23's `all_combines` rewrites real MIR as the passes in that release's back ends do.

The tests may have no llvm-tblgen 23, but llc holds matchers that it wrote. The first combiner of
AArch64, AMDGPU and RISC-V starts with `all_combines`, and its other rules can be turned off.
"""

import re
import subprocess
from collections import Counter
from itertools import product

import pytest

from gicomb import host
from gicomb.mir.split import split_functions
from gicomb.source.files import read_text
from tests.llc.test_all_combines import readable_functions
from tests.support.compiled import SOURCES, compiled_ir
from tests.support.differential import describe
from tests.support.installs import Missing
from tests.support.matchers import ALL_COMBINES, Lab
from tests.support.mir import without_poison_flags

AS_IN_A_BACK_END = """
struct OnePassCombiner : Combiner {
  static CombinerInfo &once(CombinerInfo &Info) {
    Info.MaxIterations = 1;
    Info.ObserverLvl = CombinerInfo::ObserverLevel::SinglePass;
    return Info;
  }
  OnePassCombiner(MachineFunction &MF, CombinerInfo &Info, GISelValueTracking *VT,
                  GISelCSEInfo *CSE)
      : Combiner(MF, once(Info), VT, CSE) {}
};
#define Combiner OnePassCombiner
"""
"""Those passes go over a function once, and put more on the worklist after each firing."""

TRIPLES = {"aarch64": "aarch64", "amdgpu": "amdgcn", "riscv": "riscv64"}

FLOAT_IDIOMS = (
    "%n = fneg T %x\n%m = fneg T %y\n%r = fmul T %n, %m",
    "%n = fneg T %y\n%r = fadd T %x, %n",
    "%n = fneg T %x\n%r = fneg T %n",
    "%r = fsub T -0.0, %x",
    "%r = fmul T 2.0, %x",
    "%r = fmul T %x, 1.0",
    "%r = fmul T %x, -1.0",
    "%r = fadd T %x, -0.0",
    "%r = fdiv arcp T %x, 4.0",
    "%r = fadd T 1.5, 2.0",
    "%r = fneg T 1.5",
    "%r = call T @llvm.fabs(T -1.5)",
    "%n = fneg T %x\n%r = call T @llvm.fabs(T %n)",
    "%r = call T @llvm.fma(T 1.5, T 2.0, T 0.5)",
    "%r = sitofp i32 3 to T",
    "%r = fadd T %x, undef",
    "%c = fcmp olt T 1.0, %x\n%r = select i1 %c, T %x, T %y",
    "%r = select i1 true, T %x, T %y",
    "%v = insertelement <2 x T> poison, T %x, i32 1\n%r = extractelement <2 x T> %v, i32 1",
)


def floats():
    """IR in which each idiom occurs in each format. The programs in C have no 16-bit floats."""
    cases = product(("half", "bfloat", "float", "double"), FLOAT_IDIOMS)
    return "".join(
        f"define T @f{n}(T %x, T %y) {{\n{idiom}\nret T %r\n}}\n".replace("T", format_)
        for n, (format_, idiom) in enumerate(cases)
    )


class Comparison:
    """gicomb's matcher beside a back end's, on inputs that have no poison flag to hand on."""

    def __init__(self, built):
        self.built = built
        self.functions, self.fired, self.faults = 0, Counter(), []

    def add(self, back_end, mir, flags, label):
        # Unlike gicomb's host, those passes take no function to be legalized.
        mir = re.sub(r"(?m)^legalized:.*", "", without_poison_flags(mir))
        program = self.built.read(mir, flags)
        ours = self.built.run(program)
        last_rule = len(self.built.matcher.rule_names) - 1
        # The plugin is loaded for this run too, since it may be what turns extended types on.
        command = [*self.built.plugin.llc, *flags, program.path, "-verify-machineinstrs", "-o=-"]
        command += [f"-run-pass={back_end}-prelegalizer-combiner"]
        command += [f"-{back_end}prelegalizercombiner-only-enable-rule=0-{last_rule}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr[-4000:]
        for rewrite, theirs in zip(ours.functions, split_functions(done.stdout), strict=True):
            self.functions += 1
            self.fired.update(rewrite.firings)
            if without_poison_flags(rewrite.after) != without_poison_flags(theirs.body):
                name = f"{label}: {rewrite.name}"
                self.faults.append(describe(name, rewrite, rewrite._replace(after=theirs.body)))

    def check(self):
        print(
            f"{self.functions} functions, {self.fired.total()} firings of {len(self.fired)} rules"
        )
        assert not self.faults, f"{len(self.faults)} differ\n" + "\n\n".join(self.faults[:5])


@pytest.fixture(scope="module", params=[False, True], ids=["llvm23-plain", "llvm23-extended"])
def built(request, llvm_release, tmp_path_factory):
    lab = Lab(llvm_release(23), tmp_path_factory.mktemp("lab"))
    return lab.gicomb(ALL_COMBINES, AS_IN_A_BACK_END, extended_llt=request.param)


@pytest.fixture(scope="module")
def programs(llvm, missing):
    try:
        return {source.name: compiled_ir(llvm, source) for source in SOURCES} | {"floats": floats()}
    except Missing as error:
        return missing(str(error))


@pytest.mark.parametrize("back_end", TRIPLES)
def test_compiled_programs(built, programs, back_end):
    both, flags = Comparison(built), [f"-mtriple={TRIPLES[back_end]}", "-global-isel-abort=0"]
    for name, ir in programs.items():
        # AMDGPU keeps its stack in an address space of its own.
        if back_end != "amdgpu" or " alloca " not in ir:
            both.add(back_end, built.read(built.lab.file("in.ll", ir), flags).text, flags, name)
    both.check()
    assert both.functions > 90
    assert len(both.fired) > 40


def test_corpus(built, corpus):
    both = Comparison(built)
    for row in (corpus / "mir/llc-flags.tsv").read_text().splitlines():
        name, flags = row.split("\t")
        back_end = "riscv" if "riscv" in flags else "aarch64"
        mir = read_text(str(corpus / "mir" / name))
        try:
            both.add(back_end, mir, flags.split(), name)
        except host.ProgramError:
            for part in readable_functions(built, mir, flags.split()):
                both.add(back_end, part, flags.split(), name)
    both.check()
    assert both.functions > 1000
    assert len(both.fired) > 140
