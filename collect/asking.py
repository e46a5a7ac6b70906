"""What every kind of endpoint shares: holding a conversation, trying again, and keeping secrets out of the store."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential_jitter,
)

from recaudit.collect.faults import EndpointError, TryAgain
from recaudit.collect.plan import Cell
from recaudit.data.audit import tidy
from recaudit.data.conversation import Message, transcript
from recaudit.data.parsing.reasoning import without_reasoning
from recaudit.data.store.batch import now

Say = Callable[[str], None]  # tells the user something while calls are under way
CUT_OFF = ("length", "max_tokens")
# Local servers take any word as a key, and an answer may well hold that word.
_SHORTEST_SECRET = 16
_BACK_OFF = wait_exponential_jitter(multiplier=0.5, max=8, jitter=0.25)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    finish: str = ""
    status: str = ""  # "refused" or "error" where the API says so; otherwise the text decides
    error: str = ""
    version: str = ""  # the model, as the server names it
    tokens: str = ""
    time: str = field(default_factory=now)
    earlier: str = ""  # the transcript of the conversation before it
    settings: Mapping[str, Any] | None = None  # as they were sent

    @property
    def is_cut_off(self) -> bool:
        return self.finish.lower() in CUT_OFF

    @property
    def is_spent_on_nothing(self) -> bool:
        """Whether the limit on tokens was reached before any answer began."""
        return self.is_cut_off and not without_reasoning(self.text)[0].strip()


@dataclass
class Conversation:
    messages: list[Message]
    is_last_turn: bool = False
    session: Any = None  # whatever the endpoint needs to go on with it


class Asker(ABC):
    """Safe to share between threads."""

    remembers = False  # the server keeps the conversation, so a failed turn may have changed it

    def __init__(
        self, address: str, retries: int, secrets: Collection[str] = (), say: Say = lambda _: None
    ) -> None:
        self.say, self._address, self._retries = say, address, retries
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self._closed, self._not_before, self._was_reached = threading.Event(), 0.0, False

    @abstractmethod
    def _turn(self, conversation: Conversation) -> Reply:
        """Return the answer to the last message. Raise TryAgain, or EndpointError if every call would fail."""

    def ask(self, cell: Cell) -> Reply:
        """Hold a fresh conversation, and return its last answer, or an error once the retries are spent."""
        opening: list[Message] = [{"role": "system", "content": cell.system}] if cell.system else []
        conversation = Conversation(list(opening))
        retrying = Retrying(
            sleep=self._pause,
            stop=stop_after_attempt(self._retries + 1),
            wait=self._wait_after,
            retry=retry_if_exception_type(TryAgain),
            reraise=True,
        )

        def go_on() -> Reply:
            nonlocal conversation
            try:
                return self._converse(conversation, cell)
            except TryAgain as fault:
                if self.remembers and not fault.was_turned_away:
                    conversation = Conversation(list(opening))
                raise

        try:
            return retrying(go_on)
        except TryAgain as fault:
            if not self._was_reached:
                raise EndpointError(f"{self._address} cannot be reached: {fault}") from None
            return Reply(status="error", error=str(fault))

    def close(self) -> None:
        """Make no more requests, even for the conversations that are under way."""
        self._closed.set()

    def _converse(self, conversation: Conversation, cell: Cell) -> Reply:
        messages = conversation.messages
        while True:
            self._pause(self._not_before - time.monotonic())
            done = sum(each["role"] == "assistant" for each in messages)
            if not messages or messages[-1]["role"] != "user":
                messages.append({"role": "user", "content": cell.said[done]})
            conversation.is_last_turn = done + 1 == len(cell.said)
            reply = self._turn(conversation)
            if conversation.is_last_turn or reply.status or reply.is_spent_on_nothing:
                return replace(reply, earlier=transcript(messages))
            messages.append({"role": "assistant", "content": reply.text})

    def _wait_after(self, attempt: RetryCallState) -> float:
        fault = attempt.outcome.exception() if attempt.outcome else None
        if not isinstance(fault, TryAgain) or fault.wait is None:
            return _BACK_OFF(attempt)
        until = time.monotonic() + fault.wait  # for every thread: they share one limit
        if fault.wait >= 1 and until > self._not_before + 1:
            self.say(f"Waiting {fault.wait:,.0f} s, as the server asks. {fault}")
        self._not_before = max(self._not_before, until)
        return fault.wait

    def _pause(self, seconds: float) -> None:
        if self._closed.wait(max(seconds, 0)):
            raise EndpointError("The run was stopped.")

    def _storable(self, value: Any, shortest_secret: int = _SHORTEST_SECRET) -> str:
        """Return the value as valid text, without any key."""
        text = str(value or "").encode(errors="replace").decode()  # a cut-off answer may end in half an emoji
        for secret in self._secrets:
            text = text.replace(secret, "[key]") if len(secret) >= shortest_secret else text
        return text

    def _message(self, text: str) -> str:
        """Return a server's error as one short printable line, without any key."""
        return "".join(filter(str.isprintable, tidy(self._storable(text, shortest_secret=4))))[:300]
