"""Asks an assistant through its own JSON API, or through a Python function."""

import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import jmespath
import requests

from recaudit.collect.asking import Asker, Conversation, Reply, Say
from recaudit.collect.assistant import Assistant
from recaudit.collect.faults import EndpointError, TryAgain, raise_for_limits
from recaudit.data.files.containers.rows import BLOCKED, is_filter_block


def as_answer(value: Any) -> str:
    """Return text as it is, and records as the JSON that the parser reads."""
    return (
        value
        if isinstance(value, str)
        else ""
        if value in ([], {})
        else json.dumps(value, ensure_ascii=False, default=str)
    )


class AssistantClient(Asker):
    def __init__(self, assistant: Assistant, say: Say) -> None:
        secrets = list(assistant.secrets.values())
        super().__init__(
            assistant.base_url,
            assistant.retries,
            [*secrets, *(quote(each, safe="") for each in secrets)],
            say,
        )
        self._assistant, self._own = assistant, threading.local()
        self.remembers = assistant.uses("session")

    def _turn(self, conversation: Conversation) -> Reply:
        assistant, messages = self._assistant, conversation.messages
        if all(each["role"] != "assistant" for each in messages):
            self._own.http = getattr(self._own, "http", None) or requests.Session()
            self._own.http.cookies.clear()  # or one tester's identity could reach the next
            conversation.session = None if assistant.session else str(uuid4())
        system = messages[0]["content"] if messages[0]["role"] == "system" else None
        slots = {
            "message": messages[-1]["content"],
            "messages": messages,
            "session": conversation.session,
            "system": system,
        }
        response = self._post(*assistant.request(slots))
        if response.status_code >= 300:
            return self._rejected(response)
        try:
            body = json.loads(response.content)
        except ValueError:
            raise TryAgain(f"The reply is not JSON: {self._message(response.text)}") from None
        answer, session = (self._found(path, body) for path in (assistant.answer, assistant.session))
        conversation.session = conversation.session if session is None else session
        if answer is None and conversation.is_last_turn:
            raise TryAgain(f'The reply has nothing at "{assistant.answer}": {self._message(response.text)}')
        if assistant.session and conversation.session is None and not conversation.is_last_turn:
            raise TryAgain(
                f'The reply has no session at "{assistant.session}": {self._message(response.text)}'
            )
        return Reply(self._storable("" if answer is None else as_answer(answer), shortest_secret=8))

    def _found(self, path: str, body: Any) -> Any:
        try:
            return jmespath.search(path, body) if path else None
        except jmespath.exceptions.JMESPathError:
            return None

    def _post(self, url: str, headers: dict[str, str], body: Any) -> requests.Response:
        try:
            content = json.dumps(body, default=str).encode()
            # A redirect would take the key to an address that nobody named.
            response = self._own.http.post(
                url,
                content,
                headers={"Content-Type": "application/json"} | headers,
                timeout=self._assistant.timeout,
                allow_redirects=False,
            )
        except requests.ReadTimeout:
            self._was_reached = True
            raise TryAgain(f"No answer within {self._assistant.timeout:g} s.") from None
        except (requests.RequestException, UnicodeError) as error:
            self._was_reached |= "Connection aborted" in str(error)
            raise TryAgain(f"The connection failed: {self._message(str(error))}") from None
        self._was_reached = True
        return response

    def _rejected(self, response: requests.Response) -> Reply:
        code, address = response.status_code, self._address
        said = f"HTTP {code}: {self._message(response.text)}"
        if is_filter_block(response.text, code):
            return Reply(finish=BLOCKED, status="refused", error=said)
        if code == 401:  # its own words may quote part of the key
            variables = ", ".join(self._assistant.variables)
            raise EndpointError(
                f"{address} rejected the key in {variables}." if variables else f"{address} needs a key."
            )
        if code < 400 or code == 405 or (code == 404 and not self.remembers):
            raise EndpointError(f"{address} takes no request at this address. {said}")
        raise_for_limits(address, code, response.headers, response.text, said)
        return Reply(status="error", error=said)


@dataclass(frozen=True)
class Function:
    """A Python function that is given the messages so far, and returns text or records."""

    model: str
    function: Callable[[list[dict[str, str]]], Any]
    retries: int = 5
    base_url: str = ""

    def asked_settings(self, sampling: Mapping[str, Any]) -> Mapping[str, Any]:
        return {}

    def client(self, sampling: Mapping[str, Any], say: Say) -> Asker:
        return _FunctionClient(self, say)


class _FunctionClient(Asker):
    def __init__(self, target: Function, say: Say) -> None:
        super().__init__(target.model, target.retries, (), say)
        self._function, self._was_reached = target.function, True

    def _turn(self, conversation: Conversation) -> Reply:
        try:
            answer = self._function([dict(each) for each in conversation.messages])
        except Exception as error:
            raise TryAgain(self._message(f"{type(error).__name__}: {error}")) from None
        if answer is None:
            return Reply(status="error", error="The function returned None.")
        return Reply(self._storable(as_answer(answer)))
