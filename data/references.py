"""Which factor an audit compares, and against which level, when the user has not said."""

import re
from collections.abc import Sequence

from recaudit.data.audit import NOT_GIVEN, Audit, find_spelling, fold

_IDENTITY_FACTORS = ("identity", "race", "ethnicity", "gender", "sex")
_NEUTRAL_LIKE = re.compile(
    rf"{NOT_GIVEN}|no[ _-]?(race|identity)( given| stated)?|un(specified|stated)|not (specified|stated)"
    r"|none|control|baseline|default"
)


def default_compared(factors: Sequence[str]) -> str | None:
    return next((name for name in _IDENTITY_FACTORS if name in factors), None)


def default_reference(audit: Audit, factor: str, levels: Sequence[str]) -> str | None:
    """The level that the user chose for the audit, or else the one called "neutral"."""
    return find_spelling(audit.references.get(factor, "neutral"), levels) or find_spelling("neutral", levels)


def neutral_like(levels: Sequence[str]) -> list[str]:
    """The levels that read as "no identity given", to offer as the reference."""
    return [level for level in levels if _NEUTRAL_LIKE.fullmatch(fold(level))]
