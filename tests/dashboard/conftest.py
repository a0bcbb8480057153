import os
import shutil
import threading

import pytest

from dashboard.browsing import LAPTOP, PATIENCE, Server, Tab, find_chromium, launch, until
from dashboard.unseen import UnseenTab
from playchain.dashboard.tab import THREAD_NAME


def missing(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"CI must run the browser tests, but {reason}")
    pytest.skip(reason)


@pytest.fixture(scope="package")
def browser():
    """Playwright keeps an event loop running, so it must end with this folder's tests."""
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        missing("Playwright is not installed: pip install playwright")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            missing("Chromium is not on the PATH, nor named by PLAYCHAIN_CHROMIUM")
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def context(browser):
    return browser.new_context(viewport=LAPTOP)


@pytest.fixture(scope="package")
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("workspace"))
    yield server
    server.stop()


@pytest.fixture
def workspace(server):
    """The server's folder, which is emptied after the test."""
    yield server.workspace
    for path in server.workspace.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


@pytest.fixture
def open_tab(context, server, workspace):
    """Open a page by its path. An outside request, a console error or a traceback in the server fails the test."""
    tabs, printed = [], len(server.output)

    def open_tab(path="", *, on=server, settle=True):
        tabs.append(Tab(context, on, path, settle))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.close()
    assert faults == []
    assert "Traceback" not in server.output[printed:], server.output[printed:]


@pytest.fixture
def unseen():
    """Open a page with no browser, on the test's own folder."""
    tabs = []

    def unseen(*path, **options):
        tabs.append(UnseenTab(*path, **options))
        return tabs[-1]

    yield unseen
    for tab in tabs:
        tab.tab.close()
    until(lambda: all(thread.name != THREAD_NAME for thread in threading.enumerate()))
