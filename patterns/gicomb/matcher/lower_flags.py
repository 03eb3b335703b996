"""Works out the flags of a new instruction."""

from gicomb.matcher.actions import CopiedFlags, Flags
from gicomb.matcher.assumptions import has_floats
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.values import ROOT
from gicomb.rules.patterns import CodeGenInstructionPattern, Reference
from gicomb.target.flags import LICENCE_FLAGS, NO_CONVERGENT


def lower_flags(match: MatchLowering, pattern: CodeGenInstructionPattern, inherits: bool) -> Flags:
    """A flag with no meaning for its instruction may be false, so it is not passed on to one where
    it has a meaning. Nor is a flag copied to where it has none."""
    new, own = pattern.instruction, pattern.flags
    flags = Flags(withheld=_withheld(match, pattern)) if inherits else Flags(inherits=False)
    if not own and not match.matched[ROOT].pattern.instruction.convergent:
        return flags

    def copied(source: Reference) -> CopiedFlags:
        path = match.path_of(source.name)
        old = match.matched[path].pattern.instruction.value_flags
        meaningful = [
            *new.value_flags,
            *(pattern.resize.truncation.value_flags if pattern.resize else ()),
        ]
        return CopiedFlags(path, tuple(flag for flag in meaningful if flag in old))

    if own:
        flags = flags._replace(
            copied=tuple(map(copied, own.copied)),
            shared=tuple(tuple(map(copied, group)) for group in own.shared),
            set=tuple(own.set),
            cleared=tuple(own.cleared),
        )
    sources = (ROOT, *flags.sources) if own else (ROOT,)
    if not new.convergent and any(
        match.matched[at].pattern.instruction.convergent for at in sources
    ):
        flags = flags._replace(cleared=(*flags.cleared, NO_CONVERGENT))
    return flags


def _withheld(match: MatchLowering, pattern: CodeGenInstructionPattern) -> tuple[str, ...]:
    root, own = match.matched[ROOT].pattern, pattern.instruction.value_flags
    withheld = [f for f in LICENCE_FLAGS if f in own and f not in root.instruction.value_flags]
    # In a rule on integers, only the root's own result is known to be a float by its `nsz`.
    is_inner = pattern.operator == root.operator == "G_SELECT" and (
        pattern.defs[0].name != root.defs[0].name
    )
    if is_inner and not has_floats(match):
        withheld.append("FmNsz")
    return tuple(withheld)
