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
