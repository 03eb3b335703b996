// Since LLVM 23.
class Item<int n> { int N = n; }
def c : Item<1>; def a : Item<2>; def b : Item<1>;
defvar names = !foreach(x, !sort(x, [c, a, b], x.N), !cast<string>(x));
assert !eq(!interleave(names, ""), "cba"), "equal keys keep their order";
assert !eq(!repr(!sort(x, [3, -1, 20], x)), "[-1, 3, 20]"), "integers";
assert !eq(!repr(!sort(x, [3, 1, 2], !lt(x, 2))), "[3, 2, 1]"), "bits";
assert !eq(!interleave(!sort(x, ["b", "a2", "B", "a10", ""], x), ","), ",B,a10,a2,b"), "strings";
assert !empty(!sort(x, []<int>, x)), "nothing";

class Chosen<int n> { string S = !switch(n, 1: "one", 2: "two", 1: "again", "many"); }
assert !eq(Chosen<1>.S # Chosen<2>.S # Chosen<3>.S, "onetwomany"), "the first case that is equal";
assert !eq(!switch("b", "a": 1, "b": 2, 3), 2), "strings";
assert !eq(!switch(b, a: 1, c: 2, 3), 3), "records";
assert !eq(!switch(0b10, 2: !switch(true, 0: 4, 1: 5, 6), 7), 5), "bits, and nesting";
def later_cases { int U; int N = !switch(1, 1: 2, U: 3, 4); int M = !switch(1, 1: ?, 2); }

multiclass M<int n> {
  def !switch(1, 1: "_folded", NAME);
  def !switch(n, 1: "waits", NAME);
  def !head(!sort(e, ["_first", NAME], 0));
  def !head(!sort(e, ["keyed"], NAME));
}
defm m : M<1>;
def made { dag D = (m_folded waits, m_first, keyed); }
