"""A slow figure, such as a ceiling, worked out beside a tab's thread so that no click waits for it."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from playchain.dashboard.page import THREAD_NAME
from playchain.native.stopping import Stopped, stop_when_stuck

if TYPE_CHECKING:
    from playchain.dashboard.tab import Tab

_WORTH_WAITING_SECONDS = 0.02

Value = TypeVar("Value")


class Aside(Generic[Value]):
    """It works on one question at a time, and its thread ends with the answer."""

    def __init__(self, tab: "Tab", failed: Callable[[str], Value | None] = lambda reason: None) -> None:
        """`failed` makes the answer of work that fails, so that the page need not wait for ever."""
        self._tab, self._failed, self._working = tab, failed, False
        self._answer: tuple[object, Value | None] = (object(), None)
        self._was_slow = False

    def get(self, question: object, work: Callable[[], Value]) -> Value | None:
        """None until `work` has answered this question. The page is then drawn again, and so asks again."""
        if self._answer[0] != question and not self._working:
            self._working, is_slow = True, self._was_slow
            thread = threading.Thread(target=self._work, args=(question, work), name=THREAD_NAME, daemon=True)
            thread.start()
            thread.join(0 if is_slow else _WORTH_WAITING_SECONDS)
            if thread.is_alive():  # no figure is worth a behavior that never returns
                stop_when_stuck(thread, Stopped, thread.is_alive)
        asked, answer = self._answer
        return answer if asked == question else None

    def answered(self, question: object) -> bool:
        """Also if the work failed."""
        return self._answer[0] == question

    def _work(self, question: object, work: Callable[[], Value]) -> None:
        if self._was_slow:  # the frame that asked goes out first
            time.sleep(_WORTH_WAITING_SECONDS)
        answer, began = None, time.monotonic()
        try:
            answer = work()
        except (Exception, Stopped) as error:
            reason = str(error).rstrip(".") or "a behavior does not return"
            logging.getLogger("playchain").warning("the dashboard could not work a figure out: %s.", reason)
            answer = self._failed(reason)
        finally:
            self._was_slow = time.monotonic() - began > _WORTH_WAITING_SECONDS
            self._answer, self._working = (question, answer), False
            self._tab.redraw()
