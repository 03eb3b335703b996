defvar global = "value";
assert !eq("a" "b" # 1 # global, "ab1global"), "a global after # is its own text";
assert !eq(global # "!", "value!"), "a global before # is a value";
assert !eq(!size("\\\t\n\"\'"), 5), "escapes";
assert !eq(!size("é"), 2), "sizes count bytes";
assert !eq(!substr("combine", 3), "bine"), "substr";
assert !eq(!substr("combine", 1, 2), "om"), "substr with a length";
assert !eq(!find("banana", "na", 3), 4), "find";
assert !eq(!subst("a", "aa", "banana"), "baanaanaa"), "subst";
assert !eq(!toupper("aB") # !tolower("Cd"), "ABcd"), "case";
assert !eq(!interleave([1, 2], ", ") # !interleave(["a"], "-"), "1, 2a"), "interleave";
assert !eq(!strconcat([{ "// }], !cast<string>(0b11)), " \"// 3"), "code";
assert !match("G_ADD12", "^G_[[:upper:]]+[0-9]{2}$"), "match";
assert !not(!match("a.b", "^a\\.c|x")), "no match";
assert !not(!match("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "^(a+)+$")), "no backtracking";
assert !and(!match("x]-", "^[^a-c][]][a-]$"), !match("abab", "^(ab|c){2,}d?$")), "brackets, counts";
assert !not(!or(!match("abab", "^(ab){3}"), !match("aaa", "^a{1,2}$"))), "bounds";
assert !eq(!repr([1, 2]), "[1, 2]"), "repr";

def shown { int N = 1; code C = [{ x }]; }
def showing { string Text = !repr(shown); }
