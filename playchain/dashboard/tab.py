"""One browser tab: its pages, and the one thread on which all their work is done."""

import base64
import json
import math
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from pydantic import ValidationError

from playchain.dashboard.page import Page
from playchain.dashboard.pages import PAGES
from playchain.dashboard.watching import WatchedWorkspace
from playchain.errors import InputError, PlaychainError
from playchain.native import report_compiling
from playchain.settings import plain
from playchain.workspace.workspace import Workspace

THREAD_NAME = "playchain-tab"
FRAME_SECONDS = 1 / 15
LOOK_SECONDS = 0.4
"""Between two looks at the workspace's files."""
_PATIENCE_SECONDS = 2.0
"""A frame waits this long for the browser to have drawn the last one."""


class _Closed(BaseException):
    """Unwinds a compilation that nobody is waiting for."""


class Tab:
    def __init__(self, root: Path, send: Callable[[str, str], None], *, read_only: bool = False) -> None:
        """`send` is given the name of a channel, "frame" or "download", and JSON."""
        self.read_only = read_only
        self.pages: dict[str, Page] = {}
        """Those opened so far, by path."""
        self.closed = False
        self._files, self._send = WatchedWorkspace(root), send
        self._inbox: SimpleQueue[tuple[int, str, Mapping[str, Any]] | None] = SimpleQueue()
        self._path, self._view, self._busy, self._message = "", "null", "", ("", "")
        self._cannot_open = ""
        self._answered = self._downloads = self._frames = 0
        self._stale, self._drawn = False, True
        self._sent_at = self._look_at = 0.0
        self._job_due: tuple[object, float] = (None, 0.0)
        self._thread = threading.Thread(target=self._serve, name=THREAD_NAME, daemon=True)
        self._thread.start()

    @property
    def workspace(self) -> Workspace:
        return self._files.latest

    def say(self, text: str, kind: str = "note") -> None:
        """Show a "note" or an "error" until the next action."""
        self._message, self._stale = (text, kind), True

    def download(self, name: str, content: str | bytes) -> None:
        """Have the browser save a file."""
        self._downloads += 1
        encoded = base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
        self._send("download", json.dumps({"number": self._downloads, "name": name, "content": encoded}))

    def busy(self, text: str) -> None:
        """Say at once what the tab is about to spend a while on. The next frame takes it away."""
        self._busy = text
        self._send_frame()
        self._stale = True

    def look_at_files(self) -> None:
        """Follow an edit now, rather than within LOOK_SECONDS."""
        self._follow_files(patient=False)

    def receive(self, number: int, name: str, arguments: Mapping[str, Any]) -> None:
        """Take an action from the browser. Any thread may call this."""
        self._inbox.put((number, name, arguments))
        if page := self.pages.get(self._path):
            page.interrupt(name)

    def drawn(self) -> None:
        self._drawn = True
        self._inbox.put(None)

    def redraw(self) -> None:
        """Have the view sent again. Any thread may call this."""
        self._inbox.put((0, "", {}))

    def close(self, wait: float = 0.0) -> None:
        """Waits up to so many seconds for the tab's thread to end."""
        self.closed = True
        self._inbox.put(None)
        for page in list(self.pages.values()):
            page.interrupt("close")
        if wait and threading.current_thread() is not self._thread:
            self._thread.join(wait)

    def _serve(self) -> None:
        try:
            with report_compiling(self._compiling):
                while not self.closed:
                    self._take_turn()
        except _Closed:
            pass
        finally:
            for page in self.pages.values():
                with self._reporting():
                    page.stop()
                    page.close()
            self.pages = {}

    def _take_turn(self) -> None:
        if time.monotonic() >= self._look_at:
            self._follow_files()
        acted = self._act_on_inbox(self._next_due() - time.monotonic())
        if not acted and not self.closed and time.monotonic() >= self._job_due_at():
            self._advance_job()
        if acted or time.monotonic() >= self._frame_due_at():
            self._publish()

    def _next_due(self) -> float:
        return min(self._look_at, self._job_due_at(), self._frame_due_at())

    def _job_due_at(self) -> float:
        page = self.pages.get(self._path)
        if not page or not page.job:
            return math.inf
        job, due = self._job_due
        return due if job is page.job else 0.0

    def _frame_due_at(self) -> float:
        return self._sent_at + (FRAME_SECONDS if self._drawn else _PATIENCE_SECONDS) if self._stale else math.inf

    def _act_on_inbox(self, wait: float) -> bool:
        acted = False
        while not self.closed:
            try:
                item = self._inbox.get(timeout=wait) if wait > 0 else self._inbox.get_nowait()
            except Empty:
                break
            wait = 0
            if item and not item[1]:
                self._stale = True
            elif item:
                number, name, arguments = item
                self._message = ("", "")
                with self._reporting():
                    self._act(name, arguments)
                self._answered, acted = number, True
        return acted

    def _act(self, name: str, arguments: Mapping[str, Any]) -> None:
        if name == "go":
            self._go(str(arguments.get("path")))
        elif name != "dismiss":
            method: Any = getattr(self.pages.get(self._path), name, None)
            if not getattr(method, "is_action", False):
                raise InputError("this page cannot do that.")
            method(**arguments)

    def _go(self, path: str) -> None:
        listing = next((listing for listing in PAGES if listing.path == path), PAGES[0])
        self._path, self._view, self._cannot_open = listing.path, "null", ""
        try:
            if listing.path not in self.pages:
                self._send_frame()
                self.pages[listing.path] = listing.load()(self)
        except InputError as error:
            self._cannot_open = str(error)
        else:
            self.pages[listing.path].opened()

    def _advance_job(self) -> None:
        page = self.pages[self._path]
        job, self._stale = page.job, True
        with self._reporting():
            for wait in job or ():
                self._job_due = job, time.monotonic() + (wait or 0)
                return
        if page.job is job:
            page.job = None

    def _follow_files(self, *, patient: bool = True) -> None:
        with self._reporting():
            if self._files.refresh(patient=patient) and self._path:
                self._message, self._stale = ("", ""), True
                for page in () if self._files.problem else self.pages.values():
                    try:
                        page.files_changed()
                    except InputError as error:
                        self._files.problem = str(error)
                if self._path not in self.pages:
                    self._go(self._path)
        self._look_at = time.monotonic() + LOOK_SECONDS

    def _compiling(self, what: str) -> None:
        if self.closed:
            raise _Closed
        self.busy(f"Compiling {what}")

    def _publish(self) -> None:
        if page := self.pages.get(self._path):
            with self._reporting():
                self._view = json.dumps(page.view(), default=plain, allow_nan=False, separators=(",", ":"))
        self._busy, self._stale = "", False
        self._send_frame()

    def _send_frame(self) -> None:
        text, kind = self._message
        self._frames += 1
        frame = {
            "number": self._frames,
            "answered": self._answered,
            "path": self._path,
            "busy": self._busy,
            "problem": self._files.problem or self._cannot_open,
            "message": {"text": text, "kind": kind} if text and text != self._files.problem else None,
        }
        self._sent_at, self._drawn = time.monotonic(), False
        if not self.closed:
            self._send("frame", f"{json.dumps(frame)}\n{self._view}")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Whatever goes wrong is shown on the page, and the tab lives on."""
        try:
            yield
        except PlaychainError as error:
            self.say(str(error), "error")
        except ValidationError as errors:
            first = errors.errors()[0]
            self.say(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", "error")
        except Exception as error:
            traceback.print_exc()
            self.say(f"Something went wrong: {type(error).__name__}: {error}", "error")
