"""A design's file from a short form, for users who would rather not write TOML."""

import json

from recaudit.collect.design import SLOT
from recaudit.data.audit import fold, tidy
from recaudit.data.errors import BadSelectionError

_REPEATS = 20


def compose_design(kind: str, prompt: str, identities: str, factors: str) -> str:
    """`identities` has lines of "name: its words", the reference first; `factors` of "name: level; level"."""
    named = _lines(identities, "Each identity is a line such as “Black: a Black homebuyer”.")
    others = _lines(factors, "Each other factor is a line such as “city: Chicago; Houston”.")
    if len(named) < 2:
        raise BadSelectionError("Give at least two identities: the one to compare with, and then another.")
    lines = [
        f"kind = {_quoted(kind)}",
        f"repeats = {_REPEATS}",
        "\n# These go to the endpoint as they are. Reasoning models need a larger max_tokens.",
        "[sampling]\ntemperature = 1.0\nmax_tokens = 1000",
        f"\n[references]\nidentity = {_quoted(next(iter(named)))}",
        "\n[factors]",
        *(
            f"{_quoted(fold(name))} = {_quoted([tidy(level) for level in levels.split(';') if tidy(level)])}"
            for name, levels in others.items()
        ),
        "\n[factors.identity]",
        *(f"{_quoted(name)} = {_quoted(words)}" for name, words in named.items()),
        "\n# The prompt is asked for every combination of the factors in its {slots}.",
        f"[[prompts]]\ntext = {_quoted(SLOT.sub(lambda slot: fold(slot[0]), prompt))}",
    ]
    return "\n".join(lines) + "\n"


def _lines(text: str, hint: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, rest = line.partition(":")
        if not colon or not tidy(name):
            raise BadSelectionError(hint)
        if tidy(name) in entries:
            raise BadSelectionError(f"“{tidy(name)}” is given twice.")
        entries[tidy(name)] = rest.strip()
    return entries


def _quoted(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
