"""Starting the dashboard. The server answers at once, and the first screen is prepared while the browser loads."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from types import ModuleType

_importing = threading.Lock()  # two threads that import one package can each see half of it


def main() -> None:
    with _importing:
        frame = _frame()
    frame.main()


@asynccontextmanager
async def preparing(_: object) -> AsyncIterator[None]:
    threading.Thread(target=_prepare, daemon=True).start()
    yield


@cache
def _frame() -> ModuleType:
    gc.disable()  # modules are never garbage, and looking through them is a fifth of the start
    try:
        importlib.import_module("recaudit.pages.findings")
        return importlib.import_module("recaudit.pages.main")
    finally:
        gc.freeze()
        gc.enable()


def _prepare() -> None:
    with suppress(Exception):  # the screen meets the same fault, and explains it
        with _importing:
            frame = _frame()
        frame.prepare_first_screen()
