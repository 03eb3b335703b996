"""The forms of the rule language, which hold other patterns or operands, as editors show them."""

from enum import Enum
from typing import NamedTuple


class Place(Enum):
    """What may be written somewhere. Each value is how an argument there is described."""

    MATCH = "a pattern of a match"
    APPLY = "a pattern of an apply"
    TEST = "a condition, or an operand as a pattern would have it"
    OPERAND = "a register"
    NEW_OPERAND = "a register, a literal, an expression or a nested instruction"
    CONSTANT = "a literal, a matched constant or an expression"
    NAME = "a matched operand"
    NEW_NAME = "a new name"
    VALUE = "an expression, a type or an element of a pack"
    INSTRUCTION = "the label or a result of a matched instruction"
    TYPE = "a register, whose type is meant, or a computed type"
    OPCODE = "an opcode or a set of them"
    PREDICATE = "a predicate"
    FLAGS = "a flag, `(not flags...)`, or in an apply `$inst` to copy"
    FOLDED = "an instruction whose operands are matched constants"


class Form(NamedTuple):
    arguments: dict[str, Place]
    """An argument whose label ends in `...` stands for any number."""
    summary: str
    stands: tuple[Place, ...]
    has_scope: bool = False
    """Whether a name that is first met in it is local to it."""
    separates: bool = False
    """Whether each of its arguments has its own local names."""


_TESTS = Place.MATCH, Place.TEST
_PREDICATE = {"$predicate": Place.PREDICATE}
_NUMBERS = Place.CONSTANT, Place.NEW_OPERAND

FORMS = {
    "not": Form({"test": Place.TEST}, "the test does not hold", (*_TESTS, Place.FLAGS), True),
    "GIAnyOf": Form({"tests...": Place.TEST}, "one of the tests holds", _TESTS, True, True),
    "GIAllOf": Form({"tests...": Place.TEST}, "all the tests hold", _TESTS, True),
    "GISame": Form(
        {"$a": Place.NAME, "$b": Place.NAME}, "a and b are the same, as a repeated name is", _TESTS
    ),
    "GIAny": Form(
        {"test": Place.TEST}, "the test holds in some lane, or of some element", _TESTS, True
    ),
    "GIEach": Form(
        {"patterns...": Place.TEST},
        "tests or builds once for each element of the packs that it names",
        (*_TESTS, Place.APPLY),
        True,
    ),
    "GILet": Form(
        {"$name": Place.NEW_NAME, "value": Place.VALUE},
        "names an expression or a type; each use computes it at its own width",
        (Place.MATCH,),
    ),
    "GIFold": Form(
        {"instruction": Place.FOLDED},
        "the constant that the instruction gives; the rule does not fire if that is poison",
        (Place.APPLY, Place.NEW_OPERAND),
    ),
    "GIIf": Form(
        {"test": Place.TEST, "$then": Place.CONSTANT, "$otherwise": Place.CONSTANT},
        "chooses by a test on constants and types",
        _NUMBERS,
    ),
    "GIElement": Form(
        {"$list": Place.NAME, "$index": Place.CONSTANT},
        "one register of a pack, or one lane of a mask or a constant",
        _NUMBERS,
    ),
    "GIInverse": Form(_PREDICATE, "holds just where the predicate does not", (Place.PREDICATE,)),
    "GISwapped": Form(_PREDICATE, "the predicate for exchanged operands", (Place.PREDICATE,)),
    "GIShared": Form(
        {"$instructions...": Place.INSTRUCTION}, "the flags that all of them have", (Place.FLAGS,)
    ),
    "GIAccess": Form(
        {"$inst": Place.INSTRUCTION, "$bits": Place.CONSTANT, "$offset": Place.CONSTANT},
        "the part of a matched load's or store's memory that starts so many bytes into it",
        (Place.NEW_OPERAND,),
    ),
    "MIFlags": Form(
        {"flags...": Place.FLAGS},
        "the flags that an instruction has or lacks",
        (Place.TEST, Place.OPERAND, Place.NEW_OPERAND),
    ),
    "wip_match_opcode": Form(
        {"opcodes...": Place.OPCODE},
        "matches any of these opcodes, whatever its operands",
        (Place.MATCH,),
    ),
}
