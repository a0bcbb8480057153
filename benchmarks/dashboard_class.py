"""A class of 30 tabs on one dashboard, each running the default simulation. One is Chromium, the rest plain clients.

The server is this script's own, on loopback. It needs the extra `browser`, and Chromium.
"""

import json
import statistics
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import psutil
from clicking import click_to_page
from measuring import Figure, show
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from dashboard.browsing import LAPTOP, PATIENCE, Server, Tab, launch, until

TABS, CLICKS = 30, 30
EPISODES = 100_000
"""In place of 1,000, so that at the default speed no tab finishes while the clicks are timed."""
TARGET = "300 ms"


class PlainTab:
    """It speaks the widgets' protocol, and asks for the next frame as soon as one arrives."""

    def __init__(self, url: str) -> None:
        self._socket = connect(
            f"ws{url.removeprefix('http')}/jupyter/api/kernels/{uuid.uuid4()}/channels?session_id={uuid.uuid4()}",
            origin=url,
            additional_headers={"Cookie": f"solara-session-id={uuid.uuid4()}"},
            open_timeout=PATIENCE,
            max_size=None,
            proxy=None,
        )
        self._widget, self._sent, self._answered, self._view = "", 0, 0, "null"
        self._arrival = threading.Condition()
        threading.Thread(target=self._listen, daemon=True).start()
        self._send("comm_open", comm_id="control", target_name="solara.control", data={})
        self._send("comm_msg", comm_id="control", data={"method": "run"})
        until(lambda: self._widget)

    @property
    def view(self) -> Any:
        return json.loads(self._view)

    def act(self, name: str, /, **arguments: Any) -> float:
        """Milliseconds until the frame that answers it."""
        self._sent, began = self._sent + 1, time.perf_counter()
        self._tell([self._sent, name, arguments])
        with self._arrival:
            if not self._arrival.wait_for(lambda: self._answered >= self._sent, PATIENCE):
                raise TimeoutError(f"{name} was not answered")
        return 1000 * (time.perf_counter() - began)

    def close(self) -> None:
        self._socket.close()

    def _tell(self, data: Any) -> None:
        self._send(
            "comm_msg", comm_id=self._widget, data={"method": "custom", "content": {"event": "act", "data": data}}
        )

    def _send(self, kind: str, **content: Any) -> None:
        header = {"msg_type": kind, "msg_id": uuid.uuid4().hex}
        message = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell", "buffers": []}
        self._socket.send(json.dumps(message | {"content": content}))

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for text in self._socket:
                content = json.loads(text)["content"]
                state = content.get("data", {}).get("state", {})
                if "site" in state:
                    link = content["comm_id"]
                elif content.get("data", {}).get("method") == "finished":
                    self._widget = link
                elif frame := state.get("frame"):
                    head, _, self._view = frame.partition("\n")
                    with self._arrival:
                        self._answered = json.loads(head)["answered"]
                        self._arrival.notify()
                    self._tell("drawn")


def timing(what: str, times: list[float]) -> Figure:
    return Figure(what, f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms", target=TARGET)


def figures() -> list[Figure]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright, ExitStack() as stack:
        (workspace := Path(scratch, "workspace")).mkdir()
        server = Server(workspace, "--read-only")
        stack.callback(server.stop)
        process = psutil.Process(server.process.pid)
        browser = Tab(launch(playwright).new_context(viewport=LAPTOP), server)
        browser.enter("episodes", EPISODES)
        browser.click("Episode")
        alone = process.memory_info().rss / 1e6
        others = [stack.enter_context(closing(PlainTab(server.url))) for _ in range(TABS - 1)]
        for tab in others:
            tab.act("go", path="analysis")
            tab.act("set", name="episodes", value=EPISODES)
        for tab in others:
            tab.act("play")
        browser.click("Start")
        browser.page.wait_for_timeout(3000)

        began, before = time.monotonic(), sum(tab.view["figures"]["episode"] for tab in others)
        worked = sum(process.cpu_times()[:2])
        in_browser = [click_to_page(browser, browser.page.locator(".button.run")) for _ in range(CLICKS)]
        plain = [tab.act(name) for tab in others for name in ("pause", "play")]
        played = sum(tab.view["figures"]["episode"] for tab in others) - before
        pace, memory = played / len(others) / (time.monotonic() - began), process.memory_info().rss / 1e6
        load = (sum(process.cpu_times()[:2]) - worked) / (time.monotonic() - began)
        if not all(tab.view["running"] for tab in others):
            raise RuntimeError("a tab stopped running, so the class was not complete")
        each = (memory - alone) / len(others)
        return [
            timing(f"Dashboard, {TABS} running tabs: Pause or Start in Chromium, until it is painted", in_browser),
            timing(f"Dashboard, {TABS} running tabs: Pause or Start in a plain client", plain),
            Figure("Dashboard: the server's use of the processor meanwhile", f"{load:.0%} of a core"),
            Figure("Dashboard: each of those tabs plays", f"{pace:.0f} episodes/s", "asked for: 100"),
            Figure(
                "Dashboard: the server's memory", f"{memory:.0f} MB, {each:.1f} MB a tab", f"one tab: {alone:.0f} MB"
            ),
        ]


if __name__ == "__main__":
    show(figures())
