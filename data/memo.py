"""A small cache that threads share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """The most recently used results. Threads that ask for the same one wait for the first to compute it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._computing: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> Any:
        """The result if it is there, or else None."""
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        try:
            with turn:
                if (value := self.peek(key)) is None:
                    value = compute()
                    with self._lock:
                        self._values[key] = value
                        if len(self._values) > self._size:
                            self._values.popitem(last=False)
                return value
        finally:
            with self._lock:
                self._computing.pop(key, None)

    def discard(self, should_go: Callable[[Any], bool]) -> None:
        with self._lock:
            for key in list(filter(should_go, self._values)):
                del self._values[key]
