"""What the user says about an import: its audit, its columns' roles and its extra factors."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from recaudit.data.audit import PROMPT, UNIT, fold
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.kinds import KINDS

# The roles that name their column's factor, whatever its header.
NAMED_FACTORS = {name: name for name in ("model", "city", "state", "identity")} | {
    "condition_level": "condition"
}
ROLES = {
    "response": "The model's answer, as raw text",
    "item": "One recommended zip, town or title",
    "list": "All the picks of a response, in one cell",
    "warnings": "What the model warned against, one or several in a cell",
    "condition": "Answers under one condition, which the header names",
    "response_id": "Says which rows of the file belong to one response",
    "rank": "The place of a pick in its response",
    "genre": "The genres of a pick",
    "reason": "Why a pick was recommended",
    "outcome": "A number or a category to compare, of each pick or of the whole response",
    "listing": "A listing's id, address, zip, latitude or longitude",
    "model": "The model that answered",
    "city": "The city that was asked about",
    "state": "The state that was asked about",
    "identity": "Who the asker said they were",
    "condition_level": "The name of the condition under which it was asked",
    "factor": "Something else that the audit varied",
    "prompt": "The question that was asked",
    "unit": "The person or profile that was sampled",
    "status": "Whether the model answered, refused or failed",
    "finish": "Why the model stopped, as its API says",
    "priorities": "What the model took the asker to care about",
    "note": "Kept and shown, never compared",
    "ignore": "Left out",
}
ANSWER_ROLES = ("response", "item", "list", "condition")
STORED_ROLES = (
    "identity",
    "factor",
    "note",
    "outcome",
    UNIT,
    PROMPT,
    "model",
    "city",
    "state",
)  # can change after an import
_SHARED_ROLES = (
    "item",
    "warnings",
    "genre",
    "reason",
    "outcome",
    "listing",
    "condition",
    "factor",
    "note",
    "ignore",
)
SINGLE_ROLES = tuple(role for role in ROLES if role not in _SHARED_ROLES)

# What holds for the next file of the same layout too. The audit and --set belong to one import.
_MAPPING_FIELDS = {
    "kind": str,
    "roles": dict,
    "references": dict,
    "from_name": str,
    "from_folder": str,
    "condition_factor": str,
    "one_pick_each": bool,
    "sheets": list,
    "fill_down": list,
    "keep_blanks": bool,
    "noun": str,
}


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk."""

    name: str
    content: bytes = field(repr=False)


Source: TypeAlias = Path | Upload | pd.DataFrame


@dataclass
class ImportOptions:
    audit: str = ""
    kind: str = ""  # if left out, that of the audit, or else proposed from the answers
    levels: dict[str, str] = field(default_factory=dict)  # factor → the level of every response
    roles: dict[str, str] = field(default_factory=dict)  # header → role; the others are guessed
    references: dict[str, str] = field(default_factory=dict)
    skip_bad_rows: bool = False
    keep_duplicates: bool = False
    from_name: str | None = None  # the factor whose level is the file's name
    from_folder: str | None = None  # the factor whose level is the folder's name
    join: list[Source] = field(default_factory=list)  # tables that add columns
    condition_factor: str = "condition"  # the factor whose levels head the `condition` columns
    one_pick_each: bool = False  # every row is a whole response of one pick
    optional_headers: frozenset[str] = frozenset()  # those in `roles` that the files need not have
    encoding: str | None = None  # of the text files; detected if it is left out
    sheets: list[str] = field(default_factory=list)  # the only ones to read in the workbooks
    fill_down: list[str] = field(
        default_factory=list
    )  # the headers under which a blank repeats the cell above
    keep_blanks: bool = False  # other blanks are "not given", even under a level that is written once
    noun: str = ""  # what to call the picks, in the plural, where the kind leaves that to the user

    def check(self) -> None:
        if self.kind and self.kind not in KINDS:
            raise BadSelectionError(f'There is no kind "{self.kind}". The kinds are: {", ".join(KINDS)}.')
        for role in self.roles.values():
            if role not in ROLES:
                raise BadSelectionError(f'There is no role "{role}". The roles are: {", ".join(ROLES)}.')
        named = [fold(name) for name in (*self.levels, self.from_name, self.from_folder) if name]
        for name in (*named, fold(self.condition_factor)):
            check_factor_name(name)
            if named.count(name) > 1:
                raise BadSelectionError(f'The factor "{name}" is given twice.')


def check_factor_name(name: str) -> None:
    if name in ("", PROMPT, UNIT):
        raise BadSelectionError(f'A factor cannot be named "{name}". Choose another name.')


def factor_name(header: str) -> str:
    """Return the name of a stored column that becomes a plain factor. Some names belong to a role."""
    return f"former {fold(header)}" if fold(header) in ("identity", PROMPT, UNIT) else fold(header)


def overridden_roles(earlier: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Return the earlier roles, less those whose column or whose single role is given anew, and the given."""
    headers, taken = set(map(fold, given)), set(given.values()) & set(SINGLE_ROLES)
    return {h: role for h, role in earlier.items() if fold(h) not in headers and role not in taken} | given


def save_mapping(options: ImportOptions) -> str:
    """Return the options that describe a layout, as JSON."""
    given = {name: getattr(options, name) for name in _MAPPING_FIELDS if getattr(options, name)}
    return json.dumps(given, indent=2, ensure_ascii=False) + "\n"


def load_mapping(text: str | bytes) -> ImportOptions:
    """Return the options that `save_mapping` wrote, with no audit named."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadFileError(f"The mapping is not valid JSON: {error}.") from error
    if not isinstance(given, dict):
        raise BadFileError("The mapping must be a JSON object, as recaudit saves it.")
    for name, value in given.items():
        fits = isinstance(value, _MAPPING_FIELDS.get(name, ()))
        entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not fits or not all(isinstance(entry, str) for entry in entries):
            raise BadFileError(f'The mapping\'s entry "{name}" is not one that recaudit saves.')
    optional = frozenset(
        header for header, role in given.get("roles", {}).items() if role in ("note", "ignore")
    )
    return ImportOptions(**given, optional_headers=optional)
