def op;
def a { dag D = (op first, (second 1)); list<int> L = [third]; }
//                  ^^^^^ unknown-name
//                          ^^^^^^ unknown-name
//                                                     ^^^^^ unknown-name
// ---
def a { int N = !add(!size([absent]), absent.Field); }
//                          ^^^^^^ unknown-name
//                                    ^^^^^^ unknown-name
// ---
def a : Absent;
//      ^^^^^^ unknown-name
def b { dag D = (a a.Field); }
// ---
def a { dag D = (b); }
//               ^ unknown-name
def b;
// ---
def a : C;
//      ^ unknown-name
class C;
// ---
class C;
def a { C X = !cast<C>("b"); }
//                     ^^^ unknown-name
def b : C;
// ---
foreach i = [1] in { def a; def b { dag D = (a); } }
//                                           ^ unknown-name
// ---
multiclass M { def a; }
def b : M;
//      ^ unknown-name
// ---
def a { let Absent = 1; }
//          ^^^^^^ unknown-name
// ---
def a;
def b { int N = a.Absent; }
//                ^^^^^^ unknown-name
// ---
def a { int N = !absent(1); }
//               ^^^^^^ unknown-name
// ---
class Unused { Absent Field; }
//             ^^^^^^ unknown-name
// ---
def a;
def a;
//  ^ redefinition
// ---
class C { int N; }
class C { int M; }
//    ^ redefinition
// ---
defvar v = 1;
defvar v = 2;
//     ^ redefinition
// ---
class C;
def a : C, C;
//         ^ redefinition
// ---
def a { defvar v = 1; int v; }
//                        ^ redefinition
// ---
deftype T = list<T>;
//               ^ unknown-name
