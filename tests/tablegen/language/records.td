class Base<int n, int twice = !mul(n, 2)> {
  int N = n;
  int FromField = !add(N, 1);
  int FromArgument = twice;
  string Name = NAME;
}
class Marked { int N = 100; }

let N = 10 in
def outside : Base<1>;
assert !eq(outside.FromField, 11), "a field sees a later let";
assert !eq(outside.FromArgument, 2), "an argument does not";

def both : Base<twice = 5, n = 1>, Marked { defvar local = N; int Own = local; }
assert !eq(both.Own, 100), "the last parent wins";
assert !eq(both.Name, "both"), "NAME";
assert !and(!isa<Marked>(both), !not(!isa<Marked>(outside))), "isa";

class Factorial<int n> {
  int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value));
}
assert !eq(Factorial<10>.Value, 3628800), "a class can call itself";
assert !eq(Factorial<3>, Factorial<!add(1, 2)>), "equal arguments give one record";

class Linked<string next> { Base Next = !cast<Base>(next); }
def loop : Base<0>, Linked<"loop"> { dag Itself = (loop loop); }
assert !eq(loop.Next, loop), "a record can name itself";

class Asks { bit Found = !exists<Base>("later"); list<Marked> All = !instances<Marked>(); }
def before : Asks;
def later : Base<0>, Marked;
def after : Asks;
assert !and(!not(before.Found), after.Found, !eq(!size(after.All), 2)), "only earlier records count";
assert !eq(!cond(!eq(1, 2): "a", true: "b"), "b"), "cond";
