"""A model's address and key, and the request that its API takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from recaudit.collect.plan import Cell
from recaudit.data.conversation import Message
from recaudit.data.errors import BadSelectionError

if TYPE_CHECKING:
    from recaudit.collect.asking import Asker, Say

KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
OLD_LIMIT, NEW_LIMIT = "max_tokens", "max_completion_tokens"
_ANTHROPIC_MAX_TOKENS = 4096  # its API has no default
# OpenAI's reasoning models reject the older name of the limit, which is the only one that some other servers know.
_OPENAI_HOSTS = (
    ".openai.com",
    ".openai.azure.com",
    ".openai.azure.us",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
    ".api.cognitive.microsoft.com",
)


class Target(Protocol):
    """Whatever a run can ask: a model's API, an assistant's own, a function, or a person who pastes."""

    @property
    def model(self) -> str: ...

    @property
    def base_url(self) -> str: ...

    def asked_settings(self, sampling: Mapping[str, Any]) -> Mapping[str, Any]:
        """Return what a resumed run must have in common with the run so far."""

    def client(self, sampling: Mapping[str, Any], say: "Say") -> "Asker": ...


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str  # empty where requests are only written to a file
    api: str = "openai"
    key_variable: str = ""
    key: str = field(default="", repr=False)
    timeout: float = 300
    retries: int = 5
    defaults: frozenset[str] = frozenset()  # the settings that are recaudit's, and may be left out if refused

    def asked_settings(self, sampling: Mapping[str, Any]) -> Mapping[str, Any]:
        return sampling

    def client(self, sampling: Mapping[str, Any], say: "Say") -> "Asker":
        from recaudit.collect.client import Client  # which imports this module

        return Client(self, sampling, say)

    def settings(self, sampling: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings with one limit on tokens, under the name that this API takes."""
        others = {name: value for name, value in sampling.items() if name not in (OLD_LIMIT, NEW_LIMIT)}
        limit = limit_of(sampling)
        if self.api == "anthropic":
            return others | {OLD_LIMIT: limit or _ANTHROPIC_MAX_TOKENS}
        is_new = NEW_LIMIT in sampling or (urlsplit(self.base_url).hostname or "").endswith(_OPENAI_HOSTS)
        return others | ({NEW_LIMIT if is_new else OLD_LIMIT: limit} if limit else {})

    def body(self, messages: Sequence[Message], settings: Mapping[str, Any]) -> dict[str, Any]:
        # Neither API takes an empty message.
        said = [dict(each, content=each["content"] if each["content"].strip() else "…") for each in messages]
        if self.api == "anthropic" and said[0]["role"] == "system":
            return {"model": self.model, "messages": said[1:], **settings, "system": said[0]["content"]}
        return {"model": self.model, "messages": said, **settings}

    def request(self, cell: Cell, sampling: Mapping[str, Any]) -> dict[str, Any]:
        """Return the request of a prompt that has one turn."""
        parts = (("system", cell.system), ("user", cell.said[0]))
        return self.body(
            [{"role": role, "content": text} for role, text in parts if text], self.settings(sampling)
        )


def limit_of(sampling: Mapping[str, Any]) -> int | None:
    return next((sampling[name] for name in (NEW_LIMIT, OLD_LIMIT) if type(sampling.get(name)) is int), None)


def checked_host(base_url: str) -> str:
    """Return the host of an address that is fit to call and to store."""
    try:
        parts = urlsplit(base_url.strip())
        fits = parts.scheme in ("http", "https") and parts.port != 0 and base_url.strip().isprintable()
    except ValueError:
        fits = False
    if not fits or not parts.hostname:
        raise BadSelectionError("The endpoint is an address such as http://localhost:11434/v1 (--base-url).")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadSelectionError(
            "The address is stored with the responses, so it cannot hold a password or a query. Keys come "
            "from the environment: see --key-env."
        )
    return parts.hostname


def checked_key(key: str, name: str) -> str:
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise BadSelectionError(
            f"{name} holds characters that no key has. Set it again."
        )  # and is not repeated
    return key.strip()
