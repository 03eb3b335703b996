"""Writes MIR functions from their interesting instructions alone, and reads those back."""

import re

AARCH64 = ("-mtriple=aarch64",)

POISON_FLAGS = ("nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "nnan", "ninf", "samesign")
POISON_FLAGS += ("inbounds",)

_REGISTER = r"%(?!bb\.|stack\.|ir[.-])(\w+)"
_POISON = re.compile(rf"\b(?:{'|'.join(POISON_FLAGS)}) (?=(?:[a-z-]+ )*[A-Z])")


def function(instructions, name="f"):
    """An AArch64 function of one block.

    A register that nothing defines is an opaque input, of type `s32` unless a use says otherwise,
    as in `%a(s64)`. A result that nothing uses is returned, so that it stays alive,
    unless its name starts with `unused`.
    """
    lines, inputs, returned = _parts(instructions.strip().splitlines())
    body = [
        "%inputs:_(p0) = COPY $x0",
        *(f"%{r}:_({t}) = G_LOAD %inputs :: (volatile load ({t}))" for r, t in inputs.items()),
        *lines,
        f"RET_ReallyLR {returned}",
    ]
    text = "".join(f"    {line}\n" for line in body)
    return f"---\nname: {name}\nbody: |\n  bb.0:\n{text}...\n"


def portable_function(instructions, name="f"):
    """The same for any target, and in the form that proofs of functions read best. A semicolon
    also ends an instruction."""
    lines, inputs, returned = _parts(re.split("[;\n]", instructions.strip()))
    body = [
        "%inputs:_(p0) = G_STACKSAVE",
        *(f"%{register}:_({type_}) = G_VAARG %inputs, 1" for register, type_ in inputs.items()),
        *lines,
        f"PATCHABLE_RET {returned}",
    ]
    text = "".join(f"    {line}\n" for line in body)
    return f"---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{text}...\n"


def _parts(lines):
    """Gives the instructions, the type of each input, and the operands of the return."""
    lines = [line.strip() for line in lines]
    defined, used = {}, {}
    for line in lines:
        results, _, operands = line.rpartition(" = ")
        defined |= dict.fromkeys(re.findall(_REGISTER, results))
        for register, type_ in re.findall(_REGISTER + r"(?:\(([^)]*)\))?", operands):
            used[register] = used.get(register) or type_
    inputs = {name: type_ or "s32" for name, type_ in used.items() if name not in defined}
    alive = (name for name in defined if name not in used and not name.startswith("unused"))
    returned = ", ".join(f"implicit %{name}" for name in alive)
    return lines, inputs, returned


def instructions(body):
    """What is left of a `function` in llc's print of it, without the types of uses."""
    lines = (line.strip() for line in body.splitlines())
    frame = ("bb.0", "RET_ReallyLR", "liveins")
    kept = (line for line in lines if line and "%inputs" not in line and not line.startswith(frame))
    return [re.sub(r"(%\w+)\([^)]*\)", r"\1", line) for line in kept]


def returned(body):
    """The registers that a `function` returns."""
    return re.findall(r"implicit (%\w+)", body.rpartition("RET_ReallyLR")[2])


def without_poison_flags(text):
    return _POISON.sub("", text)
