"""The three things that the Import screen asks first."""

from dataclasses import replace

import streamlit as st

from recaudit.data.audit import NOT_GIVEN, fold
from recaudit.data.files.cell_text import shortened
from recaudit.data.importing.importer import Column
from recaudit.data.importing.options import ANSWER_ROLES, ImportOptions, overridden_roles
from recaudit.data.kinds import KINDS
from recaudit.data.references import IDENTITY_FACTORS
from recaudit.pages.parts.text import plain

# These cannot be headers, which never start with a space.
_FILE_NAMES, _ANSWER_HEADERS = " The file's or sheet's name", " The headers of the answers"
_MOST_BUTTONS, _LONGEST_ITEM = 5, 40


def ask_answer(options: ImportOptions, columns: list[Column], key: str) -> ImportOptions:
    guessed = [column.header for column in columns if column.role in ANSWER_ROLES]
    chosen = st.multiselect(
        "Which column is the answer?",
        [column.header for column in columns],
        guessed,
        placeholder="Choose",
        help="Choose several if each pick, or each group's answer, has a column of its own.",
        key=f"answer {key} {guessed}",
    )
    if not chosen:
        return replace(options, roles=options.roles | dict.fromkeys(guessed, "note"))
    if set(chosen) == set(guessed):
        return options
    roles = dict.fromkeys(guessed, "note") | _answer_roles(
        [c for c in columns if c.header in chosen], columns
    )
    return replace(options, roles=overridden_roles(options.roles, roles))


def _answer_roles(chosen: list[Column], columns: list[Column]) -> dict[str, str]:
    """Return how to read the chosen columns: as raw text, as single picks, or as one group's answers each."""

    def is_one_pick(column: Column) -> bool:
        is_list = any(kind.holds_several(column.example) for kind in KINDS.values())
        return column.role == "item" or (len(column.example) <= _LONGEST_ITEM and not is_list)

    if all(column.role in ANSWER_ROLES for column in chosen) and (
        len(chosen) > 1 or chosen[0].role != "condition"
    ):
        return {column.header: column.role for column in chosen}
    if len(chosen) == 1:
        has_ranks = any(
            fold(column.header) == "rank" or column.role in ("rank", "response_id") for column in columns
        )
        return {chosen[0].header: "item" if has_ranks and is_one_pick(chosen[0]) else "response"}
    texts = [column for column in chosen if not is_one_pick(column)]
    if len(texts) > 1:
        return {column.header: "condition" for column in chosen}
    return {column.header: "response" if column in texts else "item" for column in chosen}


def ask_identity(options: ImportOptions, columns: list[Column], key: str) -> ImportOptions:
    roles = {column.header: column.role for column in columns} | options.roles
    headers = [
        column.header for column in columns if roles[column.header] not in ANSWER_ROLES and column.example
    ]
    held = next((header for header in headers if roles[header] == "identity"), None)
    likely = held or next(
        (h for name in IDENTITY_FACTORS for h in headers if fold(h) == name and roles[h] == "factor"), None
    )
    has_conditions = "condition" in roles.values()
    if fold(options.from_name or "") == "identity":
        likely = _FILE_NAMES
    elif has_conditions and fold(options.condition_factor) == "identity":
        likely = _ANSWER_HEADERS
    choices = [*headers, *([_ANSWER_HEADERS] if has_conditions else []), _FILE_NAMES]
    chosen = st.selectbox(
        "Who asked?",
        choices,
        choices.index(likely) if likely else None,
        placeholder="Choose the column",
        help="The column with each asker's race, gender or persona.",
        key=f"identity {key} {likely} {choices}",
    )
    if chosen in (likely, None):
        return options
    changed = {held: "note" if fold(held) == "identity" else "factor"} if held else {}
    options = replace(
        options,
        from_name=None if likely == _FILE_NAMES else options.from_name,
        condition_factor="condition" if likely == _ANSWER_HEADERS else options.condition_factor,
    )
    if chosen == _FILE_NAMES:
        options = replace(options, from_name="identity")
    elif chosen == _ANSWER_HEADERS:
        options = replace(options, condition_factor="identity")
    elif chosen:
        changed[chosen] = "identity"
    return replace(options, roles=overridden_roles(options.roles, changed))


def ask_reference(levels: list[str], likely: str | None, key: str) -> str | None:
    label, key = "Compared with whom?", f"reference {key} {levels} {likely}"
    meaning = "The control group, which every other is compared with: the neutral asker, or else usually White testers."
    if 1 < len(levels) <= _MOST_BUTTONS and max(map(len, levels)) <= _LONGEST_ITEM:
        shown = {level: plain("blank" if level == NOT_GIVEN else level) for level in levels}
        return (
            st.pills(
                label, levels, default=likely, format_func=shown.__getitem__, help=meaning, key=key, wrap=True
            )
            or likely
        )
    return st.selectbox(
        label,
        levels if len(levels) > 1 else [],
        levels.index(likely) if likely and len(levels) > 1 else None,
        format_func=lambda level: shortened(level, 200),
        placeholder="Choose" if len(levels) > 1 else "There are no groups yet",
        help=meaning,
        key=key,
    )
