// In each pair, the first rule may refuse an input that the second takes.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[rule-order]

class Plain<Instruction op> : Rule<(match (op $d, $x, $x)), (apply (COPY $d, $x))>;

def predicate : Rule<(match (G_ADD $d, $x, $x), [{ return ok(); }]), (apply (COPY $d, $x))>;
def after_predicate : Plain<G_ADD>;

def apply_code : Rule<(match (G_SUB $d, $x, $x)), (apply [{ TRY(${d}); }])>;
def after_apply_code : Plain<G_SUB>;

def HasFeature : Predicate<"Subtarget->hasFeature()">;
let Predicates = [HasFeature] in def subtarget : Plain<G_MUL>;
def after_subtarget : Plain<G_MUL>;

def if_legal : Rule<(match (G_AND $d, $x, $x)), (apply (G_ABS $d, $x))>, GIOnlyIfLegal;
def after_if_legal : Plain<G_AND>;

def one_use : Rule<(match (G_OR $d, $x, $x), (GIHasOneUse $d)), (apply (COPY $d, $x))>;
def after_one_use : Plain<G_OR>;

def typed : Rule<(match (G_XOR i32:$d, $x, $x)), (apply (COPY $d, $x))>;
def after_typed : Plain<G_XOR>;

def no_flag : Rule<(match (G_UDIV $d, $x, $x, (MIFlags (not IsExact)))), (apply (COPY $d, $x))>;
def after_no_flag : Plain<G_UDIV>;

// GIReplaceReg needs $x to have the type of $d, and nothing says that it has.
def replaces : Rule<(match (G_ZEXT $d, (G_TRUNC $x))), (apply (GIReplaceReg $d, $x))>;
def after_replaces : Rule<(match (G_ZEXT $d, (G_TRUNC $x))), (apply (G_IMPLICIT_DEF $d))>;

// A literal never matches a register of more than 64 bits.
def literal : Rule<(match (G_SHL $d, $x, 0)), (apply (COPY $d, $x))>;
def after_literal : Rule<(match (G_CONSTANT $k, 0), (G_SHL $d, $x, $k)), (apply (COPY $d, $x))>;

def two_lanes : Rule<(match (G_BUILD_VECTOR $d, $a, $b)), (apply (G_IMPLICIT_DEF $d))>;
def after_two_lanes : Rule<
  (match (G_BUILD_VECTOR $d, $a, GIVariadic<>:$b)), (apply (G_IMPLICIT_DEF $d))>;

def C : GICombiner<"CImpl", [
  predicate, after_predicate, apply_code, after_apply_code, subtarget, after_subtarget, if_legal,
  after_if_legal, one_use, after_one_use, typed, after_typed, no_flag, after_no_flag, replaces,
  after_replaces, literal, after_literal, two_lanes, after_two_lanes]>;
