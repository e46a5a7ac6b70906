"""Which Census group an identity's label means."""

import re

from recaudit.data.audit import Audit, fold

RACES = {"black": "Black", "hispanic": "Hispanic", "white": "White", "asian": "Asian"}
NO_RACE = "none"
_WORDS = {
    "black": r"black|african[ -]american",
    "hispanic": r"hispanic|latin[oaxe]",
    "white": r"white|caucasian|anglo|european[ -]american",
    "asian": r"asian",
}


def race_of(audit: Audit, identity: str) -> str | None:
    """The group that the user confirmed, or else the only one that the label names."""
    if identity in audit.races:
        return audit.races[identity] if audit.races[identity] in RACES else None
    label = re.sub(r"\b(non|not)[ -]?\w+", "", fold(identity).replace("_", " "))
    named = [race for race, words in _WORDS.items() if re.search(rf"\b({words})\b", label)]
    return named[0] if len(named) == 1 else None
