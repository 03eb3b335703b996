class Operator;
def op : Operator;
def other : Operator;
defvar d = (op:$top 1:$a, $b, (op "x"), ?);

class Is<dag given, string text> {
  dag Given = given;
  assert !eq(!repr(given), text), !repr(given) # " is not " # text;
}
def : Is<d, "(op:$top 1:$a, ?:$b, (op \"x\"), ?)">;
def : Is<!con((op 1), (? 2), (op)), "(op 1, 2)">;
def : Is<!dag(op, [1, 2], ["a", ?]), "(op 1:$a, 2)">;
def : Is<!dag(op, ?, ["a"]), "(op ?:$a)">;
def : Is<!setdagop((op $a), other), "(other ?:$a)">;
def : Is<!setdagarg((op 1:$a), "a", 2), "(op 2:$a)">;
def : Is<!setdagname((op 1:$a), 0, "b"), "(op 1:$b)">;
def : Is<!setdagopname((op), "n"), "(op:$n)">;
def : Is<!foreach(x, (op op, (op other)), !subst(op, other, x)), "(other other, (other other))">;
assert !eq(!getdagop<Operator>(d), op), "getdagop";
assert !eq(!getdagopname(d) # !getdagname(d, 1), "topb"), "names";
assert !eq(!getdagarg<int>(d, "a"), 1), "getdagarg";
assert !not(!initialized(!getdagarg<string>(d, 0))), "an argument of another type is unset";
assert !eq(!size(d), 4), "size";
