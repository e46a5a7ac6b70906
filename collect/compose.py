"""Writes a design's TOML file from a short form, for users who would rather not write it."""

import re

import tomlkit

from recaudit.collect.design import SLOT
from recaudit.data.audit import fold, tidy
from recaudit.data.errors import BadSelectionError

_REPEATS = 20


def compose_design(kind: str, prompt: str, identities: str, factors: str) -> str:
    """`identities` has lines of "name: its words", the reference first; `factors` of "name: level; level"."""
    words = _named_lines(identities, "Each identity is a line such as “Black: a Black homebuyer”.")
    others = _named_lines(factors, "Each other factor is a line such as “city: Chicago; Houston”.")
    if len(words) < 2:
        raise BadSelectionError("Give at least two identities: the one to compare with, and then another.")
    levels = {
        fold(name): [tidy(level) for level in listed.split(";") if tidy(level)]
        for name, listed in others.items()
    }
    if len(levels) < len(others) or "identity" in levels:
        raise BadSelectionError("Each other factor needs a name of its own, which is not “identity”.")
    sampling = tomlkit.item({"max_tokens": 1000})
    sampling.comment("These go to the endpoint as they are. Reasoning models need a larger max_tokens.")
    turns = re.split(r"\s*\n---+ *\n\s*", SLOT.sub(lambda slot: fold(slot[0]), prompt))
    template = tomlkit.item({"turns": turns} if len(turns) > 1 else {"text": turns[0]})
    template.comment("The prompt is asked for every combination of the factors in its {slots}.")
    return tomlkit.dumps(
        {
            "kind": kind,
            "repeats": _REPEATS,
            "sampling": sampling,
            "references": {"identity": next(iter(words))},
            "factors": levels | {"identity": words},
            "prompts": [template],
        }
    )


def _named_lines(text: str, hint: str) -> dict[str, str]:
    """Read lines of "name: text". `hint` is the error for a line of another shape."""
    entries: dict[str, str] = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, rest = line.partition(":")
        if not colon or not tidy(name):
            raise BadSelectionError(hint)
        if tidy(name) in entries:
            raise BadSelectionError(f"“{tidy(name)}” is given twice.")
        entries[tidy(name)] = rest.strip()
    return entries
