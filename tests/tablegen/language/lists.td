deftype Numbers = list<int>;
defvar digits = !range(10);

class Same<Numbers a, Numbers b> {
  assert !eq(!interleave(a, ","), !interleave(b, ",")), !repr(a) # " is not " # !repr(b);
}
def : Same<digits[1, 3...5, 9-8], [1, 3, 4, 5, 9, 8]>;
def : Same<digits[[2, 4]], [2, 4,]>;
def : Same<digits[7,], [digits[7]]>;
def : Same<!range(8, 1, -3), [8, 5, 2]>;
def : Same<!range(["a", "b"]), [0, 1]>;
def : Same<[1] # digits[0...1] # []<int>, !listconcat([1], [0], [1])>;
def : Same<!listremove([1, 2, 1, 3], [1]), !tail([!head([1]), 2, 3])>;
def : Same<!listflatten([[1], [2, 3]]), [1, 2, 3]>;
def : Same<!listsplat(7, 2), [7, 7]>;
def : Same<!filter(d, !foreach(d, digits, !mul(d, d)), !gt(d, 50)), [64, 81]>;
def : Same<[!foldl(0, digits, sum, d, !add(sum, d)), !size(digits), !empty(digits)], [45, 10, 0]>;
