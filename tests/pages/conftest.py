"""A real server on loopback, and a real browser that fails the test on any request that leaves it."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from tenacity import Retrying, stop_after_delay

from recaudit.benchmarks import browser
from recaudit.data.store import Store

expect.set_options(timeout=60_000)

NO_WEBGL = """const getContext = HTMLCanvasElement.prototype.getContext
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest)
}"""


@pytest.fixture(scope="session")
def served_store(example_store, tmp_path_factory):
    return Store(shutil.copy(example_store.path, tmp_path_factory.mktemp("served")))


@pytest.fixture(scope="session")
def chromium():
    if not browser.find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in CHROMIUM")
    with browser.chromium() as opened:
        yield opened


@pytest.fixture(scope="session")
def server(chromium, served_store, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    with browser.serving(browser.dashboard_command(served_store), elsewhere) as (address, _):
        yield address


class Dashboard:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def without_webgl(self):
        """Emulating a graphics card takes most of a map's time, which a test that looks elsewhere can save."""
        self.page.add_init_script(NO_WEBGL)
        return self

    def open(self, path):
        self.page.goto(path if path.startswith("http") else f"{self.address}/{path}")
        expect(self.page.locator("h2")).to_be_visible()
        return self.settled()

    def settled(self):
        self.page.wait_for_timeout(400)
        self.page.locator("[data-test-script-state=notRunning]").wait_for()
        expect(self.page.get_by_text("a fault in recaudit")).to_have_count(0)
        return self.page

    def pick(self, label, option, within="body"):
        """Choose from a list, and leave it as it is: Escape empties a box that may be empty."""
        box = self.page.locator(within).get_by_role("combobox", name=label).first
        wanted = self.page.get_by_role("option", name=option, exact=True)
        # Scrolling closes an open list, and a screen that is still unfolding scrolls.
        for attempt in Retrying(stop=stop_after_delay(60), reraise=True):
            with attempt:
                box.scroll_into_view_if_needed()
                self.settled()
                if not wanted.is_visible():
                    box.click()
                wanted.click(timeout=5000)
        return self.settled()

    def choose(self, label, option, within="body"):
        self.pick(label, option, within).keyboard.press("Escape")
        return self.settled()

    def go(self, menu, screen):
        self.page.get_by_role("button", name=menu).click()
        self.page.get_by_role("menuitem", name=screen, exact=True).click()
        expect(self.page.locator("h2")).to_have_text(screen)
        return self.page

    def download(self, label, place=0):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).nth(place).click()
        return started.value.path().read_bytes()


@pytest.fixture
def new_dashboard(chromium, server):
    contexts, outside = [], []

    def new(address=server):
        def watch(request):
            if urlsplit(request.url).scheme.startswith("http") and not request.url.startswith(address):
                outside.append(request.url)

        contexts.append(chromium.new_context(viewport={"width": 1280, "height": 1400}))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].on("request", watch)  # not a route, which would turn the browser's cache off
        return Dashboard(contexts[-1].new_page(), address)

    yield new
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def dashboard(new_dashboard):
    return new_dashboard()
