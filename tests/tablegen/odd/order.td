class C; def a : C; def n { int A = !size(!instances<C>()); bit E = !exists<C>("b"); } def b : C; def m { list<C> A = !instances<C>("b"); bit E = !exists<C>("b"); }
// ---
class A; class B : A; multiclass M { def x : B; } multiclass N : M; defm q : N; class E; multiclass P { def y; } defm r : P, E; let x = 1 in {}
// ---
class C; class D { C X = ?; } class C { int N = 1; } def c : C; def d : D { let X = c; }
// ---
foreach i = [1] in { deftype T = int; def a { T N = 1; } } def b { T N = 2; }
// ---
class C { int X = 0; } let X = 1 in { defvar v = 3; def a : C { int V = v; } } defvar v = 4; def b { int V = v; }
// ---
class C<bits<2> b> { bits<2> B = b; } multiclass M<bits<2> b = {0, 1}> { defvar x = b; def a : C<x>; assert 1, "x"; } defm m : M<{1, 1}>;
let B = {0,0} in multiclass N { def b : C<1>; } defm n : N;
// ---
class C; foreach i = [1] in { def a#i : C; def b#i { C X = !cast<C>("a"#i); } } if 1 then { def c : C; def d { C X = !cast<C>("c"); } }
