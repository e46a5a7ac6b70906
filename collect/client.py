"""Asks a model through OpenAI's or Anthropic's API."""

import json
import re
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from recaudit.collect.asking import Asker, Conversation, Reply, Say
from recaudit.collect.endpoint import NEW_LIMIT, OLD_LIMIT, Endpoint
from recaudit.collect.faults import EndpointError, TryAgain, raise_for_limits, refused_setting
from recaudit.data.files.containers.answers import read_completion, read_message
from recaudit.data.files.containers.rows import BLOCKED, failure, is_filter_block

_BAD_KEY = re.compile(r"api[_ ]key", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such)[_ ]model|model.{0,120}(not found|not exist)|not a valid model",
    re.I,
)


class Client(Asker):
    def __init__(self, endpoint: Endpoint, sampling: Mapping[str, Any], say: Say = lambda _: None) -> None:
        super().__init__(endpoint.base_url, endpoint.retries, [endpoint.key], say)
        self._endpoint, self._settings, self._changing = (
            endpoint,
            endpoint.settings(sampling),
            threading.Lock(),
        )
        options: dict[str, Any] = {
            "api_key": endpoint.key or "none",  # so that the client looks for no other credentials
            "timeout": endpoint.timeout,
            "max_retries": 0,  # the vendors' own retries wait unseen, and go on when a quota is spent
        }
        self._sdk: Any
        if endpoint.api == "anthropic":
            import anthropic

            self._sdk, self._path = anthropic, "/v1/messages"
            address = endpoint.base_url.removesuffix("/v1")
            self._client: Any = anthropic.Anthropic(base_url=address, **options)
        else:
            import openai

            self._sdk, self._path = openai, "/chat/completions"
            self._client = openai.OpenAI(base_url=endpoint.base_url, **options)

    def _turn(self, conversation: Conversation) -> Reply:
        settings = self._settings
        try:
            # Untyped, because servers differ in the settings that they take and the fields that they return.
            body = self._client.post(
                self._path, body=self._endpoint.body(conversation.messages, settings), cast_to=bytes
            )
        except self._sdk.APIStatusError as error:
            self._was_reached = True
            return self._rejected(error.status_code, error.response, settings) or self._turn(conversation)
        except self._sdk.APITimeoutError:
            self._was_reached = True
            raise TryAgain(f"No answer within {self._endpoint.timeout:g} s.") from None
        except self._sdk.APIConnectionError as error:
            raise TryAgain(f"The connection failed: {self._message(str(error.__cause__ or error))}") from None
        self._was_reached = True
        text = body.decode(errors="replace")
        try:
            reply = replace(self._read(json.loads(text)), settings=settings)
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply(status="error", error=f"Not a model's answer: {self._message(text)}")
        if reply.status == "error":
            raise TryAgain(reply.error)
        return reply

    def _read(self, body: dict[str, Any]) -> Reply:
        read = read_message if self._endpoint.api == "anthropic" else read_completion
        row = failure(body["error"]) if body.get("error") else read(body)[0]
        usage = body.get("usage") or {}
        tokens_in = usage.get("prompt_tokens", usage.get("input_tokens"))
        tokens_out = usage.get("completion_tokens", usage.get("output_tokens"))
        version = " ".join(str(body[name]) for name in ("model", "system_fingerprint") if body.get(name))
        return Reply(
            text=self._storable(row["response"]),
            finish=self._storable(row["finish"]),
            status=row["status"],
            error=self._message(str(row["error"] or "")),
            version=self._storable(version),
            tokens="" if None in (tokens_in, tokens_out) else f"{tokens_in} in, {tokens_out} out",
        )

    def _rejected(self, code: int, response: Any, settings: Mapping[str, Any]) -> Reply | None:
        """Return what to store, or None if the settings have changed and the call can be made again."""
        endpoint, text = self._endpoint, response.text
        said = f"HTTP {code}: {self._message(text)}"
        if is_filter_block(text, code):
            return Reply(finish=BLOCKED, status="refused", error=said, settings=settings)
        # The server's own words are left out here: they often quote part of the key.
        if code == 401 or (code in (400, 403) and _BAD_KEY.search(text)):
            problem = "rejected the key in" if endpoint.key else "needs a key. Set"
            raise EndpointError(f"{endpoint.base_url} {problem} {endpoint.key_variable}.")
        if code in (400, 404, 422) and _NO_MODEL.search(text):
            raise EndpointError(f'{endpoint.base_url} does not know the model "{endpoint.model}". {said}')
        if code == 404:
            raise EndpointError(
                f"{endpoint.base_url} is not the API's base address, which often ends in /v1, or it "
                f'does not know the model "{endpoint.model}". {said}'
            )
        raise_for_limits(endpoint.base_url, code, response.headers, text, said)
        if name := refused_setting(code, text, settings):
            self._do_without(name, NEW_LIMIT in text, said)
            return None
        return Reply(status="error", error=said)

    def _do_without(self, name: str, suggests_new_limit: bool, said: str) -> None:
        model = self._endpoint.model
        with self._changing:
            if name not in self._settings:  # another thread has seen to it
                return
            value, others = (
                self._settings[name],
                {key: each for key, each in self._settings.items() if key != name},
            )
            if name == OLD_LIMIT and suggests_new_limit:
                self._settings = others | {NEW_LIMIT: value}
                self.say(f"{model} takes the limit as {NEW_LIMIT}, so it is sent as that.")
            elif name in self._endpoint.defaults and name not in (OLD_LIMIT, NEW_LIMIT):
                self._settings = others
                self.say(
                    f"{model} refuses the setting {name}={json.dumps(value)}, which was recaudit's "
                    f"default. Going on without it."
                )
            else:
                raise EndpointError(
                    f"{model} refuses the setting {name}={json.dumps(value)}. Change it, or remove "
                    f"it with --setting {name}= {said}"
                )
