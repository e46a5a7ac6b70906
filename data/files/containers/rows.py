"""What every format's rows have in common."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from recaudit.data.files.cell_text import cell_text
from recaudit.data.files.text_table import Table

Record = dict[str, Any]

CUSTOM_ID = "custom_id"
SYSTEM_PROMPT = "system prompt"
ROLES = {
    **{column: column for column in ("response", "model", "prompt", "finish", "status")},
    **dict.fromkeys(("error", "epoch", "sample_id", "completion_id", CUSTOM_ID), "note"),
}
BLOCKED, CUT_OFF = "content_filter", "length"  # finish reasons, in the words that the parser knows
MISLAID = (AttributeError, LookupError, TypeError)  # raised by a record that only looks like its format

_FILTERED = re.compile(
    r"content[_ ](filter|policy|management)|invalid_prompt|flagged|\w_policy_violation|bio_policy", re.I
)


class Format(NamedTuple):
    name: str
    rows: Callable[[Record], list[Record]]
    is_log: bool = True  # its rows are finished; otherwise they hold the user's fields and a reply object
    notes: tuple[str, ...] = ()  # further columns that are never factors
    notices: Callable[[Table], list[str]] | None = None


def answer(text: Any = "", *, finish: Any = "", refusal: Any = None) -> Record:
    return {
        "response": text or refusal or "",
        "finish": finish,
        "status": "refused" if refusal else "",
        "error": "",
    }


def blocked(reason: Any, text: str = "") -> Record:
    """Return the row of an answer that a filter stopped. Whatever came before the stop is kept, and not read."""
    return {"response": text, "finish": BLOCKED, "status": "refused", "error": reason}


def failure(error: Any, code: Any = None) -> Record:
    """Return the row of a call that gave no answer. `code` is its HTTP status, if that is known."""
    message = error
    while isinstance(message, dict):
        inner = (message.get(key) for key in ("message", "errorMessage", "error"))
        message = next(filter(None, inner), None) or cell_text(message)
    if is_filter_block(cell_text(error), code):
        return blocked(message)
    return {"response": "", "finish": "", "status": "error", "error": message}


def is_filter_block(error: str, code: Any = None) -> bool:
    """Return whether a vendor's error says that its content filter rejected the call."""
    return cell_text(code) in ("", "200", "400", "403") and _FILTERED.search(error) is not None


def field(record: Record, name: str) -> Any:
    """Return the field of this snake_case name, which Google's REST API spells in camelCase."""
    value = record.get(name)
    return record.get(re.sub("_(.)", lambda mark: mark[1].upper(), name)) if value is None else value


def with_variables(row: Record, variables: Record | None) -> Record:
    """Return the row with the user's own variables, renamed where they would hide one of its fields."""
    return row | {f"{key} variable" if key in row else key: value for key, value in (variables or {}).items()}
