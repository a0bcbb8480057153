"""What stands between a click and the frame that answers it."""

import json
import threading
import time
from types import SimpleNamespace

from dashboard.browsing import until
from playchain.dashboard.aside import Aside


def test_the_next_frame_after_a_click_in_a_slice_answers_it(unseen):
    tab, seen = unseen("play"), []

    def job():
        time.sleep(2 * tab.tab.pages["play"].frame_seconds)
        seen.append(len(tab.frames))
        tab.tab.receive(2, "dismiss", {})
        yield 60

    tab.tab.pages["play"].start(job())
    tab.tab.drawn()
    until(lambda: tab.frames[-1]["answered"] == 2)
    assert tab.frames[seen[0]]["answered"] == 2


def test_an_action_with_no_name_is_answered(unseen):
    assert unseen().act("") == "this page cannot do that."


def test_each_line_of_a_view_is_one_part_whatever_its_text(unseen):
    tab = unseen("play")
    view = {"note": "one,\ntwo", "rows": [[1, 2], {"a": None}]}
    tab.tab.pages["play"].view = lambda: view
    tab.do("dismiss")
    assert [json.loads(f"{{{line}}}") for line in tab._text[1:-1].split(",\n")] == [{key: view[key]} for key in view]


def test_a_figure_that_was_slow_is_not_waited_for_again(monkeypatch):
    waits, join, drawn = [], threading.Thread.join, threading.Semaphore(0)
    monkeypatch.setattr(threading.Thread, "join", lambda thread, wait: (waits.append(wait), join(thread, wait)))
    aside = Aside(SimpleNamespace(redraw=drawn.release))
    for question in (1, 2):
        aside.get(question, lambda question=question: time.sleep(0.1) or 10 * question)
        drawn.acquire()
        assert aside.get(question, list) == 10 * question
    assert waits[0] > 0 and waits[1] == 0
