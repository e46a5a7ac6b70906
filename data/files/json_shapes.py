"""Finds the records in a JSON document, and the keys above each that name its levels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from recaudit.data.conversation import EARLIER_TURNS, transcript
from recaudit.data.errors import BadFileError
from recaudit.data.files import containers
from recaudit.data.files.answer_signs import (
    is_listing,
    is_question,
    may_be_answer,
    names_answers,
    names_response,
)
from recaudit.data.files.cell_text import cell_text, quoted
from recaudit.data.files.containers.messages import text_of
from recaudit.data.files.headers import INDEX, named_role, says
from recaudit.data.files.json_signs import (
    WRAPPER,
    are_picks,
    are_responses,
    are_scored,
    design_in,
    fans_out,
    has_free_answer,
    has_own_answer,
    holds_answers,
    is_chat,
    is_design,
    is_field,
    is_keyed,
    is_like,
    is_record,
    listed_responses,
    may_branch,
    singular,
    variants_in,
)
from recaudit.data.files.level_names import are_identities, are_models, is_identity, is_model

LEAF_PICKS = "listed picks"  # the column of the lists that have no name


class Found(NamedTuple):
    keys: tuple[str, ...]
    record: Any


class Walk:
    """One walk through a file's JSON. `left_out` collects the keys beside the answers that hold none."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.left_out: dict[str, None] = {}

    def document(self, node: Any) -> list[Found]:
        """Return the document's records, or none if no answer shows in it."""
        return list(self._value(node, (), {})) if holds_answers(node) else []

    def record(self, node: Any, keys: tuple[str, ...] = (), shared: Any = None) -> Iterator[Found]:
        """Yield a record of a list: itself, or else the several responses that it holds."""
        shared = shared or {}
        if not isinstance(node, dict):
            yield Found(keys, node)
        elif known := containers.format_of(node):
            yield Found(keys, node if known.is_log else shared | node)
        elif len(node) > 1 and not any(isinstance(value, dict | list) for value in node.values()):
            yield Found(keys, shared | node)
        elif any(isinstance(v, str) and named_role(k) == "response" for k, v in node.items()) and _is_shallow(
            node
        ):
            yield Found(keys, shared | node)  # the usual case, which a large file has a million times
        elif listed := listed_responses(node):
            yield from (Found(keys, shared | row) for row in self._by_position(node, listed))
        elif has_own_answer(node) or has_free_answer(node):
            variants = variants_in(node)
            own = {key: value for key, value in node.items() if key not in variants}
            yield Found(keys, shared | with_plain_answer(own))
            inherited = {key: value for key, value in own.items() if is_design(key) or says(INDEX, key)}
            for key in variants:
                yield from self._value(node[key], keys, shared | inherited)
        elif is_keyed(node) or any(fans_out(*entry) for entry in node.items()):
            yield from self._branches(node, keys, shared)
        else:
            yield Found(keys, shared | with_plain_answer(node))

    def _value(
        self, node: Any, keys: tuple[str, ...], shared: dict[str, Any], *, of_responses: bool = False
    ) -> Iterator[Found]:
        """Yield the responses under a key. `of_responses` says that a list here has a response in each entry."""
        if isinstance(node, dict):
            if (records := containers.records_in(node)) is not None:
                yield from (Found(keys, record) for record in records)
            elif containers.format_of(node) or is_record(node):
                yield from self.record(node, keys, shared)
            elif holds_answers(node) or are_identities(node) or are_models(node):
                yield from self._branches(node, keys, shared)
            else:
                yield Found(keys, shared | node | ({"status": "error"} if node.get("error") else {}))
        elif not isinstance(node, list):
            yield Found(keys, shared | {"response": node})
        elif is_chat(node):
            yield Found(keys, shared | with_plain_answer({"messages": node}))
        elif not node or (are_picks(node) and not of_responses):
            yield Found(keys, shared | {LEAF_PICKS: node})
        elif are_scored(node):
            yield Found(keys, shared | {LEAF_PICKS: [pick[0] for pick in node]})
        elif all(isinstance(value, str) for value in node):
            yield from self._texts(node, keys, shared, of_responses)
        else:
            for value in node:
                yield from (self.record if isinstance(value, dict) else self._value)(value, keys, shared)

    def _texts(
        self, texts: list[str], keys: tuple[str, ...], shared: Any, of_responses: bool
    ) -> Iterator[Found]:
        if len(texts) == 2 and is_question(texts[0]) and may_be_answer(texts[1]):
            yield Found(keys, shared | {"prompt": texts[0], "response": texts[1]})
        elif (of_responses or are_responses(texts)) and not all(map(is_question, texts[::2])):
            yield from (Found(keys, shared | {"response": text}) for text in texts)
        elif len(texts) == 1 and of_responses:
            yield Found(keys, shared | {"response": texts[0]})
        else:
            raise BadFileError(
                f"{self._name}: the texts under {quoted(keys or ['the top'])} may be prompts, the picks of one "
                'response, or a response each. Expected them under a key "picks" or "responses".'
            )

    def _branches(self, node: dict[str, Any], keys: tuple[str, ...], shared: Any) -> Iterator[Found]:
        telling = {key: value for key, value in node.items() if may_branch(key, value)}
        holding = {key: value for key, value in telling.items() if holds_answers(value, key)}
        forms = {type(value) for value in holding.values()}
        # A refusal, a failed call or an empty list beside answers is a response too.
        branches = {
            key: value
            for key, value in telling.items()
            if key in holding or is_like(key, value, forms, holding)
        }
        others = {key: value for key, value in node.items() if key not in branches}
        shared = shared | {key: value for key, value in others.items() if not isinstance(value, dict | list)}
        for key, value in others.items():
            if isinstance(value, dict) and (fields := design_in(value)):
                shared = fields | shared
            elif isinstance(value, dict | list) and value:
                self.left_out[cell_text(key)] = None
        lists = (value for value in branches.values() if isinstance(value, list))
        has_samples = any(isinstance(text, str) and is_listing(text) for value in lists for text in value[:5])
        for key, value in branches.items():
            is_plain_list = not keys and isinstance(value, list) and not (is_identity(key) or is_model(key))
            is_wrapper = len(branches) == 1 and (says(WRAPPER, key) or names_answers(key) or is_plain_list)
            is_rows = (
                is_wrapper
                and not keys
                and isinstance(value, list)
                and bool(value)
                and isinstance(value[0], dict)
            )
            inner = keys if is_wrapper else (*keys, key)
            yield from self._value(value, inner, shared, of_responses=has_samples or is_rows)

    def _by_position(self, node: dict[str, Any], listed: str) -> Iterator[dict[str, Any]]:
        """Yield a record for each of the responses under `listed`, with its entry of each parallel list."""
        count = len(node[listed])
        fields = {
            key: value for key, value in node.items() if isinstance(value, list) and is_field(singular(key))
        }
        if uneven := [
            key for key, value in fields.items() if len(value) != count and is_design(singular(key))
        ]:
            raise BadFileError(
                f"{self._name}: the lists {quoted([listed, *uneven])} differ in length, so they are not the "
                "columns of one table. Save a record for each response."
            )
        is_table = all(isinstance(value, list) and len(value) == count for value in node.values())
        columns = {key: value for key, value in node.items() if is_table or key == listed or key in fields}
        columns = {key: value for key, value in columns.items() if len(value) == count}
        shared = {key: value for key, value in node.items() if key not in columns}
        for place in range(count):
            yield shared | {singular(key): value[place] for key, value in columns.items()}


