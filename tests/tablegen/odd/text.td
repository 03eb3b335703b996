class C<code c> { code Code = c; }
def a : C<[{
def x : C<[{ inner
class y : public z {};
}]>;
def b : C<[{
class Local : Base { int v[1] = [{ };
}]>;
def x;
// ---
def a { string S = "def b : C; include \"no.td\""; code C = [{
include "no.td"
#ifdef X
def c;
}]; }
/* /* def d; */
include "no.td"
#define Y
*/
#ifdef Y
def e;
#else
def b; def c; def d;
#endif
// ---
class C<list<int> l> { list<int> L = l; }
def
#ifdef X
a
#else
b
#endif
: C<[1,
#ifndef X
2,
#endif
3]>;
// ---
def /* c */ a; def // c
b; def"c"; def "d" "e"; defvar/**/v = 1; def f { int V = v; } class/**/C; def g:/**/C; def h : // x
C;
// ---
class C { bits<2> B = 0; } def a : C { let B = {1,0}; } def b : C { let B{0} = 1; }def c;class D{}def e:D{}
// ---
def op; def a { dag D = (op $def, $class, op:$include, "x":$let); }
def b { dag D = (op
$def); list<int> L =
!foreach(x, [1], x); }
// ---
class my_class; def undef : my_class; def xdef; def def_; def include_x { string s = "a"; } class classy; def k : classy; def defm1;
// ---
#define A
#ifdef A // c
  #ifdef B
  it's " not read [{ /* 
  #else /* c */
  def a;
  #endif
#endif
/* c */ #ifdef A
def b;
#endif
// ---
def a { code C = [{ a }] ; string D = [{} }]; list<bits<1>> L = [ {1} ]; string E = "\\"; } def b; // \
def c;
