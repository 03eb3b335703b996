"""A short run of the soundness campaign. `make bench-soundness` is the long one."""

from itertools import islice

import pytest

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
    texts = [each.text for each in islice(drawn(1), 3000)]
    assert texts[:100] == [each.text for each in islice(drawn(1), 100)]
    words = [*BUILTINS.keys() - {"GIEraseRoot"}, *CONSTANT_OPERATORS, "GICommutative"]
    words += ["GIOnlyIfLegal", "GICombinePatFrag", "GIVariadic", "GIConstant", "GIFloat<"]
    words += ["GIIntPred", "GIFloatPred", "GITypeOf", "GIScalar", "GIVector", "GIPointer:"]
    words += ["GIPointerType", "(MIFlags $", "(MIFlags (not"]
    everything = "".join(texts)
    assert [word for word in words if word not in everything] == []
