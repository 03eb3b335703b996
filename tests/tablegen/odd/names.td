def a /* c */ # b; def c // x
 # d; def e#; def !strconcat("p", "q");
// ---
def s { string N = "made"; } def !cast<string>(s.N); defvar v = "w"; def v; def v # v;
// ---
class C; multiclass N { def NAME : C; def pre#NAME : C; } multiclass M { defm "" : N; defm _x : N; defm !subst("a", "b", NAME) : N; } defm a : M;
// ---
def a; if 1 then def b; else def a; if 0 then def c; else if 0 then def c; else def c { int N = 3; }
// ---
foreach i = []<int> in def a; def a { int N = 1; } multiclass M { def a; } defm x : M;
// ---
multiclass M { def a; } defm : M; defm "" : M; def { int X = 1; } def ? { int X = 2; }
// ---
class C<int n> { int N = n; } foreach i = 0-2 in foreach j = {0, 2-3} in def r#i#_#j : C<!mul(i, j)>; foreach r = [r1_2] in def r#_copy : C<r.N>;
// ---
def int_a; foreach i = [1] in def int_b#i; defvar int_v = 1; def z { int V = int_v; }
// ---
class C; def a : C; def a2 { C X = a; } defvar q = a; def q2 : C; class a { int a = 1; } def w : a; multiclass a { def a; } defm a : a;
