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

from playchain.dashboard import pacing
from playchain.dashboard.page import FRAME_SECONDS as FRAME_SECONDS
from playchain.dashboard.page import THREAD_NAME as THREAD_NAME
from playchain.dashboard.page import Job, Page, Worker
from playchain.dashboard.pages import PAGES
from playchain.dashboard.watching import WatchedWorkspace
from playchain.errors import InputError, PlaychainError
from playchain.native import report_compiling
from playchain.native.stopping import Stopped, stop_when_stuck
from playchain.settings import plain
from playchain.workspace.workspace import Workspace

LOOK_SECONDS = 0.4
"""Between two looks at the workspace's files."""
_PATIENCE_SECONDS = 2.0
"""A frame waits this long for the browser to have drawn the last one."""
_STOPPING = ("halt", "pause", "reset", "go", "new_match", "new_game", "show")
"""The actions that end a behavior that never returns."""
_LONGEST_RECIPE = 1000
_REDRAW: tuple[int, str, Mapping[str, Any]] = (0, "", {})


class Errand(Worker):
    """A job such as a download, which goes on beside the pages' own, whichever is in view."""

    text = ""
    share: float | None = None


class _Closed(BaseException):
    """Unwinds a compilation that nobody is waiting for."""


class Tab:
    def __init__(self, root: Path, send: Callable[[str, str], None], *, read_only: bool = False) -> None:
        """`send` is given the name of a channel, "frame" or "download", and JSON."""
        self.root, self.read_only = root, read_only
        self.errand = Errand()
        self.pages: dict[str, Page] = {}
        """Those opened so far, by path."""
        self.closed = False
        self._files, self._send = WatchedWorkspace(root), send
        self._inbox: SimpleQueue[tuple[int, str, Mapping[str, Any]] | None] = SimpleQueue()
        self._path, self._view, self._recipe, self._busy = "", "null", list[Any](), ""
        self._message: dict[str, Any] | None = None
        self._cannot_open = self._stopped = ""
        self._recalled: dict[str, Any] = {}
        """By path, the recipe that the browser kept for a page that is yet to open."""
        self._behind: dict[str, str] = {}
        """The pages that have not taken up the latest files, each with the reason once it has tried."""
        self._received = self._answered = self._downloads = self._frames = 0
        self._stale, self._drawn = False, True
        self._sent_at = self._look_at = 0.0
        self._thread = threading.Thread(target=self._serve, name=THREAD_NAME, daemon=True)
        self._thread.start()

    @property
    def workspace(self) -> Workspace:
        return self._files.latest

    @property
    def files_are_sound(self) -> bool:
        """If not, `workspace` has them as they last were."""
        return not self._files.problem

    def say(self, text: str, kind: str = "note", *, discarded: int | None = None) -> None:
        """Show a "note" or an "error" until the next action. `discarded` offers to bring that back."""
        self._message, self._stale = {"text": text, "kind": kind, "discarded": discarded}, True

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError("this dashboard is read-only.")

    def begin_errand(self, text: str, job: Job) -> None:
        if self.errand.running:
            raise InputError(
                f"the page is still {self.errand.text[0].lower()}{self.errand.text[1:]}. Wait, or cancel that."
            )
        self.errand.text, self.errand.share = text, None
        self.errand.start(job)

    def catch_up_later(self) -> None:
        """Have `files_changed` called on the page in view, once the action in hand is over."""
        self._behind[self._path] = ""

    def report_stop(self, stopped: Stopped) -> None:
        """Any thread may call this."""
        self._stopped = str(stopped.args[0]) if stopped.args else "A behavior did not return, and was stopped."
        self.redraw()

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
        self._received = number
        self._inbox.put((number, name, arguments))
        if page := self.pages.get(self._path):
            page.interrupt(name)
        if name in _STOPPING:
            stop_when_stuck(self._thread, Stopped, lambda: self._answered < number)

    def drawn(self) -> None:
        self._drawn = True
        self._inbox.put(None)

    def redraw(self) -> None:
        """Have the view sent again. Any thread may call this."""
        self._inbox.put(_REDRAW)

    def close(self, wait: float = 0.0) -> None:
        """Waits up to so many seconds for the tab's thread to end."""
        self.closed = True
        self._inbox.put(None)
        for page in list(self.pages.values()):
            page.interrupt("close")
        stop_when_stuck(self._thread, Stopped, self._thread.is_alive)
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
            pacing.working_tabs.discard(self)
            self.errand.stop()
            for page in self.pages.values():
                with self._reporting():
                    page.stop()
                    page.close()
            self.pages = {}

    def _take_turn(self) -> None:
        if time.monotonic() >= self._look_at:
            self._follow_files()
        acted = self._act_on_inbox(self._next_due() - time.monotonic())
        for worker in () if acted else self._at_work():
            if not self.closed and time.monotonic() >= worker.due:
                self._advance(worker)
        (pacing.working_tabs.add if self._at_work() else pacing.working_tabs.discard)(self)
        # A frame that does not answer the click in the queue would only hold up the one that does.
        if acted or (time.monotonic() >= self._frame_due_at() and self._answered >= self._received):
            self._publish()

    def _next_due(self) -> float:
        return min(self._look_at, self._frame_due_at(), *(worker.due for worker in self._at_work()))

    def _at_work(self) -> list[Worker]:
        return [worker for worker in (self.pages.get(self._path), self.errand) if worker and worker.job]

    def _frame_due_at(self) -> float:
        crowding = pacing.crowding() if self in pacing.working_tabs else 1
        seconds = max(
            self.pages.get(self._path, Page).frame_seconds * crowding, 0 if self._drawn else _PATIENCE_SECONDS
        )
        return self._sent_at + seconds if self._stale else math.inf

    def _act_on_inbox(self, wait: float) -> bool:
        acted = False
        while not self.closed:
            try:
                item = self._inbox.get(timeout=wait) if wait > 0 else self._inbox.get_nowait()
            except Empty:
                break
            wait = 0
            if item is _REDRAW:
                self._stale = True
            elif item:
                number, name, arguments = item
                self._message = None
                with self._reporting():
                    self._act(name, arguments)
                self._catch_up()
                self._answered, acted = number, True
        return acted

    def _act(self, name: str, arguments: Mapping[str, Any]) -> None:
        if name == "go":
            self._go(str(arguments.get("path")), arguments.get("recipe"))
        elif name == "cancel":
            self.errand.stop()
        elif name not in ("dismiss", "halt"):
            self._act_on_page(name, arguments)

    def _act_on_page(self, name: str, arguments: Mapping[str, Any]) -> None:
        method: Any = getattr(self.pages.get(self._path), name, None)
        if not getattr(method, "is_action", False):
            raise InputError("this page cannot do that.")
        method(**arguments)

    def _go(self, path: str, recipe: Any = None) -> None:
        listing = next((listing for listing in PAGES if listing.path == path), PAGES[0])
        self._path, self._view, self._recipe, self._cannot_open = listing.path, "null", [], ""
        try:
            if listing.path not in self.pages:
                self._recalled.setdefault(listing.path, recipe)
                self._send_frame()
                self.pages[listing.path] = listing.load()(self)
        except InputError as error:
            self._cannot_open = str(error)
        else:
            self._follow_recipe(self._recalled.pop(listing.path, None))
            self.pages[listing.path].opened()

    def _follow_recipe(self, recipe: Any) -> None:
        """Its actions are checked as a click's are."""
        lost = []
        for step in recipe[:_LONGEST_RECIPE] if isinstance(recipe, list) else ():
            match step:
                case [str(name), dict(arguments)]:
                    try:
                        self._act_on_page(name, arguments)
                    except (PlaychainError, ValidationError) as error:
                        lost.append(error)
        if lost:
            self.say(f"Not all of this tab's earlier settings could be restored: {_worded(lost[0])}", "error")

    def _advance(self, worker: Worker) -> None:
        job = worker.job
        with self._reporting():
            for wait in job or ():
                worker.due = time.monotonic() + (wait or 0)
                self._stale |= worker is not self.errand or self.errand.share is not None
                return
        self._stale = True
        if worker.job is job:
            worker.job = None

    def _follow_files(self, *, patient: bool = True) -> None:
        with self._reporting():
            if self._files.refresh(patient=patient) and self._path:
                self._stale = True
                if self._message and not self._message["discarded"]:
                    self._message = None
                if not self._files.problem:
                    self._behind = dict.fromkeys(self.pages, "")
                    self._catch_up()
                if self._path not in self.pages:
                    self._go(self._path)
            if page := self.pages.get(self._path):
                self._stale |= page.look()
        self._look_at = time.monotonic() + LOOK_SECONDS * min(pacing.crowding(), 2)

    def _catch_up(self) -> None:
        """Only the page in view, so that what an edit does to it is seen. An error lasts only while its cause does."""
        if self._path in self._behind and not self._files.problem:
            with self._reporting():
                try:
                    self.pages[self._path].files_changed()
                    del self._behind[self._path]
                except InputError as error:
                    self._behind[self._path] = str(error)

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """For work that nobody asked for, and so nobody would stop. A behavior that never returns is an error in it."""
        over = threading.Event()
        stop_when_stuck(self._thread, Stopped, lambda: not over.is_set())
        try:
            yield
        except Stopped as stopped:
            raise InputError(stopped.args[0] if stopped.args else "a behavior does not return.") from None
        finally:
            over.set()

    def _compiling(self, what: str) -> None:
        if self.closed:
            raise _Closed
        self.busy(f"Compiling {what}")

    def _publish(self) -> None:
        if page := self.pages.get(self._path):
            with self._reporting():
                self._view = _in_lines(page.view())
                self._recipe = page.recipe()
        if self._stopped:
            self.say(self._stopped, "error")
            if self._answered >= self._received:  # or the click that stopped it would take the message away
                self._stopped = ""
        self._busy, self._stale = "", False
        self._send_frame()

    def _send_frame(self) -> None:
        page, message = self.pages.get(self._path), self._message
        problem = self._files.problem or self._cannot_open or self._behind.get(self._path, "")
        self._frames += 1
        frame = {
            "number": self._frames,
            "answered": self._answered,
            "path": self._path,
            "busy": self._busy,
            "errand": {"text": self.errand.text, "share": self.errand.share} if self.errand.running else None,
            "problem": problem,
            "message": message if message and message["text"] != problem else None,
            "discarded": [{"number": item.number, "what": item.what} for item in page.discarded] if page else [],
            "recipe": None if self._view == "null" else self._recipe,
            "has_work": any(each.has_work for each in self.pages.values()),
        }
        self._sent_at, self._drawn = time.monotonic(), False
        if not self.closed:
            self._send("frame", f"{json.dumps(frame)}\n{self._view}")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Whatever goes wrong is shown on the page, and the tab lives on."""
        try:
            yield
        except Stopped as stopped:
            self.report_stop(stopped)
        except (PlaychainError, ValidationError) as error:
            self.say(_worded(error), "error")
        except Exception as error:
            traceback.print_exc()
            self.say(f"Something went wrong: {type(error).__name__}: {error}", "error")


def _in_lines(view: Mapping[str, Any]) -> str:
    """JSON with a line for each part, so that the browser parses only those that have changed."""
    encode = json.JSONEncoder(default=plain, allow_nan=False, separators=(",", ":")).encode
    return "{" + ",\n".join(f"{encode(name)}:{encode(part)}" for name, part in view.items()) + "}"


def _worded(error: PlaychainError | ValidationError) -> str:
    if isinstance(error, PlaychainError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
