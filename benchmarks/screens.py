"""From a change of filter to the drawn screen in a browser, beside an empty Streamlit page's rerun."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urlencode

import click
import numpy as np
from playwright.sync_api import Browser, Page

from recaudit.benchmarks.browser import chromium, dashboard_command, serving, streamlit_command
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.stores import example_store
from recaudit.data.audit import Audit
from recaudit.data.examples import housing, titles, towns
from recaudit.pages.main import SCREENS

_FILTERS_CHANGED = 5
_EMPTY = """import streamlit as st
st.header(f"Empty {len(st.sidebar.multiselect('Level', list('abcd'), key='choice where.level'))}")
"""
# A screen that shows one model or city has a single choice in place of that filter.
_FILTERS = "[data-testid=stSidebar] :is([class*=st-key-choice-where-], [class*=st-key-choice-one-])"
_IDLE = "[data-test-script-state=notRunning]"
# From the click, through the server's run, until two frames have been painted with nothing left stale.
_TIME_THE_NEXT_CLICK = """() => { window.timing = new Promise(done => {
    const app = document.querySelector('[data-test-script-state]');
    let start, ran = false;
    document.addEventListener('pointerdown', () => start = performance.now(), {once: true, capture: true});
    const running = () => app.dataset.testScriptState != 'notRunning';
    const watcher = new MutationObserver(() => ran = start !== undefined);
    watcher.observe(app, {attributeFilter: ['data-test-script-state']});
    watcher.observe(document.querySelector('h2'), {subtree: true, characterData: true, childList: true});
    setTimeout(() => done(Infinity), 90000);
    let calm = 0;
    const look = () => {
        const busy = !ran || running() || document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
        calm = busy ? 0 : calm + 1;
        calm > 2 ? done((performance.now() - start) / 1000) : requestAnimationFrame(look);
    };
    look();
}) }"""


def figures(folder: Path) -> Iterator[Figure]:
    with chromium() as browser:
        with serving(streamlit_command(folder, _EMPTY), folder) as (address, _):
            empty = float(np.median(_changes(browser, address, [0] * 10)))
        with serving(dashboard_command(example_store(folder)), folder) as (address, _):
            examples = [example.describe() for example in (housing, titles, towns)]
            times = time_screens(browser, address, examples)
    every = np.concatenate(list(times.values()))
    work, baseline = _described("paper-sized", times), f"an empty page: {empty:.2f} s"
    for name, seconds, most in (("median", np.median(every), 3), ("95%", np.quantile(every, 0.95), 6)):
        ours = f"{seconds:.2f} s ({seconds / empty:.1f}×)" + (
            _over(times, most * empty) if name == "95%" else ""
        )
        yield Figure(f"{work}, {name}", ours, baseline, f"within {most}×", bool(seconds <= most * empty))


def time_screens(browser: Browser, address: str, audits: list[Audit]) -> dict[str, list[float]]:
    """Time each screen on the first audit that it fits, with one change of each of its first filters."""
    times = {}
    for turn, screen in enumerate(screen for screen in SCREENS if screen.needs_audit):
        if audit := next((audit for audit in audits if screen.fits(audit.kind)), None):
            opened = f"{address}/{screen.path}?{urlencode({'audit': audit.name})}"
            times[screen.title] = _changes(browser, opened, range(_FILTERS_CHANGED), turn)
            click.echo(f"{screen.title}: {' '.join(f'{each:.2f}' for each in times[screen.title])}", err=True)
    return times


def summary(size: str, times: dict[str, list[float]], limit: float) -> Figure:
    every = np.concatenate(list(times.values()))
    ours = (
        f"median {np.median(every):.2f} s, 95% within {np.quantile(every, 0.95):.2f} s{_over(times, limit)}"
    )
    return Figure(
        _described(size, times), ours, "", f"95% within {limit} s", bool(np.mean(every <= limit) >= 0.95)
    )


def _described(size: str, times: dict[str, list[float]]) -> str:
    return f"Filter change to drawn screen, {size}: {sum(map(len, times.values()))} changes on {len(times)} screens"


def _over(times: dict[str, list[float]], limit: float) -> str:
    slow = [title for title, each in times.items() if max(each) > limit]
    return f"; over the target: {', '.join(slow)}" if slow else ""


def _changes(browser: Browser, address: str, filters: Iterable[int], turn: int = 0) -> list[float]:
    """Time a change of each of these filters, given by their places in the sidebar."""
    with browser.new_context(viewport={"width": 1280, "height": 1100}) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.goto(address)
        page.locator("h2").wait_for()
        _settle(page)
        for folded in page.get_by_text("More filters").all():
            folded.click()
        return [_change(page, place, turn) for place in filters]


def _change(page: Page, place: int, turn: int) -> float:
    """Time choosing one level, and take it off again if that can be done. Screens take different levels in turn."""
    _settle(page)
    control = page.locator(_FILTERS).filter(visible=True).nth(place)
    takes_several = control.get_by_test_id("stMultiSelect").count()
    control.get_by_role("combobox").click()
    options = page.get_by_role("option", selected=False).filter(has_not_text="Select all")
    options.first.wait_for()
    option = options.nth(turn % options.count())
    option.hover()
    page.evaluate(_TIME_THE_NEXT_CLICK)
    option.click()
    seconds = page.evaluate("window.timing")
    if page.get_by_text("a fault in recaudit").count():
        raise RuntimeError(f"{page.url} failed")
    if takes_several:
        page.keyboard.press("Backspace")
        page.keyboard.press("Escape")
    return seconds


def _settle(page: Page) -> None:
    page.wait_for_timeout(250)
    page.locator(_IDLE).wait_for()
    page.wait_for_function("!document.querySelector('[data-stale=true], [data-testid=stSkeleton]')")
    page.wait_for_timeout(150)
