"""A tab with no browser, for quick tests of what the pages do."""

import json
from pathlib import Path

from dashboard.browsing import until
from playchain.dashboard.tab import Tab


class UnseenTab:
    def __init__(self, path="analysis", *, read_only=False):
        self.frames, self._text, self._sent = [], "null", 0
        self.tab = Tab(Path.cwd(), self._take, read_only=read_only)
        self.act("go", path=path)

    def _take(self, channel, text):
        if channel == "frame":
            frame, _, self._text = text.partition("\n")
            self.frames.append(json.loads(frame))
            self.tab.drawn()

    def act(self, name, /, **arguments):
        """Returns the error that the page shows, if any."""
        self._sent += 1
        self.tab.receive(self._sent, name, arguments)
        frame = until(lambda: next((frame for frame in self.frames if frame["answered"] == self._sent), None))
        return frame["message"]["text"] if frame["message"] and frame["message"]["kind"] == "error" else None

    def do(self, name, /, **arguments):
        assert self.act(name, **arguments) is None

    def set(self, **values):
        for name, value in values.items():
            self.do("set", name=name, value=value)

    def run_to_end(self):
        self.do("play")
        until(lambda: not self.view["running"])
        return self.view

    @property
    def view(self):
        return json.loads(self._text)

    @property
    def problem(self):
        return self.frames[-1]["problem"]
