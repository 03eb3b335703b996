// Since LLVM 23.
def a { int N = 1; let append N = 2; }
//                            ^ type-mismatch
// ---
// Since LLVM 23.
def a { bits<2> B; let prepend B{0} = 1; }
//                     ^^^^^^^ syntax
// ---
// Since LLVM 23.
def a { string S = "s"; let append S = [1]; }
//                                     ^^^ type-mismatch
// ---
// Since LLVM 23.
def a { list<int> L = [1]; let append M = [1]; }
//                                    ^ unknown-name
// ---
// Since LLVM 23.
def a { list<int> L = [1]; let append L = L; }
//                                        ^ unresolved
// ---
// Since LLVM 23.
def a { list<int> L = [1]; let append L = ?; }
//                                        ^ unresolved
// ---
// Since LLVM 23.
def p; def q;
def a { dag D = (p); let prepend D = (q); }
//                                   ^^^ bad-value
// ---
// Since LLVM 23.
def a { int N = !switch(1, 1: 2); }
//                             ^ syntax
// ---
// Since LLVM 23.
def a { int N = !switch(1, 2); }
//                         ^ syntax
// ---
// Since LLVM 23.
def a { int N = !switch(1, 1: 2, 3, 4); }
//                               ^ syntax
// ---
// Since LLVM 23.
def a { int N = !switch(1, "a": 2, 3); }
//                         ^^^ type-mismatch
// ---
// Since LLVM 23.
def p;
def a { list<int> L = !sort(x, [2, 1], p); }
//                                     ^ type-mismatch
// ---
// Since LLVM 23.
def a { list<int> L = !sort(x, "text", 1); }
//                             ^^^^^^ type-mismatch
