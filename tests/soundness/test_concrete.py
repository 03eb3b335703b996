"""The concrete judge sees each kind of fault, and raises no false alarm."""

import random
import re
from pathlib import Path

import pytest

from gicomb.host import Compiler
from gicomb.smt.opcodes import SEMANTICS
from tests.prove import oracle
from tests.soundness import concrete
from tests.soundness.concrete.judge import Judge
from tests.soundness.concrete.translate import KERNELS

# Each case has a verdict, the old code and the new. `%a` and `%b` are any s4, `%h` and `%g` any
# s16, and `%u` is an undefined s4. A result is an s4 unless it says otherwise. `%o` is observed.
CASES = """
agrees | %o = G_SUB %a, %b                     | %n = G_SUB %zero, %b; %o = G_ADD %a, %n
value | %o = G_SUB %a, %b                     | %o = G_SUB %b, %a
poison | %o = G_ADD %a, %b                     | %o = nsw G_ADD %a, %b
agrees | %o = nsw G_ADD %a, %b                 | %o = G_ADD %a, %b
agrees | %o = G_XOR %a, %b                     | %o = nsw disjoint G_XOR %a, %b
poison | %o = G_AND %a, %zero                  | %s = G_AND %a, %b; %o = G_AND %s, %zero
trap | %o = G_SUB %a, %a                     | %o = G_UREM %a, %a
agrees | %o = G_UREM %a, %a                    | %o = G_SUB %a, %a
vacuous | %o = G_UDIV %a, %zero                 | %o = COPY %b
trap | %o = COPY %a                          | %o = G_ASSERT_ZEXT %a, 2
value | %o = G_MUL %u, %two                   | %o = G_ADD %u, %u
agrees | %o = G_ADD %u, %u                     | %o = G_MUL %u, %two
agrees | %o = G_MUL %u, %two                   | %f = G_FREEZE %u; %o = G_ADD %f, %f
poison | %o = G_FREEZE %a                      | %o = COPY %a
agrees | %o = G_FREEZE %u                      | %o = COPY %two
value | %f = G_FREEZE %u; %o = G_SUB %f, %f   | %f = G_FREEZE %u; %o = G_SUB %f, %u
agrees | %o:s8 = G_ANYEXT %a                   | %o:s8 = G_SEXT %a
value | %o:s8 = G_ZEXT %a                     | %o:s8 = G_ANYEXT %a
undecided | %o:s64 = G_ANYEXT %a | %o:s64 = G_SEXT %a
agrees | %o:s16 = G_FADD %h, %g                | %o:s16 = G_FADD %g, %h
value | %o:s16 = G_FNEG %h                    | %o:s16 = nsz G_FNEG %h
agrees | %o:s16 = nsz G_FABS %h                | %o:s16 = G_FABS %h
value | %o:s16 = G_FMINIMUM %h, %g            | %o:s16 = G_FMINNUM %h, %g
poison | %o:s16 = G_FMUL %h, %g                | %o:s16 = nnan G_FMUL %h, %g
value | %o:s8 = G_MERGE_VALUES %a, %two       | %o:s8 = G_MERGE_VALUES %two, %a
agrees | %m:s8 = G_MERGE_VALUES %a, %b; %x, %o = G_UNMERGE_VALUES %m | %o = COPY %b
agrees | %o = G_SMULFIXSAT %a, %two, 2         | %k = G_CONSTANT i4 1; %o = G_ASHR %a, %k
value | %k = G_CONSTANT i4 1; %o = G_ASHR %a, %k | %o = G_SMULFIXSAT %a, %two, 2
trap | %o = G_UMULFIXSAT %a, %b, 1           | %o = G_UMULFIX %a, %b, 1
agrees | %v = G_VSCALE i4 1; %o = G_ADD %v, %v | %o = G_VSCALE i4 2
unmodelled| %o = G_SDIVFIX %a, %b, 1 | %o = COPY %a
"""
START = """%list:p0 = G_STACKSAVE; %a = G_VAARG %list, 1; %b = G_VAARG %list, 1
%h:s16 = G_VAARG %list, 1; %g:s16 = G_VAARG %list, 1; %u = G_IMPLICIT_DEF
%zero = G_CONSTANT i4 0; %two = G_CONSTANT i4 2"""
SHOW = "G_STORE %o, %list"


@pytest.fixture(scope="module")
def judge(llvm, tmp_path_factory):
    return Judge(llvm.llc, Compiler.find(llvm).command, tmp_path_factory.mktemp("judge"))


def body(*code):
    def typed(results):
        return re.sub(r"(%\w+)(?::(\w+))?", lambda m: f"{m[1]}:_({m[2] or 's4'})", results[0])

    lines = [line.strip() for part in (START, *code) for line in re.split("[;\n]", part)]
    return "\n".join(["bb.0:", *(re.sub(".* = ", typed, line) for line in lines), "PATCHABLE_RET"])


def test_verdicts(judge):
    cases = [line.split("|") for line in CASES.strip().splitlines()]
    verdicts = judge.compare([(body(old, SHOW), body(new, SHOW)) for _, old, new in cases])
    for (expected, *code), verdict in zip(cases, verdicts, strict=True):
        assert verdict.kind == expected.strip(), (code, verdict)


def test_a_freeze_chooses_again_on_each_round_of_a_loop(judge):
    loop = """%yes:s1 = G_CONSTANT i1 true; %no:s1 = G_CONSTANT i1 false
    bb.1:; %again:s1 = G_PHI %yes, %bb.0, %no, %bb.1"""
    freeze, end = "%o = G_FREEZE %a", "G_BRCOND %again, %bb.1; bb.2:"
    outside, inside = body(freeze, loop, SHOW, end), body(loop, freeze, SHOW, end)
    verdicts = judge.compare([(outside, inside), (inside, outside)])
    assert [verdict.kind for verdict in verdicts] == ["value", "agrees"]


def test_integer_kernels_agree_with_plain_evaluation(judge):
    rng, pairs = random.Random(0), []
    for opcode in oracle.BINARY + oracle.UNARY:
        for _ in range(12):
            values = [rng.randrange(oracle.SIZE) for _ in range(1 + (opcode in oracle.BINARY))]
            try:
                value = oracle.apply(opcode, (), *values)
            except oracle.Undefined:
                continue
            code = [f"%k{n} = G_CONSTANT i4 {each}" for n, each in enumerate(values)]
            code.append(f"%o = G_{opcode} {', '.join(f'%k{n}' for n in range(len(values)))}")
            known = body(f"%o = G_CONSTANT i4 {value or 0}", SHOW), body(*code, SHOW)
            pairs.append((known, "poison" if value is None else "agrees"))
    verdicts = judge.compare([known for known, _ in pairs])
    assert [verdict.kind for verdict in verdicts] == [expected for _, expected in pairs]


def test_it_imports_nothing_from_the_product():
    for path in Path(concrete.__file__).parent.glob("*.py"):
        imported = re.findall(r"^\s*(?:from|import) ((?:gicomb|tests)\S*)", path.read_text(), re.M)
        assert all(name.startswith(concrete.__name__) for name in imported), path


def test_it_can_run_every_opcode_that_the_prover_models():
    source = Path(concrete.__file__).with_name("translate.py").read_text()
    names = {opcode.removeprefix("G_").removeprefix("VECREDUCE_") for opcode in SEMANTICS}
    assert {name for name in names - {*KERNELS} if f'"{name}"' not in source} == set()
