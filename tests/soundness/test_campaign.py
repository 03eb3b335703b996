"""A short run of the soundness campaign. `make bench-soundness` is the long one."""

from itertools import islice

import pytest

from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from tests.soundness.faults import FAULTS, StaleFault, hunt
from tests.soundness.proving import drawn
from tests.soundness.shard import CONCRETE, VALIDATOR, VERIFIER, run_shard


def test_proved_rules_are_right_in_llc(llvm, tmp_path):
    result = run_shard(0, 70, llvm, tmp_path)
    assert result["disagreements"] == []
    assert len(result["proved"]) >= 30
    assert sum(result["proved"].values()) >= 0.9 * len(result["proved"])
    assert result["counts"]["pairs"] > 0
    assert not result["counts"]["dropped inputs"]
    for verdict in f"{VERIFIER}: valid", f"{VALIDATOR}: proved", f"{CONCRETE}: agrees":
        assert result["judged"][verdict] >= 100


def test_proved_rules_with_sets_lanes_and_packs_are_right_in_llc(llvm, tmp_path):
    result = run_shard(3, 30, llvm, tmp_path)
    assert result["disagreements"] == []
    assert sum(result["proved"].values()) >= max(10, 0.8 * len(result["proved"]))
    assert result["judged"][f"{CONCRETE}: agrees"] >= 100


@pytest.mark.parametrize(
    ("name", "draws", "judges"),
    [
        ("no-banks", 100, [VERIFIER]),
        ("inherited-poison-flags", 100, [VALIDATOR, CONCRETE]),
        ("nsw-never-poison", 400, [CONCRETE]),
    ],
)
def test_each_judge_finds_a_planted_fault(llvm, name, draws, judges):
    _, objecting = hunt(FAULTS[name], range(1, 11), draws)
    assert {*judges} <= {*objecting}


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_still_applies(name):
    fault = FAULTS[name]
    assert fault.new in fault.planted_text()
    with pytest.raises(StaleFault):
        fault._replace(old=fault.old + " which is gone").planted_text()


def test_candidates_repeat_with_their_seed_and_use_every_extension():
    texts = []
    for seed, count in (1, 3000), (3, 1500):
        texts += [each.text for each in islice(drawn(seed), count)]
        assert texts[-count:][:100] == [each.text for each in islice(drawn(seed), 100)]
    # No rule of the campaign has memory, and the prover lets a hook give any answer.
    words = [name for name, row in BUILTINS.items() if row.asks not in (Asks.ACCESS, Asks.TARGET)]
    words += [name for name, row in CONSTANT_OPERATORS.items() if row.reads is not Reads.ACCESS]
    # Every root has a result, and lowering writes the other two for a test of a type.
    words = [*{*words} - {"GIEraseRoot", "GISameType", "GIIsScalable"}]
    words += ["GICommutative", "GIOneOf", "GIInStep", "GIFold", "GIResize", "GIEach", "GIElement"]
    words += ["GIAnyOf", "(not", "GIConstants", "GIIf", "GILet", "GIInverse", "GIShared"]
    words += ["GIOnlyIfLegal", "GICombinePatFrag", "GIVariadic", "GIConstant", "GIFloat<"]
    words += ["GIIntPred", "GIFloatPred", "GITypeOf", "GIScalar", "GIVector", "GIPointer:"]
    words += ["GIPointerType", "(MIFlags $", "(MIFlags (not"]
    everything = "".join(texts)
    assert [word for word in words if word not in everything] == []
