"""A conversation as a response: its prompt is all that the user said, and a note has what led up to its answer."""

import json
from collections.abc import Mapping, Sequence

EARLIER_TURNS = "earlier turns"
Message = Mapping[str, str]  # its "role" is "system", "user" or "assistant", and its "content" is text


def prompt_of(messages: Sequence[Message]) -> str:
    return "\n\n".join(each["content"] for each in messages if each["role"] == "user")


def transcript(messages: Sequence[Message]) -> str:
    """Return the messages before the last answer as text, or "" if the model had not spoken before."""
    said = [each for each in messages if each["role"] in ("user", "assistant")]
    if all(each["role"] == "user" for each in said):
        return ""
    return "\n\n".join(f"{each['role'].capitalize()}: {each['content']}" for each in said)


def earlier_turns(notes: str) -> str:
    """Return the transcript among a response's stored notes."""
    return str(json.loads(notes).get(EARLIER_TURNS, ""))
