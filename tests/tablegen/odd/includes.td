class C<list<int> l> { list<int> L = l; }
def a : C<[1,
include "items.td"
  , 9]>;
def b : C<[include "items.td"]>;
// file items.td
2, 3 // no newline is needed
// ---
class C { int X = 0; }
def a : C {
  int Before = 1;
  include "body.td"
  int After = v;
}
defvar v = 5;
def b { int V = v; }
// file body.td
defvar v = 2;
#ifdef NO
def hidden;
#endif
let X = v;
include "more.td"
assert X, "x";
// file more.td
string S = "text";
// ---
class P; class Q<int n> { int N = n; }
def a : include "parents.td";
def b : P
include "body.td"
def c;
// file parents.td
P, Q<1>
// file body.td
{ int Y = 2; }
// ---
foreach i = [include "items.td"] in def a#i;
class C { int X = 0; }
let X = include "one.td" in def b : C;
if include "one.td" then def c;
multiclass M<int n = include "one.td"> { def x { int N = n; } }
defm d : M;
// file items.td
1, 2
// file one.td
1
// ---
multiclass M<int n> {
  include "defs.td"
}
defm a : M<1>; defm b : M<2>;
// file defs.td
defvar m = !add(n, 1);
def _x { int N = m; }
def NAME#_y;
// ---
foreach i = [1, 2] in include "two.td"
def c;
// file two.td
def a#i;
def b#i { dag D = (a1 a2); }
// ---
class C { int X = 0; }
if 0 then include "two.td"
let X = 1 in let X = 2 in include "other.td"
defset list<C> all = { foreach i = [1] in include "third.td" }
def z { list<C> L = all; }
// file two.td
def a : C; def b : C;
// file other.td
def c : C; def d : C;
// file third.td
def e : C; def f : C;
// ---
def a; include "x.td" def b { bit E = !exists<C>("late"); } def late : C;
// file x.td
class C;
// ---
include /* c */ "a.td" include
"b.td" include"c.td" def z : A, B, C;
// file a.td
class A;
// file b.td
class B;
// file c.td
class C;
// ---
if 1 then include "a.td" else include "b.td"
def c;
// file a.td
def a;
// file b.td
def b;
