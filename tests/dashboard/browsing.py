"""A dashboard in a process of its own, and Chromium to look at it. The tests and the benchmark share these."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PATIENCE = int(os.environ.get("PLAYCHAIN_TEST_PATIENCE", 90))
"""Seconds. A cold compiler on a loaded machine is slow."""
LAPTOP, TABLET = {"width": 1280, "height": 800}, {"width": 768, "height": 1024}
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

direct = build_opener(ProxyHandler({}))


class Server:
    def __init__(self, workspace, *options):
        self.workspace = Path(workspace)
        self._log = self.workspace.with_name(self.workspace.name + ".log")
        command = [sys.executable, "-m", "playchain", "dashboard", "--port", "0", "--no-browser", *options]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=workspace, stdout=log, stderr=subprocess.STDOUT)
        try:
            found = until(lambda: re.search(r"http://\S+", self.output) or self.process.poll() is not None)
            assert found is not True, self.output
            self.url = found[0]
        except BaseException:
            self.stop()
            raise

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def health(self):
        with direct.open(self.url + "/health", timeout=PATIENCE) as reply:
            return json.load(reply)

    def stop(self):
        self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        try:
            self.process.wait(20)
        finally:
            self.process.kill()


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return found


def find_chromium(playwright):
    """Its path, or None. PLAYCHAIN_CHROMIUM names one that is not on the PATH."""
    names = [os.environ.get("PLAYCHAIN_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, [*names, playwright.chromium.executable_path]))), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(playwright), args=_FLAGS)


class Tab:
    """A Playwright page, with short ways to work the shared controls. Each waits for the server's answer."""

    def __init__(self, context, server, path="", settle=True):
        self.page, self.server, self.faults = context.new_page(), server, []
        self.page.set_default_timeout(1000 * PATIENCE)
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._check_address)
        self.page.on("websocket", self._check_address)
        self.page.goto(f"{server.url}/{path}")
        if settle:
            self.settle()

    def _check_address(self, request):
        ours = (self.server.url + "/", self.server.url.replace("http", "ws", 1) + "/", "data:", "blob:")
        if not request.url.startswith(ours):
            self.faults.append(f"an outside request: {request.url}")

    def settle(self):
        self.page.wait_for_selector(".shell[data-settled=true]")

    def go(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()
        self.settle()

    def pick(self, label):
        """One of a row of segments."""
        self.page.get_by_role("radio", name=label, exact=True).click()
        self.settle()

    def select(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        self.settle()

    def box(self, label):
        """The number box of a slider."""
        return self.page.get_by_role("textbox", name=label, exact=True)

    def enter(self, label, value):
        self.box(label).fill(str(value))
        self.box(label).press("Enter")
        self.settle()

    def upload(self, label, name, content):
        sent = self.page.evaluate("Vue.prototype.link.sent")
        self.page.get_by_label(label, exact=True).set_input_files({"name": name, "mimeType": "", "buffer": content})
        self.page.wait_for_function("sent => Vue.prototype.link.answered > sent", arg=sent)
        self.settle()

    def download(self, button):
        """The file's name and bytes."""
        with self.page.expect_download() as arrival:
            self.click(button)
        return arrival.value.suggested_filename, Path(arrival.value.path()).read_bytes()

    def act(self, name, /, **arguments):
        """Send an action that no control would."""
        self.page.evaluate("([name, args]) => Vue.prototype.act(name, args)", [name, arguments])
        self.settle()

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def stat(self, label):
        return self.page.locator(f'[data-stat="{label}"] strong')

    @property
    def message(self):
        return self.page.locator(".toast.message")

    def close(self):
        """As a person closes it: the page gets to say goodbye."""
        if not self.page.is_closed():
            self.page.goto("about:blank")
            self.page.close()
