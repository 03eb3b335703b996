def a : ;
//      ^ syntax
// ---
def a { int X = 1 }
//                ^ syntax
// ---
def a {};
//      ^ syntax
// ---
def a { string S = "open; }
//                 ^ syntax
// ---
def a { string S = "\q"; }
//                  ^ syntax
// ---
def a { int N = 18446744073709551616; }
//              ^^^^^^^^^^^^^^^^^^^^ syntax
// ---
def a { int in = 1; }
//          ^^ syntax
// ---
def a { string NAME; }
//             ^^^^ syntax
// ---
class C<int a, int a>;
//                 ^ syntax
// ---
def a; /* open
//     ^^ syntax
// ---
def a { code C = [{ open
//               ^^ syntax
// ---
  }
//^ syntax
// ---
  deff a;
//^^^^ syntax
// ---
let X = 1 in {
//           ^ syntax
// ---
foreach i = [1] in class C;
//                 ^^^^^ syntax
// ---
multiclass M;
//          ^ syntax
// ---
multiclass M {}
//           ^ syntax
// ---
  #endif
//^^^^^^ syntax
// ---
  #ifdef A
//^^^^^^ syntax
// ---
#define A B
//        ^ syntax
// ---
include "absent.td"
//      ^^^^^^^^^^^ include
