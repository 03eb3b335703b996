class Item<int n> { int N = n; int Tag = 0; }
class Extra { bit IsExtra = 1; }

multiclass Pair<int n> {
  def _a : Item<n>;
  let Tag = 1 in
  def b_#NAME : Item<!add(n, 1)>;
}
multiclass More<int n> : Pair<n> {
  defvar half = !div(n, 2);
  foreach i = [1, 2] in
    if !eq(i, half) then
      def _half#i : Item<i>;
    else {
      defm _#i : Pair<i>, Extra;
    }
}

defset list<Item> items = {
  let Tag = 2 in
  defm x : More<4>;
  foreach i = {7, 9-8} in
    def y#i : Item<i>;
}
assert !eq(!interleave(!foreach(i, items, !cast<string>(i)), " "),
           "x_a b_x x_1_a b_x_1 x_half2 y7 y9 y8"), "names and their order";
assert !eq(b_x_1.Tag, 2), "a let around a defm wins";
assert x_1_a.IsExtra, "a defm adds classes";

let Tag = 3 in {
  defvar hidden = 5;
  class Tagged : Item<hidden>;
}
def hidden : Tagged;
assert !eq(!mul(hidden.Tag, hidden.N), 15), "a let applies to a class, and hides its variables";

foreach N = [3] in
  def captures : Item<0> { int Seen = N; }
assert !eq(captures.Seen, 3), "a loop's variable hides a field";

defm : Pair<0>;
