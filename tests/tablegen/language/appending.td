// Since LLVM 23.
def op;
class Base { list<int> L = [1]; string S = "m"; code C = [{c}]; dag D = (op 1:$a); }
def each_type : Base {
  let append L = [2]; let prepend L = [0]; let append L = [];
  let append S = "z"; let prepend S = "a";
  let append C = "d";
  let append D = (op 2:$b); let prepend D = (? 0);
}
assert !eq(!repr(each_type.L), "[0, 1, 2]"), "lists";
assert !eq(!strconcat(each_type.S, each_type.C), "amzcd"), "strings and code";
assert !eq(!repr(each_type.D), "(op 0, 1:$a, 2:$b)"), "dags";

class Given<list<int> l> { list<int> L = l; int N; }
def unset : Given<?> { let append L = [5]; let prepend N = 6; }
assert !eq(!strconcat(!repr(unset.L), !repr(unset.N)), "[5]6"), "a field with no value takes the new one";

class Late : Base { string Extra = "x"; let append S = Extra; }
def late : Late { let Extra = "y"; }
def replaced : Late { let S = "r"; }
class Other : Base { let append S = "o"; }
def last_parent : Late, Other { let append S = "!"; }
assert !eq(!strconcat(late.S, replaced.S, last_parent.S), "myrmo!"), "inheritance";

let append S = "1", prepend S = "2" in
  let append S = "3" in def nested : Base { let append S = "4"; }
assert !eq(nested.S, "2m134"), "outermost first, and the body last";

let append S = "o" in {
  multiclass M<string s> {
    foreach i = [7] in let append S = s # i in def _a : Base { let append S = "b"; }
  }
  defm twice : M<"i">;
}
assert !eq(twice_a.S, "moi7bo"), "a let applies at the def, and again at the defm";

class Named { list<int> append = [1]; string prepend = "p"; bits<2> B = 0; }
let append = [2], append append = [3], B{1} = 1 in
def named : Named { let prepend = "q"; let append /* to */ prepend = "r"; }
assert !eq(!strconcat(!repr(named.append), named.prepend), "[2, 3]qr"), "the words still name fields";
assert !eq(named.B, 2), "an outer let has its range of bits in braces";
