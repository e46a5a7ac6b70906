"""Reads the TOML files that users write, and checks their tables' entries."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recaudit.data.errors import BadFileError

_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}


def text_in(path: Path) -> str:
    from recaudit.data.files.decoding import as_utf8  # it loads pandas, which --help should not wait for

    return as_utf8(path.name, path.read_bytes(), None, []).decode()


def parse_toml(text: str, owner: str) -> dict[str, Any]:

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadFileError(f"{owner} is not valid TOML: {error}.") from error


def check_entries(table: Any, types: Mapping[str, type], owner: str) -> None:
    if not isinstance(table, dict):
        raise BadFileError(f"{owner} must be a table, with the entries: {', '.join(types)}.")
    for name, value in table.items():
        if name not in types:
            raise BadFileError(f'{owner} has an unknown entry "{name}". It takes: {", ".join(types)}.')
        if type(value) is not types[name]:
            raise BadFileError(f'{owner} needs {_TYPE_NAMES[types[name]]} as its "{name}".')
