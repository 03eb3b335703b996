class C<int n>;
def a : C;
//      ^ template-argument
// ---
class C<int n>;
def a : C<1, 2>;
//           ^ template-argument
// ---
class C<int n, int m = 0>;
def a : C<1, n = 2>;
//           ^ template-argument
// ---
class C<int n> { int N = n; }
def a : C<"text">;
//        ^^^^^^ type-mismatch
// ---
class C;
def good : C;
def bad;
def a { list<C> L = [bad, good, bad]; }
//                   ^^^ type-mismatch
//                              ^^^ type-mismatch
// ---
def a { bits<2> B = 4; }
//                  ^ type-mismatch
// ---
class Unused<string s> { int N = !add(s, 1); }
//                                    ^ type-mismatch
// ---
def a { int N = !div(1, 0); }
//                      ^ bad-value
// ---
def a { int N = !sub(1); }
//              ^^^^^^^ bad-value
// ---
def a { int N = !cond(false: 1); }
//              ^^^^^^^^^^^^^^^ bad-value
// ---
def a; def b;
def c { dag D = !con((a), (b)); }
//                        ^^^ bad-value
// ---
def a { bit B = !match("a", "("); }
//                          ^^^ bad-value
// ---
def a { int N; int M = N; }
//                     ^ unresolved
// ---
def a { int N = 0; let N = !add(N, 1); }
//                         ^^^^^^^^^^ unresolved
// ---
def a { int N = [1][1]; }
//              ^^^^^^ unresolved
// ---
assert !eq(1, 2), "no";
//     ^^^^^^^^^ assertion
// ---
multiclass M<int n> { assert n, "no"; def a; }
//                           ^ assertion
defm x : M<0>;