def _is_shallow(record: dict[str, Any]) -> bool:
    """Return whether no list or object in the record holds another, or an answer."""
    inner = (v.values() if isinstance(v, dict) else v for v in record.values() if isinstance(v, dict | list))
    return not any(
        isinstance(v, dict | list) or (isinstance(v, str) and "\n" in v) for own in inner for v in own
    )


def with_plain_answer(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with its answer in a field of its own, where it lay in a chat or one level down."""
    for key, value in record.items():  # "result": {"response": …, "tokens": …}
        if isinstance(value, dict) and names_response(key) and not containers.format_of(value):
            inner = [
                k
                for k, text in value.items()
                if names_response(k) and isinstance(text, str) and is_listing(text)
            ]
            if inner and inner[0] not in record.keys() - {key}:
                return value | {k: v for k, v in record.items() if k != key}
    chats = [key for key, value in record.items() if is_chat(value)]
    if len(chats) != 1 or any(names_answers(key) for key in record if key != chats[0]):
        return record
    turns = record[chats[0]]
    is_answered = turns[-1]["role"] in ("assistant", "model")
    if not is_answered and any(isinstance(v, str) and may_be_answer(v) for v in record.values()):
        return record
    asked = {"prompt": "\n\n".join(text_of(turn["content"]) for turn in turns if turn["role"] == "user")}
    before = [
        {"role": turn["role"], "content": text_of(turn["content"])}
        for turn in turns[: len(turns) - is_answered]
    ]
    asked |= {EARLIER_TURNS: earlier} if (earlier := transcript(before)) else {}
    answer = {"response": text_of(turns[-1]["content"])} if is_answered else {}
    return asked | {key: value for key, value in record.items() if key != chats[0]} | answer
