"""A proof takes a pointer to be as wide as its offsets. On AMDGPU, a `p7` has 160 bits and its
offsets have 32."""

import pytest

from tests.support.mir import portable_function

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def through_cast : GICombineRule<(defs root:$d),
  (match (G_XOR $d, (G_PTRTOINT $p), $n)), (apply (G_PTRTOINT $d, (G_PTR_ADD $p, $n)))>;
def from_null : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, 0, $n)), (apply (G_INTTOPTR $d, $n))>;
def on_constant : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, (G_CONSTANT $a), (G_CONSTANT $b))),
  (apply (G_CONSTANT $d, (GIAdd $a, (GISExt $b))))>;
def joins_offsets : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, (G_PTR_ADD $p, $a), $b)), (apply (G_PTR_ADD $d, $p, (G_ADD $a, $b)))>;
def own_offset : GICombineRule<(defs root:$d),
  (match (G_FREEZE GIPointer:$d, $p)), (apply (G_PTR_ADD $d, $p, (i64 0)))>;
"""
BODIES = {
    "through_cast": "%i:_(s{bits}) = G_PTRTOINT %p({p}); %d:_(s{bits}) = G_XOR %i, %n(s{bits})",
    "from_null": "%z:_({p}) = G_CONSTANT i{bits} 0; %d:_({p}) = G_PTR_ADD %z, %n(s{offset})",
    "on_constant": "%a:_({p}) = G_CONSTANT i{bits} 4294967295;"
    "%b:_(s{offset}) = G_CONSTANT i{offset} 1; %d:_({p}) = G_PTR_ADD %a, %b",
    "joins_offsets": "%q:_({p}) = G_PTR_ADD %p({p}), %a(s{offset});"
    "%d:_({p}) = G_PTR_ADD %q, %b(s{offset})",
    "own_offset": "%d:_({p}) = G_FREEZE %p({p})",
}


@pytest.fixture(scope="module")
def matcher(lab):
    return lab.gicomb(RULES)


@pytest.mark.parametrize(
    ("p", "bits", "offset", "fired"),
    [("p1", 64, 64, set(BODIES)), ("p7", 160, 32, {"joins_offsets"})],
)
def test_a_rule_fires_only_where_it_allows_for_the_offsets(matcher, p, bits, offset, fired):
    text = "".join(
        portable_function(body.format(p=p, bits=bits, offset=offset), rule)
        for rule, body in BODIES.items()
    )
    outcome = matcher.run(text, ["-mtriple=amdgcn", "-mcpu=gfx900"])
    assert set(outcome.counts) == fired
