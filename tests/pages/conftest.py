"""A real server on loopback, and a real browser that fails the test on any request that leaves it."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from recaudit.data.store import Store

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def served_store(example_store, tmp_path_factory):
    return Store(shutil.copy(example_store.path, tmp_path_factory.mktemp("served")))


@pytest.fixture(scope="session")
def chromium():
    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in CHROMIUM")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium, served_store, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", "from recaudit.cli.main import main; main()"]
    flags = ["--port", str(port), "--no-browser", "--store", served_store.path]
    process = subprocess.Popen([*command, *flags], cwd=tmp_path_factory.mktemp("elsewhere"))
    address = f"http://127.0.0.1:{port}"
    try:
        for _ in range(300):
            try:
                urllib.request.urlopen(f"{address}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.2)
        yield address
    finally:
        process.terminate()
        process.wait()


class Dashboard:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, path):
        self.page.goto(path if path.startswith("http") else f"{self.address}/{path}")
        expect(self.page.locator("h2")).to_be_visible()
        return self.settled()

    def settled(self):
        self.page.wait_for_timeout(400)
        self.page.locator("[data-test-script-state=notRunning]").wait_for()
        expect(self.page.get_by_text("a fault in recaudit")).to_have_count(0)
        return self.page

    def choose(self, label, option, within="body"):
        self.page.locator(within).get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settled()

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).first.click()
        return started.value.path().read_bytes()


@pytest.fixture
def new_dashboard(chromium, server):
    contexts, outside = [], []

    def block(route):
        outside.append(route.request.url)
        route.abort()

    def new():
        contexts.append(chromium.new_context(viewport={"width": 1280, "height": 1400}))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].route(
            lambda url: urlsplit(url).scheme.startswith("http") and not url.startswith(server), block
        )
        return Dashboard(contexts[-1].new_page(), server)

    yield new
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def dashboard(new_dashboard):
    return new_dashboard()
