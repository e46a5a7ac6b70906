"""What a server's error means for a run: try again, perhaps after a wait, or stop with the cause."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from recaudit.data.errors import RecauditError

LONGEST_WAIT = 120  # seconds. A run stops rather than wait longer, and can be resumed.
_SPENT = re.compile(
    r"insufficient_quota|credit balance|PerDay|per day|daily (quota|limit)|usage limits?|spend(ing)?[_ ](limit|cap)"
    r"|limit: 0\b|credits are depleted",
    re.I,
)
_WAIT_IN_BODY = re.compile(
    r'retry_?delay\\?"\s*:\s*\\?"(\d+\.?\d*)s|(?:retry|try again) (?:in|after) (\d+\.?\d*) ?s', re.I
)
_REFUSING = re.compile(
    r"unsupported|not support|deprecated|not "
    r"(allowed|permitted)|unknown|unrecogni[sz]ed|unexpected|invalid|cannot|must|only|too large",
    re.I,
)


class EndpointError(RecauditError):
    """The endpoint will answer no call until the user changes something."""


class TryAgain(Exception):
    """A call failed in a way that may pass. `was_turned_away` means that the server did nothing with it."""

    def __init__(self, reason: str, wait: float | None = None, *, was_turned_away: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.was_turned_away = wait, was_turned_away


def raise_for_limits(address: str, code: int, headers: Mapping[str, str], body: str, said: str) -> None:
    """Raise if the rejection is about money, permission, a rate limit or the server's own trouble."""
    if code in (402, 403) or (code < 500 and _SPENT.search(body)):
        cause = ", as a quota or the credit is spent" if _SPENT.search(body) else ""
        raise EndpointError(f"{address} does not allow these calls{cause}. {said}")
    advice = headers.get("x-should-retry")
    if advice == "true" or (advice != "false" and (code in (408, 409, 429) or code >= 500)):
        wait = wait_asked(headers, body)
        if wait and wait > LONGEST_WAIT:
            raise EndpointError(
                f"{address} asks for a pause of {wait:,.0f} s. Run this again after that. {said}"
            )
        raise TryAgain(said, wait, was_turned_away=code == 429)


def wait_asked(headers: Mapping[str, str], body: str) -> float | None:
    """Return the seconds that the server asks for, in a header or, as Gemini does, in the body."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+\.?\d*", text := headers.get(name, "").strip()):
            return float(text) / per_second
    with suppress(ValueError, TypeError):
        return max(
            (parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)).total_seconds(), 0
        )
    return max((float(found[1] or found[2]) for found in _WAIT_IN_BODY.finditer(body)), default=None)


def refused_setting(code: int, body: str, sent: Collection[str]) -> str | None:
    """Return the setting that an error blames: the one that it gives as `param`, or else the first that it names."""
    if code not in (400, 422):
        return None
    with suppress(ValueError, LookupError, TypeError):
        if (name := json.loads(body)["error"]["param"]) in sent:
            return str(name)
    places = {name: found.start() for name in sent if (found := re.search(rf"\b{re.escape(name)}\b", body))}
    return min(places, key=places.__getitem__) if places and _REFUSING.search(body) else None
