"""A peeled loop does what the loop did."""

from itertools import product

from gicomb.mir.flow import ControlFlow
from gicomb.mir.layout import DataLayout
from gicomb.mir.peel import peeled
from gicomb.mir.reader import read_body

NEST = """\
bb.0:
  %zero:_(s8) = ZERO
  %skip:_(s1) = TOSS
  G_BRCOND %skip, %bb.4
bb.1:
  %i:_(s8) = G_PHI %zero, %bb.0, %k, %bb.3
bb.2:
  %j:_(s8) = G_PHI %i, %bb.1, %k, %bb.2
  %k:_(s8) = NEXT %j
  %inner:_(s1) = TOSS
  G_BRCOND %inner, %bb.2
bb.3:
  %outer:_(s1) = TOSS
  G_BRCOND %outer, %bb.1
bb.4:
  %r:_(s8) = G_PHI %zero, %bb.0, %k, %bb.3
  %s:_(s8) = NEXT %r
"""


def trace(function, tosses):
    """Gives the values that NEXT reads, where each TOSS takes the next of `tosses`."""
    flow, values, seen, tosses = ControlFlow(function), {}, [], iter(tosses)
    previous, number = None, 0
    while number is not None:
        taken = None
        for each in flow.blocks[number].instructions:
            if each.is_phi:
                [source] = [r for r, block in each.incoming if block == previous]
                values[each.defs[0].name] = values[source.name]
            elif each.defs:
                read = [values[r.name] for r in each.read]
                seen += read
                made = next(tosses, 0) if each.opcode == "TOSS" else sum(read) + len(read)
                values[each.defs[0].name] = made
            elif taken is None and all(values[r.name] for r in each.read):
                [taken] = each.targets
        rest = flow.successors[number]
        follows = rest[0] if len(rest) == 1 else flow.following.get(number) if rest else None
        previous, number = number, follows if taken is None else taken
    return seen


def test_every_short_path_is_kept():
    function = read_body(NEST, DataLayout(), {})
    for header in 1, 2:
        longer = peeled(ControlFlow(function), header)
        assert header not in {loop.header for loop in ControlFlow(longer).loops}
        for tosses in product((0, 1), repeat=6):
            assert trace(longer, tosses) == trace(function, tosses)
