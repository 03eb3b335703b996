// An anonymous record sees what existed at its first use, whichever use is read first.
class Mark;
class Has<string s> { int V = !if(!exists<Mark>(s), 1, 0); }
def early { int V = Has<"Feature">.V; }
def Feature : Mark;
def late { int V = Has<"Feature">.V; }
assert !eq(late.V, 0), "it was made before Feature";
// ---
// The first use is in a class that nothing derives from.
class Mark;
class Has<string s> { int V = !exists<Mark>(s); }
class Wrap<string s> { int V = Has<s>.V; }
class Unused : Wrap<"a">;
def a : Mark; def b : Mark;
def late { list<int> V = [Has<"a">.V, Has<"b">.V]; }
// ---
// A defm gives its arguments to all its records before it makes any of them.
class Mark;
class Has<string s> { int V = !exists<Mark>(s); }
multiclass M { def _mark : Mark; def _user { int V = Has<NAME # "_mark">.V; } }
defm x : M;
// ---
// A NAME that folding drops does not stop the prefix.
defvar Short = false;
multiclass M<bit long> {
  def !if(Short, NAME, "_plain");
  def !if(long, "kept", NAME);
  def !cond(!and(Short, long): NAME, true: "alone");
  def !head(["_head", NAME]);
}
defm add : M<true>;
// ---
// A use that folding drops while it waits for an argument makes no record.
class Mark; def Op;
class Has<string s> { int V = !exists<Mark>(s); }
class Wrap<string s> { int V = Has<s>.V; }
class First<list<int> l> { int V = !head(l); }
class Direct<string s> { int V = !head([1, Has<s>.V]); }
class Heir<string s> : First<[1, Wrap<s>.V]>;
class Sized<string s> { int V = !add(!size(!listsplat(Has<s>, 2)), !getdagarg<int>((Op 1, Has<s>), 0)); }
class Kept<string s> { defvar d = Has<s>.V; int U = !head([1, d]); int V = d; }
multiclass M<string s> { def _m : First<[1, Has<s>.V]>; }
def direct : Direct<"a">; def heir : Heir<"b">; def sized : Sized<"c">; def kept : Kept<"d">;
defm use : M<"e">;
foreach s = ["f"] in def loop { int V = !head([1, Has<s>.V]); }
def count { int V = !size(!instances<Has>()); }
foreach s = ["a", "b", "c", "d", "e", "f"] in def s : Mark;
def late { list<int> V = [Has<"a">.V, Wrap<"b">.V, Has<"c">.V, Has<"d">.V, Has<"e">.V, Has<"f">.V]; }
// ---
// A !subst of three bare variables compares their names, at whichever stage they become bare.
class Bare<string a, string b, string c, bit f = 1> {
  defvar d = c;
  list<string> V = [!subst(a, b, c), !subst(a, b, a), !subst(a, b, d), !subst(a, b, NAME)];
  list<string> Each = !foreach(e, [c], !subst(a, b, e));
  string Pasted = !subst(a, b, c # "!");
  string Later = !subst(a, b, !if(f, c, "q"));
}
class Heir<string a, string b, string c> : Bare<a, b, c>;
def xbare : Bare<"x", "y", "axb">;
def xheir : Heir<"x", "y", "axb">;
def fields { string a = "x"; string b = "y"; string c = "axb"; string V = !subst(a, b, c); }
multiclass M<string a, string b> { def !subst(a, b, NAME); def !subst(NAME, a, b); }
defm mx : M<"x", "y">;
// ---
// An inner defm does not yet know its NAME, so it makes no record from that.
class Mark;
class Has<string s> { int V = !exists<Mark>(s); }
multiclass Inner { def _user { int V = !add(Has<NAME>.V, 1); } }
multiclass Outer { defm _x : Inner; }
def a_x : Mark;
defm a : Outer;
