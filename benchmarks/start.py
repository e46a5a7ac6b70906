"""From the command to the first drawn screen, beside an empty Streamlit app."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from recaudit.benchmarks.browser import chromium, dashboard_command, serving, streamlit_command
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.processes import RECAUDIT, run_measured
from recaudit.benchmarks.stores import example_store

_STARTS = 3


def figures(folder: Path) -> Iterator[Figure]:
    empty = streamlit_command(folder, "import streamlit as st\nst.text('drawn')\n")
    apps = [(empty, "/", "drawn"), (dashboard_command(example_store(folder)), "/findings", "The evidence")]
    with chromium() as browser:
        theirs, ours = (median(_start(browser, folder, *app) for _ in range(_STARTS)) for app in apps)
    work = "Start to the first finding on screen"
    yield Figure(work, f"{ours:.1f} s", f"an empty app: {theirs:.1f} s", "within 3 s", ours <= theirs + 3)
    helping, _ = run_measured(*RECAUDIT, "--help")
    yield Figure("`recaudit --help`", f"{helping:.2f} s", "", "instant", helping < 0.3)


def _start(browser: Browser, folder: Path, command: list[str], path: str, text: str) -> float:
    with browser.new_context() as context:
        page, start = context.new_page(), time.perf_counter()
        with serving(command, folder) as (address, _):
            page.goto(address + path)
            page.wait_for_function("text => document.body.innerText.includes(text)", arg=text)
            return time.perf_counter() - start
