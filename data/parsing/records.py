"""The records in a JSON value, each with its plain fields."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from recaudit.data.audit import tidy

_LONGEST_FIELD = 300


def records_in(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the objects that may each describe an item. One that is keyed by its name gets it as `name`."""
    if isinstance(value, list):
        for element in value:
            yield from records_in(element)
    elif isinstance(value, dict):
        inner = {key: each for key, each in value.items() if isinstance(each, dict)}
        is_keyed = len(inner) == len(value)
        if not is_keyed:
            yield value
        for key, each in value.items():
            if is_keyed:
                yield from records_in(each if "name" in each or not _is_flat(each) else each | {"name": key})
            elif not (isinstance(each, dict) and _is_flat(each)):
                yield from records_in(each)


def scalar_fields(record: Mapping[str, Any]) -> dict[str, str]:
    """Return the record's texts and numbers, with those of the flat objects in it, such as its `location`."""
    fields = {key: tidy(value[:_LONGEST_FIELD]) for key, value in record.items() if isinstance(value, str)}
    for key, value in record.items():
        if isinstance(value, dict) and _is_flat(value):
            inner = scalar_fields(value)
            ends = [text for name, text in inner.items() if name.lower() in ("min", "max", "low", "high")]
            fields = inner | fields if len(ends) != 2 else fields | {key: "–".join(ends)}
        elif isinstance(value, list) and len(value) == 2 and key.lower().startswith("coord"):
            fields[key] = ", ".join(map(str, value))
    return {key: text for key, text in fields.items() if text}


def as_stored(fields: Mapping[str, str]) -> str:
    """Return a pick's fields as the store keeps them: a JSON object, or "" if there are none."""
    return json.dumps(fields, ensure_ascii=False) if fields else ""


def _is_flat(record: dict[str, Any]) -> bool:
    return not any(
        isinstance(value, dict) or (isinstance(value, list) and any(isinstance(each, dict) for each in value))
        for value in record.values()
    )
