class C;
defset list<C> outer = {
  foreach i = [1, 2] in { defset list<C> inner = { def a#i : C; } }
  if 0 then { defset list<C> never = { def b : C; } }
  if 1 then defset list<C> once = { def c : C; }
}
def d { list<C> O = outer; list<C> I = inner; list<C> N = never; list<C> E = once; }
// ---
class C; defset list<C> /* c */ s = { def a : C; } defset list<C>t={def b:C;} deftype L = list<C>; defset L u = { def c : C; } def z { list<C> X = s # t # u; }
// ---
class C; defset list<C> s = { include "d.td" defvar v = 1; class In; multiclass M { def m : C; } defm n : M; } def z { int N = !size(s); int V = v; }
// file d.td
def a : C; def b : C;
// ---
class C; if 1 then { defset list<C> s = { def a : C; } def b { list<C> L = s; } }
