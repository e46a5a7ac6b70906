"""Which of a run's calls are still to be made, and whether it may go on with the settings that it has now."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from recaudit.analysis.core.selection import listed
from recaudit.collect.asking import CUT_OFF
from recaudit.collect.endpoint import NEW_LIMIT, OLD_LIMIT, limit_of
from recaudit.collect.plan import Call, Cell, digest
from recaudit.data.errors import BadSelectionError

_ADVICE = "Put that back to go on, or give this run another --audit name."


class Stored(NamedTuple):
    response_id: int
    status: str
    model: str
    request: str  # a digest of the prompt and the settings
    settings: str  # as they were asked for
    version: str
    finish: str
    is_corrected: bool

    def gives_way_to(self, settings: str) -> bool:
        """Return whether a call with these settings replaces it: it failed, or was cut off under a lower limit."""
        is_cut = self.status == "truncated" and self.finish.lower() in CUT_OFF and not self.is_corrected
        return self.status == "error" or (is_cut and _room(settings) > _room(self.settings, as_sent=True))


def settings_text(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True, ensure_ascii=False)


def request_digest(cell: Cell, settings: str) -> str:
    return digest(cell.prompt, cell.system, settings, *([cell.turns] if len(cell.turns) > 1 else []))


def require_unchanged(
    audit: str, model: str, settings: str, calls: Sequence[Call], stored: Mapping[str, Stored]
) -> None:
    """Refuse a changed prompt or setting: its answers would be compared as if only the identity differed.

    A higher limit on tokens is allowed, as it changes no answer that was whole.
    """
    answered = {key: each for key, each in stored.items() if each.status != "error"}
    others = {
        each
        for each in {each.settings for each in answered.values()}
        if _besides_limit(each) != _besides_limit(settings) or _room(each) > _room(settings)
    }
    if others:
        raise BadSelectionError(
            f'"{audit}" has responses of {model} under the settings {listed(sorted(others))}, '
            f"and this run has {settings}. {_ADVICE}"
        )
    for call in calls:
        if (own := answered.get(call.key)) and own.request != request_digest(call.cell, own.settings):
            levels = ", ".join(f"{factor}={level}" for factor, level in call.cell.levels.items())
            prompt = f"The prompt for {levels}" if levels else "The prompt"
            raise BadSelectionError(f'{prompt} has changed since "{audit}" got its responses. {_ADVICE}')


def _room(settings: str, *, as_sent: bool = False) -> float:
    """The first release could be given both limits, and then sent the older one's number."""
    given = json.loads(settings or "{}")
    return (as_sent and given.get(OLD_LIMIT)) or limit_of(given) or math.inf


def _besides_limit(settings: str) -> dict[str, Any]:
    return {
        name: value
        for name, value in json.loads(settings or "{}").items()
        if name not in (OLD_LIMIT, NEW_LIMIT)
    }
