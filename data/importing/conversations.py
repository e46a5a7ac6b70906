"""Tables of conversations become tables with a row for each, whose last answer is the response."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from recaudit.data.audit import fold
from recaudit.data.conversation import EARLIER_TURNS, Message, prompt_of, transcript
from recaudit.data.files.cell_text import counted
from recaudit.data.files.containers.messages import text_of
from recaudit.data.files.containers.rows import MISLAID, SYSTEM_PROMPT
from recaudit.data.files.containers.saved_objects import load_object
from recaudit.data.files.headers import named_role, says, split_number
from recaudit.data.files.text_table import Table

_ROLES = {
    **dict.fromkeys(("user", "human", "tester", "customer", "me", "you"), "user"),
    **dict.fromkeys(("assistant", "gpt", "ai", "bot", "chatbot", "model", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_WHOLE = re.compile(r"conversations?|messages|chat|dialog(ue)?|transcript|turns|history")
_ID = re.compile(r"(conversation|chat|session|thread|dialog(ue)?)( (id|no|number))?")
_SPEAKER = re.compile(r"role|speaker|sender|author|from")
_TEXT = re.compile(r"content|text|message|value|utterance")
_TURN = re.compile(r"(turn|step|message)( (id|no|number|index))?")
_ASKING, _ANSWERING = (
    re.compile(r"turn|user( turn| message)?"),
    re.compile(r"reply|response|answer|assistant|bot"),
)
# Each conversation's line in the file, its other cells, and its messages.
Read = list[tuple[int, dict[str, str], list[Message]]]


def with_last_answers(table: Table, spoken_for: Collection[str]) -> Table:
    """Return the table as it is unless it holds conversations. Columns in `spoken_for` stay as they were read."""
    headers = [
        each for each in table.headers if fold(each) not in spoken_for and each not in table.fixed_roles
    ]
    if table.cells.empty or table.is_requests:
        return table
    read = _from_cells(table, headers) or _from_rows(table, headers) or _from_columns(table, headers)
    if not read:
        return table
    rows = [own | _columns_of(messages, own) for _, own, messages in read]
    cells = pd.DataFrame(rows, [line for line, _, _ in read], dtype="str").fillna("")
    cells = cells.drop(columns=[name for name in (EARLIER_TURNS, SYSTEM_PROMPT) if not cells[name].any()])
    notice = f"{table.name} holds {counted(len(read), 'conversation')}. The last answer of each is the one measured."
    return replace(table, cells=cells, notices=[*table.notices, notice], unknown_shape="")


def _columns_of(messages: list[Message], own: dict[str, str]) -> dict[str, str]:
    said = [each for each in messages if each["role"] != "tool" and each["content"].strip()]
    last_question = max((place for place, each in enumerate(said) if each["role"] == "user"), default=-1)
    before, answer = said[: last_question + 1], [each["content"] for each in said[last_question + 1 :]]
    roles = {named_role(header) for header in own}
    system = "\n\n".join(each["content"] for each in said if each["role"] == "system")
    columns = {EARLIER_TURNS: transcript(before), SYSTEM_PROMPT: system or own.get(SYSTEM_PROMPT, "")}
    columns |= {} if "prompt" in roles else {"prompt": prompt_of(before)}
    return columns | ({} if "response" in roles else {"response": "\n\n".join(answer)})


def _first(headers: Sequence[str], pattern: re.Pattern[str]) -> str | None:
    return next((header for header in headers if says(pattern, header)), None)


def _from_cells(table: Table, headers: list[str]) -> Read:
    """Read a column that holds each conversation as a list of messages."""
    header = _first(headers, _WHOLE)
    if header is None or not _messages_in(next(filter(None, table.cells[header].head(20)), "")):
        return []
    lists = [_messages_in(text) for text in table.cells[header]]
    if not any(transcript(messages[:-1]) for messages in lists) and any(map(_is_answer, table.headers)):
        return []
    is_bad = [
        bool(text.strip()) and not messages for text, messages in zip(table.cells[header], lists, strict=True)
    ]
    table.reject(pd.Series(is_bad), lambda _: f'"{header}" holds no list of messages')
    lists = [messages for messages, bad in zip(lists, is_bad, strict=True) if not bad]
    return list(zip(table.cells.index, _records(table.cells.drop(columns=header)), lists, strict=True))


def _is_answer(header: str) -> bool:
    return named_role(header) == "response"


def _records(cells: pd.DataFrame) -> list[dict[str, str]]:
    return [dict(zip(cells.columns, row, strict=True)) for row in cells.to_numpy(object)]


def _messages_in(text: str) -> list[Message]:
    listed: Any = load_object(text) if text.lstrip().startswith("[") else None
    try:
        return [
            {
                "role": _ROLES[fold(each.get("role") or each["from"])],
                "content": text_of(each.get("content") or each.get("value") or each.get("text")),
            }
            for each in listed or ()
        ]
    except MISLAID:
        return []


def _from_rows(table: Table, headers: list[str]) -> Read:
    """Read rows that each hold one message, or one question with its answer, of a conversation with an id."""
    cells, key, turn = table.cells, _first(headers, _ID), _first(headers, _TURN)
    if key is None or not cells[key].duplicated().any() or (cells[key] == "").any():
        return []
    speaker, text = _first(headers, _SPEAKER), _first(headers, _TEXT)
    if speaker and text and set(map(fold, cells[speaker].unique())) <= _ROLES.keys():
        parts = {text: ""}
    else:
        asked, answered = (
            next((each for each in table.headers if named_role(each) == role), None)
            for role in ("prompt", "response")
        )
        if not (turn and asked and answered) or cells.duplicated([key, turn]).any():
            return []
        speaker, parts = None, {asked: "user", answered: "assistant"}
    turn = None if turn in parts else turn
    order = pd.to_numeric(cells[turn].astype("str"), errors="coerce") if turn else pd.Series(0, cells.index)
    ordered = cells.astype("str").iloc[
        order.fillna(0).argsort(kind="stable") if order.notna().all() else slice(None)
    ]
    conversations: dict[str, tuple[int, dict[str, str], list[Message]]] = {}
    for line, row in zip(ordered.index, _records(ordered), strict=True):
        _, own, messages = conversations.get(row[key], (line, {}, []))
        for header, role in parts.items():
            messages.append({"role": role or _ROLES[fold(row[speaker or ""])], "content": row[header]})
        # A later row's time or finish reason is the answer's, and a blank cell repeats nothing.
        own |= {
            name: cell or own.get(name, "")
            for name, cell in row.items()
            if name not in (*parts, speaker, turn, key)
        }
        conversations[row[key]] = (line, own | {"conversation note": row[key]}, messages)
    return sorted(conversations.values(), key=lambda each: each[0])


def _from_columns(table: Table, headers: list[str]) -> Read:
    """Read columns such as "Turn 1", "Reply 1", "Turn 2" and "Reply 2"."""
    numbered = {header: found for header in headers if (found := split_number(header))}
    asking, answering = (
        {number: header for header, (name, number) in numbered.items() if pattern.fullmatch(name)}
        for pattern in (_ASKING, _ANSWERING)
    )
    if len(asking) < 2 or asking.keys() != answering.keys():
        return []
    parts = [
        (side[number], role)
        for number in sorted(asking)
        for side, role in ((asking, "user"), (answering, "assistant"))
    ]
    others = table.cells.drop(columns=[header for header, _ in parts])
    return [
        (line, own, [{"role": role, "content": row[header]} for header, role in parts])
        for line, own, row in zip(table.cells.index, _records(others), _records(table.cells), strict=True)
    ]
