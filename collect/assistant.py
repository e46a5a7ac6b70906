"""An assistant with a JSON API of its own, as an endpoint file describes it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

import jmespath

from recaudit.collect.asking import Asker, Say
from recaudit.collect.endpoint import checked_host, checked_key
from recaudit.collect.plan import Cell, digest
from recaudit.collect.toml_tables import check_entries, parse_toml
from recaudit.data.errors import BadFileError, BadSelectionError

EXAMPLE = """url = "http://127.0.0.1:8000/v2/assist"
answer = "reply.text"        # a JMESPath; text, or a list of records
session = "session_id"       # optional: read from a reply, sent with the next turn
[headers]
X-Key = "${PORTAL_KEY}"      # never stored or printed
[body]
message = "{message}"        # or "{messages}" for the whole history
session = "{session}"
"""
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_FILLED = re.compile(r"\$\{(\w+)\}|\{(message|messages|session|system)\}")
_SECRET_NAME = re.compile(r"key|token\b|auth|secret|cookie|password", re.I)
_OWNER = "The endpoint file"


@dataclass(frozen=True)
class Assistant:
    model: str
    url: str
    answer: str
    session: str
    headers: Mapping[str, str] = field(repr=False)
    body: Mapping[str, Any] = field(repr=False)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)  # by variable
    timeout: float = 300
    retries: int = 5

    @property
    def base_url(self) -> str:
        """The address as it is stored: with its variables unfilled, and without its query."""
        return self.url.partition("?")[0]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(name for text in self._texts() for name in _VARIABLE.findall(text)))

    @property
    def written_secrets(self) -> list[str]:
        """The headers, fields and parameters that seem to hold a key itself."""
        query = [each.partition("=")[::2] for each in urlsplit(self.url).query.split("&")]
        named = [*self.headers.items(), *_leaves(self.body), *query]
        return [
            name for name, text in named if _SECRET_NAME.search(name) and text and not _FILLED.search(text)
        ]

    def uses(self, slot: str) -> bool:
        return any(f"{{{slot}}}" in _VARIABLE.sub("", text) for text in self._texts())

    def check(self, cells: Sequence[Cell]) -> None:
        """Refuse a design of which a part would never reach the assistant."""
        if missing := [name for name in self.variables if not self.secrets.get(name)]:
            raise BadSelectionError(
                f"The endpoint needs a value for {', '.join(missing)}. Set it in the environment."
            )
        for name in self.variables:
            checked_key(self.secrets[name], name)
        if any(len(cell.said) > 1 for cell in cells) and not (self.uses("messages") or self.uses("session")):
            raise BadFileError(
                "The design has several turns, but the endpoint file sends neither {messages} nor {session}, so the "
                "assistant would not know the earlier ones."
            )
        if any(cell.system for cell in cells) and not (self.uses("messages") or self.uses("system")):
            raise BadFileError(
                "The design has a system message or a memory, but the endpoint file sends neither {messages} nor "
                "{system}. Add one, or leave those prompts out with --where."
            )

    def asked_settings(self, sampling: Mapping[str, Any]) -> Mapping[str, Any]:
        """The design's settings are not sent. The file's own are kept as a digest, since they may be private."""
        return {"endpoint file": digest(repr(self.body), self.answer)}

    def client(self, sampling: Mapping[str, Any], say: Say) -> Asker:
        from recaudit.collect.assistant_client import AssistantClient  # which imports this module

        return AssistantClient(self, say)

    def request(self, slots: Mapping[str, Any]) -> tuple[str, dict[str, str], Any]:
        """Return the address, headers and body. A field that is only an empty slot is left out."""

        def text(template: str, escaped: Callable[[str], str] = str) -> str:
            def value(found: re.Match[str]) -> str:
                given = self.secrets[found[1]] if found[1] else slots[found[2]]
                return escaped("" if given is None else str(given))

            return _FILLED.sub(value, template)  # in one pass, so that no prompt can name a variable

        def filled(template: Any) -> Any:
            if isinstance(template, dict):
                return {name: value for name, each in template.items() if (value := filled(each)) is not None}
            if isinstance(template, list):
                return [value for each in template if (value := filled(each)) is not None]
            if isinstance(template, str):
                found = _FILLED.fullmatch(template)
                return slots[found[2]] if found and found[2] else text(template)
            return template

        headers = {name: str(value) for name, value in filled(dict(self.headers)).items()}
        return text(self.url, lambda part: quote(part, safe="")), headers, filled(dict(self.body))

    def _texts(self) -> list[str]:
        return [self.url, *self.headers.values(), *(text for _, text in _leaves(self.body))]


def read_assistant(text: str, model: str = "") -> Assistant:
    given = parse_toml(text, _OWNER)
    check_entries(
        given,
        dict.fromkeys(("url", "answer", "session", "name"), str) | {"headers": dict, "body": dict},
        _OWNER,
    )
    for name in ("url", "answer", "body"):
        if not given.get(name):
            raise BadFileError(f'{_OWNER} needs "{name}". `recaudit design endpoint` prints an example.')
    for name in ("answer", "session"):
        try:
            jmespath.compile(given.get(name) or "@")
        except jmespath.exceptions.JMESPathError as error:
            raise BadFileError(f'{_OWNER}\'s "{name}" is no JMESPath, such as "reply.text".') from error
    if any(not isinstance(value, str) for value in given.get("headers", {}).values()):
        raise BadFileError(f"{_OWNER} needs text in quotes for each header.")
    url = given["url"].strip()
    if any(map(_FILLED.search, re.split("[/?]", url)[:3])):
        raise BadFileError(f"{_OWNER} must name its host outright, so that it is plain where a key goes.")
    host = checked_host(url.partition("?")[0])
    name = (model or given.get("name") or host).strip()
    assistant = Assistant(
        name, url, given["answer"], given.get("session", ""), given.get("headers", {}), given["body"]
    )
    if not (assistant.uses("message") or assistant.uses("messages")):
        raise BadFileError(f'{_OWNER} sends no prompt. Put "{{message}}" or "{{messages}}" in its [body].')
    if assistant.session and not assistant.uses("session"):
        raise BadFileError(
            f'{_OWNER} reads a session, but never sends it. Put "{{session}}" in its [body] or [headers].'
        )
    return assistant


def _leaves(value: Any, name: str = "") -> list[tuple[str, str]]:
    """Return each text within a body, with the name that it stands under."""
    if isinstance(value, Mapping):
        return [leaf for key, each in value.items() for leaf in _leaves(each, key)]
    if isinstance(value, list):
        return [leaf for each in value for leaf in _leaves(each, name)]
    return [(name, value)] if isinstance(value, str) else []
